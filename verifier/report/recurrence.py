"""A band's cases, each with the numbers that the checker compared."""

from collections import Counter, deque
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from verifier.checker.bands import Induction, Leaf
from verifier.checker.mixing import Argument
from verifier.checker.schema import OneStep, See, TwoStep
from verifier.checker.sweeps import Obligation
from verifier.model.numbers import decimal, exact, plain
from verifier.report.reading import clipped

WIDE = 14  # characters of an exact number that still suit a table


def bound(x: Fraction, *, up: bool) -> str:
    """Exact where that is short, and else rounded in the direction asked for."""
    return text if len(text := plain(x)) <= WIDE else decimal(x, 9, up=up)


def in_full(x: Fraction) -> str:
    """The exact value, as a decimal if it has a finite one."""
    places = next((n for n in range(31) if 10**n % x.denominator == 0), None)
    return exact(x) if places is None else decimal(x, places, up=True)


@dataclass(frozen=True)
class Row:
    """The n-th case of a state. `obligations` are its lemma's, or one for each plan that is not a mirror image."""

    induction: Induction
    leaf: Leaf
    number: int
    obligations: list[Obligation]

    @property
    def value(self) -> Fraction:
        return self.induction.band.states[self.leaf.state].value

    @cached_property
    def children(self) -> list[Fraction]:
        """The value of each child after one step, or its weight W in the first plan's order."""
        case = self.leaf.case
        if isinstance(case, OneStep):
            return self.induction.child_values(self.leaf.pattern, case.children, case.node)
        return list(self.obligations[0].W) if self.obligations else []

    @property
    def sides(self) -> tuple[Fraction, Fraction]:
        """Of a one-step case: m·Σ v(child) and ρ·v."""
        return self.obligations[0].bound * sum(self.children), self.induction.band.rate * self.value

    @property
    def rule(self) -> str:
        case = self.leaf.case
        if isinstance(case, See):
            return f"see {clipped(case.state.name)}"
        if isinstance(case, OneStep):
            return f"{clipped(case.lemma.name)}: {', '.join(clipped(child.name) for child in case.children)}"
        return f"two steps, {len(case.window)} cells" if isinstance(case, TwoStep) else "trivial"


def lemmas(argument: Argument) -> dict[str, Obligation]:
    return dict(zip(argument.band.lemmas, argument.obligations, strict=False))


def rows(argument: Argument) -> list[Row]:
    """The checker lists the lemmas' obligations first, and then the plans', leaf by leaf."""
    if argument.induction is None:
        return []
    named, found = lemmas(argument), []
    plans, numbers = deque(argument.obligations[len(named) :]), Counter[str]()
    for leaf in argument.induction.leaves:
        case = leaf.case
        numbers[leaf.state] += 1
        own = [named[case.lemma.name]] if isinstance(case, OneStep) else []
        for plan in case.plans if isinstance(case, TwoStep) else ():
            if plans and plans[0].plan is plan:
                own.append(plans.popleft())
        found.append(Row(argument.induction, leaf, numbers[leaf.state], own))
    return found


def one_step_rows(every: list[Row]) -> list[Row]:
    """Tightest first, by slack relative to ρ·v."""
    return sorted(
        (row for row in every if isinstance(row.leaf.case, OneStep)), key=lambda row: -row.sides[0] / row.sides[1]
    )

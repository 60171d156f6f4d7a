"""One band's induction: Γ_d(X) ≤ C·v·ρ^d for every state, and every tree pair X that fits it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from verifier.checker.document import Node
from verifier.checker.schema import MAX_DEPTH, Band, Case, OneStep, Pattern, Reference, See, Split, Trivial, TwoStep
from verifier.checker.sweeps import Obligation
from verifier.model.lattice import Edge, Lattice
from verifier.model.numbers import decimal
from verifier.model.region import Region


class Leaf(NamedTuple):
    """An end of a state's tree of cases, with all that is known there."""

    state: str
    pattern: Pattern
    case: Case
    depth: int


def children(lattice: Lattice, pattern: Pattern) -> list[Pattern]:
    """The pairs one level down that may exist: f has left the region, and is their w."""
    f = pattern.s[1]
    present, absent = pattern.present - {f}, pattern.absent | {f}
    return [Pattern((f, cell), present | {cell}, absent) for cell in lattice.after(pattern.s) if cell not in absent]


def is_trivial(lattice: Lattice, pattern: Pattern) -> bool:
    """Γ_d = 0 for d ≥ 2 if f has no child, and no tree pair fits if w has no absent neighbour."""
    return not children(lattice, pattern) or pattern.present.issuperset(lattice.neighbours(pattern.s[0]))


def turn(lattice: Lattice, pattern: Pattern, matrix: tuple[tuple[int, ...], ...], s: Edge) -> Pattern | None:
    """The pattern's image under the symmetry with that matrix that takes its edge to s, if there is one."""
    move = lattice.motion(matrix, pattern.s[1], s[1])
    if move is None or move(pattern.s[0]) != s[0]:
        return None
    return Pattern(s, frozenset(map(move, pattern.present)), frozenset(map(move, pattern.absent)))


@dataclass
class Induction:
    lattice: Lattice
    q: int
    band: Band
    keep_time: Callable[[], None]  # one value may walk every case, so all of them take quadratic time

    def __post_init__(self) -> None:
        """Walks every tree, so that coverage is derived and not taken on trust."""
        states = self.band.states
        self.leaves = [leaf for name, s in states.items() for leaf in self._walk(name, s.pattern, s.proof, 1)]
        self._require_no_cycle()

    def _walk(self, name: str, pattern: Pattern, case: Case, depth: int) -> Iterator[Leaf]:
        if not isinstance(case, Split):
            yield Leaf(name, pattern, case, depth)
            return
        _, present, absent = pattern
        case.node.require(case.cell not in present | absent, "the cell to split on is already known")
        yield from self._walk(name, pattern._replace(present=present | {case.cell}), case.present, depth + 1)
        yield from self._walk(name, pattern._replace(absent=absent | {case.cell}), case.absent, depth + 1)

    def _require_no_cycle(self) -> None:
        """A pointer stays on its level of the coupling tree, so pointers must not go round."""
        states = self.band.states
        below: dict[str, dict[str, int]] = {name: {} for name in states}
        depth = dict.fromkeys(states, 0)
        for name, pattern, case, level in self.leaves:
            depth[name] = max(depth[name], level)
            if isinstance(case, See):
                target = case.state.name
                self.fit(pattern, case.state)
                case.node.require(states[target].value <= states[name].value, "it points to a larger value")
                below[name][target] = max(level, below[name].get(target, 0))
        try:
            order = list(TopologicalSorter(below).static_order())
        except CycleError:
            order = []
        self.band.node.require(len(order) == len(states), "the states point to each other in a cycle")
        for name in order:
            depth[name] = max([depth[name], *(level + depth[target] for target, level in below[name].items())])
            if depth[name] > MAX_DEPTH:
                states[name].node.malformed(f"cases may be nested {MAX_DEPTH} deep, pointers included")

    def turned(self, pattern: Pattern, reference: Reference, s: Edge) -> Pattern:
        image = turn(self.lattice, pattern, reference.matrix, s)
        if image is None:
            reference.node.reject(f"the symmetry does not take this edge to that of {reference.name!r}")
        return image

    def fit(self, pattern: Pattern, reference: Reference) -> Pattern:
        """Turned into the state's frame, the pattern must know all that the state says."""
        reference.node.require(reference.name in self.band.states, f"there is no state {reference.name!r}")
        state = self.band.states[reference.name].pattern
        image = self.turned(pattern, reference, state.s)
        fits = state.present <= image.present and state.absent <= image.absent
        reference.node.require(fits, f"this pair need not fit the state {reference.name!r}")
        return image

    def value(self, pattern: Pattern, reference: Reference) -> Fraction:
        """The largest value at which a pair that fits the pattern can end, from the state named.

        A pair follows the state's tree and its pointers until a rule bounds it, by the value of the state
        that it is then in. Branches that contradict the pattern are closed to it.
        """
        self.keep_time()
        states, best = self.band.states, Fraction(0)
        start = reference.name, self.fit(pattern, reference)
        pending, seen = [start], {start}
        while pending:
            name, known = pending.pop()
            cases, onward = [states[name].proof] if states[name].value > best else [], []
            for case in cases:
                if isinstance(case, Split):
                    cases += [case.present] * (case.cell not in known.absent)
                    cases += [case.absent] * (case.cell not in known.present)
                elif isinstance(case, See):
                    onward.append(case.state)
                else:
                    best = states[name].value
            for target in sorted(onward, key=lambda target: states[target.name].value):
                if states[target.name].value > best:
                    step = target.name, self.turned(known, target, states[target.name].pattern.s)
                    pending += [step] * (step not in seen)
                    seen.add(step)
        return best

    def child_values(self, pattern: Pattern, references: list[Reference], node: Node) -> list[Fraction]:
        below = children(self.lattice, pattern)
        node.require(len(references) == len(below), f"{len(below)} children need a state, not {len(references)}")
        return list(map(self.value, below, references))

    def root_value(self) -> Fraction:
        """Every tree pair fits one of the roots, since they know nothing but the kind of edge."""
        roots, edges = self.band.roots, self.lattice.edges
        self.band.node.require(len(roots) == len(edges), f"each of the {len(edges)} kinds of edge needs a root")
        return max(map(self.value, (Pattern(s, frozenset(s[1:]), frozenset(s[:1])) for s in edges), roots))

    def constant(self) -> Fraction:
        """The induction starts from Γ_1 ≤ 1 and, where a case takes two steps, Γ_2 ≤ Δ − 1."""
        least, ρ = min(state.value for state in self.band.states.values()), self.band.rate
        two_steps = any(isinstance(leaf.case, TwoStep) for leaf in self.leaves)
        return (self.lattice.degree - 1) / (ρ * ρ * least) if two_steps else 1 / (ρ * least)

    def obligations(self) -> list[Obligation]:
        """Checks every case, and returns the inequalities that are left for the enumerator."""
        left = [
            Obligation(lemma.node.place, self.band.λ, lemma.window, self.q, lemma.hard, lemma.bound)
            for lemma in self.band.lemmas.values()
        ]
        for leaf in self.leaves:
            if isinstance(leaf.case, Trivial):
                leaf.case.node.require(is_trivial(self.lattice, leaf.pattern), "this case is not trivial")
            elif isinstance(leaf.case, OneStep):
                self.one_step(leaf, leaf.case)
            elif isinstance(leaf.case, TwoStep):
                left += self.two_step(leaf, leaf.case)
        return left

    def one_step(self, leaf: Leaf, case: OneStep) -> tuple[Fraction, Fraction]:
        """Γ_d(X) ≤ ν(X)·Σ Γ_{d−1}(child), and ν ≤ m if the region contains the lemma's window (Lemma 6).

        Returns the two sides of m·Σ v(child) ≤ ρ·v.
        """
        name, node = case.lemma.name, case.node
        node.require(name in self.band.lemmas, f"there is no lemma {name!r}")
        lemma = self.band.lemmas[name]
        present = self.turned(leaf.pattern, case.lemma, lemma.window.s).present
        node.require(present.issuperset(lemma.window.cells), f"the window of {name!r} is not known to be present")
        need = lemma.bound * sum(self.child_values(leaf.pattern, case.children, node))
        have = self.band.rate * self.band.states[leaf.state].value
        node.require(need <= have, f"the recurrence fails: m·Σv exceeds ρ·v by {decimal(need - have, 9, up=True)}")
        return need, have

    def two_step(self, leaf: Leaf, case: TwoStep) -> list[Obligation]:
        """Γ_d(X) ≤ C·ρ^(d−2)·N/D, where W_i sums the values of child i's children; see two_step.py."""
        node, (w, f), below = case.node, leaf.pattern.s, children(self.lattice, leaf.pattern)
        cells = tuple(child.s[1] for child in below)
        node.require(bool(cells), "a two-step case needs a child")
        core = case.window[:1] == (f,) and set(case.window[1 : 1 + len(cells)]) == set(cells)
        node.require(core, "the window must start with f and all its possible children")
        node.require(leaf.pattern.present.issuperset(case.window), "the window is not known to be present")
        node.require(len(case.grandchildren) == len(cells), "each child needs a list of grandchildren")
        node.require(self.lattice.planar or len(case.plans) == 1, "only a planar lattice has sides")
        W = {
            child.s[1]: sum(self.child_values(child, references, node), Fraction(0))
            for child, references in zip(below, case.grandchildren, strict=True)
        }
        K, window = self.band.rate**2 * self.band.states[leaf.state].value, Region(self.lattice, w, case.window)
        for plan in case.plans:
            allowed = plan.order in (cells, cells[::-1]) if self.lattice.planar else set(plan.order) == set(cells)
            node.require(allowed, "a plan must take all the children, and on a planar lattice in rotational order")
        first, *others = (
            Obligation(place.place, self.band.λ, window, self.q, case.hard, K, plan, [W[c] for c in plan.order])
            for place, plan in zip(node["plans"].items(), case.plans, strict=True)
        )
        images = [replace(first.mirrored(move), place=o.place) for move in window.mirrors() for o in others]
        return [first, *(other for other in others if other not in images)]

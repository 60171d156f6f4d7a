"""From an author's sets and cases to the trees that the checker walks."""

from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.checker.bands import children, is_trivial
from verifier.checker.schema import MAX_DEPTH, MAX_STATES, Pattern
from verifier.formats.picture import draw
from verifier.formats.system import AuthorCase, CaseSystem
from verifier.model.errors import Malformed, Rejected
from verifier.model.lattice import Lattice
from verifier.prover.encode import Json, images


class Option(NamedTuple):
    """A set that a pair lies in, through one of its states and a symmetry."""

    set: str
    state: str
    symmetry: int


class Inequality(NamedTuple):
    """v(set) ≥ m(region)·Σ v(child)/ρ, or without a region v(set) ≥ v(child). Solving fills in `json`."""

    set: str
    place: str
    region: str | None
    children: list[list[Option]]
    json: Json


def picture(pattern: Pattern) -> str:
    return draw(*pattern, unknown="?")


def knows(pattern: Pattern, other: Pattern) -> bool:
    return other.present <= pattern.present and other.absent <= pattern.absent


@dataclass
class Trees:
    """`states` maps each state's name to its set, pattern and proof."""

    system: CaseSystem
    states: dict[str, tuple[str, Pattern, Json]] = field(default_factory=dict)
    inequalities: list[Inequality] = field(default_factory=list)

    @property
    def lattice(self) -> Lattice:
        return self.system.lattice

    def __post_init__(self) -> None:
        for name, found in self.system.sets.items():
            for n, pattern in enumerate(found.patterns, 1):
                self.states[f"{name} {n}" if found.patterns[1:] else name] = name, pattern, {}
        for state, (name, pattern, _) in self.states.items():
            cases = [
                (c, image)
                for c in self.system.sets[name].cases
                for _, image in images(self.lattice, c.pattern, pattern.s)
            ]
            self.states[state] = name, pattern, self._tree(state, pattern, cases, 1)
        self.roots = [self._root(Pattern(s, frozenset(s[1:]), frozenset(s[:1]))) for s in self.lattice.edges]

    def options(self, pattern: Pattern, wanted: str | None = None) -> list[Option]:
        return [
            Option(name, state, symmetry)
            for state, (name, target, _) in self.states.items()
            if wanted in (None, name)
            for symmetry, image in images(self.lattice, pattern, target.s)
            if knows(image, target)
        ]

    def _root(self, blank: Pattern) -> Option:
        if not (found := self.options(blank)):
            raise Rejected(f"{self.system.place}: a set that knows nothing is missing for this edge:\n{picture(blank)}")
        return found[0]

    def _tree(self, state: str, known: Pattern, cases: list[tuple[AuthorCase, Pattern]], depth: int) -> Json:
        """A case is taken as soon as it is known, unless a special case of it comes earlier and may apply."""
        (s, present, absent), name = known, self.states[state][0]
        place = self.system.sets[name].place
        if depth > MAX_DEPTH // 2 or len(self.inequalities) > MAX_STATES:
            raise Malformed(f"{place}: its cases split over {MAX_DEPTH // 2} deep, or into over {MAX_STATES:,} parts")
        if is_trivial(self.lattice, known):
            return {"trivial": True}
        cases = [(case, p) for case, p in cases if p.present.isdisjoint(absent) and p.absent.isdisjoint(present)]
        if not cases:
            raise Rejected(
                f"{place}: no case of {name} covers this pattern:\n{picture(known)}", uncovered=picture(known)
            )
        for n, (case, image) in enumerate(cases):
            if knows(known, image) and not any(knows(earlier, image) for _, earlier in cases[:n]):
                return self._leaf(state, case, known)
        undecided = [sorted((p.present | p.absent) - present - absent) for _, p in cases]
        cell = max(undecided[0], key=lambda cell: sum(cell in cells for cells in undecided))
        return {
            "split": cell,
            "present": self._tree(state, Pattern(s, present | {cell}, absent), cases, depth + 1),
            "absent": self._tree(state, Pattern(s, present, absent | {cell}), cases, depth + 1),
        }

    def _leaf(self, state: str, case: AuthorCase, known: Pattern) -> Json:
        json: Json = {}
        name = self.states[state][0]
        below = [known] if case.region is None else children(self.lattice, known)
        sets: list[str | None] = [*case.sets] or [None] * len(below)
        if case.region is not None:
            json["lemma"] = case.region, self._containing(case, known, case.region)
            if case.sets:
                sets = self._sets_by_child(case, known, below)
        options = [self.options(child, wanted) for child, wanted in zip(below, sets, strict=True)]
        for child, wanted, found in zip(below, sets, options, strict=True):
            if not found:
                who = f"the child at {child.s[1]}" if case.region else "this pattern"
                raise Rejected(
                    f"{case.place}: {who} need not lie in {wanted or 'any set'}:\n{picture(child)}",
                    pattern=picture(child),
                )
        if case.region is None and sets == [name]:
            earlier = list(self.states)[: list(self.states).index(state)]
            options = [[option for option in options[0] if option.state in earlier]]
            if not options[0]:
                raise Rejected(f"{case.place}: within {name}, a case may point only to an earlier picture")
        self.inequalities.append(Inequality(name, case.place, case.region, options, json))
        return json

    def _containing(self, case: AuthorCase, known: Pattern, name: str) -> int:
        region = self.system.regions[name]
        for symmetry, image in images(self.lattice, known, region.s):
            if image.present.issuperset(region.cells):
                return symmetry
        raise Rejected(f"{case.place}: the region {name} is not known to be present in\n{picture(known)}")

    def _sets_by_child(self, case: AuthorCase, known: Pattern, below: list[Pattern]) -> list[str | None]:
        """The author lists the sets for the case as drawn, and the pattern may be its mirror image."""
        drawn = [child.s[1] for child in children(self.lattice, case.pattern)]
        if len(drawn) != len(case.sets):
            raise Malformed(f"{case.place}: the picture has {len(drawn)} children, and {len(case.sets)} sets are named")
        symmetry = next(n for n, image in images(self.lattice, known, case.pattern.s) if knows(image, case.pattern))
        move = self.lattice.motion(self.lattice.symmetries[symmetry], known.s[1], case.pattern.s[1])
        return [case.sets[drawn.index(move(child.s[1]))] for child in below if move]

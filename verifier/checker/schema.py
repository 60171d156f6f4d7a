"""A mixing proof as it is read. Nothing here is believed: bands.py and sweeps.py check it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from verifier.checker.document import Node
from verifier.checker.two_step import Plan
from verifier.model.lattice import MAX_DIMENSION, Cell, Edge, Lattice, Matrix
from verifier.model.lattice_file import MAX_COORDINATE, require_own_name
from verifier.model.numbers import Interval
from verifier.model.region import Region

MAX_DEPTH, MAX_STATES, MAX_BANDS, MAX_KNOWN = 200, 100_000, 1000, 400
MAX_HELD = 5 * 10**7  # the cells known at a case, summed over the cases of all bands
RANGE = 2**30  # values and parameters stay within it, so that doubles neither overflow nor vanish


class Reference(NamedTuple):
    """A state or lemma, and the linear part of the symmetry that turns the picture into its frame."""

    name: str
    matrix: Matrix
    node: Node


@dataclass(frozen=True)
class Split:
    node: Node
    cell: Cell
    present: "Case"
    absent: "Case"


@dataclass(frozen=True)
class See:
    node: Node
    state: Reference


@dataclass(frozen=True)
class Trivial:
    node: Node


@dataclass(frozen=True)
class OneStep:
    node: Node
    lemma: Reference
    children: list[Reference]


@dataclass(frozen=True)
class TwoStep:
    node: Node
    window: tuple[Cell, ...]
    hard: bool
    grandchildren: list[list[Reference]]
    plans: list[Plan]


Case = Split | See | Trivial | OneStep | TwoStep


class Pattern(NamedTuple):
    """What is known of the region round an edge. f is always present, and w absent."""

    s: Edge
    present: frozenset[Cell]
    absent: frozenset[Cell]


@dataclass(frozen=True)
class State:
    node: Node
    pattern: Pattern
    value: Fraction
    proof: Case


@dataclass(frozen=True)
class Lemma:
    node: Node
    window: Region
    hard: bool
    bound: Fraction


@dataclass(frozen=True)
class Band:
    """`rule` is "one-cell", with no states, or "states"."""

    node: Node
    λ: Interval
    rate: Fraction
    rule: str
    roots: list[Reference]
    lemmas: dict[str, Lemma]
    states: dict[str, State]


def entries(node: Node) -> list[Node]:
    return node.at_most(MAX_KNOWN, "entries").items()


def read_point(node: Node) -> Cell:
    coordinates = node.at_most(MAX_DIMENSION, "coordinates").items()
    return tuple(x.integer(-MAX_COORDINATE, MAX_COORDINATE) for x in coordinates)


def read_points(node: Node) -> tuple[Cell, ...]:
    return tuple(map(read_point, entries(node)))


def read_lattice(node: Node, name: Node) -> Lattice:
    node.fields("periods", "sites", "planar", "symmetries")
    sites = [site.fields("cell", "steps") for site in entries(node["sites"])]
    lattice = Lattice(
        name.text(),
        read_points(node["periods"]),
        tuple((read_point(site["cell"]), read_points(site["steps"])) for site in sites),
        node["planar"].flag(),
        tuple(map(read_points, entries(node["symmetries"]))),
    )
    return require_own_name(lattice.validate(lambda part, n: f"{node.place}, {part} {n}"), name.place)


@dataclass
class Reader:
    lattice: Lattice
    held: int = 0

    def band(self, node: Node) -> Band:
        rule = node["rule"].text()
        if rule not in ("one-cell", "states"):
            node["rule"].malformed('expected "one-cell" or "states"')
        node.fields("lambda", "rate", "rule", *(("roots", "lemmas", "states") if rule == "states" else ()))
        λ, rate = node["lambda"].interval(), node["rate"].rational()
        node["rate"].require(0 < rate < 1, "the rate must lie strictly between 0 and 1")
        if rule == "one-cell":
            return Band(node, λ, rate, rule, [], {}, {})
        lemmas, states = (node[key].at_most(MAX_STATES, key).members() for key in ("lemmas", "states"))
        return Band(
            node,
            λ,
            rate,
            rule,
            self.references(node["roots"]),
            {name: self.lemma(lemma) for name, lemma in lemmas.items()},
            {name: self.state(state) for name, state in states.items()},
        )

    def cell(self, node: Node) -> Cell:
        cell = read_point(node)
        if len(cell) != len(self.lattice.periods) or not self.lattice.neighbours(cell):
            node.malformed("this point is no cell of the lattice")
        return cell

    def cells(self, node: Node) -> tuple[Cell, ...]:
        cells = tuple(map(self.cell, entries(node)))
        if len(set(cells)) < len(cells):
            node.malformed("expected different cells")
        return cells

    def edge(self, node: Node) -> Edge:
        w, f = map(self.cell, node.items(2))
        if w not in self.lattice.neighbours(f):
            node.malformed("w and f are not neighbours")
        return w, f

    def reference(self, node: Node) -> Reference:
        name, symmetry = node.items(2)
        matrices = self.lattice.symmetries
        return Reference(name.text(), matrices[symmetry.integer(0, len(matrices) - 1)], node)

    def references(self, node: Node) -> list[Reference]:
        return list(map(self.reference, node.at_most(MAX_STATES, "references").items()))

    def lemma(self, node: Node) -> Lemma:
        node.fields("edge", "window", "hard", "bound")
        (w, f), window, bound = self.edge(node["edge"]), self.cells(node["window"]), node["bound"].rational()
        node.require(window[:1] == (f,) and w not in window, "the window must start with f and leave out w")
        node.require(0 <= bound <= 1, "the bound must lie in [0, 1]")
        return Lemma(node, Region(self.lattice, w, window), node["hard"].flag(), bound)

    def state(self, node: Node) -> State:
        node.fields("edge", "present", "absent", "value", "proof")
        w, f = self.edge(node["edge"])
        present, absent = frozenset({f, *self.cells(node["present"])}), frozenset({w, *self.cells(node["absent"])})
        node.require(present.isdisjoint(absent), "nothing fits this state: a cell is both present and absent")
        value = self.number(node["value"], Fraction(1, RANGE))
        proof = self.case(node["proof"], 1, len(present) + len(absent))
        return State(node, Pattern((w, f), present, absent), value, proof)

    def case(self, node: Node, depth: int, known: int) -> Case:
        self.held += known
        if self.held > MAX_HELD:
            node.malformed(f"the cases of a proof may know {MAX_HELD:,} cells in all")
        if depth > MAX_DEPTH:
            node.malformed(f"cases may be nested {MAX_DEPTH} deep")
        if "split" in node:
            node.fields("split", "present", "absent")
            branches = [self.case(node[key], depth + 1, known + 1) for key in ("present", "absent")]
            return Split(node, self.cell(node["split"]), *branches)
        if "see" in node:
            return See(node, self.reference(node.fields("see")["see"]))
        if "trivial" in node:
            if not node.fields("trivial")["trivial"].flag():
                node.malformed('"trivial" can only be true')
            return Trivial(node)
        if "lemma" in node:
            node.fields("lemma", "children")
            return OneStep(node, self.reference(node["lemma"]), self.references(node["children"]))
        node.fields("window", "hard", "grandchildren", "plans")
        plans = entries(node["plans"])
        node.require(len(plans) in (1, 2), "a two-step case has one plan, or one for each side")
        return TwoStep(
            node,
            self.cells(node["window"]),
            node["hard"].flag(),
            list(map(self.references, entries(node["grandchildren"]))),
            [self.plan(plan, side) for side, plan in enumerate(plans, len(plans) - 1)],
        )

    def plan(self, node: Node, side: int) -> Plan:
        def parameters(triple: Node, least: int) -> tuple[Fraction, ...]:
            return tuple(map(self.number, triple.items(3), (Fraction(1, RANGE), Fraction(0), Fraction(least))))

        order = self.cells(node.fields("order", "inner", "outer")["order"])
        inner = [
            [[parameters(triple, -RANGE) for triple in pair.items(2)] for pair in child.items(2)]
            for child in node["inner"].items(len(order))
        ]
        return Plan(side, order, inner, parameters(node["outer"], 0))

    @staticmethod
    def number(node: Node, least: Fraction | int) -> Fraction:
        x = node.rational()
        if not least <= x <= RANGE:
            node.reject(f"this number must lie between {least} and 2^30")
        return x

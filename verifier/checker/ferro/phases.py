"""Every fixpoint of the Potts tree recursion R ← (𝐁R)^d at one B, and which phases dominate.

Lemmas 12 and 13: up to scale and order a fixpoint is uniform, or has t entries x = y^d and q − t
entries 1, where 0 < t < q and y > 1 is a root of

    G_t(y) = t·y^d + q − t − (B−1)(y + y² + … + y^(d−1)).

G_t has two changes of sign, so at most two positive roots, counted with multiplicity.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import Digits, Real, bracket, exact_only, greatest, is_exact, ln, power, sign
from verifier.checker.ferro.thresholds import NAMES, UNIQUENESS, S, formulas, isolate, ordered_y, thresholds

MAX_WORK = 10**7  # q × bits
Counted = list[tuple[Real, int]]  # values, each with its multiplicity
STABILITY = {-1: "attractive", 0: "marginal", 1: "unstable"}
FIRST_MOMENT = (
    "Ψ_1 and Φ_1 have the same critical points and agree there (Lemma 9), and the attractive "
    "fixpoints are the Hessian local maxima of Ψ_1 (Theorem 8)"
)


def weights(q: Real, B: Real, t: Real, x: Real) -> tuple[Real, Real]:
    """The two values u and v of (𝐁R)_i."""
    return (B + t - 1) * x + q - t, t * x + B + q - t - 1


def eigenvalues(q: Real, B: Real, t: Real, x: Real) -> tuple[Real, Real, Real]:
    """Lemma 14: those of M among the large entries, among the small ones, and between the two."""
    u, v = weights(q, B, t, x)
    return (B - 1) * x / u, (B - 1) / v, (B + t - 1) * x / u + (B + q - t - 1) / v - 1


@dataclass(frozen=True)
class Model:
    q: int
    d: int
    B: Real

    def G(self, t: int, y: Real, z: Real = None) -> Real:
        """G_t(y) for y ≥ 1. With z ≥ y, a lower bound of G_t on [y, z]."""
        z = y if z is None else z
        total = self.d - 1 if z == 1 else S(z, z**self.d)
        return t * y**self.d + self.q - t - (self.B - 1) * total

    def slope(self, t: int, y: Real) -> Real:
        """G_t′(y) for y ≥ 1."""
        d = self.d
        total = d * (d - 1) // 2 if y == 1 else (d * y ** (d - 1) - 1 - S(y, y**d)) / (y - 1)
        return t * d * y ** (d - 1) - (self.B - 1) * total

    def repeated(self, t: int) -> fmpq_poly:
        """For a rational B, the polynomial whose roots are the repeated roots of G_t."""
        G = fmpq_poly([self.q - t, *[1 - self.B] * (self.d - 1), t])
        return G.gcd(G.derivative())


@dataclass(frozen=True)
class Fixpoint:
    """The uniform one has t = q and y = 1."""

    t: int
    y: Real
    x: Real
    spectrum: Counted
    stability: str
    alpha: Counted
    p: Real
    phi: Real
    exp_2phi: Real


def stability(d: int, spectrum: Counted, node: Node) -> str:
    """The Jacobian's eigenvalues are d·μ (27), and every μ is positive as 𝐁 is positive definite."""
    return STABILITY[sign(d * greatest([mu for mu, _ in spectrum]) - 1, node, "stability")]


def fixpoint(model: Model, t: int, y: Real, node: Node, double: bool = False) -> Fixpoint:
    """The last eigenvalue is 1/d times the slope of y ↦ u/v, and that slope is 1 at a double root."""
    q, d, B = model.q, model.d, model.B
    x = y**d
    large, small, across = eigenvalues(q, B, t, x)
    counted = [(large, t - 1), (small, q - t - 1), (fmpq(1, d) if double else across, int(t < q))]
    spectrum = [(mu, n) for mu, n in counted if n > 0]
    u, v = weights(q, B, t, x)
    form, mass = t * x * u + (q - t) * v, t * x * y + q - t
    return Fixpoint(
        t,
        y,
        x,
        spectrum,
        stability(d, spectrum, node),
        [(share, n) for share, n in ((x * y / mass, t), (1 / mass, q - t)) if n],
        x / (t * x + q - t),
        (d + 1) * ln(form) / 2 - d * ln(mass),  # (15)
        power(form, d + 1) / power(mass, 2 * d),
    )


def from_B_rc(model: Model, on_B_rc: bool, proof: Node) -> list[Fixpoint]:
    """Above B_rc, G_t(1) < 0: one root lies below 1, and so one above.

    At B_rc one root is 1, and G_t′(1) = d(t − q/2): the other lies above 1 exactly when t < q/2.
    """
    rows, count = proof["roots"].items(), (model.q - 1) // 2 if on_B_rc else model.q - 1
    proof["roots"].require(len(rows) == count, f"G_t has a root above 1 for each t from 1 to {count}")
    proof["last"].fields()
    return [
        fixpoint(model, t, isolate(row.items(1)[0], partial(model.G, t), model.d), row) for t, row in enumerate(rows, 1)
    ]


def below_B_rc(model: Model, proof: Node) -> list[Fixpoint]:
    """Two roots for each t up to some point; then a t with G_t ≥ 0 above 1.

    G_(t+1) − G_t = y^d − 1 is positive above 1, so no later t has a root.
    """
    rows, last = proof["roots"].items(), proof["last"]
    proof["roots"].require(len(rows) < model.q - 1, "there are more rows than values of t")
    found = []
    for t, row in enumerate(rows, 1):
        y, z = (isolate(node, partial(model.G, t), model.d) for node in row.items(2))
        row.require(y < z, "the two roots must be apart and in order")
        found += [fixpoint(model, t, y, row), fixpoint(model, t, z, row)]
    t = len(rows) + 1
    if "double" in last:
        # A double root is the only positive one, and G_t keeps its sign across it.
        node = last.fields("double")["double"]
        node.require(is_exact(model.B), "a double root needs a rational B")
        repeated = model.repeated(t)
        y = isolate(node, lambda y: sum((c * y**k for k, c in enumerate(repeated.coeffs())), fmpq(0)), model.d)
        return [*found, fixpoint(model, t, y, node, double=True)]
    # G_t′ has one change of sign, so G_t falls and then rises: bracket its least value on [1, ∞).
    node = last.fields("minimum")["minimum"]
    low, high = (end if end == 1 else arb(end) for end in bracket(node))
    node.require(low == 1 or (low > 1 and model.slope(t, low) < 0), "G_t does not fall at the lower end")
    node.require(model.slope(t, high) >= 0, "G_t does not rise at the upper end")
    node.require(model.G(t, low, high) > 0, f"G_{t} is not positive at its minimum")
    return found


@dataclass(frozen=True)
class Diagram:
    model: Model
    where: str
    thresholds: dict[str, Real]
    sides: dict[str, int]  # the sign of B less each threshold
    fixpoints: list[Fixpoint]
    phases: dict[str, Fixpoint]  # "uniform" and, from B_u on, "ordered"
    dominant: list[str]


def limit_work(claim: Node, q: int, bits: int) -> None:
    if q * bits > MAX_WORK:
        claim.malformed(f"q times the precision in bits may be at most {MAX_WORK}: use fewer digits, or a shorter B")


def diagram(claim: Node, proof: Node) -> Diagram:
    """Theorem 4 at one point.

    B is on a threshold only by name, or by an equality of rationals, or by a double root of G_1.
    At B_u, G_1 ≥ 0 has the double root ρ, and so no other G_t has any.
    An unstable fixpoint is no local maximum, so only the uniform and ordered ones can dominate.
    At B_o they tie, by the identities of Lemma 19 at y = (q−1)^(2/Δ).
    """
    q = inputs.colours(claim["q"], inputs.MAX_Q_AT_B)
    degree, node = inputs.degree(claim["degree"], inputs.MAX_DEGREE_AT_B), claim["B"]
    limit_work(claim, q, proof["bits"].value)
    known = thresholds(q, degree, proof["rho"])
    name = node.text()
    model = Model(q, degree - 1, known.values[name] if name in NAMES else inputs.activity(node))
    sides = {
        other: 0 if name == other else sign(model.B - known.values[other], node, f"the side of {other}")
        for other in ("B_o", "B_rc")
    }
    if name == "B_u":
        proof["roots"].items(0), proof["last"].fields()
        others = [fixpoint(model, 1, known.rho, node, double=True)]
    elif sides["B_rc"] < 0:
        others = below_B_rc(model, proof)
    else:
        others = from_B_rc(model, sides["B_rc"] == 0, proof)
    majority = [one for one in others if one.t == 1]
    sides["B_u"] = 1 if sides["B_rc"] >= 0 else len(majority) - 1

    uniform = fixpoint(model, q, fmpq(1), node)
    phases, lead = {"uniform": uniform}, -1
    if majority:
        ordered = phases["ordered"] = majority[-1]
        if sides["B_o"] == 0:
            node.require(ordered_y(q, degree) > known.rho, "the tie at B_o is not with the larger root")
        lead = sides["B_o"] and sign(ordered.phi - uniform.phi, node, "which phase dominates")
    rest = [one for one in others if one is not phases.get("ordered")]
    node.require(all(one.stability == "unstable" for one in rest), "Lemmas 16 and 18 fail")
    dominant = ["uniform"] * (lead <= 0) + ["ordered"] * (lead >= 0)
    where = f"q = {q}, Δ = {degree} and B = {name.strip()}"
    return Diagram(model, where, known.values, sides, [uniform, *others], phases, dominant)


def regime(sides: dict[str, int]) -> str:
    below = ""
    for name in NAMES:
        if sides[name] <= 0:
            return f"B = {name}" if sides[name] == 0 else f"{below}B < {name}"
        below = f"{name} < "
    return "B > B_rc"


def spectrum_data(d: int, spectrum: Counted, show: Digits) -> list[dict[str, Any]]:
    return [{"mu": show(mu), "jacobian": show(d * mu), "multiplicity": n} for mu, n in spectrum]


def rule(claim: Node, proof: Node) -> Outcome:
    """Lists the fixpoints with their spectra, and gives the dominant phases and the free energy."""
    show, found = Digits(claim["digits"]), diagram(claim, proof)
    q, d = found.model.q, found.model.d
    names = {id(one): name for name, one in found.phases.items()}
    counts = [fmpz.bin_uiui(q, one.t) for one in found.fixpoints]
    classes = [
        {
            "phase": names.get(id(one)),
            "t": one.t,
            "count": str(count),
            "y": show(one.y),
            "a": show(one.alpha[0][0]),
            "p": show(one.p),
            "spectrum": spectrum_data(d, one.spectrum, show),
            "stability": one.stability,
            "phi": show(one.phi),
            "exact": exact_only(x=one.x, exp_2phi=one.exp_2phi),
        }
        for one, count in zip(found.fixpoints, counts, strict=True)
    ]
    limits = {name: show(value) for name, value in found.thresholds.items()}
    energy, total = show(found.phases[found.dominant[0]].phi), str(sum(counts))
    stable = {name: one.stability for name, one in found.phases.items()}
    words = {"uniform": "the uniform one", "ordered": f"the {q} ordered ones"}
    hessian = any(stable[name] == "attractive" for name in found.dominant)
    exact = formulas(q, d + 1)
    return Outcome(
        f"at {found.where}, in the regime {regime(found.sides)}, the dominant phases are "
        f"{' and '.join(words[name] for name in found.dominant)}, and {energy.of('max Φ_1')}",
        limits
        | {
            "regime": regime(found.sides),
            "fixpoint_count": total,
            "stability": stable,
            "dominant": found.dominant,
            "free_energy": energy,
        },
        [
            *(f"{limits[name].of(name)}, which is {exact[name]}" for name in NAMES),
            f"the number of fixpoints of the tree recursion is exactly {total}",
            *(f"the {name} fixpoint is {stable[name]}" for name in stable),
            *["every other fixpoint is unstable"] * (len(classes) > len(stable)),
        ],
        [
            "a fixpoint has at most two distinct entries, so it comes from a root of (35) (Lemmas 12 and 13)",
            UNIQUENESS,
            FIRST_MOMENT,
            "a Hessian dominant phase gives the free energy (Theorem 7)",
        ],
        ["on random Δ-regular graphs, (1/n)·E ln Z tends to max Φ_1"] * hessian,
        {"exact": exact, "B": show(found.model.B), "fixpoints": classes},
    )

"""The algebra behind the other rules, as identities of rational functions.

q, d, t and B are symbols. So is x, which stands for y^d: an identity in independent x, y and d holds
for every d. The formulas are the very functions that the other rules call.
"""

from verifier.checker.document import Node
from verifier.checker.ferro.moments import tensor_square
from verifier.checker.ferro.norm import apply, dot
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.phases import eigenvalues, weights
from verifier.checker.ferro.reals import Real
from verifier.checker.ferro.reconstruction import channel
from verifier.checker.ferro.reductions import edge_weights
from verifier.checker.ferro.swendsen_wang import margin, monochromatic
from verifier.checker.ferro.thresholds import P, S, f

Identities = dict[str, tuple[str, list[Real]]]  # a name, its words, and what must vanish


def symbols(names: str) -> list[Real]:
    from sympy import ZZ, field  # slow to load, and no other rule needs it

    return field(names, ZZ)[1:]


def fixpoint_identities() -> Identities:
    q, d, t, B, y, x = symbols("q d t B y x")

    def D(g: Real) -> Real:
        """The derivative in y, along x = y^d."""
        return g.diff(y) + d * x / y * g.diff(x)

    def at_1(g: Real) -> Real:
        return g.subs([(y, 1), (x, 1)])

    u, v = weights(q, B, t, x)
    G, p, N = t * x + q - t - (B - 1) * S(y, x), P(q, d, y, x), x + q - 1
    large, _, across = eigenvalues(q, B, t, x)
    _, first, second = eigenvalues(q, B, 1, x)
    u1, v1 = weights(q, B, 1, x)
    T = channel(q, B, x)
    B1 = 1 + f(q, 1, y, x)
    v_root = weights(q, B1, 1, x)[1]
    gain = (d + 1) * (D(N) / N - 1 / (y + q - 1)) - (d - 1) * D(x * y) / (x * y + q - 1)
    return {
        "fixpoint": ("(35): u − y·v = −(y−1)·G_t", [u - y * v + (y - 1) * G]),
        "haggstrom": (
            "(2) at 1/y is (u − y·v)/y^Δ, for t = 1",
            [(q - 1) / (x * y) + (2 - B - q) / x + B / y - 1 - (u1 - y * v1) / (x * y)],
        ),
        "derivative": ("(36): f′ = P/(y^d − y)²", [D(B1) - p / (x - y) ** 2]),
        "double_root": (
            "Lemma 17: P(1) = P′(1) = 0 and P″(1) = (q−2)(d − d²)",
            [at_1(p), at_1(D(p)), at_1(D(D(p))) - (q - 2) * (d - d**2)],
        ),
        "spectrum": (
            "Lemma 14: the μ and 1 add up to the trace of M, and the last μ is x·∂ln(u/v)/∂x",
            [
                1 + (t - 1) * large + (q - t - 1) * (B - 1) / v + across - t * B * x / u - (q - t) * B / v,
                across - x * (u.diff(x) / u - v.diff(x) / v),
            ],
        ),
        "uniform": (
            "Lemma 15: at the uniform fixpoint d·μ − 1 = (d−1)(B − B_rc)/(B+q−1)",
            [d * eigenvalues(q, B, q, 1)[0] - 1 - (d - 1) * (B - 1 - q / (d - 1)) / (B + q - 1)],
        ),
        "unstable": (
            "Lemma 16: at a root of G_t, d(B−1)x/u − 1 = ((d−1)y^Δ − d·y^d + y)/(y(y^d − 1))",
            [d * eigenvalues(q, 1 + f(q, t, y, x), t, x)[0] - 1 - ((d - 1) * x * y - d * x + y) / (y * (x - 1))],
        ),
        "ordered": (
            "Lemma 18: λ_2 − λ_1 = (B−1)(q−1)(x−1)/(uv), and at a root of G_1, 1 − d·λ_2 = P/((x−1)(x+q−1))",
            [
                second - first - (B - 1) * (q - 1) * (x - 1) / (u1 * v1),
                1 - d * eigenvalues(q, B1, 1, x)[2] - p / ((x - 1) * N),
            ],
        ),
        "gain": (
            "Lemma 19: at a root of G_1, Rᵀ𝐁R/(B+q−1) = (y^d+q−1)(y^Δ+q−1)/(y+q−1), which gives DIF; "
            "and DIF′ is a positive multiple of P",
            [
                (x * weights(q, B1, 1, x)[0] + (q - 1) * v_root) / (B1 + q - 1) - N * (x * y + q - 1) / (y + q - 1),
                gain - (d + 1) * (q - 1) * p / ((y + q - 1) * N * (x * y + q - 1)),
            ],
        ),
        "channel": (
            "Lemma 42: the rows of T sum to 1, and differ by λ_1 or by λ_2",
            [
                T["T_11"] + (q - 1) * T["T_1j"] - 1,
                T["T_i1"] + T["T_ii"] + (q - 2) * T["T_ij"] - 1,
                T["T_ii"] - T["T_ij"] - first,
                T["T_11"] - T["T_i1"] - second,
                T["T_ij"] - T["T_1j"] - (B - 1) * (x - 1) / (u1 * v1),
            ],
        ),
        "printed_channel": ("(108) as printed: row i of T sums to 1", [(B + q - 1) / v1 - 1]),
    }


def coexistence_identities() -> Identities:
    """At B_o. Here z = (q−1)^(1/Δ) and Z = z^Δ = q − 1."""
    z, Z = symbols("z Z")
    q, y, x, B = Z + 1, z**2, (Z / z) ** 2, (Z - 1) / (Z / z**2 - 1)
    excess = (1 - 1 / B) * monochromatic(q, B, x) - monochromatic(q, B, 1)
    return {
        "coexistence": (
            "Lemma 19: y = (q−1)^(2/Δ) is a root of G_1 at B_o, with a = (q−1)/q and DIF = 0",
            [
                1 + f(q, 1, y, x) - B,
                x * y / (x * y + q - 1) - (q - 1) / q,
                (x + q - 1) / (y + q - 1) - Z / z**2,  # its Δ-th power is Z^(Δ−2)
                (x * y + q - 1) / q - Z,
            ],
        ),
        "torpid": (
            "Claim 25: ((1 − 1/B)·E_m − E_u)·2/Δ is (67) times z²(Z − z²)/(q(Z² − z²))",
            [excess - margin(z, Z) * z**2 * (Z - z**2) / (q * (Z**2 - z**2))],
        ),
        "B_o": ("(3): (B_o + q − 2)/B_o = (q−1)^(1−2/Δ)", [(B + q - 2) / B - Z / z**2]),
    }


def other_identities() -> Identities:
    q, B, p, s = symbols("q B p s")
    A, D = edge_weights(q, B, p)
    printed = 1 + (B - 1) * (2 * p * (1 - p) + (q - 2) * (1 - p) ** 2) / (q - 1) ** 2
    k_B, cubic = (q - 1) / (q - 2), s**2 + 1
    a, b, c, e, g, h, *R = symbols("a b c e g h R1 R2 R3")
    M = [[a, b, c], [b, e, g], [c, g, h]]
    MR, RR = apply(M, R), tensor_square([R])[0]
    paired = apply(tensor_square(M), RR)
    return {
        "cubic": (
            "for Δ = 3 and s = √(q−1): ρ = s and B_u = 1 + 2s",
            [P(cubic, 2, s, s**2), f(cubic, 1, s, s**2) - 2 * s],
        ),
        "edge_weights": (
            "Lemma 21: A + (q−1)D = B+q−1 and A − D = (B−1)(qp−1)²/(q−1)²",
            [A + (q - 1) * D - (B + q - 1), A - D - (B - 1) * (q * p - 1) ** 2 / (q - 1) ** 2],
        ),
        "printed_D": ("Lemma 21 as printed: its D is that of its proof", [printed - D]),
        "colourings": (
            "(58): at B = (k−1)/(k−2), (B+k−2)/B = (k²−3k+3)/(k−1)",
            [(k_B + q - 2) / k_B - (q**2 - 3 * q + 3) / (q - 1)],
        ),
        "tensor": (
            "Theorem 6: (𝐁⊗𝐁)(R⊗R) = 𝐁R⊗𝐁R, and the quadratic form is squared (a symbolic 3×3 matrix)",
            [
                *(m - n for m, n in zip(paired, tensor_square([MR])[0], strict=True)),
                dot(RR, paired) - dot(R, MR) ** 2,
            ],
        ),
    }


def rule(claim: Node, proof: Node) -> Outcome:
    """Each difference is brought to lowest terms, where it is 0 or it is not. Only a misprint may fail."""
    identities = fixpoint_identities() | coexistence_identities() | other_identities()
    holds = {name: all(difference == 0 for difference in parts) for name, (_, parts) in identities.items()}
    for name, value in holds.items():
        claim.require(value or name.startswith("printed_"), f"the identity {name} fails")
    true = sum(holds.values())
    return Outcome(
        f"{true} identities of rational functions hold, and {len(holds) - true} printed formulas are refuted",
        {"identities": holds},
        [("" if holds[name] else "FALSE: ") + text for name, (text, _) in identities.items()],
    )

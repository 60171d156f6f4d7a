"""Thresholds and fixpoints, against published values, sympy's root counts and NumPy's eigenvalues."""

import random
from fractions import Fraction as Fr
from math import comb

import mpmath
import numpy as np
import pytest
import sympy

from verifier import ferromagnet as ferro
from verifier.checker.ferro import identities
from verifier.model.errors import Rejected

NAMES = ("B_u", "B_o", "B_rc")


def near(interval, value, places=28):
    return all(abs(end - Fr(str(value))) < Fr(1, 10**places) for end in interval)


def exactly(value):
    return [value, value]


def ys(result):
    return [(one["t"], one["y"]) for one in result.figures["fixpoints"][1:]]


@pytest.mark.parametrize(
    ("q", "degree", "values", "a", "phi"),
    [
        (
            3,
            3,
            ("3.82842712474619009760337744842", "3.84732210186307263951891624655", 4),
            "2/3",
            "2.09966954977727166218835095987",
        ),
        (5, 3, (5, "5.10724315175794580428612685383", 6), "4/5", "2.50888611527989687497880185344"),
        (5, 4, ("2.94154932092845728026943750950", 3, "7/2"), "4/5", "2.28238238567652623560994615366"),
    ],
)
def test_thresholds_and_coexistence(q, degree, values, a, phi):
    result = ferro.phases(q, degree, "B_o")
    assert all(near(result.interval(name), value) for name, value in zip(NAMES, values, strict=True))
    assert near(result.interval("fixpoints", 2, "a"), a)
    for place in (("free_energy",), ("fixpoints", 0, "phi"), ("fixpoints", 2, "phi")):
        assert near(result.interval(*place), phi)
    assert result.figures["dominant"] == ["uniform", "ordered"]


def test_digits_beyond_what_python_prints():
    low, high = ferro.thresholds(3, 3, 5000).interval("B_u")
    assert (low - 1) ** 2 < 8 < (high - 1) ** 2 and high - low <= Fr(2, 10**5000)


@pytest.mark.parametrize(("q", "degree"), [(3, 30), (17, 6), (1000, 100), (10**9, 4), (3, 10**5)])
def test_B_u_is_the_double_root_of_haggstrom(q, degree):
    result = ferro.thresholds(q, degree, 40)
    with mpmath.workdps(90):

        def equations(x, B):
            power = x ** (degree - 2)
            return (
                (q - 1) * power * x**2 + (2 - B - q) * power * x + B * x - 1,
                (q - 1) * degree * power * x + (2 - B - q) * (degree - 1) * power + B,
            )

        start = 1 / mpmath.mpf(result.theorem.finding.proof["rho"][0][:14]), float(result.interval("B_u")[0])
        x, B = mpmath.findroot(equations, start)
        assert 0 < x < 1 - 1e-7 and near(result.interval("B_u"), B, 39)


def test_at_B_rc():
    figures = ferro.phases(3, 3, 4).figures
    uniform, ordered = figures["fixpoints"]
    assert (figures["regime"], figures["fixpoint_count"]) == ("B = B_rc", "4")
    assert (uniform["stability"], uniform["exact"]["exp_2phi"]) == ("marginal", "72")
    assert ordered["exact"] == {"x": "4", "exp_2phi": "729/10"}
    assert (ordered["p"], ordered["a"]) == (exactly("2/3"), exactly("4/5"))
    assert [(one["mu"][0], one["jacobian"][1]) for one in ordered["spectrum"]] == [
        ("1/3", "2/3"),
        ("4/9", "8/9"),
    ]


def test_at_a_rational_B_o():
    result = ferro.phases(5, 4, 3)
    _, lower, ordered = result.figures["fixpoints"]
    low, high = result.interval("fixpoints", 1, "y")
    assert (result.figures["regime"], result.figures["fixpoint_count"]) == ("B = B_o", "11")
    assert low**2 < 2 < high**2 and lower["stability"] == "unstable"
    assert (ordered["y"], ordered["exact"]["x"], ordered["p"]) == (exactly("2"), "8", exactly("2/3"))
    assert [one["mu"] for one in ordered["spectrum"]] == [exactly("1/7"), exactly("2/7")]


@pytest.mark.parametrize(
    ("B", "regime", "count", "roots", "dominant"),
    [
        (4, "B < B_u", 1, [], "uniform"),
        (5, "B = B_u", 6, [(1, "2")], "uniform"),
        ("B_u", "B = B_u", 6, [(1, "2")], "uniform"),
        ("141/28", "B_u < B < B_o", 11, [(1, "7/4"), (1, "16/7")], "uniform"),
        ("31/6", "B_o < B < B_rc", 11, [(1, "3/2"), (1, "8/3")], "ordered"),
        (6, "B = B_rc", 16, [(1, "4"), (2, "3/2")], "ordered"),
    ],
)
def test_regimes_at_q_5(B, regime, count, roots, dominant):
    result = ferro.phases(5, 3, B)
    assert [result.figures[k] for k in ("regime", "fixpoint_count", "dominant")] == [
        regime,
        str(count),
        [dominant],
    ]
    assert ys(result) == [(t, exactly(y)) for t, y in roots]


@pytest.mark.parametrize(("q", "degree", "B"), [(5, 3, 5), (3, 3, "B_u"), (20, 11, "B_u")])
def test_the_ordered_fixpoint_is_marginal_at_B_u(q, degree, B):
    ordered = ferro.phases(q, degree, B).figures["fixpoints"][1]
    assert (ordered["stability"], ordered["spectrum"][-1]["jacobian"]) == ("marginal", exactly("1"))


def test_a_double_root_for_t_2():
    assert ys(ferro.phases(10, 3, 9))[2:] == [(2, exactly("2"))]
    assert len(ys(ferro.phases(10, 3, 9 - Fr(1, 10**40)))) == 2
    assert len(ys(ferro.phases(10, 3, 9 + Fr(1, 10**40)))) == 4


@pytest.mark.parametrize(("q", "degree"), [(3, 3), (5, 3), (5, 4), (4, 7), (6, 4), (30, 30), (200, 100)])
def test_either_side_of_each_threshold(q, degree):
    limits, step = ferro.thresholds(q, degree, 60), Fr(1, 10**40)
    regimes = ["B < B_u", "B_u < B < B_o", "B_o < B < B_rc", "B > B_rc"]
    for n, name in enumerate(NAMES):
        low, high = limits.interval(name)
        assert ferro.phases(q, degree, name).figures["regime"] == f"B = {name}"
        for k, B in ((n, high - step), (n + 1, low + step)):
            figures = ferro.phases(q, degree, B, 5).figures
            assert figures["regime"] == regimes[k]
            assert figures["dominant"] == ["uniform" if k < 2 else "ordered"]
            assert figures["stability"]["uniform"] == ("attractive" if k < 3 else "unstable")
            assert figures["stability"].get("ordered") == ("attractive" if k else None)
    assert figures["fixpoint_count"] == str(2**q - 1)


@pytest.mark.parametrize("seed", range(40))
def test_random_points(seed):
    source, y = random.Random(seed), sympy.Symbol("y")
    q, d = source.randint(3, 14), source.randint(2, 7)
    B = 1 + Fr(q, d - 1) * Fr(source.randint(55, 115), 100)
    result = ferro.phases(q, d + 1, B)
    listed, count = result.figures["fixpoints"], 1
    for t in range(1, q):
        equation = sympy.Poly(y * (t * y**d + B + q - t - 1) - (B + t - 1) * y**d - q + t, y)
        roots = equation.count_roots(1) - 1
        assert roots == sum(one["t"] == t for one in listed)
        count += roots * comb(q, t)
    assert result.figures["fixpoint_count"] == str(count)

    matrix, energies = np.ones((q, q)) + float(B - 1) * np.eye(q), []
    for one in listed:
        R = np.array([float(Fr(one["y"][0])) ** d] * one["t"] + [1.0] * (q - one["t"]))
        image = (matrix @ R) ** d
        assert np.allclose(image / image[-1], R)
        mu = np.sort(np.linalg.eigvals(matrix * R / (matrix @ R)[:, None]).real)[:-1]
        assert np.allclose(mu, sorted(float(Fr(s["mu"][0])) for s in one["spectrum"] for _ in range(s["multiplicity"])))
        assert (one["stability"] == "attractive") == (d * mu[-1] < 1 - 1e-12)
        X = matrix * np.outer(R, R) / (R @ matrix @ R)
        alpha = X.sum(axis=1)
        energies.append(d * alpha @ np.log(alpha) + (d + 1) / 2 * (X * np.log(matrix / X)).sum())  # Ψ_1, not Φ_1
        assert float(Fr(one["phi"][0])) == pytest.approx(energies[-1])
    assert float(result.interval("free_energy")[0]) == pytest.approx(max(energies), abs=1e-12)


@pytest.mark.parametrize("B", [1 + Fr(1, 10**60), 10**60])
def test_extreme_B(B):
    assert ferro.phases(4, 5, B).figures["fixpoint_count"] == ("15" if B > 2 else "1")


def test_B_star():
    figures = ferro.hardness(3, 3, 4).figures
    assert [figures[name] for name in ("A", "D", "B_star")] == [exactly(v) for v in ("5/2", "7/4", "10/7")]
    assert ferro.hardness(5, 3, "31/6").figures["B_star"] == exactly("124/69")
    assert ferro.hardness(5, 4, 3 + Fr(1, 10**40)).interval("B_star")[0] > 1
    for B in ("B_u", "B_o", 3, 2):
        with pytest.raises(Rejected, match="needs B > B_o"):
            ferro.hardness(5, 4, B)


def test_identities():
    holds = ferro.identities().figures["identities"]
    assert sorted(name for name in holds if not holds[name]) == ["printed_D", "printed_channel"]
    assert len(holds) == 19


def test_a_failed_identity_does_not_pass_for_a_misprint(monkeypatch):
    monkeypatch.setattr(identities, "margin", lambda z, Z: z)
    with pytest.raises(Rejected, match="the identity torpid fails"):
        ferro.identities()

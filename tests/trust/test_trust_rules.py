"""Each rule where it holds with nothing to spare. The corpus has the other side of these edges."""

import json
from fractions import Fraction

import pytest

from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import BAND, SEEDS, by_potts, by_standalone, edited
from verifier.checker.replay import check_bytes
from verifier.checker.schema import Pattern, Reference
from verifier.checker.workers import Workers
from verifier.model import numbers
from verifier.model.errors import Failure, Malformed
from verifier.model.polynomials import negative_point, λ

NARROW = f"{BAND}/states/narrow"
PLAN = json.loads(SEEDS["square-two-step"])["proof"]["bands"][0]["states"]["narrow"]["proof"]["plans"][0]


def state(value: str, proof: dict, present=(), absent=()) -> dict:
    return sizes.STATE | {"present": present, "absent": absent, "value": value, "proof": proof}


def line(*steps: int, q: int = 30) -> dict:
    sites = [{"cell": [0], "steps": [[sign * n] for n in steps for sign in (1, -1)]}]
    lattice = {"periods": [[1]], "sites": sites, "planar": False, "symmetries": [[[-1]]]}
    return {"claim/lattice": "line", "claim/q": q, "proof/lattice": lattice}


def finding(seed: str, changes: dict):
    return check_bytes(edited(seed, changes), "file", Workers(1)).finding


HOLDS = {
    "a claim of one point": ("square-one-cell", {"claim/lambda": ["1", "1"]}),
    "a claim within a band": ("square-one-cell", {"claim/lambda": ["0.1", "0.2"]}),
    "a band of one point": (
        "square-one-cell",
        {"claim/lambda/1": "0", f"{BAND}/lambda/1": "0", "proof/bands/1": None},
    ),
    "bands out of order, one within another": (
        "square-one-cell",
        {"proof/bands/2": {"lambda": ["0.1", "0.2"], "rate": "0.75", "rule": "one-cell"}},
    ),
    "a title, and spaces round a number": ("square-one-cell", {"title": "λ", f"{BAND}/rate": " +.75 "}),
    "two steps on a line": ("square-one-cell", line(1)),
    "twelve steps on a line": ("square-one-cell", line(1, 2, 3, 4, 5, 6)),
    "the farthest point": ("square-one-cell", line(9999)),
    "a bound of 1": ("square-one-step", {f"{BAND}/lemmas/spare": sizes.LEMMA | {"bound": "1"}}),
    "a bound of 0 at λ = 1": (
        "square-one-step",
        {"claim/lambda/0": "1", f"{BAND}/lambda": ["1", "1"], f"{BAND}/lemmas/cell/bound": "0"},
    ),
    "a pointer to an equal value": ("square-one-step", {f"{NARROW}/value": "1"}),
    "w enclosed": (
        "square-one-step",
        {f"{BAND}/states/spare": state("1", {"trivial": True}, [[1, 1], [-1, 1], [0, 2]])},
    ),
    "one plan for both sides": ("square-two-step", {f"{NARROW}/proof/plans/1": None}),
    "the children in reverse": ("square-two-step", {f"{NARROW}/proof/plans/0/order": PLAN["order"][::-1]}),
    "a negative t and an s of 0": (
        "honeycomb-two-step",
        {f"{NARROW}/value": "1", f"{NARROW}/proof/plans/0/inner/0/0/0": ["0.25", "0", "-0.01"]},
    ),
    "the least degree and q": ("any-graph", {"claim/degree": 2, "claim/q_min": 2, "proof/rate": "7/13"}),
    "a root that is attained": (
        "above-root",
        {"claim/q_min": 5, "claim/polynomial": ["-2", "7"], "claim/root": ["2/7", "2/7"]},
    ),
    "a root with a coefficient of 0": (
        "above-root",
        {"claim/polynomial": ["-1", "0", "1"], "claim/q_min": 7},
    ),
    "the largest coefficient": ("above-root", {"claim/polynomial": [str(-(10**18)), str(2 * 10**18)]}),
}


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize("name", HOLDS)
def test_a_certificate_at_an_edge_is_verified(name, checker):
    seed, changes = HOLDS[name]
    whole = {"claim/root": ["0", "1"]} if seed == "above-root" else {}
    status, message = checker(edited(seed, whole | changes))
    assert status == "verified", message


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize(("q", "Δ"), [(2, 4), (3, 4), (4, 4), (4, 6), (5, 6), (9, 4)])
def test_the_one_cell_bound_is_that_of_the_most_even_boundary(q, Δ, checker):
    a = Fraction(9, 10)
    r = sum(a ** len(range(n, Δ - 1, q - 2)) for n in range(q - 2))
    ρ, claim = (
        (Δ - 1) * (1 - a) / (1 + a + r),
        {"claim/q_min": q, "claim/degree": Δ, "claim/lambda/0": str(a)},
    )
    files = [edited("any-graph", claim | {"proof/rate": str(x)}) for x in (ρ, ρ - Fraction(1, 10**30))]
    assert [checker(data).status for data in files] == ["verified", "rejected"]


KNOWN = {(0, -1): True, (-1, 0): True, (-1, 1): True, (1, 0): False}  # all that leads from `any` to `narrow`
MIRRORED = {(-x, y): there for (x, y), there in KNOWN.items()}


@pytest.mark.parametrize(
    ("name", "known", "value"),
    [
        ("any", KNOWN, "0.737"),
        *(("any", {cell: x for cell, x in KNOWN.items() if cell != unknown}, "1") for unknown in KNOWN),
        *(("any", KNOWN | {cell: not x}, "1") for cell, x in KNOWN.items()),
        ("mirror", MIRRORED, "0.737"),
        ("mirror", KNOWN, "1"),
        ("fork", KNOWN, "1"),
        ("fork", MIRRORED, "1"),
        ("fork", KNOWN | {(9, 9): True}, "0.737"),
        ("fork", MIRRORED | {(9, 9): False}, "0.737"),
        ("twice", KNOWN, "1"),
        ("twice", MIRRORED, "1"),
        ("own", {}, "5"),
        ("own", {(9, 9): False}, "1"),
    ],
)
def test_the_value_of_a_pattern_is_the_largest_at_which_it_can_end(name, known, value):
    def fork(present: dict, absent: dict) -> dict:
        return {"split": [9, 9], "present": present, "absent": absent}

    states = {
        "mirror": state("2", {"see": ["any", 1]}),
        "fork": state("3", fork({"see": ["any", 0]}, {"see": ["mirror", 0]})),
        "twice": state("4", fork({"see": ["any", 0]}, {"see": ["any", 1]})),
        "own": state("5", fork(sizes.LEAF, {"see": ["twice", 0]})),
    }
    induction = check_bytes(sizes.with_states(states), "file", Workers(1)).finding.proof.arguments[0].induction
    s, root = induction.band.states[name].pattern.s, induction.band.roots[0]
    present, absent = (frozenset(cell for cell in known if known[cell] == x) | {s[x]} for x in (True, False))
    assert induction.value(Pattern(s, present, absent), Reference(name, *root[1:])) == Fraction(value)


def test_a_two_step_obligation_has_the_weights_of_its_own_order():
    changes = {f"{NARROW}/absent/1": [0, -2], f"{NARROW}/proof/grandchildren/0/1": None}
    spare = json.loads(edited("square-two-step", changes))["proof"]["bands"][0]["states"]["narrow"]
    spare["proof"]["plans"][0]["order"].reverse()
    read = finding("square-two-step", {f"{BAND}/states/spare": spare | {"value": "2"}}).proof
    found = [(o.plan.side, o.W, o.bound) for o in read.arguments[0].obligations[-2:]]
    assert found == [(1, [2, 3], 2 * Fraction("0.789") ** 2), (2, [3, 2], 2 * Fraction("0.789") ** 2)]
    read = finding("square-two-step", {f"{NARROW}/proof/plans/1": None}).proof
    assert read.arguments[0].obligations[-1].plan.side == 0


@pytest.mark.parametrize(
    ("seed", "changes", "said", "unsaid"),
    [
        ("square-one-cell", {}, ["the square lattice", "closed form", "connect all"], ["inequalities"]),
        ("square-one-cell", line(1, q=4) | {f"{BAND}/rate": "0.5"}, ["own lattice", "connect all"], []),
        ("square-one-cell", {"claim/lambda": ["1", "1"]}, ["q = 8 and λ = 1:"], []),
        ("square-one-step", {}, ["2 states, one-step rule", "2 inequalities", "connect all"], []),
        ("square-two-step", {}, ["2 states, one-step and two-step rule", "3 inequalities"], []),
        ("above-root", {}, ["degree 4, for every q ≥ 4", "root of -2 + 5λ + λ^2 with"], []),
    ],
)
def test_the_theorem_says_what_was_checked(seed, changes, said, unsaid):
    found = finding(seed, changes)
    words = " ".join([found.statement, *found.checked, *found.consequences])
    assert [text for text in said + unsaid if text in words] == said


@pytest.mark.parametrize(("b", "said"), [("0", False), ("1", True)])
def test_glauber_dynamics_is_not_promised_where_it_can_freeze(b, said):
    lemma = {"edge": [[1], [0]], "window": [[0], [-1]], "hard": False, "bound": "0.9"}
    only = state("1", {"split": [-1], "present": {"lemma": ["two", 0], "children": [["any", 0]]}})
    only["proof"]["absent"], only["edge"] = {"trivial": True}, lemma["edge"]
    band = sizes.ONE_STEP | {"lambda": ["0", "1"], "rate": "0.9", "roots": [["any", 0], ["any", 1]]}
    changes = {"proof/lattice/symmetries": [[[1]], [[-1]]], "claim/lambda/1": b}
    bands = [band | {"lemmas": {"two": lemma}, "states": {"any": only}}]
    words = " ".join(finding("square-one-cell", line(1, q=3) | changes | {"proof/bands": bands}).consequences)
    assert "connect all" not in words
    assert ("for λ > 0 of Glauber" in words) == said


def test_a_refusal_carries_the_claim():
    with pytest.raises(Failure) as caught:
        finding("any-graph", {"proof/rate": "0.5"})
    assert caught.value.details["claim"] == json.loads(SEEDS["any-graph"])["claim"]


THIRD, HAIR = 3 * λ - 1, λ**0 / 10**30


@pytest.mark.parametrize(
    ("polynomial", "a", "b", "negative"),
    [
        (λ * 0, 0, 1, False),
        (THIRD**2, 0, 1, False),
        (THIRD**2 + HAIR, 0, 1, False),
        (THIRD**2 - HAIR, 0, 1, True),
        (THIRD**2 - HAIR, "1/4", "1/2", True),
        ((5 * λ - 4) ** 2 - HAIR, "1/2", "9/10", True),
        ((5 * λ - 4) ** 2 - HAIR, "1/2", "3/4", False),
        (THIRD**3, "1/3", 1, False),
        (-(THIRD**2), "1/3", "1/3", False),
        (-(THIRD**2) * (1 - λ) ** 2, "1/3", 1, True),
        (THIRD**3 * (λ - 1) ** 3, "1/3", 1, True),
        (λ * (1 - λ), 0, 1, False),
        (λ * (λ - 1) * (2 * λ - 1), 0, 1, True),
        (λ * (1 - λ) * (2 * λ - 1), 0, 1, True),
    ],
    ids=range(14),
)
def test_the_sign_of_a_polynomial_is_decided_exactly(polynomial, a, b, negative):
    point = negative_point(polynomial, Fraction(a), Fraction(b))
    assert (point is not None) == negative
    if negative:
        assert Fraction(a) <= point <= Fraction(b)
        assert sum(Fraction(str(x)) * point**n for n, x in enumerate(polynomial.coeffs())) < 0


@pytest.mark.parametrize(
    ("x", "places", "down", "up"),
    [
        ("2/3", 2, "0.66", "0.67"),
        ("-2/3", 2, "-0.67", "-0.66"),
        ("1/2", 1, "0.5", "0.5"),
        ("1/8", 0, "0", "1"),
    ]
    + [("-1/100", 2, "-0.01", "-0.01"), ("1234/10", 0, "123", "124")],
)
def test_decimals_are_rounded_as_asked(x, places, down, up):
    assert [numbers.decimal(Fraction(x), places, up=way) for way in (False, True)] == [down, up]


def test_numbers_are_read_and_written_exactly():
    for text in ("0", "10", "0.127", "41/118", "0.000000001", "1/10000000000", "1/1024"):
        assert numbers.plain(numbers.rational(text, "")) == text
    assert [numbers.interval(x, "") for x in ("0:1", (0, "1"), 1, "1")] == [(0, 1), (0, 1), (1, 1), (1, 1)]
    assert [numbers.require_q(q, 3) for q in (2, 3)] == [2, 3]
    for wrong in ("0:1:1", "1:0", "2", "-1:0", "1.5:1", 0.5, True):
        with pytest.raises(Malformed):
            numbers.interval(wrong, "")
    for wrong in (1, 4, 2.0):
        with pytest.raises(Malformed):
            numbers.require_q(wrong, 3)

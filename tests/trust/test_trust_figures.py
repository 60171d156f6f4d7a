"""The figures in a theorem or a refusal, against values worked out from the format's formulas."""

from fractions import Fraction

import pytest

from tests.trust.trust_corpus import BAND, SEEDS, bad, by_potts, edited
from tests.trust.trust_sizes import LEAF, STATE
from verifier.checker.closed_form import one_cell_bound
from verifier.checker.replay import check_bytes
from verifier.checker.workers import Workers
from verifier.model import numbers
from verifier.model.errors import Malformed
from verifier.model.polynomials import polynomial_text, λ


def finding(data: bytes):
    return check_bytes(data, "file", Workers(1)).finding


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (bad("no-measure-one-cell"), "unless q ≥ Δ + 1 = 5"),
        (bad("graph-wider"), "can be 0.986111, above"),  # 3·0.71/(1 + 4·0.29)
        (bad("recurrence-by-a-hair"), "by 0.000000001"),
        (edited("square-one-step", {f"{BAND}/rate": "0.7"}), "by 0.089000000"),  # 3·0.263 − 0.7
        (edited("any-graph", {"format": 0}), "this release reads format 1"),
        (edited("any-graph", {"format": 2027}), "this release reads format 1"),
        (edited("any-graph", {"claim/kind": "ferro"}), "unknown kind of claim 'ferro'"),
    ],
    ids=range(7),
)
def test_a_refusal_gives_the_right_figure(data, words):
    assert words in by_potts(data).message


def test_one_cell_is_checked_at_the_left_end_and_has_the_constant_1_over_the_rate():
    assert "at q = 5 and λ = 0.3" in finding(SEEDS["any-graph"]).checked[0]
    assert [argument.C for argument in finding(SEEDS["square-one-cell"]).proof.arguments] == [Fraction(4, 3), 4]


def test_the_constant_counts_the_largest_root_when_the_roots_differ():
    changes = {f"{BAND}/states/high": STATE | {"value": "2", "proof": LEAF}, f"{BAND}/roots/0": ["high", 0]}
    η = Fraction(finding(edited("square-one-step", changes)).figures["eta"])
    assert η == 6 * 2 / Fraction("0.737") / Fraction("0.789") ** 2


def test_lemma_7_on_the_square_lattice_with_five_spins():
    assert one_cell_bound(5, 4, Fraction(2, 7)) == Fraction(1, 3)  # the threshold of the paper's Theorem 2


def test_a_single_state_is_counted_in_the_singular():
    leaf = {"lemma": ["cell", 0], "children": [["any", 3], ["any", 0], ["any", 2]]}
    data = edited("square-one-step", {f"{BAND}/states/any/proof": leaf, f"{BAND}/states/narrow": None})
    assert "1 state, " in " ".join(finding(data).checked)


def test_a_polynomial_is_written_with_its_signs():
    assert polynomial_text(λ**3 - λ**2 + 2 * λ - 1) == "-1 + 2λ - λ^2 + λ^3"


@pytest.mark.parametrize("text", ["1.5:1", "0:-0.5"])
def test_either_end_of_an_interval_is_said_to_be_out_of_range(text):
    with pytest.raises(Malformed, match=r"must lie in \[0, 1\]"):
        numbers.interval(text, "λ")

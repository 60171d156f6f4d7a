"""Balls, their printed enclosures and the claims that may be made of them, against exact fractions."""

from fractions import Fraction as Fr

import pytest
from flint import arb, ctx, fmpq

from verifier.checker.document import Node
from verifier.checker.ferro import agree
from verifier.checker.ferro.reals import Digits, Enclosure, sign
from verifier.model.errors import Rejected


def digits(places):
    return Digits(Node(places, "digits"))


def test_an_enclosure_says_equal_only_of_an_exact_value():
    assert Enclosure(["1/3", "1/3"]).of("x") == "x = 1/3"
    assert Enclosure(["0.3", "0.4"]).of("x") == "x ∈ [0.3, 0.4]"


@pytest.mark.parametrize("centre", [-2, 0, 1])
def test_a_ball_that_straddles_a_decimal_is_rounded_outward(centre):
    assert [Fr(end) - centre for end in digits(3)(arb(centre, 2**-30))] == [Fr(-1, 1000), Fr(1, 1000)]


def test_a_span_holds_both_of_its_balls():
    assert digits(1).span(arb(1, 0.25), arb(3, 0.25)) == ["0.7", "3.3"]


@pytest.mark.parametrize("places", [1, 2, 30])
def test_a_ball_must_be_known_to_one_more_place_than_is_printed(places):
    with ctx.workprec(200):
        assert [Fr(end) * 10**places for end in digits(places)(arb(0, 0.095 / 10**places))] == [-1, 1]
        with pytest.raises(Rejected, match="too coarse"):
            digits(places)(arb(0, 0.105 / 10**places))


@pytest.mark.parametrize("lost", ["nan", "inf", "0 +/- inf"])
def test_a_lost_ball_bounds_nothing(lost):
    for low, high in ((arb(lost), arb(1)), (arb(1), arb(lost))):
        with pytest.raises(Rejected, match="no finite bound"):
            digits(3).span(low, high)


def test_only_a_rational_has_the_sign_0():
    node = Node(None, "here")
    assert [sign(value, node, "it") for value in (arb(-1, 0.5), fmpq(0), arb(1, 0.5))] == [-1, 0, 1]
    for ball in (arb(0), arb(1, 2), arb(-1, 2), arb("nan")):
        with pytest.raises(Rejected, match="too coarse"):
            sign(ball, node, "it")


def test_a_rational_of_200_bits_is_reported_as_it_is():
    assert digits(1)(fmpq(1, 2**200 - 1)) == [f"1/{2**200 - 1}"] * 2
    assert digits(1)(fmpq(1, 2**200 + 1)) == ["0.0", "0.1"]


@pytest.mark.parametrize("claimed", [["1/4", "1/2"], ["0.25", "7"], ["-7", "0.5"]])
def test_a_claim_may_share_an_end_with_the_enclosure(claimed):
    agree(Node(claimed, "claim"), Enclosure(["0.25", "0.50"]))


@pytest.mark.parametrize("claimed", [["0.2500001", "7"], ["-7", "0.4999999"], ["0.50", "0.25"]])
def test_a_claim_may_not_cut_the_enclosure(claimed):
    with pytest.raises(Rejected, match="does not contain"):
        agree(Node(claimed, "claim"), Enclosure(["0.25", "0.50"]))

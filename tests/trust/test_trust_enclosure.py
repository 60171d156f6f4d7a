"""Forms, and the weights of their control points, against the formulas of docs/soundness.md in exact arithmetic."""

from fractions import Fraction

import pytest

from verifier.model.enclosure import Forms, Piece

FACTORS = [(Fraction(1, 3),), (Fraction(2, 7), Fraction(-9, 7)), (-1, Fraction(1, 5), Fraction(-3, 11))]


def test_the_value_of_a_form_is_exact():
    λ, c = Fraction(2, 5), [Fraction(7), Fraction(11, 3)]
    forms = Forms([[(1, (2, -3, 5)), (0, (-4,))], [(0, (0, 6))]])
    assert forms.at(c, λ) == [(2 - 3 * λ + 5 * λ * λ) * c[1] - 4 * c[0], 6 * λ * c[0]]


@pytest.mark.parametrize("piece", [Piece(0.0, 1.0), Piece(0.25, 0.375), Piece(0.5, 0.5)], ids=str)
@pytest.mark.parametrize("factor", FACTORS, ids=len)
def test_each_weight_is_raised_by_a_margin_on_the_sizes_of_its_parts(factor, piece):
    a, b = map(Fraction, piece)
    m, c, third = (a + b) / 2, b + (b - a) / 2, Fraction(1, 3)
    # (node, its weight in F, its weight in M): U₀, U₂, and then the four terms of U₁
    lemma = (a, 1, 0), (b, 1, 0), (a, -0.5, -third), (m, 2, 1), (b, -0.5, -1), (c, 0, third)
    (weights,) = piece.weights(Forms([[(0, factor)]]))
    for γ, (λ, in_F, in_M) in zip(weights, lemma, strict=True):
        F, M = (sum(x * λ**n for n, x in enumerate(xs)) for xs in (factor, map(abs, factor)))
        raised = (Fraction(γ) - Fraction(in_F) * F - in_M * M) * 2**30
        assert 0.9999 * (abs(in_F) + abs(in_M)) * M <= raised <= 10 * M


def test_a_piece_is_halved_only_while_it_is_wider_than_2_to_the_minus_20():
    assert [len(Piece(0.0, 2**-20 + more).halves()) for more in (0, 2**-30)] == [0, 2]


def test_a_band_is_widened_to_the_nearest_multiples_of_2_to_the_minus_30():
    third = Fraction(1, 3)
    assert [x * 2**30 for x in Piece.around(third, third)] == [2**30 // 3, 2**30 // 3 + 1]

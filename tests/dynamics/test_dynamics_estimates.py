import math
import random
from fractions import Fraction

import numpy as np
import pytest
from dynamics_oracle import Case, fit, random_case, rectangle
from scipy.stats import binom

from verifier.dynamics import estimate, load_system, partition
from verifier.dynamics.approximate import threshold
from verifier.dynamics.envelope import Envelope
from verifier.dynamics.planning import collect
from verifier.model.errors import Malformed, Unfinished
from verifier.model.lattice_file import STANDARD


@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize(("q", "λ"), [(6, "0"), (5, "0"), (3, "1/2")])
def test_the_promise_holds_over_100_seeds(q, λ, width):
    """At width 3 the tables are far from exact, so the sampling has real work to do."""
    system = load_system("6x6", q)
    Z = partition(system, λ)
    results = [estimate(system, λ, "0.1", seed, width=width) for seed in range(100)]
    assert {result.confidence for result in results} == {Fraction(95, 100)}
    assert sum(Z / Fraction(11, 10) <= result.value <= Z * Fraction(11, 10) for result in results) >= 95
    assert width is None or len({result.value for result in results}) == 100


@pytest.mark.parametrize("lattice", STANDARD)
def test_the_envelope_bounds_every_weight_and_the_mean_is_unbiased(lattice):
    rng, generator = random.Random(lattice), np.random.default_rng(1)
    for q, λ, width in [(q, λ, w) for q in (2, 3, 5) for λ in ("0", "1/4", "3") for w in (1, 3, 4)]:
        system = random_case(rng, lattice, q, 12).system
        Z, envelope = partition(system, λ), Envelope(system, float(Fraction(λ)), width)
        assert envelope.bound >= Z
        if Z:
            weights, mean = np.exp2(collect(envelope, 3000, generator)), float(Z / envelope.bound)
            assert abs(weights.mean() - mean) <= 5 * math.sqrt(mean * (1 - mean) / 3000) + 2 / 3000


@pytest.mark.parametrize(("q", "λ"), [(3, "0"), (3, "1/4"), (2, "3")])
def test_a_loose_envelope_is_corrected_by_rejection(q, λ):
    case, rng = Case("square", rectangle(3, 2), q, [1, 0, 2, 2, 0, 0, 0, 0, 1, 0]), np.random.default_rng(2)
    spins, logs = Envelope(case.system, float(Fraction(λ)), 2).trials(200_000, rng)
    assert fit(spins[rng.random(len(logs)) < np.exp2(logs)], case.weights(λ)) > 1e-3
    assert fit(spins, case.weights(λ)) < 1e-9


def test_a_broken_envelope_is_noticed():
    envelope = Envelope(load_system("3x3", 3), 0.5, 4)
    envelope.exponent -= 1
    with pytest.raises(FloatingPointError):
        envelope.trials(10, np.random.default_rng(0))


@pytest.mark.parametrize("ε", ["1", "0.1", "0.02"])
@pytest.mark.parametrize("confidence", ["0.75", "0.999"])
def test_the_stopping_rule_against_the_binomial_law(ε, confidence):
    """With weights of 0 or 1 the estimate is k/N, and N ≤ m exactly when m trials hold k ones."""
    k, factor = threshold(Fraction(ε), Fraction(confidence)), 1 + float(ε)
    for p in (1e-6, 0.01, 0.5, 0.9):
        high = binom.sf(k - 1, math.floor(k / (factor * p)), p)
        low = binom.cdf(k - 1, math.floor(k * factor / p), p)
        assert high + low <= 1 - float(confidence)


def test_the_measured_error_is_about_the_real_one():
    system = load_system("9x9", 3)
    Z = partition(system, 0)
    results = [estimate(system, 0, "0.1", seed, confidence=None, width=6) for seed in range(40)]
    assert {result.confidence for result in results} == {None}
    assert 0.6 < np.std([float(result.value / Z - 1) / result.error for result in results]) < 1.5


def test_the_guarantee_is_dropped_where_it_is_too_dear():
    system = load_system("4x400", 6)
    result = estimate(system, 0, "0.1", width=4, budget=1)
    assert result.confidence is None
    assert abs(result.value / partition(system, 0) - 1) < 4 * result.error


def test_tables_that_hold_the_whole_frontier_need_no_trials():
    system = load_system("6x6", 5, boundary="1*6,2*6,0*12")
    result = estimate(system, "1/3", "0.0001")
    assert result.confidence and not result.trials
    assert abs(result.value / partition(system, "1/3") - 1) < 1e-12


def test_uneven_weights_give_no_answer():
    with pytest.raises(Unfinished):
        estimate(load_system("40x40", 3), 0, "0.1", width=3, budget=1)


def test_the_seed_decides_the_estimate():
    system = load_system("8x8", 6)
    assert estimate(system, 0, "0.1", 7) == estimate(system, 0, "0.1", 7) != estimate(system, 0, "0.1", 8)


def test_no_colouring_gives_exactly_zero():
    assert estimate(load_system("20x20", 3, "triangular", "1*158"), 0, "0.1").value == 0


@pytest.mark.parametrize("options", [{"ε": "0"}, {"ε": 0.1}, {"confidence": "1"}, {"λ": "-1"}, {"seed": -1}])
def test_bad_arguments(options):
    with pytest.raises(Malformed):
        estimate(load_system("3x3", 3), **({"λ": 0, "ε": "0.1"} | options))

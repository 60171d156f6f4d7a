"""How `discharge` divides inequalities into work units, what it refuses, and what it reports."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from tests import oracle
from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import SEEDS, by_potts
from verifier.checker import sweeps
from verifier.checker.sweeps import Obligation, discharge
from verifier.checker.workers import Workers
from verifier.model.errors import Malformed, Rejected, Unfinished
from verifier.model.lattice_file import standard
from verifier.model.region import Region

HALF = Fraction(1, 2)


def lemma(width: int, height: int) -> Obligation:
    """True, and not trivially so."""
    window = Region(standard("square"), (0, 1), tuple(map(tuple, sizes.block(width, height))))
    return Obligation("here", (HALF, HALF), window, 3, False, Fraction(8, 25))


class Idle(Workers):
    def map(self, *arguments):
        pytest.fail("work began")


def test_over_a_million_work_units_are_refused_before_any_is_run(monkeypatch):
    monkeypatch.setattr(Obligation, "parts", lambda self: self.q)
    with pytest.raises(Malformed, match="1,000,001 work units; the limit is 1,000,000"):
        discharge([replace(lemma(1, 1), q=q) for q in (500_000, 500_001)], Idle(1))


def test_a_certificate_may_need_as_many_work_units_as_the_limit(monkeypatch):
    monkeypatch.setattr(sweeps, "MAX_UNITS", 3)
    assert by_potts(SEEDS["square-two-step"]).status == "verified"
    monkeypatch.setattr(sweeps, "MAX_UNITS", 2)
    assert by_potts(SEEDS["square-two-step"]) == ("malformed", "too large to enumerate: 3 work units; the limit is 2")


@pytest.mark.parametrize(("limit", "slots"), [("MAX_CORE", "core_slots"), ("MAX_CLASSES", "group_slots")])
def test_a_window_may_have_as_many_classes_as_the_limit(limit, slots, monkeypatch):
    task = lemma(1, 2)
    count = task.classes().estimate(getattr(task.classes(), slots))
    monkeypatch.setattr(sweeps, limit, count)
    assert discharge([task], Workers(1))[0] == 1
    monkeypatch.setattr(sweeps, limit, count - 1)
    with pytest.raises(Malformed, match="here: too large to enumerate"):
        discharge([task], Idle(1))


def test_a_unit_may_make_as_many_evaluations_as_the_limit(monkeypatch):
    """With q = 3, three like edges have ten classes."""
    monkeypatch.setattr(sweeps, "MAX_EVALUATIONS", 10)
    assert discharge([lemma(1, 1)] * 2, Workers(1)) == (2, 20)
    monkeypatch.setattr(sweeps, "MAX_EVALUATIONS", 9)
    with pytest.raises(Unfinished, match="more than 9 evaluations"):
        discharge([lemma(1, 1)], Workers(1))


def test_a_unit_keeps_the_time_limit():
    with pytest.raises(Unfinished, match="time limit"):
        lemma(1, 1).run(0, 1, deadline=0)


@pytest.mark.parametrize("unit", [1, 3, 7])
def test_small_units_evaluate_each_class_once_between_them(unit, monkeypatch):
    monkeypatch.setattr(sweeps, "UNIT", unit)
    units, evaluations = discharge([lemma(1, 1)], Workers(1))
    assert units > 1
    assert evaluations == 10


@pytest.mark.parametrize(("parts", "held"), [(2, [3, 2]), (3, [2, 2, 1])])
def test_the_parts_of_a_replay_divide_the_units_and_none_is_a_theorem(parts, held):
    for part, count in enumerate(held):
        with pytest.raises(Unfinished, match=f"^{count} of 5 work units hold; the rest were not asked for") as caught:
            discharge([lemma(1, 1)] * 5, Workers(1, part=(part, parts)))
        assert caught.value.details == {"units": 5, "held": count}


def test_a_lost_unit_is_not_said_to_be_left_out():
    class Losing(Workers):
        def map(self, *arguments):
            return iter(())

    with pytest.raises(Unfinished, match="0 of 1 work units hold; the rest did not report back"):
        discharge([lemma(1, 1)], Losing(1))


@pytest.mark.parametrize(("position", "parts"), list(product(range(3), (1, 2))))
def test_one_part_reports_a_false_lemma_with_a_boundary_that_breaks_it(position, parts):
    false, tasks, found = replace(lemma(1, 2), place="there", bound=Fraction(1, 5)), [lemma(1, 1)] * 2, []
    tasks.insert(position, false)
    for part in range(parts):
        with pytest.raises((Rejected, Unfinished)) as caught:
            discharge(tasks, Workers(1, part=(part, parts)))
        found += [caught.value] * (caught.type is Rejected)
    (failure,) = found
    assert str(failure) == "there: the bound μ ≤ 0.2 fails at λ = 0.5"
    example, window = failure.details["counterexample"], false.window
    boundary = {(vertex, cell): spin for vertex, cells, spin in example["groups"] for cell in cells}
    λ = Fraction(example["lambda"])
    assert oracle.mu(oracle.weights(window.lattice, window.cells, 3, boundary, λ), λ) > false.bound


@pytest.mark.parametrize(("q", "unit"), [(3, 4), (12, sweeps.UNIT)])
def test_no_inequality_is_left_without_a_unit(q, unit, monkeypatch):
    """With q = 12 the quotient in the estimate of the core's classes rounds down to 0."""
    monkeypatch.setattr(sweeps, "UNIT", unit)
    with pytest.raises(Rejected):
        discharge([replace(lemma(1, 3), q=q, bound=Fraction(1, 100))], Workers(1))

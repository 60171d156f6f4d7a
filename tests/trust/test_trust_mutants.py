"""A slice of benchmarks/experiments/mutants.py, and proof that its oracle can object."""

import pytest

from tests.trust.trust_audit import audit
from tests.trust.trust_corpus import bad
from tests.trust.trust_mutants import TURNS, judge, mutant


def test_the_checkers_agree_and_the_oracle_confirms():
    statuses = {judge(mutant(number)[2])[0] for number in range(4 * len(TURNS))}
    assert statuses == {"verified", "rejected", "malformed"}


@pytest.mark.parametrize(
    "name",
    ["lemma-false-by-a-hair", "two-steps-off-the-plane", "gap-below-a-double", "graph-wider", "root-too-low"],
)
def test_the_oracle_objects_to_a_false_certificate(name):
    with pytest.raises(AssertionError):
        audit(bad(name))

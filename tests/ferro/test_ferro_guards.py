"""The checks that only a false lemma or a wrong formula can trip. Each test plants one."""

import pytest
from ferro_edits import derived
from flint import fmpq

from verifier.checker.ferro import identities, phases, reductions, thresholds
from verifier.model.errors import Rejected


@pytest.mark.parametrize(
    ("module", "name", "value", "certificate", "reason"),
    [
        (thresholds, "B_o", fmpq(5), "thresholds-q5-degree3", "B_u < B_o < B_rc"),  # B_u = 5
        (thresholds, "B_o", fmpq(6), "thresholds-q5-degree3", "B_u < B_o < B_rc"),  # B_rc = 6
        (phases, "stability", "attractive", "phases-q5-degree3-7", "Lemmas 16 and 18 fail"),
        (phases, "stability", "marginal", "conditioning-ordered", "not Hessian"),
        (reductions, "edge_weights", (fmpq(2), fmpq(2)), "hardness", r"B\* > 1"),
        (reductions, "partition", fmpq(1), "subdivision", r"the two sides of \(57\) differ"),
    ],
)
def test_a_false_lemma_is_noticed(monkeypatch, module, name, value, certificate, reason):
    monkeypatch.setattr(module, name, lambda *_: value)
    with pytest.raises(Rejected, match=reason):
        derived(certificate, {"k": 4} if certificate == "subdivision" else None)


def test_the_tie_at_B_o_must_be_with_the_larger_root(monkeypatch):
    """At q = 5 and Δ = 3 the roots of G_1 lie on either side of ρ = 2."""
    monkeypatch.setattr(phases, "ordered_y", lambda *_: fmpq(2))
    roots = [[["1.58740105196", "1.58740105197"], ["2.51984209978", "2.51984209979"]]]
    with pytest.raises(Rejected, match="not with the larger root"):
        derived("phases-q5-degree3-31over6", {"B": "B_o", "digits": 3}, roots=roots, last={"minimum": ["1", "1.1"]})


def test_every_part_of_an_identity_must_hold(monkeypatch):
    channel = identities.channel
    monkeypatch.setattr(identities, "channel", lambda *point: channel(*point) | {"T_1j": 0})
    with pytest.raises(Rejected, match="the identity channel fails"):
        derived("identities")

"""Each limit on a file at its edge, and the ways in which a check can end early."""

from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction

import pytest
from gmpy2 import mpq

from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import BAND, SEEDS, by_potts, by_standalone, edited
from verifier.checker import schema, sweeps
from verifier.checker.document import Node
from verifier.checker.mixing import outline
from verifier.checker.replay import check, check_bytes, read_certificate
from verifier.checker.workers import Workers
from verifier.model import contraction
from verifier.model.errors import Malformed, Unfinished
from verifier.model.text import MAX_BYTES


@pytest.mark.parametrize("name", sizes.LIMITS)
def test_a_limit_is_accepted_and_one_more_is_refused(name):
    make, most, reason = sizes.LIMITS[name]
    assert by_potts(make(most)).status == "verified"
    status, message = by_potts(make(most + 1))
    assert status == "malformed"
    assert reason in message


@pytest.mark.parametrize("name", [name for name in sizes.LIMITS if "key" not in name])
def test_the_standalone_checker_has_the_same_limits(name):
    make, most, _ = sizes.LIMITS[name]
    assert [by_standalone(make(size)).status for size in (most, most + 1)] == ["verified", "malformed"]


@pytest.mark.parametrize(("last", "status"), [(100, "verified"), (101, "malformed")])
def test_splits_on_either_side_and_pointers_count_towards_one_depth(last, status):
    def chain(depth: int, case: dict, cells: list) -> dict:
        for n, cell in enumerate(cells[: depth - 1]):
            onward, aside = ("present", "absent")[:: (-1) ** n]
            case = {"split": cell, onward: case, aside: {"trivial": True}}
        return sizes.STATE | {"absent": [[1, 0], [0, -1], [-1, 0]], "proof": case}

    first, second = chain(100, {"see": ["second", 0]}, sizes.FAR), chain(last, {"trivial": True}, sizes.FAR[100:])
    assert by_potts(sizes.with_states({"first": first, "second": second})).status == status


@pytest.mark.parametrize(("depth", "refused"), [(200, False), (201, True)])
def test_cases_are_refused_as_they_are_read_if_they_are_nested_too_deep(depth, refused):
    """The reader recurses, so it cannot leave this to the rules."""
    root = read_certificate(sizes.nested(depth), "file")
    reader = schema.Reader(schema.read_lattice(root["proof"]["lattice"], root["claim"]["lattice"]))
    with pytest.raises(Malformed, match="nested 200 deep") if refused else nullcontext():
        reader.band(root["proof"]["bands"].items()[0])


def test_the_limits_too_costly_to_reach_are_those_of_the_format():
    """Other tests lower each of these, and try both sides of it."""
    assert (schema.MAX_STATES, schema.MAX_HELD, contraction.MAX_TERMS) == (100_000, 5 * 10**7, 4 * 10**6)
    assert (sweeps.MAX_CORE, sweeps.MAX_CLASSES, sweeps.MAX_EVALUATIONS) == (10**10, 10**20, 10**10)


def test_a_missing_field_is_malformed_whether_or_not_it_is_read():
    with pytest.raises(Malformed, match="with the field 'q'"):
        Node({"kind": "mixing"}, "claim").fields("kind", "q")


def test_the_size_of_a_file(tmp_path):
    path = tmp_path / "padded.json"
    path.write_bytes(sizes.padded(MAX_BYTES))
    assert check(path).claim["q"] == 8
    with path.open("ab") as file:
        file.write(b" ")
    with pytest.raises(Malformed, match="at most 64 MiB"):
        check(path)
    assert by_standalone(path.read_bytes()).status == "malformed"


@pytest.mark.parametrize("make", [sizes.states, sizes.lemmas])
def test_the_number_of_states_and_lemmas(make, monkeypatch):
    monkeypatch.setattr(schema, "MAX_STATES", 10)
    assert by_potts(make(10)).status == "verified"
    assert "at most 10" in by_potts(make(11)).message


def test_known_cells_are_counted_over_all_cases_and_bands(monkeypatch):
    a_band = 2 + 2 * (3 + 4 + 5 + 6) + 6  # four splits from a state that knows 2, and a state that knows 6
    monkeypatch.setattr(schema, "MAX_HELD", 3 * a_band)
    assert by_potts(sizes.bands(4)).status == "verified"
    monkeypatch.setattr(schema, "MAX_HELD", 3 * a_band - 1)
    assert "cells in all" in by_potts(sizes.bands(4)).message


@pytest.mark.parametrize("data", [sizes.long_integer(5000), b"[" * 10**5, b'{"a":' * 10**5], ids=len)
@pytest.mark.parametrize("checker", [by_potts, by_standalone])
def test_what_python_cannot_parse_is_malformed(checker, data):
    assert checker(data).status == "malformed"


@pytest.mark.parametrize("seed", ["any-graph", "square-one-step", "square-two-step"])
def test_a_constant_of_over_4300_digits_is_printed_exactly(seed):
    figures = check_bytes(sizes.digits(4000, seed), "file", Workers(1)).finding.figures
    assert mpq(figures["rate"]) == 1 - mpq(1, 10**3998)
    assert mpq(figures["eta"]) >= 6 / mpq(figures["rate"]) ** 2


@pytest.mark.parametrize(
    ("seed", "η"),
    [
        ("any-graph", 6 / Fraction("0.954546") ** 2),
        ("square-one-cell", 6 / Fraction("0.25") ** 2),
        ("square-one-step", 6 / Fraction("0.545561") ** 2),
        ("square-two-step", 18 / Fraction("0.789") ** 3 / Fraction("0.476")),
    ],
)
def test_the_printed_constant_is_rounded_up(seed, η):
    finding = check_bytes(SEEDS[seed], "file", Workers(1)).finding
    assert Fraction(finding.figures["eta"]) == η
    assert η <= Fraction(finding.statement.split("d_TV ≤ ")[1].split("·")[0]) < η + Fraction(1, 100)


def test_the_constant_of_a_band_counts_its_largest_root_and_its_least_value():
    values = {f"{BAND}/states/any/value": "2", f"{BAND}/states/narrow/value": "1.5"}
    argument = check_bytes(edited("square-one-step", values), "file", Workers(1)).finding.proof.arguments[0]
    assert argument.η == 6 * 2 / Fraction("1.5") / Fraction("0.789") ** 2


def test_a_printed_range_is_exact_and_a_printed_root_is_rounded_outward():
    assert "λ in [1/3, 1]" in by_potts(edited("any-graph", {"claim/lambda/0": "1/3"})).message
    wide = edited("above-root", {"claim/root": ["1/6", "1/2"]}), edited("above-root", {"claim/root/1": "4/9"})
    assert "0.166666666666 ≤ λ₀" in by_potts(wide[0]).message
    assert "λ₀ ≤ 0.444444444445" in by_potts(wide[1]).message


@dataclass
class Careless(Workers):
    """Hands back the results at these positions."""

    kept: tuple[int, ...] = ()

    def map(self, *arguments, **options):
        results = list(super().map(*arguments, **options))
        return iter([results[n] for n in self.kept])


@pytest.mark.parametrize("kept", [(), (0, 1), (1, 2), (0, 1, 1)])
def test_a_lost_unit_is_unfinished(kept):
    assert check_bytes(SEEDS["square-two-step"], "file", Careless(1, kept=(2, 0, 1))).finding.figures["units"] == 3
    with pytest.raises(Unfinished):
        check_bytes(SEEDS["square-two-step"], "file", Careless(1, kept=kept))


@pytest.mark.parametrize("seed", ["square-one-cell", "square-one-step", "square-two-step"])
def test_a_time_limit_is_unfinished(seed):
    with pytest.raises(Unfinished, match="time limit"):
        check_bytes(SEEDS[seed], "file", Workers(1, deadline=0))


def test_the_time_limit_is_kept_within_a_band(monkeypatch):
    root, calls = read_certificate(sizes.bushy(4), "file"), []
    monkeypatch.setattr(Workers, "keep_time", lambda self: calls.append(self))
    outline(root["claim"], root["proof"], Workers(1))
    assert len(calls) >= 3 * 2**4


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize(
    "change", [{"claim/q": 2}, {f"{BAND}/lambda/0": "0.5"}, {f"{BAND}/states/narrow/proof/hard": True}]
)
def test_no_verdict_is_remembered_for_other_parameters(checker, change):
    files = SEEDS["square-two-step"], edited("square-two-step", change | {"proof/bands/1/rate": "0.9"})
    assert [checker(data).status for data in files] == ["verified", "rejected"]

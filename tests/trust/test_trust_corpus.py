"""Both checkers accept every seed, and refuse every bad certificate for the reason on record."""

import ast
import json
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import BAD, SEEDS, bad, by_potts, by_standalone
from verifier.checker import schema
from verifier.checker.replay import check_bytes
from verifier.checker.workers import Workers
from verifier.model.errors import Failure

RULES = ("bands", "closed_form", "document", "mixing", "replay", "schema")


def assert_refused(name: str, checker, status: str, message: str) -> None:
    assert status == BAD[name]["status"], name
    assert BAD[name][checker.__name__] in message, name


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize("name", SEEDS)
def test_a_seed_is_verified(name, checker):
    assert checker(SEEDS[name]).status == "verified"


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize("name", BAD)
def test_a_bad_certificate_is_refused(name, checker):
    assert_refused(name, checker, *checker(bad(name)))


def test_no_refusal_lives_in_an_assert():
    command = [sys.executable, "-O", "-m", "tests.trust.trust_corpus"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=True)
    answers = json.loads(done.stdout)
    assert answers.keys() == BAD.keys()
    for name, (one, other) in answers.items():
        assert_refused(name, by_potts, *one)
        assert_refused(name, by_standalone, *other)


def refusals(path: Path) -> set[tuple[str, int]]:
    """Where a module raises a failure, or calls a method of `Node` that does."""
    return {
        (path.name, node.lineno)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", ""))
        in ("require", "reject", "malformed", "Malformed", "Rejected")
    }


def test_every_check_has_a_bad_certificate(monkeypatch):
    monkeypatch.setattr(schema, "MAX_HELD", 10**5)
    large = [make(most + 1) for make, most, _ in sizes.LIMITS.values()]
    large += [sizes.knowing(400, 7), sizes.long_integer(5000), b"[" * 10**5]
    reached = set()
    for data in [*map(bad, BAD), *large]:
        with pytest.raises(Failure) as caught:
            check_bytes(data, "file", Workers(1))
        reached |= {(Path(frame.filename).name, frame.lineno) for frame in traceback.extract_tb(caught.tb)}
    checks = set().union(*(refusals(Path(schema.__file__).with_name(f"{name}.py")) for name in RULES))
    assert checks
    assert checks - reached == set()


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
def test_a_file_cut_short_anywhere_is_malformed(checker):
    data = SEEDS["square-one-cell"].rstrip()
    assert {checker(data[:n]).status for n in range(len(data))} == {"malformed"}


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize(("start", "newline", "end"), [(b"\xef\xbb\xbf", b"\n", b""), (b"", b"\r\n", b"\r\n\r\n")])
def test_a_bom_crlf_and_a_blank_last_line_are_accepted(checker, start, newline, end):
    assert checker(start + SEEDS["square-one-step"].replace(b"\n", newline) + end).status == "verified"

"""The published values, and the paper's theorem from end to end."""

import json
import subprocess
import sys
from fractions import Fraction as F

import pytest
import sympy

import verifier
from tests.conftest import ROOT
from verifier.checker.closed_form import one_cell_bound
from verifier.prover.api import whole_paper

ONE = verifier.Workers(1)
LEMMA_9 = ["41/118", "179/501", "79/216", "75/202", "49/129", "27/71", "3/7"]
LEFT_ENDS = {
    (5, "0.127"): [0.349930, 0.356128, 0.379045, 0.370643, 0.384592, 0.384140, 0.435924],
    (4, "0.262"): [0.349773, 0.353849, 0.379511, 0.365225, 0.381998, 0.379689, 0.453308],
    (3, "0.393"): [0.349044, 0.350429, 0.383198, 0.356209, 0.383701, 0.364837, 0.406586],
}


def shipped(name):
    return json.loads((ROOT / "certificates" / "paper" / f"{name}.json").read_text("utf-8"))


@pytest.mark.parametrize("n", range(1, 8))
def test_lemma_9_fractions_and_their_witnesses(n, potts_json):
    region = ROOT / "regions" / f"Q{n}.region"
    code, found = potts_json("mu", region, "--q", 6, "--lambda", 0)
    assert (code, found["max"]) == (0, LEMMA_9[n - 1])
    assert potts_json("mu", region, "--q", 6, "--lambda", 0, "--boundary", found["witness"])[1]["mu"] == found["max"]


@pytest.mark.parametrize("q, λ", LEFT_ENDS)
def test_maxima_at_the_left_ends_of_lemmas_10_to_12(q, λ):
    maxima = [verifier.maximum(verifier.load_region(f"Q{n}"), q, λ).lower for n in range(1, 8)]
    assert maxima == pytest.approx(LEFT_ENDS[q, λ], abs=1e-6)


def test_nu_can_grow_with_the_region():
    assert verifier.pair(verifier.parse_region("#\nf"), 2, "1,1,1,2,2").nu("1/2") == F(30, 91)
    one_cell = verifier.parse_region("f")
    assert [verifier.pair(one_cell, 2, [1, y, 2]).nu("1/2") for y in (1, 2)] == [F(30, 100)] * 2


def test_the_example_that_is_not_monotone():
    pair, λ = verifier.pair(verifier.parse_region("f"), 6, "1,2,2"), sympy.Symbol("λ")
    assert sympy.simplify(pair.sympy() - (1 - λ) * λ / ((1 + λ) * λ + 4)) == 0
    assert pair.mu(0) < pair.mu("1/2") > pair.mu(1)


@pytest.mark.parametrize("q", range(2, 9))
def test_lemma_7_is_the_maximum_on_one_cell(q):
    for λ in (F(1, 9), F(2, 3)):
        assert verifier.maximum(verifier.parse_region("f"), q, λ).lower == one_cell_bound(q, 4, λ)


def test_a_bound_holds_exactly_down_to_the_maximum(potts_json):
    assert potts_json("mu", "Q1", "--q", 6, "--bound", "41/118") == (0, {"holds": True})
    code, found = potts_json("mu", "Q1", "--q", 6, "--bound", F(41, 118) - F(1, 10**30))
    assert (code, found["holds"], found["pair"]["mu"]) == (1, False, "41/118")


def test_the_list_has_each_class_once(potts_json):
    # Three like edges with spins 1, 2 or one of many others: 4 + 3·1 + 2·2 + 1·3 classes.
    listed = list(verifier.pairs(verifier.parse_region("f"), 6))
    assert len({pair.boundary for pair in listed}) == len(listed) == 14
    code, found = potts_json("mu", "Q7", "--q", 6, "--lambda", 0, "--list")
    assert (code, max(F(row["mu"]) for row in found["classes"])) == (0, F(3, 7))


@pytest.mark.parametrize("workers", [1, 2])
def test_regenerating_changes_no_byte(tmp_path, workers):
    made = list(whole_paper(tmp_path, verifier.Workers(workers, spent=9.0)))
    folder = ROOT / "certificates" / "paper"
    assert {path.name for _, path, _ in made} == {path.name for path in folder.iterdir()}
    for _, path, _ in made:
        assert path.read_bytes() == (folder / path.name).read_bytes(), path.name


@pytest.mark.parametrize(
    "q, start, rate",
    [(6, "0", "0.98739"), (5, "127/1000", "0.99899"), (4, "131/500", "0.99899"), (3, "393/1000", "0.998556")],
)
def test_theorem_3(q, start, rate):
    theorem = verifier.check(ROOT / "certificates" / "paper" / f"q{q}.json", ONE)
    assert theorem.claim == {"kind": "mixing", "lattice": "square", "q": q, "lambda": [start, "1"]}
    assert theorem.finding.proof.arguments[0].band.rate == F(rate)


def test_the_papers_own_weights_pass():
    certificate = shipped("q6")
    band = certificate["proof"]["bands"][0]
    assert [F(band["lemmas"][f"Q{n}"]["bound"]) - F(1, 1000) for n in range(1, 8)] == list(map(F, LEMMA_9))
    band["rate"] = "0.999"
    for name, state in band["states"].items():
        state["value"] = {"Γ": "1", "V": "0.92", "W": "0.92"}.get(name, "0.7")
    assert verifier.check_bytes(json.dumps(certificate).encode(), workers=ONE).finding.figures["rate"] == "999/1000"


def test_the_thresholds_of_theorem_2_and_proposition_1():
    λ = sympy.Symbol("λ")
    roots = {3: sympy.CRootOf(λ**3 + 4 * λ - 2, 0), 4: (sympy.sqrt(33) - 5) / 2, 5: F(2, 7), 6: F(1, 7), 7: 0}
    for q, root in roots.items():
        low, high = map(F, verifier.closed_form(4, q).theorem.claim["root"])
        assert low <= root <= high <= low + F(1, 10**12)
        assert verifier.closed_form(4, q, criterion="dobrushin").theorem.claim["root"] == [str(1 - F(q, 8))] * 2
        with pytest.raises(verifier.Rejected):
            verifier.closed_form(4, q, (low, 1))


@pytest.mark.parametrize("Δ", [2, 3, 7, 100])
def test_theorem_8(Δ):
    assert verifier.closed_form(Δ, criterion="theorem-8").theorem.claim["q_min"] == 2 * Δ
    for q in {2, 3, Δ, 2 * Δ - 1}:
        assert verifier.closed_form(Δ, q, criterion="theorem-8").theorem.claim["root"][0] == str(1 - F(q, 2 * Δ - 1))


def test_below_the_papers_range_it_says_what_breaks(potts_json, tmp_path):
    old = tmp_path / "old.json"
    old.write_text("kept")
    code, found = potts_json("prove", "--method", "paper", "--q", 5, "--lambda", "0.12:1", "-o", old)
    assert (code, found["status"], found["claim"]["lambda"]) == (1, "rejected", ["3/25", "1"])
    assert (found["broken"][0]["inequality"], found["broken"][0]["excess"]) == ("μ(Q1)·(V + Γ + V) < Γ", "0.014502")
    assert old.read_text() == "kept"
    assert potts_json("prove", "--method", "paper", "--q", 5, "--lambda", "0.126:1")[0] == 0


def test_damaged_certificates_fail_under_python_O(tmp_path):
    text = (ROOT / "certificates" / "paper" / "q6.json").read_text("utf-8")
    damaged = ["", "{}", text[: len(text) // 2], text.replace('"q":6', '"q":5'), text.replace("20559/59000", "0.347")]
    assert text not in damaged
    files = [tmp_path / f"{n}.json" for n in range(len(damaged))]
    for file, content in zip(files, damaged, strict=True):
        file.write_text(content, "utf-8")
    run = subprocess.run([sys.executable, "-O", "-m", "verifier", "check", "--json", *files], capture_output=True)
    statuses = [json.loads(line)["status"] for line in run.stdout.splitlines()]
    assert (run.returncode, statuses) == (1, ["malformed"] * 3 + ["rejected"] * 2)

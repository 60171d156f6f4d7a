"""What `potts explain` prints is true, and what is unchecked says so."""

from dataclasses import replace
from fractions import Fraction

import pytest
from workbench_support import FERRO, Q5, Q6, ROOT, TWO_STEP, false_lemma, potts, potts_json, theorem

import verifier
from verifier.checker.sweeps import discharge
from verifier.report import recurrence, worst
from verifier.report.reading import read

LEMMA_9 = ["41/118", "179/501", "79/216", "75/202", "49/129", "27/71", "3/7"]


@pytest.mark.parametrize(("n", "maximum"), list(enumerate(LEMMA_9, 1)))
def test_a_lemma_has_its_proved_worst_boundary(n, maximum):
    found = verifier.explain(theorem(Q6), lemma=f"q{n}")
    lemma = found.data["lemma"]
    assert (lemma["worst"]["value"], lemma["worst"]["slack"]) == (maximum, "1/1000")
    assert lemma["worst"]["proved"] and "(proved worst)" in found.text and "μ_X(λ) = (" in found.text
    region = verifier.parse_region(lemma["picture"])
    assert verifier.pair(region, 6, lemma["worst"]["boundary"]).mu(0) == Fraction(maximum)


def test_a_search_does_not_claim_to_have_proved(monkeypatch):
    monkeypatch.setattr(worst, "QUICK", 0)
    found = verifier.explain(theorem(Q6), lemma="Q1")
    assert "not proved worst" in found.text and not found.data["lemma"]["worst"]["proved"]
    assert found.data["lemma"]["worst"]["upper"] is None
    assert verifier.explain(theorem(Q6), lemma="Q1", prove_worst=True).data["lemma"]["worst"]["proved"]


def test_a_state_adds_up():
    code, data = potts_json("explain", Q6, "--state", "V")
    band = theorem(Q6).finding.proof.arguments[0].band
    steps = [case for case in data["state"]["cases"] if case["rule"] == "one-step"]
    assert code == 0 and len(steps) == 7 and len(data["state"]["lemmas"]) == 5
    for case in steps:
        need = band.lemmas[case["lemma"]].bound * sum(Fraction(child["value"]) for child in case["children"])
        assert Fraction(case["left"]) == need
        assert Fraction(case["slack"]) == band.rate * band.states["V"].value - need >= 0


def two_step_obligations():
    arguments = theorem(TWO_STEP).finding.proof.arguments
    return [o for argument in arguments for o in argument.obligations if o.plan]


def test_the_exact_two_step_ratio_agrees_with_the_prover_and_the_checker():
    """On a small window the search finds the maximum, so the checker's verdict turns at its value."""
    for o in two_step_obligations():
        probe = worst.search(o)
        assert float(probe.worst().value) == pytest.approx(probe.best[0], rel=1e-9)
        assert probe.worst().slack > 0
    for o in sorted(two_step_obligations(), key=lambda o: len(o.window.cells))[:4]:
        value = worst.worst(o).value
        assert discharge([replace(o, bound=value * Fraction("1.001"))], verifier.Workers(1))[0] > 0
        with pytest.raises(verifier.Rejected):
            discharge([replace(o, bound=value * Fraction("0.999999"))], verifier.Workers(1))


def test_a_two_step_state():
    name = two_step_obligations()[-1].place.split(".states.")[1].split(".")[0]
    band = int(two_step_obligations()[-1].place.split("bands[")[1].split("]")[0]) + 1
    found = verifier.explain(theorem(TWO_STEP), band=band, state=name)
    (case,) = found.data["state"]["cases"]
    for plan in case["plans"]:
        assert Fraction(plan["worst"]["value"]) + Fraction(plan["worst"]["slack"]) == Fraction(case["bound"])
        pair = verifier.pair(verifier.parse_region(case["window"]), 5, plan["worst"]["boundary"])
        assert pair.mu(plan["worst"]["lambda"]) == Fraction(plan["worst"]["mu"])
    assert "found by local search, not proved worst" in found.text


def test_each_case_shows_its_own_plans_where_mirror_images_are_skipped(tmp_path):
    path = ROOT / "certificates/triangular-q9.json"
    argument = read(path, unchecked=True).outline.arguments[0]
    rows = [row for row in recurrence.rows(argument) if hasattr(row.leaf.case, "plans")]
    assert [o for row in rows for o in row.obligations] == list(argument.obligations)
    assert all(f".states.{row.leaf.state}.proof." in o.place for row in rows for o in row.obligations)
    state = next(row.leaf.state for row in rows if len(row.obligations) < len(row.leaf.case.plans))
    assert "mirror image" in verifier.explain(path, band=1, state=state, unchecked=True).text
    assert potts("report", path, "--unchecked", "--no-experiments", "-o", tmp_path)[0] == 3
    assert "two-step rule" in (tmp_path / "index.html").read_text("utf-8")


def test_the_outline_and_its_bands():
    code, data = potts_json("explain", Q5)
    assert (code, [band["rule"] for band in data["bands"]]) == (0, ["states", "one-cell"])
    assert "tightest first" in verifier.explain(theorem(Q5), band=1).text
    λ = Fraction("0.286")
    left = verifier.explain(theorem(Q5), band=2).data["band"]["left"]
    assert Fraction(left) == 3 * (1 - λ) / (1 + 4 * λ)


def test_the_other_kinds():
    assert verifier.explain(verifier.closed_form(4, 8).theorem).data["inequality"]["left"] == "3/4"
    assert "B(λ) = 1 + λ + λ^3" in verifier.explain(verifier.closed_form(4, 3).theorem).text
    code, out, _ = potts("explain", FERRO / "thresholds-q5-degree3.json")
    assert code == 0 and "[5.10724315175, 5.10724315176]" in out


@pytest.mark.parametrize("question", [[], ["--band", 1], ["--state", "Γ"], ["--lemma", "Q1"]])
def test_a_false_certificate_is_never_called_verified(tmp_path, question):
    file = false_lemma(tmp_path)
    code, out, _ = potts("explain", file, *question)
    assert code == 1 and out.startswith("rejected") and "verified" not in out
    code, out, _ = potts("explain", file, "--unchecked", *question)
    assert code == 3 and out.startswith("UNCHECKED") and "verified" not in out.lower()
    assert ("THE INEQUALITY FAILS" in out) == (question[:1] in (["--state"], ["--lemma"]))
    code, data = potts_json("explain", file, "--unchecked", *question)
    assert (code, data["status"]) == (3, "unfinished")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("--state R", "try R"),
        ("--lemma Q9", "no lemma 'Q9'"),
        ("--band 0", "bands 1 to 1"),
        ("--state U --case 6", "cases 1 to 5"),
        ("--case 1", "ask for a state"),
    ],
)
def test_a_question_with_no_answer(question, message):
    code, out, err = potts("explain", Q6, *question.split())
    assert (code, out) == (2, "") and message in err

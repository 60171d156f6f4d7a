"""The search, its refusals, and agreement with the two-step baseline's parameters."""

import json
import time
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

import verifier
from tests.conftest import ROOT
from verifier.checker.mixing import outline
from verifier.checker.replay import read_certificate
from verifier.formats.picture import outward
from verifier.prover import api, obstacles, search
from verifier.prover.encode import band_json, mixing_certificate, with_point_group
from verifier.prover.tuning import Job, Tuner, fresh

ONE = verifier.Workers(1)
FALSE = [
    ("square", 2, "0.414"),
    ("honeycomb", 2, "0.267"),
    ("triangular", 2, "0.267"),
    ("cubic", 2, "0.64"),
    ("square", 3, "0"),
    ("square", 4, "0"),
    ("honeycomb", 3, "0"),
]


def test_five_colours_at_every_temperature_in_the_same_bytes_with_any_workers():
    proofs = [verifier.prove(5, workers=verifier.Workers(n, spent=9.0)) for n in (1, 2)]
    assert proofs[0].theorem.claim == {"kind": "mixing", "lattice": "square", "q": 5, "lambda": ["0", "1"]}
    assert proofs[0].certificate == proofs[1].certificate


@pytest.mark.parametrize("lattice, q, λ", FALSE)
def test_false_claims_are_refused_with_the_reason(lattice, q, λ, potts_json):
    code, found = potts_json("prove", "--lattice", lattice, "--q", q, "--lambda", f"{λ}:1")
    assert (code, found["status"]) == (1, "rejected")
    assert "false" in found["message"]


@pytest.mark.parametrize("lattice, q, λ", FALSE)
def test_false_claims_fail_without_the_list_too(lattice, q, λ, monkeypatch):
    monkeypatch.setattr(obstacles, "known_obstacle", lambda *claim: None)
    monkeypatch.setattr(search, "MAX_CASES", 16)
    monkeypatch.setattr(search, "MAX_COST", 10**7)
    with pytest.raises(verifier.Rejected, match="no proof was found") as failure:
        verifier.prove(q, (λ, λ) if F(λ) else "0.000001", lattice=lattice, workers=ONE)
    assert F(failure.value.details["rate"]) > 1
    assert "f" in failure.value.details["state"] and "," in failure.value.details["boundary"]


def test_a_time_limit_is_unfinished_and_writes_nothing(tmp_path):
    with pytest.raises(verifier.Unfinished):
        verifier.prove(4, "0.05:1", output=tmp_path / "c.json", workers=verifier.Workers(1, time.time() + 1))
    assert not (tmp_path / "c.json").exists()


def test_threshold_goes_down_until_it_is_stopped(tmp_path):
    def say(line):
        if line.startswith("certified") and F(line.split()[-1]) < F("0.2"):
            raise KeyboardInterrupt

    proof = verifier.threshold(4, output=tmp_path / "c.json", workers=ONE, say=say)
    assert F(proof.theorem.claim["lambda"][0]) < F("0.2")
    assert verifier.check(tmp_path / "c.json", ONE).claim == proof.theorem.claim


def test_threshold_ends_at_zero(potts_json):
    code, found = potts_json("threshold", "--q", 6, "--workers", 1)
    assert (code, found["claim"]["lambda"]) == (0, ["0", "1"])


def test_a_draft_that_fails_is_searched_again_with_care(monkeypatch):
    prove = search.Search.prove
    monkeypatch.setattr(search.Search, "prove", lambda self, λ: prove(self, λ) if self.careful else [])
    assert api.prove(7, workers=ONE).theorem.claim["lambda"] == ["0", "1"]


def diamond_certificate(states):
    """The baseline's 281 states as one decision tree. Its parameters are integers over 4096."""
    lattice, w, f = with_point_group(verifier.load_lattice("square")), (0, -1), (0, 0)
    window = [(x, y) for y in (2, 1, 0, -1) for x in range(-2, 3) if abs(x) + abs(y) <= 2 and (x, y) != w]
    turn = {tuple(-np.linalg.inv(m).round().astype(int)[:, 1]): n for n, m in enumerate(lattice.symmetries)}
    made = {}

    def key(present):
        marks = dict.fromkeys(present, "#") | {f: "f"}
        return "/".join("".join(marks.get((x, y), ".") for x in range(-2, 3)) for y in (2, 1, 0, -1))

    def leaf(present, absent):
        entry, children = states[key(present)], [c for c in lattice.after((w, f)) if c in present]
        source = states[entry.get("mirror", key(present))]
        sense = -1 if "mirror" in entry else 1
        inner = [
            x or [[[1, 0]] * 2] * 2
            for x, c in zip(source["inner"], lattice.after((w, f))[::sense], strict=True)
            if c in present
        ]
        plan = {
            "order": children[::sense],
            "inner": [[[[f"{β}/4096", f"{s}/4096", "0"] for β, s in pair] for pair in child] for child in inner],
            "outer": [f"{source['outer'][0]}/4096", f"{source['outer'][1]}/4096", f"{source['kappa']}/4096"],
        }
        below = [
            [["root", turn[c[0] - g[0], c[1] - g[1]]] for g in lattice.after((f, c)) if g not in absent]
            for c in children
        ]
        rule = {"window": outward(lattice, f, sorted(present)), "hard": True, "grandchildren": below, "plans": [plan]}
        known = {"edge": [w, f], "present": sorted(present), "absent": sorted(absent)}
        made[key(present)] = known | {
            "value": f"{entry['value']}/4096",
            "proof": rule if children else {"trivial": True},
        }
        return {"see": [key(present), 0]}

    def tree(present, absent):
        for cell in window:
            if cell not in present | absent and present & set(lattice.neighbours(cell)):
                return {
                    "split": cell,
                    "present": tree(present | {cell}, absent),
                    "absent": tree(present, absent | {cell}),
                }
        return leaf(present, absent)

    made["root"] = {"edge": [w, f], "present": [], "absent": [], "value": "1", "proof": tree({f}, {w})}
    roots = [["root", turn[s[0]]] for s in lattice.edges]
    band = band_json((F(0), F(0)), F("0.99"), roots=roots, lemmas={}, states=made)
    return mixing_certificate(lattice, 5, (F(0), F(0)), [band])


def test_the_baselines_parameters_give_the_same_ratio_in_every_state():
    states = json.loads((ROOT / "benchmarks" / "two-step-q5.json").read_text())["states"]
    root = read_certificate(diamond_certificate(states), "diamond")
    (argument,) = outline(root["claim"], root["proof"]).arguments
    assert len(argument.band.states) == 282
    for task in argument.obligations:
        name = task.place.split(".states.")[1].removesuffix(".proof.plans[0]")
        entry, total = states[name], sum(task.W)
        if "mirror" in entry or not total:
            continue
        assert [W * 4096 for W in task.W if W] == [W for W in entry["W"] if W]
        job = Job(2, task.window, 5, True, 0, 0.0)
        θ = np.array([*np.ravel(task.plan.inner), *(x / total for x in task.plan.outer)], float)
        worst = Tuner(job, fresh(job)._replace(θ=θ), np.array(task.W, float) / float(total), 0).hunt(600)
        assert worst * total * 4096 / entry["value"] == pytest.approx(entry["ratio"], abs=1e-6), name
        classes = task.classes()
        if classes.estimate(classes.group_slots) < 10**6:  # the benchmark sweeps the others
            limit = F(entry["ratio"]) * entry["value"] / 4096
            assert replace(task, bound=limit * F("1.00001")).run(0, 1)[0] is None
            assert replace(task, bound=limit * F("0.99999")).run(0, 1)[0] is not None


def test_a_plan_is_skipped_only_as_the_exact_mirror_image_of_the_other():
    def obligations(certificate):
        root = read_certificate(json.dumps(certificate).encode(), "c")
        return outline(root["claim"], root["proof"]).arguments[0].obligations

    certificate = json.loads((ROOT / "certificates" / "triangular-q9.json").read_text("utf-8"))
    swept = {task.place.split(".states.")[1]: task for task in obligations(certificate)}
    states = certificate["proof"]["bands"][0]["states"]
    name = next(
        n for n, s in states.items() if len(s["proof"].get("plans", ())) == 2 and f"{n}.proof.plans[1]" not in swept
    )
    plan = states[name]["proof"]["plans"][1]
    for change in ({"order": plan["order"][::-1]}, {"outer": ["1", "0", "0"]}, {"inner": plan["inner"][::-1]}):
        states[name]["proof"]["plans"][1] = plan | change
        assert len(obligations(certificate)) == len(swept) + 1

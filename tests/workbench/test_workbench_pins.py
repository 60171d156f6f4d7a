"""A script that pins a claim fails on anything weaker."""

import pytest
from workbench_support import FERRO, ONE_CELL, Q5, Q6, ROOT, potts, potts_json, theorem

import verifier

PHASES = FERRO / "phases-q5-degree3-7.json"


@pytest.mark.parametrize(
    ("file", "pins", "code"),
    [
        (Q5, "--q 5 --lambda 0.127:1 --lattice square", 0),
        (Q5, "--q 5 --lambda 1/2", 0),
        (Q5, "--q 5 --lambda 0.126999999999999999999:1", 1),
        (Q5, "--q 4", 1),
        (Q5, "--q 6", 1),
        (Q5, "--lattice kagome", 1),
        (Q5, "--degree 4", 1),
        (Q5, "--kind ferro-phases --q 5", 1),
        (Q6, "--rate 0.99", 0),
        (Q6, "--rate 0.9", 1),
        (Q6, "--rate 0", 1),
        (Q6, "--sha256 " + "0" * 64, 1),
        (PHASES, "--q 5", 1),
        (PHASES, "--kind ferro-phases --q 5 --degree 3 --field B=7.0", 0),
        (PHASES, '--field dominant=["ordered"]', 0),
        (PHASES, '--field dominant=["uniform"]', 1),
        (PHASES, "--kind ferro-phases --field B=6", 1),
        (PHASES, "--kind ferro-phases --degree 4", 1),
        (PHASES, "--field nothing=1", 1),
        (FERRO / "torpid-degree3.json", "--field holds=true --field least_q=5", 0),
        (FERRO / "torpid-degree3.json", "--field holds=1", 1),
        (PHASES, "--kind ferro-phases --lambda 0:1", 2),
        (Q6, "--lambda 1:0", 2),
        (Q6, "--lattice square --degree 4", 2),
        (Q6, "--lattice diced", 2),
        (Q6, "--field q", 2),
        (Q6, "--field q=5 --field q=6", 2),
        (Q6, "--sha256 ef93", 2),
    ],
)
def test_pins(file, pins, code):
    found, data = potts_json("check", file, *pins.split())
    assert (found, data["status"]) == (code, ("verified", "rejected", "malformed")[code])


def test_the_message_names_every_shortfall():
    code, out, _ = potts("check", Q5, "--q", 4, "--lambda", "0:1")
    assert code == 1 and "it has q = 5" in out and "covers only every λ in [0.127, 1]" in out
    assert "verified" not in out


def test_the_hash_in_either_case():
    assert potts("check", Q6, "--sha256", theorem(Q6).sha256.upper())[0] == 0


def meets(found, **pins):
    try:
        return verifier.Expectation(**pins).require(found) is found
    except verifier.Rejected:
        return False


def test_a_claim_about_all_graphs_implies_those_about_lattices():
    found = verifier.closed_form(4, 8).theorem
    assert meets(found, q=8, λ="0:1") and meets(found, q=99, lattice="honeycomb") and meets(found, degree=3)
    assert not (meets(found, q=7) or meets(found, lattice="triangular") or meets(found, degree=5))


def test_an_open_end_is_not_covered():
    found = verifier.closed_form(4, 5, criterion="theorem-8").theorem
    assert meets(found, q=5, λ="0.285715:1")
    assert not meets(found, q=5, λ="2/7:1") and not meets(found, rate="0.999999")


def test_a_lattice_is_its_graph_and_not_its_name(tmp_path):
    files = {}
    for name in ("square", "honeycomb"):
        files[name] = tmp_path / f"{name}.lattice"
        text = (ROOT / f"regions/lattices/{name}.lattice").read_text("utf-8")
        files[name].write_text(text.replace(f"name {name}", "name mine"), "utf-8")
    (tmp_path / "s").write_text(ONE_CELL)
    easy, hard = (verifier.prove(8, lattice=files[n], system=tmp_path / "s").theorem for n in reversed(files))
    assert easy.claim == hard.claim
    assert meets(easy, lattice=files["honeycomb"]) and meets(hard, lattice="square")
    assert not meets(easy, q=8)
    with pytest.raises(verifier.Rejected, match="has that name, but other"):
        verifier.Expectation(lattice=files["square"]).require(easy)

import json

import pytest

import verifier
from tests.conftest import ROOT

WALKS = {
    "square": [4, 12, 36, 100, 284, 780, 2172, 5916],
    "honeycomb": [3, 6, 12, 24, 48, 90],
    "kagome": [4, 12, 32, 88, 240, 652],
    "triangular": [6, 30, 138, 618, 2730],
    "cubic": [6, 30, 150, 726, 3534],
}
SQUARE = "name mine\nplanar yes\nperiod 1,0\nperiod 0,1\nsite 0,0: 0,1 1,0 0,-1 -1,0\nsymmetry 0,1 1,0\n"


@pytest.mark.parametrize("name", WALKS)
def test_self_avoiding_walks(name):
    lattice = verifier.load_lattice(name)
    for start, _ in lattice.sites:
        walks = [(start,)]
        for count in WALKS[name]:
            walks = [(*walk, u) for walk in walks for u in lattice.neighbours(walk[-1]) if u not in walk]
            assert len(walks) == count


@pytest.mark.parametrize(
    "old, new, cause",
    [
        (" -1,0\n", " -1,1\n", "line 5: the edge from (0, 0) to (1, 0) has no reverse"),
        ("0,1 1,0 0,-1", "0,1 0,-1 1,0", "line 5: the order of the steps is wrong"),
        ("symmetry 0,1 1,0", "symmetry 1,1 0,1", "line 6: this matrix is no symmetry"),
        ("period 0,1", "period 2,0", "line 3: give d independent periods"),
        ("symmetry", "site 3,3: 0,1 0,-1\nsymmetry", "line 6: the site (3, 3) repeats"),
        ("name mine", "name kagome", "not the standard kagome lattice"),
    ],
)
def test_inconsistent_files(old, new, cause, tmp_path, potts_json):
    (tmp_path / "l").write_text(SQUARE.replace(old, new))
    code, found = potts_json("prove", "--q", 9, "--lattice", tmp_path / "l")
    assert code == 2
    assert cause in found["message"]


@pytest.mark.parametrize("name, q", [("diced", 8), ("square-octagon", 4)])
def test_a_users_lattice_needs_no_code_and_gets_no_standard_name(name, q):
    proof = verifier.prove(q, lattice=ROOT / "regions" / "examples" / f"{name}.lattice", workers=verifier.Workers(1))
    assert proof.theorem.claim == {"kind": "mixing", "lattice": name, "q": q, "lambda": ["0", "1"]}
    assert "own lattice" in proof.theorem.finding.statement
    forged = json.loads(proof.certificate)
    forged["claim"]["lattice"] = "triangular"
    with pytest.raises(verifier.Malformed, match="not the standard"):
        verifier.check_bytes(json.dumps(forged).encode())


def test_a_lattice_with_no_symmetry_listed(tmp_path):
    (tmp_path / "l").write_text(SQUARE.replace("symmetry 0,1 1,0", ""))
    assert verifier.prove(6, lattice=tmp_path / "l", workers=verifier.Workers(1)).theorem.claim["lambda"] == ["0", "1"]

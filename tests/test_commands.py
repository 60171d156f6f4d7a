"""Bad calls, and what the command and the trusted folders may import."""

import ast
import subprocess
import sys

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize(
    "call, cause",
    [
        ("prove --q 6 --lambda 0:1.5", "[0, 1]"),
        ("prove --q 6 --lambda=-0.1:1", "[0, 1]"),
        ("prove --q 6 --lambda 0.5:0.2", "empty"),
        ("prove --q 6 --lambda 1e-3:1", "not a number"),
        ("prove --q 1", "from 2"),
        ("prove --q 1_0", "whole number"),
        ("prove --q 6 --lattice hexagon", "neither a file"),
        ("prove --q 6 --lattice kagome --method paper", "square lattice"),
        ("prove --q 6 --time-limit 0", "positive"),
        ("prove --q 6 --workers 0", "--workers"),
        ("prove --q 6 -o .", "not a regular file"),
        ("mu Q1 --q 6 --lambda 2", "[0, 1]"),
        ("mu Q1 --q 6 --lambda 1/0", "not a number"),
        ("mu Q7 --q 6 --boundary 1,2", "takes 5 spins"),
        ("mu Q7 --q 6 --boundary 1,2,3,4,7", "entry 5"),
        ("mu Q6 --q 6 --boundary 1,1,2,3,1,1,1,1,1", "equal"),
        ("mu Q7 --q 3 --boundary 1,1,2,3,1 --lambda 0", "no colouring"),
        ("mu missing.region --q 6", "No such file"),
        ("closed-form --degree 1", "degree"),
        ("check", "required"),
    ],
)
def test_bad_calls(call, cause, potts_json):
    code, found = potts_json(*call.split())
    assert (code, found["status"]) == (2, "malformed")
    assert cause in found["message"]


@pytest.mark.parametrize("side", [5, 7, 41])
def test_a_region_too_large_is_refused_with_an_estimate(side, tmp_path, potts_json):
    half = "#" * (side // 2)
    (tmp_path / "big").write_text(("#" * side + "\n") * (side - 1) + f"{half}f{half}\n")
    code, found = potts_json("mu", tmp_path / "big", "--q", 6, "--lambda", "0.3")
    assert code == 2
    assert "too large" in found["message"] and "about" in found["message"]


def test_help_loads_no_numerical_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "verifier", "--help"], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert run.returncode == 0 and "argparse" in loaded
    assert not loaded & {"numpy", "numba", "flint", "gmpy2", "sympy", "scipy", "joblib", "networkx"}


@pytest.mark.parametrize("folder, allowed", [("model", {"model"}), ("checker", {"model", "checker"})])
def test_trusted_folders_import_nothing_else_of_ours_and_never_assert(folder, allowed):
    nodes = [n for file in (ROOT / "verifier" / folder).rglob("*.py") for n in ast.walk(ast.parse(file.read_bytes()))]
    names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    names += ["." * n.level + f"{n.module}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names]
    assert {name.split(".")[1] for name in names if name.startswith(("verifier.", "."))} == allowed
    assert not any(isinstance(n, ast.Assert) for n in nodes)


def test_an_edge_beside_s_carries_one_of_its_spins(tmp_path, potts_json):
    (tmp_path / "hook").write_text("f#\n.#\n")
    assert potts_json("mu", tmp_path / "hook", "--q", 6, "--boundary", "3*6,2")[0] == 0
    code, found = potts_json("mu", tmp_path / "hook", "--q", 6, "--boundary", "3*7")
    assert (code, "entry 7: must be 1 or 2" in found["message"]) == (2, True)

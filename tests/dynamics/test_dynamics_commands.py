import json
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from verifier import dynamics, ferromagnet
from verifier.checker.replay import check_bytes
from verifier.cli.main import main
from verifier.files import certificate_bytes
from verifier.model.lattice_file import STANDARD, load_lattice
from verifier.report import experiments


@pytest.fixture
def potts(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        assert main(line.split()) == code
        assert "".join(capsys.readouterr()).strip()
        assert main([*line.split(), "--json"]) == code
        return json.loads(capsys.readouterr().out)

    return run


def test_partition(potts):
    Path("grid").write_bytes(b"\xef\xbb\xbf###  \r\n###\r\n###\r\n\r\n")
    assert potts("partition grid --q 3 --lambda 0")["value"] == "246"
    assert potts("partition 1x1 --q 3 --lambda 0.5 --boundary 1,1,2,0")["value"] == "7/4"
    assert potts("partition 2x2 --q 3")["value"] == "18 + 24·λ + 36·λ^2 + 3·λ^4"
    assert potts("partition 1x1 --q 4 --lambda 0 --boundary 1,2,3,4")["value"] == "0"
    assert len(potts("partition 1x20000 --q 3 --lambda 0")["value"]) > 6000


def test_a_marked_picture_takes_its_boundary_with_or_without_s(potts):
    Path("pair").write_text("#\nf\n")
    # Clockwise from s: f's left, the three edges of the upper cell, and f's right.
    assert potts("partition pair --q 3 --lambda 0 --boundary 0,1,2,0,0")["value"] == "2"
    assert potts("partition pair --q 3 --lambda 0 --boundary 1,0,1,2,0,0")["value"] == "1"
    assert "5 spins" in potts("partition pair --q 3 --lambda 0 --boundary 1,2", 2)["message"]


def test_a_witness_of_mu_is_a_boundary(potts):
    witness = potts("mu Q2 --q 4 --lambda 1/3")["witness"]
    Z, Z_1, Z_2 = (
        Fraction(potts(f"partition Q2 --q 4 --lambda 1/3 --boundary {s}{witness}")["value"]) for s in ("", "1,", "2,")
    )
    c = list(map(Fraction, potts(f"mu Q2 --q 4 --lambda 1/3 --boundary {witness}")["c"]))
    assert (sum(c), sum(c) - c[0] * 2 / 3, sum(c) - c[1] * 2 / 3) == (Z, Z_1, Z_2)


def test_estimates_say_what_they_guarantee(potts):
    sure = potts("partition 4x4 --q 5 --lambda 0 --epsilon 0.01 --seed 3 --confidence 0.99")
    assert (sure["guaranteed"], sure["confidence"]) == (True, "99/100")
    assert abs(Fraction(sure["value"]) / 828850160 - 1) < 0.01
    quick = potts("partition 4x4 --q 5 --lambda 0 --epsilon 0.1 --no-guarantee")
    assert (quick["guaranteed"], quick["confidence"]) == (False, None)
    assert "without a guarantee" in quick["message"]


def test_files_show_the_samples_where_the_picture_has_them(potts):
    Path("ell").write_text("#..\n###\n")
    printed = np.array(potts("sample ell --q 12 --lambda 0 --seed 4")["spins"])
    potts("sample ell --q 12 --lambda 0 --seed 4 -o out/a.npy -o a.PNG")
    assert (np.load("out/a.npy") == printed).all()
    assert (printed[0] > 0).tolist() == [[True, False, False], [True, True, True]]
    pixels = np.array(Image.open("a.PNG").resize((3, 2), Image.Resampling.NEAREST)).reshape(6, 3)
    assert ((pixels[:, None] == pixels).all(axis=2) == (printed.reshape(6, 1) == printed.ravel())).all()
    assert potts("sample 4x3x2 --lattice cubic --q 7 --lambda 0 --count 5 -o b.png")["shape"] == [5, 2, 3, 4]


def test_graphs(potts):
    Path("edges").write_text("a b\nb c\nd\n")
    answer = potts("sample --graph edges --q 3 --B 1000000 --count 3")
    assert (answer["vertices"], answer["monochromatic"]) == (["a", "b", "c", "d"], [2, 2, 2])
    assert potts("sample --degree 3 --vertices 50 --q 300 --B B_o -o g.png")["shape"] == [1, 50]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("partition missing --q 3", "No such file"),
        ("partition 3x3x3 --q 3", "written like 8x8"),
        ("partition 3x3 --q 1", "q: "),
        ("partition 3x3 --q 3 --epsilon 0.1", "needs --lambda"),
        ("partition 3x3 --q 3 --lambda 0 --no-guarantee", "add --epsilon"),
        ("partition 40x40 --q 6 --lambda 0", "too many"),
        ("sample --q 3 --B 2", "give one of"),
        ("sample --degree 3 --vertices 5 --q 3 --B 2", "even"),
        ("sample 3x3 --q 3 --lambda 0.5 --method swendsen-wang", "ferromagnet"),
        ("sample 3x3 --q 3 --lambda 0.5 -o a.jpg", ".npy or .png"),
        ("sample 3x3 --q 3 --lambda 0.5 --count 0", "count"),
        ("sample 1x1 --q 4 --lambda 0 --boundary 1,2,3,4 -o old.npy", "no proper colouring"),
    ],
)
def test_bad_input_is_named_and_damages_nothing(potts, line, cause):
    Path("old.npy").write_text("old")
    assert cause in potts(line, 2)["message"]
    assert Path("old.npy").read_text() == "old"


@pytest.mark.parametrize("name", STANDARD)
def test_the_influence_lies_under_the_certified_bound(name, monkeypatch):
    lattice, charts = load_lattice(name), []
    sites = [{"cell": cell, "steps": steps} for cell, steps in lattice.sites]
    proof = {
        "lattice": {"periods": lattice.periods, "sites": sites, "planar": lattice.planar, "symmetries": []},
        "bands": [{"lambda": ["0", "1"], "rate": "1/2", "rule": "one-cell"}],
    }
    theorem = check_bytes(certificate_bytes({"kind": "mixing", "lattice": name, "q": 17, "lambda": ["0", "1"]}, proof))
    assert ElementTree.fromstring(experiments.influence_figure(theorem)[1]).tag.endswith("svg")
    monkeypatch.setattr(experiments, "line_chart", lambda _, series, *a, **k: charts.extend(series))
    experiments.influence_figure(theorem)
    bound, *measured = (dict(series.points) for series in charts)
    assert measured and all(0 < one[d] < bound[d] for one in measured for d in bound)


def test_swendsen_wang_stays_at_the_papers_densities():
    figures = ferromagnet.torpid(4, 5).figures
    assert abs(Fraction(figures["E_m"][0]) - Fraction(51, 35)) < 1e-9
    graph = dynamics.random_regular(4, 20_000)
    for start, density in (("random", 6 / 7), ("ordered", 51 / 35)):
        run = dynamics.sample_graph(graph, 5, 3, 60, sweeps=2, start=start)
        assert abs(run.monochromatic[20:].mean() / 20_000 - density) < 0.02
    assert "Each run stays" in experiments.swendsen_wang_figure(5, 4)[0]

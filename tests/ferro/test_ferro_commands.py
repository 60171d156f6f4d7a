"""The commands, the certificates that they save, the bad ones, and the pictures."""

import json
import random
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

from verifier import ferromagnet as ferro
from verifier.checker.ferro import RULES
from verifier.checker.replay import check, check_bytes
from verifier.cli.main import main
from verifier.model.errors import Failure, Malformed
from verifier.report.chart import Marker, Series, line_chart
from verifier.report.ferro import pictures

ROOT = Path(__file__).parents[2]
CORPUS, SAVED = ROOT / "tests/corpus/ferro", ROOT / "certificates/ferro"
EXPECTED = json.loads((CORPUS / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def potts(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("H.txt").write_text("0 1\n1 2\n2 0\n")

    def run(line):
        code = main([*line.split(), "--json"])
        return code, *map(json.loads, capsys.readouterr().out.splitlines())

    return run


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("phases --q 5 --degree 4", "B_rc", ["7/2", "7/2"]),
        ("phases --q 3 --degree 3 --digits 3", "B_u", ["3.828", "3.829"]),
        ("phases --q 5 --degree 4 --B BO", "B_o", ["3", "3"]),
        ("matrix [[1,2],[2,1]]", "ferromagnetic", False),
        ("fixpoints [[6,2],[2,5]] --degree 3", "complete", True),
        ("fixpoints [[6,2],[2,5]] --degree 3 --gap 0.001", "complete", False),
        ("moments --B 2 --degree 3 --sizes 2,1,1", "first", "4736/77"),
        ("moments --matrix [[2,1],[1,2]] --degree 3 --sizes 1,1", "second", "40"),
        ("conditioning --q 3 --degree 3 --B 2 --digits 2", "uniform_ln_C", ["0.26", "0.27"]),
        ("exponent --B 4 --degree 3 --alpha 0.8,0.1,0.1 --digits 4", "psi", ["2.1445", "2.1446"]),
        ("hardness --q 3 --degree 3 --B 4", "B_star", ["10/7", "10/7"]),
        ("gadget H.txt --q 3 --degree 3 --B 4 --cyclic --count", "Z_G", "26322732"),
        ("colourings --k 4", "least_degree", 9),
        ("subdivide H.txt --k 5", "colourings", "4100"),
        ("torpid --degree 7 --q 5", "holds", False),
        ("chain H.txt --q 3 --B 4", "stay", "257/864"),
        ("reconstruction --q 3 --degree 3 --B 2", "verdict", {"uniform": "non-reconstruction"}),
    ],
)
def test_a_command_and_its_certificate(potts, capsys, line, key, value):
    code, answer = potts(f"ferro {line} -o out.json")
    assert (code, answer["status"], answer[key]) == (0, "verified", value)
    assert potts("check out.json") == (0, answer | {"file": "out.json"})
    assert main(["ferro", *line.split()]) == 0 and capsys.readouterr().out.startswith("verified: ")


def test_a_table(potts):
    code, *rows = potts("ferro phases --q 3:5 --degree 3:4")
    assert code == 0 and [row["B_rc"][0] for row in rows] == ["4", "5/2", "5", "3", "6", "7/2"]


def test_graphs_are_saved(potts):
    _, answer = potts("ferro gadget H.txt --q 3 --degree 3 --B 4 --n 9 --write-graph HG.graphml --write-gadget G.gml")
    assert (len(nx.read_graphml("HG.graphml")), 3 * len(nx.read_gml("G.gml"))) == (answer["vertices"],) * 2
    potts("ferro subdivide H.txt --k 3 --write-graph six.txt")
    assert nx.is_isomorphic(nx.read_edgelist("six.txt"), nx.cycle_graph(6))


def test_a_saved_edge_list_keeps_a_lone_vertex(potts):
    Path("lone.txt").write_text("0 1\n2\n")
    potts("ferro subdivide lone.txt --k 3 --write-graph out.txt")
    assert (len(ferro.read_graph("out.txt")), len(nx.read_edgelist("out.txt").edges)) == (4, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("phases --q 2 --degree 3", "potts ferro fixpoints"),
        ("phases --q 3 --degree 2", "Δ must be at least 3"),
        ("phases --q 3 --degree 3 --B 1", "needs B > 1"),
        ("phases --q 3 --degree 3 --B 0.5", "potts prove"),
        ("phases --q 3 --degree 3 --B B_c", "B_u, B_o, B_rc"),
        ("phases --q 3 --degree 3 --B nan", "not a number"),
        ("phases --q 3 --degree 3 --digits 0", "from 1 to"),
        ("phases --q 20000 --degree 3 --B 2", "from 3 to 10000"),
        ("phases --q 9000 --degree 3 --B 2 --digits 9000", "fewer digits"),
        ("phases --q 3:4 --degree 3", "one certificate"),
        ("matrix [[2,1],[3,2]]", "not symmetric"),
        ("matrix [[2,0],[0,2]]", "reducible"),
        ("matrix [[6,2],[2,5", "brackets do not match"),
        ("moments --B 1 --degree 3 --sizes 2,1,1", "needs B > 1"),
        ("exponent --B 0 --degree 3 --alpha 1/2,1/2", "--matrix"),
        ("matrix missing.txt", "No such file"),
        ("fixpoints [[1,2],[2,1]] --degree 3", "not ferromagnetic"),
        ("moments --B 2 --degree 3 --sizes 1,1,1", "must be even"),
        ("moments --B 2 --q 3 --degree 3 --sizes 1,1", "one size for each"),
        ("gadget --q 3 --degree 3 --B 4 --depth 20", "at most"),
        ("exponent --B 2 --degree 3 --alpha 0.33,0.33,0.33", "add up to exactly 1"),
        ("colourings --k 2", "k ≥ 3"),
        ("torpid --degree 3 --q 2", "q ≥ 3"),
        ("chain H.txt --q 7 --B 2", "at most 256"),
        ("subdivide H.txt --k 3 --write-graph H.txt", "also an input"),
    ],
)
def test_bad_input_names_its_cause_and_spares_the_file(potts, line, cause):
    Path("out.json").write_text("old")
    code, answer = potts(f"ferro {line} -o out.json")
    assert (code, answer["status"]) == (2, "malformed") and cause in answer["message"]
    assert Path("out.json").read_text() == "old"


@pytest.mark.parametrize(
    "text",
    [
        "6 2\n2 5.5",
        "\ufeff6,2\r\n\r\n2,11/2  \r\n",
        '"6";"2";\n"2";"5.5";\n;;\n',
        "# B\n6\t2\n2\t5.5 // last\n",
        "[[6, 2],\n [2, 5.5]]\n",
        "# was [[1, 2], [3, 4]]\n[[6, // see [1]\n 2], [2, 5.5]]\n",
        "[\n [\n 6,\n 2\n ],\n [\n 2,\n 5.5\n ]\n]\n",
        "6.000000000000000000e+00 2.0E0\n0.2e1 55e-1\n",
    ],
)
def test_matrices_as_people_save_them(tmp_path, text):
    (tmp_path / "B").write_bytes(text.encode())
    assert ferro.read_matrix(tmp_path / "B") == [["6", "2"], ["2", "11/2"]]


@pytest.mark.parametrize("text", ["1 2\n2 3", "\ufeffSource,Target\r\n1,2\r\n\r\n2,3 \r\n", "# H\n1 2 {}\n2\t3 {}\n"])
def test_graphs_as_people_save_them(tmp_path, text):
    (tmp_path / "H").write_bytes(text.encode())
    assert list(ferro.read_graph(tmp_path / "H").edges()) == [("1", "2"), ("2", "3")]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (ferro.read_matrix, "6;2\n2;5,5", "line 2: '5,5'"),
        (ferro.read_matrix, "\n", "no numbers"),
        (ferro.read_graph, "1 2\n2 3 0.5", "line 2: expected"),
        (ferro.read_graph, "My graph\n1 2", "put # before a heading"),
        (ferro.read_graph, "1,2\n,3", "line 2: expected"),
        (ferro.read_graph, "1,2\n#REF!,3", "line 2: expected"),
        (ferro.read_graph, "", "no vertices"),
    ],
)
def test_unreadable_files(tmp_path, read, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(Malformed, match=cause):
        read(tmp_path / "file")


def test_the_saved_certificates_are_reproduced(potts):
    code, *answers = potts("ferro paper -o fresh")
    assert code == 0 and {answer["file"] for answer in answers} == {path.name for path in SAVED.iterdir()}
    assert all(Path("fresh", path.name).read_bytes() == path.read_bytes() for path in SAVED.iterdir())


@pytest.mark.parametrize("path", sorted(SAVED.iterdir()), ids=lambda p: p.stem)
def test_a_saved_certificate_is_verified(path):
    """Each result is what the replay gives, and no wider."""
    theorem = check(path)
    results = theorem.claim.keys() - {"kind", *RULES[theorem.claim["kind"]][1]}
    assert results and all(theorem.finding.figures[name] == theorem.claim[name] for name in results)


def test_every_bad_certificate_is_listed():
    assert {path.name for path in CORPUS.iterdir()} == {"expected.json", *EXPECTED}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_bad_certificate(name):
    with pytest.raises(Failure) as caught:
        check(CORPUS / name)
    assert caught.value.status == EXPECTED[name]["status"] and EXPECTED[name]["reason"] in str(caught.value)


def test_an_oversized_subdivision():
    document = json.loads((SAVED / "fixpoints-by-cones.json").read_bytes())
    document["proof"]["maximum"]["cones"] = "." * 1_000_001
    with pytest.raises(Malformed, match="at most 1000000 characters"):
        check_bytes(json.dumps(document).encode())


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize(
    "path", [p for p in sorted(SAVED.iterdir()) if p.name != "identities.json"], ids=lambda p: p.stem
)
def test_random_edits_never_crash_the_checker(path):
    source, refused = random.Random(path.name), 0
    for _ in range(25):
        document = json.loads(path.read_bytes())
        holder, key = source.choice([*slots({"claim": document["claim"]}), *slots(document["proof"])][1:])
        holder[key] = source.choice([None, True, 0, 1, 3, -1, "0", "1", "-1", "7/3", "", [], {}, ["1", "9"], [[]]])
        try:
            check_bytes(json.dumps(document).encode())
        except Failure:
            refused += 1
    assert refused >= 15  # the others changed nothing, or widened an interval


@pytest.mark.parametrize("case", [(3, 3, None), (5, 3, "31/6"), (1000, 100, "B_o"), (4, 4, 10**400), (10**9, 3, None)])
def test_pictures(case):
    result = ferro.thresholds(*case[:2]) if case[2] is None else ferro.phases(*case)
    drawn = pictures(result.theorem)
    assert len(drawn) == 3
    for _, svg in drawn:
        curves = [line for line in ElementTree.fromstring(svg) if line.get("stroke-width") == "2"]
        points = [tuple(map(float, point.split(","))) for line in curves for point in line.get("points").split()]
        assert len(points) > 25 and all(0 <= x <= 480 and 0 <= y <= 400 for x, y in points)


def test_no_pictures_where_none_apply():
    assert pictures(check(SAVED / "moments.json")) == []


def test_chart_escapes_text_and_drops_what_it_cannot_show():
    series = [Series("<a&b>", [(0, 1), (1, 0), (2, 1000), (3, float("nan"))], "step"), Series("empty", [])]
    root = ElementTree.fromstring(line_chart("<t>", series, "x<", "y&", markers=[Marker('"m"', 1)], log_y=True))
    assert {"<t>", "<a&b>", "x<", "y&", '"m"', "100"} <= {element.text for element in root}
    step = next(line for line in root if line.get("stroke-width") == "2")
    assert len(set(step.get("points").split())) == 3

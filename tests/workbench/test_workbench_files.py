"""Region, lattice and system files, as authors write them."""

import pytest
from workbench_support import ONE_CELL, ROOT, potts, potts_json

import verifier
from verifier.formats.picture import draw
from verifier.formats.system import load_system

PAPER = (ROOT / "regions/paper.system").read_text("utf-8")
DICED = (ROOT / "regions/examples/diced.lattice").read_text("utf-8")
SAVED = [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "\n\n" + text.replace("\n", " \t\n\n"),
    lambda text: text.replace("\n", "\r").rstrip(),
    lambda text: text.upper(),
]


@pytest.fixture
def prove(tmp_path):
    def run(text, *options):
        (tmp_path / "mine.system").write_text(text, "utf-8")
        return potts_json("prove", "--system", tmp_path / "mine.system", *(options or ("--q", 8)))

    return run


def test_the_papers_system_as_an_authors(prove):
    code, data = prove(PAPER, "--q", 6)
    assert (code, data["claim"]["lambda"], data["lemmas"][0]["attained"]) == (0, ["0", "1"], "41/118")


@pytest.mark.parametrize(
    ("lattice", "q"), [("square", 8), ("honeycomb", 6), ("kagome", 8), ("triangular", 12), ("cubic", 12)]
)
def test_a_set_that_does_not_split_on_every_lattice(prove, lattice, q):
    """Lemma 7 gives μ = 1/(q − Δ) on one cell, and there are Δ − 1 children."""
    code, data = prove(ONE_CELL, "--q", q, "--lattice", lattice)
    assert (code, data["claim"]["lattice"], data["lemmas"][0]["attained"]) == (0, lattice, f"1/{q // 2}")
    assert prove(ONE_CELL, "--q", q - 1, "--lattice", lattice)[0] == 1


def test_each_kind_of_edge_needs_a_set(prove):
    options = "--q", 6, "--lattice", ROOT / "regions/examples/square-octagon.lattice"
    assert prove(ONE_CELL, *options)[0] == 1
    assert prove(ONE_CELL + "region G\n .w\n f.\nset B\n ?w\n f?\ncase G\n ?w\n f?\n", *options)[0] == 0


def test_a_special_case_is_preferred_to_a_later_general_one(prove):
    code, data = prove("region F\n f\nregion P\n #\n f\nset A\n f\ncase P\n #\n f\ncase F\n f\n", "--q", 7)
    assert code == 0 and [lemma["region"] for lemma in data["lemmas"]] == ["F", "P"]


def test_a_missing_case_comes_with_its_picture(prove):
    code, data = prove(PAPER.replace("case Q6: S R S\n  .#.\n  #f#\n", ""))
    assert (code, data["uncovered"]) == (1, ".#.\n#f#\n?w?")
    assert "no case of Γ covers" in data["message"] and data["uncovered"] in data["message"]


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        (PAPER.replace("Q1: V Γ V", "Q1: W Γ V"), 1, "the child at (-1, 0) need not lie in W"),
        (PAPER.replace("Q2: T Γ T", "Q1: T Γ T"), 1, "the region Q1 is not known to be present"),
        (PAPER.replace("Q1: V Γ V", "Q1: V V"), 2, "3 children, and 2 sets"),
        (ONE_CELL.replace("case F", "case G"), 2, "line 5: there is no region named G"),
        (ONE_CELL.replace("case F", "case see A"), 1, "line 5: within A, a case may point only"),
        (ONE_CELL + "set a\n f", 2, "line 7: a second set named a"),
        (ONE_CELL + "  x", 2, "line 7: 'x' is not one of"),
        ("set A\n f\ncase see B\n f\nset B\n f\ncase see A\n f", 1, "point to each other"),
        ("region F\nset A\n f", 2, "line 1: the picture has no cell"),
        ("", 2, "no set"),
    ],
    ids=range(10),
)
def test_a_broken_system_names_its_line_and_cause(prove, text, code, message):
    found, data = prove(text)
    assert found == code and message in data["message"]


def test_a_failure_leaves_the_old_certificate(tmp_path):
    (tmp_path / "s").write_text(ONE_CELL)
    (tmp_path / "out").write_text("old")
    code, out, _ = potts("prove", "--q", 6, "--system", tmp_path / "s", "-o", tmp_path / "out")
    assert code == 1 and "μ(F)·(A + A + A) < A fails" in out and (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("save", SAVED)
def test_files_as_people_save_them(tmp_path, save):
    def cases(path):
        system = load_system(path, verifier.load_lattice("square"))
        return [*system.regions.values()], [[case.pattern for case in s.cases] for s in system.sets.values()]

    for text, load in (("###.\n#f##\n", verifier.load_region), (DICED, verifier.load_lattice), (PAPER, cases)):
        (tmp_path / "plain").write_bytes(text.encode())
        (tmp_path / "saved").write_bytes(save(text).encode())
        assert load(tmp_path / "saved") == load(tmp_path / "plain")


def test_a_title_keeps_its_url(tmp_path):
    (tmp_path / "s").write_text("title https://example.org/a // a comment\n" + ONE_CELL)
    assert load_system(tmp_path / "s", verifier.load_lattice("square")).title == "https://example.org/a"


@pytest.mark.parametrize(
    ("load", "data", "message"),
    [
        (verifier.load_region, b"###\n#f\n", "line 2: this row does not line up"),
        (verifier.load_region, b"f#\n\n#f\n", "line 3: a second f"),
        (verifier.load_region, b"f\n#\n", "line 1: w, the cell below f, must be absent"),
        (verifier.load_region, b"#\n\xe9f\n", "line 2: not UTF-8"),
        (verifier.load_lattice, DICED.replace("period 1,2", "period 1,2.5").encode(), "line 4: '1,2.5' is not"),
        (verifier.load_lattice, DICED.replace("0,1  1,1", "1,1  0,1").encode(), "the order of the steps"),
        (verifier.load_lattice, (DICED + "symmetry 1,1 0,1").encode(), "line 11: this matrix is no symmetry"),
        (verifier.load_lattice, DICED.replace("diced", "square").encode(), "not the standard square"),
    ],
    ids=range(8),
)
def test_a_broken_file_names_its_line_and_cause(tmp_path, load, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(verifier.Malformed, match=message):
        load(tmp_path / "file")


@pytest.mark.parametrize("name", ["honeycomb", "kagome", "triangular", "cubic"])
def test_a_drawn_region_reads_back(name):
    lattice = verifier.load_lattice(name)
    for s in lattice.edges:
        region = verifier.parse_region(draw(s, lattice.after(s)), lattice)
        assert (region.s, set(region.cells)) == (s, {s[1], *lattice.after(s)})

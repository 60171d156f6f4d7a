"""The report: what it says, that it stays text, and that a browser and LaTeX take it."""

import html
import math
import re
import shutil
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from workbench_browser import CHROMIUM, browser
from workbench_support import FERRO, HOSTILE, Q5, Q6, ROOT, TWO_STEP, edited, false_lemma, potts, theorem

import verifier
from verifier.checker.ferro.reals import Enclosure
from verifier.checker.schema import TwoStep
from verifier.report import assemble, drawing, enclosures, latex, ranges, recurrence


def words(folder):
    return html.unescape(re.sub("<[^>]*>", " ", (folder / "index.html").read_text("utf-8")))


def rename(document):
    """The author's text goes into the title, a lemma's name and a state's."""
    document["title"] = HOSTILE
    band = document["proof"]["bands"][0]
    band["lemmas"][r"<script>%\input"] = band["lemmas"]["Q7"]
    band["states"][r"[*]<script>%\input{x}"] = band["states"]["U"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One report on every kind of claim."""
    base = tmp_path_factory.mktemp("report")
    sources = [
        edited(Q5, base / "<i>%_.json", rename),
        theorem(TWO_STEP),
        ROOT / "certificates/honeycomb-q4.json",
        verifier.closed_form(4, 3).theorem,
        verifier.closed_form(6).theorem,
        FERRO / "phases-q5-degree3-7.json",
    ]
    verifier.write_report(sources, base / "out", title=HOSTILE, workers=verifier.Workers(1))
    return base / "out"


def test_the_page_has_every_part(folder):
    text = words(folder)
    for part in (
        theorem(TWO_STEP).sha256,
        "for q = 5 and every λ in [0.127, 1]",
        "Not checked by machine",
        "[0.127, 1], Theorem 3",
        "(0.2, 1], Theorem 8",
        "max μ against λ",
        "States and their cases",
        "Tightest one-step cases",
        "Tightest two-step cases",
        "Recurrences",
        "Influence of one boundary spin",
        "Branches of fixpoints",
        "Swendsen–Wang at",
    ):
        assert part in text
    assert "UNCHECKED" not in text and "FAILS" not in text


def test_the_figures_are_well_formed(folder):
    tags = [ElementTree.parse(path).getroot().tag for path in folder.glob("figures/*.svg")]
    assert len(tags) > 10 and set(tags) == {"{http://www.w3.org/2000/svg}svg"}


def test_users_text_stays_text(folder):
    assert not re.search("<script|<i>", (folder / "index.html").read_text("utf-8"))
    assert words(folder).count(HOSTILE) == 3 and r"[*]<script>%\input{x}" in words(folder)
    source = "".join(path.read_text("ascii") for path in folder.rglob("*.tex"))
    assert all(re.match(r"\{(tables|figures)/[\w-]+\.tex\}", rest) for rest in source.split(r"\input")[1:])
    assert latex.text(r"5% \input{x}") == r"5\% \textbackslash{}input\{x\}"


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_the_latex_compiles(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    assert run.returncode == 0, run.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", "report.pdf", "-"], cwd=folder, timeout=300).decode()
    assert r"<script>alert(1)</script>100%\input{/etc/hostname}" in "".join(text.split())


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_browser_shows_it_offline_at_any_width(folder, tmp_path):
    with browser(tmp_path) as window:
        for width in (1280, 360):
            window.open(folder / "index.html", width)
            window.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            assert window.evaluate("document.documentElement.scrollWidth") <= width
            assert window.evaluate("[document.title, document.scripts.length]") == [HOSTILE, 0]
            assert window.requests() == [(folder / "index.html").as_uri()] and window.console() == []


def test_the_recurrence_table_is_rounded_safely(folder):
    table = (folder / "tables/c1-band1-recurrences.tex").read_text()
    rows = [line.removesuffix(r" \\").split(" & ") for line in table.splitlines() if r"$\cdot$(" in line]
    assert len(rows) > 20
    for *_, product, left, right, slack in rows:
        m, values = product.removesuffix(")").split(r"$\cdot$(")
        need = Fraction(m) * sum(map(Fraction, values.split(" + ")))
        assert need <= Fraction(left) < need + Fraction(1, 10**9)
        assert 0 <= Fraction(slack) <= Fraction(right) - need + Fraction(1, 10**9)


def test_long_numbers_are_rounded_safely():
    x = Fraction(10**20, 3 * 10**20 + 1)
    assert [recurrence.bound(x, up=up) for up in (False, True)] == ["0.333333333", "0.333333334"]
    assert ranges.interval_words(x, 2 * x) == "[0.333333334, 0.666666666]"
    assert enclosures.outward(Enclosure(["-2/3", "1/3"])) == "[-0.666666666667, 0.333333333334]"


def test_a_false_certificate_writes_nothing(tmp_path):
    (tmp_path / "index.html").write_text("old")
    code, out, _ = potts("report", Q6, false_lemma(tmp_path), "-o", tmp_path)
    assert code == 1 and "verified" not in out and (tmp_path / "index.html").read_text() == "old"
    assert potts("report", tmp_path / "none.json", "-o", tmp_path)[0] == 2
    assert potts("report", Q6, "-o", tmp_path / "index.html")[0] == 2
    assert (tmp_path / "index.html").read_text() == "old"


def test_an_unchecked_report_says_so_in_every_file(tmp_path):
    code, out, _ = potts("report", false_lemma(tmp_path), "-o", tmp_path / "out", "--unchecked")
    assert code == 3 and "verified" not in out and "THE INEQUALITY FAILS" in words(tmp_path / "out")
    for path in (tmp_path / "out").rglob("*.*"):
        text = path.read_text("utf-8").lower()
        assert "unchecked" in text and not re.search("verified|certified|proved here", text), path


def test_every_kind_of_ferromagnetic_claim(tmp_path):
    kinds = {theorem(path).claim["kind"]: theorem(path) for path in sorted(FERRO.glob("*.json"))}
    report = verifier.write_report(list(kinds.values()), tmp_path, experiments=False)
    assert len(kinds) > 10 and words(tmp_path).count("Verified: ") == len(kinds)
    assert all((tmp_path / path).exists() for path in report.files)


def test_the_same_input_gives_the_same_page(tmp_path):
    for name in "ab":
        verifier.write_report([theorem(TWO_STEP)], tmp_path / name, experiments=False)
    assert (tmp_path / "a/index.html").read_bytes() == (tmp_path / "b/index.html").read_bytes()


@pytest.mark.parametrize("name", ["square", "honeycomb", "kagome", "triangular"])
def test_a_lattice_is_drawn_in_its_true_shape(name):
    """All edges are equally long, w is below f, and the order round f is clockwise."""
    lattice = verifier.load_lattice(name)
    for s in lattice.edges:
        at = drawing.Frame(lattice, s)
        assert (at[s[1]][0], at[s[0]][0]) == ((0, 0), (0, -drawing.UNIT))
        places = [at[cell][0] for cell in lattice.after(s)]
        assert [math.hypot(*p) for p in places] == pytest.approx([drawing.UNIT] * len(places), abs=1)
        angles = [math.atan2(*p) for p in places]
        assert angles == sorted(angles)


def test_many_states_are_folded_and_a_partial_search_says_so(tmp_path, monkeypatch):
    def repeat(document):
        states = document["proof"]["bands"][0]["states"]
        states |= {f"{name}-{n}": state for name, state in states.items() for n in range(3)}

    monkeypatch.setattr(assemble, "BUDGET", 10**7)
    file = edited(TWO_STEP, tmp_path / "many.json", repeat)
    report = verifier.write_report([file], tmp_path, unchecked=True)
    page, leaves = report.index.read_text("utf-8"), report.readings[0].outline.arguments[0].induction.leaves
    names = [leaf.state for leaf in leaves if isinstance(leaf.case, TwoStep)]
    assert len(names) > 100 and all(f"<tr><td>{name}<td><svg" in page for name in names)
    assert page.count("<details>") >= len(names) / 50 and "--thorough searches them all" in page
    verifier.write_report([TWO_STEP], tmp_path, unchecked=True, thorough=True)
    assert "--thorough" not in words(tmp_path)

"""The standalone checker, against shipped certificates and against the format page's sums done in full."""

import ast
import importlib.util
import json
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "verifier" / "standalone.py"
CERTIFICATES = ROOT / "certificates"
PAPER = CERTIFICATES / "paper"


def load() -> Any:
    spec = importlib.util.spec_from_file_location("standalone", SOURCE)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


standalone = load()


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def status(certificate: Any, part: Any = None) -> str:
    return standalone.check(json.dumps(certificate).encode(), part)["status"]


def edited(certificate: Any, path: str, value: Any) -> Any:
    copy = node = json.loads(json.dumps(certificate))
    *keys, last = [int(k) if k.isdigit() else k for k in path.replace("BAND", "proof.bands.0").split(".")]
    for key in keys:
        node = node[key]
    node[last] = value
    return copy


def run(*arguments: Any, flags: tuple[str, ...] = (), python: str = sys.executable) -> tuple[int, list[Any]]:
    command = [python, "-I", "-S", *flags, str(SOURCE), "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stderr == ""
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


# ---- The file itself


def test_it_is_short_exact_and_needs_only_the_standard_library() -> None:
    source = SOURCE.read_text(encoding="utf-8")
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 9))))
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += ["." * n.level + (n.module or "") for n in nodes if isinstance(n, ast.ImportFrom)]
    assert modules and {name.split(".")[0] for name in modules} <= sys.stdlib_module_names
    assert len(source.splitlines()) < 700
    assert not any(isinstance(n, ast.Assert) for n in nodes)
    assert not any(isinstance(n, ast.Constant) and isinstance(n.value, float) for n in nodes)
    assert not {n.id for n in nodes if isinstance(n, ast.Name)} & {"float", "eval", "exec", "__import__"}


# ---- Whole certificates

SHIPPED = sorted(p for p in CERTIFICATES.rglob("*.json") if "ferro" not in p.relative_to(CERTIFICATES).parts)
SMALL = {"square-q7", "honeycomb-q4", "kagome-q6", "triangular-q11", "cubic-q11"}


@pytest.mark.parametrize("q", range(3, 9))
def test_the_papers_certificates_are_verified(q: int) -> None:
    result = standalone.check((PAPER / f"q{q}.json").read_bytes())
    assert result["status"] == "verified"
    assert result["claim"] == read(PAPER / f"q{q}.json")["claim"]


@pytest.mark.parametrize("path", [p for p in SHIPPED if not p.match("paper/q?.json")], ids=lambda p: p.stem)
def test_shipped_certificates_hold_whole_if_small_and_otherwise_in_their_smallest_window(path: Path) -> None:
    certificate = read(path)
    if path.stem in SMALL or path.parent == PAPER:
        assert status(certificate) == "verified"
    else:
        assert status(certificate, (1, 10**9)) == "unfinished"


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("format", 2, "malformed"),
        ("format", True, "malformed"),
        ("extra", 1, "malformed"),
        ("title", "a\nb", "malformed"),
        ("claim.q", 3.0, "malformed"),
        ("claim.q", 2, "rejected"),
        ("claim.lattice", "triangular", "malformed"),
        ("claim.lambda.0", "0.39", "rejected"),
        ("claim.lambda.0", "1_0/20", "malformed"),
        ("claim.lambda.0", "1/0", "malformed"),
        ("claim.lambda.0", "5e-1", "malformed"),
        ("claim.lambda", ["1", "0.5"], "malformed"),
        ("proof.bands", [], "rejected"),
        ("proof.lattice.symmetries.1", [[1, 1], [0, 1]], "malformed"),
        ("proof.lattice.sites.0.steps", [[0, 1], [0, -1], [1, 0], [-1, 0]], "malformed"),
        ("BAND.lambda.0", "0.38", "rejected"),
        ("BAND.lambda.1", "0.4", "rejected"),
        ("BAND.rate", "1", "rejected"),
        ("BAND.rate", "0.9", "rejected"),
        ("BAND.roots", [], "rejected"),
        ("BAND.roots.0", ["Γ", 0], "rejected"),
        ("BAND.roots.0", ["Γ", -1], "malformed"),
        ("BAND.roots.2", ["V", 0], "rejected"),
        ("BAND.states", {}, "rejected"),
        ("BAND.lemmas", {}, "rejected"),
        ("BAND.lemmas.Q1.bound", "0.3", "rejected"),
        ("BAND.lemmas.Q7.window", [], "rejected"),
        ("BAND.lemmas.Q7.window", [[0, 0], [0, 1], [5, 5]], "rejected"),
        ("BAND.lemmas.Q7.window", [[0, 0], [0, 1], [0, 1]], "malformed"),
        ("BAND.states.V.value", "0", "rejected"),
        ("BAND.states.V.value", "0.5", "rejected"),
        ("BAND.states.V.present", [[-1, -1]], "rejected"),
        ("BAND.states.V.proof", {"trivial": True}, "rejected"),
        ("BAND.states.V.proof", {"see": ["V", 0]}, "rejected"),
        ("BAND.states.V.proof", {"see": ["Γ", 0]}, "rejected"),
        ("BAND.states.V.proof", {}, "malformed"),
        ("BAND.states.V.proof.split", [0, 0], "rejected"),
        ("BAND.states.R 1.proof.present.children", [], "rejected"),
    ],
)
def test_an_edited_certificate_is_refused(path: str, value: Any, expected: str) -> None:
    assert status(edited(read(PAPER / "q3.json"), path, value)) == expected


def test_unreadable_bytes_are_malformed_and_harmless_dress_is_not() -> None:
    good = (PAPER / "q3.json").read_bytes()
    bad = [good[:n] for n in range(0, len(good) - 2, 37)]
    bad += [b"{}", b"[]", b"null", b"\xff", b"[" * 10**5, good.replace(b'"format": 1', b'"format": NaN')]
    bad += [good.replace(b'"format": 1', b'"format": 1, "format": 1'), good.decode().encode("utf-16")]
    assert {standalone.check(data)["status"] for data in bad} == {"malformed"}
    assert standalone.check(b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n") + b"\n")["status"] == "verified"


@pytest.mark.parametrize("flags", [(), ("-O",)])
def test_exit_statuses(tmp_path: Path, flags: tuple[str, ...]) -> None:
    good = PAPER / "q3.json"
    contents = {
        "false": json.dumps(edited(read(good), "BAND.lemmas.Q1.bound", "0.3")).encode(),
        "empty": b"",
        "truncated": good.read_bytes()[:-20],
        "ferro": b'{"format": 1, "claim": {"kind": "ferro-phases"}, "proof": {}}',
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    assert run(good, flags=flags)[0] == 0
    assert run(good, tmp_path / "false", flags=flags)[0] == 1
    assert run(good, "--part", "1/1", flags=flags)[0] == 3
    code, results = run(good, *(tmp_path / n for n in ("missing", "empty", "truncated", "ferro")), flags=flags)
    assert (code, [r["status"] for r in results]) == (2, ["verified"] + 4 * ["malformed"])
    assert "ferro-*" in results[-1]["message"]
    for call in ([], [good, "--part", "0/2"], [good, "--part", "3/2"], [good, "--part", ""]):
        assert run(*call, flags=flags)[0] == 2


@pytest.mark.skipif(not shutil.which("pypy3"), reason="PyPy is not installed")
def test_it_runs_on_pypy() -> None:
    assert run(PAPER / "q4.json", python="pypy3")[0] == 0


def test_parts_are_unfinished_and_exactly_one_finds_each_planted_fault() -> None:
    good = read(PAPER / "q3.json")
    assert [status(good, (i, 3)) for i in (1, 2, 3)] == 3 * ["unfinished"]
    for name in good["proof"]["bands"][0]["lemmas"]:
        bad = edited(good, f"BAND.lemmas.{name}.bound", "0.3")
        assert sorted(status(bad, (i, 3)) for i in (1, 2, 3)) == ["rejected", "unfinished", "unfinished"]


def test_claims_about_all_graphs() -> None:
    claim = {"kind": "mixing-any-graph", "degree": 4, "q_min": 8, "lambda": ["0", "1"]}
    good = {"format": 1, "claim": claim, "proof": {"rate": "3/4"}}
    assert status(good) == "verified"
    assert status(edited(good, "proof.rate", "0.7499")) == "rejected"
    assert status(edited(good, "claim.q_min", 7)) == "rejected"
    # For q = 3 and degree 4, B - 3(1 - λ) = λ³ + 4λ - 2, whose root is 0.4735.
    claim = {"kind": "mixing-above-root", "degree": 4, "q_min": 3, "root": ["0.47", "0.48"]}
    good = {"format": 1, "claim": {**claim, "polynomial": ["-2", "4", "0", "1"]}, "proof": {}}
    assert status(good) == "verified"
    assert status(edited(good, "claim.root.1", "0.473")) == "rejected"
    assert status(edited(good, "claim.polynomial", ["-47", "100"])) == "rejected"
    assert status(edited(good, "claim.polynomial", ["0", "0"])) == "rejected"
    assert status(edited(good, "claim.polynomial.0", "-1.5")) == "malformed"


def test_the_sign_of_a_polynomial_that_touches_zero_is_decided() -> None:
    zero, one, big = Fraction(0), Fraction(1), 10**40
    assert standalone.nonnegative([1, 0, -4, 0, 4], zero, one)  # (2λ² - 1)²
    assert standalone.nonnegative([big + 1, 0, -4 * big, 0, 4 * big], zero, one)
    assert not standalone.nonnegative([big - 1, 0, -4 * big, 0, 4 * big], zero, one)
    assert standalone.nonnegative([0, 1, -6, 9, 0], zero, one)  # λ(3λ - 1)²
    assert not standalone.nonnegative([0, -1, 6, -9], zero, one)
    assert standalone.nonnegative([0, 0], zero, one)


# ---- The inequalities, against the page's sums with no shortcut


def lattice_json(name: str, planar: bool) -> Any:
    rows = [[json.loads(f"[{p}]") for p in row.split()] for row in standalone.NAMED[name].split(";")]
    sites, d = [{"cell": row[0], "steps": row[1:]} for row in rows[1:]], len(rows[0])
    identity = [[int(i == j) for j in range(d)] for i in range(d)]
    return {"periods": rows[0], "sites": sites, "planar": planar, "symmetries": [identity]}


def lattice_of(name: str, planar: bool) -> Any:
    return standalone.Lattice(lattice_json(name, planar), name)


def boundaries(lattice: Any, q: int, w: Any, cells: list[Any], hard: bool, plan: Any) -> Any:
    """Each boundary as a list of edges (cell, spin, whether hard)."""
    f = cells[0]
    group = {(u, c): [(u, c)] for c in cells for u in lattice.neighbours(c) if u not in cells}
    del group[w, f]
    for u, c in list(group):
        following = (u, lattice.after(c, u)[0])
        if lattice.planar and following in group:
            merged = sorted({*group[u, c], *group[following]})
            group.update(dict.fromkeys(merged, merged))
    groups = sorted({tuple(g) for g in group.values()})
    first, last = (w, lattice.after(f, w)[0]), (w, lattice.after(f, w)[-1])

    def spins(g: Any) -> list[int]:
        if plan and (first in g or last in g):
            return [plan if first in g else 3 - plan]
        two = g[0][0] == w and (plan is not None or not lattice.planar or first in g or last in g)
        return [1, 2] if two else list(range(q + 1))

    lone = [g for g in groups if len(g) == 1 and 0 in spins(g) and (plan is None or g[0][1] != f)]
    barred = [g for g in lone if hard and sum(h[0][1] == g[0][1] for h in lone) < q]
    for choice in product(*(range(1, q + 1) if g in barred else spins(g) for g in groups)):
        edges = [(c, s, g in barred) for g, s in zip(groups, choice, strict=True) for _, c in g]
        if len({e for e in edges if e[2]}) == len(barred):
            yield edges


def marginal(lattice: Any, q: int, cells: list[Any], edges: list[Any], cell: Any, lam: Any) -> list[Any]:
    pairs = [(i, j) for i, c in enumerate(cells) for j in range(i) if cells[j] in lattice.neighbours(c)]
    edges = [(cells.index(c), s, hard) for c, s, hard in edges if c in cells]
    weights, at = [0] * (q + 1), cells.index(cell)
    for spins in product(range(1, q + 1), repeat=len(cells)):
        agree = [hard for i, s, hard in edges if spins[i] == s]
        if not any(agree):
            weights[spins[at]] += lam ** (len(agree) + sum(spins[i] == spins[j] for i, j in pairs))
    return weights


def random_window(rng: random.Random, lattice: Any, children: int, size: int) -> tuple[Any, list[Any]]:
    w, f = rng.choice(lattice.edges)
    cells = [f, *rng.sample(lattice.after(w, f), children)]
    while len(cells) < size:
        far = {u for c in cells[1:] for u in lattice.neighbours(c)} - {*cells, *lattice.neighbours(f)}
        cells.append(rng.choice(sorted(far)))
    return w, cells


def accepted(check: Any, *arguments: Any) -> bool:
    try:
        check(*arguments)
    except standalone.Refusal:
        return False
    return True


WINDOWS = [  # lattice, planar, q, children, cells
    ("honeycomb", True, 2, 2, 5),
    ("honeycomb", True, 3, 1, 3),
    ("honeycomb", False, 4, 2, 3),
    ("square", True, 2, 1, 3),
    ("square", True, 3, 1, 2),
    ("square", False, 2, 2, 3),
    ("kagome", True, 2, 2, 4),
    ("triangular", True, 2, 1, 2),
]


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("shape", WINDOWS, ids=str)
def test_a_lemma_is_accepted_at_its_exact_maximum_and_not_below(shape: Any, hard: bool) -> None:
    name, planar, q, children, size = shape
    rng, lattice = random.Random(f"{shape}{hard}"), lattice_of(name, planar)
    (w, cells), lam = random_window(rng, lattice, children, size), Fraction(rng.randint(1, 6), 7)
    weights = (marginal(lattice, q, cells, b, cells[0], lam) for b in boundaries(lattice, q, w, cells, hard, None))
    m = max((1 - lam) * c[1] / ((1 + lam) * c[1] + sum(c[3:])) for c in weights if c[1])
    band = SimpleNamespace(lattice=lattice, q=q, a=lam, b=lam)
    window = standalone.Window(band, w, cells, hard, None)
    assert accepted(standalone.check_lemma, band, window, m)
    assert not accepted(standalone.check_lemma, band, window, m - Fraction(1, 10**30))


def two_step_ratio(lattice: Any, q: int, cells: Any, edges: Any, lam: float, W: Any, inner: Any, outer: Any) -> Any:
    """N/D, in floats: their error is far below the margins of the test."""

    def P(beta: Any, s: Any, y: Any, z: Any, Z: Any) -> Any:
        assert Z > 0
        return s * y + max(0, beta * y + z - s * Z) ** 2 / (4 * beta * Z)

    c, order, Y = marginal(lattice, q, cells, edges, cells[0], lam), cells[1 : len(W) + 1], [0] * (q + 1)
    for j, i in product(range(2, q + 1), range(len(W))):
        added = [(e, j, False) for e in order[:i]] + [(e, 1, False) for e in order[i + 1 :]]
        p = marginal(lattice, q, cells[1:], edges + added, order[i], lam)
        g = {a: (1 + lam) * p[a] + sum(p) - p[1] - p[j] for a in (1, j)}
        Y[j] += W[i] * max(
            P(beta, s, c[j], (1 - lam) * p[a], g[a] + lam * (2 * t * (p[a] - p[b]) - t * t * g[b]))
            for (a, b), (beta, s, t) in zip([(1, j), (j, 1)], inner[i][j > 2], strict=True)
        )
    x, r = c[1] - c[2], sum(c[3:])
    N = (1 - lam) * (Y[2] + P(outer[0], outer[1], x, sum(Y), lam * c[1] + c[2] + r)) + outer[2] * x
    return N / (c[1] + lam * c[2] + r)


@pytest.mark.parametrize("shape", WINDOWS, ids=str)
@pytest.mark.parametrize("plan", [0, 1, 2])
def test_a_two_step_case_is_accepted_just_above_its_maximum_and_not_below(shape: Any, plan: int) -> None:
    name, planar, q, k, size = shape
    rng, lattice = random.Random(f"{shape}{plan}"), lattice_of(name, planar or plan > 0)
    (w, cells), hard = random_window(rng, lattice, k, size), q > 2 and plan != 1

    def triple(least: int) -> list[Fraction]:
        last = (least, 10) if q > 2 or least == 0 else (0, 0)  # with two spins, a shift t makes Z negative
        return [Fraction(rng.randint(*ends), 100) for ends in ((10, 99), (0, 60), last)]

    W = [Fraction(rng.randint(1, 20), 10) for _ in range(k)]
    inner, outer = [[[triple(-5), triple(-5)] for _ in range(2)] for _ in range(k)], triple(0)
    a = Fraction(rng.randint(2, 6), 10)
    every = list(boundaries(lattice, q, w, cells, hard, plan))
    for b in (a, a + Fraction(3, 10)):
        grid = {float(a), float(a + b) / 2, float(b)}
        top = max(two_step_ratio(lattice, q, cells, e, lam, W, inner, outer) for e in every for lam in grid)
        band = SimpleNamespace(lattice=lattice, q=q, a=a, b=b, rate=1)
        window = standalone.Window(band, w, cells, hard, plan)
        above = 1e-5 if a == b else 0.02  # the grid may miss the peak
        assert accepted(standalone.check_plan, band, window, Fraction(top * (1 + above)), W, inner, outer)
        assert not accepted(standalone.check_plan, band, window, Fraction(top * (1 - 1e-9)), W, inner, outer)


def test_a_two_step_case_needs_its_denominators_positive() -> None:
    band = SimpleNamespace(lattice=lattice_of("square", True), q=5, a=Fraction(0), b=Fraction(1, 2), rate=1)
    window, one = standalone.Window(band, (0, -1), [(0, 0), (0, 1)], False, 0), Fraction(1)
    for t, expected in ((0, True), (3, False)):
        plan = [[[(one, one, t * one)] * 2] * 2], (one, one, one)
        assert accepted(standalone.check_plan, band, window, 2**30 * one, [one], *plan) is expected


def test_the_cubics_enclose_each_power() -> None:
    rng, unit = random.Random(1), 2**24
    for i in range(12):
        a, b = sorted(Fraction(rng.randint(0, 50), 50) for _ in range(2))
        for x in (Fraction(n, 8) for n in range(9)):
            sums = [
                sum(c * x**m * (1 - x) ** (3 - m) for m, c in enumerate(p)) for p in standalone.power(i, a, b, unit)
            ]
            assert sums[0] <= unit * (a + x * (b - a)) ** i <= sums[1]


# ---- Whole certificates made here, for every lattice


def made(name: str, planar: bool, q: int, span: list[str], w: Any, cells: list[Any], k: int) -> Any:
    """One state for each edge, proved by the lemma for f alone, and a spare state T with a two-step case."""
    lattice, f = lattice_of(name, planar), cells[0]

    def to(u: Any, v: Any) -> list[Any]:
        step = [x - y for x, y in zip(u, v, strict=True)]
        return [f"{lattice.residue(v)} {step}", 0]

    lemmas, states = {}, {}
    for u, v in lattice.edges:
        proof: Any = {"lemma": to(u, v), "children": [to(v, c) for c in lattice.after(u, v)]}
        states[to(u, v)[0]] = {"edge": [u, v], "present": [], "absent": [], "value": "1", "proof": proof}
        bound = f"99/{100 * (len(lattice.neighbours(v)) - 1)}"
        lemmas[to(u, v)[0]] = {"edge": [u, v], "window": [v], "hard": False, "bound": bound}
    absent = [c for c in lattice.after(w, f) if c not in cells]
    near = [c for c in lattice.after(w, f) if c in cells]
    below = [[to(e, c) for c in lattice.after(f, e) if c not in [w, *absent]] for e in near]
    plan = {"order": near, "inner": [[[["0.5", "0.3", "0.01"]] * 2] * 2] * k, "outer": ["1", "0.8", "0"]}
    proof = {"window": cells, "hard": False, "grandchildren": below, "plans": [plan]}
    states["T"] = {"edge": [w, f], "present": cells[1:], "absent": absent, "value": "9", "proof": proof}
    band = {"lambda": span, "rate": "0.99", "rule": "states", "lemmas": lemmas, "states": states}
    band["roots"] = [to(u, v) for u, v in lattice.edges]
    claim = {"kind": "mixing", "lattice": name, "q": q, "lambda": span}
    return {"format": 1, "claim": claim, "proof": {"lattice": lattice_json(name, planar), "bands": [band]}}


@pytest.mark.parametrize("name", standalone.NAMED)
def test_both_rules_on_each_lattice(name: str) -> None:
    planar = name != "cubic"
    w, cells = random_window(random.Random(name), lattice_of(name, planar), 1, 2)
    good, case = made(name, planar, 3, ["0.7", "1"], w, cells, 1), "BAND.states.T.proof."
    assert status(good) == "verified"
    plan = good["proof"]["bands"][0]["states"]["T"]["proof"]["plans"][0]
    assert status(edited(good, case + "plans", [plan] * 2)) == ("verified" if planar else "rejected")
    for path, value in [
        ("BAND.lambda.0", "0.1"),
        ("BAND.states.T.value", "0.001"),
        ("BAND.states.T.present", []),
        (case + "plans", []),
        (case + "plans", [plan] * 3),
        (case + "window", cells[:1]),
        (case + "grandchildren", []),
        (case + "grandchildren.0", []),
        (case + "plans.0.order.0", w),
        (case + "plans.0.outer.0", "0"),
        (case + "plans.0.outer.1", "-0.1"),
        (case + "plans.0.outer.2", "-0.1"),
    ]:
        assert status(edited(good, path, value)) == "rejected", path
    assert status(edited(good, case + "plans.0.inner", [])) == "malformed"


def test_a_chain_may_have_200_cases_and_no_more() -> None:
    certificate = made("square", True, 3, ["0.7", "1"], (0, -1), [(0, 0), (0, 1)], 1)
    states = certificate["proof"]["bands"][0]["states"]
    for n in range(2, 201):
        states[str(n)] = {**states["T"], "proof": {"see": [str(n - 1) if n > 2 else "T", 0]}}
    assert status(certificate) == "verified"
    states["201"] = {**states["T"], "proof": {"see": ["200", 0]}}
    assert status(certificate) == "malformed"

"""What is printed beside "verified" is true: statements, formulas, and the figures that no claim repeats."""

import math
import re
from fractions import Fraction as Fr

import mpmath
import networkx as nx
import numpy as np
import pytest
import sympy
from ferro_edits import SAVED, derived

from verifier import ferromagnet as ferro
from verifier.checker.ferro import identities
from verifier.checker.replay import check

FREE_ENERGY = "on random Δ-regular graphs, (1/n)·E ln Z tends to max Φ_1"


def said(name):
    return check(SAVED / f"{name}.json").finding


def value(enclosure):
    return float(Fr(enclosure[0]))


def formula(text):
    text = re.sub(r"√(\d+)", r"sqrt(\1)", text.replace(")(", ")*("))
    return sympy.sympify(text.replace("−", "-").replace("·", "*"))


@pytest.mark.parametrize(("q", "degree"), [(7, 3), (7, 4), (6, 8)])
def test_the_formulas_give_the_thresholds(q, degree):
    result = ferro.thresholds(q, degree)
    assert ferro.phases(q, degree, 2).figures["exact"] == result.figures["exact"]
    for name, text in result.figures["exact"].items():
        expression, _, polynomial = text.partition(" at the root y > 1 of ")
        assert bool(polynomial) == (name == "B_u" and degree > 3)
        found = formula(expression)
        if polynomial:
            found = found.subs("y", sympy.Poly(formula(polynomial)).real_roots()[-1].evalf(20))
        assert float(found) == pytest.approx(value(result.figures[name]), abs=1e-12)


@pytest.mark.parametrize(("B", "others"), [("4", False), ("B_u", False), ("31over6", True), ("7", True)])
def test_what_the_phases_add(B, others):
    finding = said(f"phases-q5-degree3-{B}")
    assert ("every other fixpoint is unstable" in finding.checked) == others
    assert finding.consequences == (FREE_ENERGY,)


def test_the_verdict_on_a_matrix():
    yes, no = said("matrix-ferromagnetic"), said("matrix-colourings")
    assert yes.statement == "[[6, 2], [2, 5]] is ferromagnetic"
    assert yes.checked[-1].endswith("with the positive pivots [6, 13/3]")
    assert no.statement == "[[0, 1, 1], [1, 0, 1], [1, 1, 0]] is not ferromagnetic"
    assert no.checked[-1] == "zᵀ𝐁z ≤ 0 for the vector [1, 0, 0]"


def test_only_a_complete_list_is_called_complete():
    complete = said("fixpoints-two-spins")
    partial = derived("fixpoints-two-spins", maximum={"point": ["2"], "cones": "."})
    assert "Δ = 3, the number of fixpoints is exactly 1," in complete.statement
    assert "Δ = 3, the number of fixpoints is at least 1," in partial.statement
    assert "there is no other fixpoint" in set(complete.checked) - set(partial.checked)
    assert complete.consequences == (FREE_ENERGY,) and not partial.consequences
    assert any(line.startswith("‖B̂‖ from 3/2 to 2 ∈") for line in complete.checked)


def test_a_general_fixpoint_has_the_figures_of_the_potts_rules():
    ordered = said("fixpoints-by-cones").figures["fixpoints"][0]
    assert ordered["alpha"] == [[share] * 2 for share in ("4/5", "1/10", "1/10")]
    assert ordered["kappa"] == said("reconstruction").figures["phases"]["ordered"]["kappa"]
    assert ordered["constants"] == said("conditioning-ordered").figures["phases"]["ordered"]


def test_a_negative_free_energy_is_doubled_too():
    figures = ferro.fixpoints(np.array([[6, 2], [2, 5]]) * Fr(1, 100), 3).figures
    expected = math.log(2197 / 9) + 3 * math.log(1 / 100)
    assert [float(end) for end in figures["second_moment"]] == pytest.approx([expected] * 2)


def test_the_constants_of_conditioning():
    """At q = Δ = 3 and B = 2, C = 64/49."""
    finding = said("conditioning-uniform")
    assert float(finding.figures["phases"]["uniform"]["approximate"]["C"]) == pytest.approx(64 / 49, abs=1e-9)
    assert "the uniform phase is dominant and attractive" in finding.checked
    assert any(line.endswith("C² = 4096/2401") for line in finding.checked)


def test_the_test_for_non_reconstruction():
    """At B_rc the uniform phase has d·κ = 1 exactly."""
    uniform, ordered = said("reconstruction").checked
    assert uniform == "uniform phase: κ = 1/2; the test d·κ < 1 fails, which proves nothing"
    assert ordered == "ordered phase: κ = 4/9; d·κ < 1 and d·(max μ)² < 1"


def test_the_plus_terminals_come_first():
    G, _ = ferro.gadget_graphs(result := ferro.gadget(3, 3, 4))
    assert [G.nodes[v]["terminal"] for v in result.figures["terminals"]] == ["+", "-"]


def test_a_condition_that_fails_is_said_to_fail():
    for fails, holds in ((ferro.colourings(4, 8), ferro.colourings(4, 9)), (ferro.torpid(3, 4), ferro.torpid(3, 5))):
        assert fails.theorem.finding.statement.endswith("it fails, which proves nothing")
        assert holds.theorem.finding.statement.endswith("it holds")


@pytest.mark.parametrize("q", [5, 6, 7])
def test_theorem_5_is_cited_only_in_its_range(q):
    (cited,) = ferro.torpid(3, q).theorem.finding.cited
    assert cited.endswith("(Theorem 5)") == (q >= 6 / mpmath.log(3))


def test_the_factor_of_a_subdivision():
    """The 6-cycle has 4100 proper 5-colourings."""
    checked = ferro.subdivision(5, nx.cycle_graph(3)).theorem.finding.checked
    assert checked[0] == f"Z_G(4/3) = {Fr(4100, 3**3)}" and checked[1].endswith(" 3^3·Z_G(4/3)")


def test_the_chance_to_stay():
    assert said("chain").checked[-1].endswith("with probability 257/864")


def test_the_misprints_are_those_of_the_paper():
    """Lemma 21 has (q−1)² for q − 1 under 2p(1−p), and (108) has R_q = 1 for R_1 = x."""
    q, B, p, x = sympy.symbols("q B p x")
    slips = {
        "printed_D": (B - 1) * 2 * p * (1 - p) * (1 / (q - 1) ** 2 - 1 / (q - 1)),
        "printed_channel": (1 - x) / (x + B + q - 2),
    }
    found = identities.fixpoint_identities() | identities.other_identities()
    for name, slip in slips.items():
        (difference,) = found[name][1]
        assert sympy.cancel(difference.as_expr() - slip) == 0


def test_only_the_misprints_are_marked_false():
    finding = said("identities")
    assert finding.statement == "17 identities of rational functions hold, and 2 printed formulas are refuted"
    assert all(line.startswith("FALSE: ") == ("as printed" in line) for line in finding.checked)

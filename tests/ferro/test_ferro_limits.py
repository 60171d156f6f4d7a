"""Each documented limit is met exactly, and a refusal says where the fault is."""

import math

import networkx as nx
import pytest
from ferro_edits import derived, saved
from gmpy2 import mpq

from verifier import ferromagnet as ferro
from verifier.checker.document import Node
from verifier.checker.ferro import fixpoints, graphs, inputs, moments, reals, reductions
from verifier.checker.ferro.matrix import read_matrix
from verifier.checker.ferro.phases import limit_work
from verifier.checker.ferro.swendsen_wang import read_chain
from verifier.model.errors import Malformed, Rejected

HERE = Node(None, "here")


def matrix(rows):
    return read_matrix(Node([[str(entry) for entry in row] for row in rows], "matrix"))


@pytest.mark.parametrize(
    ("module", "name", "limit", "certificate", "field"),
    [
        (inputs, "MAX_Q", 10**9, "thresholds-q5-degree3", "q"),
        (inputs, "MAX_DEGREE", 10**5, "thresholds-q5-degree3", "degree"),
        (reals, "MAX_DIGITS", 100_000, "thresholds-q5-degree3", "digits"),
        (inputs, "MAX_Q_AT_B", 10**4, "hardness", "q"),
        (inputs, "MAX_DEGREE_AT_B", 1000, "hardness", "degree"),
        (fixpoints, "MAX_DIGITS", 1000, "exponent", "digits"),
    ],
)
def test_the_largest_value_of_an_input(module, name, limit, certificate, field):
    assert getattr(module, name) == limit
    with pytest.raises(Malformed, match=f"{field}: expected an integer from . to {limit}$"):
        derived(certificate, {field: limit + 1})


@pytest.mark.parametrize("certificate", ["exponent", "fixpoints-two-spins"])
def test_12_spins(certificate):
    with pytest.raises(Malformed, match="from 2 to 12 rows"):
        derived(certificate, {"matrix": [["1"] * 13] * 13})


def test_64_spins():
    assert len(ferro.potts_matrix(64, 2)) == 64
    with pytest.raises(Malformed, match="from 2 to 64$"):
        ferro.potts_matrix(65, 2)
    assert len(matrix([[1] * 64] * 64)) == 64
    with pytest.raises(Malformed, match="from 2 to 64 rows"):
        matrix([[1] * 65] * 65)


def test_entries_of_400_bits():
    assert matrix([[2**400 - 1, 1], [1, 1]])[0][0] == 2**400 - 1
    with pytest.raises(Malformed, match="more than 400 bits"):
        matrix([[2**400, 1], [1, 1]])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 1, 1], [1, 1], [1, 1, 1]], "row 2 has 2 entries"),
        ([[1, 1, 1], [1, 1, 5], [1, 7, 1]], r"entry \(2, 3\) is 5, its mirror 7"),
        ([[1, 0, 1], [0, 1, 0], [1, 0, 1]], r"the spins \{(1, 3|2)\} never meet"),
    ],
)
def test_rows_and_spins_are_numbered_from_1(rows, cause):
    with pytest.raises(Malformed, match=cause):
        matrix(rows)


def test_q_times_the_precision():
    limit_work(HERE, 10**4, 1000)
    with pytest.raises(Malformed, match="at most 10000000"):
        limit_work(HERE, 10**4, 1001)


def test_256_fixpoints_are_read():
    with pytest.raises(Rejected, match="not apart"):
        derived("fixpoints-two-spins", fixpoints=saved("fixpoints-two-spins")["proof"]["fixpoints"] * 256)


def test_a_subdivision_of_a_million_characters_is_read():
    with pytest.raises(Rejected, match="more cells than"):
        derived("fixpoints-by-cones", maximum={"point": ["2", "1"], "cones": "." * 10**6})


def test_six_million_steps():
    budget = graphs.Budget(HERE, "advice")
    budget.spend(6 * 10**6)
    with pytest.raises(Malformed, match="more than 6000000 steps"):
        budget.spend(1)


@pytest.mark.parametrize(
    ("order", "advice"),
    [(1, "take smaller classes"), (2, "take smaller classes, or the first moment alone (--order 1)")],
)
def test_the_advice_on_a_long_sum_fits_the_order(monkeypatch, order, advice):
    monkeypatch.setattr(graphs, "MAX_STEPS", 1)
    with pytest.raises(Malformed) as caught:
        ferro.moments([[6, 2], [2, 5]], 3, (2, 2), order)
    assert str(caught.value).endswith(f"steps: {advice}")


def test_the_states_of_a_sum_count_as_steps(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_STEPS", 1000)
    with pytest.raises(Malformed, match="more than 1000 steps"):
        ferro.subdivision(6, nx.complete_graph(6))
    with pytest.raises(Malformed, match="more than 1000 steps"):
        list(moments.overlaps((6, 6, 6), graphs.Budget(HERE, "advice")))


def test_too_many_points():
    with pytest.raises(Malformed, match="from 2 to 10000$"):
        derived("moments", {"sizes": [3334, 0, 0]})


def test_10000_points():
    """Two vertices of different spins, and no loops: 5000! of the 9999!! matchings count, in two ways."""
    first = ferro.moments([[0, 2], [2, 0]], 5000, (1, 1), 1).figures["first"]
    assert mpq(first) == mpq(2 * 2**5000 * math.factorial(5000), math.prod(range(1, 10_000, 2)))


def test_a_million_edges_in_the_matchings():
    """At Δ = 4 each of the four matchings has n + 3 edges."""
    assert reductions.gadget_shape(Node({"n": 249_997, "k": 1, "depth": 1}, "gadget"), 4) == (249_997, 1, 1)
    with pytest.raises(Malformed, match="at most 1000000 edges"):
        reductions.gadget_shape(Node({"n": 249_998, "k": 1, "depth": 1}, "gadget"), 4)


def test_the_edges_in_the_copies_of_the_gadget(monkeypatch):
    """There are five copies, of 11 edges each."""
    claim = {"graph": {"vertices": 5, "edges": []}, "joins": [], "count": False}
    monkeypatch.setattr(reductions, "MAX_EDGES", 55)
    assert derived("gadget", claim).results["edges"] == 55
    monkeypatch.setattr(reductions, "MAX_EDGES", 54)
    with pytest.raises(Malformed, match="at most 54 edges"):
        derived("gadget", claim)


def chain(q, B, vertices, edges):
    graph = {"vertices": vertices, "edges": [[0, 1]] * edges}
    return read_chain(Node({"q": q, "B": str(B), "graph": graph}, "claim"))


def test_the_largest_chain():
    assert chain(2, 2**40 - 1, 8, 15)[2].size == 8


@pytest.mark.parametrize("case", [(2, 2**40, 8, 15), (2, 2, 9, 15), (2, 2, 8, 16), (17, 2, 2, 1)])
def test_a_chain_just_too_large(case):
    with pytest.raises(Malformed, match="the exact chain takes"):
        chain(*case)

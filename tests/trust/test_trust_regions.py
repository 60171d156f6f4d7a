"""A region's groups and mirrors against Definition 2 and plane geometry, and the sweeps that a mirror spares."""

import json
from itertools import combinations, product

import pytest

from tests import oracle
from tests.trust.trust_corpus import BAND, SEEDS, edited
from verifier.checker.mixing import outline
from verifier.checker.replay import read_certificate
from verifier.formats.boundary import from_groups
from verifier.model.lattice import Lattice
from verifier.model.lattice_file import standard
from verifier.model.region import Region

SQUARE, F, W = standard("square"), (0, 0), (0, 1)
RING = (1, 1), (0, 2), (-1, 1)  # w's other neighbours


def subsets(cells, most: int):
    return (chosen for size in range(most + 1) for chosen in combinations(cells, size))


@pytest.mark.parametrize(("name", "most"), [("square", 3), ("honeycomb", 2), ("triangular", 2), ("cubic", 2)])
def test_the_groups_at_each_vertex_give_the_boundaries_of_definition_2(name, most):
    lattice, q = standard(name), 3
    w, f = lattice.edges[0]
    for cells in subsets(oracle.after(lattice, f, w), most):
        groups = Region(lattice, w, (f, *cells)).groups(q)
        for ways in oracle.choices(lattice, (f, *cells), (w, f), q):
            own = [group for group in groups if group.vertex == next(iter(ways[0]))[0]]
            found = [from_groups(own, spins) for spins in product(*(group.spins for group in own))]
            assert sorted(sorted(B.items()) for B in found) == sorted(sorted(B.items()) for B in ways)


def test_the_edges_of_a_hole_are_one_group():
    round_it = F, (1, -1), (0, -2), (-1, -1)
    (hole,) = (group for group in Region(SQUARE, W, round_it).groups(3) if group.vertex == (0, -1))
    assert (set(hole.cells), hole.spins) == (set(round_it), (0, 1, 2, 3))


def test_a_window_has_a_mirror_if_it_is_symmetric_and_w_has_two_sides():
    for cells in subsets([*RING, (1, 0), (-1, 0)], 5):
        symmetric = {(-x, y) for x, y in cells} == set(cells)
        images = [move((2, 3)) for move in Region(SQUARE, W, (F, *cells)).mirrors()]
        assert images == [(-2, 3)] * (symmetric and not set(RING) <= set(cells))


def test_a_vertex_with_one_other_edge_has_no_sides_to_exchange():
    line = Lattice("line", ((1,),), (((0,), ((1,), (-1,))),), False, (((1,),), ((-1,),)))
    assert Region(line, (1,), ((0,),)).mirrors() == []


@pytest.mark.parametrize("name", ["honeycomb", "triangular"])
def test_a_mirror_of_one_cell_reverses_the_order_round_w(name):
    lattice = standard(name)
    found = [
        (oracle.after(lattice, f, w), move) for w, f in lattice.edges for move in Region(lattice, w, (f,)).mirrors()
    ]
    assert found
    assert all(list(map(move, ring)) == ring[::-1] for ring, move in found)


CHILDREN = [[1, 0], [0, -1], [-1, 0]]
BELOW = [[["any", n] for n in turns] for turns in ((6, 3, 0), (3, 0, 2), (0, 2, 6))]
TRIPLES = json.loads(SEEDS["square-two-step"])["proof"]["bands"][0]["states"]["narrow"]["proof"]["plans"][0]["inner"]
FIRST = {"order": CHILDREN, "inner": [*TRIPLES, TRIPLES[0]], "outer": ["1", "1", "0"]}
IMAGE = FIRST | {"order": CHILDREN[::-1]}


@pytest.mark.parametrize(
    ("more", "absent", "second", "sides"),
    [
        ([], [], IMAGE, [1]),
        ([[1, 1], [-1, 1]], [], IMAGE, [1]),
        ([], [], FIRST, [1, 2]),
        ([], [], IMAGE | {"outer": ["1", "1", "0.5"]}, [1, 2]),
        ([], [], IMAGE | {"inner": [*TRIPLES, TRIPLES[1]]}, [1, 2]),
        ([[1, 1]], [], IMAGE, [1, 2]),
        ([], [[2, 0]], IMAGE, [1, 2]),
    ],
    ids=["image", "image beside w", "same order", "outer", "inner", "lopsided window", "lopsided weights"],
)
def test_the_second_plan_is_spared_only_if_it_is_the_mirror_image_of_the_first(more, absent, second, sides):
    below = [BELOW[0][:: 1 + len(absent)], *BELOW[1:]]
    proof = {"window": [F, *CHILDREN, *more], "hard": False, "grandchildren": below, "plans": [FIRST, second]}
    state = {"edge": [W, F], "present": CHILDREN + more, "absent": absent, "value": "1", "proof": proof}
    root = read_certificate(edited("square-two-step", {f"{BAND}/states/spare": state}), "file")
    obligations = outline(root["claim"], root["proof"]).arguments[0].obligations
    assert [o.plan.side for o in obligations if "spare" in o.place] == sides

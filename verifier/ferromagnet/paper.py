"""A certificate for each result of the paper, at points where it can be compared with hand calculation."""

from collections.abc import Iterator

from verifier.ferromagnet import finite, general, potts, reductions
from verifier.ferromagnet.certified import Certified

# Each regime of Theorem 4 in turn, and B_o where it is rational.
POINTS = (
    (5, 3, "4"),
    (5, 3, "B_u"),
    (5, 3, "141/28"),
    (3, 3, "B_o"),
    (5, 3, "31/6"),
    (3, 3, "B_rc"),
    (5, 3, "7"),
    (5, 4, "B_o"),
)


def paper() -> Iterator[tuple[str, Certified]]:
    """File names, each with its result. The bytes are the same on every run."""
    import networkx

    triangle = networkx.cycle_graph(3, create_using=networkx.DiGraph)
    yield "identities.json", potts.identities()
    for q, degree in ((3, 3), (5, 3), (5, 4)):
        yield f"thresholds-q{q}-degree{degree}.json", potts.thresholds(q, degree)
    for q, degree, B in POINTS:
        yield f"phases-q{q}-degree{degree}-{B.replace('/', 'over')}.json", potts.phases(q, degree, B)
    yield "matrix-ferromagnetic.json", general.is_ferromagnetic([[6, 2], [2, 5]])
    yield "matrix-colourings.json", general.is_ferromagnetic(potts.potts_matrix(3, 0))
    yield "fixpoints-two-spins.json", general.fixpoints([[6, 2], [2, 5]], 3)
    yield "fixpoints-by-cones.json", general.fixpoints(potts.potts_matrix(3, 4), 3, gap="0.0001")
    yield "exponent.json", general.exponent(potts.potts_matrix(3, 4), 3, ("1/2", "1/3", "1/6"))
    yield "moments.json", finite.moments(potts.potts_matrix(3, 2), 3, (2, 1, 1))
    yield "conditioning-uniform.json", potts.conditioning(3, 3, 2)
    yield "conditioning-ordered.json", potts.conditioning(3, 3, 4)
    yield "hardness.json", potts.hardness(3, 3, 4)
    yield "gadget.json", reductions.gadget(3, 3, 4, triangle, seed=None, count=True)
    for k in (3, 4, 5):
        yield f"colourings-k{k}.json", reductions.colourings(k)
    yield "subdivision.json", reductions.subdivision(3, triangle)
    for degree in range(3, 11):
        yield f"torpid-degree{degree}.json", potts.torpid(degree)
    yield "chain.json", finite.chain(3, 4, triangle)
    yield "reconstruction.json", potts.reconstruction(3, 3, 4)

"""Exact results for small systems: moments over all matchings, and the Swendsen–Wang chain."""

from collections.abc import Sequence

from verifier.checker.ferro.swendsen_wang import read_chain, transitions
from verifier.ferromagnet.certified import Certified, arguments, certify, spelled
from verifier.ferromagnet.formats import NxGraph, Rows, graph_data, matrix_data
from verifier.model.errors import Malformed
from verifier.model.numbers import Number


def moments(matrix: Rows, degree: int, sizes: Sequence[int], order: int = 2) -> Certified:
    """E[Z^α] and, at order 2, E[(Z^α)²] in the configuration model, with sizes[i] vertices of spin i."""
    if len(sizes) != len(matrix):
        raise Malformed(f"sizes: there are {len(matrix)} spins, so give {len(matrix)} sizes, not {len(sizes)}")
    return certify(arguments("moments", matrix=matrix_data(matrix), degree=degree, sizes=[*sizes], order=order), {})


def chain(q: int, B: Number, graph: NxGraph) -> Certified:
    """The transition matrix of Swendsen–Wang on a tiny graph, with detailed balance."""
    claim = arguments("chain", q=q, B=spelled(B, "B"), graph=graph_data(graph))
    return certify(claim, {"transitions": [[str(p) for p in row] for row in transitions(*read_chain(claim))]})

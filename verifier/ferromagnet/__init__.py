"""Untrusted: finds witnesses about the ferromagnet. Every function returns what the checker then replayed.

>>> from verifier import ferromagnet
>>> ferromagnet.phases(5, 4, "B_o").figures["dominant"]
['uniform', 'ordered']
"""

from verifier.ferromagnet.certified import Certified
from verifier.ferromagnet.finite import chain, moments
from verifier.ferromagnet.formats import read_graph, read_matrix, write_graph
from verifier.ferromagnet.general import exponent, fixpoints, is_ferromagnetic
from verifier.ferromagnet.paper import paper
from verifier.ferromagnet.potts import (
    conditioning,
    hardness,
    identities,
    phases,
    potts_matrix,
    reconstruction,
    thresholds,
    torpid,
)
from verifier.ferromagnet.reductions import colourings, gadget, gadget_graphs, subdivided_graph, subdivision

__all__ = [
    "Certified",
    "chain",
    "colourings",
    "conditioning",
    "exponent",
    "fixpoints",
    "gadget",
    "gadget_graphs",
    "hardness",
    "identities",
    "is_ferromagnetic",
    "moments",
    "paper",
    "phases",
    "potts_matrix",
    "read_graph",
    "read_matrix",
    "reconstruction",
    "subdivided_graph",
    "subdivision",
    "thresholds",
    "torpid",
    "write_graph",
]

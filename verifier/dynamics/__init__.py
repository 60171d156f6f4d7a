"""Untrusted: counting and sampling. docs/sampling.md says what each result guarantees.

>>> from verifier import dynamics
>>> int(dynamics.partition(dynamics.load_system("4x4", q=3), 0))
7812
"""

from verifier.dynamics.approximate import Estimate, estimate
from verifier.dynamics.clusters import Graph, from_networkx, random_regular
from verifier.dynamics.decay import corridor, influence
from verifier.dynamics.exact import partition, partition_polynomial
from verifier.dynamics.output import save
from verifier.dynamics.sampling import Samples, sample, sample_graph
from verifier.dynamics.system import System, load_system

__all__ = [
    "Estimate",
    "Graph",
    "Samples",
    "System",
    "corridor",
    "estimate",
    "from_networkx",
    "influence",
    "load_system",
    "partition",
    "partition_polynomial",
    "random_regular",
    "sample",
    "sample_graph",
    "save",
]

"""The model by brute force, from the lattice's neighbours alone, and a goodness-of-fit test."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.stats import chisquare

from verifier.dynamics import load_system
from verifier.formats.boundary import boundary_edges
from verifier.formats.picture import Picture
from verifier.model.lattice_file import load_lattice


class Case:
    """`spins` gives each boundary edge a spin, in the written order."""

    def __init__(self, lattice, cells, q, spins=None):
        self.lattice, self.cells, self.q = load_lattice(lattice), list(cells), q
        edges = boundary_edges(self.lattice, self.cells)
        spins = [0] * len(edges) if spins is None else spins(len(edges)) if callable(spins) else spins
        self.boundary = dict(zip(edges, spins, strict=True))
        picture = Picture(self.lattice, tuple(self.cells), (), None, "case")
        self.system = load_system(picture, q, boundary=spins)

    def energies(self):
        index = {cell: v for v, cell in enumerate(self.cells)}
        pairs = [(index[u], index[c]) for c in index for u in self.lattice.neighbours(c) if u in index and u < c]
        rim = [(index[cell], spin) for (_, cell), spin in self.boundary.items()]
        return {
            σ: sum(σ[u] == σ[v] for u, v in pairs) + sum(σ[v] == spin for v, spin in rim)
            for σ in product(range(1, self.q + 1), repeat=len(self.cells))
        }

    def weights(self, λ):
        return {σ: Fraction(λ) ** m for σ, m in self.energies().items() if Fraction(λ) or not m}


def rectangle(width, height):
    return [(x, y) for y in range(height) for x in range(width)]


def random_case(rng, lattice, q, size):
    """A blob, sometimes with a cell taken out, under a random boundary."""
    lattice = load_lattice(lattice)
    cells = [lattice.sites[0][0]]
    while len(cells) <= size:
        if (cell := rng.choice(lattice.neighbours(rng.choice(cells)))) not in cells:
            cells.append(cell)
    cells.pop(rng.randrange(len(cells)))
    spins = [0] * rng.choice([0, 1, 8]) + rng.sample(range(1, q + 1), rng.randint(1, q))
    return Case(lattice, cells, q, lambda count: rng.choices(spins, k=count))


def fit(samples, weights):
    """The p-value of Pearson's test, with rare configurations pooled. 0 if an impossible one occurs."""
    seen = Counter(map(tuple, samples.tolist()))
    if seen.keys() - weights.keys():
        return 0.0
    observed = np.array([seen[σ] for σ in weights])
    expected = np.array(list(map(float, weights.values())))
    expected *= len(samples) / expected.sum()
    order = expected.argsort()
    bins = np.unique(expected[order].cumsum() // 10, return_inverse=True)[1]
    return chisquare(np.bincount(bins, observed[order]), np.bincount(bins, expected[order])).pvalue

"""Local search for bad boundaries. It can miss the worst one, so a sweep always has the last word."""

from collections.abc import Callable
from typing import Any

import numpy as np

from verifier.model.classes import Classes


def one_step_ratio(c: np.ndarray, x: Any) -> np.ndarray:
    """μ's branch for spin 1, in floating point."""
    return (1 - x) * c[0] / ((1 + x) * c[0] + c[2:].sum(axis=0) + 1e-300)


class Climber:
    """Boundaries are arrays spins[boundary, group], or rows in which every group keeps its own bit."""

    def __init__(self, classes: Classes, seed: int = 0) -> None:
        self.classes, self.random = classes, np.random.default_rng(seed)
        self.choices = [[j for j in group.spins if j <= classes.used] for group in classes.groups]
        self.bits = np.uint64(1) << np.arange(len(self.choices), dtype=np.uint64)
        self.spin_numbers = np.arange(1, classes.q + 1)
        moves = [(n, j) for n, spins in enumerate(self.choices) for j in spins]
        moved, target = np.array(moves, int).reshape(-1, 2).T
        self.clear = ~self.bits[moved, None]
        self.put = self.bits[moved, None] * (target[:, None] == self.spin_numbers)

    def rows(self, spins: np.ndarray) -> np.ndarray:
        return ((spins[:, None, :] == self.spin_numbers[:, None]) * self.bits).sum(axis=2, dtype=np.uint64)

    def spins(self, rows: np.ndarray) -> np.ndarray:
        return ((rows[:, :, None] & self.bits > 0) * self.spin_numbers[:, None]).sum(axis=1).astype(np.int16)

    def sample(self, count: int) -> np.ndarray:
        """Half of them use few spins: some of the worst boundaries do, and a climb from many seldom gets there."""
        spins = np.zeros((count, len(self.choices)), np.int16)
        highest = self.random.choice([2, 3, 4, *[self.classes.q] * 3], size=count)
        for n, choices in enumerate(self.choices):
            within = np.searchsorted(choices, highest, side="right")
            spins[:, n] = np.take(choices, self.random.integers(np.maximum(within, 1)))
        return spins

    def climb(self, starts: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The local maximum that each start reaches by changing one group at a time, and its score."""
        rows = self.rows(starts)
        best, moving = score(rows), np.arange(len(rows) if len(self.put) else 0)
        while len(moving):
            near = rows[moving, None] & self.clear | self.put
            scores = score(near.reshape(-1, self.classes.q)).reshape(len(moving), -1)
            choice = np.arange(len(moving)), scores.argmax(axis=1)
            better = scores[choice] > best[moving] * (1 + 1e-7)
            moving = moving[better]
            rows[moving], best[moving] = near[choice][better], scores[choice][better]
        return self.spins(rows), best

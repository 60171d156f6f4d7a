"""The values of the states: a nonlinear eigenvector, and how much of the rate each state carries."""

from dataclasses import dataclass

import numpy as np

from verifier.prover import fit

ROUNDS = 60
FLOOR = 0.02  # of the largest value; it keeps the constant C small
NEAR = 0.006  # a state this close to the largest of a query shares in its flow


@dataclass
class Recurrence:
    """Cases are numbered from 0. Everything is padded to k children with k queries each; query −1 weighs 0."""

    queries: np.ndarray  # [case, child, n]
    link_query: np.ndarray  # sorted
    link_case: np.ndarray
    terms: np.ndarray  # [term, boundary], for fit.ratio
    term_case: np.ndarray  # sorted

    def __post_init__(self) -> None:
        self.link_starts = np.flatnonzero(np.diff(self.link_query, prepend=-1))
        self.term_starts = np.flatnonzero(np.diff(self.term_case, prepend=-1))

    def query_values(self, v: np.ndarray) -> np.ndarray:
        found = np.zeros(max(self.link_query.max(initial=0), self.queries.max()) + 2, v.dtype)
        if len(self.link_query):
            found[self.link_query[self.link_starts]] = np.maximum.reduceat(v[self.link_case], self.link_starts)
        return found

    def weights(self, v: np.ndarray) -> np.ndarray:
        """W[case, child]."""
        return self.query_values(v)[self.queries].sum(axis=2)

    def apply(self, v: np.ndarray) -> np.ndarray:
        W = self.weights(v)
        total, image = W.sum(axis=1), np.zeros(len(v))
        ratios = fit.ratio(self.terms, shares(W)[self.term_case].T)
        image[self.term_case[self.term_starts]] = np.maximum.reduceat(ratios, self.term_starts)
        return image * total

    def solve(self, v: np.ndarray, boost: np.ndarray | float = 1.0) -> tuple[np.ndarray, float]:
        """Values of at most 1, and a rate with boost·apply(v) ≤ rate·v."""
        for _ in range(ROUNDS):
            image = self.apply(v) * boost
            step = np.maximum(image / max(image.max(), 1e-9), FLOOR)
            v, change = (3 * step + v) / 4, abs(step / v - 1).max()
            if change < 2e-5:
                break
        return v, float((self.apply(v) * boost / v).max())

    def with_slack(self, v: np.ndarray, share: np.ndarray, rate: float) -> np.ndarray:
        """Values for that rate, with each case's slack in proportion to its share."""
        low, high = 0.0, 20 * np.log(rate / max(self.solve(v)[1], 1e-3)) / share.max()
        for _ in range(11):
            middle = (low + high) / 2
            trial, reached = self.solve(v, np.exp(middle * share))
            low, high, v = (middle, high, trial) if reached < rate else (low, middle, v)
        return v

    def flow(self, v: np.ndarray) -> np.ndarray:
        """The stationary law of the chain that moves from a case to the states that bound its children."""
        value = self.query_values(v)
        onward = value[self.queries] / np.maximum(self.weights(v).sum(axis=1), 1e-300)[:, None, None]
        nearness = (v[self.link_case] / value[self.link_query]) ** (1 / NEAR)
        near = nearness > 1e-3
        query, case = self.link_query[near], self.link_case[near]
        share = nearness[near] / np.bincount(query, nearness[near])[query]
        flow = v / v.sum()
        for _ in range(25):
            through = np.bincount(self.queries.ravel() % len(value), (flow[:, None, None] * onward).ravel(), len(value))
            flow = flow + 3 * np.bincount(case, through[query] * share, len(v))
            flow /= flow.sum()
        return flow

    def raised(self, v: np.ndarray) -> np.ndarray:
        """Each value as large as it can be without raising any query: slack that costs nothing."""
        top = np.full(len(v), v.max())
        np.minimum.at(top, self.link_case, self.query_values(v)[self.link_query])
        return top


def shares(W: np.ndarray) -> np.ndarray:
    return W / np.maximum(W.sum(axis=-1, keepdims=True), 1e-300)

"""The two-step bound in floating point, with its gradient, and the fit of its parameters.

θ holds (β, s, t) for each (child, j > 2, a = j) and then the outer (β, s, κ). The children's weights w
are scaled to sum to 1, and the outer parameters with them.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import njit

SOFTNESS = 0.0015  # of the maximum over boundaries, relative to its value
ROUNDING = 0.004  # of the maximum over a, relative to c_j
ANCHOR = 0.002  # keeps a small pool from dragging the parameters far

kernel = njit(cache=True, error_model="numpy")  # with fast-math, fresh and cached code round differently


def first_guess(k: int) -> np.ndarray:
    return np.array([0.25, 0.12, 0.1] * 4 * k + [0.36, 0.24, 0.0])


@kernel
def summary(values: np.ndarray, λ: np.ndarray, θ: np.ndarray, q: int) -> np.ndarray:
    """terms[term, boundary], from which `ratio` gives N/D for any w: see there."""
    k, count = len(θ) // 12, len(λ)
    terms, Y = np.zeros((2 * k + 3, count)), np.empty(count)
    for j in range(1, q):
        for i in range(k):
            first, n = q + 3 * ((j - 1) * k + i), 12 * i + 6 * (j > 1)
            c, p_1, p_j, rest = values[j], values[first], values[first + 1], values[first + 2]
            β_1, s_1, t_1, β_j, s_j, t_j = θ[n], θ[n + 1], θ[n + 2], θ[n + 3], θ[n + 4], θ[n + 5]
            for row in range(count):
                Y[row] = max(
                    _product(c[row], p_1[row], p_j[row], rest[row], λ[row], β_1, s_1, t_1)[0],
                    _product(c[row], p_j[row], p_1[row], rest[row], λ[row], β_j, s_j, t_j)[0],
                )
            for row in range(count):
                terms[k + i, row] += Y[row]
            if j == 1:
                for row in range(count):
                    terms[i, row] = Y[row]
    for row in range(count):
        x, D, E = _outer(values, row, λ[row], q)
        for i in range(k):
            terms[i, row] *= (1 - λ[row]) / D
        terms[2 * k, row] = ((1 - λ[row]) * θ[-2] + θ[-1]) * x / D
        terms[2 * k + 1, row] = θ[-3] * x - θ[-2] * E
        terms[2 * k + 2, row] = (1 - λ[row]) / (4 * θ[-3] * E * D)
    return terms


def ratio(terms: np.ndarray, w: np.ndarray) -> np.ndarray:
    """w[child, boundary] may have one column for all boundaries."""
    k = len(w)
    square = np.maximum((w * terms[k : 2 * k]).sum(axis=0) + terms[-2], 0) ** 2
    return (w * terms[:k]).sum(axis=0) + terms[-3] + square * terms[-1]


@kernel
def _outer(values: np.ndarray, row: int, λ: float, q: int) -> tuple[float, float, float]:
    c_1, c_2, r = values[0, row], values[1, row], 0.0
    for j in range(2, q):
        r += values[j, row]
    return c_1 - c_2, c_1 + λ * c_2 + r, λ * c_1 + c_2 + r


@njit(inline="always", error_model="numpy")
def _product(
    y: float, p_a: float, p_b: float, rest: float, λ: float, β: float, s: float, t: float
) -> tuple[float, float, float, float]:
    """P and its derivatives in β, s and t."""
    g_a, g_b = (1 + λ) * p_a + rest, (1 + λ) * p_b + rest
    Z = max(g_a + λ * t * (2 * (p_a - p_b) - t * g_b), 1e-3 * g_a + 1e-300)
    u = max(β * y + (1 - λ) * p_a - s * Z, 0.0) / (2 * β * Z)
    dZ = 2 * λ * (p_a - p_b - t * g_b)
    return s * y + β * Z * u * u, u * (y - u * Z), y - u * Z, -u * (s + β * u) * dZ


@kernel
def objective(
    θ: np.ndarray, values: np.ndarray, λ: np.ndarray, w: np.ndarray, q: int, start: np.ndarray
) -> tuple[float, np.ndarray]:
    """A soft maximum of N/D over the boundaries, and its gradient."""
    k, count, size = len(w), len(λ), len(θ)
    N, slope = np.empty(count), np.zeros((count, size))
    for row in range(count):
        Y_2 = Y = 0.0
        for j in range(1, q):
            c = values[j, row]
            for i in range(k):
                first, n = q + 3 * ((j - 1) * k + i), 12 * i + 6 * (j > 1)
                p_1, p_j, rest = values[first, row], values[first + 1, row], values[first + 2, row]
                one = _product(c, p_1, p_j, rest, λ[row], θ[n], θ[n + 1], θ[n + 2])
                two = _product(c, p_j, p_1, rest, λ[row], θ[n + 3], θ[n + 4], θ[n + 5])
                gap = np.sqrt((one[0] - two[0]) ** 2 + (ROUNDING * c) ** 2) + 1e-300
                share = (1 + (one[0] - two[0]) / gap) / 2
                Y += w[i] * (one[0] + two[0] + gap) / 2
                for m in range(3):
                    slope[row, n + m] += w[i] * share * one[m + 1]
                    slope[row, n + 3 + m] += w[i] * (1 - share) * two[m + 1]
            if j == 1:
                Y_2 = Y
        x, D, E = _outer(values, row, λ[row], q)
        β, s, scale = θ[-3], θ[-2], (1 - λ[row]) / D
        u = max(β * x + Y - s * E, 0.0) / (2 * β * E)
        N[row] = scale * (Y_2 + s * x + β * E * u * u) + θ[-1] * x / D
        for n in range(size - 3):
            slope[row, n] *= scale * (u + (n % 12 < 6))
        slope[row, -3], slope[row, -2], slope[row, -1] = scale * u * (x - u * E), scale * (x - u * E), x / D
    top, total, pull, gradient = 1e-300, 0.0, 0.0, np.zeros(size)
    for row in range(count):
        top = max(top, N[row])
    for row in range(count):
        if N[row] > top * (1 - 25 * SOFTNESS):
            weight = (N[row] / top) ** (1 / SOFTNESS)
            total += weight
            for n in range(size):
                gradient[n] += weight * slope[row, n] / N[row]
    for n in range(size):
        gradient[n] = gradient[n] / max(total, 1.0) + 2 * ANCHOR * (θ[n] - start[n])
        pull += ANCHOR * (θ[n] - start[n]) ** 2
    return np.log(top) + SOFTNESS * np.log(max(total, 1.0)) + pull, gradient


def fit(θ: np.ndarray, values: np.ndarray, λ: np.ndarray, w: np.ndarray, q: int, reach: float) -> np.ndarray:
    """Better parameters for these boundaries, within `reach` of the old and on a grid that prints short."""
    low = np.maximum(θ - reach, np.tile([0.01, 0.0, 0.0], len(θ) // 3))
    high = np.minimum(θ + reach, np.tile([4.0, 1.0, 0.6], len(θ) // 3))
    bounds = list(zip(low, high, strict=True))
    minimise, libraries = _optimiser()
    with libraries.limit(limits=1):  # BLAS threads spin on matrices this small, a hundredfold on a busy machine
        best = minimise(objective, θ, args=(values, λ, w, q, θ), bounds=bounds, maxfun=60, m=12, factr=1e10)[0]
    return best.round(4)


@cache
def _optimiser() -> tuple[Any, Any]:
    from scipy.optimize import fmin_l_bfgs_b
    from threadpoolctl import ThreadpoolController

    return fmin_l_bfgs_b, ThreadpoolController()

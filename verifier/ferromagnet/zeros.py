"""Fixpoints of a general matrix: found in machine floats, refined, and given their witnesses."""

from fractions import Fraction
from typing import Any

from flint import acb_mat, arb, arb_mat, fmpq, fmpq_mat

from verifier.checker.ferro.fixpoints import MAX_BITS, MAX_FIXPOINTS, edge_law, has_one_zero, jacobian, residual
from verifier.checker.ferro.matrix import Matrix
from verifier.checker.ferro.reals import Real, ends
from verifier.ferromagnet.certified import Json
from verifier.model.numbers import decimal

Point = list[Real]
STARTS = 600
MAX_SPREAD = 2000  # of ln r. A fixpoint more lopsided is too long to write, and serves only as a lower bound
MAX_SPINS_FOR_FACES = 5  # beyond this, no budget of cells proves a list complete


def search(B: Matrix, d: int) -> list[list[float]]:
    """Guesses at ln r, best Φ_1 first. The recursion climbs to the attractive fixpoints, and Newton's
    method reaches the others."""
    import numpy as np

    q, source = len(B), np.random.default_rng(0)
    A = np.array([[float(entry) for entry in row] for row in B])

    def image(s: Any) -> tuple[Any, Any]:
        """The recursion in s = ln r, and the channel T, which is 1/d of its derivative."""
        terms = np.log(A) + d * s[:, None, :]
        total = np.logaddexp.reduce(terms, axis=2)
        return total - total[:, -1:], np.exp(terms - total[:, :, None])

    with np.errstate(all="ignore"):
        subsets = source.random((STARTS, q)) < source.random((STARTS, 1))
        spread = 10 ** source.uniform(-1.5, 1.2, (STARTS, 1)) / d
        scattered = spread * (subsets + 0.3 * source.normal(size=(STARTS, q)) * (np.arange(STARTS) % 2)[:, None])
        starts = image(np.vstack([np.zeros((1, q)), 50 * np.eye(q), scattered]))[0]
        climbed = starts[: 20 * q]
        for _ in range(300):
            climbed = image(climbed)[0]
        s = np.vstack([climbed, starts, scattered - scattered[:, -1:]])
        for _ in range(50):
            following, T = image(s)
            slope = (d * (T - T[:, -1:]) - np.eye(q) * (1 + 1e-13))[:, :-1, :-1]
            step = np.linalg.solve(slope, (following - s)[:, :-1, None])[:, :, 0]
            s[:, :-1] -= step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / 4)
        s = np.vstack([s[np.abs(image(s)[0] - s).max(axis=1) < 1e-10], climbed[:1]])
        terms = (np.log(A) + d * (s[:, None, :] + s[:, :, None])).reshape(len(s), -1)
        phi = (d + 1) * np.logaddexp.reduce(terms, axis=1) / 2 - d * np.logaddexp.reduce((d + 1) * s, axis=1)
    s = np.maximum(s, s.max(axis=1, keepdims=True) - MAX_SPREAD)
    s -= s[:, -1:].copy()
    order = np.argsort(-phi, kind="stable")
    first = np.unique(np.round(s[order], 7) + 0.0, axis=0, return_index=True)[1]
    return s[order][np.sort(first)][:MAX_FIXPOINTS].tolist()


def nearby(value: arb, places: int) -> fmpq:
    """A short rational that agrees with the value to about so many places, or else a decimal."""
    centre = Fraction(*map(int, ends(value.mid())[0].as_integer_ratio()))
    short = centre.limit_denominator(10 ** (places // 3))
    chosen = short if abs(short - centre) * 10**places < 1 else round(centre, places)
    return fmpq(*chosen.as_integer_ratio())


def refine(B: Matrix, d: int, guess: list[float], places: int) -> Point:
    """Newton's method, to `places` significant digits. It only creeps up on a
    degenerate zero, so one of those is first tried as a simple fraction."""
    r: Point = [arb(entry).exp().mid() for entry in guess]
    simple = [fmpq(*Fraction(min(float(entry), 1e9)).limit_denominator(100).as_integer_ratio()) for entry in r]
    close = all(abs(a - b) < a / 1000 for a, b in zip(r, simple, strict=True))
    if close and all(value == 0 for value in residual(B, d, simple)) and jacobian(B, d, simple).det().contains(0):
        return simple
    for _ in range(4 * places):
        values = arb_mat(len(r) - 1, 1, residual(B, d, r)).mid()
        step = jacobian(B, d, r).solve(values, nonstop=True, algorithm="approx").mid().entries()
        if not all(abs(change) < entry / 2 for change, entry in zip(step, r, strict=False)):
            break
        r = [(entry - change).mid() for entry, change in zip(r, [*step, 0], strict=True)]
        if all(abs(change) * 10 ** (places + 2) < entry for change, entry in zip(step, r, strict=False)):
            break
    return [nearby(entry, places + max(0, int(-size / 2.3))) for entry, size in zip(r, guess, strict=True)]


def word(value: fmpq) -> str:
    """A decimal if that is exact and the fraction is long."""
    fraction = Fraction(int(value.p), int(value.q))
    places = fraction.denominator.bit_length()
    if places < 40 or 10**places % fraction.denominator:
        return str(value)
    return decimal(fraction, places, up=True).rstrip("0")


def spectrum(B: Matrix, d: int, r: Point, exact: bool, places: int) -> list[list[str]]:
    """Brackets for the eigenvalues of M other than 1, largest first. Close ones share a bracket."""
    X, alpha = edge_law(B, [entry**d if exact else arb(entry) ** d for entry in r])
    span, width = range(len(B)), fmpq(1, 10**places)
    M: Any = acb_mat([[X[i][j] / arb(alpha[i] * alpha[j]).sqrt() for j in span] for i in span]).mid()
    values = [
        (nearby(z.real, places + 1), width) for z in M.eig(algorithm="approx", tol=arb(width) / 10**6, maxiter=10**4)
    ]
    if exact:
        T = fmpq_mat([[entry / share for entry in row] for row, share in zip(X, alpha, strict=True)])
        for factor, count in T.charpoly().factor()[1]:
            if factor.degree() == 1:
                mu = -factor[0] / factor[1]
                values = [(mu, fmpq(0))] * count + sorted(values, key=lambda v: abs(v[0] - mu))[count:]
    brackets: list[list[fmpq]] = []
    for centre, radius in sorted(values, reverse=True)[1:]:
        if brackets and centre + radius >= brackets[-1][0]:
            brackets[-1][0] = min(brackets[-1][0], centre - radius)
        else:
            brackets.append([centre - radius, centre + radius])
    return [[word(end) for end in bracket] for bracket in brackets]


def certifiable(
    B: Matrix, d: int, guesses: list[list[float]], places: int, guard: int
) -> tuple[list[Point], list[Json]]:
    """The refined guesses, and witnesses for those that are exact or pass Krawczyk's test."""
    points: list[Point] = []
    found, radius = [], fmpq(1, 10 ** (places + guard))
    for guess in guesses:
        r = refine(B, d, guess, places + guard + 3)
        if not any(all(abs(a - b) <= 3 * radius * a for a, b in zip(r, other, strict=True)) for other in points):
            points.append(r)
    points.sort(reverse=True)
    for r in points:
        short = max(entry.height_bits() for entry in r) <= min(2 * (places + guard), MAX_BITS // d)
        exact = short and all(value == 0 for value in residual(B, d, r))
        alone = fmpq(0)
        if has_one_zero(B, d, r, radius):
            sizes = (fmpq(1, 2**n) for n in range(1, 60 if len(B) <= MAX_SPINS_FOR_FACES else 0))
            alone = next((size for size in sizes if has_one_zero(B, d, r, size)), radius)
        brackets = spectrum(B, d, r, exact, places) if exact or alone else []
        if brackets and Fraction(brackets[0][1]) < 1:  # else a μ cannot be told from the eigenvalue 1
            found.append(
                {
                    "r": [word(entry) for entry in r[:-1]],
                    "radius": "0" if exact else word(radius),
                    "alone": word(alone),
                    "spectrum": brackets,
                }
            )
    return points, found

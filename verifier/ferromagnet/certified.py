"""From inputs and witnesses to a certificate that has been replayed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from verifier.checker.document import Node
from verifier.checker.ferro import derive
from verifier.checker.ferro.reals import number
from verifier.checker.replay import check_bytes
from verifier.checker.theorem import Theorem
from verifier.files import certificate_bytes, write_file
from verifier.model.errors import Rejected
from verifier.model.numbers import Interval, Number, exact, rational

Json = dict[str, Any]
DIGITS = 30


@dataclass(frozen=True)
class Certified:
    """A theorem, and the certificate that it was replayed from."""

    theorem: Theorem
    certificate: bytes = field(repr=False)

    @property
    def figures(self) -> Json:
        """The results as JSON values. A real number is [lower, upper], in strings."""
        return self.theorem.finding.figures

    def interval(self, *path: str | int) -> Interval:
        """The real number at this place in `figures`, as in `interval("fixpoints", 1, "y")`."""
        value: Any = self.figures
        for key in path:
            value = value[key]
        ends = (number(Node(end, "figure")) for end in ([value] * 2 if isinstance(value, str) else value))
        lower, upper = (Fraction(int(end.p), int(end.q)) for end in ends)
        return lower, upper

    def save(self, path: str | Path) -> None:
        write_file(path, self.certificate)


class Arguments(Node):
    """A claim as the caller gave it: messages name `q`, not a place in a file that does not exist yet."""

    def __getitem__(self, key: str) -> Node:
        return Node(super().__getitem__(key).value, key)


def arguments(kind: str, **values: Any) -> Node:
    return Arguments({"kind": f"ferro-{kind}", **values}, kind)


def spelled(value: Number, place: str) -> str:
    return exact(rational(value, place))


def certify(claim: Node, proof: Json) -> Certified:
    """The checker's own rules fill in the results; the whole is then replayed from its bytes."""
    data = certificate_bytes(claim.value | derive(claim, Node(proof, "witness")).results, proof)
    return Certified(check_bytes(data), data)


def certify_finely(claim: Node, witnesses: Callable[[int], Json], guard: int) -> Certified:
    """`witnesses(guard)` works with that many spare digits. Add more until the checker can decide."""
    for _ in range(4):
        try:
            return certify(claim, witnesses(guard))
        except Rejected:
            guard *= 2
    return certify(claim, witnesses(guard))


def precision(places: int) -> int:
    return places * 10 // 3 + 32


def least(holds: Callable[[int], bool], low: int = 3) -> int:
    """The least n ≥ low with a property that persists."""
    high = low
    while not holds(high):
        low, high = high + 1, 2 * high
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return low

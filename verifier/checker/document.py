"""Strict JSON, and typed access to it that names the place of every fault."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from verifier.model.errors import Malformed, Rejected
from verifier.model.numbers import Interval, interval, rational

FORMAT = 1
MAX_KEY = 200  # every place below a key repeats it


@dataclass(frozen=True, slots=True)
class Node:
    """A JSON value and the path that leads to it."""

    value: Any
    place: str

    def malformed(self, cause: str) -> NoReturn:
        raise Malformed(f"{self.place}: {cause}")

    def require(self, holds: bool, otherwise: str) -> None:
        """One step of the proof."""
        if not holds:
            self.reject(otherwise)

    def reject(self, cause: str) -> NoReturn:
        raise Rejected(f"{self.place}: {cause}")

    def at_most(self, most: int, what: str) -> "Node":
        """Asked before a list or an object is read, so that a long one is refused at once."""
        if isinstance(self.value, list | dict) and len(self.value) > most:
            self.malformed(f"at most {most:,} {what} may be listed")
        return self

    def members(self) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            self.malformed("expected an object")
        return {key: self[key] for key in self.value}

    def fields(self, *required: str, optional: tuple[str, ...] = ()) -> "Node":
        """An object with these keys and no others: nothing in a certificate goes unread."""
        for key in required:
            self[key]
        for key in self.value if isinstance(self.value, dict) else self.members():
            if key not in required and key not in optional:
                self.malformed(f"unknown field {key!r:.40}")
        return self

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: str) -> "Node":
        if key not in self:
            self.malformed(f"expected an object with the field {key!r}")
        return Node(self.value[key], f"{self.place}.{key}")

    def items(self, count: int | None = None) -> list["Node"]:
        if not isinstance(self.value, list) or count not in (None, len(self.value)):
            self.malformed("expected a list" + ("" if count is None else f" of {count}"))
        return [Node(item, f"{self.place}[{n}]") for n, item in enumerate(self.value)]

    def integer(self, low: int, high: int) -> int:
        if type(self.value) is not int or not low <= self.value <= high:
            self.malformed(f"expected an integer from {low} to {high}")
        return self.value

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.malformed("expected true or false")
        return self.value

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value.isprintable():
            self.malformed("expected a string of printable characters")
        return self.value

    def rational(self) -> Fraction:
        if not isinstance(self.value, str):
            self.malformed('expected an exact number in a string, like "41/118"')
        return rational(self.text(), self.place)

    def interval(self) -> Interval:
        a, b = self.items(2)
        return interval((a.rational(), b.rational()), self.place)


def parse(text: str, place: str) -> Node:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found or not key.isprintable():
                raise Malformed(f"{place}: the key {key!r:.40} is repeated or not printable")
            if len(key) > MAX_KEY:
                raise Malformed(f"{place}: the key {key!r:.40} has over {MAX_KEY} characters")
            found[key] = value
        return found

    def inexact(literal: str) -> NoReturn:
        raise Malformed(f"{place}: {literal:.40} is not exact; write fractions and decimals in strings")

    try:
        value = json.loads(text, object_pairs_hook=unique, parse_float=inexact, parse_constant=inexact)
    except json.JSONDecodeError as error:
        raise Malformed(f"{place}, line {error.lineno}: not JSON: {error.msg}") from None
    except ValueError:
        raise Malformed(f"{place}: an integer has too many digits") from None
    except RecursionError:
        raise Malformed(f"{place}: nested too deeply") from None
    return Node(value, f"{place}: $")

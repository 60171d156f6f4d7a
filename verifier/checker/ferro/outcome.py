"""What a rule works out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """The claim must state each of `results`. `details` are as certain, but too many to repeat there."""

    statement: str
    results: dict[str, Any]
    checked: Sequence[str]
    cited: Sequence[str] = ()
    consequences: Sequence[str] = ()
    details: dict[str, Any] = field(default_factory=dict)

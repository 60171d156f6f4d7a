"""What a replay establishes."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """What the rules for one kind of claim return when every step holds, in words made from checked values."""

    statement: str
    checked: tuple[str, ...]
    cited: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    figures: dict[str, Any] = field(default_factory=dict)  # JSON values, for scripts
    proof: Any = field(default=None, repr=False)  # the proof as it was read, for reports


@dataclass(frozen=True)
class Theorem:
    """A verified claim. Only `verifier.checker.replay` makes one."""

    claim: dict[str, Any]
    sha256: str
    finding: Finding
    title: str = ""  # the author's words: never checked

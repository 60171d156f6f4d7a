"""The one place where a certificate becomes a theorem."""

import hashlib
from pathlib import Path

from verifier.checker.document import FORMAT, parse
from verifier.checker.theorem import Theorem
from verifier.model.text import decode, read_bytes


def check(path: str | Path) -> Theorem:
    """Replay a certificate file. Raises Rejected, Malformed or Unfinished unless its claim is established."""
    return check_bytes(read_bytes(path), str(path))


def check_bytes(data: bytes, place: str = "certificate") -> Theorem:
    root = parse(decode(data, place), place)
    if root["format"].integer(0, 10**9) != FORMAT:
        root["format"].malformed(f"this release reads format {FORMAT}")
    root.fields("format", "claim", "proof", optional=("title",))
    title = root["title"].text() if "title" in root else ""
    claim, proof = root["claim"], root["proof"]
    kind = claim["kind"].text()
    if kind.startswith("ferro-"):
        from verifier.checker.ferro import replay
    else:
        claim["kind"].malformed(f"unknown kind of claim {kind!r:.40}")
    return Theorem(claim.value, hashlib.sha256(data).hexdigest(), replay(claim, proof), title)

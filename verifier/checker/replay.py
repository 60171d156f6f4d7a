"""The one place where a certificate becomes a theorem."""

import hashlib
from pathlib import Path

from verifier.checker.document import FORMAT, Node, parse
from verifier.checker.theorem import Finding, Theorem
from verifier.checker.workers import Workers
from verifier.model.errors import Rejected, Unfinished
from verifier.model.text import decode, read_bytes


def check(path: str | Path, workers: Workers | None = None) -> Theorem:
    """Replay a certificate file. Raises Rejected, Malformed or Unfinished unless its claim is established."""
    return check_bytes(read_bytes(path), str(path), workers)


def check_bytes(data: bytes, place: str = "certificate", workers: Workers | None = None) -> Theorem:
    root = read_certificate(data, place)
    title = root["title"].text() if "title" in root else ""
    try:
        finding = _replay(root["claim"], root["proof"], workers or Workers())
    except (Rejected, Unfinished) as failure:
        failure.details["claim"] = root["claim"].value
        raise
    return Theorem(root["claim"].value, hashlib.sha256(data).hexdigest(), finding, title)


def read_certificate(data: bytes, place: str) -> Node:
    root = parse(decode(data, place), place)
    if root["format"].integer(0, 10**9) != FORMAT:
        root["format"].malformed(f"this release reads format {FORMAT}")
    return root.fields("format", "claim", "proof", optional=("title",))


def _replay(claim: Node, proof: Node, workers: Workers) -> Finding:
    """Each family of rules is imported on demand, so that none pays for another's libraries."""
    kind = claim["kind"].text()
    if kind == "mixing":
        from verifier.checker import mixing

        return mixing.replay(claim, proof, workers)
    if kind in ("mixing-any-graph", "mixing-above-root"):
        from verifier.checker.closed_form import replay_interval, replay_root

        return (replay_interval if kind == "mixing-any-graph" else replay_root)(claim, proof)
    if kind.startswith("ferro-"):
        from verifier.checker import ferro

        return ferro.replay(claim, proof)
    claim["kind"].malformed(f"unknown kind of claim {kind!r:.40}")

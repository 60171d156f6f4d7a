"""A theorem in words, and as JSON."""

from typing import Any

from verifier.checker.theorem import Theorem


def theorem_data(theorem: Theorem) -> dict[str, Any]:
    finding = theorem.finding
    return {
        "status": "verified",
        "claim": theorem.claim,
        "statement": finding.statement,
        "checked": finding.checked,
        "cited": finding.cited,
        "consequences": finding.consequences,
        "sha256": theorem.sha256,
        **finding.figures,
    }


def theorem_text(theorem: Theorem) -> str:
    finding = theorem.finding
    lines = [f"verified: {finding.statement}"]
    for heading, items in (
        ("Checked by machine", finding.checked),
        ("Not checked by machine", finding.cited),
        ("What follows", finding.consequences),
    ):
        if items:
            lines += [f"{heading}:", *(f"  - {item}" for item in items)]
    return "\n".join([*lines, f"Certificate SHA-256: {theorem.sha256}", ""])

"""Finds and checks computer-assisted proofs about the Potts model. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verifier.checker.replay import check, check_bytes
    from verifier.checker.theorem import Theorem
    from verifier.checker.workers import Workers
    from verifier.formats.picture import load_region, parse_region
    from verifier.model.errors import Failure, Malformed, Rejected, Unfinished
    from verifier.model.lattice_file import load_lattice
    from verifier.prover.api import Proof, closed_form, prove, threshold
    from verifier.prover.mu import Maximum, Pair, counterexample, maximum, pair, pairs
    from verifier.report.assemble import Report, write_report
    from verifier.report.expectation import Expectation
    from verifier.report.explanation import Explanation, explain

# Imported on first use, so that `potts --help` loads no numerical library.
_HOMES = {
    "checker.replay": ("check", "check_bytes"),
    "checker.theorem": ("Theorem",),
    "checker.workers": ("Workers",),
    "formats.picture": ("load_region", "parse_region"),
    "model.errors": ("Failure", "Malformed", "Rejected", "Unfinished"),
    "model.lattice_file": ("load_lattice",),
    "prover.api": ("Proof", "closed_form", "prove", "threshold"),
    "prover.mu": ("Maximum", "Pair", "counterexample", "maximum", "pair", "pairs"),
    "report.assemble": ("Report", "write_report"),
    "report.expectation": ("Expectation",),
    "report.explanation": ("Explanation", "explain"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            home = import_module(f"verifier.{module}")
            import_module("verifier.report.notebook").attach()
            return getattr(home, name)
    raise AttributeError(f"module 'verifier' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for names in _HOMES.values() for name in names]

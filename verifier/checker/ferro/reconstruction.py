"""Non-reconstruction for the broadcast that a fixpoint defines."""

from typing import Any

from verifier.checker.document import Node
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.phases import diagram, weights
from verifier.checker.ferro.reals import Digits, Real, greatest


def channel(q: Real, B: Real, x: Real) -> dict[str, Real]:
    """The entries of T_ij = B_ij·R_j/(𝐁R)_i (99) at R = (x, 1, …, 1). Here i ≠ j, and neither is 1."""
    u, v = weights(q, B, 1, x)
    return {"T_11": B * x / u, "T_1j": 1 / u, "T_i1": x / v, "T_ii": B / v, "T_ij": 1 / v}


def verdict(d: int, kappa: Real) -> str:
    """Lemma 42: if two rows of T are within κ in total variation, coupled broadcasts differ at (d·κ)^ℓ
    leaves on average. Every |μ| is at most κ, so d·κ < 1 also gives d·μ² < 1."""
    return "non-reconstruction" if d * kappa < 1 else "undecided"


def rule(claim: Node, proof: Node) -> Outcome:
    """For both phases κ is the largest μ: the rows of T are λ_1 or λ_2 apart, by the identities."""
    show, found = Digits(claim["digits"]), diagram(claim, proof)
    q, d, B = found.model.q, found.model.d, found.model.B
    verdicts, checked = {}, []
    details: dict[str, Any] = {}
    for name, phase in found.phases.items():
        kappa = greatest([mu for mu, _ in phase.spectrum])
        verdicts[name] = verdict(d, kappa)
        details[name] = {
            "kappa": show(kappa),
            "channel": {entry: show(value) for entry, value in channel(q, B, phase.x).items()},
        }
        bound = "d·κ < 1 and d·(max μ)² < 1" if d * kappa < 1 else "the test d·κ < 1 fails, which proves nothing"
        checked.append(f"{name} phase: {show(kappa).of('κ')}; {bound}")
    return Outcome(
        f"on the {d}-ary tree at {found.where}: " + "; ".join(f"{n} phase, {v}" for n, v in verdicts.items()),
        {"verdict": verdicts},
        checked,
        [
            "d·κ < 1 gives non-reconstruction (the coupling in the proof of Lemma 42)",
            "non-reconstruction and d·(max μ)² < 1 give doubly exponential concentration (Theorem 39)",
        ],
        details={"phases": details},
    )

"""The parameters of a claim, with the cause named when one is outside the paper's range."""

from flint import fmpq

from verifier.checker.document import Node
from verifier.checker.ferro.reals import rational

MAX_Q, MAX_DEGREE = 10**9, 10**5  # for thresholds
MAX_Q_AT_B, MAX_DEGREE_AT_B = 10**4, 10**3  # where fixpoints are listed


def colours(node: Node, most: int = MAX_Q) -> int:
    if type(node.value) is int and node.value < 3:
        node.malformed(
            "the Potts results need q ≥ 3. For q = 2, the Ising model, give its matrix: "
            "`potts ferro fixpoints '[[B,1],[1,B]]' --degree D`"
        )
    return node.integer(3, most)


def degree(node: Node, most: int = MAX_DEGREE) -> int:
    if type(node.value) is int and node.value < 3:
        node.malformed("the degree Δ must be at least 3: paths and cycles have no phase transition")
    return node.integer(3, most)


def activity(node: Node) -> fmpq:
    B = rational(node)
    if not B > 1:
        node.malformed(
            "the ferromagnet needs B > 1. At B = 1 the spins are independent; 0 ≤ B < 1 is the "
            "antiferromagnet, which `potts prove` treats with λ = B"
        )
    return B

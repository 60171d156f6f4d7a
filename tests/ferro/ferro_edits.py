"""Saved certificates with some fields replaced."""

import json
from pathlib import Path

from verifier.checker.document import Node
from verifier.checker.ferro import derive

SAVED = Path(__file__).parents[2] / "certificates/ferro"


def saved(name):
    return json.loads((SAVED / f"{name}.json").read_bytes())


def derived(name, claim=None, **proof):
    """What the rule works out from the edited inputs and witnesses."""
    document = saved(name)
    return derive(Node(document["claim"] | (claim or {}), "claim"), Node(document["proof"] | proof, "proof"))

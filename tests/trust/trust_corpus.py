"""The good and bad certificates of tests/corpus/mixing, and what each checker says about a file."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from verifier import standalone
from verifier.checker.replay import check_bytes
from verifier.checker.workers import Workers
from verifier.model.errors import Failure

FOLDER = Path(__file__).parent.parent / "corpus" / "mixing"
SEEDS = {path.stem: path.read_bytes() for path in sorted((FOLDER / "seeds").glob("*.json"))}
BAD = json.loads((FOLDER / "bad.json").read_text("utf-8"))
BAND = "proof/bands/0"


class Verdict(NamedTuple):
    status: str
    message: str


def by_potts(data: bytes) -> Verdict:
    try:
        return Verdict("verified", check_bytes(data, "file", Workers(1)).finding.statement)
    except Failure as failure:
        return Verdict(failure.status, str(failure))


def by_standalone(data: bytes) -> Verdict:
    answer = standalone.check(data)
    return Verdict(answer["status"], answer["message"])


def locate(document: Any, path: str) -> tuple[Any, Any]:
    """The list or object that holds the end of a path like `proof/bands/0`, and the index or key."""
    key, _, rest = path.partition("/")
    step = int(key) if isinstance(document, list) else key
    return locate(document[step], rest) if rest else (document, step)


def edited(seed: str, changes: dict[str, Any]) -> bytes:
    """The seed with a new value at each path. None deletes, and the index past a list's end appends."""
    document = json.loads(SEEDS[seed])
    for path, value in json.loads(json.dumps(changes)).items():
        holder, key = locate(document, path)
        if value is None:
            del holder[key]
        elif key == len(holder):
            holder.append(value)
        else:
            holder[key] = value
    return json.dumps(document, separators=(",", ":")).encode()


def bad(name: str) -> bytes:
    """A case is a seed, with `set` applied and then `replace`, or else a `text`. A character is one byte."""
    case = BAD[name]
    if "text" in case:
        return case["text"].encode("latin-1")
    old, new = (text.encode("latin-1") for text in case.get("replace", ("", "")))
    return edited(case["seed"], case.get("set", {})).replace(old, new, 1)


if __name__ == "__main__":
    print(json.dumps({name: [by_potts(bad(name)), by_standalone(bad(name))] for name in BAD}))

"""Writing output: whole or not at all, and in the same bytes every time."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

from verifier.checker.document import FORMAT
from verifier.model.errors import Malformed

WIDTH = 400


def write_file(path: str | Path, data: bytes) -> None:
    """Replace the file in one step, so that a full disk or a kill leaves the old one as it was."""
    target = require_writable(path)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        try:
            with open(draft, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Malformed(f"{path}: cannot be written: {error.strerror}") from None


def require_writable(path: str | Path) -> Path:
    """The file that `path` names, with its folder made. Long jobs ask before they start."""
    try:
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not target.is_file():
            raise Malformed(f"{path}: cannot be written: not a regular file")
    except OSError as error:
        raise Malformed(f"{path}: cannot be written: {error.strerror}") from None
    if not os.access(target.parent, os.W_OK):
        raise Malformed(f"{path}: cannot be written: Permission denied")
    return target


def certificate_bytes(claim: dict[str, Any], proof: dict[str, Any], title: str = "") -> bytes:
    """The same claim and proof always give the same bytes."""
    document = {"format": FORMAT, **({"title": title} if title else {}), "claim": claim, "proof": proof}
    return (layout(document, 0) + "\n").encode()


def layout(value: Any, depth: int) -> str:
    """JSON with one state, lemma or witness to a line."""
    line = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    if not isinstance(value, dict | list) or depth > 4 or (depth and len(line) <= WIDTH):
        return line
    if isinstance(value, dict):
        parts = [f"{layout(key, 1)}: {layout(item, depth + 1)}" for key, item in value.items()]
    else:
        parts = [layout(item, depth + 1) for item in value]
    indent = "\n" + " " * depth
    return line[0] + ",".join(f"{indent} {part}" for part in parts) + indent + line[-1]

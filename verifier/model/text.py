"""Reading users' files."""

import re
from collections.abc import Iterator
from pathlib import Path

from verifier.model.errors import Malformed

MAX_BYTES = 64 << 20


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Malformed(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Malformed(f"{path}: a file may have at most {MAX_BYTES >> 20} MiB")
    return data


def decode(data: bytes, place: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Malformed(f"{place}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path), str(path))


def lines(text: str, place: str) -> Iterator[tuple[str, str]]:
    """Each line that says something, and its place. `#` draws cells, so `//` starts a comment, URLs apart."""
    for number, line in enumerate(text.splitlines(), 1):
        if content := re.split("(?<!:)//", line)[0].rstrip():
            yield f"{place}, line {number}", content

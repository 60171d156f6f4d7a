"""A journal of the prover's finished tasks. The search is deterministic, so replaying it resumes it."""

import hashlib
import io
import sqlite3
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from verifier.checker.workers import Workers
from verifier.model.errors import Malformed

Arrays = Sequence[np.ndarray]


@cache
def fingerprint() -> bytes:
    """Changes with any code that a task can run."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for folder in ("model", "checker", "prover"):
        for file in sorted((package / folder).glob("*.py")):
            digest.update(file.read_bytes())
    return digest.digest() + " ".join(map(version, ("numba", "numpy", "scipy"))).encode()


def flatten(value: Any) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, tuple):
        yield f"({len(value)}".encode()
        for item in value:
            yield from flatten(item)
    else:
        yield repr(value).encode()


class Journal:
    """An entry's key is a hash of the code, the function and its arguments, so no other can be mistaken for it."""

    def __init__(self, workers: Workers, path: Path | None = None) -> None:
        self.workers, self.path, self.code = workers, path, fingerprint()
        self.database: sqlite3.Connection | None = None

    def map(
        self, function: Callable[..., Arrays], tasks: Sequence[tuple[Any, ...]], *unkeyed: Any, label: str = ""
    ) -> list[Arrays]:
        """`unkeyed` arguments follow each task's own, and must not affect a result."""
        if self.path is None:
            return list(self.workers.map(function, [(*task, *unkeyed) for task in tasks], label))
        keys = [hashlib.sha256(b"\0".join([self.code, *flatten((function.__name__, task))])).digest() for task in tasks]
        found = {n: arrays for n, key in enumerate(keys) if (arrays := self._read(key)) is not None}
        missing = [n for n in range(len(tasks)) if n not in found]
        results = self.workers.map(function, [(*tasks[n], *unkeyed) for n in missing], label)
        for n, arrays in zip(missing, results, strict=True):
            found[n], data = arrays, io.BytesIO()
            np.savez(data, *arrays)
            self._execute("insert or replace into tasks values (?, ?)", keys[n], data.getvalue())
        return [found[n] for n in range(len(tasks))]

    def _read(self, key: bytes) -> Arrays | None:
        for (data,) in self._execute("select result from tasks where key = ?", key):
            with suppress(zipfile.BadZipFile, ValueError, EOFError, TypeError):  # a damaged entry is redone
                return list(np.load(io.BytesIO(data), allow_pickle=False).values())
        return None

    def _execute(self, statement: str, *values: bytes) -> list[Any]:
        try:
            if self.database is None:
                self.database = sqlite3.connect(str(self.path), isolation_level=None)
                self.database.executescript(
                    "pragma synchronous = off; create table if not exists tasks (key blob primary key, result blob)"
                )
            return self.database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise Malformed(f"{self.path}: cannot be used as a checkpoint: {error}") from None

    def discard(self) -> None:
        if self.database and self.path:
            self.database.close()
            self.database = None
            self.path.unlink(missing_ok=True)

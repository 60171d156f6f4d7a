"""Times a whole command, as a user meets it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak, summed over the command and its workers


def command(*words: object, **environment: str) -> Run:
    began, peak = time.perf_counter(), 0
    options = {"cwd": ROOT, "stdout": subprocess.DEVNULL, "env": os.environ | environment}
    with psutil.Popen(list(map(str, words)), **options) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
                process.wait(0.02 + (time.perf_counter() - began) / 50)
            except psutil.Error:
                continue
    if process.returncode:
        raise SystemExit(f"{words} ended with status {process.returncode}")
    return Run(time.perf_counter() - began, peak / 2**20)


def potts(*words: object) -> Run:
    return command(sys.executable, "-m", "verifier", *words, "--quiet")

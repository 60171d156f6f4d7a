"""Mutation testing: does some test fail for each of cosmic-ray's mutants of the trusted modules?

python -m benchmarks.experiments.mutation_testing LOG MODULE,MODULE… [options] [pytest's arguments]

The tests run once, to see which lines each reaches. Each mutant then lives in a copy of this process, and
meets the tests that reach its line; no file is changed. With NUMBA_DISABLE_JIT=1 the mutants are those of the
compiled kernels, and otherwise those of all other functions. LOG spares a second run the killed mutants, so
start a new one when a test is weakened or removed.
"""

import argparse
import gc
import json
import os
import signal
import sys
import time
from collections import Counter
from functools import partial
from importlib import import_module
from math import inf
from pathlib import Path

import coverage
import pytest
from _pytest.runner import runtestprotocol

from benchmarks.experiments.capped import capped
from benchmarks.experiments.code_mutants import Mutant, mutants

HARMLESS = {  # a mutant's name: its kind, and why no test can or need kill it
    name: verdict
    for path in Path(__file__).with_name("survivors").glob("*.json")
    for name, verdict in json.loads(path.read_text("utf-8")).items()
}


def forget() -> None:
    """A cached answer would hide a mutant, and the lines behind it."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("verifier.model", "verifier.checker")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def fails(item: pytest.Item) -> bool:
    item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # a traceback takes longer than most tests
    return any(report.failed for report in runtestprotocol(item, log=False))


def killer(mutant: Mutant, limits: dict[pytest.Item, float], budget: float) -> str:
    """The first test that fails. Each has its own limit on processor time, which load does not use up."""
    try:
        mutant.install()
    except Exception:
        return "crash"
    forget()
    began = time.process_time()
    for item, limit in limits.items():
        signal.setitimer(signal.ITIMER_PROF, limit)
        if fails(item):
            return item.nodeid
        if time.process_time() - began > budget:
            break
    return "survived"


def timed(item: pytest.Item) -> float:
    """Infinite if the test fails."""
    began = time.process_time()
    return inf if fails(item) else time.process_time() - began


class Experiment:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.log = options, options.log
        self.modules = [import_module(f"verifier.{name}") for name in options.modules.split(",")]
        lines = self.log.read_text("utf-8").splitlines() if self.log.exists() else []
        self.results: dict[str, str] = dict(map(json.loads, lines))
        self.seconds: dict[pytest.Item, float] = {}
        self.controlled: set[pytest.Item] = set()

    def note(self, item: pytest.Item, seconds: float) -> None:
        if seconds == inf:
            pytest.exit(f"{item.nodeid} fails without a mutant")
        self.seconds[item] = seconds

    def measure(self, items: list[pytest.Item]) -> coverage.CoverageData:
        tracer = coverage.Coverage(data_file=None, include=[module.__file__ for module in self.modules])
        tracer.start()
        for item in items:
            forget()
            tracer.switch_context(item.nodeid)
            self.note(item, timed(item))
        tracer.stop()
        return tracer.get_data()

    def control(self, items: list[pytest.Item]) -> None:
        """A failure counts only if the test passes in a copy of this process that has no mutant."""
        if items := [item for item in items if item not in self.controlled]:
            limit = 10 + 5 * sum(map(self.seconds.get, items))
            answer = capped(lambda: forget() or json.dumps(list(map(timed, items))), limit).answer
            for item, seconds in zip(items, json.loads(answer), strict=True):
                self.note(item, seconds)
            self.controlled.update(items)

    def attempt(self, mutant: Mutant, items: list[pytest.Item], kills: Counter) -> str:
        """Recent killers go first. Then the cases of different tests take turns, the quickest first."""
        turns, cost = Counter(), {}
        for item in sorted(items, key=self.seconds.get):
            turns[item.originalname] += 1
            turn = turns[item.originalname] ** 0.5
            cost[item] = self.seconds[item] * (1 / (1 + 20 * kills[item.nodeid]) if kills[item.nodeid] else turn)
        limits = {item: 2 + 5 * self.seconds[item] for item in sorted(items, key=cost.get)}
        answer = capped(partial(killer, mutant, limits, self.options.seconds), 60).answer
        self.control([item for item in items if item.nodeid == answer])
        kills[answer] += 1
        with self.log.open("a", encoding="utf-8") as log:
            print(json.dumps([mutant.name, answer], ensure_ascii=False), file=log)
        return answer

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        data, kernels = self.measure(session.items), os.environ.get("NUMBA_DISABLE_JIT") == "1"
        gc.freeze()
        self.control(session.items if self.options.seconds < inf else [])  # times them with the oracles' caches full
        print(f"\n{len(session.items)} tests in {sum(self.seconds.values()):.0f} s", flush=True)
        for module in self.modules:
            reached, kills, tally = data.contexts_by_lineno(module.__file__), Counter(), Counter()
            for mutant in mutants(module.__name__, kernels, self.options.wide):
                result, filed = self.results.get(mutant.name, "survived"), HARMLESS.get(mutant.name)
                if result == "survived" and (self.options.filed or not filed):
                    names = set(reached.get(mutant.line) or (x for n in mutant.lines for x in reached.get(n, ())))
                    items = [item for item in session.items if item.nodeid in names or not mutant.line]
                    result = self.attempt(mutant, items, kills)
                if filed and self.options.filed and result != "survived":
                    print(f"  filed as {filed[0]}, but {result}:", mutant.name, flush=True)
                result = filed[0] if filed else result
                tally["killed" if "::" in result else result] += 1
                if result == "survived":
                    print("  survived:", mutant.name, flush=True)
            print(f"{module.__name__}: {tally.total()} mutants, {dict(tally)}", flush=True)
            session.testsfailed += tally["survived"]
        return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("log", type=Path)
    parser.add_argument("modules")
    parser.add_argument("--wide", action="store_true", help="more operators, and constants and defaults too")
    parser.add_argument("--filed", action="store_true", help="also try the mutants that survivors/ lists")
    parser.add_argument("--seconds", type=float, default=inf, help="a mutant survives if it passes tests for this long")
    options, rest = parser.parse_known_args()
    quiet = ["-qs", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:logging"]
    sys.exit(pytest.main([*quiet, *rest], [Experiment(options)]))

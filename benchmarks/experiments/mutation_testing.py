"""Mutation testing: does some test fail for each of cosmic-ray's mutants of the trusted modules?

python -m benchmarks.experiments.mutation_testing LOG MODULE,MODULE… [pytest's arguments]

The tests run once, to see which lines each reaches. Each mutant then lives in a copy of this process, and
meets the tests that reach its line; no file is changed. With NUMBA_DISABLE_JIT=1 the mutants are those of the
compiled kernels, and otherwise those of all other functions. LOG spares a second run the killed mutants.
"""

import gc
import json
import os
import sys
import time
from collections import Counter
from functools import partial
from importlib import import_module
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
    return any(report.failed for report in runtestprotocol(item, log=False))


def killer(mutant: Mutant, items: list[pytest.Item]) -> str:
    mutant.install()
    forget()
    return next((item.nodeid for item in items if fails(item)), "survived")


class Experiment:
    def __init__(self, log: Path, modules: list[str]) -> None:
        self.log, self.modules = log, [import_module(f"verifier.{name}") for name in modules]
        lines = log.read_text("utf-8").splitlines() if log.exists() else []
        self.results: dict[str, str] = dict(map(json.loads, lines))

    def measure(self, items: list[pytest.Item]) -> coverage.CoverageData:
        tracer = coverage.Coverage(data_file=None, include=[module.__file__ for module in self.modules])
        tracer.start()
        self.seconds = {}
        for item in items:
            forget()
            tracer.switch_context(item.nodeid)
            began = time.process_time()
            if fails(item):
                pytest.exit(f"{item.nodeid} fails without a mutant")
            self.seconds[item] = time.process_time() - began
        tracer.stop()
        return tracer.get_data()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        data, kernels = self.measure(session.items), os.environ.get("NUMBA_DISABLE_JIT") == "1"
        print(f"\n{len(session.items)} tests in {sum(self.seconds.values()):.0f} s", flush=True)
        gc.freeze()
        for module in self.modules:
            reached, kills, tally = data.contexts_by_lineno(module.__file__), Counter(), Counter()
            for mutant in mutants(module.__name__, kernels):
                if self.results.get(mutant.name, "survived") == "survived" and mutant.name not in HARMLESS:
                    names = set(reached.get(mutant.line) or (x for n in mutant.lines for x in reached.get(n, ())))
                    items = [item for item in session.items if item.nodeid in names]
                    items.sort(key=lambda item: self.seconds[item] / (1 + 20 * kills[item.nodeid]))
                    limit = 1 + 2 * sum(map(self.seconds.get, items))
                    self.results[mutant.name] = answer = capped(partial(killer, mutant, items), limit).answer
                    kills[answer] += 1
                    with self.log.open("a", encoding="utf-8") as log:
                        print(json.dumps([mutant.name, answer], ensure_ascii=False), file=log)
                result = HARMLESS[mutant.name][0] if mutant.name in HARMLESS else self.results[mutant.name]
                tally["killed" if "::" in result else result] += 1
                if result == "survived":
                    print("  survived:", mutant.name, flush=True)
            print(f"{module.__name__}: {tally.total()} mutants, {dict(tally)}", flush=True)
            session.testsfailed += tally["survived"]
        return True


if __name__ == "__main__":
    experiment = Experiment(Path(sys.argv[1]), sys.argv[2].split(","))
    options = ["-qs", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:logging"]
    sys.exit(pytest.main([*options, *sys.argv[3:]], [experiment]))

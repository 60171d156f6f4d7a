"""`Workers` returns every result in order, starts processes only when they pay, and answers Ctrl-C once."""

import signal
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from operator import neg
from types import SimpleNamespace

import joblib
import pytest

from verifier.checker import workers as module
from verifier.checker.workers import Workers
from verifier.model.errors import Unfinished

TASKS, RESULTS = [(n,) for n in range(5)], [0, -1, -2, -3, -4]


@pytest.fixture
def pools(monkeypatch):
    """Stands in for joblib's processes, and lists each pool: its size, its tasks, and whether it hears Ctrl-C."""
    made, Parallel = [], joblib.Parallel

    def pool(count, **options):
        Parallel(count, **options)  # checks the options, and starts nothing

        def start(calls):
            calls = list(calls)
            made.append((count, len(calls), signal.getsignal(signal.SIGINT) != signal.SIG_IGN))
            return (function(*task) for function, task, _ in calls)

        return start

    monkeypatch.setattr(joblib, "Parallel", pool)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf
    yield made
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("count", "seconds", "tasks", "expected"),
    [
        (2, 0.01, 5, []),
        (1, 60, 5, []),
        (2, 60, 3, []),
        (2, 60, 4, [(2, 2, False)]),
        (None, 60, 5, [(-1, 3, False)]),
    ],
)
def test_processes_start_after_two_slow_tasks_if_two_more_are_left(count, seconds, tasks, expected, pools, monkeypatch):
    clock = iter(range(10**4, 10**5))
    monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: seconds * next(clock)))
    assert list(Workers(count).map(neg, TASKS[:tasks])) == RESULTS[:tasks]
    assert pools == expected


def test_interrupts_are_ignored_only_while_the_first_processes_start(pools):
    workers = Workers(2, spent=9.0)
    for _ in range(2):
        assert list(workers.map(neg, TASKS)) == RESULTS
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert pools == [(2, 5, False), (2, 5, True)]


def test_processes_can_be_started_from_a_thread(pools):
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, Workers(2, spent=9.0).map(neg, TASKS)).result() == RESULTS


def test_a_broken_pool_is_unfinished(pools):
    def broken(n):
        raise BrokenExecutor

    with pytest.raises(Unfinished, match="a worker was lost"):
        list(Workers(2, spent=9.0).map(broken, TASKS))


def test_progress_is_shown_for_labelled_work_alone():
    shown = []
    workers = Workers(1, progress=lambda results, *words: shown.append(words) or results)
    assert list(workers.map(neg, TASKS)) == list(workers.map(neg, TASKS, "checking")) == RESULTS
    assert shown == [(5, "checking")]


def test_no_result_is_handed_on_after_the_deadline():
    with pytest.raises(Unfinished, match="time limit"):
        next(Workers(1, deadline=0).map(neg, TASKS))

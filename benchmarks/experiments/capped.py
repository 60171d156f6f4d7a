"""Runs a function in a copy of this process, under caps on memory and processor time."""

import os
import resource
import signal
import traceback
from collections.abc import Callable
from typing import NamedTuple


class Outcome(NamedTuple):
    answer: str
    seconds: float  # of processor time
    megabytes: float  # resident, at the peak


def capped(function: Callable[[], str], seconds: float, gigabytes: int = 4) -> Outcome:
    """The answer is "timeout" or "crash" if the function gave none."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30,) * 2)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            os.write(sink, function().encode())
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(sink)
    with open(source, encoding="utf-8") as pipe:
        answer = pipe.read()
    _, status, usage = os.wait4(child, 0)
    ending = "timeout" if os.waitstatus_to_exitcode(status) == -signal.SIGPROF else "crash"
    return Outcome(answer or ending, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

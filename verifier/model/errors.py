"""The three ways in which a job can end without a theorem."""

from typing import Any


class Failure(Exception):
    """`details` are JSON values that go with the message."""

    status: str
    exit_code: int

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class Rejected(Failure):
    """The certificate does not prove its claim, or the search found no proof."""

    status, exit_code = "rejected", 1


class Malformed(Failure):
    """The input cannot be read, or is past a stated limit. The message names the place and the cause."""

    status, exit_code = "malformed", 2


class Unfinished(Failure):
    """A time limit, an interrupt or a lost worker stopped the job."""

    status, exit_code = "unfinished", 3

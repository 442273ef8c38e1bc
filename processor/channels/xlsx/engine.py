"""Opening a file with excelize, which is imported only when it is needed."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from threading import RLock
from typing import Any, TypeVar

from processor.forms.grid.book import BookError
from processor.guard import Guard, TooMuch

R = TypeVar("R")

_one_at_a_time = RLock()  # its table of open files is not safe between threads


class Uneditable(BookError):
    """excelize cannot make sense of something in a file."""


@contextmanager
def opened(file: bytes | None) -> Iterator[Any]:
    """With no file, a new workbook."""
    import excelize

    with _one_at_a_time:
        try:
            with closing(excelize.open_reader(file) if file else excelize.new_file()) as workbook:
                yield workbook
        except RuntimeError as error:
            raise Uneditable(f"it cannot be edited: {error}.") from error


def safely(job: Callable[..., R], *args: object, seconds: float = 60) -> R:
    """For a file with someone's own tabs. On some that are odd, excelize brings down the process, or never ends."""
    try:
        with _one_at_a_time:
            return _guard(os.getpid()).run(job, *args, seconds=seconds)
    except TooMuch:
        raise Uneditable("something in it cannot be edited.") from None


@cache
def _guard(pid: int) -> Guard:
    """One for each process. excelize hangs in a fork."""
    return Guard(afresh=True)

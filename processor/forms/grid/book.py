"""The interface that both back ends fit, and the one way to edit a workbook."""

from collections.abc import Callable
from typing import Protocol

from processor.forms.grid.contents import Contents
from processor.forms.grid.plan import Plan
from processor.problems import MISTAKE, Problem

Planner = Callable[[Contents], Plan | None]  # None: nothing needs changing


class BookError(Exception):
    """A workbook cannot be read or written. The message says how to mend that."""

    def __init__(self, text: str, tab: str = "", cell: str = "", kind: str = MISTAKE) -> None:
        super().__init__(text, tab, cell, kind)
        self.text, self.tab, self.cell, self.kind = text, tab, cell, kind

    def problem(self, file: str) -> Problem:
        return Problem(self.text, file, self.tab, self.cell, self.kind)


class Unsettled(BookError):
    """A write may or may not have happened, or someone changed the workbook first. Read it again."""


class Book(Protocol):
    label: str  # what to call it in a message
    link: str  # where players open it, if it is online
    warnings: list[str]  # of what was done to it

    def read(self) -> Contents | None:
        """None if there is nothing there yet."""

    def write(self, contents: Contents, plan: Plan) -> bytes | None:
        """Apply a plan made from these contents, all or nothing. Returns the new file, if it is one."""


def edit(book: Book, planner: Planner, as_read: Contents | None = None, attempts: int = 4) -> bytes | None:
    """Plans are made from what the workbook holds, so an edit that is repeated adds nothing twice.

    `as_read` saves reading it again. If it has changed since, the back end finds that out.
    """
    contents = as_read or book.read() or Contents()
    if not (plan := planner(contents)):
        return contents.file
    try:
        return book.write(contents, plan)
    except Unsettled:
        if attempts == 1:
            raise
        return edit(book, planner, None, attempts - 1)

"""Standing orders: the lines that a faction carries from one week to the next."""

import re
from collections.abc import Callable

from processor.campaign.records import Seat, Submission
from processor.rules.names import fold
from processor.rules.votes import balloted
from processor.sheets.contents import Cell
from processor.sheets.marks import NUMBERS, beyond, is_vote, mark, subject, without_votes
from processor.sheets.table import Row

Values = dict[str, Cell]


def next_seat(voters: tuple[str, ...], before: Seat | None, sent: Submission | None) -> Seat:
    """`before` is the faction's last seat, and `sent` what it wrote there, if it played that week."""
    carried = before.carried if before else []
    if sent and before:
        # With no vote to pass, a line that was voted down would run. A spokesperson's line had their Yes.
        lines = [line for line in sent.lines if line.repeat and (balloted(voters) or line.verdict != "outvoted")]
        spoke = dict.fromkeys(before.voters, "Yes") if len(before.voters) == 1 else {}
        carried = [line.cells | spoke | line.votes for line in lines]
    columns = {fold(voter): voter for voter in balloted(voters)}
    renamed = [
        {columns.get(fold(at), "") if is_vote(at) else at: text for at, text in line.items()} for line in carried
    ]
    return Seat(voters, [{at: text for at, text in line.items() if at} for line in renamed])


def as_cells(line: dict[str, str]) -> Values:
    """Stored text as it goes back into a sheet, with numbers as numbers."""
    numbers = {at for at, text in line.items() if at in NUMBERS and re.fullmatch(r"\d{1,13}(\.\d\d?)?", text)}
    return {at: float(text) if at in numbers else text for at, text in line.items()}


class Carry:
    """What a tab needs, so that it holds the seat's standing orders. `had` marks those that Bourse put in it before.

    They differ in a new tab, and after a re-run. A line that a player has since edited or deleted is left so.
    """

    def __init__(self, rows: list[Row], had: list[str], seat: Seat) -> None:
        self.marks = list(had)  # of what Bourse will have put in the tab, from the top
        self.refills: list[tuple[Row, Values]] = []  # with no values, the row is cleared
        self.additions: list[Values] = []
        wanted = [as_cells(line) for line in seat.carried]
        due = beyond(wanted, had, mark)
        withdrawn = beyond(had, map(mark, wanted), str)
        for alike in (without_votes, subject, None):
            withdrawn = [old for old in withdrawn if not self._replace(old, rows, due, alike)]
        typed = [without_votes(each) for each in beyond((mark(row.values) for row in rows), had, str)] if due else []
        self.marks += map(mark, due)
        self.additions = beyond(due, typed, lambda values: without_votes(mark(values)))

    def _replace(self, old: str, rows: list[Row], due: list[Values], alike: Callable[[str], str] | None) -> bool:
        """Put a due line that is like the old one in its place. With no `alike`, put nothing there."""
        new = next((values for values in due if alike(mark(values)) == alike(old)), None) if alike else {}
        if new is None:
            return False
        place = self.marks.index(old)
        self.marks[place : place + 1] = [mark(new)] if new else []
        if new:
            due.remove(new)
        untouched = (
            row for row in rows if mark(row.values) == old and all(row is not done for done, _ in self.refills)
        )
        self.refills += [(row, new) for row in [next(untouched, None)] if row]
        return True

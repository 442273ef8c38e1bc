"""Telling a faction who changed what in its order book."""

from datetime import datetime

from processor.campaign.records import Delegate, FactionWeek
from processor.campaign.team import Team, vote_column
from processor.forms.grid.pages import Given, Page
from processor.forms.grid.plan import TabPlan
from processor.orderbook.changes import Update
from processor.orderbook.history import steps

_CHANNELS = {
    "standing": "Standing order",
    "home": "Home workbook",
    "copy": "A copy of the home workbook",
    "workbook": "Their workbook",
    "reply": "Their reply",
    "entered": "Entered by the GM",
    "bourse": "",
}

_SHARED = ("home", "copy")  # the channels through which one can act for another


def history_tab(week: int, team: Team) -> TabPlan:
    page = Page("History", "Who changed what in your order book", 7, 23, 16, 26, 7, 64)
    rows: list[list[Given]] = []
    for number, book in sorted(team.books.items(), reverse=True):
        if number >= week - 1:
            for step in steps(book.log):
                update, line = step.update, (step.number, "left") if step.number else None
                who = team.delegates[update.delegate].name if update.delegate else ""
                rows.append([(number, "left"), _when(update), who, _CHANNELS[update.channel], line, step.text])
    page.table(["Week", "When", "Who", "How", "Line", "What"], rows, "Nothing has been written yet.", freeze=True)
    return page.plan


def _when(update: Update) -> str:
    if update.channel == "standing":
        return "As the week opened"
    return f"{datetime.fromtimestamp(update.written or update.taken).astimezone():%Y-%m-%d %H:%M %Z}"


def done_in_their_name(book: FactionWeek, delegate: Delegate) -> list[str]:
    """Votes and withdrawals that were made for a delegate in the home workbook."""
    if all(update.channel not in _SHARED for update in book.log):
        return []
    column = vote_column(delegate, book.voters)
    return [
        step.text
        for step in steps(book.log)
        if step.update.channel in _SHARED
        and step.update.series != f"delegate {delegate.id}"
        and ((column and step.voter == column) or delegate.id in step.authors)
    ]

"""Telling a faction who changed what in its order book."""

from collections import defaultdict
from datetime import datetime

from processor.campaign.records import FactionWeek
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
    "played": "Played by Bourse",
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


def done_in_others_names(team: Team, book: FactionWeek) -> dict[str, list[int]]:
    """The votes and withdrawals that were made for each delegate in the home workbook, by their places in `steps`."""
    found = defaultdict[str, list[int]](list)
    if any(update.channel in _SHARED for update in book.log):
        columns = {each.id: vote_column(each, book.voters) for each in team.present}
        for at, step in enumerate(steps(book.log, worded=lambda cells: "")):
            for id, column in columns.items() if step.update.channel in _SHARED else ():
                if step.update.series != f"delegate {id}" and ((column and step.voter == column) or id in step.authors):
                    found[id].append(at)
    return found

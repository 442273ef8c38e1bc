"""The hidden tab by which Bourse knows a workbook: whose it is, and what Bourse put in it."""

import re
from contextlib import suppress

import msgspec
from msgspec import Struct

from processor.rules.names import fold
from processor.sheets.cells import shown
from processor.sheets.contents import Contents, Tab
from processor.sheets.plan import ColumnPlan, TabPlan

NAME = "Bourse"


class Issue(Struct, omit_defaults=True):
    """One week's tabs, as Bourse last left them."""

    carried: list[str] = []  # the marks of the lines that Bourse put there
    scenes: bool = False  # there is a Scenes tab too
    written_in: bool = False  # people had changed the orders, so going back to these is a change too
    lines: str = ""  # a digest of the orders that it held
    echoes: list[str] = []  # its votes and coins, which a copy made from it only repeats
    round: int = 0  # higher for those that were seen later
    merged: bool = False  # they were gathered from every copy


class Stamp(Struct):
    token: str = ""
    edition: str = ""  # changes whenever the written-back tabs would
    pages: list[str] = []  # the tabs that are Bourse's to replace
    own: list[str] = []  # fingerprints of people's own tabs when the week opened
    weeks: dict[int, Issue] = {}

    def owns(self, tab: Tab) -> bool:
        return fold(tab.name) in map(fold, [*self.pages, NAME])

    def issue(self, week: int) -> Issue:
        return self.weeks.get(week) or Issue()


_PIECE = 30_000  # a cell holds 32,767 characters


def read_stamp(contents: Contents) -> Stamp:
    stamp, tab = Stamp(), contents.tab(NAME)
    for row in tab.rows.values() if tab else ():
        label, value = shown(row.get(0)), "".join(shown(row[at]) for at in sorted(row) if at)
        if label == "Token":
            stamp.token = value
        elif label == "Edition":
            stamp.edition = value
        elif label == "Pages":
            stamp.pages = value.split("; ")
        elif label == "Own tabs":
            stamp.own = value.split()
        elif week := re.fullmatch(r"Week ([0-9]{1,6})", label):
            with suppress(msgspec.MsgspecError):
                stamp.weeks[int(week[1])] = msgspec.json.decode(value, type=Issue)
    return stamp


def stamp_tab(stamp: Stamp) -> TabPlan:
    rows = [
        ("Leave this tab as it is", "It tells Bourse whose workbook this is. Share it only within your faction."),
        ("Token", stamp.token),
        ("Edition", stamp.edition),
        ("Pages", "; ".join(stamp.pages)),
        ("Own tabs", " ".join(stamp.own)),
        *((f"Week {week}", msgspec.json.encode(issue).decode()) for week, issue in sorted(stamp.weeks.items())),
    ]
    tab = TabPlan(NAME, columns={0: ColumnPlan(24), 1: ColumnPlan(70)}, output=True, hidden=True)
    for row, (label, text) in enumerate(rows):
        pieces = [label, *(text[start : start + _PIECE] for start in range(0, len(text), _PIECE))]
        tab.cells |= {(row, column): (piece, "") for column, piece in enumerate(pieces)}
    return tab

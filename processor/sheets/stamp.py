"""The hidden tab by which Bourse knows a workbook: whose it is, and which weeks it was issued for."""

import re

from msgspec import Struct

from processor.rules.names import fold
from processor.sheets.cells import shown
from processor.sheets.contents import Contents, Tab
from processor.sheets.plan import ColumnPlan, TabPlan

NAME = "Bourse"
SCENES = "scenes"  # among a week's marks, says that it has a Scenes tab too


class Stamp(Struct):
    token: str = ""
    edition: str = ""  # changes whenever the written-back tabs would
    pages: list[str] = []  # the tabs that are Bourse's to replace
    weeks: dict[int, list[str]] = {}  # for each week's tab, the marks of the lines carried into it

    def owns(self, tab: Tab) -> bool:
        return fold(tab.name) in map(fold, [*self.pages, NAME])

    def carried(self, week: int) -> list[str]:
        return [mark for mark in self.weeks.get(week, ()) if mark != SCENES]


def read_stamp(contents: Contents) -> Stamp:
    stamp, tab = Stamp(), contents.tab(NAME)
    for row in tab.rows.values() if tab else ():
        label, value = shown(row.get(0)), shown(row.get(1))
        if label == "Token":
            stamp.token = value
        elif label == "Edition":
            stamp.edition = value
        elif label == "Pages":
            stamp.pages = value.split("; ")
        elif week := re.fullmatch(r"Week ([0-9]{1,6})", label):
            stamp.weeks[int(week[1])] = value.split()[1:]
    return stamp


def stamp_tab(stamp: Stamp) -> TabPlan:
    rows = [
        ("Leave this tab as it is", "It tells Bourse whose workbook this is. Share it only within your faction."),
        ("Token", stamp.token),
        ("Edition", stamp.edition),
        ("Pages", "; ".join(stamp.pages)),
        *((f"Week {week}", " ".join(["issued:", *marks])) for week, marks in sorted(stamp.weeks.items())),
    ]
    tab = TabPlan(NAME, columns={0: ColumnPlan(24), 1: ColumnPlan(70)}, output=True, hidden=True)
    tab.cells = {(row, column): (text, "") for row, pair in enumerate(rows) for column, text in enumerate(pair)}
    return tab

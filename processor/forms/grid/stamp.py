"""The hidden tab by which Bourse knows a workbook."""

import re

from msgspec import Struct

from processor.forms.grid.contents import Cell, Contents, Tab, digest, shown
from processor.forms.grid.plan import ColumnPlan, TabPlan
from processor.rules.names import fold

NAME = "Bourse"


class Stamp(Struct):
    token: str = ""  # names the database's record of whom it was issued to, and with what
    version: str = ""  # changes whenever the pages would
    pages: list[str] = []  # the tabs that are Bourse's to replace
    own: list[str] = []  # fingerprints of people's own tabs, as it was issued
    weeks: dict[int, int | None] = {}  # those that it has tabs for; with a number, a tab shows only so many updates
    work: str = ""  # of a home file: changes whenever Bourse finds that it has someone's new work in it
    edited: str = ""  # of the GM's: the last of the edits that Bourse has made in its rows
    titles: list[str] = []  # a digest of each page's first cell
    hidden: list[str] = []  # the pages that Bourse hid, and so may show again

    def has_page(self, name: str) -> bool:
        return any(page.endswith(name) for page in self.pages)

    def owns(self, tab: Tab) -> bool:
        """Someone may have deleted a page, and given its name to a tab of their own."""
        if fold(tab.name) not in map(fold, [*self.pages, NAME]):
            return False
        title = tab.rows and dict(zip(map(fold, self.pages), self.titles, strict=False)).get(fold(tab.name))
        return not title or title == title_of(tab.get(0, 0))


def title_of(cell: Cell | None) -> str:
    return digest([fold(shown(cell))])[:6]


def read_stamp(contents: Contents) -> Stamp:
    stamp, tab = Stamp(), contents.tab(NAME)
    if not tab:
        return stamp
    for row in tab.rows.values():
        label, value = shown(row.get(0)), shown(row.get(1))
        if label == "Token":
            stamp.token = value
        elif label == "Version":
            stamp.version = value
        elif label == "Pages":
            stamp.pages = value.split("; ")
        elif label == "Own tabs":
            stamp.own = value.split()
        elif label == "Titles":
            stamp.titles = value.split()
        elif label == "Hidden":
            stamp.hidden = value.split("; ")
        elif label == "Work":
            stamp.work = value
        elif label == "Edited":
            stamp.edited = value
        elif week := re.fullmatch(r"Week ([0-9]{1,6})", label):
            stamp.weeks[int(week[1])] = int(value) if re.fullmatch(r"[0-9]{1,9}", value) else None
    return stamp


def stamp_tab(stamp: Stamp) -> TabPlan:
    rows = [
        ("Leave this tab as it is", "It tells Bourse whose workbook this is. Whoever has it can write your orders."),
        ("Token", stamp.token),
        ("Version", stamp.version),
        ("Pages", "; ".join(stamp.pages)),
        ("Own tabs", " ".join(stamp.own)),
        *((f"Week {week}", "" if updates is None else str(updates)) for week, updates in sorted(stamp.weeks.items())),
    ]
    rows += [("Titles", " ".join(stamp.titles)), ("Hidden", "; ".join(stamp.hidden))]
    if stamp.work:
        rows.append(("Work", stamp.work))
    if stamp.edited:
        rows.append(("Edited", stamp.edited))
    cells = {(row, at): (text, "") for row, texts in enumerate(rows) for at, text in enumerate(texts) if text}
    return TabPlan(NAME, dict(cells), columns={0: ColumnPlan(24), 1: ColumnPlan(70)}, output=True, hidden=True)

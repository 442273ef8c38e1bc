"""Bringing what was typed in returned copies into a faction's own workbook."""

from collections.abc import Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from processor.rules.names import fold
from processor.sheets.contents import Contents, Tab
from processor.sheets.lines import week_of
from processor.sheets.stamp import Issue, Stamp, read_stamp
from processor.turn.sitting import Sitting


class Borrowed(Struct):
    tabs: dict[str, Tab] = {}  # by folded name
    weeks: dict[int, Issue] = {}  # how the weekly ones among them were issued
    names: dict[str, str] = {}  # defined names, which their formulas may use


def own_tabs(contents: Contents, stamp: Stamp) -> list[Tab]:
    return [tab for tab in contents.tabs if not (stamp.owns(tab) or week_of(tab) in stamp.weeks)]


def borrow(sitting: Sitting, home: Contents, copies: Sequence[Contents]) -> Borrowed:
    """`copies` are those that the week just run was read from, best first."""
    borrowed, versions = Borrowed(), dict[str, dict[str, Tab]]()
    for copy in (*copies, home) if copies else ():
        stamp = read_stamp(copy)
        for tab in copy.tabs:
            week = week_of(tab) or 0
            wanted = week == sitting.week - 1 or (week >= sitting.oldest_week and not home.tab(tab.name))
            if wanted and week in stamp.weeks:
                borrowed.tabs.setdefault(fold(tab.name), tab)
                borrowed.weeks.setdefault(week, stamp.weeks[week])
        for tab in own_tabs(copy, stamp):
            if tab.fingerprint() not in stamp.own or not home.tabs:
                versions.setdefault(fold(tab.name), {}).setdefault(tab.fingerprint(), tab)
        borrowed.names = copy.names | borrowed.names
    for first, *others in (list(tabs.values()) for tabs in versions.values()):
        borrowed.tabs[fold(first.name)] = first
        for tab in others:  # two people changed one tab in different ways, so both are kept
            names = (f"{tab.name[:25]} ({number})" for number in count(2))
            name = next(name for name in names if not (home.tab(name) or fold(name) in versions | borrowed.tabs))
            borrowed.tabs[fold(name)] = replace(tab, name=name, tables=[])
    borrowed.tabs = {at: replace(tab, name=(home.tab(tab.name) or tab).name) for at, tab in borrowed.tabs.items()}
    return borrowed

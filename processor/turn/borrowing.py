"""Bringing what was typed in returned copies into a faction's own workbook."""

from collections.abc import Sequence
from itertools import chain, count

from msgspec import Struct
from msgspec.structs import replace

from processor.rules.names import fold
from processor.sheets.contents import Contents, Tab
from processor.sheets.lines import orders_tab, week_of
from processor.sheets.stamp import Issue, Stamp, read_stamp
from processor.turn.sitting import Sitting


class Borrowed(Struct):
    tabs: dict[str, Tab] = {}  # by folded name
    weeks: dict[int, Issue] = {}  # how the weekly ones among them were issued
    names: dict[str, str] = {}  # defined names, which their formulas may use


def own_tabs(contents: Contents, stamp: Stamp) -> list[Tab]:
    return [tab for tab in contents.tabs if not (stamp.owns(tab) or week_of(tab) in stamp.weeks)]


def borrow(
    sitting: Sitting, home: Contents, copies: Sequence[Contents], stale: Sequence[Contents], keep_orders: bool
) -> Borrowed:
    """`copies` are those that the week just run was read from, best first, and `stale` are from earlier weeks.

    With `keep_orders`, the home's own tab for that week is kept beside the one that ran.
    """
    borrowed = Borrowed()
    spare = [tab for copy in stale for tab in _changed_tabs(copy)]  # these replace nothing
    for copy in (*copies, home) if copies else ():
        stamp = read_stamp(copy)
        for tab in copy.tabs:
            week = week_of(tab) or 0
            wanted = week == sitting.week - 1 or (week >= sitting.oldest_week and not home.tab(tab.name))
            if wanted and week in stamp.weeks:
                borrowed.tabs.setdefault(fold(tab.name), tab)
                borrowed.weeks.setdefault(week, stamp.weeks[week])
        for tab in _changed_tabs(copy) if home.tabs else own_tabs(copy, stamp):
            if borrowed.tabs.setdefault(fold(tab.name), tab) is not tab:
                spare.append(tab)
        borrowed.names = copy.names | borrowed.names
    if keep_orders and (displaced := home.tab(orders_tab(sitting.week - 1))):
        spare.append(replace(displaced, name=f"Not run in week {sitting.week - 1}"))
    _add_beside(spare, borrowed, home)
    borrowed.tabs = {at: replace(tab, name=(home.tab(tab.name) or tab).name) for at, tab in borrowed.tabs.items()}
    return borrowed


def _changed_tabs(copy: Contents) -> list[Tab]:
    stamp = read_stamp(copy)
    return [tab for tab in own_tabs(copy, stamp) if tab.fingerprint() not in stamp.own]


def _add_beside(spare: list[Tab], borrowed: Borrowed, home: Contents) -> None:
    """Each gets a name that is free, unless the workbook will hold the same thing anyway."""
    for tab in spare:
        held = {fold(each.name): each for each in own_tabs(home, read_stamp(home))} | borrowed.tabs
        if all(tab.fingerprint() != each.fingerprint() for each in held.values()):
            names = chain([tab.name], (f"{tab.name[:25]} ({number})" for number in count(2)))
            name = next(name for name in names if not (home.tab(name) or fold(name) in held))
            borrowed.tabs[fold(name)] = replace(tab, name=name, tables=[])

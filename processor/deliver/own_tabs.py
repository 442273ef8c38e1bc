"""Bringing people's own tabs from copies of a home workbook into it."""

from itertools import chain, count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from processor.forms.weekly_tabs import week_of
from processor.intake.workbooks import own_tabs
from processor.rules.names import fold
from processor.workbooks.contents import Contents, Tab
from processor.workbooks.stamp import read_stamp
from processor.workbooks.xlsx.read import read_file, with_looks


class Borrowed(Struct):
    tabs: dict[str, Tab] = {}  # by folded name
    names: dict[str, str] = {}  # defined names, which their formulas may use


def borrow(home: Contents, copies: list[Path]) -> Borrowed:
    """A changed tab replaces the version that it was made from. If that has changed too, both are kept."""
    borrowed = Borrowed()
    held = {fold(tab.name): tab for tab in own_tabs(home, read_stamp(home))}
    for path in filter(Path.is_file, copies):
        copy = with_looks(read_file(path.read_bytes()))
        stamp = read_stamp(copy)
        for tab in own_tabs(copy, stamp):
            unchanged = tab.fingerprint() in stamp.own and not home.blank
            if unchanged or week_of(tab) or any(tab.fingerprint() == each.fingerprint() for each in held.values()):
                continue
            ours = held.get(fold(tab.name))
            name = ours.name if ours else tab.name
            if ours and ours.fingerprint() not in stamp.own:
                names = chain([tab.name], (f"{tab.name[:25]} ({number})" for number in count(2)))
                name = next(name for name in names if not (home.tab(name) or fold(name) in held))
            taken = {table["name"] for at, each in held.items() if at != fold(name) for _, table in each.tables}
            tables = [table for table in tab.tables if table[1]["name"] not in taken]
            held[fold(name)] = borrowed.tabs[fold(name)] = replace(tab, name=name, tables=tables)
        borrowed.names |= copy.names
    return borrowed

"""Bringing people's own work from copies of a home workbook into it."""

from itertools import count

from msgspec.structs import replace

from processor.forms.weekly_tabs import week_of
from processor.intake.workbooks import own_tabs
from processor.rules.names import fold
from processor.workbooks.contents import Contents, Tab
from processor.workbooks.stamp import read_stamp
from processor.workbooks.xlsx.details import with_details
from processor.workbooks.xlsx.package import Package


def later_version(home: Contents, copies: list[Contents]) -> Contents | None:
    """A copy that was made from the home file as it still is, and so can take its place with all that it has."""
    if home.file is None or home.saved:
        return None
    token, has_macros = read_stamp(home).token, Package(home.file).has_macros
    alike = (copy for copy in reversed(copies) if read_stamp(copy).token == token and copy.saved)
    return next((copy for copy in alike if copy.file and Package(copy.file).has_macros == has_macros), None)


def borrow(home: Contents, copies: list[Contents]) -> dict[str, Tab]:
    """By folded name. A changed tab replaces the version that it was made from. If that has changed too, both stay."""
    borrowed: dict[str, Tab] = {}
    held = {fold(tab.name): tab for tab in own_tabs(home, read_stamp(home))}
    prints = {name: tab.fingerprint() for name, tab in held.items()}
    for copy in copies:
        stamp = read_stamp(copy)
        known = {*prints.values(), *(() if home.blank else stamp.own)}
        changed = {
            tab.name: tab for tab in own_tabs(copy, stamp) if not week_of(tab) and tab.fingerprint() not in known
        }
        for tab in with_details(copy, list(changed.values())):
            ours = held.get(fold(tab.name))
            name = ours.name if ours else tab.name[:31]
            if ours and prints[fold(name)] not in stamp.own:
                names = (f"{tab.name[:25]} ({number})" for number in count(2))
                name = next(name for name in names if not (home.tab(name) or fold(name) in held))
            held[fold(name)] = borrowed[fold(name)] = replace(tab, name=name)
            prints[fold(name)] = changed[tab.name].fingerprint()
    return borrowed

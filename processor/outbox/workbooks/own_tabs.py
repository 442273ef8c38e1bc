"""Bringing people's own work from copies of a home workbook into it."""

from itertools import count

from msgspec.structs import replace

from processor.campaign.copies import own_tabs, own_tabs_changed
from processor.channels.xlsx.copying import with_details
from processor.channels.xlsx.package import Package
from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.stamp import read_stamp
from processor.forms.weekly_tabs import week_of
from processor.rules.names import fold

_MOST_BORROWED = 250_000  # rows down to the last, and each row's cells up to its last
_OBJECTS = ("xl/charts/chart", "xl/media/", "xl/drawings/drawing", "xl/vbaProject")


def has_new_work(contents: Contents) -> bool:
    """Whether someone has saved it since Bourse did. Not every program dates a file, so tabs are compared too."""
    return bool(contents.saved) or own_tabs_changed(contents, read_stamp(contents))


def can_replace(copy: Contents, home: Contents) -> bool:
    """Whether a copy of the home file began with all the work that people have in it, and has added some."""
    if not (home.file and copy.file) or has_new_work(home) or not has_new_work(copy):
        return False
    ours, theirs = read_stamp(home), read_stamp(copy)
    alike = ours.weeks.keys() == theirs.weeks.keys() and Package(home.file).has_macros == Package(copy.file).has_macros
    return alike and bool(ours.work) and ours.work == theirs.work


def has_more_than_cells(copy: Contents, home: Contents) -> bool:
    """Whether it has what cannot be borrowed: a chart, a picture, macros, or a tab that is empty or too large."""
    tabs = own_tabs(copy, read_stamp(copy))
    left_out = any(_is_too_large(tab) or not (tab.rows or home.tab(tab.name)) for tab in tabs)
    return left_out or bool(_objects(copy) - _objects(home))


def _is_too_large(tab: Tab) -> bool:
    return bool(tab.unread) or max(tab.rows, default=0) + sum(map(max, tab.rows.values())) > _MOST_BORROWED


def _objects(contents: Contents) -> set[bytes]:
    if not contents.file:
        return set()
    package = Package(contents.file)
    return {package.read(name) for name in package.names if name.startswith(_OBJECTS)}


def _renames_a_table_column(tab: Tab, held: Tab) -> bool:
    """Only its cells would be copied, and Excel offers to repair a table that they do not match."""
    return any(tab.get(*place) != held.get(*place) for place in held.table_headers)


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
        for tab in with_details(copy, [tab for tab in changed.values() if not _is_too_large(tab)]):
            ours = held.get(fold(tab.name))
            name = ours.name if ours else tab.name[:31]
            if ours and (prints[fold(name)] not in stamp.own or _renames_a_table_column(tab, ours)):
                names = (f"{tab.name[:25]} ({number})" for number in count(2))
                name = next(name for name in names if not (home.tab(name) or fold(name) in held))
            held[fold(name)] = borrowed[fold(name)] = replace(tab, name=name)
            prints[fold(name)] = changed[tab.name].fingerprint()
    return borrowed

"""Fitting planned tabs to a workbook that may hold tabs of someone's own."""

from collections.abc import Mapping

from msgspec.structs import replace

from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.plan import Plan, TabPlan
from processor.forms.grid.stamp import Stamp, read_stamp, stamp_tab, title_of
from processor.rules.names import fold


def page_name(contents: Contents, before: Stamp, borrowed: Mapping[str, Tab], name: str) -> str:
    """A page gives way to a tab of someone's own that has its name."""
    held = contents.tab(name)
    theirs = fold(name) in borrowed or (held and (held.rows or held.unread) and not before.owns(held))
    return f"Bourse_{name}" if theirs and not name.startswith("Bourse_") else name


def bind(contents: Contents, tabs: list[TabPlan], borrowed: Mapping[str, Tab], stamp: Stamp) -> Plan:
    """`borrowed` has tabs from other copies, by folded name.

    Pages that are no longer wanted go, and so does a new Sheet's blank first tab.
    """
    before = read_stamp(contents)
    for tab in tabs:
        if tab.output:
            tab.name = page_name(contents, before, borrowed, tab.name)
            tab.hidden = tab.hidden if tab.hidden or tab.name in before.hidden else None
    hidden = [tab.name for tab in tabs if tab.output and tab.hidden]
    titles = {tab.name: title_of(tab.cells.get((0, 0), (None, ""))[0]) for tab in tabs if tab.output}
    tabs = [*tabs, stamp_tab(replace(stamp, pages=list(titles), titles=list(titles.values()), hidden=hidden))]
    planned = {fold(tab.name) for tab in tabs}
    copied = [TabPlan(tab.name, hidden=tab.hidden) for name, tab in borrowed.items() if name not in planned]
    for tab in tabs + copied:
        source, held = borrowed.get(fold(tab.name)), contents.tab(tab.name)
        tab.name = held.name if held else tab.name
        tab.source = source if source and not (held and held.rows is source.rows) else None
    unwanted = [tab.name for tab in contents.tabs if contents.blank or before.owns(tab)]
    remove = [name for name in unwanted if fold(name) not in planned | borrowed.keys()]
    is_new = any(not contents.tab(tab.name) for tab in tabs)
    return Plan(tabs + copied, remove, arrange=is_new, token=stamp.token)

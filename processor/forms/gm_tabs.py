"""The input tabs of the GM's workbook: what each is called there, and which columns it has."""

from itertools import islice

from msgspec.structs import replace

from processor.forms.grid.contents import Contents, Tab, shown
from processor.forms.schema import GM_TABS, Column
from processor.rules.catalogue import Catalogue
from processor.rules.names import fold

_MOST_ON_A_TRACK = 1_000_000


def tab_name(contents: Contents, name: str) -> str:
    """A tab that a later release added gives way to one of the GM's own that had its name already."""
    if not GM_TABS[name].added:
        return name
    held = contents.tab(name)
    is_theirs = contents.tab(f"Bourse_{name}") or (held and held.rows and not _is_ours(held, name))
    return f"Bourse_{name}" if is_theirs else name


def _is_ours(tab: Tab, name: str) -> bool:
    headers = {fold(column.header) for column in GM_TABS[name].columns}
    for row in islice(tab.rows.values(), 200):
        titles = {fold(shown(cell)) for cell in row.values()}
        if (
            shown(row.get(0)).startswith(f"{name} · ")
            or len(titles & headers) >= 5
            or (titles <= headers and len(titles) > 2)
        ):
            return True
    return False


def columns_of(name: str, catalogue: Catalogue) -> tuple[Column, ...]:
    """Factions has one more for each of the GM's own stats and tracks."""
    if name != "Factions":
        return GM_TABS[name].columns
    stats = [Column(each.name, "Base stat. Blank is 0.", 12, number=True, added=True) for each in catalogue.own_stats]
    about = "Where it starts, which is read once. Blank is 0."
    tracks = [Column(name, about, 12, number=True, high=_MOST_ON_A_TRACK, added=True) for name in catalogue.track_names]
    own = [
        replace(column, formerly=tuple(old for old, present in catalogue.formerly if present == column.header))
        for column in (*stats, *tracks)
    ]
    return (*GM_TABS[name].columns, *own)

"""Changes that Bourse makes to the GM's own rows. They count at once, even if the workbook cannot be written yet."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from processor.forms.editor import Editor
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Cell, Contents, Formula, shown
from processor.forms.schema import GM_TABS
from processor.forms.table import Row


class RowEdit(Struct, frozen=True, tag=True):
    """These are stored, so a change to them is a change of storage format."""

    tab: str
    cells: dict[str, str]  # a blank one is cleared
    row: dict[str, str] = {}  # the row to change, by what it holds. With none, a row is added


def _typed(row: Row, header: str) -> str:
    cell = row.values.get(header)
    return cell.text if isinstance(cell, Formula) else shown(cell)


def cells_shown(row: Row) -> dict[str, str]:
    return {header: shown(cell) for header, cell in row.values.items()}


def changing(tab: str, row: Row, cells: Mapping[str, str]) -> RowEdit:
    return RowEdit(tab, dict(cells), {each.header: _typed(row, each.header) for each in GM_TABS[tab].columns})


def clearing(tab: str, row: Row) -> RowEdit:
    return changing(tab, row, dict.fromkeys(row.values, ""))


def renaming(rows: Mapping[str, Sequence[Row]], new_name: Callable[[str], str | None]) -> list[RowEdit]:
    """For the cells that name a faction. `new_name` gives None for one that is to stay."""
    edits = []
    for tab in rows.keys() & GM_TABS.keys() - {"Factions"}:
        headers = [each.header for each in GM_TABS[tab].columns if each.choices in ("Factions.Faction", "Owners")]
        for row in rows[tab]:
            typed = {header: _typed(row, header) for header in headers if header in row.values}
            if cells := {header: name for header, old in typed.items() if (name := new_name(old)) and name != old}:
                edits.append(changing(tab, row, cells))
    return sorted(edits, key=lambda each: each.tab)


def row_of(edit: RowEdit, rows: Sequence[Row]) -> Row | None:
    """A row that has been changed since is no longer the one that was meant."""
    alike = [row for row in rows if all(_typed(row, header) == text for header, text in edit.row.items())]
    return alike[-1] if edit.row and alike else None


def make_edit(edit: RowEdit, editor: Editor) -> None:
    cells = {header: as_cell(edit.tab, header, text) for header, text in edit.cells.items()}
    if not edit.row:
        editor.append({header: cell for header, cell in cells.items() if cell is not None})
    elif row := row_of(edit, editor.rows):
        for header, cell in cells.items():
            editor.fill(row, header, cell)


def as_cell(tab: str, header: str, text: str) -> Cell | None:
    takes_one = any(column.header == header and column.number for column in GM_TABS[tab].columns)
    is_a_number = takes_one and re.fullmatch(r"-?[0-9]{1,13}([.][0-9]{1,2})?", text)
    return float(text) if is_a_number else text or None


def with_edits(contents: Contents, edits: Sequence[RowEdit]) -> Contents:
    """As the workbook will read once they are made. It is for reading only."""
    edited = {}
    for name in {edit.tab for edit in edits}:
        if held := contents.tab(name):
            with suppress(BookError):  # whoever reads the tab is told of its broken header
                editor = Editor(name, held, GM_TABS[name].columns, ())
                for edit in (each for each in edits if each.tab == name):
                    make_edit(edit, editor)
                editor.unmerge_if_changed()
                edited[held.name] = editor.as_edited()
    return replace(contents, tabs=[edited.get(tab.name, tab) for tab in contents.tabs])

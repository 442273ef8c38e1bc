"""Writing by position in a Sheet that people may be changing, without losing anything that they type.

Google cannot make a write depend on what is there. So each batch begins by copying the tabs that it is about to write
on, and the answer shows whether the rows were still as they were read. If they were not, the write is taken back.
"""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import DecodeError, Struct, json

from processor.forms.grid.contents import Cell, Contents, Formula, Tab, digest, shown

Json = dict[str, Any]

PREFIX = "Bourse keeps "  # of the hidden tabs that stay until the next write
_NOTES = f"{PREFIX}notes"
_PIECE = 40_000  # a cell holds 50,000 characters


class Guarded(Struct):
    """A tab that was written on, or removed."""

    name: str
    id: int
    copy: int  # the tab as it was at the instant of writing
    rows: dict[int, str]  # a digest of each row that the write relied on, as it was read
    written: list[tuple[int, int, str]] = []  # row, column and a digest of the value; row -1 was appended
    removed: bool = False


class Notes(Struct):
    """What is needed to take a write back. It is kept in the Sheet, since a command may be stopped after writing."""

    guarded: list[Guarded] = []
    added: list[int] = []  # the tabs that it made
    stamp: Guarded | None = None  # the stamp that it replaced


def new_id() -> int:
    return secrets.randbelow(2**31)


def value_digest(cell: Cell | None) -> str:
    text = cell.text if isinstance(cell, Formula) else shown(cell)
    return digest([text])[:8] if text else ""


def row_digest(tab: Tab, row: int) -> str:
    return digest(sorted((at, value_digest(cell)) for at, cell in tab.rows.get(row, {}).items()))[:8]


def is_kept(tab: Tab) -> bool:
    return tab.hidden and tab.name.startswith(PREFIX)


def keep(guarded: Guarded, last: int) -> Iterator[Json]:
    """`last` is a position that is sure to exist. A tab that is being removed is its own copy."""
    name = f"{PREFIX}{guarded.copy}"
    if not guarded.removed:
        copy = {"sourceSheetId": guarded.id, "newSheetId": guarded.copy, "newSheetName": name, "insertSheetIndex": last}
        yield {"duplicateSheet": copy}
    yield _show(guarded.copy, name, hidden=True)


def write_notes(notes: Notes) -> Iterator[Json]:
    text, id = json.encode(notes).decode(), new_id()
    pieces = [text[at : at + _PIECE] for at in range(0, len(text), _PIECE)]
    rows = [{"values": [{"userEnteredValue": {"stringValue": piece}}]} for piece in pieces]
    grid = {"rowCount": len(rows), "columnCount": 1}
    yield {"addSheet": {"properties": {"sheetId": id, "title": _NOTES, "hidden": True, "gridProperties": grid}}}
    yield {"updateCells": {"start": {"sheetId": id}, "rows": rows, "fields": "userEnteredValue"}}


def missed_write(everything: Contents) -> Notes | None:
    """The notes of the last write, if it landed on rows that were not as they had been read."""
    tabs, tab = _by_id(everything), everything.tab(_NOTES)
    try:
        notes = json.decode("".join(str(row.get(0)) for row in tab.rows.values()) if tab else "", type=Notes)
    except DecodeError:
        return None
    for guarded in notes.guarded:
        if copy := tabs.get(guarded.copy):
            rows = guarded.rows.keys() | (copy.rows.keys() if guarded.removed else ())
            if any(row_digest(copy, row) != guarded.rows.get(row) for row in rows):
                return notes
    return None


def take_back(notes: Notes, everything: Contents) -> tuple[list[Json], dict[int, Guarded]]:
    """The requests that put every tab back as it was, and by their ids the copies that they make first."""
    tabs, requests, copies = _by_id(everything), [], {}
    for guarded in (each for each in notes.guarded if each.copy in tabs and each.id in tabs):
        if guarded.removed:
            requests.append(_show(guarded.id, guarded.name, hidden=False))
            continue
        id = new_id()
        copies[id] = guarded
        name = f"{guarded.name[:60]}, typed meanwhile {id % 1000}"
        copy = {"sourceSheetId": guarded.id, "newSheetId": id, "newSheetName": name, "insertSheetIndex": len(tabs)}
        _, rows, columns, _ = tabs[guarded.copy].handle
        grid = {"sheetId": guarded.id, "gridProperties": {"rowCount": rows, "columnCount": columns}, "hidden": False}
        requests += [
            {"duplicateSheet": copy},
            # Google refuses to copy or paste over a row that a filter hides.
            {"clearBasicFilter": {"sheetId": guarded.copy}},
            {"clearBasicFilter": {"sheetId": guarded.id}},
            {"unmergeCells": {"range": {"sheetId": guarded.id}}},
            {"updateSheetProperties": {"properties": grid, "fields": "hidden,gridProperties(rowCount,columnCount)"}},
            {"copyPaste": {"source": {"sheetId": guarded.copy}, "destination": {"sheetId": guarded.id}}},
        ]
    gone = [*notes.added, *(each.handle[0] for each in everything.tabs if each.name == _NOTES)]
    requests += [{"deleteSheet": {"sheetId": id}} for id in gone if id in tabs]
    if notes.stamp and notes.stamp.id in tabs:
        requests.append(_show(notes.stamp.id, notes.stamp.name, hidden=True))
    return requests, copies


def only_rearranged(copies: Mapping[int, Guarded], everything: Contents) -> list[int]:
    """Of the copies made in taking a write back, those that hold nothing which anyone typed or deleted after it."""
    tabs, needless = _by_id(everything), []
    for id, guarded in copies.items():
        before = tabs[guarded.copy]
        expected = _values(before) - Counter(value_digest(before.get(row, at)) for row, at, _ in guarded.written)
        if _values(tabs[id]) == expected + Counter(value for _, _, value in guarded.written if value):
            needless.append(id)
    return needless


def _values(tab: Tab) -> Counter[str]:
    return Counter(value for row in tab.rows.values() for value in map(value_digest, row.values()) if value)


def _by_id(everything: Contents) -> dict[int, Tab]:
    return {tab.handle[0]: tab for tab in everything.tabs}


def _show(id: int, name: str, hidden: bool) -> Json:
    properties = {"sheetId": id, "title": name, "hidden": hidden}
    return {"updateSheetProperties": {"properties": properties, "fields": "title,hidden"}}

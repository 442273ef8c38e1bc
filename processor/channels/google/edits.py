"""A plan, as the requests of one batchUpdate."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import groupby

from processor.channels.google.safety import Guarded, Json, Notes, keep, new_id, row_digest, value_digest, write_notes
from processor.forms.formulas.text import all_formulas, tabs_named
from processor.forms.grid import stamp
from processor.forms.grid.contents import Cell, Contents, ErrorValue, Formula, Place, Tab, Unreadable
from processor.forms.grid.plan import ROWS_WITH_DROPDOWNS, STYLES, ColumnPlan, Plan, Styled, TabPlan, arranged

_CELL = "userEnteredValue,userEnteredFormat"
_VALUE = "userEnteredValue"
_PIXELS_PER_LETTER = 7.5
_LONGEST_TEXT = 50_000  # one longer cell, and Google refuses the whole batch


def requests_for(contents: Contents, plan: Plan) -> Iterator[Json]:
    held = {tab.name: tab for tab in contents.tabs}
    # A write that timed out may still land after it was repeated. Each write deletes the notes of the one before, and
    # adds its own, so of two that were planned from the same contents the second is refused whole.
    yield from ({"deleteSheet": {"sheetId": id}} for id in contents.kept)
    old_stamp = held.pop(stamp.NAME, None) if any(tab.name == stamp.NAME for tab in plan.tabs) else None
    edits = [_TabEdit(tab, held.get(tab.name)) for tab in plan.tabs]
    in_use = tabs_named(all_formulas(contents, but=plan.remove), list(held)) if plan.remove else set()
    removed = [held[name] for name in plan.remove if name not in in_use]
    notes = Notes([each for edit in edits if (each := edit.guard())], [edit.id for edit in edits if edit.new])
    notes.stamp = _retired(old_stamp) if old_stamp else None
    for guarded in [*notes.guarded, *([notes.stamp] if notes.stamp else [])]:
        yield from keep(guarded, len(contents.tabs))
    for edit in edits:  # every grid is made first, because a dropdown may name a later one
        yield from edit.make_room()
    order = arranged(list(held), plan) if plan.arrange else []
    for edit in sorted(edits, key=lambda edit: bool(edit.plan.hidden)):  # one tab must show at all times
        yield from edit.properties()
    ids = {name: tab.handle[0] for name, tab in held.items()} | {edit.plan.name: edit.id for edit in edits}
    for index, name in enumerate(order):  # in this order tabs only move left, where Google's index is the final one
        yield {"updateSheetProperties": {"properties": {"sheetId": ids[name], "index": index}, "fields": "index"}}
    for edit in edits:
        yield from edit.dress()
        yield from edit.fill()
    for tab in removed:
        notes.guarded.append(_retired(tab))
        yield from keep(notes.guarded[-1], 0)
    yield from write_notes(notes)


def _retired(tab: Tab) -> Guarded:
    rows = {row: row_digest(tab, row) for row in tab.rows}
    return Guarded(tab.name, tab.handle[0], tab.handle[0], rows, removed=True)


class _TabEdit:
    def __init__(self, plan: TabPlan, held: Tab | None) -> None:
        self.plan, self.new = plan, held is None
        self.held = held or Tab(plan.name, handle=(new_id(), 0, 0, False))
        self.id, self.rows, self.columns, self.has_table = self.held.handle
        self.whole = self.new or plan.output  # nothing that anyone typed can be in the way
        # Google may refuse a format in a tab that someone has converted to a table, and the whole batch with it.
        self.fields = _VALUE if self.has_table else _CELL
        self.top = 0 if plan.header_row is None else plan.header_row + 1
        cells: dict[Place, Styled] = {}
        if plan.source:
            for tab, kept in ((self.held, False), (plan.source, True)):
                for row, values in tab.rows.items():
                    cells |= {(row, at): (cell if kept else None, self._style(row, at)) for at, cell in values.items()}
        cells |= plan.cells
        # Elsewhere only what differs is sent, so that what someone types meanwhile is not written over.
        self.cells = {at: new for at, new in cells.items() if self.whole or self._changes(at, new[0])}
        notes = plan.source.comments if plan.source else {}
        self.notes = {at: note for at, note in notes.items() if self.held.comments.get(at) != note}

    def _changes(self, place: Place, value: Cell | None) -> bool:
        if isinstance(value, str) and _fitted(value) != value:
            return self.held.get(*place) is None  # what is there may be someone's words, which cutting would lose
        return self.held.get(*place) != (None if value == "" else value)

    def _style(self, row: int, column: int) -> str:
        if row < self.top:
            return "header" if row == self.plan.header_row else ""
        return self.plan.columns[column].style if column in self.plan.columns else ""

    def make_room(self) -> Iterator[Json]:
        """Grids are only added to. Setting a size would cut off any rows that were added since the read."""
        plan, places = self.plan, [*self.cells, *self.notes]
        rows = max([self.top, *(row + 1 for row, _ in places)]) + (1 if plan.output else ROWS_WITH_DROPDOWNS)
        used = [*plan.columns, *(at for _, at in places), *(at for row in plan.append for at in row)]
        columns = max(used, default=0) + (1 if plan.output else 4)
        if self.new:
            grid = {"rowCount": rows, "columnCount": columns}
            yield {"addSheet": {"properties": {"sheetId": self.id, "title": plan.name, "gridProperties": grid}}}
            if plan.output:  # what is typed here would be lost
                yield {"addProtectedRange": {"protectedRange": {"range": {"sheetId": self.id}, "warningOnly": True}}}
            return
        for dimension, lacking in (("ROWS", rows - self.rows), ("COLUMNS", columns - self.columns)):
            if lacking > 0:
                yield {"appendDimension": {"sheetId": self.id, "dimension": dimension, "length": lacking}}

    def guard(self) -> Guarded | None:
        """What the write relies on: the rows that it changes, and the header that says which column is which."""
        if self.whole or not (self.cells or self.plan.append):
            return None
        rows = {self.plan.header_row or 0, *(row for row, _ in self.cells)}
        written = [(row, at, value_digest(cell)) for (row, at), (cell, _) in self.cells.items()]
        written += [(-1, at, value_digest(cell)) for added in self.plan.append for at, (cell, _) in added.items()]
        return Guarded(self.plan.name, self.id, new_id(), {row: row_digest(self.held, row) for row in rows}, written)

    def properties(self) -> Iterator[Json]:
        about: Json = {}
        if self.plan.hidden is not None:
            about["hidden"] = self.plan.hidden
        if self.plan.colour and (self.new or any(style == "hint" for _, style in self.cells.values())):
            about["tabColorStyle"] = _colour(self.plan.colour)  # with its banner, as a week opens or closes
        fields = list(about)
        if self.whole:
            frozen = self.top if self.top <= 8 else 0
            about["gridProperties"] = {"frozenRowCount": frozen, "hideGridlines": self.plan.output}
            fields += ["gridProperties.frozenRowCount", "gridProperties.hideGridlines"]
        if fields:
            yield {"updateSheetProperties": {"properties": {"sheetId": self.id, **about}, "fields": ",".join(fields)}}

    def dress(self) -> Iterator[Json]:
        """Widths and formats are set once, so that people can change them. Dropdowns follow the week."""
        if self.plan.output and not self.new:
            yield {"updateCells": {"range": {"sheetId": self.id}, "fields": self.fields}}
        for at, column in self.plan.columns.items():
            new = self.whole or self.held.get(self.top - 1, at) is None
            where = {"sheetId": self.id, "dimension": "COLUMNS", "startIndex": at, "endIndex": at + 1}
            look: Json = {} if column.hidden is None else {"hiddenByUser": column.hidden}
            if new:
                look["pixelSize"] = round(column.width * _PIXELS_PER_LETTER) + 10
            if look:
                yield {"updateDimensionProperties": {"range": where, "properties": look, "fields": ",".join(look)}}
            # In a tab that someone has converted to a table, Google refuses dropdowns, and the whole batch with them.
            if not self.top or self.plan.output or self.has_table:
                continue
            below = self._range(range(self.top, self.top + ROWS_WITH_DROPDOWNS), range(at, at + 1))
            if new:
                yield {"repeatCell": {"range": below, "cell": _cell(None, column.style), "fields": "userEnteredFormat"}}
            if column.dropdown or (new and column.hint):
                yield {"setDataValidation": {"range": below, "filteredRowsIncluded": True, "rule": _validation(column)}}

    def fill(self) -> Iterator[Json]:
        """A whole tab goes in blocks of rows. Elsewhere each cell goes alone, so its neighbours are not written."""
        for top, left, bottom, right in sorted({*self.plan.unmerge, *self.held.merges_over(self.cells)}):
            yield {"unmergeCells": {"range": self._range(range(top, bottom + 1), range(left, right + 1))}}
        if self.whole:
            rows: dict[int, dict[int, Styled]] = {}
            for (row, at), styled in self.cells.items():
                rows.setdefault(row, {})[at] = styled
            for _, run in groupby(enumerate(sorted(rows)), key=lambda pair: pair[1] - pair[0]):  # adjacent rows
                block = [row for _, row in run]
                yield self._update((block[0], 0), [self._row(row, rows[row]) for row in block])
        else:
            yield from (self._update(place, [{"values": [self._entry(*new)]}]) for place, new in self.cells.items())
        for place, note in self.notes.items():
            yield self._update(place, [{"values": [{"note": _fitted(note)}]}], "note")
        if self.plan.append:  # Google finds the last row itself, so a line typed since the read is not written over
            added = [self._row(self.top, cells) for cells in self.plan.append]
            yield {"appendCells": {"sheetId": self.id, "rows": added, "fields": self.fields}}

    def _range(self, rows: range, columns: range) -> Json:
        down = {"startRowIndex": rows.start, "endRowIndex": rows.stop}
        return {"sheetId": self.id, **down, "startColumnIndex": columns.start, "endColumnIndex": columns.stop}

    def _update(self, place: Place, rows: list[Json], fields: str = "") -> Json:
        start = {"sheetId": self.id, "rowIndex": place[0], "columnIndex": place[1]}
        return {"updateCells": {"start": start, "rows": rows, "fields": fields or self.fields}}

    def _entry(self, value: Cell | None, style: str) -> Json:
        cell = _cell(value, style)
        if self.has_table:
            del cell["userEnteredFormat"]
        return cell

    def _row(self, row: int, cells: dict[int, Styled]) -> Json:
        """A gap is written too, so it is given its column's format again: without it, 1/2 would become a date."""
        width = max(cells, default=-1) + 1
        return {"values": [self._entry(*cells.get(at, (None, self._style(row, at)))) for at in range(width)]}


def _fitted(text: str) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * _LONGEST_TEXT].decode("utf-16-le", "ignore")


def _cell(value: Cell | None, style: str) -> Json:
    """Text goes as stringValue, which Google never reads as a formula or a date."""
    look = _format(style)
    value = ErrorValue("#N/A") if isinstance(value, Unreadable) else value
    if value is None or value == "":
        return {"userEnteredFormat": look}
    if isinstance(value, str):
        return {"userEnteredFormat": look, "userEnteredValue": {"stringValue": _fitted(value)}}
    if STYLES[style].number_format == "@":  # a plain-text cell may make text of a number, in the Sheet's locale
        del look["numberFormat"]
    entered: Json
    if isinstance(value, Formula | ErrorValue):
        entered = {"formulaValue": value.text if isinstance(value, Formula) else f"={value.code}"}
    elif isinstance(value, date | time | timedelta):
        from openpyxl.utils.datetime import to_excel

        days = to_excel(value)
        entered = {"numberValue": days}
        if isinstance(value, date):
            look["numberFormat"] = {"type": "DATE_TIME" if days % 1 else "DATE"}
        else:
            look["numberFormat"] = {"type": "TIME"}
    else:
        entered = {"boolValue" if isinstance(value, bool) else "numberValue": value}
    return {"userEnteredFormat": look, "userEnteredValue": entered}


def _colour(code: str) -> Json:
    parts = zip(("red", "green", "blue"), bytes.fromhex(code[1:]), strict=True)
    return {"rgbColor": {part: round(byte / 255, 3) for part, byte in parts}}


def _format(name: str) -> Json:
    style = STYLES[name]
    format: Json = {"verticalAlignment": "TOP", "wrapStrategy": "WRAP" if style.wrap else "OVERFLOW_CELL"}
    if style.bold or style.italic or style.fill:
        format["textFormat"] = {
            "bold": style.bold,
            "italic": style.italic,
            "fontSize": style.size,
            "foregroundColorStyle": _colour(style.colour),
        }
    if style.left or style.right:
        format["horizontalAlignment"] = "LEFT" if style.left else "RIGHT"
    if style.fill:
        format["backgroundColorStyle"] = _colour(style.fill)
    if style.number_format:
        kind = "TEXT" if style.number_format == "@" else "NUMBER"
        format["numberFormat"] = {"type": kind, "pattern": style.number_format}
    return format


def _validation(column: ColumnPlan) -> Json:
    """A hint needs a rule to hang on, so a column with no list gets one that is always met."""
    kind, value = ("ONE_OF_RANGE", f"={column.dropdown}") if column.dropdown else ("CUSTOM_FORMULA", "=1=1")
    condition = {"type": kind, "values": [{"userEnteredValue": value}]}
    return {"condition": condition, "inputMessage": column.hint, "strict": False, "showCustomUi": bool(column.dropdown)}

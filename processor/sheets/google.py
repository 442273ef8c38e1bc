"""A workbook that is a Google Sheet: one request reads it whole, and one request edits it."""

import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from processor.sheets import google_api
from processor.sheets.book import BookError
from processor.sheets.contents import Cell, Contents, ErrorValue, Formula, Place, Tab, Value
from processor.sheets.plan import ROWS_WITH_DROPDOWNS, STYLES, ColumnPlan, Plan, Styled, TabPlan
from processor.sheets.xlsx.read import MOST_CELLS

Json = dict[str, Any]

_FIELDS = (
    "sheets(properties(sheetId,title,hidden,sheetType,gridProperties(rowCount,columnCount)),data(rowData(values("
    "userEnteredValue(formulaValue),effectiveValue,effectiveFormat(numberFormat(type)),note))))"
)
_CELL = "userEnteredValue,userEnteredFormat"
_EPOCH = datetime(1899, 12, 30)
_ERRORS = {"N_A": "#N/A", "DIVIDE_BY_ZERO": "#DIV/0!", "REF": "#REF!", "NAME": "#NAME?", "NUM": "#NUM!"}
_PIXELS_PER_LETTER = 7.5


class GoogleBook:
    def __init__(self, key: str, label: str, key_file: str) -> None:
        self.key, self.label, self.key_file = key, label, key_file
        self.link = f"https://docs.google.com/spreadsheets/d/{key}/edit"

    def read(self) -> Contents:
        sheets = google_api.connect(self.key_file).get(self.key, _FIELDS)["sheets"]
        tabs = [_read_tab(sheet) for sheet in sheets if sheet["properties"].get("sheetType", "GRID") == "GRID"]
        if sum(len(row) for tab in tabs for row in tab.rows.values()) > MOST_CELLS:
            raise BookError(f"it is over the limit of {MOST_CELLS:,} filled cells. Remove any unused tabs.")
        return Contents(tabs, modified_ns=sys.maxsize)  # it is live, so it is newer than any copy of it

    def write(self, contents: Contents, plan: Plan) -> None:
        google_api.connect(self.key_file).update(self.key, list(_requests(contents, plan)))

    def try_out(self) -> None:
        """Read, and make a write that changes nothing, which only an Editor may."""
        tab = self.read().tabs[0]
        same = {"properties": {"sheetId": tab.handle[0], "hidden": tab.hidden}, "fields": "hidden"}
        google_api.connect(self.key_file).update(self.key, [{"updateSheetProperties": same}])


def _read_tab(sheet: Json) -> Tab:
    about, grid = sheet["properties"], sheet["properties"]["gridProperties"]
    handle = (about.get("sheetId", 0), grid["rowCount"], grid["columnCount"])
    tab = Tab(about["title"], hidden=about.get("hidden", False), handle=handle)
    for row, data in enumerate(sheet.get("data", [{}])[0].get("rowData", ())):
        for column, cell in enumerate(data.get("values", ())):
            value: Cell = _value(cell)
            if formula := cell.get("userEnteredValue", {}).get("formulaValue"):
                loading = cell.get("effectiveValue", {}).get("errorValue", {}).get("type") == "LOADING"
                value = Formula(formula, None if loading else _value(cell))
            if value != "":
                tab.rows.setdefault(row, {})[column] = value
            if "note" in cell:
                tab.comments[row, column] = cell["note"]
    return tab


def _value(cell: Json) -> Value:
    """Values are read unformatted, so the Sheet's locale does not matter."""
    value = cell.get("effectiveValue", {})
    if "errorValue" in value:
        return ErrorValue(_ERRORS.get(value["errorValue"].get("type"), "#VALUE!"))
    if "numberValue" not in value:
        return value.get("boolValue", value.get("stringValue", ""))  # type: ignore[no-any-return]
    number = float(value["numberValue"])
    dated = cell.get("effectiveFormat", {}).get("numberFormat", {}).get("type") in ("DATE", "TIME", "DATE_TIME")
    return _EPOCH + timedelta(days=number) if dated and 0 <= number < 2_900_000 else number


def _requests(contents: Contents, plan: Plan) -> Iterator[Json]:
    held = {tab.name: tab for tab in contents.tabs}
    taken = {tab.handle[0] for tab in contents.tabs}
    free = (id for id in count(1) if id not in taken)
    tabs = {}
    for tab in plan.tabs:  # all are added first, because a dropdown may name a later one
        if tab.name not in held:
            held[tab.name] = Tab(tab.name, handle=(next(free), 1, 1))
            grid = {"rowCount": 1, "columnCount": 1}
            yield {
                "addSheet": {
                    "properties": {"sheetId": held[tab.name].handle[0], "title": tab.name, "gridProperties": grid}
                }
            }
        tabs[tab.name] = _TabEdit(tab, held[tab.name])
    for index, edit in enumerate(sorted(tabs.values(), key=lambda edit: edit.plan.hidden)):
        yield edit.properties(index)
    for edit in tabs.values():
        yield from edit.dress()
        yield from edit.fill()
    for name in plan.remove:
        yield {"deleteSheet": {"sheetId": held[name].handle[0]}}


class _TabEdit:
    def __init__(self, plan: TabPlan, held: Tab) -> None:
        self.plan, self.held = plan, held
        self.id, self.rows, self.columns = held.handle
        self.replace = plan.output or plan.source is not None
        self.cells: dict[Place, Styled] = {}
        for row, values in plan.source.rows.items() if plan.source else ():
            self.cells |= {(row, at): (cell, "header" if row == plan.header_row else "") for at, cell in values.items()}
        # Only what differs is sent, so that a row which someone moves meanwhile is rarely touched.
        self.cells |= {at: new for at, new in plan.cells.items() if self.replace or held.get(*at) != new[0]}

    def properties(self, index: int) -> Json:
        """Grids only grow: shrinking one could cut off what someone is typing."""
        plan = self.plan
        spare = 1 if plan.output else ROWS_WITH_DROPDOWNS
        rows = max((row for row, _ in self.cells), default=plan.header_row or 0) + 1 + spare
        used = [*plan.columns, *(at for _, at in self.cells), *(at for row in plan.append for at in row)]
        columns = max(used, default=0) + (1 if plan.output else 4)
        frozen = plan.header_row + 1 if plan.header_row is not None and plan.header_row < 8 else 0
        grid = {"frozenRowCount": frozen, "hideGridlines": plan.output}
        if rows > self.rows:
            grid["rowCount"] = self.rows = rows
        if columns > self.columns:
            grid["columnCount"] = self.columns = columns
        about = {"sheetId": self.id, "index": index, "hidden": plan.hidden, "gridProperties": grid}
        if plan.colour:
            about["tabColorStyle"] = _colour(plan.colour)
        fields = ",".join(["index,hidden,tabColorStyle", *(f"gridProperties.{key}" for key in grid)])
        return {"updateSheetProperties": {"properties": about, "fields": fields}}

    def dress(self) -> Iterator[Json]:
        """Widths and formats are set once, so that people can change them. Dropdowns follow the week."""
        if self.replace:
            yield {"updateCells": {"range": {"sheetId": self.id}, "fields": _CELL}}
        for at, column in self.plan.columns.items():
            new = self.replace or self.held.get(self.plan.header_row or 0, at) is None
            if new:
                where = {"sheetId": self.id, "dimension": "COLUMNS", "startIndex": at, "endIndex": at + 1}
                size = {"pixelSize": round(column.width * _PIXELS_PER_LETTER) + 10, "hiddenByUser": column.hidden}
                yield {"updateDimensionProperties": {"range": where, "properties": size, "fields": ",".join(size)}}
            if self.plan.header_row is None or self.plan.output:
                continue
            top = self.plan.header_row + 1
            below = {"sheetId": self.id, "startRowIndex": top, "endRowIndex": min(self.rows, top + ROWS_WITH_DROPDOWNS)}
            below |= {"startColumnIndex": at, "endColumnIndex": at + 1}
            if new:
                cell = {"userEnteredFormat": _format(column.style)}
                yield {"repeatCell": {"range": below, "cell": cell, "fields": "userEnteredFormat"}}
            if column.hint:
                yield {"setDataValidation": {"range": below, "rule": _validation(column)}}

    def fill(self) -> Iterator[Json]:
        """A replaced tab goes as one block. Elsewhere each cell goes alone, so that its neighbours are not written."""
        if self.replace and self.cells:
            rows: dict[int, dict[int, Styled]] = {}
            for (row, at), styled in self.cells.items():
                rows.setdefault(row, {})[at] = styled
            yield self._update((0, 0), [_row(rows.get(row, {})) for row in range(max(rows) + 1)])
        else:
            yield from (self._update(place, [_row({0: styled})]) for place, styled in self.cells.items())
        if self.plan.append:
            yield {"appendCells": {"sheetId": self.id, "rows": list(map(_row, self.plan.append)), "fields": _CELL}}

    def _update(self, place: Place, rows: list[Json]) -> Json:
        start = {"sheetId": self.id, "rowIndex": place[0], "columnIndex": place[1]}
        return {"updateCells": {"start": start, "rows": rows, "fields": _CELL}}


def _row(cells: dict[int, Styled]) -> Json:
    return {"values": [_cell(*cells[at]) if at in cells else {} for at in range(max(cells, default=-1) + 1)]}


def _cell(value: Cell | None, style: str) -> Json:
    """Text goes as stringValue, which Google never reads as a formula or a date."""
    data = {"userEnteredFormat": _format(style)}
    if isinstance(value, Formula | ErrorValue):
        data["userEnteredValue"] = {"formulaValue": value.text if isinstance(value, Formula) else f"={value.code}"}
    elif isinstance(value, int | float):
        data["userEnteredValue"] = {"boolValue" if isinstance(value, bool) else "numberValue": value}
    elif value is not None:
        data["userEnteredValue"] = {"stringValue": str(value)}
    return data


def _colour(code: str) -> Json:
    return {
        "rgbColor": {
            part: round(byte / 255, 3)
            for part, byte in zip(("red", "green", "blue"), bytes.fromhex(code[1:]), strict=True)
        }
    }


def _format(name: str) -> Json:
    style = STYLES[name]
    format: Json = {"verticalAlignment": "TOP", "wrapStrategy": "WRAP" if style.wrap else "OVERFLOW_CELL"}
    if style.bold or style.italic or style.fill:
        colour = _colour(style.colour)
        format["textFormat"] = {
            "bold": style.bold,
            "italic": style.italic,
            "fontSize": style.size - 1,
            "foregroundColorStyle": colour,
        }
    if style.left:
        format["horizontalAlignment"] = "LEFT"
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

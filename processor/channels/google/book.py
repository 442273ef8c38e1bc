"""A workbook that is a Google Sheet: one request reads it whole, and one request edits it."""

from datetime import datetime, timedelta

from msgspec import Struct

from processor.channels.google import safety
from processor.channels.google.api import Api, connect
from processor.channels.google.edits import requests_for
from processor.channels.google.safety import Json
from processor.channels.xlsx.package import MOST_CELLS
from processor.forms.grid.book import BookError, Unsettled
from processor.forms.grid.contents import Cell, Contents, ErrorValue, Formula, Tab, Value
from processor.forms.grid.plan import Plan

_FIELDS = (
    "sheets(properties(sheetId,title,hidden,gridProperties(rowCount,columnCount)),tables(tableId),merges,"
    "data(rowMetadata(hiddenByUser,hiddenByFilter),rowData(values(userEnteredValue(formulaValue),effectiveValue,"
    "effectiveFormat(numberFormat(type),textFormat(strikethrough)),note))))"
)
_EPOCH = datetime(1899, 12, 30)
_ERRORS = {
    "N_A": "#N/A",
    "DIVIDE_BY_ZERO": "#DIV/0!",
    "REF": "#REF!",
    "NAME": "#NAME?",
    "NUM": "#NUM!",
    "NULL_VALUE": "#NULL!",
}


class _AnswerPart(Struct, rename="camel", frozen=True, gc=False):
    """A part of Google's answer. An answer is mostly formatted empty cells, which would be slow to decode as dicts."""


class _NumberFormat(_AnswerPart, frozen=True):
    type: str = ""


class _TextFormat(_AnswerPart, frozen=True):
    strikethrough: bool = False


class _Format(_AnswerPart, frozen=True):
    text_format: _TextFormat = _TextFormat()
    number_format: _NumberFormat = _NumberFormat()


class _Cell(_AnswerPart, frozen=True):
    user_entered_value: Json | None = None
    effective_value: Json | None = None
    effective_format: _Format = _Format()
    note: str = ""


class _Row(_AnswerPart, frozen=True):
    values: tuple[_Cell, ...] = ()


class _RowMetadata(_AnswerPart, frozen=True):
    hidden_by_user: bool = False
    hidden_by_filter: bool = False


class _Data(_AnswerPart, frozen=True):
    row_metadata: tuple[_RowMetadata, ...] = ()
    row_data: tuple[_Row, ...] = ()


class _Grid(_AnswerPart, frozen=True):
    row_count: int = 0
    column_count: int = 0


class _Properties(_AnswerPart, frozen=True):
    sheet_id: int = 0
    title: str = ""
    hidden: bool = False
    grid_properties: _Grid = _Grid()


class _Sheet(_AnswerPart, frozen=True):
    properties: _Properties = _Properties()
    tables: tuple[Json, ...] = ()
    merges: tuple[dict[str, int], ...] = ()
    data: tuple[_Data, ...] = ()


class _Spreadsheet(_AnswerPart, frozen=True):
    sheets: tuple[_Sheet, ...]


class _Answer(_AnswerPart, frozen=True):
    updated_spreadsheet: _Spreadsheet = _Spreadsheet(())


class GoogleBook:
    def __init__(self, key: str, label: str, key_file: str, with_drive: bool = False) -> None:
        self.key, self.label, self.key_file, self.with_drive = key, label, key_file, with_drive
        self.link = f"https://docs.google.com/spreadsheets/d/{key}/edit"
        self.warnings: list[str] = []

    @property
    def api(self) -> Api:
        return connect(self.key_file, self.with_drive)

    def read(self) -> Contents:
        everything = _contents(self.api.get(self.key, _FIELDS, _Spreadsheet))
        if notes := safety.missed_write(everything):  # the command that made it never saw the answer
            everything = self._take_back(notes, everything)
        tabs = [tab for tab in everything.tabs if not safety.is_kept(tab)]
        if sum(len(row) for tab in tabs for row in tab.rows.values()) > MOST_CELLS:
            raise BookError(f"it is over the limit of {MOST_CELLS:,} filled cells. Remove any unused tabs.")
        return Contents(tabs, kept=[tab.handle[0] for tab in everything.tabs if safety.is_kept(tab)])

    def write(self, contents: Contents, plan: Plan) -> None:
        everything = self._update(list(requests_for(contents, plan)))
        if notes := safety.missed_write(everything):
            self._take_back(notes, everything)
            raise Unsettled("it keeps changing. Try again when nobody is typing in it.")

    def _take_back(self, notes: safety.Notes, everything: Contents) -> Contents:
        requests, copies = safety.take_back(notes, everything)
        everything = self._update(requests)
        needless = safety.only_rearranged(copies, everything)
        for tab in everything.tabs:
            if tab.handle[0] in copies.keys() - needless:
                self.warnings.append(f'it was edited as Bourse wrote to it. That edit is on the tab "{tab.name}".')
        return self._update([{"deleteSheet": {"sheetId": id}} for id in needless]) if needless else everything

    def _update(self, requests: list[Json]) -> Contents:
        answer = self.api.update(self.key, requests, f"updatedSpreadsheet({_FIELDS})", _Answer)
        return _contents(answer.updated_spreadsheet)

    def try_out(self) -> None:
        """Read, and make a write that changes nothing, which only an Editor may."""
        tab = self.api.get(self.key, "sheets(properties(sheetId,hidden))", _Spreadsheet).sheets[0].properties
        same = {"properties": {"sheetId": tab.sheet_id, "hidden": tab.hidden}, "fields": "hidden"}
        self._update([{"updateSheetProperties": same}])


def _contents(spreadsheet: _Spreadsheet) -> Contents:
    return Contents([_read_tab(sheet) for sheet in spreadsheet.sheets])


def _read_tab(sheet: _Sheet) -> Tab:
    about, grid = sheet.properties, sheet.properties.grid_properties
    handle = (about.sheet_id, grid.row_count, grid.column_count, bool(sheet.tables))
    tab = Tab(about.title, hidden=about.hidden, handle=handle)
    for merge in sheet.merges:  # a zero is left out, and an end is just past the last cell
        top, left = merge.get("startRowIndex", 0), merge.get("startColumnIndex", 0)
        bottom, right = merge.get("endRowIndex", 0), merge.get("endColumnIndex", 0)
        tab.merges.append((top, left, bottom - 1, right - 1))
    cells = sheet.data[0] if sheet.data else _Data()
    tab.hidden_rows = {at for at, row in enumerate(cells.row_metadata) if row.hidden_by_user or row.hidden_by_filter}
    for row, data in enumerate(cells.row_data):
        for column, cell in enumerate(data.values):
            if cell.note:
                tab.comments[row, column] = cell.note
            if (cell.effective_value or cell.user_entered_value) and (value := _cell(cell)) != "":
                tab.rows.setdefault(row, {})[column] = value
                if cell.effective_format.text_format.strikethrough:
                    tab.struck.add((row, column))
    return tab


def _cell(cell: _Cell) -> Cell:
    if not (formula := (cell.user_entered_value or {}).get("formulaValue")):
        return _value(cell)
    loading = (cell.effective_value or {}).get("errorValue", {}).get("type") == "LOADING"
    return Formula(formula, None if loading else _value(cell))


def _value(cell: _Cell) -> Value:
    """Values are read unformatted, so the Sheet's locale does not matter."""
    value = cell.effective_value or {}
    if "errorValue" in value:
        return ErrorValue(_ERRORS.get(value["errorValue"].get("type"), "#VALUE!"))
    if "numberValue" not in value:
        return bool(value["boolValue"]) if "boolValue" in value else str(value.get("stringValue", ""))
    number, kind = float(value["numberValue"]), cell.effective_format.number_format.type
    if kind not in ("DATE", "TIME", "DATE_TIME") or not 0 <= number < 2_900_000:
        return number
    moment = _EPOCH + timedelta(seconds=round(number * 86_400))
    if kind == "TIME" and number < 1:
        return moment.time()
    return moment if number % 1 else moment.date()

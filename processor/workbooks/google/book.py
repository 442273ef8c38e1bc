"""A workbook that is a Google Sheet: one request reads it whole, and one request edits it."""

from datetime import datetime, timedelta

from msgspec import Struct

from processor.workbooks.book import BookError, Unsettled
from processor.workbooks.contents import Cell, Contents, ErrorValue, Formula, Tab, Value
from processor.workbooks.google.api import connect
from processor.workbooks.google.edits import Json, requests_for
from processor.workbooks.plan import Plan
from processor.workbooks.xlsx.read import MOST_CELLS

_FIELDS = (
    "sheets(properties(sheetId,title,hidden,sheetType,gridProperties(rowCount,columnCount)),tables(tableId),merges,"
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


class _Part(Struct, rename="camel", frozen=True, gc=False):
    """Of an answer. Most of one is empty cells with a format, which would be slow to decode as dicts."""


class _NumberFormat(_Part, frozen=True):
    type: str = ""


class _TextFormat(_Part, frozen=True):
    strikethrough: bool = False


class _Format(_Part, frozen=True):
    text_format: _TextFormat = _TextFormat()
    number_format: _NumberFormat = _NumberFormat()


class _Cell(_Part, frozen=True):
    user_entered_value: Json | None = None
    effective_value: Json | None = None
    effective_format: _Format = _Format()
    note: str = ""


class _Row(_Part, frozen=True):
    values: tuple[_Cell, ...] = ()


class _RowMetadata(_Part, frozen=True):
    hidden_by_user: bool = False
    hidden_by_filter: bool = False


class _Data(_Part, frozen=True):
    row_metadata: tuple[_RowMetadata, ...] = ()
    row_data: tuple[_Row, ...] = ()


class _Grid(_Part, frozen=True):
    row_count: int = 0
    column_count: int = 0


class _Properties(_Part, frozen=True):
    sheet_id: int = 0
    title: str = ""
    hidden: bool = False
    sheet_type: str = "GRID"
    grid_properties: _Grid = _Grid()


class _Sheet(_Part, frozen=True):
    properties: _Properties = _Properties()
    tables: tuple[Json, ...] = ()
    merges: tuple[dict[str, int], ...] = ()
    data: tuple[_Data, ...] = ()


class _Spreadsheet(_Part, frozen=True):
    sheets: tuple[_Sheet, ...]


class GoogleBook:
    def __init__(self, key: str, label: str, key_file: str) -> None:
        self.key, self.label, self.key_file = key, label, key_file
        self.link = f"https://docs.google.com/spreadsheets/d/{key}/edit"

    def read(self) -> Contents:
        sheets = connect(self.key_file).get(self.key, _FIELDS, _Spreadsheet).sheets
        tabs = [_read_tab(sheet) for sheet in sheets if sheet.properties.sheet_type == "GRID"]
        if sum(len(row) for tab in tabs for row in tab.rows.values()) > MOST_CELLS:
            raise BookError(f"it is over the limit of {MOST_CELLS:,} filled cells. Remove any unused tabs.")
        return Contents(tabs)

    def write(self, contents: Contents, plan: Plan) -> None:
        def still_as_read() -> None:
            """Cells are addressed by place, so a plan that had to wait is dropped if its rows may have moved."""
            touched = {tab.name for tab in plan.tabs if not tab.output}.union(plan.remove)
            then, now = ({t.name: t.rows for t in each.tabs if t.name in touched} for each in (contents, self.read()))
            if then != now:
                raise Unsettled("it keeps changing. Try again when nobody is typing in it.")

        connect(self.key_file).update(self.key, list(requests_for(contents, plan)), still_as_read)

    def try_out(self) -> None:
        """Read, and make a write that changes nothing, which only an Editor may."""
        api = connect(self.key_file)
        tab = api.get(self.key, "sheets(properties(sheetId,hidden))", _Spreadsheet).sheets[0].properties
        same = {"properties": {"sheetId": tab.sheet_id, "hidden": tab.hidden}, "fields": "hidden"}
        api.update(self.key, [{"updateSheetProperties": same}])


def _read_tab(sheet: _Sheet) -> Tab:
    about, grid = sheet.properties, sheet.properties.grid_properties
    handle = (about.sheet_id, grid.row_count, grid.column_count, bool(sheet.tables))
    tab = Tab(about.title, hidden=about.hidden, handle=handle)
    for merge in sheet.merges:  # a zero is left out, and an end is just past the last cell
        top, left, bottom, right = (
            merge.get(f"{end}{way}Index", 0) for end in ("start", "end") for way in ("Row", "Column")
        )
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
    return moment.time() if kind == "TIME" and number < 1 else moment if number % 1 else moment.date()

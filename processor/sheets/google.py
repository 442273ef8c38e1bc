"""A workbook that is a Google Sheet: one request reads it whole, and one request edits it."""

import sys
from datetime import datetime, timedelta

from processor.sheets import google_api
from processor.sheets.book import BookError, Unsettled
from processor.sheets.contents import Cell, Contents, ErrorValue, Formula, Tab, Value
from processor.sheets.google_edits import Json, requests_for
from processor.sheets.plan import Plan
from processor.sheets.xlsx.read import MOST_CELLS

_FIELDS = (
    "sheets(properties(sheetId,title,hidden,sheetType,gridProperties(rowCount,columnCount)),tables(tableId),"
    "data(rowData(values(userEnteredValue(formulaValue),effectiveValue,effectiveFormat(numberFormat(type)),note))))"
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
        def still_as_read() -> None:
            """Cells are addressed by place, so a plan that had to wait is dropped if its rows may have moved."""
            touched = {tab.name for tab in plan.tabs if not tab.output}.union(plan.remove)
            then, now = ({t.name: t.rows for t in each.tabs if t.name in touched} for each in (contents, self.read()))
            if then != now:
                raise Unsettled("it keeps changing. Try again when nobody is typing in it.")

        google_api.connect(self.key_file).update(self.key, list(requests_for(contents, plan)), still_as_read)

    def try_out(self) -> None:
        """Read, and make a write that changes nothing, which only an Editor may."""
        api = google_api.connect(self.key_file)
        tab = api.get(self.key, "sheets(properties(sheetId,hidden))")["sheets"][0].get("properties", {})
        api.update(self.key, [{"updateSheetProperties": {"properties": tab, "fields": "hidden"}}])


def _read_tab(sheet: Json) -> Tab:
    about, grid = sheet["properties"], sheet["properties"]["gridProperties"]
    handle = (about.get("sheetId", 0), grid["rowCount"], grid["columnCount"], "tables" in sheet)
    tab = Tab(about["title"], hidden=about.get("hidden", False), handle=handle)
    for row, data in enumerate(sheet.get("data", [{}])[0].get("rowData", ())):
        for column, cell in enumerate(data.get("values", ())):
            if "note" in cell:
                tab.comments[row, column] = cell["note"]
            # Most cells hold only a format.
            if ("effectiveValue" in cell or "userEnteredValue" in cell) and (value := _cell(cell)) != "":
                tab.rows.setdefault(row, {})[column] = value
    return tab


def _cell(cell: Json) -> Cell:
    if not (formula := cell.get("userEnteredValue", {}).get("formulaValue")):
        return _value(cell)
    loading = cell.get("effectiveValue", {}).get("errorValue", {}).get("type") == "LOADING"
    return Formula(formula, None if loading else _value(cell))


def _value(cell: Json) -> Value:
    """Values are read unformatted, so the Sheet's locale does not matter."""
    value = cell.get("effectiveValue", {})
    if "errorValue" in value:
        return ErrorValue(_ERRORS.get(value["errorValue"].get("type"), "#VALUE!"))
    if "numberValue" not in value:
        return value.get("boolValue", value.get("stringValue", ""))  # type: ignore[no-any-return]
    number, kind = float(value["numberValue"]), cell.get("effectiveFormat", {}).get("numberFormat", {}).get("type")
    if kind not in ("DATE", "TIME", "DATE_TIME") or not 0 <= number < 2_900_000:
        return number
    moment = _EPOCH + timedelta(seconds=round(number * 86_400))
    return moment.time() if kind == "TIME" and number < 1 else moment if number % 1 else moment.date()

"""The stand-in's spreadsheets: what each batchUpdate request does, and when Google refuses it.

The rules come from the discovery document and from public reports. Where those are silent, it takes the stricter view.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import product

import msgspec
from openpyxl.utils import range_boundaries

from tests.support.sheets_discovery import Invalid, map_distinct, merged, parse_mask, require, select

_BLANK = {}
_RANGE = re.compile(r"=(?:'((?:[^']|'')+)'|(\w+))!(\$[A-Z]+\$\d+:\$[A-Z]+\$\d+)")


def _extended(value):
    kind = "boolValue" if isinstance(value, bool) else "stringValue" if isinstance(value, str) else "numberValue"
    return value if isinstance(value, dict) else {kind: value}


@dataclass
class Sheet:
    """One tab. Its properties and cells are replaced and never changed in place, so a shallow copy is a snapshot."""

    properties: dict
    cells: dict = field(default_factory=dict)  # CellData, by row and column
    rules: dict = field(default_factory=dict)
    columns: dict = field(default_factory=dict)
    protection: str = ""  # "warning", or "owner" to shut the service account out
    table: bool = False  # someone chose Format > Convert to table
    merges: tuple = ()
    hidden_rows: frozenset = frozenset()
    filtered_rows: frozenset = frozenset()  # those that its filter hides
    last_sent: tuple = (None, None)  # what it held when it was last in an answer, and its data there

    def copy(self):
        return replace(self, cells=dict(self.cells), rules=dict(self.rules), columns=dict(self.columns))

    @property
    def title(self):
        return self.properties["title"]

    @property
    def size(self):
        grid = self.properties["gridProperties"]
        return grid.get("rowCount", 0), grid.get("columnCount", 0)

    def resize(self, rows, columns):
        grid = self.properties["gridProperties"] | {"rowCount": rows, "columnCount": columns}
        self.properties = self.properties | {"gridProperties": grid}
        self.cells = {at: cell for at, cell in self.cells.items() if at[0] < rows and at[1] < columns}

    def put(self, place, cell):
        if cell:
            self.cells[place] = cell
        else:
            self.cells.pop(place, None)

    def values(self):
        held = ((at, cell["userEnteredValue"]) for at, cell in self.cells.items() if "userEnteredValue" in cell)
        return {at: next(iter(value.values())) for at, value in held}

    def number_format(self, row, column):
        return self.cells.get((row, column), {}).get("userEnteredFormat", {}).get("numberFormat", {}).get("type")

    def type(self, row, column, value, result=None, note=None):
        """As a person would. Nothing is calculated here, so a formula is given with its `result`."""
        assert row < self.size[0] and column < self.size[1], "there is no such cell to type in"
        cell = {name: part for name, part in self.cells.get((row, column), {}).items() if name == "userEnteredFormat"}
        if isinstance(value, date):
            value, cell["userEnteredFormat"] = (value - date(1899, 12, 30)).days, {"numberFormat": {"type": "DATE"}}
        if result is not None:
            cell |= {"userEnteredValue": {"formulaValue": value}, "effectiveValue": _extended(result)}
        elif value is not None:
            cell["userEnteredValue"] = _extended(value)
        self.cells[row, column] = cell | ({"note": note} if note else {})

    def move(self, to):
        """Insert, delete or sort, as a person would. `to` gives each cell's new place, or None."""
        self.cells = {new: cell for place, cell in self.cells.items() if (new := to(*place))}
        self.rules = {new: rule for place, rule in self.rules.items() if (new := to(*place))}

    def strike(self, row):
        for place, cell in self.cells.items():
            if place[0] == row:
                self.cells[place] = cell | {"userEnteredFormat": {"textFormat": {"strikethrough": True}}}

    def resource(self, index, locale, data_mask):
        """As Google sends it: defaults are left out, and cells that are only formatted are not."""
        about = {name: value for name, value in self.properties.items() if value is not False}
        resource = {"properties": {"sheetType": "GRID", **about, "index": index}}
        if self.table:
            resource["tables"] = [{"tableId": "1"}]
        if self.merges:
            resource["merges"] = self.merges
        if resource["properties"]["sheetType"] == "GRID":
            resource["data"] = self._encoded_data(locale, data_mask)
        return resource

    def _encoded_data(self, locale, mask):
        """Every answer holds every tab, and few have changed since the last."""
        holding = dict(self.cells), set(self.hidden_rows), set(self.filtered_rows), locale, mask
        if holding != self.last_sent[0]:
            self.last_sent = holding, msgspec.json.encode([select(self._data(locale), mask)])
        return msgspec.Raw(self.last_sent[1])

    def _data(self, locale):
        as_read, rows = map_distinct(lambda cell: _as_read(cell, locale), self.cells.values()), {}
        for (row, column), cell in zip(self.cells, as_read, strict=True):
            if cell:
                rows.setdefault(row, {})[column] = cell
        data, alike = [], {}  # rows that are alike are one object, so that it is masked once
        for row in (rows.get(at, {}) for at in range(max(rows, default=-1) + 1)):
            values = [row.get(at, _BLANK) for at in range(max(row, default=-1) + 1)]
            data.append(alike.setdefault(tuple(map(id, values)), {"values": values} if values else {}))
        hiding = {"hiddenByUser": self.hidden_rows, "hiddenByFilter": self.filtered_rows}
        about_rows = [{why: True for why, hidden in hiding.items() if row in hidden} for row in range(len(data))]
        return {"rowData": data, "rowMetadata": about_rows} if data else {}


def _as_read(cell, locale):
    cell, entered = dict(cell), cell.get("userEnteredValue")
    if entered:
        cell.setdefault("effectiveValue", _calculated(entered))
        shown = str(next(iter(cell["effectiveValue"].values())))
        cell["formattedValue"] = shown.replace(".", ",") if "numberValue" in entered and locale != "en_US" else shown
    if "userEnteredFormat" in cell:
        cell["effectiveFormat"] = cell["userEnteredFormat"]
    return cell


def _calculated(entered):
    """Only sums of whole numbers are worked out. Any other formula stays loading."""
    if (formula := entered.get("formulaValue")) is None:
        return entered
    if re.fullmatch(r"=\d+(\+\d+)*", formula):
        return {"numberValue": sum(map(int, formula[1:].split("+")))}
    return {"errorValue": {"type": "N_A" if formula == "=#N/A" else "LOADING"}}


def _cell_mask(body):
    """What a formula came to goes when the cell is given a new value."""
    mask = parse_mask(body.get("fields"), "CellData")
    return mask | {"effectiveValue": {}} if "userEnteredValue" in mask else mask


def _check_cell(sheet, cell, mask):
    value, number = cell.get("userEnteredValue", {}), cell.get("userEnteredFormat", {}).get("numberFormat")
    text = value.get("stringValue", "")
    require(len(text.encode("utf-16-le")) <= 100_000, "Your input contains more than 50000 characters in a cell.")
    require(value.get("formulaValue", "=").startswith("="), "A formula must start with =.")
    require(number is None or "type" in number, "A number format needs a type.")
    sets_format = "userEnteredFormat" in mask and mask["userEnteredFormat"].keys() <= {"numberFormat"}
    require(not (sheet.table and sets_format), "You can't set the number format of cells in a typed column.")
    if number and sets_format and number["type"] == "TEXT":  # Sheets may make text of it, in the Sheet's own locale
        require(value.keys() <= {"stringValue"}, "a number or formula in a plain-text cell may not stay one")


class Spreadsheet:
    def __init__(self, key, role="writer", locale="en_US", office_file=False):
        self.key, self.role, self.locale, self.office_file = key, role, locale, office_file
        self.url = f"https://docs.google.com/spreadsheets/d/{key}/edit?gid=0#gid=0"
        self.sheets = []
        self._addSheet({"properties": {"sheetId": 0, "title": "Sheet1"}})

    def __getitem__(self, title):
        return {sheet.title: sheet for sheet in self.sheets}[title]

    def titles(self):
        return [sheet.title for sheet in self.sheets]

    def add(self, title, **properties):
        self._addSheet({"properties": {"title": title, **properties}})
        return self[title]

    def rename(self, title, new):
        self[title].properties = self[title].properties | {"title": new}

    def resource(self, mask):
        """The data of its tabs comes already masked and encoded."""
        data_mask = mask.get("sheets", {}).get("data")
        sheets = [sheet.resource(index, self.locale, data_mask) for index, sheet in enumerate(self.sheets)]
        return {"spreadsheetId": self.key, "properties": {"locale": self.locale}, "sheets": sheets}

    def apply(self, requests):
        """In order, and all or nothing."""
        require(requests, "Must specify at least one request.")
        before, self.sheets = self.sheets, [sheet.copy() for sheet in self.sheets]
        for index, request in enumerate(requests):
            ((kind, body),) = request.items()
            try:
                require(hasattr(self, f"_{kind}"), "the stand-in does not know this request")
                getattr(self, f"_{kind}")(body)
            except Invalid as error:
                self.sheets = before
                raise Invalid(f"Invalid requests[{index}].{kind}: {error}") from None

    def _sheet(self, holder):
        id = holder.get("sheetId", 0)
        sheet = next((sheet for sheet in self.sheets if sheet.properties["sheetId"] == id), None)
        require(sheet, f"No grid with id: {id}")
        require(sheet.protection != "owner", "You are trying to edit a protected cell or object.")
        return sheet

    def _places(self, span):
        sheet = self._sheet(span)
        rows = range(span.get("startRowIndex", 0), span.get("endRowIndex", sheet.size[0]))
        columns = range(span.get("startColumnIndex", 0), span.get("endColumnIndex", sheet.size[1]))
        require(rows and columns and min(rows.start, columns.start) >= 0, "The range is empty.")
        require(rows.stop <= sheet.size[0] and columns.stop <= sheet.size[1], "Range exceeds grid limits.")
        return sheet, product(rows, columns)

    def _check_sheets(self):
        titles = [sheet.title.lower() for sheet in self.sheets]
        require(all(0 < len(title) <= 100 for title in titles), "A sheet name must have 1 to 100 characters.")
        require(len(set(titles)) == len(titles), "A sheet with that name already exists.")
        require(any(not each.properties.get("hidden") for each in self.sheets), "You can't hide all the sheets.")
        cells = 0
        for sheet in self.sheets:
            (rows, columns), frozen = sheet.size, sheet.properties["gridProperties"].get("frozenRowCount", 0)
            require(rows > 0 and columns > 0, "You can't delete all the rows or columns on the sheet.")
            require(frozen < rows, "You can't freeze all visible rows on the sheet.")
            require(columns <= 18_278, "There would be too many columns.")
            cells += rows * columns
        require(cells <= 10_000_000, "This would take the workbook above the limit of 10000000 cells.")

    def _addSheet(self, body):
        about, ids = dict(body["properties"]), [sheet.properties["sheetId"] for sheet in self.sheets]
        id = about.setdefault("sheetId", next(id for id in range(len(ids) + 1) if id not in ids))
        require(id >= 0 and id not in ids, f"A sheet with id {id} already exists.")
        about["gridProperties"] = {"rowCount": 1000, "columnCount": 26} | about.get("gridProperties", {})
        require((index := about.pop("index", len(ids))) <= len(ids), "The new sheet index is too high.")
        self.sheets.insert(index, Sheet(about))
        self._check_sheets()

    def _deleteSheet(self, body):
        gone = self._sheet(body)
        self.sheets = [sheet for sheet in self.sheets if sheet is not gone]
        visible = any(not sheet.properties.get("hidden") for sheet in self.sheets)
        require(visible, "You can't remove all the visible sheets in a document.")

    def _updateSheetProperties(self, body):
        sheet, mask = self._sheet(body["properties"]), parse_mask(body.get("fields"), "SheetProperties")
        new = {name: value for name, value in body["properties"].items() if name != "sheetId"}
        sheet.properties, size = merged(sheet.properties, new, mask), sheet.size
        if "index" in mask:  # it counts places as they are before the move
            index = sheet.properties.pop("index", len(self.sheets))
            require(0 <= index <= len(self.sheets), "The new sheet index is too high.")
            ahead, behind = self.sheets[:index], self.sheets[index:]
            self.sheets = [*(s for s in ahead if s is not sheet), sheet, *(s for s in behind if s is not sheet)]
        self._check_sheets()
        if sheet.size != size:
            sheet.resize(*sheet.size)

    def _appendDimension(self, body):
        sheet, length = self._sheet(body), body["length"]
        require(length > 0, "The length must be positive.")
        rows, columns = sheet.size
        sheet.resize(*{"ROWS": (rows + length, columns), "COLUMNS": (rows, columns + length)}[body["dimension"]])
        self._check_sheets()

    def _updateDimensionProperties(self, body):
        span, mask = body["range"], parse_mask(body.get("fields"), "DimensionProperties")
        sheet = self._sheet(span)
        require(span["dimension"] == "COLUMNS", "the stand-in knows only columns")
        require(0 <= span["startIndex"] < span["endIndex"] <= sheet.size[1], "Cannot update a column that isn't there.")
        for at in range(span["startIndex"], span["endIndex"]):
            sheet.columns[at] = merged(sheet.columns.get(at, {}), body["properties"], mask)

    def _unmergeCells(self, body):
        span = {key: at for key, at in body["range"].items() if at and key != "sheetId"}
        sheet = self._sheet(body["range"])
        sheet.merges = [merge for merge in sheet.merges if span and merge != span]

    def _duplicateSheet(self, body):
        source, id = self._sheet({"sheetId": body["sourceSheetId"]}), body["newSheetId"]
        require(
            all(sheet.properties["sheetId"] != id for sheet in self.sheets), f"A sheet with id {id} already exists."
        )
        require(body["insertSheetIndex"] <= len(self.sheets), "The new sheet index is too high.")
        self.sheets.insert(body["insertSheetIndex"], copy := source.copy())
        copy.properties = source.properties | {"sheetId": id, "title": body["newSheetName"]}
        self._check_sheets()

    def _insertDimension(self, body):
        span = body["range"]
        sheet = self._sheet(span)
        require(
            (span["dimension"], span["endIndex"]) == ("COLUMNS", span["startIndex"] + 1),
            "the stand-in inserts one column",
        )
        sheet.resize(sheet.size[0], sheet.size[1] + 1)
        sheet.move(lambda row, column: (row, column + (column >= span["startIndex"])))

    def _addTable(self, body):
        self._places(body["table"]["range"])[0].table = True

    def _copyPaste(self, body):
        require(body["source"].keys() == body["destination"].keys() == {"sheetId"}, "the stand-in pastes whole tabs")
        source, target = self._sheet(body["source"]), self._sheet(body["destination"])
        require(source.size == target.size, "the stand-in pastes only onto a grid of the same size")
        require(not (source.filtered_rows or target.filtered_rows), "Not supported on a range with a filtered out row.")
        target.cells, target.rules, target.merges = dict(source.cells), dict(source.rules), source.merges

    def _clearBasicFilter(self, body):
        self._sheet(body).filtered_rows = frozenset()

    def _setBasicFilter(self, body):
        sheet, _ = self._places(body["filter"]["range"])
        (spec,) = body["filter"]["filterSpecs"]
        hidden = spec["filterCriteria"]["hiddenValues"]
        values = (each for each in sheet.values().items() if each[0][1] == spec["columnIndex"])
        sheet.filtered_rows = frozenset(row for (row, _), value in values if value in hidden)

    def _addProtectedRange(self, body):
        sheet = self._sheet(body["protectedRange"]["range"])
        require(not sheet.protection, "The sheet already has sheet protection.")
        sheet.protection = "warning" if body["protectedRange"].get("warningOnly") else "editors"

    def _put_rows(self, sheet, top, left, body):
        mask = _cell_mask(body)
        rows, columns = sheet.size
        for row, data in enumerate(body.get("rows", ()), top):
            require(0 <= row < rows, "Attempting to write beyond the last row of the grid.")
            for column, cell in enumerate(data.get("values", ()), left):
                require(0 <= column < columns, "Attempting to write beyond the last column of the grid.")
                _check_cell(sheet, cell, mask)
                sheet.put((row, column), merged(sheet.cells.get((row, column), _BLANK), cell, mask))

    def _updateCells(self, body):
        require(("range" in body) != ("start" in body), "Exactly one of range and start is needed.")
        if start := body.get("start"):
            self._put_rows(self._sheet(start), start.get("rowIndex", 0), start.get("columnIndex", 0), body)
        else:
            require("rows" not in body, "the stand-in takes a range only to clear it")
            self._repeatCell(body)

    def _repeatCell(self, body):
        (sheet, places), cell, mask = self._places(body["range"]), body.get("cell", {}), _cell_mask(body)
        _check_cell(sheet, cell, mask)
        held = {place: sheet.cells.get(place, _BLANK) for place in places}
        for place, new in zip(held, map_distinct(lambda old: merged(old, cell, mask), held.values()), strict=True):
            sheet.put(place, new)

    def _appendCells(self, body):
        """Under the last value, whatever formats lie below it. It adds rows, but never columns."""
        sheet = self._sheet(body)
        top = max((row for row, _ in sheet.values()), default=-1) + 1
        sheet.resize(max(sheet.size[0], top + len(body["rows"])), sheet.size[1])
        self._put_rows(sheet, top, 0, body)

    def _setDataValidation(self, body):
        sheet, places = self._places(body["range"])
        require(not sheet.table, "This operation is not allowed on cells in typed columns.")
        if rule := body.get("rule"):
            kind, values = rule["condition"]["type"], rule["condition"].get("values", ())
            require(kind in ("ONE_OF_RANGE", "CUSTOM_FORMULA"), "the stand-in does not know this condition")
            require(len(values) == 1, f"{kind} requires exactly one ConditionValue.")
            formula = values[0]["userEnteredValue"]
            require(formula.startswith("="), f"Invalid ConditionValue.userEnteredValue: {formula}")
            if kind == "ONE_OF_RANGE":
                self._listed(formula)
            elif self.locale != "en_US":
                require("," not in formula, f"Invalid ConditionValue.userEnteredValue: {formula}")
        sheet.rules |= dict.fromkeys(places, rule)

    def _listed(self, formula):
        """The range must be absolute, or it would slide down with each cell, and must exist already."""
        found = _RANGE.fullmatch(formula)
        title = found and (found[2] or found[1].replace("''", "'"))
        require(title in self.titles(), f"Invalid ConditionValue.userEnteredValue: {formula}")
        left, top, right, bottom = range_boundaries(found[3])
        require(bottom <= self[title].size[0] and right <= self[title].size[1], f"{formula} exceeds grid limits.")
        return self[title], product(range(top - 1, bottom), range(left - 1, right))

    def choices(self, title, row, column):
        """What a cell's dropdown offers, or None if it has none."""
        rule = self[title].rules.get((row, column))
        if not (rule and rule.get("showCustomUi")):
            return None
        sheet, places = self._listed(rule["condition"]["values"][0]["userEnteredValue"])
        values = sheet.values()
        return [values[place] for place in places if place in values]

"""Typing in an xlsx file's cells. openpyxl would take ten times as long, since it loads and saves every tab."""

from io import BytesIO

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from python_calamine import CalamineWorkbook

from processor.channels.xlsx.package import Package

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


class Text(str):
    """Typed as text, even if it looks like a formula."""


class Tab:
    """One tab of a file, with as much of openpyxl's worksheet as typing needs. Rows and columns count from 1."""

    def __init__(self, file, title):
        package = Package(file)
        self.title, self.part = title, package.tabs[title]
        self._sheet = etree.fromstring(package.read(self.part))
        sheet = CalamineWorkbook.from_filelike(BytesIO(file)).get_sheet_by_name(title, load_merged_cells=False)
        grid = sheet.to_python(skip_empty_area=False)
        self._values = {
            (row, column): value
            for row, values in enumerate(grid, 1)
            for column, value in enumerate(values, 1)
            if value != ""
        }

    @property
    def values(self):
        rows, columns = (range(1, max(each) + 1) for each in zip(*self._values, strict=True))
        return [[self._values.get((row, column)) for column in columns] for row in rows]

    def cell(self, row, column, value):
        self._values[row, column] = value
        in_row = _child(self._sheet.find(f"{_MAIN}sheetData"), "row", str(row), int)
        cell = _child(in_row, "c", f"{get_column_letter(column)}{row}", coordinate_to_tuple)
        cell[:] = []
        cell.attrib.pop("t", None)
        if isinstance(value, bool):
            cell.set("t", "b")
            _add(cell, "v").text = str(int(value))
        elif isinstance(value, int | float):
            _add(cell, "v").text = str(value)
        elif value and value.startswith("=") and not isinstance(value, Text):
            _add(cell, "f").text = value[1:]
        elif value:
            cell.set("t", "inlineStr")
            _add(_add(cell, "is"), "t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = value

    def as_xml(self):
        return etree.tostring(self._sheet)


def _add(parent, name, attributes=None):
    return etree.SubElement(parent, _MAIN + name, attributes)


def _child(parent, name, reference, order):
    """The row or the cell with that reference, which is made if need be."""
    child = parent.find(f"{_MAIN}{name}[@r='{reference}']")
    if child is None:
        child = _add(parent, name, {"r": reference})
        parent[:] = sorted(parent, key=lambda each: order(each.get("r")))
    return child

"""Filling in an xlsx workbook as a person would, with a spreadsheet library and by the headers."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from processor.forms.weekly_tabs import HEADER_ROW

RowToType = Mapping[str, Any]

_LINE = 36  # characters in a column that wraps


def type_into(path: Path, tabs: Mapping[str, Sequence[RowToType]]) -> None:
    """Add rows to tabs that are laid out as issued. A choice of coin goes on its scene's own row."""
    workbook: Any = load_workbook(path)
    for name, rows in tabs.items():
        if rows:
            _type_rows(workbook[name], rows)
    workbook.save(path)


def _type_rows(sheet: Any, rows: Sequence[RowToType]) -> None:
    columns = {cell.value: cell.column for cell in sheet[HEADER_ROW + 1]}
    filled = list(sheet.iter_rows(min_row=HEADER_ROW + 1, values_only=True))
    for row in rows:
        if "Coin" in columns:
            scenes = [(each[columns["Scene"] - 1], each[columns["Merchant"] - 1]) for each in filled]
            place = scenes.index((row["Scene"], row["Merchant"]))
        else:
            place = len(filled)
            filled.append(())
        for header, value in row.items():
            sheet.cell(HEADER_ROW + 1 + place, columns[header], float(value) if isinstance(value, Decimal) else value)
        size, lines = sheet.row_dimensions[HEADER_ROW + 1 + place], max(map(len, map(str, row.values()))) // _LINE + 1
        size.height = max(15 * lines, size.height or 0)  # a spreadsheet would make room as one typed

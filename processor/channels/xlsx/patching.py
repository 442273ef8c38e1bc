"""Changing a few cells and columns of a tab that people type on. All else on it stays."""

import re
from bisect import bisect
from collections.abc import Mapping
from copy import deepcopy
from functools import lru_cache

from processor.channels.xlsx.markings import cells_of, give_formulas_their_own_text, rows_of
from processor.channels.xlsx.markup import MAIN, Element, add, as_part, child, elements, parse, recount
from processor.channels.xlsx.whole_tabs import PADDING, as_cells, whole_tab
from processor.forms.grid.contents import Place, Tab, place_of, reference
from processor.forms.grid.plan import ROWS_WITH_DROPDOWNS, TAB_COLOURS, ColumnPlan, TabPlan

_Columns = tuple[tuple[int, ColumnPlan], ...]
_USUAL_WIDTH, _USUAL_HEIGHT = "9.14", 15


def new_tab(plan: TabPlan, numbers: Mapping[str, int]) -> Element:
    """With its columns and dropdowns, and no cells."""
    return parse(_new_tab(tuple(plan.columns.items()), plan.header_row, plan.colour, tuple(numbers.items())))


@lru_cache(maxsize=16)  # most factions' are alike
def _new_tab(columns: _Columns, header_row: int | None, colour: str, numbers: tuple[tuple[str, int], ...]) -> bytes:
    plan = TabPlan("", columns=dict(columns), header_row=header_row, colour=colour)
    _dress(sheet := parse(whole_tab(plan, {})), plan, None, dict(numbers))
    return as_part(sheet)


def patch(sheet: Element, plan: TabPlan, held: Tab | None, numbers: Mapping[str, int]) -> None:
    """`held` is None if the tab is new. `numbers` are those of Bourse's styles."""
    if held or plan.source:
        _dress(sheet, plan, held, numbers)
    base = plan.source or held or Tab(plan.name)
    cells = plan.cells_to_write(base)
    corners = {(top, left) for top, left, _, _ in (*plan.unmerge, *base.merges_over(cells))}
    for merge in sheet.findall("{*}mergeCells/{*}mergeCell") if corners else ():
        if place_of(merge.get("ref", "").partition(":")[0]) in corners:
            child(sheet, "mergeCells").remove(merge)
    _set_cells(sheet, as_cells(cells, numbers), plan.heights(cells))
    recount(sheet, "dimension", "mergeCells", "dataValidations", "hyperlinks", "cols")


def _set_cells(sheet: Element, cells: Mapping[Place, str], heights: Mapping[int, int]) -> None:
    rows = rows_of(sheet)
    for (row, at), cell in zip(cells, elements("".join(cells.values())), strict=True):
        if row not in rows:
            _put(child(sheet, "sheetData"), rows, row, sheet.makeelement(f"{{{MAIN}}}row", r=str(row + 1)))
        held = cells_of(rows[row])
        for first in held[at].findall("{*}f[@si][@ref]") if at in held else ():  # others are filled down from it
            give_formulas_their_own_text(sheet, first.get("si"))
        _put(rows[row], held, at, cell)
        rows[row].attrib.pop("spans", "")
    for row, height in heights.items():
        if height > float(rows[row].get("ht", _USUAL_HEIGHT)):
            rows[row].attrib.update({"ht": str(height), "customHeight": "1"})


def _put(parent: Element, held: dict[int, Element], at: int, new: Element) -> None:
    if at in held:
        parent.replace(held[at], new)
    else:
        parent.insert(bisect(sorted(held), at), new)
    held[at] = new


def _dress(sheet: Element, plan: TabPlan, held: Tab | None, numbers: Mapping[str, int]) -> None:
    """Widths and formats are set once, so that people can change them."""
    colour = sheet.find("{*}sheetPr/{*}tabColor")
    if plan.colour and (not held or (colour is not None and colour.get("rgb", "")[-6:].lower() in TAB_COLOURS)):
        child(child(sheet, "sheetPr"), "tabColor").set("rgb", f"FF{plan.colour[1:].upper()}")
    for at, column in plan.columns.items():
        if not held or plan.source or held.get(plan.header_row or 0, at) is None:
            _column(sheet, at).attrib.update({"width": str(column.width + PADDING), "customWidth": "1"})
            if column.style:
                _column(sheet, at).set("style", str(numbers[column.style]))
            if plan.header_row is not None and (column.hint or column.dropdown):
                _add_rule(sheet, plan.header_row + 1, at, column)
        if column.hidden or (column.hidden is False and held):
            _column(sheet, at).set("hidden", f"{column.hidden:d}")
    # Lists grow and move. Excel keeps a rule that draws on another tab among its extensions, one level deeper.
    lists = {column.title[:32]: column.dropdown for column in plan.columns.values() if column.dropdown}
    for rule in sheet.iter("{*}dataValidation") if held else ():
        for each in rule.iter("{*}formula1", "{*}f"):
            if re.fullmatch(r"\w*Lists!\S+", each.text or ""):
                each.text = lists.get(rule.get("promptTitle", ""), each.text)


def _column(sheet: Element, at: int) -> Element:
    """One column's own element. Neighbours that are alike share one, which is then split."""
    columns, number = child(sheet, "cols"), at + 1
    before = [each for each in columns if int(each.attrib["min"]) <= number]
    if not before or int(before[-1].attrib["max"]) < number:
        columns.insert(len(before), own := add(columns, "col", width=_USUAL_WIDTH))
    else:
        own = before[-1]
        if int(own.attrib["min"]) < number:
            own.addprevious(left := deepcopy(own))
            left.set("max", str(number - 1))
        if int(own.attrib["max"]) > number:
            own.addnext(right := deepcopy(own))
            right.set("min", str(number + 1))
    own.attrib.update({"min": str(number), "max": str(number)})
    return own


def _add_rule(sheet: Element, top: int, at: int, column: ColumnPlan) -> None:
    rules = child(sheet, "dataValidations")
    cells = f"{reference(top, at)}:{reference(top + ROWS_WITH_DROPDOWNS - 1, at)}"
    for old in rules.findall(f"*[@sqref='{cells}']"):
        rules.remove(old)
    prompt = {"promptTitle": column.title[:32], "prompt": column.hint[:255]}
    rule = add(rules, "dataValidation", allowBlank="1", showInputMessage="1", sqref=cells, **prompt)
    if column.dropdown:
        rule.set("type", "list")
        add(rule, "formula1").text = column.dropdown
    if column.dropdown and column.strict:
        rule.attrib.update({"showErrorMessage": "1", "errorStyle": "warning", "error": "That is not on the list."})

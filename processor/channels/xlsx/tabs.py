"""Writing one tab of an xlsx file that is open in excelize."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

import excelize

from processor.channels.xlsx.engine import Uneditable, opened
from processor.forms.grid.contents import Cell, ErrorValue, Formula, Place, Span, Tab, Unreadable, letters, reference
from processor.forms.grid.formulas import is_portable
from processor.forms.grid.plan import ROWS_WITH_DROPDOWNS, STYLES, TAB_COLOURS, ColumnPlan, Styled, TabPlan

_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # the file's own way to write a control character
_LONGEST_TEXT = 32_767


def has_changes(plan: TabPlan, held: Tab) -> bool:
    if plan.output:
        cells = {(row, at): cell for row, cells in held.rows.items() for at, cell in cells.items()}
        return cells != {place: cell for place, (cell, _) in plan.cells.items() if cell not in (None, "")}
    shows_or_hides = any(column.dropdown or column.hidden is not None for column in plan.columns.values())
    return bool(_changed(plan, held) or plan.append or plan.source or plan.unmerge or shows_or_hides)


def _changed(plan: TabPlan, held: Tab) -> dict[Place, Styled]:
    cells = plan.cells.items()
    return {at: new for at, new in cells if held.get(*at) != (None if new[0] == "" else new[0]) or at in held.struck}


class TabWriter:
    def __init__(self, workbook: Any, tabs: Collection[str]) -> None:
        """`tabs` are all that the workbook will have."""
        self.workbook, self.tabs = workbook, tabs
        self.moved_lists: dict[str, dict[str, str]] = {}  # by tab, the new range for each old one
        self._styles: dict[tuple[str, str], int] = {}

    def write(self, plan: TabPlan, held: Tab | None) -> None:
        new, held = held is None, held or Tab(plan.name)
        if new:
            self.workbook.new_sheet(plan.name)
        if plan.output or plan.source:
            self._unmerge(plan.name, held.merges)
            self._clear(held, but=plan.cells)
            held = Tab(plan.name)
        self._dress(plan, held, new)
        if plan.source:
            self._copy(plan.name, plan.source)
            held = plan.source
        cells = plan.cells if plan.output else _changed(plan, held)
        below = max([*held.rows, *(row for (row, _), (cell, _) in cells.items() if cell is not None)], default=-1) + 1
        cells = cells | {(row, at): each for row, added in enumerate(plan.append, below) for at, each in added.items()}
        self._unmerge(plan.name, {*plan.unmerge, *held.merges_over(cells)})
        for place, (cell, style) in cells.items():
            self._set(plan.name, place, cell, style)
        self._fit_rows(plan, cells)

    def _unmerge(self, tab: str, merges: Collection[Span]) -> None:
        """excelize sends a write anywhere in a merge to its top-left cell."""
        for top, left, bottom, right in sorted(merges):
            self.workbook.unmerge_cell(tab, reference(top, left), reference(bottom, right))

    def _clear(self, held: Tab, but: Collection[Place]) -> None:
        for row, cells in held.rows.items():
            self.workbook.set_row_height(held.name, row + 1, -1)
            self.workbook.set_cell_style(held.name, reference(row, 0), reference(row, max(cells)), 0)
            for at in cells:
                if (row, at) not in but:
                    self.workbook.set_cell_default(held.name, reference(row, at), "")

    def _dress(self, plan: TabPlan, held: Tab, new: bool) -> None:
        """On a tab that people type on, widths and formats are set once, so that they can change them."""
        workbook, name = self.workbook, plan.name
        if plan.colour and (new or (workbook.get_sheet_props(name).tab_color_rgb or "")[-6:].lower() in TAB_COLOURS):
            workbook.set_sheet_props(name, excelize.SheetPropsOptions(tab_color_rgb=f"FF{plan.colour[1:]}"))
        if (new or plan.output) and plan.header_row is not None and plan.header_row < 8:
            top = plan.header_row + 1
            panes = excelize.Panes(freeze=True, y_split=top, top_left_cell=reference(top, 0), active_pane="bottomLeft")
            workbook.set_panes(name, panes)
        if new and plan.output:
            workbook.set_sheet_view(name, 0, excelize.ViewOptions(show_grid_lines=False))
            allowed = ("format_columns", "format_rows", "select_locked_cells", "select_unlocked_cells")
            workbook.protect_sheet(name, excelize.SheetProtectionOptions(**dict.fromkeys(allowed, True)))
        elif new and plan.columns:
            workbook.add_ignored_errors(name, "A1:Z1000", excelize.IgnoredErrorsType.IgnoredErrorsNumberStoredAsText)
        lists = {}
        if not new and any(column.dropdown for column in plan.columns.values()):
            lists = {each.prompt_title: each.formula1 for each in workbook.get_data_validations(name) or ()}
        for at, column in plan.columns.items():
            if new or plan.output or held.get(plan.header_row or 0, at) is None:
                self._dress_column(plan, at, column)
            elif column.dropdown and re.fullmatch(r"\w*Lists!\S+", old := lists.get(column.title[:32]) or ""):
                self.moved_lists.setdefault(name, {})[old] = column.dropdown
            if column.hidden or (column.hidden is False and not new):
                workbook.set_col_visible(name, letters(at), not column.hidden)

    def _dress_column(self, plan: TabPlan, at: int, column: ColumnPlan) -> None:
        self.workbook.set_col_width(plan.name, letters(at), letters(at), column.width + 0.7)  # with a cell's padding
        if column.style:
            self.workbook.set_col_style(plan.name, letters(at), self._style(column.style))
        if plan.header_row is not None and (column.hint or column.dropdown):
            rule = excelize.new_data_validation(True)
            rule.sqref = f"{reference(plan.header_row + 1, at)}:{reference(plan.header_row + ROWS_WITH_DROPDOWNS, at)}"
            rule.set_input(column.title[:32], column.hint[:255])
            if column.dropdown:
                rule.set_sqref_drop_list(column.dropdown)
            if column.dropdown and column.strict:
                warning = excelize.DataValidationErrorStyle.DataValidationErrorStyleWarning
                rule.set_error(warning, "", "That is not on the list.")
            self.workbook.add_data_validation(plan.name, rule)

    def _copy(self, name: str, source: Tab) -> None:
        """A formula that might not work here is kept as a comment on its last value."""
        comments = dict(source.comments)
        for row, cells in source.rows.items():
            for at, cell in cells.items():
                if isinstance(cell, Formula) and not is_portable(cell.text, self.tabs):
                    comments[row, at] = f"{comments.get((row, at), '')}\nThis was the formula {cell.text}".strip()
                    self._set(name, (row, at), cell.value, "")
                else:
                    self._set(name, (row, at), cell, "")
        if source.origin:
            self._copy_look(name, source, *source.origin)
        for top, left, bottom, right in source.merges:
            if (bottom - top + 1) * (right - left + 1) <= 10_000:  # excelize visits every cell of one
                self.workbook.merge_cell(name, reference(top, left), reference(bottom, right))
        for place, text in comments.items():
            self.workbook.delete_comment(name, reference(*place))
            self.workbook.add_comment(name, excelize.Comment(cell=reference(*place), text=text[:_LONGEST_TEXT]))

    def _copy_look(self, name: str, source: Tab, file: bytes, its_name: str) -> None:
        styles: dict[int, int] = {}
        with suppress(Uneditable), opened(file) as other:
            for at in {at for cells in source.rows.values() for at in cells}:
                self.workbook.set_col_width(name, letters(at), letters(at), other.get_col_width(its_name, letters(at)))
            for cell in (reference(row, at) for row, cells in source.rows.items() for at in cells):
                if (style := other.get_cell_style(its_name, cell)) not in styles:
                    styles[style] = self.workbook.new_style(other.get_style(style))
                self.workbook.set_cell_style(name, cell, cell, styles[style])
                linked, address = other.get_cell_hyperlink(its_name, cell)
                if linked:
                    self.workbook.set_cell_hyperlink(name, cell, address, "Location" if "!" in address else "External")

    def _set(self, tab: str, place: Place, cell: Cell | None, style: str) -> None:
        workbook, at, number_format = self.workbook, reference(*place), STYLES[style].number_format
        if isinstance(cell, Unreadable | ErrorValue):
            cell = Formula(f"={cell.code if isinstance(cell, ErrorValue) else '#N/A'}", None)
        value = cell.value if isinstance(cell, Formula) else cell
        if number_format == "@" and not (isinstance(cell, str) or cell is None):
            number_format = ""  # in a cell formatted as text, Excel would turn an edited number or formula into text
        if isinstance(value, date | time | timedelta):
            from openpyxl.utils.datetime import to_excel

            value, number_format = to_excel(value), "yyyy-mm-dd" if isinstance(value, date) else "[h]:mm"
        if isinstance(value, bool):
            workbook.set_cell_bool(tab, at, value)
        elif isinstance(value, int | float):
            workbook.set_cell_float(tab, at, value, -1, 64)
        elif not isinstance(cell, str) or not cell:
            workbook.set_cell_default(tab, at, "")
        elif " " in cell:  # kept in the cell, since the file's table of texts only ever grows
            workbook.set_cell_default(tab, at, _ESCAPE.sub("_x005F_", cell[:_LONGEST_TEXT]))
        else:  # which might be taken for a number
            workbook.set_cell_str(tab, at, _ESCAPE.sub("_x005F_", cell[:_LONGEST_TEXT]))
        if isinstance(cell, Formula):
            workbook.set_cell_formula(tab, at, cell.text.removeprefix("="))
        workbook.set_cell_style(tab, at, at, self._style(style, number_format))

    def _style(self, name: str, number_format: str | None = None) -> int:
        style = STYLES[name]
        key = name, style.number_format if number_format is None else number_format
        if key not in self._styles:
            side = "left" if style.left else "right" if style.right else ""
            look = excelize.Style(
                font=excelize.Font(style.bold, style.italic, family="Arial", size=style.size, color=style.colour[1:]),
                alignment=excelize.Alignment(horizontal=side, vertical="top", wrap_text=style.wrap),
                num_fmt={"@": 49, "#,##0.00": 4, "0%": 9, "0.00%": 10, "yyyy-mm-dd": 14, "[h]:mm": 46, "": 0}[key[1]],
            )
            if style.fill:
                look.fill = excelize.Fill(type="pattern", pattern=1, color=[style.fill[1:]])
            self._styles[key] = self.workbook.new_style(look)
        return self._styles[key]

    def _fit_rows(self, plan: TabPlan, cells: dict[Place, Styled]) -> None:
        """To text that wraps. LibreOffice and phones do not work this out on opening a file."""
        heights: dict[int, int] = {}
        for (row, at), (cell, style) in cells.items():
            if isinstance(cell, str) and at in plan.columns and STYLES[style].wrap:
                lines = sum(len(line) // (plan.columns[at].width + 1) + 1 for line in cell.split("\n"))
                heights[row] = max(heights.get(row, 0), min(13 * lines + 3, 400) if lines > 1 else 0)
            elif style == "title":
                heights[row] = 20
        for row, height in heights.items():
            if height and (plan.output or height > self.workbook.get_row_height(plan.name, row + 1)):
                self.workbook.set_row_height(plan.name, row + 1, height)

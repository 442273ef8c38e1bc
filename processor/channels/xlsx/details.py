"""What must be known of a file's tabs before they are copied into another workbook."""

from contextlib import suppress

from processor.channels.xlsx.engine import opened, safely
from processor.channels.xlsx.package import Package
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, Formula, Tab, place_of, reference


def with_details(contents: Contents, tabs: list[Tab]) -> list[Tab]:
    """The tabs with their comments, each formula's own text, and where to find their look."""
    filled = [tab for tab in tabs if tab.rows]
    with suppress(BookError):  # then their cells must do
        if contents.file and filled:
            return safely(_detailed, Package(contents.file).trimmed(), filled)
    return filled


def _detailed(file: bytes, tabs: list[Tab]) -> list[Tab]:
    with opened(file) as workbook:
        for tab in tabs:
            for row, cells in tab.rows.items():
                for at, cell in cells.items():
                    if isinstance(cell, Formula):
                        text = workbook.get_cell_formula(tab.name, reference(row, at)).removeprefix("=")
                        cells[at] = Formula(f"={text}", cell.value)
            for comment in workbook.get_comments(tab.name) or ():
                runs = "".join(run.text for run in comment.paragraph or ())
                tab.comments[place_of(comment.cell)] = comment.text + runs
            tab.origin = file, tab.name
    return tabs

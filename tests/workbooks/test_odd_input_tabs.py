"""Input tabs that people have stretched far, or made into a table."""

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from processor.channels.xlsx.package import trimmed
from tests.support.game import editing, give


def test_formats_that_are_far_off_go_and_near_ones_stay(game):
    game.orders("Ash", give(3, "Birch"))
    with editing(game.book("Ash")) as workbook:
        for cell in ("K4", *(f"XFD{row}" for row in range(1, 40))):
            workbook["Orders week 1"][cell].number_format = "0.00"
    game.run()
    sheet = openpyxl.load_workbook(game.book("Ash"))["Orders week 1"]
    assert (sheet.max_column, sheet["K4"].number_format, sheet["I4"].value[:4]) == (11, "0.00", "Done")


@pytest.mark.parametrize("row", [b'<row r="1048576"><c r="B1048576" s="1"/></row>', b'<row r="1048576" ht="9"/>'])
def test_an_empty_row_far_down_is_not_given_to_excelize(row):
    sheet = b'<sheetData><row r="1"><c r="A1"><v>1</v></c></row>%s</sheetData>'
    assert trimmed(sheet % row, "Orders") == sheet % b""


def test_filled_cells_that_are_too_far_off_to_write_around_are_named(game):
    with editing(game.book("Ash")) as workbook:
        for row in range(4, 40):
            workbook["Orders week 1"][f"XFD{row}"] = "far"
    before = game.book("Ash").read_bytes()
    assert "tab Orders week 1: its rows are over the limit of 250,000 cells" in game.run(code=3)
    assert game.book("Ash").read_bytes() == before


@pytest.mark.parametrize(("whose", "tab"), [("GM", "Entries"), ("Ash", "Orders week 1")])
def test_a_banner_that_heads_a_table_is_left_alone(game, whose, tab):
    with editing(game.book(whose)) as workbook:
        workbook[tab]["B1"] = "Column2"
        workbook[tab].add_table(Table(displayName="Mine", ref="A1:B9"))
    game.run()
    sheet = openpyxl.load_workbook(game.book(whose))[tab]
    assert sheet.tables["Mine"].column_names == [sheet["A1"].value, "Column2"]
    written = game.book(whose).stat().st_mtime_ns
    game.do("check")
    assert game.book(whose).stat().st_mtime_ns == written

"""Input tabs that people have stretched far, or made into a table."""

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from tests.support.game import editing, give, rewrite


@pytest.mark.parametrize("value", [None, "far"])
def test_cells_and_formats_that_are_far_off_stay(game, value):
    game.orders("Ash", give(3, "Birch"))
    with editing(game.book("Ash")) as workbook:
        for row in range(4, 40):
            workbook["Orders week 1"].cell(row, 16_384, value).number_format = "0.00"
    game.run()
    sheet = openpyxl.load_workbook(game.book("Ash"))["Orders week 1"]
    assert (sheet["XFD39"].number_format, sheet["XFD39"].value, sheet["I4"].value[:4]) == ("0.00", value, "Done")


@pytest.mark.parametrize(
    "blank", [b'<c r="B1048576" s="1"/>', b'<c r="B1048576" s="1"></c>', b"<c r='B1048576' s='1' >\n</c>", b""]
)
def test_a_format_on_the_last_row_stops_nothing(game, blank):
    game.orders("Ash", give(3, "Birch"))
    rewrite(game.book("Ash"), b"</sheetData>", b'<row r="1048576" ht="9">%s</row></sheetData>' % blank)
    game.run()
    assert game.played("Ash") == [("Give 3 to Birch", "done")]
    assert openpyxl.load_workbook(game.book("Ash"))["Orders week 1"]["I4"].value[:4] == "Done"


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

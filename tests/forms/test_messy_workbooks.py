"""Sheets as people really make and save them give the clean result, or a message that names the cell."""

import re
from datetime import date, datetime

import openpyxl
import pytest

from tests.support.game import Game, buy, editing, faction, give, rezip

CLEAN = {"Ash": "47.20", "Birch": "53.30", "Cedar": "49.50"}


@pytest.fixture
def written(game):
    game.orders("Ash", give(3.3, "Birch"), give(1.5, "Cedar"))
    return game


def retype(**cells):
    def change(sheet):
        for at, value in cells.items():
            sheet[at] = value

    return change


def reverse_columns(sheet):
    for row in sheet.iter_rows(min_row=3):
        for cell, value in zip(row, [cell.value for cell in reversed(row)], strict=True):
            cell.value = value


def add_a_column(sheet):
    sheet.insert_cols(3)
    retype(C3="Who asked", C4="Bo", C5=12)(sheet)


def add_a_title(sheet):
    sheet.insert_rows(1, 4)
    sheet.insert_cols(1, 2)
    retype(A1="Order", C2="Our orders, with love")(sheet)


def rename_the_tab(sheet):
    sheet.title = "ORDERS  week1 "


MESSES = {
    "case and spaces": retype(A4=" gIVE\u00a0", D4="\ufeffbir\u200bch ", A3="order ", D3="WITH\u00a0"),
    "a phone's full stops": retype(A4="Give. ", D4="Birch.", C4="3.3"),
    "numbers as text": retype(C4="3,30", C5=" 1.5"),
    "a computed number": retype(C4=103.3 - 100),  # which is saved as 3.299999999999997
    "moved columns": reverse_columns,
    "an added column": add_a_column,
    "retitled columns": retype(C3="How much", D3="With (faction):", A3="What"),
    "title rows": add_a_title,
    "no banner": lambda sheet: sheet.delete_rows(1, 2),
    "unused columns deleted": lambda sheet: sheet.delete_cols(5, 5),
    "a long gap": lambda sheet: sheet.move_range("A5:I5", rows=20_000),
    "margin notes": retype(L4="ask Bo", M9=datetime(2027, 1, 1), G7=False, A8="\u00a0"),
    "unused cells": retype(B4="#N/A", F4=datetime(2027, 1, 1)),
    "the tab's name": rename_the_tab,
}


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_sheet_gives_the_clean_result_and_is_not_rewritten(written, mess):
    with editing(written.book("Ash")) as workbook:
        MESSES[mess](workbook.active)
        title = workbook.active.title
        typed = {at: cell.value for at, cell in workbook.active._cells.items() if cell.value is not None}
    written.do("check")
    assert "Warnings" not in written.do("run") + written.do("check")
    assert written.wealth() == CLEAN
    after = openpyxl.load_workbook(written.book("Ash"), data_only=True)[title]
    changed = [value for at, value in typed.items() if after.cell(*at).value != value]
    assert [value for value in changed if " · " not in str(value)] == []  # only the banner has that dot


def test_the_gms_workbook_may_be_messy_too(written):
    with editing(written.root / "gm.xlsx") as workbook:
        retype(A4=" ash", B4="12,0", I9="Yes", N5="remember to ask")(workbook["Factions"])
        reverse_columns(workbook["People"])
        add_a_title(workbook["Entries"])
    written.do("run")
    assert {name.title(): wealth for name, wealth in written.wealth().items()} == CLEAN


def test_a_row_of_totals_does_not_join_the_game(game):
    game.gm(Factions=[faction("Total")])
    assert 'cell A7: Faction: "Total" looks like a row of sums' in game.run(code=1)


def test_names_in_any_script_and_form(tmp_path):
    game = Game.new(tmp_path, [faction("Café Zoë"), faction("Гильдия"), faction("商会")])
    game.orders(game.root / "orders/cafe-zoe.xlsx", give(1, "ГИЛЬДИЯ"), give(2, "商 会"))
    game.orders(game.root / "orders/gildiia.xlsx", give(4, "cafe\u0301 zoe\u0308"))
    game.do("run")
    assert {line["status"] for name in ("cafe-zoe", "gildiia") for line in game.report(name)["lines"]} == {"done"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"C4": date(2027, 3, 3)}, "Cell C4, Amount: the spreadsheet turned what was typed into a date"),
        ({"C4": "#DIV/0!"}, "Cell C4, Amount: the cell shows the error #DIV/0!"),
        ({"C4": "=1.1*3"}, "Cell C4, Amount: the formula =1.1*3 has no saved value"),
        ({"A4": "=Z1"}, "Cell A4, Order: the formula =Z1 has no saved value"),
        ({"C4": 1001, "A4": "Buy", "B4": "Insight"}, "Cell C4, Amount: 1001 is over the limit of 1,000"),
        ({"A4": "Article", "H4": "x" * 5001}, "Cell H4, Note: this is over the limit of 5,000 characters"),
    ],
)
def test_an_unreadable_cell_skips_its_line_also_after_bourse_has_saved_the_file(written, cells, message):
    with editing(written.book("Ash")) as workbook:
        retype(**cells)(workbook.active)
        workbook.active["C4"].number_format = "d mmm" if isinstance(cells.get("C4"), date) else "General"
    assert message in written.do("check", code=1)
    assert message in written.do("run")
    assert written.wealth()["Ash"] == "50.50"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"K3": " amount"}, "cell K3: two columns are headed Amount: this one and C3"),
        ({"C3": None}, "cell C3: this column has lost its header"),
        (
            {"E3": None, "K3": "Cost", "K4": 2},
            'cell K3: there is no column headed Price, and "Cost" is not a known header',
        ),
        ({f"{column}3": None for column in "ABCDEFGHI"}, "the header row is missing"),
        ({f"A{row}": "Pass" for row in range(6, 205)}, "cell A204: there are 201 lines. The limit is 200"),
    ],
)
def test_an_ambiguous_tab_stops_the_run(written, cells, message):
    with editing(written.book("Ash")) as workbook:
        retype(**cells)(workbook.active)
    assert re.search(f"orders/ash.xlsx, tab Orders week 1.*{message}", written.do("run", code=1))


@pytest.mark.parametrize("own_tab", [False, True])
def test_formatting_down_to_the_last_row(written, own_tab):
    if own_tab:
        with editing(written.book("Ash")) as workbook:
            workbook.create_sheet("Mine")["A1"] = "=1"
    blanks = b"".join(
        b'<row r="%d" s="1" customFormat="1"><c r="A%d" s="1"/></row>' % (row, row) for row in range(10, 2**20 + 1)
    )

    def add_blanks(parts):
        orders = "xl/worksheets/sheet1.xml"
        parts[orders] = parts[orders].replace(b"</sheetData>", blanks + b"</sheetData>")

    rezip(written.book("Ash"), add_blanks)
    written.do("run")
    assert written.wealth() == CLEAN


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(game):
    rezip(game.book("Ash"), lambda parts: parts.update({"xl/sharedStrings.xml": b" " * (101 * 2**20)}))
    assert game.book("Ash").stat().st_size < 2**20
    game.book("Birch").write_bytes(b"PK" + bytes(10 * 2**20))
    said = game.run(code=1)
    assert "ash.xlsx: unpacked, it is over the limit of 100 MB" in said
    assert "birch.xlsx: it is over the limit of 10 MB" in said


def test_too_many_factions_and_too_high_a_stat_are_refused(game):
    with editing(game.root / "gm.xlsx") as workbook:
        workbook["Factions"]["B4"] = 1001
        for number in range(498):
            workbook["Factions"].append([f"F{number}", *[1] * 6])
    said = game.do("check", code=1)
    assert "cell A504: Faction: there are 501 factions. The limit is 500" in said
    assert "cell B4: Commerce: 1001 is over the limit of 1,000" in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda file: file[: len(file) // 2], "damaged or truncated"),
        (lambda file: b"", "empty"),
        (lambda file: b"Order,Amount\nGive,3\n", "CSV"),
        (lambda file: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted with a password"),
    ],
)
def test_a_file_that_is_no_workbook_is_named_with_the_cause(game, content, cause):
    (game.root / "inbox" / "reply.xlsx").write_bytes(content(game.book("Ash").read_bytes()))
    assert re.search(f"inbox/reply.xlsx: .*{cause}", game.run(code=1))


@pytest.mark.parametrize(("name", "tab"), [("Ash", "Orders week 1"), ("GM", "Entries")])
def test_rows_sorted_above_the_header_stop_the_run(written, name, tab):
    written.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": 5}])
    with editing(written.book(name)) as workbook:
        workbook[tab].move_range("A3:I3", rows=5)
    assert f"tab {tab}, cell A4: this row is above the header" in written.do("run", code=1)


def test_a_cell_merged_down_counts_on_each_line_also_after_a_check(game):
    game.gm(
        Rolls=[{"Week": 1, "Owner": "Ash", "Roll": f"buy {item}", "Result": 19} for item in ("Insight", "Politics")]
    )
    game.orders("Ash", buy("Insight", 2, Price=0.01), buy("Politics", 2))
    with editing(game.book("Ash")) as workbook:
        workbook.active.merge_cells("E4:E9")
    game.do("check")
    game.do("run")
    assert (game.wealth()["Ash"], len(game.report("Ash")["lines"])) == ("52.00", 2)

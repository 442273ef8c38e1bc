"""People insert, delete and sort in a Sheet while Bourse is between reading and writing it."""

from collections import Counter

import pytest

from tests.support.game import Game, faction, give, person
from tests.support.sheets_game import SheetGame, table

pytest_plugins = ["tests.support.sheets_fixtures"]

ARTICLES = [{"Order": "Article", "Note": f"Article {number}", "Repeat": "Yes"} for number in range(3)]


def insert_a_column(tab):
    tab.resize(tab.size[0], tab.size[1] + 1)
    tab.move(lambda row, column: (row, column + 1))


def delete_a_column(tab):
    at = table(tab)[1].get("Weeks")
    tab.move(lambda row, column: None if column == at else (row, column - (at is not None and column > at)))


def swap_two_columns(tab):
    columns = table(tab)[1]
    swap = {columns["Note"]: columns["Result"], columns["Result"]: columns["Note"]}
    tab.move(lambda row, column: (row, swap.get(column, column)))


def insert_a_row(tab):
    tab.resize(tab.size[0] + 1, tab.size[1])
    tab.move(lambda row, column: (row + 1, column))


def delete_a_row(tab):
    at = min(row for row in range(99) if all(place[0] != row for place in tab.values()))
    if at < max(row for row, _ in tab.values()):
        tab.move(lambda row, column: None if row == at else (row - (row > at), column))


def sort(tab):
    rows = list(table(tab)[2])
    order = dict(zip(rows, rows[1:] + rows[:1], strict=True))
    tab.move(lambda row, column: (order.get(row, row), column))


EDITS = [insert_a_column, delete_a_column, swap_two_columns, insert_a_row, delete_a_row, sort]


def typed(tab):
    rows = table(tab)[2].values()
    return Counter(
        tuple(sorted((header, str(value)) for header, value in row.items() if header != "Result")) for row in rows
    )


def with_lines_to_answer(google, root, is_run):
    """Writing Ash's Sheet means results, a line taken out, and a line added. There is a gap among its lines."""
    sheet = google.blank()
    factions = [faction("Ash", 40, Sheet=sheet.url), faction("Birch", 40)]
    Game.new(root, factions, people=[person("Ann", "Ash")], google={"key_file": str(google.key_file)})
    game = SheetGame(root, {"Ash": sheet})
    game.orders("Ash", *ARTICLES, give(2, "Birch"))
    sheet["Orders week 1"].move(lambda row, column: (row + (row > 4), column))
    if is_run:
        game.run()
    return game


@pytest.fixture
def busy(built_once):
    return built_once(with_lines_to_answer, is_run=False)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("command", ["check", "run", "undo"])
@pytest.mark.parametrize("times", [1, 99], ids=["once", "before every request"])
def test_no_typed_cell_is_lost(built_once, google, command, edit, times):
    busy = built_once(with_lines_to_answer, is_run=command == "undo")
    sheet, args = busy.online["Ash"], () if command == "check" else ("--week", 1)
    before = typed(sheet["Orders week 1"])
    for kind in ("write", "read") if times > 1 else ("write",):
        google.inject(kind, lambda: edit(sheet["Orders week 1"]), sheet, times)
    busy.do(command, *args, code=0 if times == 1 else None)
    assert typed(sheet["Orders week 1"]) == before
    google.faults.clear()
    busy.do(command, *args)
    assert typed(sheet["Orders week 1"]) == before
    assert not [title for title in sheet.titles() if "meanwhile" in title]
    for row in busy.rows("Ash", "Orders week 1"):
        assert ("gave Birch" in row["Result"]) == (command == "run" and row["Order"] == "Give")


@pytest.mark.parametrize("fault", ["unsure", "hang"])
def test_a_write_that_missed_and_was_never_answered_is_taken_back_at_the_next_read(busy, google, fault):
    sheet = busy.online["Ash"]
    before = typed(sheet["Orders week 1"])
    google.inject("write", lambda: insert_a_column(sheet["Orders week 1"]), sheet, then=fault)
    busy.do("run")
    assert not google.faults and typed(sheet["Orders week 1"]) == before


def test_what_is_typed_while_a_write_is_taken_back_is_kept_and_the_gm_is_told(busy, google):
    sheet = busy.online["Ash"]
    google.inject("write", lambda: insert_a_column(sheet["Orders week 1"]), sheet)
    google.inject("write", lambda: sheet["Orders week 1"].type(20, 3, "just now"), sheet)
    said = busy.do("check")
    (kept,) = (title for title in sheet.titles() if "meanwhile" in title)
    assert kept in said and sheet[kept].values()[20, 3] == "just now"


def test_an_old_tab_that_is_typed_on_as_it_is_removed_comes_back(sheet_game, google):
    game = sheet_game("Ash")
    sheet = game.online["Ash"]
    for _ in range(4):
        game.run()
    google.inject("write", lambda: sheet["Orders week 1"].type(9, 10, "remember this"), sheet)
    game.run()
    assert sheet["Orders week 1"].values()[9, 10] == "remember this"


def test_a_tab_that_is_converted_to_a_table_at_the_last_moment_does_not_fail_the_run(busy, google):
    tab = busy.online["Ash"]["Orders week 1"]
    google.inject("write", lambda: setattr(tab, "table", True), busy.online["Ash"])
    busy.do("run")
    assert busy.rows("Ash", "Orders week 1")[-1]["Result"].startswith("Done")


def test_a_write_is_taken_back_on_a_tab_whose_filter_hides_a_row(busy, google):
    sheet = busy.online["Ash"]
    before, sheet["Orders week 1"].filtered_rows = typed(sheet["Orders week 1"]), frozenset({4})
    google.inject("write", lambda: sort(sheet["Orders week 1"]), sheet)
    busy.do("check")
    assert typed(sheet["Orders week 1"]) == before and google.count(status=400) == 0
    assert all(row["Result"].startswith("Ready") for row in busy.rows("Ash", "Orders week 1"))

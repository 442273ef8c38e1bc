"""Bourse's writes neither land on what is typed in a merged cell, nor vanish under one."""

import pytest

from processor.channels.google.edits import requests_for
from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.read import read_file
from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.plan import Plan, TabPlan
from tests.support.game import editing, give


def merge(game, cells):
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"].merge_cells(cells)


@pytest.mark.parametrize(("cells", "second"), [("H4:I4", "Other words"), ("H4:I5", "My words")])
def test_a_note_merged_with_its_result_is_not_written_over(game, cells, second):
    game.orders("Ash", {"Order": "Article", "Note": "My words"}, {"Order": "Rumour", "Note": "Other words"})
    merge(game, cells)
    game.do("check")
    rows = game.rows("Ash", "Orders week 1")
    assert [(row["Note"], row["Result"][:5]) for row in rows] == [("My words", "Ready"), (second, "Ready")]


@pytest.mark.parametrize("cells", ["A5:I6", "D4:D9", "G4:G9"])
def test_lines_added_under_a_merge_read_back_as_they_were_sent(game, cells):
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    merge(game, cells)
    game.sends("Ann", give(7, "Cedar"), give(9, "Cedar"))
    game.do("check")
    assert not read_file(game.book("Ash").read_bytes()).tab("Orders week 1").merges
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Give 2 to Birch", "Give 7 to Cedar", "Give 9 to Cedar"]
    assert game.amounts("Ash", 2) == [2]


def test_both_back_ends_split_only_the_merge_that_hides_a_written_cell():
    tab = Tab("Plans", {0: {0: "typed"}}, merges=[(0, 0, 0, 1), (1, 0, 1, 1)], handle=(1, 9, 9, False))
    plan = Plan([TabPlan("Plans", {(0, 1): ("beside", ""), (1, 0): ("below", "")})])
    (written,) = read_file(as_file(read_file(as_file(Contents([tab]))), plan)).tabs
    assert (written.rows, written.merges) == ({0: {0: "typed", 1: "beside"}, 1: {0: "below"}}, [(1, 0, 1, 1)])
    split = [each["unmergeCells"] for each in requests_for(Contents([tab]), plan) if "unmergeCells" in each]
    assert [each["range"]["startRowIndex"] for each in split] == [0]

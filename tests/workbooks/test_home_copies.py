"""A copy takes the home workbook's place only if nothing is lost by that."""

import pytest
from openpyxl.chart import BarChart, Reference

from processor.channels.xlsx.package import Package
from tests.support.game import editing, give, reply, rewrite


def add_chart(path, tab):
    with editing(path) as workbook:
        chart = BarChart()
        chart.add_data(Reference(workbook["Status"], 2, 2, 2, 8))
        workbook.create_sheet(tab).add_chart(chart)


def tabs(game):
    return Package(game.book("Ash").read_bytes()).tabs.keys()


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("written_between", [True, False])
def test_a_late_copy_never_replaces_work_that_was_saved_in_the_home(game, dated, written_between):
    earlier = game.book("Ash").read_bytes()
    add_chart(game.book("Ash"), "Home work")
    if not dated:
        rewrite(game.book("Ash"), rb"<dcterms:modified.*?</dcterms:modified>", b"")
    if written_between:
        game.gm(Factions=[{"Faction": "Ash", "Commerce": 20}])
        game.do("check")
    game.orders(reply(game, "Ash", "late.xlsx", earlier), give(4, "Birch"))
    assert "could not be brought in" not in game.do("check")
    assert "Home work" in tabs(game) and game.amounts("Ash", 1) == [4]


def test_a_copy_takes_the_place_of_a_home_that_only_bourse_has_changed(game):
    earlier = game.book("Ash").read_bytes()
    game.sends("Ann", give(3, "Cedar"))
    game.do("check")
    add_chart(reply(game, "Ash", "late.xlsx", earlier), "Graph")
    assert "could not be brought in" not in game.do("check")
    assert "Graph" in tabs(game) and game.amounts("Ash", 1) == [3]
    game.run()
    assert game.played("Ash") == [("Give 3 to Cedar", "done")]


def test_a_copy_never_replaces_a_tab_that_another_copy_brought(game):
    earlier = game.book("Ash").read_bytes()
    game.run()
    this_week = game.book("Ash").read_bytes()
    for tab, content in (("Old", earlier), ("New", this_week)):
        with editing(reply(game, "Ash", f"{tab}.xlsx", content)) as workbook:
            workbook.create_sheet(tab)["A1"] = tab
        game.do("check", code=None)
    assert {"Old", "New", "Orders week 2"} <= tabs(game)


def test_the_gm_is_told_once_where_a_chart_is_that_could_not_be_brought_in(game):
    earlier = game.book("Ash").read_bytes()
    for tab in ("First", "Second"):
        add_chart(reply(game, "Ash", f"{tab}.xlsx", earlier), tab)
        said = game.do("check")
    (kept,) = (path for path in game.root.glob("archive/**/*.xlsx") if "Second" in Package(path.read_bytes()).tabs)
    assert "First" in tabs(game) and "could not be brought in" in said and kept.name in said
    assert "could not be brought in" not in game.do("check")


def test_a_delegates_own_workbook_never_becomes_the_home(game):
    add_chart(game.sends("Ann", give(3, "Cedar")), "Private")
    game.do("check")
    assert "Private" not in tabs(game) and game.amounts("Ash", 1) == [3]


def test_a_tab_too_large_to_copy_is_left_in_the_archive(game):
    with editing(reply(game, "Ash", "wide.xlsx")) as workbook:
        sheet = workbook.create_sheet("Wide")
        for row in range(1, 20):
            sheet[f"XFD{row}"] = "far"
    game.orders("Ash", give(3, "Birch"))
    assert "could not be brought in" in game.do("check") and "Wide" not in tabs(game)

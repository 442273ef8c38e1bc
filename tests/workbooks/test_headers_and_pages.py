"""Headers that are not Bourse's own, and the GM's pages."""

import openpyxl
import pytest

from tests.support.game import editing, give


@pytest.mark.parametrize(
    ("titles", "named"),
    [
        ({"B3": "Mil", "C3": "Prod", "D3": "Com", "E3": "Ins", "F3": "Pol", "G3": "Esp", "H3": "Treasury"}, "B3"),
        ({"B3": "Mil", "G3": "Com"}, "B3"),
        ({"D3": "Wits", "H3": "Treasury"}, "D3"),
    ],
)
def test_titles_that_could_be_swapped_are_refused_with_their_cell(game, titles, named):
    with editing(game.book("GM")) as workbook:
        for cell, title in titles.items():
            workbook["Factions"][cell] = title
    assert f"tab Factions, cell {named}: there is no column headed" in game.run(code=1)


def test_a_title_is_known_by_its_place_if_it_could_be_no_other(game):
    with editing(game.book("GM")) as workbook:
        workbook["Factions"]["B3"], workbook["Factions"]["I3"] = "Com", "Playing"
    game.run()
    assert game.wealth() == {"Ash": "52.00", "Birch": "50.00", "Cedar": "48.00"}


def test_a_price_is_not_taken_for_an_amount(game):
    game.orders("Ash", give(3, "Birch"))
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"]["C3"], workbook["Orders week 1"]["E3"] = "Cost", "Number"
    assert "cell C3: there is no column headed Amount or Price" in game.run(code=1)


def test_the_gms_pages_are_hidden_until_they_have_something_on_them(game):
    def hidden():
        return {sheet.title for sheet in openpyxl.load_workbook(game.book("GM")) if sheet.sheet_state != "visible"}

    assert hidden() == {"Results", "Ledger", "Loans", "Disputes", "Secrets", "Lists", "Bourse"}
    game.orders("Ash", {"Order": "Lend", "Amount": 5, "With": "Birch", "Weeks": 3})
    game.orders("Birch", {"Order": "Borrow", "Amount": 5, "With": "Ash", "Weeks": 3})
    game.run()
    assert hidden() == {"Disputes", "Secrets", "Lists", "Bourse"}

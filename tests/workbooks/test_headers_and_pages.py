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
        ({"B3": "Mil"}, "B3"),
        ({"B3": 10}, "B3"),
    ],
)
def test_titles_that_could_be_swapped_are_refused_with_their_cell(game, titles, named):
    with editing(game.book("GM")) as workbook:
        for cell, title in titles.items():
            workbook["Factions"][cell] = title
    assert f"tab Factions, cell {named}: there is no column headed" in game.run(code=1)


def test_a_title_is_known_by_its_place_if_it_could_be_no_other(game):
    with editing(game.book("GM")) as workbook:
        workbook["Factions"]["B3"], workbook["Factions"]["A3"] = "Com", "House"
    game.run()
    assert game.wealth() == {"Ash": "52.00", "Birch": "50.00", "Cedar": "48.00"}


def test_a_new_title_never_turns_a_yes_or_no_round(game):
    with editing(game.book("GM")) as workbook:
        workbook["Factions"]["I3"], workbook["Factions"]["I4"] = "Retired", "No"
    assert "cell I3: there is no column headed Active" in game.run(code=1)


@pytest.mark.parametrize("cells", [["Buy", "Politics", 3], ["Pass"], ["buy 3 politics"], ["Raid", None, None, "Birch"]])
def test_an_order_that_is_typed_over_the_header_is_refused_with_its_cell(game, cells):
    with editing(game.book("Ash")) as workbook:
        for at, cell in enumerate(cells, 1):
            workbook["Orders week 1"].cell(3, at, cell)
    assert "tab Orders week 1, cell A3: there is no column headed Order" in game.run(code=1)


def test_a_tab_that_takes_the_name_of_a_deleted_page_is_its_makers(game):
    with editing(game.book("GM")) as workbook:
        del workbook["Secrets"]
        workbook.create_sheet("Secrets")["A1"] = "my plot"
        workbook["Standings"].protection.sheet = False
    for _ in range(2):
        game.run()
    assert (game.cells("GM", "Secrets"), game.cells("GM", "Bourse_Secrets")[:11]) == ("my plot", "Bribes paid")
    assert game.cells("GM", "Standings").startswith("At the start of week 3")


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
    with editing(game.book("GM")) as workbook:
        workbook["Ledger"].sheet_state = "hidden"
    game.run()
    assert "Ledger" in hidden()

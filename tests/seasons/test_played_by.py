from decimal import Decimal
from random import Random

import pytest

from processor.campaign.folder import Folder
from processor.forms.roster import strategy_names
from processor.intake.gm import read_gm_side
from processor.simulation.players import Players
from processor.simulation.sight import sights
from processor.simulation.strategies import strategy_named
from tests.support.game import Game, cli, give
from tests.support.replies import answer


def test_a_strategy_sees_no_secret_of_a_rivals(tmp_path):
    cli("new", tmp_path, "--solo")
    with Folder(tmp_path).reading() as store:
        week = read_gm_side(Folder(tmp_path), store).week
    players, state = Players(week.rules, week.directory.catalogue), week.opening_state
    secret = state.copy()
    for rival in (each for each in secret.factions.values() if each.id != "Your House"):
        rival.balance, rival.investment_return, rival.tracks = Decimal(900), Decimal(50), {"plunder": 9}
    seen = [sights(week.rules, week.directory.catalogue, each, [], ["Your House"], 12) for each in (state, secret)]
    assert seen[0] == seen[1]
    assert all(players.orders_of(seen[0][0], strategy_named(name), Random(1)) for name in strategy_names(week.rules))


def test_one_person_plays_a_whole_game_against_bourse(tmp_path):
    cli("new", tmp_path, "--solo")
    game = Game(tmp_path)
    for _ in range(12):
        game.do("enter", "--as", "You", "buy 2 Insight", "race Tallow")
        said = game.do("run")
        assert "Played by Bourse (4)" in said and "mistake" not in said
    statuses = [status for week in range(1, 13) for _, status in game.played("Grey Sails", week)]
    assert "done" in statuses and not {"put off", "mistake", "outvoted"} & set(statuses)
    assert "Bourse plays Copperworks, Grey Sails, Lantern Wharf and Tallow Hall." in game.text("newsletter.md")
    game.do("verify")


@pytest.fixture
def played(game):
    game.gm(Factions=[{"Faction": name, "Played by": "insight BUYER"} for name in ("Ash", "Cedar")])
    game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    game.do("check", "--notify")
    return game


def test_its_orders_are_in_the_book_and_need_no_vote(played):
    assert played.amounts("Cedar", 1) == [3] and "vote" not in played.do("status")
    assert str(played.rows("Ash", "Scenes week 1")[0]["Coin"]) == "10"
    played.run()
    first = played.result()
    assert played.played("Cedar")[0][0] == "Buy 3 Insight" and played.played("Cedar")[0][1] != "outvoted"
    played.do("undo", "--week", 1)
    played.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Cedar", "Amount": 100}])
    played.run()
    assert played.result()["factions"]["Ash"] == first["factions"]["Ash"]
    assert len(played.amounts("Cedar", 2)) == 1 and played.amounts("Cedar", 2)[0] > 5


@pytest.mark.parametrize("how", ["reply", "workbook", "cell"])
def test_a_delegates_order_takes_the_week_back(played, how):
    if how == "reply":
        answer(played, "Ann", "give 5 to Birch\n\ncoin 1")
    elif how == "workbook":
        played.orders("Ash", give(5, "Birch"))
    else:
        played.gm(Factions=[{"Faction": "Ash", "Played by": None}])
    played.run()
    assert played.played("Ash") == ([] if how == "cell" else [("Give 5 to Birch", "done")])


def test_it_takes_a_fair_offer_of_what_it_wants(played):
    played.do("enter", "--as", "Bo", "sell 1 Insight to Ash at 2", "sell 1 Insight to Cedar at 9")
    played.run()
    assert [len(played.played(name)) for name in ("Ash", "Cedar")] == [2, 1]


def test_a_misspelt_strategy_is_a_mistake(game):
    game.gm(Factions=[{"Faction": "Ash", "Played by": "warlrd"}])
    assert "Did you mean warlord?" in game.do("check", code=1)


def test_the_gm_takes_a_faction_back_by_a_reply(table):
    table.says("gm", "autoplay Ash\nautoplay Birch").passes()
    table.says("gm", "stop autoplay Ash").at("03-05 18:01").passes()
    assert table.game.played("Ash", 1) == [] and table.game.played("Birch", 1)


def test_it_does_not_repeat_a_standing_order(game):
    game.do("enter", "--as", "Ann", "buy 1 Insight every week")
    game.run()
    game.gm(Factions=[{"Faction": "Ash", "Played by": "Insight buyer"}])
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Buy 1 Insight"]

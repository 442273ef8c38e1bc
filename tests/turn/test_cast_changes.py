"""Factions and voters who join, leave, come back or take a new name."""

from tests.support.game import buy, editing, faction, give, person
from tests.support.replies import without_code


def test_a_rename_keeps_orders_wealth_and_dice(game, tmp_path):
    game.orders("Birch", give(1, "Ash", Repeat="Yes"))
    game.orders("Ash", buy("Insight", 1, Repeat="Yes"))
    game.do("run")
    same = game.clone(tmp_path / "same")
    game.retype("GM", "Factions", {"Faction": "Ash"}, Faction="Oak")
    assert "To rename it, put its old name under Formerly" in game.run(code=1)
    game.gm(Factions=[{"Faction": "Oak", "Formerly": "ash"}])
    game.run()
    same.run()
    assert game.result()["factions"]["Oak"] == same.result()["factions"]["Ash"]
    assert game.report("Birch")["lines"][0]["why"] == "You gave Oak 1.00."
    front, _, standings = game.text("newsletter.md").partition("## Standings")
    assert "Ash took a new name: Oak." in front and "Oak" in standings and "Ash" not in standings
    game.gm(Factions=[faction("Ash")])
    assert "A new one needs a new name" in game.run(code=1)


def test_two_factions_cannot_swap_names(game):
    game.retype("GM", "Factions", {"Faction": "Birch"}, Faction="Ash", Formerly="Birch")
    game.retype("GM", "Factions", {"Faction": "Ash"}, Faction="Birch", Formerly="Ash")
    assert "cell K4: Formerly: Birch is or was another faction's name" in game.run(code=1)


def test_a_late_joiner_plays_at_once_and_is_welcomed(game):
    game.run()
    game.gm(Factions=[faction("Red Dot Guild", 7)], People=[person("Zed", "Red Dot Guild")])
    game.do("check")
    game.gm(Factions=[{"Faction": "Red Dot Guild", "Starting wealth": 900}])
    game.orders("Red Dot Guild", give(1, "Ash"))
    game.do("run")
    assert game.wealth()["Red Dot Guild"] == "16.00"
    assert game.result()["mercenary_pool"] == 20
    assert [without_code(mail) for mail in game.mails("welcome") if "zed@" in mail["To"]] == [
        "The Bourse: welcome, Red Dot Guild"
    ]


def test_a_faction_that_comes_back_has_its_standing_orders(game):
    game.orders("Birch", give(1, "Ash", Repeat="Yes"))
    game.do("run")
    game.gm(Factions=[{"Faction": "Birch", "Active": "No"}])
    game.run()
    assert "Birch" not in game.wealth()
    game.gm(Factions=[{"Faction": "Birch", "Active": "Yes"}])
    assert "stale" not in game.run()
    assert "Birch came back to the League" in game.text("newsletter.md")
    assert game.report("Birch")["lines"][0]["status"] == "done"
    assert len(game.rows("Birch", "Orders week 4")) == 1


def test_a_line_that_was_voted_down_does_not_run_when_the_voters_leave(game):
    game.orders("Cedar", give(1, "Ash", Repeat="Yes", Cy="Yes", Di="No", Ed="No"))
    with editing(game.root / "gm.xlsx") as workbook:
        workbook["People"].delete_rows(6, 2)
    game.do("run")
    assert game.report("Cedar")["lines"][0]["status"] == "outvoted"  # the week keeps the voters that it opened with
    assert game.rows("Cedar", "Orders week 2") == []


def test_a_voter_whose_name_is_respelt_keeps_their_standing_votes(game):
    game.orders("Cedar", give(5, "Birch", Repeat="Yes", Cy="Yes", Di="Yes"))
    game.retype("GM", "People", {"Name": "Di"}, Name="DI")
    assert "voters have changed" not in game.run() + game.run()
    assert game.report("Cedar")["lines"][0]["status"] == "done"

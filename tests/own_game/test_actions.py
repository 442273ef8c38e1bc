"""A GM's action is an order like any other."""

from decimal import Decimal

import pytest

from processor.rules.catalogue import Action
from processor.rules.house_rules import HouseRules
from tests.support.game import Game, buy, cli, faction, person
from tests.support.replies import answer

SABOTAGE = {"Action": "Smash & Grab (night)", "Cost": 2, "Stat": "Espionage", "Against": "Strength", "Help": "Boom."}
NAME = SABOTAGE["Action"]


def rolls(label, own, resist=None):
    results = {label: own} | ({f"{label} resist": resist} if resist else {})
    return [{"Week": 1, "Owner": "Ash", "Roll": label, "Result": result} for label, result in results.items()]


def effect(kind, on="Target", **cells):
    return {"Action": NAME, "Effect": kind, "On": on, **cells}


def news(game, name):
    return " ".join(told["text"] for told in game.report(name)["news"])


def test_it_is_on_the_help_tab_in_the_dropdown_and_in_a_sentence_with_its_chance(game):
    game.gm(Actions=[SABOTAGE], Factions=[{"Faction": "Cedar", "Military": 8}])
    answer(game, "Ann", "smash & grab (NIGHT) birch every week: by the back door\n\nhelp")
    game.do("check", "--notify")
    assert NAME in game.cells("Ash", "Lists") and "Boom. It costs 2.00." in game.cells("Ash", "Help")
    assert "0.525\nBirch" in game.cells("Ash", "Quotes") and "0.3825\nCedar" in game.cells("Ash", "Quotes")
    assert f"Line 1: {NAME} Birch every week: by the back door" in game.told("Ann")
    assert f"Write “{NAME} FACTION”" in game.told("Ann")
    game.run()
    assert "It has no Effects" in game.text("gm.html") and "by the back door" in game.text("gm.html")
    assert "2 rolls follow" not in cli("verify", game.reports() / "factions" / "birch.json").output
    assert {f"{NAME} 1", f"{NAME} 1 resist"} <= {each["label"] for each in game.report("Ash")["rolls"]}
    cli("verify", game.reports() / "factions" / "ash.json")


def test_chat_that_starts_like_an_actions_name_still_reaches_the_gm(game):
    game.gm(Actions=[{"Action": "The Long Con"}])
    answer(game, "Ann", "The weather is foul.\nthe long con.")
    assert "Ann wrote: The weather is foul." in game.do("run")
    assert game.played("Ash") == [("The Long Con", "done")]


def test_each_side_is_told_its_own_part(game):
    effects = [
        effect("Casualties", Amount=2),
        effect("Lost Production", Amount=1, When="Success"),
        effect("Boost", "Self", Item="Insight", Amount=-0.5, When="Failure"),
        effect("Reveal"),
        effect("Tell", Note="By {margin}, says {Faction}."),
        effect("Announce", Note="Smoke over {target}."),
        effect("Dispute"),
    ]
    game.gm(Actions=[SABOTAGE | {"Public": "Yes"}], Effects=effects, Rolls=rolls(f"{NAME} 1", 14, 10))
    game.orders("Ash", {"Order": NAME, "With": "Birch"}, {"Order": NAME, "With": "Cedar"})
    assert "past the Limit" in game.do("check")
    game.run()
    first, second = game.report("Ash")["lines"]
    assert "Birch’s treasury holds 50.00" in first["why"] and "says Ash" not in first["why"]
    assert (second["status"], game.wealth()["Ash"]) == ("nothing", "50.00")
    assert "By 4, says Ash." in news(game, "Birch") and "treasury" not in news(game, "Birch")
    assert game.result()["factions"]["Birch"]["next_week"].items() >= {"Strength": 3, "Production": 4}.items()
    assert game.result()["disputes"] == [{"by": "Birch", "against": "Ash", "public": False}]
    assert "Smoke over Birch." in game.text("newsletter.md") and "Smash &amp; Grab" in game.text("newsletter.html")
    game.do("verify")


def test_each_week_keeps_the_rows_that_it_was_played_under(game):
    game.gm(Actions=[{"Action": "Beg"}], Effects=[{"Action": "Beg", "Effect": "Wealth", "Amount": 1}])
    game.orders("Ash", {"Order": "Beg", "Repeat": "Yes"})
    game.run()
    game.retype("GM", "Effects", {"Action": "Beg"}, Amount=7)
    game.gm(Stats=[{"Stat": "Spice", "Difficulty": 0, "Base cost": 2}])
    game.orders("Birch", buy("spice", 1))
    game.run()
    assert ["Outcome of Beg", "7.00"] in [row[:2] for row in game.report("Ash")["ledger"]]
    assert "Spice" in game.cells("GM", "Factions") and game.result()["prices"]["Spice"]
    game.retype("GM", "Stats", {"Stat": "Spice"}, Stat=None, Difficulty=None, **{"Base cost": None})
    game.run()
    assert "Replayed 3 weeks" in game.do("verify")


@pytest.mark.parametrize(("own", "theirs"), [(0, 0), (7, 3), (2, 30)])
def test_the_margins_of_an_opposed_roll_are_those_of_two_dice(own, theirs):
    counted = Action("A", cost=Decimal(0), stat="Insight", resisted_by="Insight").margins(HouseRules(), own, theirs)
    rolled = [one + own - other - theirs for one in range(1, 21) for other in range(1, 21)]
    assert dict(counted) == {margin: rolled.count(margin) for margin in rolled}


def test_the_score_ranks_the_standings_and_wealth_breaks_a_tie_only_at_the_end(tmp_path):
    factions = [faction("Ash", 90, Renown=1), faction("Birch", 5, Renown=3), faction("Cedar", 50, Renown=3)]
    tabs = {"Stats": [{"Stat": "Renown", "Kind": "Track"}]}
    game = Game.new(tmp_path, factions, [person("Ann", "Ash")], tabs=tabs, last_week=2, rules={"score": "renown"})
    game.run()
    assert all(place in game.text("newsletter.html") for place in ("1. Birch", "1. Cedar", "3. Ash"))
    game.gm(Factions=[{"Faction": "Ash", "Renown": 99}])
    game.run()
    assert all(place in game.text("newsletter.html") for place in ("1. Cedar", "2. Birch", "3. Ash"))


def test_an_extra_is_counted_before_any_effect(game):
    extra = effect("Wealth", "Self", Extra=1, **{"For each": "Wealth held"})
    game.gm(Actions=[{"Action": NAME}], Effects=[effect("Wealth", Amount=-30), extra])
    game.orders("Ash", {"Order": NAME, "With": "Birch"})
    game.run()
    assert (game.wealth()["Ash"], game.wealth()["Birch"]) == ("102.00", "20.00")

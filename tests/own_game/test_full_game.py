import re
from unittest.mock import patch

import pytest

from processor.forms.schema import LISTS, load_full_game
from tests.support.game import Game, cli, faction, person
from tests.support.replies import answer, last_mail, text_of

EVEN = dict.fromkeys(("Insight", "Politics", "Espionage", "Production", "Military"), 10)
PLAYERS = {"Ash": "Ann", "Birch": "Bo", "Cedar": "Cy", "Damson": "Di", "Elm": "Ed"}


def full_game(root, names=PLAYERS, **settings):
    cli("new", root, "--full-game")
    game = Game(root)
    game.settings(**settings)
    people = [person(PLAYERS[name], name) for name in names if name in PLAYERS]
    game.gm(Factions=[faction(name, 20, **EVEN) for name in names], People=people)
    with patch("secrets.token_bytes", return_value=bytes(32)):
        game.do("start")
    return game


def test_no_strategy_and_no_sharp_play_runs_away_with_it(tmp_path):
    said = full_game(tmp_path, "ABCDEFG").do("simulate")
    wins = {name: int(share) for name, share in re.findall(r"(?m)^  ([A-Za-z ]+?) +(\d+)%", said)}
    most = {
        "hoarder": 3,
        "specialist": 25,
        "swappers": 45,
        "late spender": 30,
        "sniper": 35,
        "creature of habit": 25,
        "favourite": 58,
    }
    assert all(wins.pop(name) <= share for name, share in most.items()), said
    assert len(wins) == 7 and all(7 <= share <= 28 for share in wins.values()), said
    assert int(re.search(r"halfway won (\d+)%", said)[1]) <= 55
    assert 17 <= int(re.search(r"Scenes brought\s+(\d+)%", said)[1]) <= 33


def test_one_play_can_have_all_the_arcs(tmp_path):
    game = full_game(tmp_path)
    said = game.do("simulate", "--arcs", 6, "--play", "Late Spender")
    assert "Each had 6 arcs" in said and "hoarder" not in said and "swappers" not in said
    assert "sharp" not in game.do("simulate", "--arcs", 20, "--play", "plain")
    assert "Choose from: plain, specialist" in game.do("simulate", "--play", "cheat", code=1)


def test_the_deck_has_every_kind_of_scene_and_each_has_its_endings():
    tabs = load_full_game().tabs
    deck = tabs["Scenes"]
    assert len(deck) >= 40 and {card["Traits"] for card in deck} == set(LISTS["Traits"])
    assert {card.get("Kind") for card in deck} >= {"Open", "Closed"}
    assert all(any(card.get(header) == cell for card in deck) for header, cell in (("Flips", 3), ("Against", "any")))
    assert all(card["If won"] and card["If lost"] and ("If tied" in card) == ("Against" in card) for card in deck)
    defences = {action.get("Against") for action in tabs["Actions"]}
    assert defences >= {"Commerce", "Insight", "Politics", "Espionage", "Production", "Strength"}


def test_outsiders_files_do_not_change_with_who_made_a_heist_until_the_finale(tmp_path):
    start, games = full_game(tmp_path / "start", last_week=3), []
    for thief, lookout in (("Ash", "Birch"), ("Birch", "Ash")):
        game = start.clone(tmp_path / thief)
        dice = {"Heist 1": 20, "Heist 1 resist": 4}
        game.gm(Rolls=[{"Week": 1, "Owner": thief, "Roll": label, "Result": each} for label, each in dice.items()])
        game.orders(thief, {"Order": "Heist", "With": "Cedar"})
        game.orders(lookout, {"Order": "Guard", "With": "Damson"})
        game.run()
        game.run()
        games.append(game)

    def seen_by_outsiders(game):
        pattern = r"site/|reports/week-\d+/(newsletter|factions/(cedar|damson|elm))"
        files = {path: content for path, content in game.files().items() if re.match(pattern, path)}
        return files | {name: game.cells(name, "Standings") for name in ("Cedar", "Damson", "Elm")}

    assert len(seen_by_outsiders(games[0])) > 20 and seen_by_outsiders(games[0]) == seen_by_outsiders(games[1])
    assert "was taken from your treasury" in games[0].text("factions/cedar.html", 1)
    for game, thief in zip(games, ("Ash", "Birch"), strict=True):
        game.run()
        assert f"Plunder was counted in at the last: 12 for {thief}." in game.text("newsletter.md")


@pytest.mark.parametrize(
    ("champions", "offered"),
    [
        ([], set()),
        ([{"Champion": "Brass Ida"}], {"hire"}),
        ([{"Champion": "Old Tom", "Faction": "Birch", "Tier": "Tertiary"}], {"bribe"}),
    ],
)
def test_an_order_is_offered_only_if_there_is_someone_for_it_to_name(tmp_path, champions, offered):
    game = full_game(tmp_path, ["Ash", "Birch"])
    game.gm(Champions=champions)
    answer(game, "Ann", "help")
    game.do("check", "--notify")
    assert set(re.findall(r"(hire|bribe) CHAMPION", text_of(last_mail(game, "Ann")))) == offered
    assert ("Bribe" in game.cells("Ash", "Lists")) == ("Bribe" in game.cells("Ash", "Help")) == ("bribe" in offered)


def ash_races_birch(game, own, theirs):
    dice = {"Race 1": own, "Race 1 resist": theirs}
    game.gm(Rolls=[{"Week": 1, "Owner": "Ash", "Roll": label, "Result": each} for label, each in dice.items()])
    game.orders("Ash", {"Order": "Race", "With": "Birch"})


def test_both_sides_of_a_contest_are_told_what_it_cost_and_only_the_guard_knows_of_an_idle_guard(tmp_path):
    game = full_game(tmp_path)
    game.gm(Entries=[{"Week": 1, "Entry": "Track", "Faction": "Ash", "Item": "Renown", "Amount": 20}])
    ash_races_birch(game, 12, 10)
    answer(game, "Bo", "guard against Ash")
    answer(game, "Cy", "We guard against Ash")
    game.run()
    assert "They were on their guard against you, which added up to 8" in game.text("factions/ash.html")
    assert "You gained 3 Renown, through Ash’s Race." in game.text("factions/birch.html")
    assert "Your rolls to resist Ash were up by 8" in game.text("factions/cedar.html")
    assert "guard" not in game.text("newsletter.md").lower().replace("guarding", "")


@pytest.mark.parametrize(("renown", "left", "given"), [(0, 0, 0), (7, 0, 2), (40, 13, 9)])
def test_a_failed_contest_gives_its_target_only_a_share_of_what_it_really_cost(tmp_path, renown, left, given):
    tabs = {tab: load_full_game().tabs[tab] for tab in ("Stats", "Actions", "Effects")}
    factions = [faction("Ash", 20, Renown=renown), faction("Birch")]
    game = Game.new(tmp_path, factions, tabs=tabs, rules={"score": "Renown"})
    ash_races_birch(game, 2, 20)
    game.run()
    assert [each["tracks"]["Renown"] for each in game.result()["factions"].values()] == [left, given]

"""Scenes whose Week is any, and the stand-ins who play them."""

from datetime import timedelta

import pytest

from tests.own_game.test_full_game import PLAYERS, full_game
from tests.support.game import Game, cli, faction, person
from tests.support.mail_fixtures import inviting, loopback_only, open_table, start_servers  # noqa: F401
from tests.support.replies import answer, last_mail, text_of, writes

CARD = {"Week": "Any ", "Scene": "Ford", "GM coin": 2, "Flips": 3, "Story": "{Merchant} wades in."}
STAND_IN = {"Merchant": "Nym", "Faction": "any", "Traits": "Hardy", "Persona": "Gruff"}


def scenes(game, name):
    """In the open week."""
    return [(row["Scene"], row["Merchant"]) for row in game.rows(name, f"Scenes week {game.week}")]


@pytest.fixture
def small(tmp_path):
    people = [person("Ann", "Ash"), person("Bo", "Birch")]
    tabs = {"Scenes": [CARD, CARD | {"Scene": "Gorge"}]}
    return Game.new(tmp_path / "small", [faction("Ash"), faction("Birch")], people, merchants=[STAND_IN], tabs=tabs)


def test_twelve_weeks_with_no_gm_give_every_faction_a_scene_each_week(inviting):  # noqa: F811
    friends = ("Ann", "Bo", "Cy", "Di", "Ed")
    table = inviting(*friends)
    for name, who in PLAYERS.items():
        table.says(who, f"join {name}")
    table.passes()
    game, titles, duels = table.game, set(), 0
    for week in range(1, 13):
        dealt = [scenes(game, name) for name in PLAYERS]
        assert game.week == week and all(len(each) == 1 for each in dealt)
        assert all(title in table.last(who) for who, ((title, _),) in zip(friends, dealt, strict=True))
        new = {title for ((title, _),) in dealt}
        assert not titles & new or len(titles | new) == 48
        titles, duels = titles | new, duels + len(dealt) - len(new)
        for who in friends:
            table.says(who, "coin 5\npass")
        table.passes()
        table.now = table.now.replace(hour=19) + timedelta(days=4 if week == 1 else 7)
        table.passes()
    assert len(titles) >= 40 and duels >= 5
    assert sum(each["tracks"]["Renown"] for each in game.result()["factions"].values()) > 100
    assert not any("{" in game.text("newsletter.md", week) for week in range(1, 13))
    game.do("verify")


def test_only_a_faction_with_no_scene_is_dealt_one(small):
    ((_, merchant),) = scenes(small, "Ash")
    small.gm(Scenes=[{"Week": 2, "Scene": "Ford", "Merchant": merchant, "Easy": "Yes"}])
    small.run()
    assert scenes(small, "Ash") == [("Ford", merchant)]
    assert scenes(small, "Birch") == [("Gorge", "Nym 2")] and "Nym 2 wades in." in small.cells("Birch")


def test_a_dealt_scene_and_its_coin_outlast_changes_to_the_deck_and_the_cast(small):
    before = scenes(small, "Ash")
    answer(small, "Ann", "coin 2 then 5 then 10")
    small.retype("GM", "Scenes", {"Scene": before[0][0]}, Week="skip")
    small.gm(Scenes=[CARD | {"Scene": "Abbey"}], Merchants=[{"Merchant": "Abel", "Faction": "any"}])
    small.gm(Factions=[faction("Alder")], Merchants=[{"Merchant": "Ines", "Faction": "Ash"}])
    small.run()  # the newcomer's scene was never posted, and holds nothing up
    assert f"{before[0][0]}: " in small.text("factions/ash.html") and "put down 2p" in small.text("factions/ash.html")
    assert "put down 5p" in small.text("factions/ash.html")
    merchants = [merchant for name in ("Ash", "Birch", "Alder") for _, merchant in scenes(small, name)]
    assert merchants == ["Ines", "Nym 2", "Abel"]
    small.run()
    assert set(small.result()["merchants"]) == {"Ines", "Nym 2", "Abel"}


def test_an_undo_deals_the_same_again(tmp_path):
    game = full_game(tmp_path)
    first = [scenes(game, name) for name in PLAYERS]
    game.run()
    second = [scenes(game, name) for name in PLAYERS]
    game.do("undo", "--week", 1)
    assert [scenes(game, name) for name in PLAYERS] == first != second
    game.run()
    assert [scenes(game, name) for name in PLAYERS] == second


def test_claims_in_a_dealt_scene_are_granted_for_that_week_alone(small):
    answer(small, "Ann", "lean on Hardy, Persona")
    small.do("check")
    small.do("enter", "--as", "GM", "approve 1", "approve 2")
    papers = []
    for _ in range(3):
        small.run()
        papers.append(small.text("newsletter.md"))
    assert [(each.count("Being Hardy made"), each.count("earned a bonus coin")) for each in papers] == [
        (1, 1),
        (0, 0),
        (0, 0),
    ]


def test_a_prize_may_not_give_a_private_scene_away(small):
    small.gm(
        Scenes=[CARD | {"Scene": "Abbey", "Prize": 3, "Private": "Yes"}], Stats=[{"Stat": "Fame", "Kind": "Track"}]
    )
    small.settings(rules={"score": "Fame"})
    assert "would give a Private scene away" in " ".join(small.do("check", code=1).split())
    small.retype("GM", "Stats", {"Stat": "Fame"}, Secret="Yes")
    small.do("check")


def test_a_faction_with_nobody_left_to_face_meets_a_stranger(tmp_path):
    card = {"Week": "any", "Scene": "Duel", "Against": "any", "Story": "{rival} bows to {merchant}."}
    game = Game.new(tmp_path, [faction("Ash")], merchants=[STAND_IN], tabs={"Scenes": [card]})
    assert "A stranger bows to Nym." in game.cells("Ash")


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"Merchant": "Nym"}, "is dealt to anyone"),
        ({"Against": "Nym"}, "Type any"),
        ({"If won": "{faction} cheers."}, "{faction} would be printed as it is"),
        ({"GM coin": None}, "It is needed unless"),
        ({"Scene": "gorge"}, "is already on row"),
        ({"Week": 1, "Merchant": "Nym", "Against": "any"}, "only a scene in the deck"),
    ],
)
def test_a_mistake_in_the_deck_is_named(small, cells, said):
    small.gm(Scenes=[CARD | {"Scene": "Abbey"} | cells])
    assert said in " ".join(small.do("check", code=1).split())


def test_a_prize_with_no_score_is_pointed_out(small):
    small.gm(Scenes=[CARD | {"Scene": "Abbey", "Prize": 3}])
    assert "Prize: this game has no score" in " ".join(small.do("check").split())


def test_the_deck_goes_on_to_the_next_season(small, tmp_path):
    cli("new", tmp_path / "next", "--from", small.root)
    assert [row["Scene"] for row in Game(tmp_path / "next").rows("GM", "Scenes")] == ["Ford", "Gorge"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("coin 2 then 5 then 10", "Coin 2 then 5 then 10"),
        ("Coin 2p, then 5p, and then a 10p please", "Coin 2 then 5 then 10"),
        ("coin 2, 5, 10", "Coin 2 then 5 then 10"),
        ("coin 2,5,10", "Understood: Chose, for"),
        ("coin 1 then 2 then 5 then 10", "4 coins, and this scene has 3 flips"),
        ("2 then 5", "coin 2 then 5"),
        ("new merchant Big Jim, he's athletic", "Only the name goes before the colon"),
        ("coin 2 then 3", "no 3p coin"),
        ("coin 5, then buy 2 Insight", "Coin 5\n"),
    ],
)
def test_a_coin_for_each_flip(small, words, said):
    answer(small, "Ann", words)
    small.do("check", "--notify")
    assert said in text_of(last_mail(small, "Ann"))


def test_a_coin_for_a_merchant_who_is_then_renamed_is_withdrawn_and_is_no_mistake(small):
    writes(small, "Ann", "coin 10\npass")
    small.retype("GM", "Merchants", {"Merchant": "Nym"}, Merchant="Nim")
    small.do("check", "--notify")
    told = text_of(last_mail(small, "Ann"))
    assert "Wanted from you: a coin." in told and "The GM has since changed this scene or its merchant" in told
    assert "Nothing more is needed" in writes(small, "Ann", "coin 5")
    small.run()
    assert "put down 5p" in small.text("factions/ash.html")


def test_someone_who_has_chosen_is_told_of_new_terms(game):
    game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    game.do("check", "--notify")
    writes(game, "Ann", "coin 10")
    game.retype("GM", "Scenes", {"Scene": "Ford"}, Kind="Open")
    game.do("check", "--notify")
    for kind in ("plain", "html"):
        assert "changed since you chose. Open" in text_of(last_mail(game, "Ann"), kind)

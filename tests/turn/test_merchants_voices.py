"""What players say of their merchants, and how a scene is told."""

import html
import re

import openpyxl
import pytest

from processor.forms.merchants import described_merchant
from tests.support.game import headers
from tests.support.replies import answer, last_mail, text_of

FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 5, "Story": "The river is up."}
ENDINGS = {"If won": "Dry boots.", "If lost": "Swept away.", "If tied": "Midstream."}
MARA = {"Scene": "Ford", "Merchant": "Mara"}


def falls(**faces):
    rolls = {"coin": "Mara coin", "flair": "Mara flair", "gm": "GM coin"}
    return [
        {"Week": 1, "Owner": "Ash", "Roll": f"Ford flip 1 try 1 {rolls[name]}", "Result": 1 + (face == "heads")}
        for name, face in faces.items()
    ]


def post(game, rolls=(), **cells):
    game.retype("GM", "Merchants", {"Merchant": "Mara"}, Persona="Honeyed Tongue", Quirk="Swims Like an Otter")
    game.gm(Scenes=[FORD | ENDINGS | cells], Rolls=rolls)
    game.do("check", "--notify")


@pytest.fixture(scope="module")
def _at_the_ford(_started, tmp_path_factory):
    game = _started.clone(tmp_path_factory.mktemp("ford") / "game")
    post(game)
    return game


@pytest.fixture
def at_the_ford(_at_the_ford, tmp_path):
    """Week 1, with the scene posted as it is above."""
    return _at_the_ford.clone(tmp_path / "game")


def test_a_scene_is_told_in_order_with_the_coin_that_was_staked(game):
    post(game, falls(coin="tails", flair="heads", gm="tails"), Kind="Open", Flair="Merchant", **{"GM coin": 10})
    game.coins("Ash", MARA | {"Coin": 2, "Up to": 10, "I do": "I wade in.", "Leans on": "my quirk"})
    game.run()
    page = re.sub(r"\s+", " ", html.unescape(game.text("newsletter.html")))
    told = ["The river is up.", "I wade in.", "put down 2p against Fortune’s 10p", "Mara raised to 10p", ">10p</span>"]
    told += [">1p</span>", "turned it, thanks to “Swims Like an Otter”.", "Mara beat Fortune", "Dry boots."]
    assert [words for words in told if words not in page] == []
    places = [page.index(words) for words in told]
    assert places == sorted(places)
    assert not any(b"Swept away." in file for name, file in game.files().items() if name.startswith(("site", "rep")))


@pytest.mark.parametrize(
    ("cells", "faces", "reason"),
    [
        ({"Traits": "Hardy", "Ties": "Yes"}, "heads", "Being Hardy turned it."),
        ({"GM coin": 10}, "tails", "With nothing but tails, 10p beat 5p."),
        ({"Ties": "Yes"}, "heads", "Midstream."),
    ],
)
def test_a_flip_has_its_reason(game, cells, faces, reason):
    post(game, falls(coin=faces, gm=faces), **cells)
    game.coins("Ash", MARA | {"Coin": 5})
    game.run()
    assert reason in game.text("newsletter.md")


def test_words_and_claims_come_by_reply_and_leave_the_coin_alone(at_the_ford):
    game = at_the_ford
    answer(game, "Ann", "coin 10")
    answer(game, "Ann", "I do: I wade in, boots and all.\ngive 1 to Birch\nlean on Hardy and my honeyed tongue")
    said = game.do("check", "--notify")
    assert "Not taken" not in text_of(last_mail(game, "Ann"))
    (row,) = game.rows("Ash", "Scenes week 1")
    assert (str(row["Coin"]), row["I do"]) == ("10", "I wade in, boots and all.")
    assert "put Hardy under Traits" in said and "put Merchant under Flair" in said
    game.run()
    assert game.played("Ash") == [("Give 1 to Birch", "done")]
    assert "boots and all." in game.text("newsletter.md") and "Hardy" not in game.text("newsletter.md")


@pytest.mark.parametrize("start", ["I do: I row on.", "I do - I row on", "give 1 to Birch: I row on."])
@pytest.mark.parametrize("below", ["bribe that rascal Zed please", "PS to GM: we mean to bribe Zed", "Thanks,\nZed"])
def test_what_is_under_words_that_rivals_read_does_not_go_with_them(at_the_ford, start, below):
    game = at_the_ford
    answer(game, "Ann", f"{start}\n{below}")
    game.do("check", "--notify")
    answer(game, "Ann", "confirm")
    game.run()
    rivals_read = game.text("newsletter.md") + game.text("factions/birch.html")
    assert "I row on" in rivals_read and "Zed" not in rivals_read
    assert "Zed" in game.text("gm.html")


def test_choices_may_share_a_line_and_words_may_come_in_pieces(at_the_ford):
    game = at_the_ford
    wrapped = "I do: I take off my boots, hand them to the ferryman, and ask\nMother Quill to hold my hat."
    answer(game, "Ann", f"{wrapped}\ncoin: 5, lean on hardy. I do: Then I jump.")
    game.do("check", "--notify")
    answer(game, "Ann", "confirm")
    game.do("check")
    (row,) = game.rows("Ash", "Scenes week 1")
    assert (str(row["Coin"]), row["Leans on"]) == ("5", "hardy")
    assert row["I do"].endswith("and ask Mother Quill to hold my hat.\nThen I jump.")


def test_the_gm_grants_a_claim_in_one_cell(at_the_ford):
    game = at_the_ford
    game.coins("Ash", MARA | {"Leans on": "hardy"})
    game.retype("GM", "Scenes", {"Scene": "Ford"}, Traits="Hardy")
    assert "To grant" not in game.run()
    assert "Being Hardy made Mara’s coin count for more." in game.text("newsletter.md")


def test_a_claim_to_what_the_merchant_lacks_is_named_and_costs_no_coin(at_the_ford):
    game = at_the_ford
    game.coins("Ash", MARA | {"Coin": 10, "Leans on": "Athletic"})
    assert 'Mara has no "Athletic". Choose from: Hardy, Persona, Quirk.' in game.do("check", code=None)
    game.run()
    assert "Mara put down 10p" in game.text("newsletter.md")


def test_a_colleagues_words_do_not_undo_a_coin(game):
    game.gm(Merchants=[{"Merchant": "Oda", "Faction": "Cedar"}], Scenes=[FORD | {"Merchant": "Oda"}])
    game.do("check", "--notify")
    workbook = game.mailed("Di")
    answer(game, "Cy", "coin 10")
    game.do("check")
    game.coins(game.sends("Di", content=workbook), {"Scene": "Ford", "Merchant": "Oda", "I do": "I swim."})
    game.run()
    assert "Oda: I swim." in game.text("newsletter.md") and "Oda put down 10p" in game.text("newsletter.md")


def test_the_scenes_tab_has_the_story_first_and_only_the_merchants_own_choices(game):
    post(game, Risking="Yes")
    sheet = openpyxl.load_workbook(game.book("Ash"))["Scenes week 1"]
    hidden = {at for each in sheet.column_dimensions.values() if each.hidden for at in range(each.min, each.max + 1)}
    shown = [header for header, at in headers(sheet)[1].items() if at not in hidden]
    assert shown == ["Scene", "Story", "Merchant", "Terms", "Coin", "Bounce", "I do", "Leans on", "Result"]


@pytest.mark.parametrize("by_reply", [True, False])
def test_a_players_merchant_is_a_draft_until_the_gm_clears_one_cell(game, by_reply):
    words = "hardy and quick witted; Big Spender; Persona: Fire and Brimstone; Quirk: Never Sleeps"
    if by_reply:
        answer(game, "Ann", f"new merchant Ines Varga: {words}")
    else:
        game.orders("Ash", {"Order": "New merchant", "Item": "Ines Varga", "Note": words})
    game.run()
    assert game.rows("GM", "Merchants")[-1] == {
        "Merchant": "Ines Varga",
        "Faction": "Ash",
        "Advantage": "Big Spender",
        "Traits": "Hardy, Quick-Witted",
        "Persona": "Fire and Brimstone",
        "Quirk": "Never Sleeps",
        "Draft": "Yes",
    }
    assert "Ines Varga" in game.text("gm.html")
    game.run()
    assert "Ines" not in game.text("factions/ash.html") + (game.root / "site" / "index.html").read_text("utf-8")
    game.retype("GM", "Merchants", {"Merchant": "Ines Varga"}, Draft=None)
    game.run()
    assert "Never Sleeps" in game.text("factions/ash.html")


@pytest.mark.parametrize(
    ("words", "cells"),
    [
        ("", {}),
        ("Athletic, Hardy, Dextrous, Perceptive", {"Traits": "Athletic, Hardy, Dextrous"}),
        ("quirk is Whistles\ntraits: ironwilled", {"Quirk": "Whistles", "Traits": "Iron-Willed"}),
        (
            "Persona - grumpy. Quirk - hates gulls, and says so",
            {"Persona": "grumpy", "Quirk": "hates gulls, and says so"},
        ),
        ("A Gentleman Thief, hates cats", {"Persona": "A Gentleman Thief", "Quirk": "hates cats"}),
    ],
)
def test_a_description_is_made_out_as_far_as_it_can_be(words, cells):
    assert described_merchant(words, 3) == cells

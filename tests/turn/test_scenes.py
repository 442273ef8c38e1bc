"""Merchants, played by post."""

import re

import openpyxl
import pytest

from tests.support.game import Game, cli, editing, faction, person, rows_of
from tests.support.typist import Text

FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 5, "Story": "The river is up."}


def test_a_scene_is_not_played_until_it_is_posted_on_its_present_terms(game):
    game.gm(Scenes=[FORD])
    assert "tab Scenes, cell B4: Ford has not been posted" in game.run(code=1)
    assert "Posted 1 new scene" in game.do("check")
    game.retype("GM", "Scenes", {"Scene": "Ford"}, Risking="Yes")
    assert "or was changed since" in game.run(code=1)
    game.do("check")
    (row,) = game.rows("Ash", "Scenes week 1")
    assert "Risking: lose" in row["Terms"]
    game.run()
    assert "The river is up." in game.text("newsletter.html")


def test_a_run_posts_next_weeks_scenes_with_the_chance_of_each_coin(game):
    game.gm(
        Scenes=[FORD | {"Week": 2, "Kind": "Open", "Traits": "hardy"}, FORD | {"Week": None, "Merchant": "A draft"}]
    )
    game.run()
    (row,) = game.rows("Ash", "Scenes week 2")
    assert "which flips 5p" in row["Terms"]
    assert "Chance to win the flip: 1p 25%, 2p 25%, 5p 75%, 10p 75%." in row["Terms"]
    assert "Choose a coin for Mara" in game.text("factions/ash.html")
    game.run()


@pytest.mark.parametrize(
    ("tab", "row", "message"),
    [
        ("Scenes", FORD | {"Merchant": "Marla"}, 'cell D4: Merchant: "Marla" is not a merchant. Did you mean Mara?'),
        ("Scenes", FORD | {"Against": "Nicco"}, "cell E4: Against: .* Did you mean Nico?"),
        ("Scenes", FORD | {"GM coin": 3}, "cell F4: GM coin: there is no 3p coin"),
        ("Scenes", FORD | {"GM coin": None}, "cell F4: GM coin: this is blank"),
        (
            "Merchants",
            {"Merchant": "Oda", "Faction": "Ash", "Traits": "Hardy, Athletic; iron willed and Dextrous"},
            "cell D6: Traits: that is 4 traits",
        ),
    ],
)
def test_a_gms_mistake_names_its_cell(game, tab, row, message):
    game.gm(**{tab: [row]})
    assert re.search(f"tab {tab}, {message}", game.do("check", code=1))


def test_a_players_3p_coin_names_its_cell_and_the_smallest_is_flipped(game):
    game.gm(Scenes=[FORD])
    game.do("check")
    game.coins("Ash", {"Scene": "Ford", "Merchant": "Mara", "Coin": "3p"})
    assert "Cell E4, Coin: there is no 3p coin" in game.do("check", code=1)
    game.do("run")
    assert re.search(r"Skipped: .* put down 1p", game.rows("Ash", "Scenes week 1")[0]["Result"])


def test_a_choice_that_the_scene_cannot_use_does_not_cost_the_coin(game):
    scene = {"Week": 1, "GM coin": 2}
    game.gm(
        Scenes=[
            scene | {"Scene": "A", "Merchant": "Mara"},
            scene | {"Scene": "B", "Merchant": "Nico", "Risking": "Yes"},
        ]
    )
    game.do("check")
    game.coins("Ash", {"Scene": "A", "Merchant": "Mara", "Coin": 10, "Bounce": "-"})
    game.coins("Birch", {"Scene": "B", "Merchant": "Nico", "Coin": 10, "Big spend": "n/a"})
    game.run()
    assert [game.report(name)["coins"][0]["status"] for name in ("Ash", "Birch")] == ["done", "done"]


def test_the_number_of_traits_limits_the_merchants_tab(tmp_path):
    merchants = [{"Merchant": "Mara", "Faction": "Ash", "Traits": "Hardy, Athletic, Dextrous, Perceptive"}]
    game = Game.new(tmp_path, [faction("Ash")], merchants=merchants, rules={"merchants": {"traits": 4}})
    game.do("run", "--week", "1")
    assert "Mara" in game.result()["merchants"]


def test_a_venture_becomes_one_draft_that_needs_only_a_week_and_a_coin(game):
    game.orders(
        "Ash",
        {"Order": "Venture", "Item": "mara", "With": "The Duke", "Amount": 4, "Note": Text("=She wants the mill.")},
    )
    game.do("run")
    game.do("undo", "--week", 1)
    game.do("run")
    assert "proposed a scene for Mara" in game.text("gm.html")
    with editing(game.root / "gm.xlsx") as workbook:
        (draft,) = rows_of(workbook["Scenes"]).values()
        assert workbook["Scenes"]["C4"].data_type == "s"
        workbook["Scenes"]["A4"], workbook["Scenes"]["F4"] = 2, 1
    assert draft == {
        "Scene": "Mara’s venture",
        "Story": "=She wants the mill.",
        "Merchant": "Mara",
        "Against": "The Duke",
        "Stake": 4,
    }
    game.do("check")
    game.run()
    assert "She wants the mill." in game.text("newsletter.html")


def test_the_gm_is_told_of_twists_owed(game):
    rolls = [
        {"Week": 1, "Owner": "Ash", "Roll": f"Ford flip 1 try 1 {who} coin", "Result": face}
        for who, face in (("Mara", 1), ("GM", 2))
    ]
    game.gm(Scenes=[FORD | {"Risking": "Yes"}], Rolls=rolls)
    game.do("check")
    game.coins("Ash", {"Scene": "Ford", "Merchant": "Mara", "Coin": 1, "Bounce": "5p"})
    game.do("run")
    assert "Mara bounced in Ford, and is owed a twist" in game.text("gm.html").partition("In public")[0]
    assert "by hand" in game.text("newsletter.html")
    assert "bounce" not in game.text("newsletter.html")


def test_the_merchants_alone_show_no_trace_of_commerce(tmp_path):
    cli("new", tmp_path, "--merchants-only")
    game = Game(tmp_path)
    merchants = [{"Merchant": "Mara", "Faction": "Ash"}, {"Merchant": "Nico", "Faction": "Birch"}]
    scenes = [FORD | {"Against": "Nico", "Stake": 3}, FORD | {"Week": 2}]
    game.gm(
        Factions=[{"Faction": "Ash"}, {"Faction": "Birch"}],
        People=[person("Ann", "Ash")],
        Merchants=merchants,
        Scenes=scenes,
    )
    game.do("start")
    game.orders("Ash", {"Order": "Rumour", "Note": "Nico cheats."})
    said = game.do("run") + game.do("status")
    for mail in game.mails(""):
        said += mail.get_body(["html"]).get_content() + mail.get_body(["plain"]).get_content()
    said += "".join(game.text(name) for name in ("gm.html", "newsletter.html", "newsletter.md")) + game.cells("Ash")
    assert "Nico cheats." in said
    words = re.sub("(?s)<style.*?</style>", "", said)
    assert not re.findall(r"(?i)commerce|wealth|treasur|\bmarket|insight|mercenar|ledger|\bstake|loan|\bbuy", words)
    gm = openpyxl.load_workbook(tmp_path / "gm.xlsx")
    assert not {"Ledger", "Loans", "Champions"} & {sheet.title for sheet in gm if sheet.sheet_state == "visible"}
    assert gm["Factions"].column_dimensions["B"].hidden


def test_a_scene_that_is_changed_back_must_be_posted_again(game):
    game.gm(Scenes=[FORD])
    for stake in (30, 1):
        game.retype("GM", "Scenes", {"Scene": "Ford"}, Stake=stake)
        game.do("check")
    game.retype("GM", "Scenes", {"Scene": "Ford"}, Stake=30)
    assert "or was changed since" in game.run(code=1)

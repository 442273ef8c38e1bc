"""The weekly command, and its guards."""

import re
import sqlite3
from contextlib import closing

import pytest

from processor import console
from processor.campaign.folder import Folder
from tests.support.game import buy, give
from tests.support.replies import answer


def test_a_week_leaves_the_promised_files(game):
    game.orders("Ash", give(5, "Birch"))
    game.do("run")
    assert game.wealth() == {"Ash": "47.00", "Birch": "55.00", "Cedar": "48.00"}
    reports = ["newsletter.html", "newsletter.md", "gm.html", "gm.json", "factions/ash.html", "factions/ash.json"]
    promised = {f"reports/week-001/{name}" for name in reports}
    promised |= {"archive/week-001/ash.xlsx", "archive/week-001/gm.xlsx"}
    assert promised <= game.files().keys()
    assert game.rows("Ash", "Orders week 1")[0]["Result"] == "Done: You gave Birch 5.00."
    assert "Gift from Ash" in game.cells("Birch", "Ledger")
    mailed = [mail["To"].addresses[0].username for mail in game.mails("week-001")]
    assert sorted(mailed) == ["ann", "bo", "cy", "di", "ed", "rex"]


def test_a_scheduler_cannot_run_a_week_twice_or_run_on(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    before = game.files()
    assert "Nobody has written anything new for week 2" in game.do("run", code=1)
    game.do("run", "--week", 1)
    assert "not open yet" in game.do("run", "--week", 3, code=1)
    assert game.files() == before


@pytest.mark.parametrize(("typed", "code", "week"), [("n", 1, 1), ("y", 0, 2)])
def test_at_a_terminal_it_asks_when_only_some_have_written(game, monkeypatch, typed, code, week):
    monkeypatch.setattr(console, "at_terminal", lambda: True)
    game.orders("Ash", {"Order": "Pass"})
    assert "Only 1 of 3" in game.do("run", input=typed, code=code)
    assert game.week == week


def test_a_second_command_is_refused(game):
    with Folder(game.root).locked():
        assert "Another bourse command" in game.run(code=1)
        game.do("status")


def test_a_dry_run_writes_a_preview_and_nothing_else(game):
    game.orders("Ash", buy("Insight", 2))
    before = game.files()
    game.do("run", "--dry-run")
    after = game.files()
    assert {name: file for name, file in after.items() if not name.startswith("preview/")} == before
    game.do("run")
    keys = [game.result()["world_dice_key"], *(each["dice_key"] for each in game.result()["factions"].values())]
    for name in (name for name in after if name.startswith("preview/") and not name.endswith(".png")):
        assert not any(key.encode() in after[name] for key in keys)
        assert b"review" in after[name]
    assert f'"wealth": "{game.wealth()["Ash"]}"'.encode() in after["preview/gm.json"]


def test_all_the_gms_mistakes_are_listed_at_once_and_nothing_changes(game):
    game.settings(rules={"trade_war": True, "public_tresuries": True})
    game.gm(
        Factions=[{"Faction": "Birch", "Insight": "lots"}],
        People=[{"Name": "Zed", "Email": "zed at example", "Faction": "Brich"}],
        Entries=[{"Week": 1, "Entry": "Theft", "Faction": "Ash"}],
        Rolls=[{"Week": 1, "Owner": "Ash", "Roll": "invest", "Result": 27}],
    )
    before = game.files()
    said = game.run(code=1)
    for expected in (
        "campaign.toml: rules.public_tresuries is not a setting. Did you mean public_treasuries?",
        "rules.trade_war is a heading",
        'gm.xlsx, tab Factions, cell C5: Insight: "lots" is not a number',
        "tab People, cell B10: Email:",
        'tab People, cell C10: Faction: "Brich" is not a faction. Did you mean Birch?',
        "tab Entries, cell E4: Amount: this is blank",
        "tab Rolls, cell D4: Result: 27 cannot be rolled",
    ):
        assert expected in said
    assert game.files() == before


def test_a_players_mistake_skips_one_line_and_says_why(game):
    game.orders(
        "Ash",
        buy("Insihgt", 1),
        give(500, "Birch"),
        give(1, "Ash"),
        give(2, "Birch"),
        {"Order": "Trade war", "With": "Birch"},
    )
    game.do("run")
    assert game.wealth()["Ash"] == "50.00"
    assert [row["Result"] for row in game.rows("Ash", "Orders week 1")] == [
        'Skipped: Cell B4, Item: "Insihgt" is not sold on the market. Did you mean Insight?',
        "No effect: It needs 500.00 in cash, and you had 52.00.",
        "Skipped: Cell D6, With: Ash is your own faction. Name another.",
        "Done: You gave Birch 2.00.",
        "Skipped: Cell A8, Order: Trade war is turned off in this game.",
    ]


def test_a_note_arrives_with_its_gift(game):
    answer(game, "Ann", "give 5 to Birch: For the ferry.\ngive 1 to Cedar")
    game.run()
    assert [status for _, status in game.played("Ash")] == ["done", "done"]
    assert "For the ferry." in game.text("factions/birch.html")
    assert "For the ferry." not in game.text("newsletter.html") + game.text("factions/cedar.html")


def test_only_repeating_lines_carry_over_with_their_votes(game):
    game.orders("Cedar", give(1, "Ash", Repeat="y", Cy="Yes", Di="x"), give(2, "Ash", Cy="Yes", Di="Yes"))
    game.do("run")
    game.do("check")
    game.do("check")
    (row,) = game.rows("Cedar", "Orders week 2")
    assert (row["Amount"], row["Cy"], row["Di"]) == (1, "Yes", "x")
    game.run()
    (line,) = game.report("Cedar")["lines"]
    assert (line["status"], line["carried"]) == ("done", True)
    assert "(standing order)" in game.text("factions/cedar.html")


def test_a_row_for_a_past_week_that_never_ran_is_a_warning(game):
    game.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": 1}])
    game.run()
    game.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": 100}])
    assert re.findall(r"cell (A\d): Week: week 1 is over", game.run()) == ["A5"]


def test_old_tabs_go_only_once_they_are_archived(game):
    game.orders("Ash", {"Order": "Note to GM", "Note": "from the first week"})
    for _ in range(4):
        game.run()
    assert "from the first week" in game.cells("Ash")
    game.run()
    assert "from the first week" not in game.cells("Ash")
    assert "from the first week" in game.cells(game.root / "archive/week-005/ash.xlsx")


def test_the_finale_opens_the_books_and_no_further_week(game):
    game.settings(last_week=2)
    game.orders("Ash", give(1, "Birch", Repeat="Yes"))
    game.run()
    assert "one week to go" in game.text("newsletter.html")
    assert game.wealth()["Ash"] not in game.text("newsletter.md")
    game.run()
    assert all(wealth in game.text("newsletter.html") for wealth in game.wealth().values())
    assert "Week 3 ·" not in game.cells("Ash")
    assert "raise last_week" in game.run(code=1)
    game.settings(last_week=3)
    assert "now opened" in game.do("run")
    assert len(game.rows("Ash", "Orders week 3")) == 1
    game.run()
    assert game.report("Ash")["lines"][0]["status"] == "done"


def test_house_rules_may_change_and_each_week_keeps_its_own(game):
    game.run()
    game.settings(rules={"income": 2, "investment_cap": 0})
    game.run()
    assert game.report("Ash")["ledger"][1][:2] == ["Income", "24.00"]
    assert game.result()["factions"]["Ash"]["investment_return"] == "0.00"
    game.do("verify")


def test_reports_do_not_depend_on_where_the_folder_is(game, tmp_path):
    game.orders("Ash", buy("Insight", 2))
    moved = game.clone(tmp_path / "some where else")
    for each in (game, moved):
        each.do("run")
    here, there = game.files(), moved.files()
    assert [name for name in here if name.startswith(("reports", "orders")) and here[name] != there[name]] == []


def test_a_newer_or_damaged_database_is_refused_clearly(game):
    with closing(sqlite3.connect(game.root / "campaign.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "saved by a newer Bourse" in game.run(code=1)
    (game.root / "campaign.db").write_text("not a database" * 100)
    assert "damaged" in game.do("status", code=1)


def test_a_formula_with_no_value_is_not_carried_over_as_text(game):
    game.orders("Ash", {"Order": "Article", "Note": "=Plans!A1", "Repeat": "Yes"})
    assert "It is not carried over" in game.run()
    assert game.rows("Ash", "Orders week 2") == []

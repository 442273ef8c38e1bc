"""Returned copies and standing orders across an undo."""

import openpyxl
import pytest

from tests.support.faults import each_stop
from tests.support.game import editing, give, reply

YES = {"Cy": "Yes", "Di": "Yes"}


def test_next_weeks_reply_does_not_undo_a_corrected_vote(game):
    game.orders("Cedar", give(5, "Ash", **YES))
    game.do("run")
    mailed = game.book("Cedar").read_bytes()
    game.do("undo", "--week", 1)
    game.retype("Cedar", "Orders week 1", {"Amount": 5}, Di="No")
    game.do("check")
    game.orders(reply(game, "Cedar", "ed.xlsx", mailed), give(1, "Birch", Ed="Yes"), week=2)
    game.do("run", "--accept-changes")
    assert game.wealth()["Cedar"] == "48.00"


def test_next_weeks_reply_does_not_bring_back_a_corrected_line(game):
    game.orders("Ash", give(30, "Birch"))
    game.do("run")
    mailed = game.book("Ash").read_bytes()
    game.do("undo", "--week", 1)
    game.retype("Ash", "Orders week 1", {"Amount": 30}, Amount=3)
    game.orders(reply(game, "Ash", "ann.xlsx", mailed), give(1, "Cedar"), week=2)
    game.do("run", "--accept-changes")
    assert game.wealth()["Ash"] == "49.00"


def test_a_standing_order_dropped_in_a_rerun_finale_stays_dropped(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    game.do("undo", "--week", 1)
    game.retype("Ash", "Orders week 1", {"Amount": 5}, Repeat=None)
    game.settings(last_week=1)
    game.do("run", "--accept-changes")
    game.settings(last_week=5)
    game.do("check")
    assert game.amounts("Ash", 2) == []


def test_a_standing_order_of_a_week_that_the_faction_sat_out_is_not_carried(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    game.do("undo", "--week", 1)
    game.gm(Factions=[{"Faction": "Ash", "Active": "No"}])
    game.run("--accept-changes")
    game.gm(Factions=[{"Faction": "Ash", "Active": "Yes"}])
    game.do("check")
    assert game.amounts("Ash", 2) == []


def test_lines_of_a_skipped_reply_survive_undo(game):
    game.orders(reply(game, "Ash", "1.xlsx"), give(5, "Birch"))
    game.run("--skip", "Ash")
    game.run()
    game.do("undo", "--week", 2)
    game.do("undo", "--week", 1)
    game.run("--accept-changes")
    assert game.wealth()["Ash"] == "47.00"


def test_a_late_reply_is_told_again_after_one_undo_and_runs_after_two(game, tmp_path):
    mailed = game.book("Ash").read_bytes()
    game.run()
    game.orders(reply(game, "Ash", "1.xlsx", mailed), give(5, "Birch"), week=1)
    game.run()
    assert "too late" in game.text("factions/ash.html")
    game.do("undo", "--week", 2)
    undone_once = game.clone(tmp_path / "undone once")
    undone_once.run()
    assert "too late" in undone_once.text("factions/ash.html")
    game.do("undo", "--week", 1)
    game.run("--accept-changes")
    assert game.wealth()["Ash"] == "47.00"


@pytest.mark.parametrize("undone", [False, True])
def test_a_vote_repeated_from_a_notice_stays_old_after_undo(game, undone):
    game.orders("Cedar", give(5, "Ash", **YES))
    game.do("check", "--notify")
    mailed = game.book("Cedar").read_bytes()
    game.retype("Cedar", "Orders week 1", {"Amount": 5}, Di="No")
    game.do("check")
    if undone:
        game.do("run")
        game.do("undo", "--week", 1)
    game.retype(reply(game, "Cedar", "ed.xlsx", mailed), "Orders week 1", {"Amount": 5}, Ed="No")
    game.do("run", "--accept-changes")
    assert game.wealth()["Cedar"] == "48.00"


def test_undo_and_run_with_no_edits_changes_nothing_while_next_weeks_reply_waits(game):
    game.orders("Cedar", give(5, "Ash", **YES))
    game.do("run")
    game.orders(reply(game, "Cedar", "ed.xlsx"), give(1, "Birch", Ed="Yes"), week=2)
    game.do("undo", "--week", 1)
    game.retype("Cedar", "Orders week 1", {"Amount": 5}, Di="No")
    game.do("run", "--accept-changes")
    assert game.wealth()["Cedar"] == "48.00"
    game.do("undo", "--week", 1)
    game.do("run", "--week", 1)


def tabs_of(game):
    return openpyxl.load_workbook(game.book("Ash")).sheetnames


def test_a_kill_and_an_undo_do_not_multiply_own_tabs(game, tmp_path):
    for text in "AB":
        with editing(reply(game, "Ash", f"{text}.xlsx")) as book:
            book.create_sheet("Mine")["A1"] = text
    stops = each_stop(game, tmp_path / "killed", ["run", "--week", 1], "killed")
    killed = next(each for _, each in stops if "Orders week 2" in tabs_of(each))  # written, but not yet noted as that
    killed.do("undo", "--week", 1)
    killed.do("run", "--week", 1)
    assert sum(name.startswith("Mine") for name in tabs_of(killed)) == 2

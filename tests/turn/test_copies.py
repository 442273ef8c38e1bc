"""Returned, stale, misplaced and missing workbooks."""

import shutil

import openpyxl
import pytest

from tests.support.game import Game, editing, faction, give, reply, saved


def test_a_file_of_any_name_finds_its_faction(game):
    copy = game.returned("Ash", "birch FINAL (2).dat.xlsx")
    game.orders(copy, give(5, "Cedar"))
    copy.rename(copy.with_name("birch"))
    for litter in ("~$ash.xlsx", ".DS_Store", "Thumbs.db"):
        (game.root / "inbox" / litter).write_text("x")
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"
    assert game.rows("Ash", "Orders week 1")[0]["Result"].startswith("Done")
    assert not copy.with_name("birch").exists()
    assert len(list(game.root.glob("archive/week-001/returned/ash-*.xlsx"))) == 1


def test_a_conflicted_copy_beside_the_workbook_is_read_too(game):
    copy = shutil.copy(game.book("Ash"), game.root / "orders" / "ash (conflicted copy).xlsx")
    game.orders(copy, give(5, "Cedar"))
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize(
    ("answer", "given"), [(("--correction", "b.xlsx"), [9]), (("--as-well", "inbox/b.xlsx"), [20, 9]), ((), [20])]
)
def test_a_copy_that_may_be_a_correction_or_a_colleagues_stops_the_run_until_the_gm_says(game, answer, given, checked):
    issued = game.book("Cedar").read_bytes()
    game.orders(reply(game, "Cedar", "a.xlsx", issued), give(20, "Ash", Cy="Yes", Di="Yes"))
    if checked:
        game.do("check")
    second = reply(game, "Cedar", "b.xlsx", issued)
    game.orders(second, give(9, "Ash", Cy="Yes", Di="Yes"))
    game.do("check", code=1)
    said = game.run(code=1)
    assert all(words in said for words in ("inbox/a.xlsx", "Give 20 to Ash", '--correction "inbox/b.xlsx"'))
    if not answer:
        second.unlink()
    game.run(*answer)
    assert game.played("Cedar") == [(f"Give {amount} to Ash", "done") for amount in given]


def test_two_workbooks_that_do_not_say_which_is_later_stop_the_run(game):
    first, second = (saved(game.sends("Ann", give(amount, "Birch")), 0) for amount in (20, 9))
    said = game.run(code=1)
    assert all(words in said for words in (first.name, second.name, "Birch", "do not say which is the later"))
    assert "There is no file" in game.run("--correction", "other.xlsx", code=1)
    game.run("--correction", game.root / "inbox" / first.name)
    assert game.played("Ash") == [("Give 20 to Birch", "done")]


def test_a_coin_chosen_in_one_copy_and_orders_in_another_both_count(game):
    game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 1}])
    game.do("check")
    with_orders, with_coin = game.returned("Ash", "1.xlsx"), game.returned("Ash", "2.xlsx")
    game.orders(with_orders, give(5, "Birch"))
    game.coins(with_coin, {"Scene": "Ford", "Merchant": "Mara", "Coin": 10})
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"
    (row,) = game.rows("Ash", "Scenes week 1")
    assert row["Coin"] == 10
    assert row["Result"].startswith("Played:") and "put down 10p" in row["Result"]


def test_a_stale_copy_runs_nothing_twice_and_its_new_lines_are_reported_once(game):
    game.orders("Ash", give(5, "Birch"))
    kept = game.book("Ash").read_bytes()
    game.do("run")
    game.orders(reply(game, "Ash", "kept.xlsx", kept), give(6, "Cedar"), week=1)
    assert "stale copy, from week 1" in game.do("run", code=1)
    said = game.run()
    assert "Cedar. This reached the week 1 tab too late" in said
    assert "Birch. This reached" not in said
    assert game.report("Ash")["lines"] == []
    assert "too late" not in game.run()


def test_a_workbook_saved_over_from_last_week_is_mended_by_check(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    open_in_excel = game.book("Ash").read_bytes()
    game.do("run")
    game.book("Ash").write_bytes(open_in_excel)
    assert "stale" in game.do("check")
    assert len(game.rows("Ash", "Orders week 2")) == 1
    assert "stale" not in game.do("check")


def test_a_copy_from_a_week_never_opened_stops_the_run(game, tmp_path):
    later = game.clone(tmp_path / "later")
    later.run()
    shutil.copy(later.book("Ash"), game.root / "inbox")
    assert "Is this an old copy of the campaign folder?" in game.run(code=1)


def test_a_workbook_in_the_wrong_place_or_from_another_campaign_is_refused(game, tmp_path):
    shutil.copy(game.book("Birch"), game.book("Ash"))
    shutil.copy(Game.new(tmp_path / "other", [faction("Ash")]).book("Ash"), game.root / "inbox")
    shutil.copy(game.root / "gm.xlsx", game.root / "inbox")
    before = game.files()
    said = game.run(code=1)
    assert "orders/ash.xlsx: this is Birch's workbook, in the wrong place" in said
    assert "inbox/ash.xlsx: its token is not that of any faction" in said
    assert "inbox/gm.xlsx: this is not a faction's workbook" in said
    assert game.files() == before


def test_a_deleted_workbook_stops_the_run_until_it_is_issued_again(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    game.book("Ash").unlink()
    assert "orders/ash.xlsx: it is missing" in game.do("check", code=1)
    assert '--skip "Ash"' in game.run(code=1)
    game.do("start")
    assert len(game.rows("Ash", "Orders week 2")) == 1


def test_a_renamed_tab_stops_the_run(game):
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"].title = "Our orders"
    assert 'the tab "Orders week 1" was renamed or deleted' in game.run(code=1)


def test_skip_goes_on_with_standing_orders_and_keeps_the_file(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    game.book("Ash").write_bytes(b"PK broken")
    assert "damaged or truncated" in game.run(code=1)
    assert "Did you mean Ash?" in game.run("--skip", "Asj", code=1)
    game.run("--skip", "ash")
    assert game.book("Ash").read_bytes() == b"PK broken"
    assert [line["status"] for line in game.report("Ash")["lines"]] == ["done"]
    (mail,) = (mail for mail in game.mails("week-002") if "ann@" in mail["To"])
    game.book("Ash").write_bytes(next(mail.iter_attachments()).get_content())
    assert len(game.rows("Ash", "Orders week 3")) == 1
    game.run()


def test_a_workbook_may_live_elsewhere_and_move_in_the_middle_of_a_week(game, tmp_path):
    game.orders("Ash", give(5, "Birch"))
    game.gm(Factions=[{"Faction": "Ash", "Sheet": str(tmp_path / "synced" / "ours.xlsx")}])
    game.do("check")
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"
    assert game.rows(tmp_path / "synced" / "ours.xlsx", "Orders week 1")[0]["Amount"] == 5
    game.gm(Factions=[{"Faction": "Birch", "Sheet": "../synced/ours.xlsx"}, {"Faction": "Cedar", "Sheet": "./gm.xlsx"}])
    said = game.run(code=1)
    assert "that is already Ash's workbook" in said
    assert "that is already the GM's workbook" in said


def test_a_workbook_that_holds_something_else_is_never_taken_over(game):
    other = openpyxl.Workbook()
    other.active["A1"] = "the GM's diary"
    other.save(game.root / "diary.xlsx")
    game.gm(Factions=[faction("Dune", Sheet="diary.xlsx")])
    assert "diary.xlsx: this is not a faction's workbook" in game.do("check", code=1)
    assert game.cells(game.root / "diary.xlsx") == "the GM's diary"


def test_a_delegates_workbook_saved_over_the_home_one_is_theirs_and_loses_nobodys_lines(game):
    game.orders("Cedar", give(1, "Ash", Cy="Yes", Di="Yes"))
    game.do("check")
    game.sends("Ed", give(2, "Ash", Cy="Yes", Ed="Yes")).replace(game.book("Cedar"))
    game.do("check")
    assert [(row["Amount"], row.get("Cy")) for row in game.rows("Cedar", "Orders week 1")] == [(1, "Yes"), (2, None)]
    game.retype("Cedar", "Orders week 1", {"Amount": 2}, Cy="Yes")
    game.do("run")
    assert game.wealth()["Cedar"] == "45.00"


def test_deleting_a_line_that_was_checked_and_sending_the_copy_again_cancels_it(game):
    game.orders(game.returned("Ash", "first.xlsx"), give(30, "Birch"))
    game.do("check")
    second = game.returned("Ash", "second.xlsx")
    game.retype(second, "Orders week 1", {"Amount": 30}, Order=None, Amount=None, With=None)
    game.run()
    assert game.wealth()["Ash"] == "52.00"

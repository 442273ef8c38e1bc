"""Reopening a week, and playing it again."""

from tests.support.game import buy, editing, faction, give, person


def test_a_rerun_has_the_same_dice_and_says_that_it_is_one(game):
    game.orders("Ash", buy("Insight", 3), buy("Military", 2))
    game.do("run")
    first, mails = game.result(), game.mails("week-001")
    game.do("undo", input="y")
    assert game.mails("week-001") == []
    assert "week 1 is open" in game.do("status")
    assert game.rows("Ash", "Orders week 1")[0]["Result"].startswith("Ready")
    game.do("run")
    assert game.result() == first
    again = game.mails("week-001")
    assert len(again) == len(mails)
    assert all("(re-run)" in mail["Subject"] for mail in again)
    assert not {mail["Message-ID"] for mail in mails} & {mail["Message-ID"] for mail in again}
    assert all(
        "Re-run" in game.text(name) for name in ("newsletter.html", "newsletter.md", "gm.html", "factions/ash.html")
    )
    game.do("verify")


def test_it_asks_first_and_naming_the_week_is_safe_to_repeat(game):
    assert "nothing to undo" in game.do("undo", code=1)
    game.run()
    game.run()
    assert "--week 2" in game.do("undo", code=1)
    assert "one at a time" in game.do("undo", "--week", 1, code=1)
    for _ in range(2):
        game.do("undo", "--week", 2)
    assert game.week == 2


def test_it_goes_three_weeks_back_and_no_further(game):
    for week in range(1, 6):
        game.orders("Ash", give(week, "Birch"))
        game.run()
    results = [game.result(week) for week in (3, 4, 5)]
    for week in (5, 4, 3):
        game.do("undo", "--week", week)
    assert "the limit is 3 weeks" in game.do("undo", "--week", 2, code=1)
    for _ in range(3):
        game.do("run")
    assert [game.result(week) for week in (3, 4, 5)] == results


def test_the_gm_may_change_things_but_a_players_change_must_be_accepted(game):
    game.orders("Ash", give(5, "Birch"))
    game.do("run")
    game.do("undo", "--week", 1)
    game.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Cedar", "Amount": 2}])
    game.retype("Ash", "Orders week 1", {"Amount": 5}, Amount=6)
    said = game.do("run", code=1)
    assert "Ash no longer has: Give 5 to Birch" in said
    assert "Ash now has: Give 6 to Birch" in said
    game.do("run", "--accept-changes")
    assert game.wealth() == {"Ash": "46.00", "Birch": "56.00", "Cedar": "50.00"}


def test_next_weeks_typing_is_kept_and_carried_lines_are_not_doubled(game):
    game.orders("Ash", give(1, "Birch", Repeat="Yes"), give(2, "Birch", Repeat="Yes"), give(3, "Birch", Repeat="Yes"))
    game.do("run")
    game.orders("Ash", give(9, "Cedar"))
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 2"].delete_rows(6)  # they stop the third standing order
    game.do("undo", "--week", 1)
    game.retype("Ash", "Orders week 1", {"Amount": 2}, Amount=20)
    game.do("run", "--accept-changes")
    assert game.amounts("Ash", 2) == [1, 20, 9]
    game.do("run")
    assert [line["status"] for line in game.report("Ash")["lines"]] == ["done"] * 3


def test_lines_from_the_inbox_survive_an_undo(game):
    copies = [game.returned("Cedar", f"{name}.xlsx") for name in ("Cy", "Di")]
    for copy in copies:
        game.orders(copy, give(4, "Ash", **{copy.stem: "Yes"}))
    game.do("run")
    game.do("undo", "--week", 1)
    game.do("run")
    assert game.wealth()["Cedar"] == "44.00"


def test_a_faction_that_joined_later_does_not_gain_a_week(game):
    game.run()
    game.gm(Factions=[faction("Dune")])
    game.do("check")
    game.orders("Dune", give(1, "Ash"))
    game.do("undo", "--week", 1)
    game.run()
    assert "Dune" not in game.wealth()
    game.do("run")
    assert game.wealth()["Dune"] == "9.00"


def test_a_mended_standing_order_keeps_its_place_and_is_not_new(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"), give(2, "Cedar", Repeat="Yes"))
    game.run()
    game.do("undo", "--week", 1)
    game.retype("Ash", "Orders week 1", {"Amount": 5}, Amount=6)
    game.run("--accept-changes")
    assert game.amounts("Ash", 2) == [6, 2]
    assert "Nobody has written anything new" in game.do("run", code=1)


def test_a_copy_returned_before_the_undo_does_not_bring_back_the_old_standing_order(game):
    game.orders("Ash", give(30, "Birch", Repeat="Yes"))
    game.run()
    game.orders(game.returned("Ash", "week 2.xlsx"), give(1, "Cedar"))
    game.do("undo", "--week", 1)
    game.retype("Ash", "Orders week 1", {"Amount": 30}, Amount=3)
    game.run("--accept-changes")
    game.run()
    assert [line["order"] for line in game.report("Ash")["lines"]] == ["Give 3 to Birch", "Give 1 to Cedar"]
    assert game.amounts("Ash", 2) == [3, 1]
    game.settings(schedule={"absent_weeks": 0})
    assert "Warnings" not in game.do("check")


def test_a_carried_line_that_was_edited_is_not_doubled(game):
    game.orders("Cedar", give(5, "Birch", Repeat="Yes", Cy="Yes", Di="Yes"))
    game.run()
    game.retype("Cedar", "Orders week 2", {"Amount": 5}, Amount=7)
    game.retype("Cedar", "Orders week 1", {"Amount": 5}, Ed="Yes")
    game.do("undo", "--week", 1)
    game.run("--accept-changes")
    assert game.amounts("Cedar", 2) == [7]


def test_the_following_week_keeps_the_voters_that_it_opened_with(game):
    game.run()
    game.orders("Ash", give(5, "Birch"))
    game.gm(People=[person("Al", "Ash")])
    game.do("undo", "--week", 1)
    game.run()
    assert "the change starts next week" in game.run()
    assert game.report("Ash")["lines"][0]["status"] == "done"


def test_it_follows_a_workbook_that_has_moved(game):
    game.run()
    moved = game.book("Ash").rename(game.root / "moved.xlsx")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "moved.xlsx"}])
    game.do("check")
    game.do("undo", "--week", 1)
    assert not game.book("Ash").exists()
    assert "week is closed" not in game.cells(moved, "Orders week 1")

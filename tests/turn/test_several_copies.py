"""Which of several replies speaks, and that an old one is not taken for new."""

import pytest

from tests.support.game import editing, give, headers, reply

FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 1}
YES = {"Cy": "Yes", "Di": "Yes"}


def test_big_spend_taken_back_in_the_newest_copy_is_not_overwritten(game):
    game.gm(Scenes=[FORD | {"Merchant": "Nico"}])
    game.do("check")
    first = reply(game, "Birch", "1.xlsx")
    game.coins(first, {"Scene": "Ford", "Merchant": "Nico", "Big spend": "Yes"})
    game.orders(first, give(1, "Ash"))
    second = reply(game, first, "2.xlsx")
    game.coins(second, {"Scene": "Ford", "Merchant": "Nico", "Big spend": "No"})
    game.do("run")
    assert game.rows("Birch", "Scenes week 1")[0]["Big spend"] == "No"
    assert game.report("Birch")["coins"] == []


def test_a_coin_cleared_in_the_mailed_copy_is_not_played(game):
    game.gm(Scenes=[FORD])
    game.do("check")
    game.coins("Ash", {"Scene": "Ford", "Merchant": "Mara", "Coin": 10})
    game.do("check", "--notify")
    game.coins(reply(game, "Ash", "2.xlsx"), {"Scene": "Ford", "Merchant": "Mara", "Coin": None})
    game.do("run", "--week", 1)
    assert "Coin" not in game.rows("Ash", "Scenes week 1")[0]


def test_an_untouched_copy_that_comes_late_is_no_late_edit(game):
    game.orders("Ash", give(5, "Birch", Repeat="Yes"))
    game.do("run")
    mailed = game.book("Ash").read_bytes()
    game.retype("Ash", "Orders week 2", {"Amount": 5}, Amount=6)
    game.do("run")
    reply(game, "Ash", "re.xlsx", mailed)
    assert "too late" not in game.do("check")


def test_an_untouched_notice_attachment_does_not_outrank_home(game):
    game.orders("Cedar", give(5, "Ash", Cy="Yes"))
    game.do("check", "--notify")
    mailed = game.book("Cedar").read_bytes()
    game.orders("Cedar", give(7, "Birch", **YES))
    reply(game, "Cedar", "ed.xlsx", mailed)  # Ed's reply has the attachment just as it was sent
    game.do("run")
    assert game.wealth()["Cedar"] == "41.00"


def test_a_reply_sent_twice_is_no_late_vote(game):
    game.orders("Cedar", give(5, "Ash", Cy="Yes"))
    di, ed = reply(game, "Cedar", "di.xlsx"), reply(game, "Cedar", "ed.xlsx")
    game.retype(di, "Orders week 1", {"Amount": 5}, Di="Yes")
    game.retype(ed, "Orders week 1", {"Amount": 5}, Ed="No")
    sent = ed.read_bytes()
    game.do("check")
    game.do("run")
    reply(game, "Cedar", "ed-again.xlsx", sent)
    assert "too late" not in game.do("check")


def test_an_own_tab_in_a_late_reply_survives(game):
    mailed = game.book("Ash").read_bytes()
    game.run()
    with editing(reply(game, "Ash", "1.xlsx", mailed)) as book:
        book.create_sheet("Mine")["A1"] = "plans"
    game.run()
    assert "plans" in game.cells("Ash")


def test_a_line_typed_at_home_is_not_erased_by_a_newer_reply(game):
    mailed = game.book("Cedar").read_bytes()
    game.orders("Cedar", give(7, "Birch", **YES))
    game.orders(reply(game, "Cedar", "ed.xlsx", mailed), give(1, "Ash", Ed="Yes"))
    game.do("run")
    assert game.played("Cedar") == [("Give 7 to Birch", "done"), ("Give 1 to Ash", "outvoted")]


def test_sorting_identical_lines_does_not_double_the_votes(game):
    game.orders("Cedar", give(5, "Ash", **YES), give(5, "Ash", Cy="Yes"))
    ed = reply(game, "Cedar", "ed.xlsx")
    with editing(ed) as book:
        sheet = book["Orders week 1"]
        at = headers(sheet)[1]["Di"]
        sheet.cell(4, at).value, sheet.cell(5, at).value = None, "Yes"
    game.do("run")
    assert game.wealth()["Cedar"] == "43.00"


@pytest.mark.parametrize("checked", [False, True])
def test_a_check_does_not_turn_a_blank_into_a_vote(game, checked):
    weekly = game.book("Cedar").read_bytes()
    game.orders("Cedar", give(5, "Ash", Cy="Yes"))
    game.retype(reply(game, "Cedar", "di.xlsx"), "Orders week 1", {"Amount": 5}, Di="Yes")
    game.orders(reply(game, "Cedar", "ed.xlsx", weekly), give(1, "Birch", Ed="Yes"))
    if checked:
        game.do("check")
    game.do("run")
    assert game.wealth()["Cedar"] == "43.00"


def test_a_second_check_writes_nothing_after_replies_that_disagree(game):
    game.orders("Cedar", give(5, "Ash", Repeat="Yes", **YES))
    game.do("run")
    game.retype(reply(game, "Cedar", "di.xlsx"), "Orders week 2", {"Amount": 5}, Di="No")
    with editing(reply(game, "Cedar", "ed.xlsx")) as book:
        book["Orders week 2"].delete_rows(4)
    game.do("check")
    assert "up to date" not in game.do("check")

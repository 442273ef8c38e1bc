"""The GM runs, undoes and pauses a week by mail, or lets it run once everyone is ready."""

from tests.support.replies import text_of

WEALTH = {"Week": 1, "Entry": "Wealth", "Faction": "Birch", "Amount": -5, "Reason": "Your sheds burned."}


def test_a_run_before_the_deadline_and_an_undo_need_a_confirm(table):
    assert table.says("gm", "run").passes() == ["gm"] and table.game.week == 1
    table.taps("gm", "Confirm").passes()
    assert table.game.week == 2
    assert table.says("gm", "undo: I forgot the fire.\nwealth Birch -5: Your sheds burned.").passes() == ["gm"]
    assert (table.game.week, table.entries()) == (2, [])
    assert table.says("gm", "Yes, undo it").passes() == ["ann", "bo", "cy", "di", "gm"]
    assert (table.game.week, table.entries()) == (1, [WEALTH]) and "I forgot the fire." in table.last("Di")
    assert table.passes() == [] and table.nobody_got_a_mail_twice()


def test_run_answers_a_preview_and_runs_only_that_week(unattended):
    table = unattended({"approve": True})
    table.at("03-05 18:01").passes()
    preview = len(table.mails("gm")) - 1
    table.says("gm", "wealth Brich 5\n\nrun").passes()
    assert table.game.week == 1 and (table.game.root / "preview").exists()
    table.says("gm", "run", to=preview).passes()
    assert table.game.week == 2 and not (table.game.root / "preview").exists()
    table.at("03-12 18:01").says("gm", "run", to=preview).passes()
    assert table.game.week == 2


def test_a_week_that_is_due_waits_a_while_for_what_it_has_only_just_asked(table):
    table.at("03-05 17:55").says("gm", "deadline is now Sunday 18:00").at("03-05 18:01").passes()
    assert table.game.week == 1
    table.at("03-05 21:02").passes()
    assert table.game.week == 2
    table.says("gm", "deadline Saturday 09:00", to=0).passes()
    assert "PLEASE CONFIRM" in table.last("gm")


def test_changes_after_an_undo_are_shown_before_the_week_is_run_again(table):
    table.at("03-05 18:01").passes()
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    table.game.orders("Ash", {"Order": "Pass"})
    table.says("gm", "run").passes(code=1)
    assert "Ash now has: Pass" in table.last("gm") and table.game.week == 1
    table.taps("gm", "Run it anyway").passes()
    assert table.game.week == 2


def test_an_undo_its_mending_and_its_run_go_in_one_mail_and_the_receipt_is_of_that_week(table):
    table.says("gm", "wealth Ash 5").at("03-05 18:01").passes()
    table.says("gm", "wealth Birch 1\nundo").passes()
    table.says("gm", "discard\nwealth Birch 1").passes()
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    receipt = text_of(table.mails("gm")[-2])
    assert "Entry 1: wealth Ash 5\nEntry 2: wealth Birch 1 in week 2" in receipt and "waits for your “run”" in receipt
    table.says("gm", "run").passes()
    table.says("gm", "undo: A storm.\nwealth Ash -10\nrun").passes()
    table.says("gm", "confirm").passes()
    assert table.game.week == 2
    assert table.entries()[-1] == {"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": -10}
    table.says("gm", "confirm", to=-5).passes()
    assert table.game.week == 2


def test_an_undo_brings_back_no_pause_and_no_refused_draft(game):
    def gm(*words, code=0):
        return game.do("enter", "--as", "GM", *words, code=code)

    game.do("enter", "--as", "Ann", "new merchant Ines: Hardy")
    gm("pause")
    game.run()
    gm("resume", "refuse Ines")
    game.do("undo", "--week", 1)
    assert "paused" not in game.do("status")
    game.run()
    assert len(game.rows("GM", "Merchants")) == 2


def test_the_finale_can_be_spoken_after_and_undone(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").passes()
    assert table.says("gm", "announce: Thanks, all.\nwealth Ash 5").passes() == ["ann", "bo", "cy", "di", "gm", "rex"]
    assert "The game is over." in table.last("gm") and table.passes() == []
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    assert table.game.week == 1


def test_no_deadline_passes_in_a_pause(table):
    everyone = ["ann", "bo", "cy", "di", "gm"]
    assert table.says("gm", "pause").passes() == everyone and "paused" in table.last("Bo")
    assert table.at("03-04 19:00").passes() == table.at("03-20 09:00").passes() == []
    assert table.says("Bo", "buy 2 Insight").passes() == ["bo"] and "Added: buy 2 Insight" in table.last("Bo")
    assert "paused" in table.game.do("run", code=1) and "paused" in table.game.do("status")
    assert table.says("gm", "resume").passes() == everyone and "Friday 26 March" in table.last("Bo")
    assert table.says("gm", "deadline Sunday 18:00").passes() == everyone
    table.at("03-21 18:01").passes()
    assert table.game.played("Birch", 1)[0][0] == "Buy 2 Insight"


def test_a_week_runs_once_everyone_is_ready_and_nothing_is_open(unattended):
    table = unattended({"when_ready": True})
    table.says("Ann", "Ready!").says("Bo", "We are ready to lend Ash 5").says("Cy", "buy 2 Insight, ready").passes()
    for who, words in [
        ("Bo", "confirm\nready"),
        ("Di", "yes 1. What is Insight for?"),
        ("gm", "Racing."),
        ("Ann", "accept"),
    ]:
        assert table.game.week == 1
        table.says(who, words).passes()
    assert table.game.week == 2 and table.game.result()["loans"][0]["borrower"] == "Ash"
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes()
    assert table.game.week == 1


def test_a_preview_for_readiness_does_not_stand_for_that_of_the_deadline(unattended):
    table = unattended({"when_ready": True, "approve": True})
    assert "gm" in table.says("Ann", "ready").says("Bo", "ready").says("Cy", "ready").passes()
    table.says("Bo", "not ready").says("gm", "Looks good!").passes()
    assert table.at("03-05 18:01").passes() == ["gm"] and "(preview)" in table.last("gm") and table.game.week == 1

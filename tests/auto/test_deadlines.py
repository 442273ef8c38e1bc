from datetime import date, datetime

import pytest

from processor.campaign.schedule import Schedule
from processor.campaign.settings import load_settings
from tests.support.game import give
from tests.support.replies import answer, filled_in
from tests.support.unattended import LONDON


def first_deadline(schedule, when):
    return schedule.shown(schedule.first_from(datetime.fromisoformat(when).replace(tzinfo=LONDON).timestamp()))


@pytest.mark.parametrize(
    "typed", ["Friday 18:00", "friday at 6pm", "Fri 6:00 PM", " Fridays,  18.00", "every Friday 18:00"]
)
def test_a_deadline_as_people_type_it(typed):
    schedule = Schedule((typed,), "Europe/London")
    assert first_deadline(schedule, "2027-03-01") == "Friday 5 March 2027, 18:00 GMT (Europe/London)"


def test_several_turns_a_week_and_hours_that_the_clocks_skip():
    twice = Schedule(("Sunday 01:30", "Tues 12am"), "Europe/London")
    assert first_deadline(twice, "2027-03-22").startswith("Tuesday 23 March 2027, 00:00 GMT")
    assert first_deadline(twice, "2027-03-24").startswith("Sunday 28 March 2027, 02:30 BST")
    assert "18:00 UTC+0545" in first_deadline(Schedule(("Friday 18:00",), "Asia/Kathmandu"), "2027-03-01")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('deadline = "Friday"', "is not a day and a time"),
        ('deadline = "Friday 6"', "is not clear"),
        ('deadline = ["Monday 9:00", "Friday 24:00"]', "no such time"),
        ('timezone = "london"', "Did you mean Europe/London?"),
        ('timezone = "../etc"', "is not a time zone"),
        ('holidays = ["Easter"]', "a date like 2027-04-02"),
        ("bidding_hours = 3", "It belongs under [rules]"),
    ],
)
def test_a_mistake_in_the_schedule_says_what_would_do(tmp_path, line, message):
    (tmp_path / "campaign.toml").write_text(f"[schedule]\n{line}")
    (problem,) = load_settings(tmp_path)[1]
    assert message in problem.text


def test_a_plain_run_waits_for_the_deadline_and_the_next_week_has_a_day_at_least(table):
    table.game.orders("Ash", give(1, "Birch"))
    assert "not until Friday 5 March 2027" in table.game.do("run", code=1)
    table.at("03-04 18:01").game.do("run", "--week", 1)
    assert "Friday 12 March 2027" in table.game.cells("Ash", "Orders week 2")
    assert "Friday 12 March 2027" in table.game.text("newsletter.html")


def test_moving_it_tells_the_players_once_and_lets_late_mail_count(unattended):
    table = unattended({"approve": True})
    table.at("03-05 19:00").says("Ann", "give 5 to Birch")
    assert table.passes() == ["ann", "gm"]
    assert "came after the deadline" in table.last("Ann") and "Give 5" not in table.last("gm")
    assert "waits for you" in table.last("gm") and table.passes() == []
    assert "That time has passed" in table.game.do("deadline", "2027-03-05 18:30", code=1)
    assert "no such date" in table.game.do("deadline", "2027-02-30 18:30", code=1)
    table.game.do("deadline", "2027-03-07 12:00")
    assert "now due by Sunday 7 March 2027, 12:00 GMT" in table.last("Bo")
    assert "Sunday 7 March" in table.game.cells("Birch", "Orders week 1")
    assert table.passes() == []
    assert (table.at("03-07 12:00").passes(), table.game.week) == (["gm"], 1)
    table.game.do("run")
    assert table.game.played("Ash") == [("Give 5 to Birch", "done")]
    assert "Friday 12 March" in table.last("Bo")


def test_a_late_workbook_is_kept_and_reported(table):
    table.at("03-05 18:05").says("Ann", files={"ash.xlsx": filled_in(table.game, "Ann", give(5, "Birch"))})
    table.at("03-06 09:00").passes()
    assert table.game.played("Ash") == []
    assert "Give 5 to Birch. This reached the week 1 tab too late" in table.last("Ann")


def test_grace_is_for_a_silent_faction_alone_however_long_the_laptop_sleeps(unattended):
    table = unattended({"grace_hours": 2})
    table.at("03-05 17:00").says("Ann", "give 1 to Birch")
    table.at("03-05 19:00").says("Ann", "give 2 to Cedar").says("Bo", "give 3 to Ash")
    table.at("03-05 20:01").says("Cy", "rumour: too late")
    table.at("03-06 09:00").passes()
    assert [len(table.game.played(name)) for name in ("Ash", "Birch", "Cedar")] == [1, 1, 0]


def test_a_new_schedule_never_finds_a_week_overdue(game, wait):
    wait(days=30)
    game.settings(deadline="whenever", schedule={"deadline": "Friday 18:00", "timezone": "UTC"})
    game.do("auto", "--once")
    assert game.week == 1 and "are now due by Friday" in game.told("Ann")


def test_only_a_holiday_on_the_day_moves_the_open_week(unattended):
    table = unattended({"remind_hours": 0})
    table.at("03-05 17:00").game.settings(schedule={"holidays": [date(2027, 4, 2)]})
    assert table.passes() == []
    table.game.settings(schedule={"holidays": [date(2027, 3, 5)]})
    assert table.at("03-05 18:00").passes() == ["ann", "bo", "cy", "di"]
    assert table.game.week == 1 and "now due by Friday 12 March" in table.last("Di")


def test_the_reminder_goes_to_those_from_whom_something_is_wanted(table):
    table.game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    table.says("Ann", "pass").says("Bo", "pass").says("Cy", "give 1 to Ash").passes()
    status = table.game.do("status")
    assert "Ash: a coin for Ford" in status and "Cedar: Di's vote on line 1" in status and "Birch:" not in status
    assert "due Friday 5 March 2027, 18:00 GMT" in status and "last pass was 0 minutes ago" in status
    assert table.at("03-04 19:00").passes() == ["ann", "di"]
    assert "a reminder" in table.last("Di") and "your vote on line 1" in table.last("Di")


def test_with_no_schedule_a_pass_answers_but_neither_reminds_nor_runs(game):
    answer(game, "Ann", "give 5 to Birch")
    game.do("auto", "--once")
    assert (game.week, len(game.mails("notices"))) == (1, 1)


def test_a_deadline_that_was_moved_outlasts_an_undo_of_the_week_before(table):
    table.at("03-05 18:00").passes()
    table.game.do("deadline", "2027-03-20 18:00")
    table.game.do("undo", "--week", 1)
    table.game.do("run")
    table.at("03-12 18:00").passes()
    assert table.game.week == 2 and "Saturday 20 March" in table.last("Ann")


def test_a_change_of_schedule_brings_no_deadline_closer_than_a_day(unattended):
    table = unattended({"holidays": [date(2027, 3, 5)], "remind_hours": 0})
    table.at("03-10 17:55").game.settings(schedule={"deadline": ["Wednesday 18:00", "Saturday 18:00"]})
    table.at("03-10 17:55").passes()
    assert "now due by Saturday 13 March" in table.last("Ann")
    table.game.settings(schedule={"holidays": []})
    assert (table.at("03-13 17:50").passes(), table.game.week) == ([], 1)


def test_a_faction_in_grace_is_told_when_that_ends_and_the_others_that_they_are_too_late(unattended):
    table = unattended({"grace_hours": 2})
    table.says("Ann", "pass").at("03-05 18:30").says("Ann", "give 1 to Birch").passes()
    assert "open until Friday 5 March 2027, 20:00" in table.last("Bo")
    assert "closed on Friday 5 March 2027, 18:00" in table.last("Ann")


def test_playing_on_after_the_finale_is_news_to_the_players(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:00").passes()
    table.game.settings(last_week=2)
    assert table.at("03-20 09:00").passes() == ["ann", "bo", "cy", "di"]
    assert "week 2 are now due by Friday 26 March" in table.last("Ann")


def test_mail_that_is_late_for_the_finale_is_told_of_in_the_last_report(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").says("Ann", "give 1 to Birch").at("03-05 18:05").passes()
    assert "came after the deadline" in table.last("Ann")

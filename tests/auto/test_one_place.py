"""An old copy of the campaign, or a clock that is far out, plays nothing."""

import pytest

from tests.support.game import give


def test_an_old_database_stops_passes_until_it_is_restored(table):
    database = table.game.root / "campaign.db"
    old = database.read_bytes()
    table.says("Ann", "give 5 to Birch").passes()
    database.write_bytes(old)
    assert (table.at("03-05 18:00").passes(code=1), table.passes(code=1)) == (["gm"], [])
    assert "older than this folder's journal" in table.last("gm") and table.game.week == 1
    table.game.do("restore")
    table.passes()
    assert table.game.played("Ash") == [("Give 5 to Birch", "done")] and table.nobody_got_a_mail_twice()


@pytest.fixture
def left_behind(table, tmp_path):
    """The table's folder is a copy from before week 1 was played elsewhere."""
    copy = table.game.clone(tmp_path / "copy")
    table.says("Ann", "give 5 to Birch").passes()
    table.at("03-05 18:00").passes()
    table.game = copy
    return table.at("03-06 09:00")


@pytest.mark.parametrize("sign", ["the GM's report", "a reply"])
def test_a_copy_stops_at_a_sign_of_a_later_one(left_behind, sign):
    table = left_behind
    if sign == "a reply":
        table.says("Bo", "pass")
    else:
        table.receives(table.mails("gm")[-1])
    assert (table.passes(code=1), table.passes(code=1)) == (["gm"], [])
    assert "old copy" in table.last("gm") and "--play-here" in table.game.run(code=1)
    assert table.game.week == 1


def test_the_gm_can_say_that_this_is_the_copy_to_play(left_behind):
    table = left_behind
    table.receives(table.mails("gm")[-1])
    table.passes(code=1)
    table.game.do("check", "--play-here")
    table.passes()
    assert table.game.played("Ash") == [("Give 5 to Birch", "done")]
    table.at("03-12 18:00").passes()
    assert table.game.week == 3


@pytest.mark.parametrize("wrong", ["11-01 09:00", "01-01 09:00"])
def test_a_clock_that_leaps_stops_passes_until_it_is_put_right(table, wrong):
    table.game.orders("Ash", give(5, "Birch"))
    assert (table.at(wrong).passes(code=1), table.passes(code=1)) == (["gm"], [])
    assert f"clock says 2027-{wrong[:5]}" in table.last("gm") and table.game.week == 1
    table.at("03-01 10:00").passes()
    table.at("03-05 18:00").passes()
    assert table.game.played("Ash") == [("Give 5 to Birch", "done")]


@pytest.mark.parametrize(("month", "due"), [("11", "Friday 5 November"), ("02", "Friday 5 February")])
def test_a_clock_that_keeps_steady_for_a_day_is_believed_and_the_week_starts_again(table, month, due):
    table.at(f"{month}-01 09:00").passes(code=1)
    assert table.at(f"{month}-02 08:59").passes(code=1) == []
    assert (table.at(f"{month}-02 09:00").passes(), table.passes()) == (["ann", "bo", "cy", "di"], [])
    assert f"now due by {due}" in table.last("Ann") and table.game.week == 1
    table.at(f"{month}-05 18:00").passes()
    assert table.game.week == 2


def test_a_month_asleep_is_no_leap_and_plays_one_week(table):
    table.at("04-05 09:00").passes()
    assert (table.passes(), table.game.week) == ([], 2)

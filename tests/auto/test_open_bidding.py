import pytest

from tests.support.game import buy
from tests.support.replies import answer

IDA = {"Order": "Hire for matches", "Item": "Brass Ida"}


def good_rolls(week):
    return [
        {"Week": week, "Owner": owner, "Roll": label, "Result": 19}
        for owner in ("Ash", "Birch")
        for label in ("buy Military", "hire champion")
    ]


@pytest.fixture
def game(game):
    game.settings(rules={"open_bidding": True})
    game.gm(Rolls=good_rolls(1) + good_rolls(2))
    return game


def hired(game, what="mercenaries"):
    return [game.result()["factions"][name][what] for name in ("Ash", "Birch")]


def test_a_hire_that_nobody_was_told_of_is_announced_by_the_run_and_played_at_the_next(game):
    answer(game, "Ann", "buy 2 Military at 7\nbuy 1 Insight")
    game.run()
    assert (hired(game), game.played("Ash")[0][1]) == ([0, 0], "put off")
    assert "Ash moved to hire 2 mercenaries" in game.told("Bo", "week-001")
    answer(game, "Ann", "buy 2 Military at 8")
    answer(game, "Bo", "outbid 1 at 9")
    game.run()
    assert (hired(game), len(game.played("Ash"))) == ([1, 1], 1)
    game.run()
    assert game.played("Ash") == []
    game.do("verify")


def test_notice_covers_as_many_as_were_told_at_any_price(game):
    game.orders("Ash", buy("Military", 2, Price=1))
    game.do("check")
    assert "Ash moved to hire 2 mercenaries" in game.cells("Birch", "Post")
    game.retype("Ash", "Orders week 1", {"Order": "Buy"}, Price=9)
    game.orders("Ash", buy("Military", 1))
    game.run()
    assert (hired(game), [status for _, status in game.played("Ash")]) == ([2, 0], ["done", "put off"])


def test_a_line_without_its_votes_is_not_announced(game):
    answer(game, "Cy", "buy 2 Military")
    game.do("check", "--notify")
    assert "moved to hire" not in game.told("Bo")
    answer(game, "Di", "yes 1")
    game.do("check", "--notify")
    assert "Cedar moved to hire" in game.told("Bo")


def test_a_bid_for_a_champion_who_is_announced_needs_no_notice(game):
    game.orders("Ash", IDA | {"Price": 11})
    game.do("check", "--notify")
    game.orders("Birch", IDA | {"Price": 15})
    game.run()
    assert hired(game, "champion") == [None, "Brass Ida"]


def test_a_standing_hire_is_played_every_week_once_it_is_announced(game):
    game.orders("Ash", buy("Military", 1, Repeat="Yes"))
    game.do("check")
    game.run()
    game.run()
    assert hired(game) == [2, 0]


def test_a_hire_too_close_to_the_deadline_waits_a_week_with_its_answers(unattended):
    table = unattended(rules={"open_bidding": True})
    game = table.game
    game.gm(Rolls=good_rolls(2))
    table.at("03-04 18:01").says("Ann", "buy 1 Military at 7\nhire Brass Ida for matches at 11").passes()
    assert "waits for next week" in table.last("Ann") and "it is played next week" in table.last("Bo")
    table.says("Bo", "outbid 1 at 9\nhire Brass Ida for matches at 15").passes()
    table.at("03-08 09:00").passes()
    assert hired(game) == [0, 0] and "Birch moved" not in table.last("Ann")
    table.at("03-12 18:00").passes()
    assert (hired(game), hired(game, "champion")) == ([0, 1], [None, "Brass Ida"])


def test_notice_runs_from_when_the_mail_could_go(unattended):
    table = unattended(rules={"open_bidding": True})
    table.game.orders("Ash", buy("Military", 1))
    table.game.do("check")
    with table.servers.outage():
        table.at("03-02 09:00").passes(code=1)
    table.at("03-05 09:00").passes()
    table.at("03-05 18:00").passes()
    assert table.game.played("Ash") == [("Buy 1 Military", "put off")]


def test_the_gm_can_shorten_the_notice(unattended):
    table = unattended(rules={"open_bidding": True, "bidding_hours": 2})
    table.at("03-05 16:00").says("Ann", "buy 1 Military").passes()
    table.at("03-05 16:01").says("Bo", "buy 1 Military").passes()
    table.at("03-05 18:00").passes()
    assert [table.game.played(name)[0][1] == "put off" for name in ("Ash", "Birch")] == [False, True]


def test_rivals_are_told_which_part_of_a_hire_comes_too_late(unattended):
    table = unattended(rules={"open_bidding": True})
    for when, count in (("03-02 09:00", 2), ("03-05 10:00", 1)):
        table.game.orders("Ash", buy("Military", count))
        table.at(when).passes()
    assert "hire 2 mercenaries. To bid" in table.last("Bo") and "hire 1 mercenary. That came too" in table.last("Bo")

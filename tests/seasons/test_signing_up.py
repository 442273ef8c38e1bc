import pytest

from tests.support.game import STATS, Game, cli, faction
from tests.support.replies import SHAPES, answer, text_of, written

EVEN = dict.fromkeys(STATS, 10)


@pytest.fixture
def table(inviting):
    return inviting("Ann", "Bo", "Cy")


def factions(table):
    return {row.pop("Faction"): row for row in table.game.rows("GM", "Factions")}


def test_five_friends_each_join_in_one_reply_and_week_1_opens(inviting):
    friends = ("Ann", "Bo", "Cy", "Di", "Ed")
    table = inviting(*friends)
    for who, shape in zip(friends, list(SHAPES.values())[::2], strict=False):
        assert not table.game.book("House Ann").exists()
        invitation = table.mails(who)[-1]
        words = f"join House {who}" + (": Commerce 13, Insight 8" if who == "Ann" else "")
        table.says(who, **shape(words, invitation)).passes()
    assert factions(table)["House Ann"] == EVEN | {"Commerce": 13, "Insight": 8, "Military": 9}
    assert [row["Name"] for row in table.game.rows("GM", "People")] == list(friends)
    assert all(f"welcome, House {who}" in table.last(who) for who in friends) and table.passes() == []
    table.says("Bo", "buy 2 Insight").at("03-05 18:01").passes()
    assert table.game.played("House Bo", 1)[0][0] == "Buy 2 Insight"


def test_a_join_that_will_not_do_is_answered_with_one_that_would(table):
    table.says("Ann", "join Salt Kings: Commerce 20, Insight 13, Politics 13, Military 13").passes()
    assert "This would do: join Salt Kings: Commerce 12, Insight 12, Politics 11, Military 11" in table.last("Ann")
    assert factions(table) == {}
    table.taps("Ann", "Confirm").says("Bo", "join salt kings: Insight 9").says("Cy", "join GM").passes()
    assert "This would do: join New salt kings: Insight 9" in table.last("Bo") and "cannot be" in table.last("Cy")
    chosen = factions(table)["Salt Kings"]
    table.says("Ann", "join Sea Wolves").passes()
    assert factions(table) == {"Sea Wolves": chosen} and len(table.game.rows("GM", "People")) == 1


def test_to_join_a_faction_that_exists_waits_for_the_gm(table):
    table.says("Ann", "join Salt Kings").says("Bo", "join the Salt Kings").says("Cy", "No thanks!").passes()
    assert "Bo (bo@example.org) asks to join Salt Kings" in table.last("gm")
    assert "Yet to join" in table.game.do("status")
    assert table.says("gm", "refuse Bo: Make your own.").passes() == ["bo", "gm"]
    assert "Make your own." in table.last("Bo")
    table.says("Bo", "join Salt Kings").passes()
    table.taps("gm", "Approve").passes()
    assert "welcome, Salt Kings" in table.last("Bo") and len(table.mails("Cy")) == 2


def test_a_stranger_is_never_answered_even_with_an_invitation(table):
    table.receives(written("Zed", "The Bourse", "join Pirates"))
    assert table.passes() == []
    table.says("Ann", "join Pirates", sender="Zed")
    assert table.passes() == ["ann"] and "came from zed@example.org" in table.last("Ann") and factions(table) == {}
    table.says("Ann", "confirm", sender="Zed")
    assert table.passes() == [] and factions(table) == {}


def test_an_invitees_question_is_answered_by_the_gm(table):
    assert table.says("Ann", "How long does it take?").passes() == ["ann", "gm"]
    assert table.says("gm", "Five minutes a week.").passes() == ["ann", "gm"] and "Five minutes" in table.last("Ann")


def test_the_gm_starts_without_the_rest_and_a_latecomer_is_told_the_story(table):
    assert "waits for those whom you have invited" in table.game.do("run", code=1)
    table.says("gm", "start").passes()
    assert "Nobody has joined yet" in table.last("gm")
    table.says("Ann", "join Salt Kings").says("gm", "start").passes()
    table.at("03-05 18:01").passes()
    assert table.says("gm", "invite Di <di@example.org>").passes() == ["di", "gm"]
    table.says("Di", "join Late Comers").says("Bo", "join Slow Coaches").passes()
    for who in ("Di", "Bo"):
        welcome = text_of(next(mail for mail in table.mails(who) if "welcome" in mail["Subject"]))
        assert "THE STORY SO FAR\nWeek 1: " in welcome and "Salt Kings: Renown 0" in welcome
    assert table.says("Di", "Please stop mailing me").passes() == ["gm"]
    assert table.says("Di", "join Back Again", to=0).passes() == []


def test_it_works_by_hand_too(tmp_path):
    cli("new", tmp_path, "--merchants-only")
    game = Game(tmp_path)
    assert "Nobody was invited" in game.do("invite", "Ann", code=1) and not (tmp_path / "campaign.db").exists()
    game.do("invite", "Ann <ann@example.org>", "bo@example.org")
    answer(game, "Ann", "join Salt Kings")
    assert "Salt Kings: Ann" in game.do("check")
    assert "Week 1 of The Bourse is open" in game.do("start") and game.book("Salt Kings").exists()


def test_one_pass_opens_week_1(tmp_path):
    game = Game.new(tmp_path, [faction("Ash")], start=False)
    game.do("auto", "--once")
    assert game.book("Ash").exists()


def test_two_joins_in_one_pass_leave_one_faction(table):
    table.says("Ann", "join Salt Kings").says("Ann", "join Sea Wolves").says("Ann", "Insight 12")
    table.says("Bo", "join Tin Men").says("Bo", "leave").passes()
    assert {name: row["Insight"] for name, row in factions(table).items()} == {"Sea Wolves": 12}
    assert [row["Faction"] for row in table.game.rows("GM", "People")] == ["Sea Wolves"]


def test_a_new_name_reaches_all_that_named_the_old_one(table):
    table.says("Ann", "join Salt Kings").says("Bo", "join Salt Kings").passes()
    table.game.gm(Merchants=[{"Merchant": "Odo", "Faction": "salt kings"}])
    table.says("Ann", "join Sea Wolves").passes()
    assert table.game.rows("GM", "Merchants")[-1]["Faction"] == "Sea Wolves"
    assert "Bo (bo@example.org) asks to join Sea Wolves" in table.last("gm")


def test_a_confirm_is_for_the_mail_that_it_answers(table):
    table.says("Ann", "join Salt Kings?").passes()
    table.says("Ann", "join Pirates", to=0, sender="Zed")
    table.passes()
    table.says("Ann", "confirm", to=1).passes()
    assert list(factions(table)) == ["Salt Kings"]


def test_one_who_has_joined_drops_out_only_in_so_many_words(table):
    table.says("Ann", "join Salt Kings").passes()
    table.says("Ann", "No thanks").says("Bo", "join Ann's faction").says("Cy", "join The Bourse").passes()
    assert list(factions(table)) == ["Salt Kings"] and "reply “leave”" in table.last("Ann")
    assert "Did you mean Salt Kings?" in table.last("Bo") and "To play, reply" in table.last("Cy")


def test_the_gm_hears_once_of_a_slow_start(table):
    table.says("Ann", "join Salt Kings").passes()
    assert table.at("03-04 10:00").passes() == ["gm"] and "waits for Bo and Cy" in table.last("gm")
    assert table.at("03-05 10:00").passes() == []
    assert "ann" in table.says("gm", "start").passes()


def test_a_row_that_makes_a_mistake_is_written_so_that_it_can_be_mended(table):
    older = (table.game.root / "gm.xlsx").read_bytes()
    table.says("Ann", "join Salt Kings").passes()
    (table.game.root / "gm.xlsx").write_bytes(older)
    table.game.gm(Factions=[faction("Salt Kings")])
    for _ in range(2):
        table.passes(code=1)
    assert [row["Faction"] for row in table.game.rows("GM", "Factions")] == ["Salt Kings"] * 2


def test_a_founder_may_change_a_faction_that_a_friend_is_in_but_takes_it_from_nobody(table):
    table.says("Ann", "join Owls").says("Bo", "join Ann's team").passes()
    table.says("Bo", "confirm").passes()
    table.taps("gm", "Approve").passes()
    table.says("Ann", "join Owls: Military 13").says("Ann", "leave").passes()
    assert factions(table)["Owls"]["Military"] == 13
    assert [(row["Name"], row["Faction"]) for row in table.game.rows("GM", "People")] == [("Bo", "Owls")]


def test_asking_to_join_a_faction_with_a_friend_founds_no_new_one(table):
    table.says("Ann", "join Salt Kings").says("Bo", "hi, can I join Salt Kings with Ann?").passes()
    table.says("Bo", "confirm").passes()
    assert list(factions(table)) == ["Salt Kings"] and "asks to join Salt Kings" in table.last("gm")


def test_nobody_who_has_joined_or_asked_to_is_told_that_they_have_not(table):
    table.says("Ann", "join Ash").says("Bo", "join Ash").passes()
    table.says("Ann", "join Birch with Gus").says("Bo", "confirm").passes()
    assert list(factions(table)) == ["Ash"] and "up to the GM" in table.last("Bo")
    assert "not joined" not in (table.last("Ann") + table.last("Bo")).lower()

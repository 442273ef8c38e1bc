"""A code or a workbook that comes from an address which is not its owner's."""

import pytest

from tests.support.game import give
from tests.support.replies import answer, filled_in, last_mail, mails_to, notify, text_of


def workbook(game, who, *rows):
    return {"orders.xlsx": filled_in(game, who, *rows)}


def test_a_rival_who_mails_your_workbook_gives_none_of_your_orders(game):
    own, forged = (workbook(game, "Ann", give(amount, "Birch")) for amount in (2, 35))
    answer(game, "Ann", files=own)
    notify(game)
    answer(game, "Bo", files=forged)
    assert "came from Bo, of Birch" in notify(game) and "which is not theirs" in game.told("Bo")
    game.run()
    assert (game.played("Ash"), game.played("Birch")) == ([("Give 2 to Birch", "done")], [])


@pytest.mark.parametrize("confirmed_by", ["Ann", "Office"])
def test_another_address_is_asked_about_once(game, confirmed_by):
    answer(game, "Ann", "give 9 to Birch", sender="Office")
    notify(game)
    assert "office@example.org" in text_of(last_mail(game, "Ann"))
    assert game.amounts("Ash", 1) == [] and not mails_to(game, "Office")
    answer(game, "Ann", "confirm", sender=confirmed_by)
    notify(game)
    assert game.amounts("Ash", 1) == [9]
    answer(game, "Ann", "give 1 to Cedar", sender="Office")
    game.run()
    assert game.played("Ash") == [("Give 9 to Birch", "done"), ("Give 1 to Cedar", "done")]


def test_a_stranger_cannot_confirm_with_the_code_that_they_came_by(game):
    forwarded = last_mail(game, "Ann")
    for text in ("give 9 to Birch", "confirm"):
        answer(game, "Ann", text, to=forwarded, sender="Friend")
        notify(game)
    game.run()
    assert game.played("Ash") == []


def test_what_is_discarded_cannot_be_confirmed_and_its_address_stays_unknown(game):
    for sender, text in (("Friend", "give 9 to Birch"), ("Ann", "discard"), ("Ann", "confirm")):
        answer(game, "Ann", text, sender=sender)
        notify(game)
    answer(game, "Ann", "give 1 to Cedar", sender="Friend")
    game.run()
    assert game.played("Ash") == []


def test_a_held_workbook_counts_once_it_is_confirmed(game):
    answer(game, "Ann", sender="Office", files=workbook(game, "Ann", give(7, "Birch")))
    notify(game)
    asked = text_of(last_mail(game, "Ann"))
    assert "orders.xlsx" in asked and "Give 7 to Birch" in asked and game.amounts("Ash", 1) == []
    answer(game, "Ann", "confirm")
    game.run()
    assert game.played("Ash") == [("Give 7 to Birch", "done")]


@pytest.mark.parametrize("sender", ["Di", "GM"])
def test_a_colleagues_address_or_the_gms_is_held_every_time(game, sender):
    answer(game, "Cy", "give 9 to Birch", sender=sender)
    notify(game)
    assert f"{sender.lower()}@example.org" in text_of(last_mail(game, "Cy")) and game.amounts("Cedar", 1) == []
    answer(game, "Cy", "confirm")
    notify(game)
    answer(game, "Cy", "give 1 to Ash", sender=sender)
    notify(game)
    assert "give 1 to ash" in text_of(last_mail(game, "Cy")).lower() and game.amounts("Cedar", 1) == [9]


def test_a_held_mails_words_and_its_workbook_both_count_once_it_is_confirmed(game):
    answer(game, "Ann", "give 5 to Cedar", sender="ann.at.work", files=workbook(game, "Ann", give(4, "Birch")))
    notify(game)
    answer(game, "Ann", "confirm")
    game.run()
    assert sorted(game.played("Ash")) == [("Give 4 to Birch", "done"), ("Give 5 to Cedar", "done")]


def test_a_robot_at_another_address_is_soon_not_asked_about(game):
    for number in range(23):
        answer(game, "Ann", f"give {number + 1} to Birch", sender="tickets")
        notify(game)
    assert sum("did you send this?" in mail["Subject"] for mail in game.mails("notices")) == 20


def test_a_new_address_counts_though_the_gm_has_a_typo_elsewhere(game):
    game.gm(Factions=[{"Faction": "Birch", "Insight": "1o"}])
    game.retype("GM", "People", {"Name": "Ann"}, Email="anew@example.org")
    answer(game, "Ann", "give 1 to Birch", sender="anew")
    game.do("check", "--notify", code=1)
    assert "Added: give 1 to Birch" in text_of(last_mail(game, "anew"))


def test_a_reply_that_nobody_can_be_asked_about_counts_once_its_sender_is_listed(game):
    answer(game, "Bo", "give 2 to Cedar")
    game.retype("GM", "People", {"Name": "Bo"}, Email=None)
    assert "add their address" in game.do("check")
    game.retype("GM", "People", {"Name": "Bo"}, Email="bo@example.org")
    game.run()
    assert game.played("Birch") == [("Give 2 to Cedar", "done")]

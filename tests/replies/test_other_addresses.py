"""A code or a workbook that comes from an address which is not its owner's."""

import pytest

from tests.support.game import give
from tests.support.replies import answer, last_mail, mails_to, text_of


def notify(game):
    return game.do("check", "--notify")


def workbook(game, who, *rows):
    path = game.sends(who, *rows)
    files = {"orders.xlsx": path.read_bytes()}
    path.unlink()
    return files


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
    game.settings(mail={"sender": "gm@example.org"})
    answer(game, "Cy", "give 9 to Birch", sender=sender)
    notify(game)
    assert f"{sender.lower()}@example.org" in text_of(last_mail(game, "Cy")) and game.amounts("Cedar", 1) == []
    answer(game, "Cy", "confirm")
    notify(game)
    answer(game, "Cy", "give 1 to Ash", sender=sender)
    notify(game)
    assert "give 1 to ash" in text_of(last_mail(game, "Cy")).lower() and game.amounts("Cedar", 1) == [9]

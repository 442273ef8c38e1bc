"""Mail whose odd parts get past the guard, and mail that holds several things at once."""

from processor.intake import mails
from tests.support.game import give
from tests.support.replies import answer, last_mail, post, text_of


def test_a_held_mails_words_and_its_workbook_both_count_once_it_is_confirmed(game):
    path = game.sends("Ann", give(4, "Birch"))
    answer(game, "Ann", "give 5 to Cedar", sender="ann.at.work", files={"ash.xlsx": path.read_bytes()})
    path.unlink()
    game.do("check", "--notify")
    answer(game, "Ann", "confirm")
    game.run()
    assert sorted(game.played("Ash")) == [("Give 4 to Birch", "done"), ("Give 5 to Cedar", "done")]


def test_half_a_character_in_a_header_or_in_the_text_stops_nothing(game):
    subject, half = last_mail(game, "Ann")["Subject"], "=?utf-7?Q?+2AA-?="
    post(game, f"From: {half}@example.org\nSubject: Re: {subject} {half}\n\ngive 1 to Birch".encode())
    post(game, f"Subject: Re: {subject}\n\ngive 2 to Birch".encode())
    head = f"From: ann@example.org\nSubject: Re: {subject}\nContent-Type: text/plain; charset=utf-7"
    post(game, f"{head}\n\ngive 3 to Birch +2AA-".encode())
    game.run()
    assert game.played("Ash") == [("Give 3 to Birch", "done")]


def test_a_fault_of_bourses_own_in_one_mail_reaches_no_other(game, monkeypatch):
    take_words = mails.IncomingMail._take_words
    monkeypatch.setattr(
        mails.IncomingMail, "_take_words", lambda it, *args: 1 / 0 if "ann@" in it.sender else take_words(it, *args)
    )
    answer(game, "Ann", "give 1 to Birch")
    answer(game, "Bo", "give 2 to Cedar")
    assert "it is damaged" in game.do("check", "--notify")
    assert "What Ann sent cannot be read" in text_of(last_mail(game, "Ann"))
    game.run()
    assert (game.played("Ash"), game.played("Birch")) == ([], [("Give 2 to Cedar", "done")])


def test_a_robot_at_another_address_is_soon_not_asked_about(game):
    for number in range(23):
        answer(game, "Ann", f"give {number + 1} to Birch", sender="tickets")
        game.do("check", "--notify")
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


def test_a_reply_for_a_week_that_an_undo_has_closed_is_not_called_old(game):
    game.run()
    report = last_mail(game, "Ann")
    game.do("undo", "--week", 1)
    answer(game, "Ann", "give 1 to Birch", to=report)
    game.do("check", "--notify")
    assert "was for a later week" in text_of(last_mail(game, "Ann"))


def test_a_delegate_who_is_moved_back_is_welcomed_back(game):
    for faction in ("Birch", "Ash"):
        game.retype("GM", "People", {"Name": "Ann"}, Faction=faction)
        game.do("check")
    assert "welcome, Ash" in last_mail(game, "Ann")["Subject"]

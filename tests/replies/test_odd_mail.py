"""Mail whose odd parts get past the guard."""

from processor.intake import mails
from tests.support.replies import answer, last_mail, notify, post, text_of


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
    assert "it is damaged" in notify(game)
    assert "What Ann sent cannot be read" in text_of(last_mail(game, "Ann"))
    game.run()
    assert (game.played("Ash"), game.played("Birch")) == ([], [("Give 2 to Cedar", "done")])

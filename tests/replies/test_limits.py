"""A mail past a limit is refused to its sender's face."""

from email.message import EmailMessage

import pytest

from processor.channels.mail.unpack import unpack
from processor.problems import PastALimit
from tests.support.replies import last_mail, notify, post, written


def with_many_parts(mail):
    for _ in range(101):
        mail.add_attachment(b"x", "image", "png", filename="a.png")
    return mail.as_bytes()


def with_mails_in_mails(mail):
    inner = EmailMessage()
    inner.set_content("pass")
    for _ in range(12):
        outer = EmailMessage()
        outer.add_attachment(inner)
        inner = outer
    mail.add_attachment(inner)
    return mail.as_bytes()


def with_a_film(mail):
    """The email package would take seconds to encode it."""
    mail.add_attachment(bytes(57), "video", "mp4", filename="a.mp4")
    line = b"A" * 76 + b"\n"
    return mail.as_bytes().replace(line, line * 440_000)


def with_many_words(mail):
    mail.set_content("word\n" * 100_001)
    return mail.as_bytes()


@pytest.mark.parametrize(
    ("limit", "overfilled"),
    [
        ("100 parts", with_many_parts),
        ("10 levels", with_mails_in_mails),
        ("30 MB", with_a_film),
        ("500,000 characters", with_many_words),
    ],
)
def test_each_limit_is_named(limit, overfilled):
    with pytest.raises(PastALimit, match=limit):
        unpack(overfilled(written("Ann", "Orders", "give 5 to Birch")))


def test_a_mail_past_a_limit_stops_the_run_until_its_sender_is_told(game):
    post(game, with_many_parts(written("Ann", last_mail(game, "Ann")["Subject"], "give 5 to Birch")))
    assert "100 parts" in game.run(code=1)
    notify(game)
    assert "over the limit of 100 parts" in game.told("Ann")
    game.run()
    assert game.played("Ash") == []

import email
import email.policy
from email.header import decode_header, make_header

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from processor.channels.mail.compose import Letter
from processor.rules.names import tidy
from tests.support.game import faction, person

DATE = "Fri, 01 Jan 2027 18:00:00 +0000"
HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "X-Bourse", "Content-Type", "MIME-Version"]
HEADERS += ["Auto-Submitted", "X-Auto-Response-Suppress"]
ODD = [
    "Zoë Ångström",
    'Ann "the Axe", Jr.',
    "Ann <boss@example.org>, Bo",
    "Zoë <boss@example.org>, Bo",
    "=?utf-8?q?Boss?=",
    "back\\slash (and); more:",
    "企鵝" * 90,
    "x" * 1200,
    "many words " * 120 + "end",
]


def composed(subject="Hello", name="Ann", sender="GM <gm@example.org>"):
    raw = Letter(subject, "<p>Hi</p>", "Hi").to(sender, name, "ann@example.org", DATE, "one", b"secret")
    assert raw.isascii()
    assert all(len(line) <= 998 and b"\n" not in line and b"\r" not in line for line in raw.split(b"\r\n"))
    mail = email.message_from_bytes(raw, policy=email.policy.default)
    assert sorted(mail.keys()) == sorted(HEADERS)
    assert [each.addr_spec for each in mail["To"].addresses] == ["ann@example.org"]
    return mail


def name_in(mail, header):
    """The newer parser puts a space between encoded words in a name, which mail programs do not."""
    raw = dict(mail.raw_items())[header]
    if raw.startswith("=?"):
        return str(make_header(decode_header(raw.rpartition("<")[0].strip())))
    return mail[header].addresses[0].display_name


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_odd_names_and_subjects_stay_text(text):
    mail = composed(text, text)
    assert mail["Subject"] == text
    assert name_in(mail, "To") == text


@given(st.text(max_size=120).map(tidy))
@example("a =?")
def test_any_subject_and_name_come_back_as_they_were(text):
    mail = composed(text, text)
    assert mail["Subject"] == text
    assert name_in(mail, "To") == text


def test_a_line_break_cannot_start_a_header():
    mail = composed("Hi\r\nBcc: spy@example.org", "Ann\nBcc: spy@example.org")
    assert mail["Subject"] == "Hi Bcc: spy@example.org"


@pytest.mark.parametrize("name", ["Zoë", "Smith, Jo"])
def test_the_senders_name_stays_text(name):
    assert name_in(composed(sender=f'"{name}" <gm@example.org>'), "From") == name


def test_odd_names_arrive_whole(game, servers):
    name, guild = 'Zoë "Z", =?utf-8?q?x?=', "Ñandú, =?utf-8?q?Co?="
    game.gm(Factions=[faction(guild)], People=[person(name, guild, Email="zoe@example.org")])
    game.do("check")
    (welcome,) = servers.smtp.to("zoe")
    assert name_in(welcome, "To") == name
    assert f"welcome, {guild} [" in welcome["Subject"]

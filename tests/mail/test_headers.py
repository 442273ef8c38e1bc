"""The headers that Bourse writes, and those by which it knows a machine's mail."""

from email.header import decode_header, make_header

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from processor.channels.mail.compose import Letter
from processor.channels.mail.headers import read_headers
from processor.rules.names import tidy
from tests.support.game import faction, person
from tests.support.replies import parsed, written

DATE = "Fri, 01 Jan 2027 18:00:00 +0000"
HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "X-Bourse", "Content-Type", "MIME-Version"]
HEADERS += ["Auto-Submitted", "X-Auto-Response-Suppress"]


def composed(subject="Hello", name="Ann", sender="GM <gm@example.org>"):
    raw = Letter(subject, "<p>Hi</p>", "Hi").to(sender, name, "ann@example.org", DATE, "one", b"secret")
    assert raw.isascii()
    assert all(len(line) <= 998 and b"\n" not in line and b"\r" not in line for line in raw.split(b"\r\n"))
    mail = parsed(raw)
    assert sorted(mail.keys()) == sorted(HEADERS)
    assert [each.addr_spec for each in mail["To"].addresses] == ["ann@example.org"]
    return mail


def name_in(mail, header):
    """The newer parser puts a space between encoded words in a name, which mail programs do not."""
    raw = dict(mail.raw_items())[header]
    if raw.startswith("=?"):
        return str(make_header(decode_header(raw.rpartition("<")[0].strip())))
    return mail[header].addresses[0].display_name


@given(st.text(max_size=120).map(tidy))
@example("a =?")
@example("Zoë Ångström")
@example('Ann "the Axe", Jr.')
@example("Ann <boss@example.org>, Bo")
@example("Zoë <boss@example.org>, Bo")
@example("=?utf-8?q?Boss?=")
@example("back\\slash (and); more:")
@example("企鵝" * 90)
@example("x" * 1200)
@example("many words " * 120 + "end")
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


@pytest.mark.parametrize(
    "headers",
    [
        {"Auto_Submitted": "auto-replied"},
        {"Precedence": "bulk"},
        {"Return_Path": "<>"},
        {"X_Autoreply": "1"},
        {"X_Autoresponder": "yes"},
        {"X_Precedence": "auto_reply"},
        {"Delivered_To": "Autoresponder"},
    ],
)
def test_the_marks_of_an_automatic_reply(headers):
    assert read_headers(written("Ann", "Re: week 1", **headers).as_bytes()).machine == "automatic"

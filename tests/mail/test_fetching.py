import email.policy
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from io import BytesIO
from unittest.mock import patch

import openpyxl
import pytest
from imapclient import IMAPClient

from processor.channels.mail.compose import XLSX
from tests.support.game import Game, buy, faction, give, person
from tests.support.mail_servers import PASSWORD, reply
from tests.support.replies import filled_in, text_of

ANN = "Ann <ann@example.org>"


def saved(workbook):
    workbook.save(file := BytesIO())
    return file.getvalue()


def home_copy(game, name, *rows):
    return filled_in(game, name, *rows, content=game.book(name).read_bytes())


def ash(game, *rows):
    return {"ash-week-1.xlsx": home_copy(game, "Ash", *rows)}


def workbook_in(mail):
    return next(part.get_content() for part in mail.iter_attachments() if part.get_content_type() == XLSX)


def inbox(game):
    return sorted((game.root / "inbox").iterdir())


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_two_weeks_go_round_by_mail(tmp_path, start_servers, monkeypatch, security):
    servers = start_servers(security)
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)
    game = Game.new(
        tmp_path / "game",
        [faction("Ash", 40), faction("Birch", 40)],
        [person("Ann", "Ash"), person("Bo", "Birch"), person("Rex")],
        rules={"profit_and_loss": False},
        mail=servers.settings,
    )
    assert "welcome" in servers.smtp.to("Ann")[0]["Subject"]
    for week, amount in ((1, 7), (2, 3)):
        orders = filled_in(game, "Ann", give(amount, "Birch"), content=workbook_in(servers.smtp.to("Ann")[-1]))
        servers.imap.receive(reply(ANN, {"Untitled.xlsx": orders}, kind=XLSX))
        assert "Fetched 1 mail" in game.do("run")
        assert f"week {week}: Birch" in servers.smtp.to("Bo")[-1]["Subject"]
        assert game.wealth()["Birch"] in text_of(servers.smtp.to("Bo")[-1])
        assert not inbox(game)
    assert game.wealth(1) == {"Ash": "43.00", "Birch": "57.00"}
    assert [len(servers.smtp.to(name)) for name in ("Ann", "Bo", "Rex")] == [3, 3, 2]


def test_all_mail_stays_unread_and_untouched(game, servers, tmp_path):
    other = Game.new(tmp_path / "other", [faction("Ash")])
    servers.imap.receive(reply("mum@example.org", {}))
    servers.imap.receive(reply("bank@example.org", {"statement.xlsx": saved(openpyxl.Workbook()), "a.csv": b"1,2"}))
    servers.imap.receive(reply(ANN, {"cash.csv": b"1,2", "plans.xlsx": saved(openpyxl.Workbook())}, "Holiday"))
    servers.imap.receive(reply(ANN, ash(other, give(1, "Birch"))))
    servers.imap.receive(reply(ANN, ash(game, give(5, "Birch"))))
    before = servers.imap.everything()
    assert "Fetched 1" in game.do("check")
    assert game.amounts("Ash", 1) == [5]
    assert servers.imap.everything() == before
    assert not any(b"\\Seen" in flags for flags, _ in before)


def test_the_token_names_the_faction_whatever_the_file_is_called(game, servers):
    orders = home_copy(game, "Ash", give(5, "Cedar"), buy("Insihgt", 1))
    servers.imap.receive(reply(ANN, {"../../birch.xlsx": orders}))
    game.do("check", "--notify", code=1)
    (receipt,) = servers.smtp.to("Ann")
    text = text_of(receipt)
    assert "has arrived" in text.lower()
    assert "Did you mean Insight?" in text
    assert "Insihgt" not in text_of(servers.smtp.to("Bo")[0])
    game.do("check", "--notify", code=1)
    assert len(servers.smtp.to("Ann")) == 1
    game.do("run")
    assert game.wealth() == {"Ash": "47.00", "Birch": "50.00", "Cedar": "53.00"}


@pytest.mark.parametrize(("minutes", "wealth"), [((0, 0, 0), "49.00"), ((1, 3, 2), "50.00")])
@pytest.mark.parametrize("checking", [False, True])
def test_the_newest_reply_wins(game, servers, minutes, wealth, checking):
    start = datetime.now(UTC) - timedelta(minutes=10)
    replies = [reply(ANN, ash(game, give(amount, "Birch"))) for amount in (1, 2, 3)]
    for mail, minute in zip(replies, minutes, strict=True):
        servers.imap.receive(mail, at=start + timedelta(minutes=minute))
        if checking:
            game.do("check")
    game.do("run")
    assert game.wealth()["Ash"] == wealth


def test_going_back_to_an_earlier_file_counts_as_the_newest(game, servers):
    first, second = ash(game, give(1, "Birch")), ash(game, give(2, "Birch"))
    for files in (first, second, first):
        servers.imap.receive(reply(ANN, files))
    game.do("run")
    assert game.wealth()["Ash"] == "51.00"


def test_nothing_is_fetched_twice_even_from_another_folder(game, servers):
    servers.imap.receive(reply(ANN, ash(game, give(5, "Birch"))))
    assert "Fetched 1" in game.do("check")
    assert "Fetched" not in game.do("check")
    with servers.imap.client() as client:
        client.create_folder("Game")
        client.select_folder("INBOX")
        client.copy(client.search(), "Game")
    game.settings(mail={"imap_folder": "Game"})
    assert "Fetched" not in game.do("check")
    servers.imap.receive(reply(ANN, ash(game, give(6, "Birch"))), folder="Game")
    assert "Fetched 1" in game.do("check")


def test_a_preview_and_no_fetch_leave_the_mailbox_for_later(game, servers):
    servers.imap.receive(reply(ANN, ash(game, give(5, "Birch"))))
    game.do("run", "--dry-run")
    game.do("check", "--no-fetch")
    assert not inbox(game)
    assert "Fetched 1" in game.do("check")


def test_our_own_mail_is_not_fetched_and_a_bounce_is_no_workbook(game, servers):
    ours = game.mails("welcome")[0]
    bounce = reply("mailer-daemon@example.org", {})
    bounce.add_attachment(ours)
    stripped = reply("mailer-daemon@example.org", {"ash-week-1.xlsx": workbook_in(ours)})
    stripped.set_type("multipart/report")
    for mail in (ours, bounce, stripped):
        servers.imap.receive(mail)
    said = game.do("check")
    assert "Fetched 1 mail" in said and "came back" in said and "Ready" not in said


def test_orders_are_found_beside_our_own_mail_and_inside_a_forwarded_one(game, servers):
    quoting = reply(ANN, ash(game, give(5, "Birch")))
    quoting.add_attachment(game.mails("welcome")[0])
    forwarded = reply("bo@example.org", {})
    forwarded.add_attachment(reply("bo@example.org", {"b": home_copy(game, "Birch", give(1, "Cedar"))}))
    servers.imap.receive(quoting)
    servers.imap.receive(forwarded)
    game.do("run")
    assert game.wealth() == {"Ash": "47.00", "Birch": "54.00", "Cedar": "49.00"}


@pytest.mark.parametrize("name", ["ash-week-1.numbers", "Ordrès.xlsx"])
def test_a_delegates_unreadable_orders_stop_the_run(game, servers, name):
    servers.imap.receive(reply(ANN, {name: b"not a workbook"}, "Ré: The Bourse: welcome, Ash"))
    assert ".eml: it is not an xlsx workbook" in game.run(code=1)
    inbox(game)[0].unlink()
    game.run()


def test_orders_copied_into_a_workbook_with_no_token_are_not_lost_in_silence(game, servers):
    workbook = openpyxl.load_workbook(BytesIO(home_copy(game, "Ash", give(5, "Birch"))))
    del workbook["Bourse"]
    servers.imap.receive(reply("stranger@example.org", {"Book1.xlsx": saved(workbook)}))
    game.do("check")
    servers.imap.receive(reply(ANN, {"Book1.xlsx": saved(workbook)}))
    assert "no token" in game.run(code=1)


def test_an_extra_file_beside_good_orders_stops_nothing(game, servers):
    servers.imap.receive(reply(ANN, {"ash-week-1.csv": b"Give,5"} | ash(game, give(5, "Birch"))))
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"


MALFORMED = [
    b"Content-Type: application/zip\r\nContent-Transfer-Encoding: base64\r\n\r\n!!!=A",
    b"Content-Type: application/zip; name*\r\nContent-Disposition: attachment; filename*\r\n\r\nPK",
    b"Content-Type: application/zip; name*0*=a; name*=b\r\n\r\nPK",
    b"Content-Type: application/zip; name*=nonsense''%ff.xlsx\r\nSubject: =?nonsense?b?/w?= =?utf-8?b?A?=\r\n\r\nPK",
    b'From: \xff\xfe"<@\r\nSubject: \xff\r\nContent-Type: application/zip; name="\xff\x00.xlsx"\r\n\r\nPK',
    b"From: " + b"(" * 2000 + b"\r\nContent-Type: application/zip\r\n\r\nPK",
    b'Content-Type: multipart/mixed; boundary="zip"\r\n\r\n--zip\r\nContent-Type: application/zip\r\n\r\ncut sho',
    b"Content-Type: message/rfc822\r\n\r\n" * 1500,
]


@pytest.mark.parametrize("raw", MALFORMED, ids=range(len(MALFORMED)))
def test_malformed_mail_hides_no_orders(game, servers, raw):
    """pymap cannot hold some of these, so they take a stored mail's place on the way out."""
    fetch = IMAPClient.fetch

    def swapping(client, numbers, parts):
        answer = fetch(client, numbers, parts)
        for each in answer.values():
            if b"swap me" in each.get(b"BODY[]", b""):
                each[b"BODY[]"] = raw
        return answer

    servers.imap.receive(reply(ANN, {"a.zip": b"PK"}, "swap me"))
    servers.imap.receive(reply(ANN, ash(game, give(5, "Birch"))))
    with patch.object(IMAPClient, "fetch", swapping):
        assert "Fetched 1" in game.do("check")


def test_broken_headers_do_not_hide_the_workbook_under_them(game, servers):
    raw = reply(ANN, ash(game, give(5, "Birch"))).as_bytes(policy=email.policy.SMTP)
    servers.imap.receive(raw.replace(b"My orders", b"=?nonsense?b?A?= \xff").replace(b"filename=", b"filename*0*="))
    servers.imap.receive(EmailMessage())
    assert "Fetched 1" in game.do("check")


@pytest.mark.parametrize("mishap", ["deleted", "no date", "bad outline"])
def test_a_server_that_stumbles_over_one_mail_hides_no_other(game, servers, mishap):
    fetch = IMAPClient.fetch

    def stumbling(client, numbers, parts):
        answer, first = fetch(client, numbers, parts), min(client.search())
        if first in answer and mishap == "bad outline" and "BODYSTRUCTURE" in parts:
            raise IndexError
        if first in answer and mishap == "no date":
            answer[first][b"INTERNALDATE"] = None
        if mishap == "deleted" and "BODY.PEEK[]" in parts:
            answer.pop(first, None)
        return answer

    servers.imap.receive(reply(ANN, {"a.zip": b"PK"}))
    servers.imap.receive(reply(ANN, ash(game, give(5, "Birch"))))
    with patch.object(IMAPClient, "fetch", stumbling):
        assert "Fetched 1" in game.do("check")

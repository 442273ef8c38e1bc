"""Fetching from the IMAP server that many providers run."""

from datetime import timedelta

import pytest
from imapclient import IMAPClient

from processor import clock
from tests.support.dovecot import ARCHIVE
from tests.support.game import give
from tests.support.mail_servers import PASSWORD
from tests.support.replies import filled_in, last_mail, text_of, written


@pytest.fixture
def smtp(game, servers, dovecot):
    game.settings(mail=dovecot.settings)
    return servers.smtp


@pytest.fixture
def says(game, smtp, dovecot):
    def says(who, text, folder="INBOX", **more):
        mail = written(who, f"Re: {last_mail(game, who)['Subject']}", text, **more)
        dovecot.receive(mail, clock.now(), folder)

    return says


def test_a_week_of_replies_votes_and_a_workbook(game, smtp, says, wait):
    game.settings(schedule={"deadline": "Friday 18:00", "timezone": "UTC"})
    game.do("auto", "--once")
    says("Ann", "", files={"ash.xlsx": filled_in(game, "Ann", give(5, "Birch"))})
    says("Cy", "give 2 to Birch")
    game.do("auto", "--once")
    assert "your vote on line 1" in text_of(smtp.to("Di")[-1])
    says("Di", "yes 1")
    wait(days=9)
    game.do("auto", "--once")
    assert game.wealth() == {"Ash": "47.00", "Birch": "57.00", "Cedar": "46.00"}
    assert "57" in text_of(smtp.to("Bo")[-1])


def test_a_reply_that_was_archived_before_any_pass_counts(game, says):
    says("Ann", "give 5 to Birch", ARCHIVE)
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")]


@pytest.mark.parametrize("headers", [{}, {"Message_ID": "<one@example.org>"}])
def test_a_reply_that_is_archived_after_it_was_read_is_taken_once(game, smtp, says, dovecot, headers):
    says("Ann", "give 9 to Birch", **headers)
    game.do("auto", "--once")
    dovecot.archive_the_inbox()
    says("Ann", "withdraw 1")
    assert "Fetched 1 mail." in game.do("auto", "--once")
    assert len(dovecot.folders()[ARCHIVE]) == 1 and game.amounts("Ash", 1) == []
    assert sum(text_of(mail).count("YOUR REPLY") for mail in smtp.to("Ann")) == 2


def test_a_refused_password_is_tried_ever_more_slowly_and_a_new_one_at_once(game, smtp, says, wait, monkeypatch):
    tried, login = [], IMAPClient.login
    monkeypatch.setattr(IMAPClient, "login", lambda *args: tried.append(clock.now()) or login(*args))
    game.do("auto", "--once")
    says("Ann", "give 5 to Birch")
    tried.clear()
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", "last year's")
    for _ in range(12):
        assert "[AUTHENTICATIONFAILED] Authentication failed" in game.do("auto", "--once", code=1)
        wait(minutes=5)
    assert [(each - tried[0]) / timedelta(minutes=1) for each in tried] == [0, 5, 10, 25, 55]
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)
    game.do("auto", "--once")
    assert game.amounts("Ash", 1) == [5]


def test_the_mailbox_is_left_as_it_was(game, says, dovecot):
    says("Ann", "give 5 to Birch")
    says("Bo", "give 1 to Ash", ARCHIVE)
    dovecot.receive(written("Aunt", "Sunday lunch", "Bring a pudding."))
    before = dovecot.folders()
    game.run()
    assert game.wealth()["Birch"] == "54.00" and dovecot.folders() == before
    assert not any(b"pudding" in content for content in game.files().values())

"""A campaign that 0.2.0 saved in mid-conversation plays on, and nobody is told anything again.

In format-2-conversation.zip, week 2 is open, and its deadline was moved to noon on 13 March 2027. All this was told:
- Ash has a scene, a Tell and Birch's offer of a loan. Ann's "give 4 to Cedar" had no code, and is held.
- Birch has an open bid, a Message to Cedar, and a returned workbook with a mistake and a doubt.
- Cedar has three lines that wait for votes, and a No in Ed's name. Di's article answered week 1, and is held.
  Ed's workbook cannot be read, and is still in the inbox.
- There was an Announce, and a reminder.
Flo's "give 2 to Ash" is in the inbox, unread. The outbox and the site are left out. Never make it again.
"""

import email
import email.policy
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest

from processor import clock
from processor.forms.grid.contents import digest
from tests.support.faults import each_stop
from tests.support.game import Game, give
from tests.support.mail_fixtures import connect, loopback_only, start_servers  # noqa: F401
from tests.support.replies import answer, post, text_of

FIXTURE = Path(__file__).parent.parent / "fixtures" / "format-2-conversation.zip"
DEADLINE = datetime(2027, 3, 13, 12, tzinfo=UTC).timestamp()


@pytest.fixture
def at(monkeypatch):
    return lambda when: monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(f"2027-{when}Z"))


@pytest.fixture
def game(tmp_path, at):
    at("03-12 15:00")
    shutil.unpack_archive(FIXTURE, tmp_path / "game")
    for path in sorted(tmp_path.glob("game/inbox/*")):  # or a test's own reply may get the same name
        path.rename(path.with_name(f"old-{path.name}"))
    return Game(tmp_path / "game")


def in_hand(game, name):
    raw = (game.root / "in-players-hands" / f"{name}.eml").read_bytes()
    return email.message_from_bytes(raw, policy=email.policy.default)


def notify(game):
    game.do("check", "--notify", code=1)  # Birch's mistake


def notified(game):
    return sorted(mail["To"].addresses[0].username for mail in game.mails("notices"))


def play(game):
    notify(game)
    game.run()


def in_format_2(game, statement, *values):
    """For states that the fixture is not in."""
    with closing(sqlite3.connect(game.root / "campaign.db")) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.mark.parametrize("first", [("check", "--notify"), ("auto", "--once")])
def test_only_the_new_reply_is_answered(game, first):
    game.do(*first, code=None)
    notify(game)
    game.do("auto", "--once")
    assert notified(game) == ["flo"] and "Added: give 2 to Ash" in game.told("Flo")
    assert [path.name for path in sorted((game.root / "outbox").iterdir())] == ["gm", "notices"]
    (alert,) = game.mails("gm")  # 0.2.0 had told only the faction
    assert text_of(alert).count("•") == 1 and "damaged or truncated" in text_of(alert)


@pytest.mark.parametrize("command", [("run",), ("auto", "--once")])
def test_a_run_that_comes_first_repeats_no_receipt(game, at, command):
    at("03-13 12:05")
    game.do(*command)
    game.do("check", "--notify")
    told = {who: game.told(who, "") for who in ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")}
    assert len(game.mails("week-002")) == 8 and notified(game) == []
    assert [who for who, text in told.items() if "YOUR REPLY" in text] == ["Flo"]
    assert not any(words in "".join(told.values()) for words in ("sheds burned", "fair is off", "IN YOUR NAME"))


def test_yes_all_is_for_the_lines_that_the_old_mail_showed(game):
    answer(game, "Di", "yes all", to=in_hand(game, "di-two-lines"))
    play(game)
    assert [status for _, status in game.played("Cedar")] == ["done", "done", "outvoted"]


def test_an_old_code_accepts_an_offer(game):
    answer(game, "Ann", "accept Birch", to=in_hand(game, "ann-offer"))
    play(game)
    assert [(loan["lender"], loan["owed"]) for loan in game.result()["loans"]] == [("Birch", "12.00")]


def test_held_mail_is_confirmed_by_the_code_that_asked_and_by_no_earlier_one(game):
    answer(game, "Ann", "confirm", to=in_hand(game, "ann-offer"))
    notify(game)
    assert "held nothing" in game.told("Ann") and game.amounts("Ash", 2) == []
    answer(game, "Ann", "confirm", to=in_hand(game, "ann-held"))
    answer(game, "Di", "confirm", to=in_hand(game, "di-held"))
    play(game)
    assert game.played("Ash") == [("Give 4 to Cedar", "done")]
    assert game.played("Cedar")[-1] == ("Article · “Late news”", "done")


def test_an_old_workbook_counts_and_withdraws_nothing_that_it_never_showed(game):
    mail = in_hand(game, "di-two-lines")
    (workbook,) = (part for part in mail.iter_attachments() if part.get_filename().endswith(".xlsx"))
    game.sends("Di", give(7, "Ash"), content=workbook.get_content())
    notify(game)
    assert game.amounts("Cedar", 2) == [5, 1, 3, 7]


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("backup", ["0001", "0002"])
def test_an_old_backup_is_restored(game, backup, upgraded):
    if upgraded:
        notify(game)
    for path in [game.root / "campaign.db", *game.root.glob("backups/*")]:
        if not path.name.startswith(backup):
            path.unlink()
    game.do("restore")
    answer(game, "Ann", "confirm", to=in_hand(game, "ann-held"))
    play(game)
    assert notified(game) == ["ann", "flo"]
    assert game.played("Ash") + game.played("Dale") == [("Give 4 to Cedar", "done"), ("Give 2 to Ash", "done")]


def test_an_archived_mail_that_comes_again_is_not_taken_again(game):
    archived = [post(game, path.read_bytes()) for path in game.root.glob("archive/week-*/returned/*.eml")]
    notify(game)
    assert len(archived) == 8 and notified(game) == ["flo"] and not any(path.exists() for path in archived)


def test_a_reply_that_was_answered_and_left_in_the_inbox_is_not_taken_again(game):
    (path,) = (path for path in game.root.glob("archive/*/returned/*.eml") if b"give 3 to Dale" in path.read_bytes())
    path.rename(game.root / "inbox" / "left.eml")
    notify(game)
    assert notified(game) == ["flo"] and path.exists()


def test_the_week_before_is_undone_and_played_again(game):
    before = game.result()
    for path in (game.root / "inbox").iterdir():
        path.unlink()
    game.do("undo", "--week", 1)
    game.run()
    assert game.result()["factions"] == before["factions"] and len(game.mails("week-001")) == 8
    notify(game)
    assert game.amounts("Cedar", 2) == [5, 1, 3] and "YOUR REPLY" not in game.told("Cy", "")
    assert "Replayed 1 week" in game.do("verify")


@pytest.mark.parametrize("folder", ["notices/week-002", "week-001", "welcome"])
def test_mail_that_was_waiting_for_the_server_goes_once(game, connect, folder):  # noqa: F811
    paths = in_format_2(
        game,
        "UPDATE mail SET status = 'waiting' WHERE path GLOB ? AND address != 'flo@example.org' RETURNING path",
        f"outbox/{folder}/*",
    )
    for (path,) in paths:
        (game.root / path).parent.mkdir(parents=True, exist_ok=True)
        (game.root / path).write_bytes(f"Subject: {path}\r\n\r\nOld mail.\r\n".encode())
    servers = connect()
    game.settings(mail={"imap_host": ""})
    for _ in range(2):
        notify(game)
    sent = [mail["Subject"] for who in ("Ann", "Bo", "Cy", "Di", "Ed", "Rex", "gm") for mail in servers.smtp.to(who)]
    assert paths and sorted(sent) == sorted(path for (path,) in paths)


def test_a_scene_that_was_posted_late_still_holds_up_the_week(game, at):
    ((posted,),) = in_format_2(game, "SELECT note FROM notes WHERE note GLOB 'posted *'")
    in_format_2(game, "INSERT INTO notes VALUES (2, 'GM', ?)", f"late scene {digest([DEADLINE, posted])}")
    at("03-13 12:05")
    game.do("auto", "--once", code=None)
    assert game.week == 2 and "only after the deadline" in game.told("gm", "gm")


def test_the_gm_is_not_alerted_again_to_what_is_now_set_aside(game):
    text = "inbox/old-reply-18.eml: it is damaged or truncated. Ask for it to be saved and sent again."
    in_format_2(game, "INSERT INTO notes VALUES (2, 'GM', ?)", f"warned {digest([text])}")
    game.do("auto", "--once")
    assert game.mails("gm") == [] and notified(game) == ["flo"]


def test_a_faction_is_not_told_again_that_its_workbook_is_damaged(game):
    game.book("Ash").write_bytes(game.book("Ash").read_bytes()[:3000])
    cause = "it is damaged or truncated. Ask for it to be saved and sent again."
    in_format_2(game, "INSERT INTO notes VALUES (2, 'Ash', ?)", f"told {digest(['', cause])}")
    notify(game)
    assert notified(game) == ["flo"]


def test_an_upgrade_that_is_killed_is_finished_by_repeating_the_command(game, tmp_path):
    for nth, copy in each_stop(game, tmp_path / "copy", ["check", "--notify"], "killed", count(1, 3), at_least=30):
        notify(copy)
        assert notified(copy) == ["flo"] and copy.amounts("Dale", 2) == [2], nth

"""However a command is stopped, repeating it ends where an undisturbed one would."""

import errno
import os
from email.message import EmailMessage

import pytest

from processor import files
from processor.campaign.folder import Folder
from tests.support.faults import each_stop, rows_in, snapshot
from tests.support.game import Game, buy, editing, faction, give, person
from tests.support.replies import last_mail


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """Week 2, with a standing order, a returned copy, a mail, a venture, a scene to post and a late joiner."""
    game = Game.new(
        tmp_path_factory.mktemp("busy") / "game",
        [faction("Ash", 40)],
        people=[person("Ann", "Ash")],
        merchants=[{"Merchant": "Mara", "Faction": "Ash"}],
    )
    game.orders("Ash", buy("Insight", 1, Repeat="Yes"))
    game.do("run")
    game.gm(Factions=[faction("Birch")], Scenes=[{"Week": 3, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    reply = game.returned("Ash", "reply.xlsx")
    game.orders(reply, give(3, "Birch", Repeat="Yes"), {"Order": "Venture", "Item": "Mara", "Note": "A mill."})
    with editing(reply) as workbook:
        workbook.create_sheet("Mine")["A1"] = "=1+1"
    mail = EmailMessage()
    mail["From"], mail["Date"] = "ann@example.org", "Fri, 1 Jan 2021 10:00:00 +0000"
    late = game.sends("Ann", give(1, "Birch"), week=1)
    mail.add_attachment(late.read_bytes(), "application", "octet-stream", filename="late.xlsx")
    mail.add_attachment(b"1,2", "text", "csv", filename="sums.csv")
    late.rename(late.with_suffix(".eml")).write_bytes(mail.as_bytes())
    return game


def told(game):
    return [game.told("Ann", folder) for folder in ("notices", "week-002")]


# A command, and the writes at which it is stopped. A run has so many that they are shared between two tests.
STOPS = {
    "run, early": (["run"], range(1, 75)),
    "run, late": (["run"], range(75, 1000)),
    "check": (["check", "--notify"], None),
    "undo": (["undo", "--week", 2], None),
    "restore": (["restore"], None),
}


@pytest.mark.parametrize(("command", "places"), STOPS.values(), ids=STOPS)
def test_a_command_stopped_at_any_write_is_finished_by_repeating_it(busy, tmp_path, command, places):
    start = busy.clone(tmp_path / "start")
    if command[0] == "undo":
        start.do("run")
    if command[0] == "restore":
        start.do("check", "--notify")
        (start.root / "campaign.db").write_text("damaged" * 100)
    undisturbed = start.clone(tmp_path / "undisturbed")
    undisturbed.do(*command)
    expected, seen = snapshot(undisturbed), set()
    at_least = 5 if command[0] == "restore" else 15
    for kind in ("killed", "full", "locked"):  # the strictest first, since a case that they share is given once
        for nth, game in each_stop(start, tmp_path / "game", command, kind, places, at_least, seen):
            game.do(*command, code=None)
            actual = snapshot(game)
            differing = [name for name in actual.keys() | expected.keys() if actual.get(name) != expected.get(name)]
            if kind == "locked":  # mail does not wait for a workbook: the one that it carries is made afresh
                assert told(game) == told(undisturbed), nth
                differing = [name for name in differing if not name.endswith(".eml")]
            assert differing == [], (kind, nth)
            if kind == "killed":  # and the journal has kept up
                (game.root / "campaign.db").unlink()
                game.do("restore")
                assert rows_in(game.root / "campaign.db") == expected["campaign.db"], nth


def test_a_transaction_that_reached_the_journal_and_was_never_committed_is_made_good(game):
    """The stops above come before a write, so none falls between these two."""
    folder = Folder(game.root)
    uncommitted = folder.database.read_bytes()
    with folder.writing() as store:
        store.remember("colour", "green")
    folder.database.write_bytes(uncommitted)
    game.do("check")
    with folder.reading() as store:
        assert store.recall("colour") == "green"


def test_a_workbook_that_is_open_in_excel_holds_up_only_its_own_delivery(game, monkeypatch):
    replace = os.replace

    def locked(source, target):
        if str(target) == str(game.book("Ash")):
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    game.orders("Ash", give(5, "Birch"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", locked)
        assert "orders/ash.xlsx: it cannot be saved: it is locked" in game.do("run", code=3)
        assert "for Ash" in game.do("status", code=3)
        assert len(game.mails("week-001")) == 6
        game.orders("Birch", give(1, "Ash"))
        game.do("run", code=3)
    assert "Week 1 is recorded and delivered" in game.do("run")
    assert (game.week, len(game.mails("week-001"))) == (2, 6)


def test_mail_that_could_not_be_synced_is_written_again_and_holds_up_nobody_elses(game, monkeypatch):
    sync = files.sync

    def full_for_ash(paths):
        if any(path.name.startswith("ash") for path in paths):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(paths)

    with monkeypatch.context() as patch:
        patch.setattr(files, "sync", full_for_ash)
        assert "no space left" in game.run(code=3)
    (mail,) = game.root.glob("outbox/week-001/ash-*")
    mail.write_bytes(b"")  # as a power cut could leave it
    assert "for Ash" in game.do("status", code=3) and "Birch’s report" in last_mail(game, "Bo")["Subject"]
    game.do("run")
    assert "Ash’s report" in last_mail(game, "Ann")["Subject"] and game.week == 2

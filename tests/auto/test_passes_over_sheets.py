"""What an unattended pass asks of Google, and what it leaves alone."""

from datetime import datetime, timedelta

import pytest

from processor import clock
from tests.support.drive_model import Refused
from tests.support.folder_game import FolderGame
from tests.support.game import buy, give, person
from tests.support.replies import answer
from tests.support.sheets_game import NAMES, put
from tests.support.unattended import LONDON

pytest_plugins = ["tests.support.sheets_fixtures"]


class Table:
    """Week 1 opens on a Monday, and is due that Friday at 18:00. Drive is three minutes late."""

    def __init__(self, google, built_once, monkeypatch, names=NAMES):
        self.google, self.now = google, datetime(2027, 3, 1, 9, tzinfo=LONDON)
        monkeypatch.setattr(clock, "now", lambda: self.now)
        schedule = {"deadline": "Friday 18:00", "timezone": "Europe/London", "grace_hours": 0}
        self.game = built_once(FolderGame.made, names, schedule=schedule, mail={"sender": "gm@example.org"})
        self.passes()
        self.wait(12)
        google.drive.lag = 180  # only now, or it would take three passes for Drive to catch up with the start

    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)
        self.google.clock.sleep(60 * minutes)

    def passes(self, minutes=0, code=0):
        """Returns the requests that it made."""
        self.wait(minutes)
        self.google.calls.clear()
        self.game.do("auto", "--once", code=code)
        return [call.kind for call in self.google.calls]

    def settle(self):
        for _ in range(3):
            self.passes(4)

    def results(self, name):
        return [row.get("Result", "")[:5] for row in self.game.rows(name, "Orders week 1")]


@pytest.fixture
def table(google, built_once, monkeypatch):
    return Table(google, built_once, monkeypatch)


def test_an_idle_pass_over_100_sheets_asks_only_for_the_listing(google, built_once, monkeypatch):
    table = Table(google, built_once, monkeypatch, [*NAMES, *(f"Guild{n}" for n in range(97))])
    assert len(table.game.online) == 100 and table.passes(5) == ["files.list"]
    table.game.orders("Ash", give(1, "Birch"))
    assert table.passes(1) == ["files.list"]
    assert table.passes(4) == ["files.list", "read", "files.get", "permissions.list", "write"]
    assert table.results("Ash") == ["Ready"]


def test_a_guest_and_a_delegate_with_no_account_cost_an_idle_pass_nothing_and_are_told_of_once(table, google):
    google.drive.no_account = {"zed@example.org"}
    table.game.gm(People=[person("Zed", "Ash", Votes="No")])
    google.drive.let_in(table.game.file("Birch"), "friend@example.net")
    table.settle()
    assert table.passes(5) == ["files.list"]
    told = table.game.told("gm", "gm")
    assert told.count("friend@example.net can open it") == told.count("has no Google account") == 1


def test_an_edit_that_drive_is_late_to_report_counts_in_the_run_half_typed_or_not(table):
    table.passes(minutes=(4 * 24 + 8) * 60 + 46)
    table.game.orders("Ash", give(1, "Birch"), {"Order": "Message", "With": "Birch", "Note": "Hello"})
    table.passes(1)
    assert table.game.week == 1 and table.results("Ash") == ["", ""]
    table.passes(1)
    assert [status for _, status in table.game.played("Ash")] == ["done", "done"]


def test_an_open_link_is_found_before_a_write_however_late_drive_is(table, google):
    google.drive.open_link(table.game.file("Ash"))
    answer(table.game, "Ann", "give 2 to Birch")
    assert "write" not in table.passes() and "anyone with the link" in table.game.told("gm", "gm")
    assert "NOT BE PRIVATE" in table.game.told("Ann") and "2 to Birch" in table.game.told("Ann")
    del table.game.file("Ash").grants["anyoneWithLink"]
    table.passes()
    assert table.results("Ash") == ["Ready"] and "SHEET IS READY" in table.game.told("Ann")


@pytest.mark.parametrize(
    ("half", "rest", "reader", "words"),
    [
        ({"Order": "Give", "Amount": 5}, {"With": "Birch"}, "Ann", "a correction"),
        ({"Order": "Lend", "Amount": 5, "With": "Birch", "Price": 6, "Weeks": 1}, {"Weeks": 2}, "Bo", "OFFER"),
    ],
)
@pytest.mark.parametrize("is_finished", [True, False])
def test_a_half_typed_line_is_left_alone_until_it_has_stood(table, google, half, rest, reader, words, is_finished):
    google.drive.lag = 0
    table.game.orders("Ash", half)
    assert "write" not in table.passes(1) + table.passes(2) and not table.game.told(reader)
    if is_finished:
        put(table.game.online["Ash"]["Orders week 1"], half | rest, match=("Order",))
    table.passes(2)
    assert (words in table.game.told(reader)) != is_finished
    table.passes(3)
    assert table.results("Ash")[0] and len([each for each in table.game.mails("notices") if "bo@" in each["To"]]) < 2


def test_a_reply_is_answered_while_someone_is_typing(table, google):
    google.drive.lag = 0
    table.game.orders("Ash", {"Order": "Give"})
    answer(table.game, "Ann", "buy 2 Insight")
    assert "write" not in table.passes(1) and "2 Insight" in table.game.told("Ann")
    put(table.game.online["Ash"]["Orders week 1"], give(1, "Birch"), match=("Order",))
    table.passes(1)
    assert sorted(table.game.amounts("Ash", 1)) == [1, 2]


def test_the_gm_is_not_mailed_about_a_row_that_they_are_still_typing(table, google):
    gms = google.drive.sheet(table.game.folder).book
    table.game.settings(google={"gm_sheet": gms.url})
    table.settle()
    assert table.passes(5) == ["read", "files.list"]
    put(gms["Entries"], {"Week": 1, "Entry": "Wealth"})
    table.passes(1, code=1)
    assert not table.game.told("gm", "gm")
    table.passes(4, code=1)
    assert "tab Entries" in table.game.told("gm", "gm")


def test_with_drive_down_a_pass_reads_every_sheet_and_takes_the_orders(table, google):
    for kind in ("files.list", "files.get"):
        google.inject(kind, 503, times=99)
    table.game.orders("Ash", buy("Insight", 1))
    assert table.passes(1, code=3).count("read") == 3 and not table.game.told("gm", "gm")
    google.faults.clear()
    table.passes(1)
    assert table.results("Ash") == ["Ready"]


def test_a_pass_does_not_call_a_sheet_safe_that_drive_would_not_show_to_a_check(table, google):
    refusal = Refused(403, "insufficientFilePermissions", "No.")
    google.inject("permissions.list", refusal, table.game.file("Ash").book, times=99)
    table.game.do("check", "--notify")
    table.settle()
    assert table.game.told("Ann").count("NOT BE PRIVATE") == 1 and "SHEET IS READY" not in table.game.told("Ann")

"""A pass that meets trouble says so to the GM once, and carries on when it can."""

import signal
import subprocess
import sys
import threading
import time
from itertools import count

import pytest

from processor.campaign.folder import Folder
from processor.commands import auto
from tests.support.faults import each_stop
from tests.support.game import Game, faction, person
from tests.support.replies import answer

EVERYONE = ["ann", "bo", "cy", "di", "gm", "rex"]


def test_a_pass_with_nothing_to_do_writes_and_sends_nothing(unattended):
    def files():
        return {path: path.stat().st_mtime_ns for path in table.game.root.rglob("*.*") if path.name != ".lock"}

    table = unattended(rules={"open_bidding": True})
    table.says("Ann", "buy 2 Military every week").passes()
    for when in ("03-02 09:00", "03-05 18:00"):
        table.at(when).passes()
        before = files()
        assert (table.passes(), table.said, files()) == ([], "", before)


def test_a_mistake_in_the_gms_workbook_holds_the_week_until_it_is_mended(table):
    table.game.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Ahs", "Amount": 5}])
    assert table.passes(code=1) == ["gm"]
    assert "cell C4" in table.last("gm") and "Did you mean Ash?" in table.game.do("status")
    assert table.says("Cy", "give 1 to Ash").passes(code=1) == ["cy", "di"]
    assert (table.at("03-05 18:00").passes(code=1), table.passes(code=1)) == (["ann", "bo", "cy", "di"], [])
    assert "the results will be late" in table.last("Ann")
    table.game.retype("GM", "Entries", {"Faction": "Ahs"}, Faction="Ash")
    assert table.passes() == EVERYONE
    assert (table.game.root / "auto.log").read_text().count("Ahs") == 1


@pytest.mark.parametrize(("name", "text"), [("campaign.toml", "name = “x”"), ("templates/cover.txt.j2", "{% if")])
def test_the_gm_is_told_even_of_a_mistake_in_what_their_mail_is_made_from(table, name, text):
    table.game.settings(mail={"gm": "rex@example.org"})
    table.passes()
    (table.game.root / "templates").mkdir()
    (table.game.root / name).write_text(text)
    assert (table.passes(code=1), table.passes(code=1)) == (["rex"], [])
    assert name in table.last("Rex")


def test_workbooks_that_are_left_open_stop_neither_the_week_nor_the_receipts(table):
    locks = [table.game.root / "~$gm.xlsx", table.game.root / "orders" / "~$ash.xlsx"]
    for lock in locks:
        lock.touch()
    assert table.at("03-05 18:00").passes(code=3) == sorted([*EVERYONE, "gm"])
    assert table.at("03-06 09:00").says("Ann", "give 5 to Birch").passes(code=3) == ["ann"]
    assert "Understood: Line 1" in table.last("Ann")
    for lock in locks:
        lock.unlink()
    assert table.passes() == []
    assert table.game.amounts("Ash", 2) == [5]


def test_a_spell_offline_that_held_nothing_up_is_no_news(table):
    table.at("03-04 19:00").says("Ann", "pass")
    with table.servers.outage():
        table.passes(code=1)
    assert table.passes() == ["ann", "bo", "cy", "di"]
    assert "has arrived" in table.last("Ann")


def test_a_week_whose_mail_never_went_out_is_not_run(table):
    table.servers.smtp.refusals["MAIL", "*"] = "451 4.3.0 Not today"
    table.servers.smtp.room = len(table.servers.smtp.taken) + 1
    for when in ("03-05 18:00", "03-12 18:00"):
        table.at(when).passes(code=3)
    table.servers.smtp.refusals.clear()
    table.at("03-20 12:00").passes()
    table.passes()
    assert table.game.week == 2 and "now due by Friday 26 March" in table.last("Ann")
    assert sum("a new deadline" in mail["Subject"] for mail in table.mails("Bo")) == 1


def test_the_gm_is_told_once_of_a_lost_database(table):
    (table.game.root / "campaign.db").unlink()
    assert (table.passes(code=1), table.passes(code=1)) == (["gm"], [])
    assert "restore" in table.last("gm")


def test_a_pass_that_is_killed_anywhere_is_finished_by_the_next(game, tmp_path, wait):
    game.settings(schedule={"deadline": "Friday 18:00", "timezone": "UTC"}, mail={"sender": "gm@example.org"})
    game.do("auto", "--once")
    answer(game, "Ann", "give 5 to Birch")
    wait(days=9)
    for nth, copy in each_stop(game, tmp_path / "copy", ["auto", "--once"], "killed", count(1, 7), at_least=50):
        copy.do("auto", "--once")
        assert (copy.week, copy.wealth()["Ash"], len(copy.mails("week-001"))) == (2, "47.00", 7), nth


def test_an_undone_week_is_news_to_the_players_and_waits_for_the_gm(table):
    table.at("03-05 18:00").passes()
    table.at("03-05 19:00").game.do("undo", "--week", 1)
    assert (table.passes(code=1), table.passes(code=1)) == (["ann", "bo", "cy", "di", "gm"], [])
    assert "has undone" in table.last("Bo") and table.game.week == 1
    table.game.do("run")
    assert (table.passes(), table.game.week) == ([], 2)


def test_a_scene_that_nobody_saw_in_time_holds_the_week_until_it_is_moved(table):
    table.game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    assert (table.at("03-06 09:00").passes(code=1), table.passes(code=1)) == (["ann", "bo", "cy", "di", "gm"], [])
    table.game.retype("GM", "Scenes", {"Scene": "Ford"}, Week=2)
    assert table.passes() == EVERYONE


def test_a_bug_reaches_the_gm_and_the_log_stays_bounded(table, monkeypatch):
    monkeypatch.setattr(auto, "LONGEST_LOG", 3000)
    monkeypatch.setattr(auto.Pass, "make", lambda *_: 1 / 0)
    assert [table.passes(code=1) for _ in range(20)] == [["gm"], *[[]] * 19]
    assert sum(path.stat().st_size for path in table.game.root.glob("auto.log*")) <= 6000


def test_a_command_waits_for_a_pass_and_a_pass_gives_way_to_a_command(game):
    folder, said = Folder(game.root), []
    with folder.locked():
        answer(game, "Ann", "give 5 to Birch")
        assert game.do("auto", "--once") == ""

    def command():
        with folder.locked():
            said.append("command")

    with folder.locked_for_a_pass():
        (waiting := threading.Thread(target=command)).start()
        waiting.join(0.3)
        said.append("pass")
    waiting.join()
    assert said == ["pass", "command"] and not game.mails("notices")


def test_left_going_it_opens_the_game_and_answers_until_it_is_stopped(tmp_path):
    game = Game.new(tmp_path / "game", [faction("Ash"), faction("Birch")], [person("Ann", "Ash")], start=False)
    command = [sys.executable, "-m", "processor", "auto", game.root, "--every", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as going:
        try:
            next(line for line in going.stdout if "Ctrl+C" in line)
            game.do("enter", "--as", "Ann", "give 5 to Birch")
            end = time.monotonic() + 120
            while not game.mails("notices") and time.monotonic() < end:
                time.sleep(0.1)
        finally:
            going.terminate()
    assert "Understood: Line 1" in game.told("Ann") and going.returncode == -signal.SIGTERM


def test_a_long_outage_that_held_nothing_up_is_no_news_once_it_is_over(table):
    with table.servers.outage():
        assert [table.at(when).passes(code=1) for when in ("03-02 01:00", "03-02 08:00")] == [[], []]
    assert table.at("03-02 09:00").passes() == []

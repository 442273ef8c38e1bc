"""The other processes that a command starts: when it is killed, and on computers that cannot fork."""

import re
import subprocess
import sys
import time

import pytest

from processor import guard
from tests.support.faults import snapshot
from tests.support.game import Game, faction, give
from tests.support.replies import answer


def timeless(game):
    """Another process has a clock of its own."""
    files = snapshot(game)
    times = '"recorded":"[^"]*"|"opened":[0-9.]*|,[0-9]+[.][0-9e+]*,'
    return files | {"campaign.db": [re.sub(times, "", row) for row in files["campaign.db"]]}


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Enough factions for the work to be shared out, even where workers must start afresh."""
    return Game.new(tmp_path_factory.mktemp("crowded") / "game", [faction(f"F{number}") for number in range(24)])


@pytest.fixture(scope="module")
def undisturbed(crowded, tmp_path_factory):
    game = crowded.clone(tmp_path_factory.mktemp("undisturbed") / "game")
    game.run()
    return timeless(game)


def test_a_run_that_is_really_killed_leaves_no_worker_holding_the_lock(crowded, undisturbed, tmp_path):
    game = crowded.clone(tmp_path / "game")
    command = [sys.executable, "-m", "processor", "run", game.root, "--week", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        while run.poll() is None and not list(game.root.glob("reports/week-001/factions/*.json")):
            time.sleep(0.005)
        run.kill()
        run.stdout.read()  # which ends only when every worker has
    game.do("run", "--week", 1)
    assert timeless(game) == undisturbed


def test_workers_that_start_afresh_as_on_windows_give_the_same_files(crowded, undisturbed, tmp_path):
    game = crowded.clone(tmp_path / "game")
    script = "from processor import cli, workers; workers.CAN_FORK = False; cli.main()"
    subprocess.run([sys.executable, "-c", script, "run", game.root, "--week", "1"], check=True, capture_output=True)
    assert timeless(game) == undisturbed


def test_mail_is_read_where_a_process_cannot_be_forked(game, monkeypatch):
    monkeypatch.setattr(guard, "CAN_FORK", False)
    path = game.sends("Ann", give(4, "Birch"))
    answer(game, "Ann", "give 5 to Cedar", files={"ash.xlsx": path.read_bytes()})
    path.unlink()
    game.run()
    assert game.played("Ash") == [("Give 4 to Birch", "done"), ("Give 5 to Cedar", "done")]

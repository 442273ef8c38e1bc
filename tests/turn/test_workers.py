"""Campaigns that are large enough to be written on all cores."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from processor import guard
from tests.support.game import Game, editing, faction, give
from tests.support.replies import answer


@pytest.mark.parametrize("first", ["pass", "import excelize"], ids=["forked", "spawned"])
def test_a_run_ends_when_its_workers_have_edited_peoples_own_tabs(tmp_path, first):
    game = Game.new(tmp_path / "game", [faction(f"House {at}") for at in range(24)])
    with editing(game.book("House 3")) as workbook:
        workbook.create_sheet("Plans")["A1"] = "ours"
    program = f"{first}; from processor.cli import main; main()"
    command = [sys.executable, "-c", program, "run", game.root, "--week", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert game.cells("House 3", "Plans") == "ours" and "Week 2" in game.cells("House 3")


def test_mail_is_read_where_a_process_cannot_be_forked(game, monkeypatch):
    monkeypatch.setattr(guard, "sys", SimpleNamespace(platform="win32", maxsize=sys.maxsize))
    path = game.sends("Ann", give(4, "Birch"))
    answer(game, "Ann", "give 5 to Cedar", files={"ash.xlsx": path.read_bytes()})
    path.unlink()
    game.run()
    assert game.played("Ash") == [("Give 4 to Birch", "done"), ("Give 5 to Cedar", "done")]

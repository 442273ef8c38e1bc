"""Backups, and bringing one back."""

import shutil

import pytest

from tests.support.faults import rows_in
from tests.support.game import cli, give


@pytest.fixture(scope="module")
def _mid_week(_started, tmp_path_factory):
    game = _started.clone(tmp_path_factory.mktemp("mid-week") / "game")
    game.orders("Ash", give(4, "Birch", Repeat="Yes"))
    game.run()
    game.run()
    game.sends("Ann", give(1, "Cedar"))
    game.do("check", "--notify")
    return game


@pytest.fixture
def mid_week(_mid_week, tmp_path):
    """Week 3, with a standing order, a reply that has been taken in and archived, and a receipt for it."""
    return _mid_week.clone(tmp_path / "game")


LOSSES = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:3000]),
    "overwritten": lambda path: path.write_text("not a database" * 100),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_database_is_never_a_new_campaign_and_comes_back_whole(mid_week, loss):
    game, database = mid_week, mid_week.root / "campaign.db"
    rows = rows_in(database)
    LOSSES[loss](database)
    before = game.files()
    for command in ("start", "run", "check", "status", "undo", "verify", "simulate"):
        assert "bourse restore" in game.do(command, code=1)
    assert game.files() == before
    assert "Week 3 is open" in game.do("restore")
    assert rows_in(database) == rows
    game.do("check", "--notify")
    assert {name for name in game.files() if name.startswith("outbox")} <= before.keys()
    game.sends("Ann", give(2, "Cedar"))  # a workbook that was issued after the backup
    game.do("run")
    assert [order for order, _ in game.played("Ash")] == ["Give 4 to Birch", "Give 1 to Cedar", "Give 2 to Cedar"]


def test_a_damaged_backup_is_passed_over_and_its_week_is_not_played_again(mid_week):
    database = mid_week.root / "campaign.db"
    rows = rows_in(database)
    for path in (database, max(mid_week.root.glob("backups/*"))):
        path.write_bytes(path.read_bytes()[:3000])
    assert "was passed over" in mid_week.do("restore")
    assert rows_in(database) == rows


def test_a_sound_database_is_left_alone(mid_week):
    before = mid_week.files()
    assert "left as it is" in mid_week.do("restore")
    assert mid_week.files() == before


def test_only_the_last_few_are_kept(game):
    for _ in range(7):
        game.run()
    assert [path.name[5:] for path in sorted(game.root.glob("backups/*"))] == [f"week-00{n}.db.gz" for n in range(3, 8)]
    assert len(list(game.root.glob("archive/journal/*"))) == 5


def test_with_no_backup_it_still_never_starts_afresh(mid_week):
    shutil.rmtree(mid_week.root / "backups")
    for name in ("campaign.db", "campaign.toml", "gm.xlsx"):
        (mid_week.root / name).unlink()
    assert "no backup to restore" in mid_week.do("start", code=1)
    assert "no backup to restore" in cli("new", mid_week.root, code=1).output
    assert "no sound backup" in mid_week.do("restore", code=1)

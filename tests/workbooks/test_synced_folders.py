"""What spreadsheet programs and syncing services leave beside a workbook: locks, conflicted copies and litter."""

from pathlib import Path

import pytest

from tests.support.game import give


@pytest.mark.parametrize(("lock", "program"), [("~$gm.xlsx", "Excel"), (".~lock.gm.xlsx#", "LibreOffice")])
def test_a_workbook_that_is_open_is_not_written_under_its_user(game, lock, program):
    (game.root / lock).write_text("x")
    before = game.book("GM").read_bytes()
    said = game.run(code=3)
    assert f"open in {program}" in said and f"delete the hidden file {game.root / lock}" in said
    assert (game.book("GM").read_bytes(), len(game.mails("week-001"))) == (before, 6)
    (game.root / lock).unlink()
    assert "recorded and delivered" in game.do("run")


@pytest.mark.parametrize(
    "name",
    [
        "ash (conflicted copy 2027-01-08)",
        "ash.sync-conflict-1",
        "ash (Anns in Konflikt stehende Kopie)",
        "ash (1)",
        "ash-LAPTOP-7",
    ],
)
def test_a_conflicted_copy_beside_a_workbook_in_the_home_folder_is_taken_in(game, tmp_path, monkeypatch, name):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "~/synced/ash.xlsx"}])
    game.do("check")
    home = tmp_path / "synced" / "ash.xlsx"
    for copy, amount in ((home.with_stem(name), 6), (home.with_stem("ash, my draft"), 30)):
        copy.write_bytes(home.read_bytes())
        game.orders(copy, give(amount, "Birch"))
    game.do("run")
    assert game.played("Ash") == [("Give 6 to Birch", "done")]
    assert sorted(path.stem for path in home.parent.iterdir()) == ["ash", "ash, my draft"]


def test_a_conflicted_copy_of_the_gms_workbook_stops_the_run_and_litter_does_not(game):
    for litter in ("Icon\r", "__MACOSX/ash.xlsx", ".stfolder/marker", "ash.xlsx.crdownload", "desktop.ini"):
        (path := game.root / "inbox" / litter).parent.mkdir(exist_ok=True)
        path.write_text("x")
    (copy := game.root / "gm (conflicted copy).xlsx").write_bytes(game.book("GM").read_bytes())
    assert "gm (conflicted copy).xlsx: this looks like a conflicted copy of gm.xlsx" in game.run(code=1)
    copy.unlink()
    game.run()

"""Which mail carries a workbook, and what stays in the campaign's folder."""

import hashlib

import pytest

from tests.support.game import editing, give
from tests.support.replies import answer


def has_a_workbook(game, who):
    """In their last notice."""
    mail = [each for each in game.mails("notices") if f"{who.lower()}@" in each["To"]][-1]
    return any(part.get_filename().endswith(".xlsx") for part in mail.iter_attachments())


def returns_one(game, who, *rows):
    path = game.sends(who, *rows)
    answer(game, who, "", files={"orders.xlsx": path.read_bytes()})
    path.unlink()


def open_and_save(path):
    with editing(path):
        pass


def test_a_notice_has_a_workbook_only_for_someone_who_has_returned_one(game):
    returns_one(game, "Cy", give(3, "Ash", Cy="Yes"))
    answer(game, "Ann", "give 1 to Birch")
    game.do("check", "--notify")
    assert [has_a_workbook(game, who) for who in ("Cy", "Di", "Ann")] == [True, False, False]
    assert "attached" not in game.told("Ann")
    for _ in range(6):
        game.run()
    game.do("check", "--notify")
    assert [has_a_workbook(game, who) for who in ("Cy", "Di")] == [True, False]


@pytest.mark.parametrize("words", ["workbook", "Workbook please", "please send me a new workbook"])
def test_a_workbook_can_be_asked_for_and_plays(game, words):
    answer(game, "Ann", f"give 1 to Birch\n{words}")
    game.do("check", "--notify")
    assert has_a_workbook(game, "Ann") and "You asked for your workbook" in game.told("Ann")
    game.sends("Ann", give(2, "Cedar"))
    game.do("run")
    assert game.played("Ash") == [("Give 1 to Birch", "done"), ("Give 2 to Cedar", "done")]


@pytest.mark.parametrize("words", ["Workbook attached", "I will send the workbook tomorrow", "The workbook is lovely"])
def test_talk_of_a_workbook_is_passed_on(game, words):
    answer(game, "Ann", words)
    game.do("check", "--notify")
    assert f"passed on: “{words}”" in game.told("Ann")
    assert not has_a_workbook(game, "Ann")


def test_a_workbook_made_from_a_home_that_a_person_saved_has_only_its_readers_token(game):
    answer(game, "Ann", "status")
    game.do("check", "--notify")
    open_and_save(game.book("Ash"))
    game.gm(Scenes=[{"Week": 1, "Scene": "The quay", "Merchant": "Mara", "GM coin": 2}])
    game.do("check")
    open_and_save(game.book("Ash"))
    game.do("check", "--notify")
    assert has_a_workbook(game, "Ann") and not has_a_workbook(game, "Cy")
    token = game.cells("Ash", "Bourse").split("Token\n")[1].split()[0]
    assert token not in game.cells(game.sends("Ann"))


def test_each_file_is_archived_once(game):
    game.orders("Ash", give(1, "Birch"))
    game.sends("Bo", give(2, "Ash"))
    returns_one(game, "Cy", give(3, "Ash", Cy="Yes"))
    game.do("run")
    kept = [path for path in (game.root / "archive" / "week-001").rglob("*") if path.is_file()]
    assert sorted(path.suffix for path in kept if path.parent.name == "returned") == [".eml", ".xlsx"]
    assert len({hashlib.sha256(path.read_bytes()).digest() for path in kept}) == len(kept) == 6


def test_mail_with_no_server_is_cleared_once_it_is_out_of_use_and_the_gms_own_files_stay(game):
    game.run()
    theirs = game.root / "outbox" / "week-001" / "to remember.eml"
    theirs.write_text("x")
    (theirs.parent / "ash-ann-0a1b2c.eml").write_text("from an earlier release")
    for _ in range(4):
        game.run()
    left = {path.parent.name for path in (game.root / "outbox").rglob("*.eml") if path != theirs}
    assert left == {"welcome", "week-003", "week-004", "week-005"}
    assert theirs.exists()

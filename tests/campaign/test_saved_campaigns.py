"""A campaign saved in each released storage format still opens, whole.

format-N.zip is the demo, with week 4 undone and re-run, and week 5 checked with a reply in the inbox.
format-1-copies.zip is a week 2 with several delegates' copies in the inbox, others in players' hands, and all the
templates copied. Old mail and pages are left out. Never make one again: add one for each new format.
"""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from tests.support.faults import each_stop
from tests.support.game import Game, editing, give, reply, saved

FIXTURES = Path(__file__).parent.parent / "fixtures"
RELEASED = [1, 2, 3]


@pytest.fixture(params=RELEASED)
def released(request, tmp_path):
    shutil.unpack_archive(FIXTURES / f"format-{request.param}.zip", tmp_path)
    return Game(tmp_path)


def expected(game, week):
    return json.loads((game.root / f"expected-week-{week}.json").read_text("utf-8"))


def holds(result, earlier):
    """Later releases may add keys."""
    if isinstance(earlier, dict):
        return all(holds(result[key], value) for key, value in earlier.items())
    return result == earlier


def test_it_verifies_unchanged_and_plays_on(released):
    before = released.files()
    assert "Replayed 4 weeks" in released.do("verify")
    assert "week 5 of 12 is open" in released.do("status")
    released.do("run", "--dry-run")
    assert {name: file for name, file in released.files().items() if not name.startswith("preview/")} == before
    warnings = released.do("run").partition("Warnings\n")[2].partition("\n\n")[0].splitlines()
    assert [each for each in warnings if "hire the eel" not in each and "Teo" not in each] == []  # the demo's own
    assert holds(released.result(), expected(released, 5))


def test_its_last_week_can_be_undone_and_played_again(released):
    before = released.result()
    released.do("undo", "--week", 4)
    released.do("run")
    assert holds(released.result(), before)


@pytest.mark.parametrize("released", RELEASED[1:], indirect=True)  # format 1 had no backups
def test_its_backup_can_be_restored(released):
    (released.root / "campaign.db").unlink()
    released.do("restore")
    released.do("run")
    assert holds(released.result(), expected(released, 5))


@pytest.fixture
def with_copies(tmp_path):
    shutil.unpack_archive(FIXTURES / "format-1-copies.zip", tmp_path / "game")
    return Game(tmp_path / "game")


def in_hand(game, name):
    return reply(game, None, name, (game.root / "in-players-hands" / name).read_bytes())


@pytest.mark.parametrize("checked", [False, True])
def test_copies_in_the_inbox_play_as_they_would_have_under_the_gms_old_templates(with_copies, checked):
    if checked:
        with_copies.do("check", "--notify")
    with_copies.do("run")
    assert holds(with_copies.result(), expected(with_copies, 2))
    assert with_copies.played("Cedar") == [("Give 1 to Birch", "done"), ("Give 7 to Birch", "outvoted")]
    for week in (2, 1):
        with_copies.do("undo", "--week", week)
    for _ in range(2):
        with_copies.do("run")
    assert holds(with_copies.result(), expected(with_copies, 2))
    with_copies.do("verify")


def test_workbooks_in_players_hands_still_give_orders_for_their_own_week(with_copies):
    game = with_copies
    game.do("check")
    game.orders(correction := in_hand(game, "ash-week-2.xlsx"), give(3, "Birch"))
    saved(correction, 3660)
    game.orders(in_hand(game, "birch-week-2.xlsx"), give(1, "Cedar"))
    game.orders(stale := in_hand(game, "birch-week-1.xlsx"), give(30, "Ash"), week=1)
    with editing(stale) as workbook:
        workbook["Orders week 1"].title = "Orders week 2"
    game.do("run")
    assert (game.played("Ash"), game.played("Birch")) == ([("Give 3 to Birch", "done")], [("Give 1 to Cedar", "done")])


def test_an_upgrade_that_is_stopped_is_finished_by_repeating_the_command(with_copies, tmp_path):
    command, seen = ["run", "--week", 2], set()
    for kind in ("killed", "full"):
        for nth, game in each_stop(with_copies, tmp_path / "copy", command, kind, count(1, 7), at_least=50, seen=seen):
            game.do(*command)
            assert holds(game.result(), expected(game, 2)), (kind, nth)

"""A check reads only the home workbooks that may have changed, and comes to the same as if it had read them all."""

import os
import shutil
from random import Random
from unittest.mock import patch

import pytest

from processor.campaign.this_computer import notes_folder
from processor.channels.xlsx.book import XlsxBook
from tests.support.game import buy, give, saved, unpacked
from tests.support.replies import answer


def workbooks_read(game):
    with patch.object(XlsxBook, "read", autospec=True, side_effect=XlsxBook.read) as read:
        game.do("check", "--notify", code=None)
    return {call.args[0].path.stem for call in read.call_args_list} - {"gm"}


def test_a_reply_is_answered_without_reading_anyone_elses_workbook(game):
    assert workbooks_read(game) == {"ash", "birch", "cedar"}
    game.do("check", "--notify")  # which reads again those that the first one wrote
    assert workbooks_read(game) == set()
    answer(game, "Ann", "give 5 to Birch")
    assert workbooks_read(game) == {"ash"}
    assert game.amounts("Ash", 1) == [5]


def test_an_edit_is_seen_though_the_files_date_is_unchanged(game):
    game.do("check")
    before = game.book("Ash").stat()
    game.orders("Ash", give(5, "Birch"))
    os.utime(game.book("Ash"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Ready (1): Ash" in game.do("check")


def test_a_damaged_note_costs_only_time(game):
    game.do("check")
    (notes_folder(game.root) / "quiet-homes.json").write_bytes(b'{"Ash": [')
    assert workbooks_read(game) == {"ash", "birch", "cedar"}


def _typed(name, *rows):
    def step(game):
        game.orders(name, *rows)
        saved(game.book(name), 60 * len(game.rows(name, f"Orders week {game.week}")))  # the same in both

    return step


def _replied(who, text):
    return lambda game: game.do("enter", "--as", who, text, code=None)


def _template_added(game):
    (game.root / "templates").mkdir(exist_ok=True)
    (game.root / "templates" / "results.txt.j2").write_text("{% macro Offer(e, you) %}Deal?{% endmacro %}")


def _stat_changed(game):
    game.gm(Factions=[{"Faction": "Birch", "Commerce": 14}])
    saved(game.book("GM"), 0)


def _scene_added(game):
    game.gm(Scenes=[{"Week": game.week, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    saved(game.book("GM"), 0)


STEPS = [
    _typed("Ash", give(1, "Birch")),
    _typed("Birch", buy("Gold", 1)),
    _typed("Cedar", give(2, "Ash", Cy="Yes")),
    _replied("Ann", "lend 5 to Birch"),
    _replied("Bo", "message Cedar: Hello."),
    _replied("Bo", "buy 2 Military"),
    _replied("Di", "yes all"),
    _stat_changed,
    _scene_added,
    lambda game: game.settings(deadline="Friday", rules={"open_bidding": True}),
    _template_added,
    lambda game: game.run(code=None),
]


def check(game):
    return game.do("check", "--notify", code=None).replace(str(game.root), "")


def check_without_notes(game):
    shutil.rmtree(notes_folder(game.root), ignore_errors=True)
    return check(game)


def homes(game):
    return [unpacked(game.book(name).read_bytes()) for name in ("Ash", "Birch", "Cedar")]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_the_files_are_those_that_reading_everything_gives(game, tmp_path, seed):
    forgetful = game.clone(tmp_path / "forgetful")
    for step in Random(seed).sample(STEPS, len(STEPS)):
        step(game)
        step(forgetful)
        for _ in range(2):  # a home is noted as quiet only by a check that did not write it
            assert check(game) == check_without_notes(forgetful)
        assert homes(game) == homes(forgetful)
    assert len(game.mails("")) == len(forgetful.mails(""))

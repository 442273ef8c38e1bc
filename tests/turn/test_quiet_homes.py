"""A check reads only the home workbooks that may have changed, and comes to the same as if it had read them all."""

import os
import shutil
from random import Random
from unittest.mock import patch

import pytest

from processor.campaign.this_computer import notes_folder
from processor.channels.xlsx.book import XlsxBook
from tests.support.game import buy, give, saved
from tests.support.replies import answer

NAMES = ("Ash", "Birch", "Cedar")


def workbooks_read(game):
    with patch.object(XlsxBook, "read", autospec=True, side_effect=XlsxBook.read) as read:
        game.do("check", "--notify", code=None)
    return {call.args[0].path.stem for call in read.call_args_list} - {"gm"}


def test_a_reply_is_answered_without_reading_anyone_elses_workbook(game):
    assert workbooks_read(game) == {"ash", "birch", "cedar"}
    workbooks_read(game)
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
        saved(game.book(name), 60 * len(game.rows(name, f"Orders week {game.week}")))

    return step


def _replied(who, text):
    return lambda game: game.do("enter", "--as", who, text, code=None)


def _templated(game):
    (game.root / "templates").mkdir(exist_ok=True)
    (game.root / "templates" / "results.txt.j2").write_text("{% macro Offer(e, you) %}Deal?{% endmacro %}")


def _gm(**tabs):
    def step(game):
        game.gm(**{tab: [row | {"Week": game.week} if "Week" in row else row] for tab, row in tabs.items()})
        saved(game.book("GM"), 0)

    return step


STEPS = [
    _typed("Ash", give(1, "Birch")),
    _typed("Birch", buy("Gold", 1)),
    _typed("Cedar", give(2, "Ash", Cy="Yes")),
    _replied("Ann", "lend 5 to Birch"),
    _replied("Bo", "message Cedar: Hello."),
    _replied("Bo", "buy 2 Military"),
    _replied("Di", "yes all"),
    _gm(Factions={"Faction": "Birch", "Commerce": 14}),
    _gm(Scenes={"Week": 0, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}),
    lambda game: game.settings(deadline="Friday", rules={"open_bidding": True}),
    _templated,
    lambda game: game.run(code=None),
]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_the_files_are_those_that_reading_everything_gives(game, tmp_path, seed):
    forgetful, outputs = game.clone(tmp_path / "forgetful"), {}
    for step in Random(seed).sample(STEPS, len(STEPS)):
        for each in (game, forgetful):
            step(each)
            for _ in range(2):
                if each is forgetful:
                    shutil.rmtree(notes_folder(each.root), ignore_errors=True)
                outputs[each] = each.do("check", "--notify", code=None).replace(str(each.root), "")
        assert outputs[game] == outputs[forgetful]
        assert [game.cells(name) for name in NAMES] == [forgetful.cells(name) for name in NAMES]
    assert len(game.mails("")) == len(forgetful.mails(""))

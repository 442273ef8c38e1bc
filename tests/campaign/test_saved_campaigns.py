"""A campaign saved in each released storage format still opens, whole.

Each fixture is the demo, with week 4 undone and re-run, and week 5 checked with a reply in the inbox. Its old mail and
pages are left out. Never make one again: add one for each new format.
"""

import json
import shutil
from pathlib import Path

import pytest

from processor.campaign.store import FORMAT
from tests.support.game import Game

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture(params=range(1, FORMAT + 1))
def saved(request, tmp_path):
    shutil.unpack_archive(FIXTURES / f"format-{request.param}.zip", tmp_path)
    return Game(tmp_path)


def holds(result, earlier):
    """Later releases may add keys."""
    if isinstance(earlier, dict):
        return all(holds(result[key], value) for key, value in earlier.items())
    return result == earlier


def test_it_verifies_and_plays_on(saved):
    assert "Replayed 4 weeks" in saved.do("verify")
    assert "week 5 of 12 is open" in saved.do("status")
    assert "Warnings" not in saved.do("run")
    assert holds(saved.result(), json.loads((saved.root / "expected-week-5.json").read_text("utf-8")))


def test_its_last_week_can_be_undone_and_played_again(saved):
    before = saved.result()
    saved.do("undo", "--week", 4)
    saved.do("run")
    assert holds(saved.result(), before)

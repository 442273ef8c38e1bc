"""The commands that make a campaign: new, start and demo."""

import re

from tests.support.game import Game, cli


def test_new_never_overwrites_and_start_needs_factions(tmp_path):
    cli("new", tmp_path)
    before = Game(tmp_path).files()
    assert "already has" in cli("new", tmp_path, code=1).output
    assert "no factions yet" in cli("start", tmp_path, code=1).output
    assert "has not started" in cli("run", tmp_path, code=1).output
    assert Game(tmp_path).files() == before
    assert "no campaign in" in cli("status", tmp_path / "nowhere", code=1).output
    cli("run", "--week", "soon", code=2)


def test_start_again_changes_nothing(game):
    before = game.files()
    assert "already started" in game.do("start", code=1)
    assert game.files() == before


def test_the_demo_ends_with_a_week_ready_to_run(tmp_path):
    said = cli("demo", tmp_path).output
    assert all((tmp_path / path).is_file() for path in re.findall(r"- (\S+\.(?:html|xlsx)):", said))
    game = Game(tmp_path)
    assert "Nothing yet" not in game.do("run")
    assert game.result()["week"] == 5
    assert "Heron Company and Cinder Works went to war" in game.text("newsletter.md", 4)
    cli("demo", tmp_path, code=1)

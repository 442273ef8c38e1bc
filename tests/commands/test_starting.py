"""The commands that make a campaign: new, start and demo."""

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

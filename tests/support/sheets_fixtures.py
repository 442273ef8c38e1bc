"""Fixtures for tests of Google Sheets. A test module asks for them through `pytest_plugins`."""

import pytest

from tests.support.sheets_game import SheetGame
from tests.support.sheets_server import SheetsServer

_built = {}


@pytest.fixture
def google(monkeypatch, tmp_path_factory):
    """The key is written afresh for each test, but at one path, which a campaign that was built earlier may name."""
    with SheetsServer(tmp_path_factory.getbasetemp() / "key.json") as server:
        server.install(monkeypatch)
        yield server


@pytest.fixture
def short_tabs(monkeypatch):
    """For tests that type only near the top of a tab. Its hundreds of formatted rows are most of every answer."""
    for module in ("channels.google.edits", "outbox.workbooks.gm_workbook"):
        monkeypatch.setattr(f"processor.{module}.ROWS_WITH_DROPDOWNS", 30)


@pytest.fixture
def built_once(google, short_tabs, tmp_path, tmp_path_factory):
    """Gives a copy of the campaign that `build(google, root, ...)` makes. Its Sheets replace all that Google holds."""

    def copy_of(build, *args, **options):
        key = build, repr((args, options))
        if key not in _built:
            game = build(google, tmp_path_factory.mktemp("built") / "game", *args, **options)
            _built[key] = game, google.save()
        game, saved = _built[key]
        google.restore(saved)
        return game.clone_on(google, tmp_path / "game")

    return copy_of


@pytest.fixture
def sheet_game(built_once):
    """Gives a campaign in which those named are on Sheets."""
    return lambda *online, **options: built_once(SheetGame.on, online, **options)

"""Fixtures for tests of Google Sheets. A test module asks for them through `pytest_plugins`."""

import pytest

from tests.support.sheets_game import SheetGame
from tests.support.sheets_server import SheetsServer


@pytest.fixture
def google(monkeypatch, tmp_path):
    with SheetsServer(tmp_path / "key.json") as server:
        server.install(monkeypatch)
        yield server


@pytest.fixture
def short_tabs(monkeypatch):
    """For tests that type only near the top of a tab. Its hundreds of formatted rows are most of every answer."""
    for module in ("channels.google.edits", "outbox.workbooks.gm_workbook"):
        monkeypatch.setattr(f"processor.{module}.ROWS_WITH_DROPDOWNS", 30)


@pytest.fixture
def sheet_game(google, tmp_path):
    """Makes a campaign in which those named are on Sheets."""
    return lambda *online, folder="game", **options: SheetGame.on(google, tmp_path / folder, online, **options)

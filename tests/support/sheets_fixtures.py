"""Fixtures for tests of Google Sheets. A test module asks for them through `pytest_plugins`."""

import pytest

from tests.support.sheets_game import SheetGame
from tests.support.sheets_server import SheetsServer


@pytest.fixture
def google(monkeypatch, tmp_path):
    with SheetsServer() as server:
        server.install(monkeypatch)
        server.key_file = server.write_key(tmp_path / "key.json")
        yield server


@pytest.fixture
def sheet_game(google, tmp_path):
    """Makes a campaign in which those named are on Sheets."""
    return lambda *online, folder="game", **options: SheetGame.on(google, tmp_path / folder, online, **options)

import pytest

from tests.support.discord_server import DiscordServer
from tests.support.mail_fixtures import loopback_only, ring, start_servers, table, unattended, wait  # noqa: F401


@pytest.fixture
def discord(monkeypatch):
    with DiscordServer() as server:
        monkeypatch.setenv("BOURSE_DISCORD_WEBHOOK", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server

import pytest

from tests.support.discord_server import DiscordServer
from tests.support.mail_fixtures import loopback_only, ring, start_servers  # noqa: F401
from tests.support.mail_servers import PASSWORD
from tests.support.unattended import Unattended


@pytest.fixture
def unattended(tmp_path, request, monkeypatch):
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)
    servers = request.getfixturevalue("start_servers")()
    return lambda schedule=None, **settings: Unattended(tmp_path / "table", servers, monkeypatch, schedule, **settings)


@pytest.fixture
def discord(monkeypatch):
    with DiscordServer() as server:
        monkeypatch.setenv("BOURSE_DISCORD_WEBHOOK", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server

"""Loopback servers, campaigns that use them, and a keyring, for the tests that send or fetch."""

import socket
from contextlib import ExitStack
from datetime import timedelta
from functools import partial

import pytest
from keyring.backend import KeyringBackend

from processor import clock
from tests.support.mail_servers import HOST, PASSWORD, MailServers, authority, hurry_pymap
from tests.support.unattended import Inviting, Unattended


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A prompt's default host, accepted by mistake, fails the test before it is looked up."""
    look_up = socket.getaddrinfo

    def guarded(host, *args, **options):
        if host != HOST:
            pytest.fail(f"{host} is not loopback")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("FQDN", "localhost")  # or pymap looks up this computer's name


@pytest.fixture
def start_servers(tmp_path, monkeypatch):
    authority().cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    hurry_pymap(monkeypatch)
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(MailServers(*args, **options))


@pytest.fixture
def connect(game, start_servers, monkeypatch):
    """Start servers, and give `game` their settings and password."""

    def connect(*args, **options):
        servers = start_servers(*args, **options)
        game.settings(mail=servers.settings)
        monkeypatch.setenv("BOURSE_MAIL_PASSWORD", options.get("password", PASSWORD))
        return servers

    return connect


@pytest.fixture
def servers(connect):
    return connect()


@pytest.fixture
def open_table(tmp_path, start_servers, monkeypatch):
    """Open a campaign that has servers of its own. Encryption is left to the tests of sending and fetching."""
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)

    def open_table(kind, *args, root=tmp_path / "table", **settings):
        return kind(root, start_servers("none"), monkeypatch, *args, **settings)

    return open_table


@pytest.fixture
def unattended(open_table):
    return lambda schedule=None, **settings: open_table(Unattended, schedule, **settings)


@pytest.fixture
def table(unattended):
    return unattended()


@pytest.fixture
def inviting(open_table):
    return partial(open_table, Inviting)


@pytest.fixture
def wait(monkeypatch):
    """Move the clock on, by days=9 or the like."""

    def wait(**time):
        later = clock.now() + timedelta(**time)
        monkeypatch.setattr(clock, "now", lambda: later)

    return wait


class Memory(KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.held = {}

    def get_password(self, service, username):
        return self.held.get((service, username))

    def set_password(self, service, username, password):
        self.held[service, username] = password


@pytest.fixture
def ring(monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", memory := Memory())
    return memory

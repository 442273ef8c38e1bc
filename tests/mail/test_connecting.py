import socket

import pytest

from processor.channels.mail import account
from processor.channels.mail.account import MailError
from processor.channels.mail.fetch import mailbox
from processor.channels.mail.send import courier
from processor.channels.settings import Mail
from tests.support.mail_servers import HOST, PASSWORD

both = pytest.mark.parametrize("way", [courier, mailbox])


def failure(way, servers, password=PASSWORD, **changes):
    with pytest.raises(MailError) as caught, way(Mail(**servers.settings | changes), password):
        pass
    return str(caught.value)


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("certificate", ["untrusted", "wrong name"])
def test_a_bad_certificate_is_refused_before_any_login(game, connect, security, certificate):
    servers = connect(security, certificate)
    output = game.run(code=1)
    assert "certificate that cannot be trusted" in output
    assert "--no-fetch" in output
    assert game.week == 1
    assert "certificate that cannot be trusted" in game.run("--no-fetch", code=3)
    assert not servers.smtp.logins
    assert not servers.smtp.taken


@both
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_server_with_no_encryption_is_never_fallen_back_on(start_servers, way, security):
    servers = start_servers("none")
    assert "secure connection" in failure(way, servers, security=security, imap_security=security)
    assert not servers.smtp.logins


def test_loopback_may_go_without_encryption(game, connect):
    servers = connect("none")
    game.run()
    assert len(servers.smtp.taken) == 6


@both
def test_a_wrong_password_is_explained(start_servers, way):
    servers = start_servers()
    assert "did not accept the password" in failure(way, servers, "wrong")
    assert "did not accept the password" in failure(way, servers, "two\r\nlines")
    assert "did not accept the password" in failure(way, servers, "not text \udcff")


def test_with_no_password_bourse_says_that_it_has_none(game, servers, monkeypatch):
    monkeypatch.delenv("BOURSE_MAIL_PASSWORD")
    assert "has no password" in game.run(code=1)
    assert "has no password" in game.run("--no-fetch", code=3)


def test_a_busy_server_is_not_taken_for_a_wrong_password(start_servers):
    servers = start_servers()
    servers.smtp.login_reply = "454 4.7.0 Too many logins"
    said = failure(courier, servers)
    assert "454" in said
    assert "password" not in said


def test_a_connection_lost_at_login_is_not_taken_for_a_wrong_password(start_servers, monkeypatch):
    async def crash(*_):
        raise ConnectionResetError

    monkeypatch.setattr("pymap.backend.dict.Login.authenticate", crash)
    assert "hung up" in failure(mailbox, start_servers())


@pytest.mark.parametrize(("real", "typed"), [("blåbær", "blåbær"), ("abcd efgh", "abcd\xa0efgh\n")])
def test_accented_and_pasted_passwords_work(game, connect, monkeypatch, real, typed):
    servers = connect(password=real)
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", typed)
    game.run()
    assert len(servers.smtp.taken) == 6


@both
def test_a_closed_port_is_explained(start_servers, way):
    with socket.socket() as held:
        held.bind((HOST, 0))
        port = held.getsockname()[1]
        assert f"port {port}" in failure(way, start_servers(), smtp_port=port, imap_port=port)


@both
def test_a_silent_server_is_given_up_on(start_servers, way, monkeypatch):
    monkeypatch.setattr(account, "TIMEOUT", 0.05)
    with socket.create_server((HOST, 0)) as silent:
        port = silent.getsockname()[1]
        assert "did not answer in time" in failure(way, start_servers(), smtp_port=port, imap_port=port)


@both
def test_swapped_ports_are_explained(start_servers, way):
    servers = start_servers()
    assert "cannot be used" in failure(way, servers, smtp_port=servers.imap.port, imap_port=servers.smtp.port)


def test_a_missing_folder_is_named(start_servers):
    assert "no folder called Ordrès" in failure(mailbox, start_servers(), imap_folder="Ordrès")

import keyring.backends.fail
import keyring.backends.null
import pytest

from processor.campaign.settings import load_settings
from processor.channels.settings import Mail
from tests.support.game import Game, cli
from tests.support.mail_fixtures import Memory
from tests.support.mail_servers import ACCOUNT, HOST, PASSWORD

SENDER = f"The GM <{ACCOUNT}>"


class Broken(Memory):
    def get_password(self, *_):
        raise RuntimeError("the system's own error")

    set_password = get_password


@pytest.fixture
def fresh(tmp_path):
    cli("new", tmp_path / "fresh")
    return Game(tmp_path / "fresh")


def answers(servers, password=PASSWORD, sender=SENDER, fetch=True):
    incoming = ["y", HOST, servers.imap.port, servers.security] if fetch else ["n"]
    return [sender, HOST, servers.smtp.port, servers.security, "", *incoming, password]


def set_up(game, *typed, code=0):
    """Yes to mail, then what is typed, then no to Google."""
    return game.do("setup", input="".join(f"{line}\n" for line in ("y", *typed, "n")), code=code)


def toml(game):
    return (game.root / "campaign.toml").read_text("utf-8")


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_setup_tries_the_account_and_keeps_the_comments(fresh, start_servers, ring, security):
    servers = start_servers(security)
    (fresh.root / "campaign.toml").write_text(before := "# Mind the penguins\n" + toml(fresh), "utf-8")
    output = set_up(fresh, *answers(servers))
    assert "All set." in output
    assert [mail["Subject"] for mail in servers.smtp.to("gm")] == ["Bourse can send your mail"]
    settings, problems = load_settings(fresh.root)
    assert (settings.mail, problems) == (Mail(**servers.settings), [])
    for old, new in zip(before.splitlines(), toml(fresh).splitlines(), strict=True):
        assert old.rpartition("# ")[2] in new
    assert ring.held == {("bourse", ACCOUNT): PASSWORD}
    assert not any(b"tulip" in content for content in (output.encode(), *fresh.files().values()))


@pytest.mark.parametrize(
    "text", ["", "mail = {imap_folder = 'INBOX'}\n", "mail.imap_folder = 'INBOX'\n# sender = me\n", "# sender = 'x'"]
)
def test_any_layout_of_the_file_stays_valid(fresh, start_servers, ring, text):
    servers = start_servers()
    (fresh.root / "campaign.toml").write_text(text, "utf-8")
    set_up(fresh, *answers(servers))
    settings, problems = load_settings(fresh.root)
    assert (settings.mail, problems) == (Mail(**servers.settings), [])


def test_the_next_command_uses_the_kept_password(game, start_servers, ring):
    servers = start_servers()
    set_up(game, *answers(servers), "n")
    game.run()
    assert len(servers.smtp.taken) == 1 + 6


def test_a_second_setup_needs_only_enter_and_can_stop_the_fetching(fresh, start_servers, ring):
    servers = start_servers()
    set_up(fresh, *answers(servers))
    before = toml(fresh)
    set_up(fresh, *[""] * 10)
    assert toml(fresh) == before
    set_up(fresh, *[""] * 5, "n", "")
    assert not load_settings(fresh.root)[0].mail.imap_host
    assert len(servers.smtp.taken) == 3


def test_mail_written_earlier_is_sent_on_request_from_the_real_sender(game, start_servers, ring):
    game.do("check", "--notify")
    game.run()
    servers = start_servers()
    assert "Sent 6 mails." in set_up(game, *answers(servers), "y")
    (mail,) = servers.smtp.to("Ann")
    assert mail["From"] == SENDER
    assert "report" in mail["Subject"]


def test_a_failure_saves_nothing(fresh, start_servers, ring):
    before = toml(fresh)
    assert "did not accept the password" in set_up(fresh, *answers(start_servers(), "wrong"), "n", code=1)
    assert "cannot be trusted" in set_up(fresh, *answers(start_servers("tls", "untrusted")), "n", code=1)
    assert (toml(fresh), ring.held) == (before, {})


def test_trying_again_keeps_the_other_answers(fresh, start_servers, ring):
    servers = start_servers()
    set_up(fresh, *answers(servers, "wrong"), "y", *[""] * 9, PASSWORD)
    assert load_settings(fresh.root)[0].mail == Mail(**servers.settings)


def test_a_slip_is_asked_about_again(fresh, start_servers, ring):
    servers = start_servers()
    sender, *rest = answers(servers, sender=f"Smith, Jo <{ACCOUNT}>", fetch=False)
    output = set_up(fresh, "Jo", " ", "j" * 200 + "@example.org", sender, f"{HOST}:587", *rest)
    assert output.count("Error: ") == 4
    assert servers.smtp.to("gm")[0]["From"].addresses[0].display_name == "Smith, Jo"


@pytest.mark.parametrize("backend", [keyring.backends.fail.Keyring, keyring.backends.null.Keyring, Broken])
def test_with_no_keyring_the_variable_is_the_way(game, start_servers, monkeypatch, backend):
    monkeypatch.setattr("keyring.core._keyring_backend", backend())
    servers = start_servers()
    assert "no keyring" in set_up(game, *answers(servers), code=1)
    assert "BOURSE_MAIL_PASSWORD" in game.run(code=1)
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)
    assert "All set." in set_up(game, *answers(servers), "n")
    game.run()


def test_a_variable_that_hides_the_new_password_is_pointed_out(fresh, start_servers, ring, monkeypatch):
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", "an old one")
    assert "holds another password" in set_up(fresh, *answers(start_servers()), code=1)

import plistlib
import shlex
from pathlib import Path

import pytest

from processor.campaign.schedule import Schedule
from processor.campaign.settings import load_settings
from processor.commands.setup import mail
from processor.commands.setup.timers import instructions
from tests.support.discord_server import TOKEN
from tests.support.game import Game, faction


def typed(*lines):
    return "".join(f"{line}\n" for line in lines)


@pytest.fixture
def fresh(tmp_path):
    return Game.new(tmp_path / "game", [faction("Ash")], start=False)


def test_setup_asks_for_the_schedule_and_the_webhook(fresh, discord, ring, monkeypatch):
    monkeypatch.delenv("BOURSE_DISCORD_WEBHOOK")
    schedule = ["y", "Someday", "Tuesday 9pm and Friday, 18:00", "Paris", "Europe/Paris"]
    said = fresh.do("setup", input=typed("n", "n", *schedule, "y", discord.address, "The Tide", 8))
    settings, problems = load_settings(fresh.root)
    assert (settings.schedule, problems) == (Schedule(("Tuesday 9pm", "Friday, 18:00"), "Europe/Paris"), [])
    assert (settings.name, settings.last_week, discord.posts) == ("The Tide", 8, [])
    assert "*/5 * * * *" in said and "does not fetch your mail" in said
    fresh.do("start")
    fresh.run()
    assert "The Tide" in discord.text
    assert not any(TOKEN.encode() in content for content in (said.encode(), *fresh.files().values()))


@pytest.mark.parametrize(
    ("address", "smtp", "imap_login"),
    [("jo@Gmail.com", "smtp.gmail.com", ""), ("jo@icloud.com", "smtp.mail.me.com", "jo")],
)
def test_a_common_provider_needs_only_the_address_and_the_password(fresh, ring, monkeypatch, address, smtp, imap_login):
    monkeypatch.setattr(mail, "_try", lambda *_: "")  # the real servers are not to be reached
    fresh.do("setup", input=typed("y", address, "secret", "n", "n", "n"))
    saved = load_settings(fresh.root)[0].mail
    assert (saved.smtp_host, saved.imap_host, saved.imap_username) == (smtp, smtp.replace("smtp", "imap"), imap_login)


def test_each_kind_of_timer_is_given_the_folder_whole():
    folder = Path("/games/Jo's 100% <game>")
    linux = instructions(folder, "linux").splitlines()
    cron, log = linux[-1], f"{folder}/timer.log"
    assert shlex.split(cron.replace(r"\%", "%"))[-5:] == ["auto", str(folder), "--once", ">/dev/null", f"2>>{log}"]
    assert "0% " not in cron
    assert any(line.endswith(""""auto" "/games/Jo's 100%% <game>" "--once\"""") for line in linux)
    launchd = instructions(folder, "darwin")
    job = plistlib.loads(launchd[launchd.index("<?xml") : launchd.index("Then run")].encode())
    assert (job["ProgramArguments"][-2], job["StandardErrorPath"]) == (str(folder), log)
    assert """"/games/Jo''s 100% <game>" "--once" >NUL 2>>"/games""" in instructions(folder, "win32")

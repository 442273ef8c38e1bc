import inspect
import os
import shutil
import subprocess
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from processor import clock, files
from tests.support import speed
from tests.support.discord_server import DiscordServer
from tests.support.game import Game, faction, person
from tests.support.standing_guard import StandingGuard

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _at_speed():
    with pytest.MonkeyPatch.context() as monkeypatch:
        speed.never_wait_for_the_disk(monkeypatch)
        speed.send_small_packets_at_once(monkeypatch)
        speed.keep_compiled_templates(monkeypatch)
        speed.do_pure_work_once(monkeypatch)
        speed.stay_on_one_core(monkeypatch)
        speed.load_everything()
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_moment():
    """The clock stands still, so that two runs of a week give the same files."""
    os.environ.pop("BOURSE_DISCORD_WEBHOOK", None)  # before any fixture plays a week
    with patch.object(clock, "now", return_value=clock.now()):
        yield


@pytest.fixture(scope="session", autouse=True)
def _standing_guard(_at_speed, _one_moment):
    with closing(StandingGuard()) as guard:
        guard.start()
        yield guard


@pytest.fixture(autouse=True)
def _a_guard_that_is_already_running(request, _standing_guard):
    """A test that asks for `monkeypatch` itself forks as Bourse does, so that its patches reach the guarded process."""
    if "monkeypatch" in inspect.signature(request.function).parameters:
        yield
        return
    with patch("processor.intake.reading.Guard", _standing_guard.lend):
        yield
    _standing_guard.start()


@pytest.fixture(autouse=True)
def _nothing_of_this_machine(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))
    for name in ("BOURSE_MAIL_PASSWORD", "BOURSE_GOOGLE_KEY", "BOURSE_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(files, "PATIENCE", 0.1)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")


@pytest.fixture(scope="session")
def _started(tmp_path_factory, _one_moment):
    return Game.new(
        tmp_path_factory.mktemp("started") / "game",
        [faction("Ash", 40, Commerce=12), faction("Birch", 40), faction("Cedar", 40, Commerce=8)],
        people=[
            person("Ann", "Ash"),
            *(person(name, "Cedar") for name in ("Cy", "Di", "Ed")),
            person("Bo", "Birch"),
            person("Rex"),
        ],
        champions=[{"Champion": "Brass Ida"}, {"Champion": "Pike", "Faction": "Cedar", "Tier": "Tertiary"}],
        merchants=[
            {"Merchant": "Mara", "Faction": "Ash", "Traits": "Hardy", "Advantage": "Dead Cat Bounce"},
            {"Merchant": "Nico", "Faction": "Birch", "Advantage": "Big Spender"},
        ],
        rules={"profit_and_loss": False},
    )


@pytest.fixture
def game(_started, tmp_path):
    """Week 1, open. With no orders, Ash closes it with 52, Birch with 50 and Cedar, which has three voters, with 48."""
    return _started.clone(tmp_path / "game")


@pytest.fixture
def two_cores(monkeypatch):
    """Work is shared out, as it is on a GM's computer."""
    monkeypatch.setattr("os.cpu_count", lambda: 2)


@pytest.fixture
def discord(monkeypatch):
    with DiscordServer() as server:
        monkeypatch.setenv("BOURSE_DISCORD_WEBHOOK", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


def _program(name):
    path = shutil.which(name)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{name} is not on the PATH")
    assert path, f"CI must install {name}"
    return path


@pytest.fixture(scope="session")
def chromium():
    return _program("chromium")


@pytest.fixture(scope="session")
def convert(tmp_path_factory):
    """LibreOffice saves files as another kind, in a folder. The tests share one profile, which is slow to make."""
    soffice, profile = _program("soffice"), tmp_path_factory.mktemp("libreoffice")

    def convert(*paths, kind, folder):
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", kind, "--outdir", folder]
        subprocess.run([soffice, *options, *paths], check=True, capture_output=True)

    return convert


@pytest.fixture
def dovecot():
    from tests.support.dovecot import Dovecot  # most tests need none of the mail libraries

    program = _program("dovecot")
    if os.geteuid() and not os.environ.get("CI"):
        pytest.skip("dovecot must be started as root")
    with Dovecot(program) as server:
        yield server


def pytest_collection_modifyitems(items):
    """Nearly all of the suite's time goes on campaigns in folders."""
    for item in items:
        if not {"tmp_path", "arc", "odd"}.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.slow)

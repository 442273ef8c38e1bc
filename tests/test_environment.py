"""The README's commands make their own environment."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def install(tmp_path, monkeypatch, pip_says=""):
    """Into an environment that was made by hand. Returns its Python, and the last command."""
    (tmp_path / "scripts").mkdir()
    for name in ("pyproject.toml", "scripts/environment.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    commands = []

    def record(command, **_):
        commands.append([str(word) for word in command])
        return subprocess.CompletedProcess(command, bool(pip_says and "install" in command), b"", pip_says)

    monkeypatch.setattr(subprocess, "run", record)
    return runpy.run_path(str(tmp_path / "scripts/environment.py"))["ready"](), commands[-1]


def test_an_environment_made_by_hand_is_filled(tmp_path, monkeypatch):
    python, command = install(tmp_path, monkeypatch)
    assert command[:4] == [python, "-m", "pip", "install"]


@pytest.mark.parametrize(
    ("pip_says", "why"),
    [
        (
            "WARNING: Retrying (Retry(total=0))\nERROR: No matching distribution found for click",
            "Check your connection",
        ),
        ("ERROR: Failed building wheel for msgspec", "no build for 64-bit Python"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("ERROR: something new", "What pip said is above"),
    ],
)
def test_a_failed_install_says_why_and_is_not_taken_for_done(tmp_path, monkeypatch, pip_says, why):
    with pytest.raises(SystemExit) as failure:
        install(tmp_path, monkeypatch, pip_says)
    assert pip_says in str(failure.value)
    assert why in str(failure.value)
    assert list(tmp_path.glob(".venv/installed-*")) == []

"""The README's commands make their own environment."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_an_environment_made_by_hand_is_filled(tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    for name in ("pyproject.toml", "scripts/environment.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    commands = []

    def record(command, **_):
        commands.append(command)
        return subprocess.CompletedProcess(command, 0, b"")

    monkeypatch.setattr(subprocess, "run", record)
    python = runpy.run_path(str(tmp_path / "scripts/environment.py"))["ready"]()
    assert [str(word) for word in commands[-1][:4]] == [python, "-m", "pip", "install"]

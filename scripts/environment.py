"""The checkout's own virtual environment, made and filled on first use."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def ready(*extras: str) -> str:
    """The environment's Python, with Bourse and these extras installed as pyproject.toml now describes them."""
    if sys.version_info < (3, 11):  # noqa: UP036  (this is the message for those who have an older one)
        sys.exit("Bourse needs Python 3.11 or later. Get it from https://www.python.org/downloads/")
    wanted = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    notes = [VENV / f"installed-{name}" for name in ("bourse", *extras)]
    if PYTHON.exists() and all(note.exists() and note.read_bytes() == wanted for note in notes):
        return str(PYTHON)
    print("Installing what Bourse needs into .venv. This happens once, and takes a minute.", file=sys.stderr)
    project = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    try:
        if not notes[0].exists() or not PYTHON.exists():
            # Links, as "python -m venv" makes them: a copy cannot be laid over one made that way.
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", project], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit("That did not work. Check your connection. On Debian or Ubuntu, install python3-venv first.")
    for note in notes:
        note.write_bytes(wanted)
    return str(PYTHON)

"""The checkout's own virtual environment, made and filled on first use."""

import os
import platform
import re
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
    if not notes[0].exists() or not PYTHON.exists():
        _make_environment()
    pip = [str(PYTHON), "-m", "pip", "install", "-q", "--disable-pip-version-check", "--prefer-binary", "-e", project]
    done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_words = "\n".join(done.stderr.strip().splitlines()[-12:])
        sys.exit(f"{last_words}\n\nBourse could not be installed. {why_not(done.stderr)}")
    for note in notes:
        note.write_bytes(wanted)
    return str(PYTHON)


def _make_environment() -> None:
    try:
        # Links, as "python -m venv" makes them: a copy cannot be laid over one made that way.
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except OSError as error:
        sys.exit(f"Bourse could not be installed, because {VENV} cannot be made: {error}")
    except subprocess.CalledProcessError:
        sys.exit(
            "Bourse could not be installed, because this Python has no pip. On Debian or Ubuntu, install python3-venv."
        )


def why_not(said: str) -> str:
    """From what pip said."""
    if re.search(r"No space left|not enough space", said):
        return "The disk is full."
    if re.search(r"CERTIFICATE_VERIFY_FAILED|SSLError", said):
        return "The download site's certificate was not trusted. Check this computer's date, and any proxy."
    if re.search(r"Retrying \(|ConnectionError|ProxyError|timed out", said):
        return "The libraries could not be downloaded. Check your connection."
    if re.search(r"No matching distribution|Failed (building|to build)|subprocess-exited-with-error", said):
        bits = 64 if sys.maxsize > 2**32 else 32
        return (
            f"A library that it needs has no build for {bits}-bit Python {platform.python_version()} on "
            f"{platform.system()} {platform.machine()}. Use a 64-bit Python, 3.11 to 3.14."
        )
    return "What pip said is above. Mend that, or delete the folder .venv, and try again."

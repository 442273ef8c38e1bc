"""How each kind of computer is told to make a pass every few minutes. Bourse only prints these."""

import json
import os
import plistlib
import shlex
import sys
from pathlib import Path

from processor.commands.screens import worded
from processor.forms.grid.contents import digest

MINUTES = 5


def instructions(campaign: Path, platform: str = sys.platform) -> str:
    """A pass keeps its own log. What stops Python before that, such as a broken install, goes to timer.log."""
    command = [sys.executable, "-m", "processor", "auto", str(campaign), "--once"]
    name, log = f"bourse-{digest([str(campaign)])[:6]}", str(campaign / "timer.log")
    if platform == "win32":
        for_cmd = " ".join(f'"{each}"' for each in command) + f' >NUL 2>>"{log}"'
        return worded("timer_windows", name=name, minutes=MINUTES, for_cmd=for_cmd)
    if platform == "darwin":
        job = {"Label": name, "ProgramArguments": command, "StartInterval": 60 * MINUTES, "StandardErrorPath": log}
        return worded("timer_macos", name=name, job=plistlib.dumps(job | {"RunAtLoad": True}).decode())
    for_systemd = " ".join(json.dumps(each, ensure_ascii=False) for each in command)
    return worded("timer_linux", name=name, minutes=MINUTES, for_systemd=for_systemd, for_cron=_for_cron(command, log))


def _for_cron(command: list[str], log: str) -> str:
    # Cron has none of the desktop's variables. These lead to its keyring, and to where Bourse notes each pass.
    names = [name for name in ("DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME") if os.environ.get(name)]
    variables = "".join(f"{name}={shlex.quote(os.environ[name])} " for name in names)
    return f"{variables}{shlex.join(command)} >/dev/null 2>>{shlex.quote(log)}"

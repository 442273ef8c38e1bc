"""How each kind of computer is told to make a pass every few minutes. Bourse only prints these."""

import os
import plistlib
import shlex
import sys
from pathlib import Path, PureWindowsPath

from processor.forms.grid.contents import digest

MINUTES = 5


def instructions(campaign: Path, platform: str = sys.platform) -> str:
    arguments, name = ["-m", "processor", "auto", str(campaign), "--once"], f"bourse-{digest([str(campaign)])[:6]}"
    if platform == "win32":
        return _task_scheduler(arguments, name)
    return _launchd(arguments, name) if platform == "darwin" else _cron(arguments)


def _cron(arguments: list[str]) -> str:
    # Cron has none of the desktop's variables. These lead to its keyring, and to where Bourse notes each pass.
    names = [name for name in ("DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME") if os.environ.get(name)]
    variables = "".join(f"{name}={shlex.quote(os.environ[name])} " for name in names)
    command = (variables + shlex.join([sys.executable, *arguments])).replace("%", r"\%")
    return f"Run crontab -e, and add this line:\n\n*/{MINUTES} * * * * {command} >/dev/null 2>&1"


def _launchd(arguments: list[str], name: str) -> str:
    job = {"Label": name, "ProgramArguments": [sys.executable, *arguments], "StartInterval": 60 * MINUTES}
    path, text = f"~/Library/LaunchAgents/{name}.plist", plistlib.dumps(job | {"RunAtLoad": True}).decode()
    return f"Save this as {path}:\n\n{text}\nThen run:\n\nlaunchctl bootstrap gui/$(id -u) {path}"


def _task_scheduler(arguments: list[str], name: str) -> str:
    """pythonw opens no window. Unlike schtasks, this can ask for a task that also runs on battery."""

    def quoted(text: str) -> str:
        return "'" + text.replace("'", "''").replace("’", "’’") + "'"

    program = quoted(str(PureWindowsPath(sys.executable).with_name("pythonw.exe")))
    line = quoted(" ".join(f'"{each}"' if " " in each else each for each in arguments))
    return (
        "Paste this into PowerShell, to add it to Task Scheduler:\n\n"
        f"Register-ScheduledTask -TaskName {name} "
        f"-Action (New-ScheduledTaskAction -Execute {program} -Argument {line}) "
        f"-Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date) "
        f"-RepetitionInterval (New-TimeSpan -Minutes {MINUTES})) "
        "-Settings (New-ScheduledTaskSettingsSet -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries)"
    )

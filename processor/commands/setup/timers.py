"""How each kind of computer is told to make a pass every few minutes. Bourse only prints these."""

import json
import os
import plistlib
import shlex
import sys
from pathlib import Path

from processor.forms.grid.contents import digest

MINUTES = 5


def instructions(campaign: Path, platform: str = sys.platform) -> str:
    """A pass keeps its own log. What stops Python before that, such as a broken install, goes to timer.log."""
    command = [sys.executable, "-m", "processor", "auto", str(campaign), "--once"]
    name, log = f"bourse-{digest([str(campaign)])[:6]}", str(campaign / "timer.log")
    if platform == "win32":
        return _task_scheduler(command, name, log)
    if platform == "darwin":
        return _launchd(command, name, log)
    return f"{_systemd(command, name)}\n\n{_cron(command, log)}"


def _systemd(command: list[str], name: str) -> str:
    line = " ".join(json.dumps(each, ensure_ascii=False) for each in command).replace("%", "%%").replace("$", "$$")
    return (
        f"Save this as ~/.config/systemd/user/{name}.service:\n\n"
        f"[Service]\nType=oneshot\nExecStart={line}\nSuccessExitStatus=3\nTimeoutStartSec=1h\n\n"
        f"And this beside it, as {name}.timer:\n\n"
        f"[Timer]\nOnCalendar=*:0/{MINUTES}\n\n[Install]\nWantedBy=timers.target\n\n"
        f"Then run:\n\nsystemctl --user enable --now {name}.timer && loginctl enable-linger\n\n"
        f"To see its errors: journalctl --user -u {name}"
    )


def _cron(command: list[str], log: str) -> str:
    # Cron has none of the desktop's variables. These lead to its keyring, and to where Bourse notes each pass.
    names = [name for name in ("DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME") if os.environ.get(name)]
    variables = "".join(f"{name}={shlex.quote(os.environ[name])} " for name in names)
    line = f"{variables}{shlex.join(command)} >/dev/null 2>>{shlex.quote(log)}".replace("%", r"\%")
    return f"Or, with no systemd, run crontab -e and add this line:\n\n*/{MINUTES} * * * * {line}"


def _launchd(command: list[str], name: str, log: str) -> str:
    job = {"Label": name, "ProgramArguments": command, "StartInterval": 60 * MINUTES, "StandardErrorPath": log}
    path, text = f"~/Library/LaunchAgents/{name}.plist", plistlib.dumps(job | {"RunAtLoad": True}).decode()
    return f"Save this as {path}:\n\n{text}\nThen run:\n\nlaunchctl bootstrap gui/$(id -u) {path}"


def _task_scheduler(command: list[str], name: str, log: str) -> str:
    """Unlike schtasks, this can ask for a task that also runs on battery. conhost keeps its window from showing."""

    def quoted(text: str) -> str:
        return "'" + text.replace("'", "''").replace("’", "’’") + "'"

    redirected = " ".join(f'"{each}"' for each in command) + f' >NUL 2>>"{log}"'
    program, line = "conhost.exe", quoted(f'--headless cmd.exe /s /c "{redirected}"')
    return (
        "Paste this into PowerShell, to add it to Task Scheduler:\n\n"
        f"Register-ScheduledTask -TaskName {name} "
        f"-Action (New-ScheduledTaskAction -Execute {program} -Argument {line}) "
        f"-Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date) "
        f"-RepetitionInterval (New-TimeSpan -Minutes {MINUTES})) "
        "-Settings (New-ScheduledTaskSettingsSet -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries)"
    )

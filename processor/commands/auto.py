"""bourse auto"""

import io
import logging
import subprocess
import sys
import time
import traceback
from contextlib import closing, redirect_stderr, redirect_stdout
from logging.handlers import RotatingFileHandler

from processor import clock, console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.campaign.this_computer import note_pass
from processor.errors import EXPECTED, as_refusal
from processor.outbox.alerts import alert, alert_without_a_database
from processor.problems import Problem
from processor.turn.auto import Pass, make_pass

LONGEST_LOG = 200_000  # bytes; one older log is kept beside it
_LONGEST_PASS = 3600  # seconds


def keep_going(folder: Folder, every: int) -> int:
    """Each pass is a process of its own, so none leaves memory behind, and one that crashes stops no other."""
    if not folder.database.exists() and not folder.was_started():
        from processor.commands.start import start

        start(folder, by_itself=True)
    with folder.reading():
        console.say(f"\nBourse looks every {every} seconds, while this window stays open. To stop it, press Ctrl+C.")
    command, before = [sys.executable, "-m", "processor", "auto", "--once", "--", str(folder.root)], ""
    try:
        while True:
            said = _in_a_process(command)
            if said and said != before:
                console.heading(f"\n{clock.now():%A %H:%M}")
                console.say(said)
            before = said
            time.sleep(every)
    except KeyboardInterrupt:
        console.say("\nStopped. Until you start it again, nothing is answered or run.")
        return console.DONE


def _in_a_process(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_LONGEST_PASS)
    except subprocess.TimeoutExpired:
        return "This pass took too long, and was stopped. The next one carries on."
    if done.returncode < 0:
        return "This pass was killed. The next one carries on."
    return (done.stdout + done.stderr).strip()


def once(folder: Folder) -> int:
    with folder.locked_for_a_pass() as is_free:
        if not is_free:
            return console.DONE
        try:
            with folder.writing() as store:
                code = _pass(folder, store)
        except EXPECTED as error:
            _log(folder, str(as_refusal(error)))
            alert_without_a_database(folder, str(as_refusal(error)))
            raise
        alert_without_a_database(folder, None)
        note_pass(folder.root, clock.now())
    return code


def _pass(folder: Folder, store: Store) -> int:
    found = Pass()
    with redirect_stdout(io.StringIO()) as said, redirect_stderr(io.StringIO()):  # a timer may give it neither
        _try_pass(folder, store, found)
        found.delivery.say_what_went(folder)
    problems = list(dict.fromkeys(map(str, found.problems + found.delivery.problems)))
    warnings = list(map(str, found.warnings + found.delivery.warnings))
    with redirect_stderr(io.StringIO()):
        new = alert(folder, store, problems, warnings, found.saw_everything)
    for line in (*said.getvalue().splitlines(), *new):
        _log(folder, line)
    if said.getvalue():
        console.say(said.getvalue().rstrip())
    console.warnings(text for text in new if text not in problems)
    console.bullets("Problems", problems, "red")
    if found.problems:
        return console.REFUSED
    return console.UNDELIVERED if problems else console.DONE


def _try_pass(folder: Folder, store: Store, found: Pass) -> None:
    try:
        make_pass(folder, store, found)
    except EXPECTED as error:
        refusal = as_refusal(error)
        found.problems += refusal.problems or [Problem(str(refusal))]
    except Exception as error:  # nobody is watching, so even a bug must reach the GM
        _log(folder, traceback.format_exc())
        found.problems.append(Problem(f"Bourse has a fault ({type(error).__name__}). The details are in {folder.log}"))


def _log(folder: Folder, text: str) -> None:
    with closing(RotatingFileHandler(folder.log, maxBytes=LONGEST_LOG, backupCount=1, encoding="utf-8")) as log:
        log.emit(logging.makeLogRecord({"msg": f"{clock.now():%Y-%m-%d %H:%M} {text[:10_000]}"}))

"""bourse auto"""

import io
import logging
import subprocess
import sys
import time
import traceback
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from logging.handlers import RotatingFileHandler

from processor import clock, console
from processor.campaign.folder import Folder
from processor.campaign.this_computer import LAST_PASS, note_time
from processor.errors import EXPECTED, as_refusal
from processor.outbox.alerts import alert, alert_without_the_outbox, still_found
from processor.problems import Problem, Stop
from processor.turn.auto import Pass
from processor.turn.clock_leaps import must_have_a_sound_clock

LONGEST_LOG = 200_000  # bytes; one older log is kept beside it
_LONGEST_PASS = 3600  # seconds


def keep_going(folder: Folder, every: int) -> int:
    """Each pass is a process of its own, so none leaves memory behind, and one that crashes stops no other."""
    _start_if_need_be(folder)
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


def _start_if_need_be(folder: Folder) -> None:
    if not folder.database.exists() and not folder.was_started():
        from processor.commands.start import start

        start(folder, by_itself=True)


def _in_a_process(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_LONGEST_PASS)
    except subprocess.TimeoutExpired:
        return "This pass took too long, and was stopped. The next one carries on."
    if done.returncode < 0:
        return "This pass was killed. The next one carries on."
    return (done.stdout + done.stderr).strip()


def once(folder: Folder) -> int:
    _start_if_need_be(folder)
    with folder.locked_for_a_pass() as is_free:
        if not is_free:
            return console.DONE
        try:
            with folder.writing() as store:
                must_have_a_sound_clock(folder, store, clock.now())
                code = _pass(Pass(folder, store))
        except EXPECTED as error:
            _log(folder, str(as_refusal(error)))
            alert_without_the_outbox(folder, str(as_refusal(error)))
            raise
        alert_without_the_outbox(folder, None)
        note_time(folder.root, LAST_PASS, clock.now())
    return code


def _pass(this: Pass) -> int:
    folder, before, delivery = this.folder, this.store.found(), this.delivery
    with redirect_stdout(io.StringIO()) as said, redirect_stderr(io.StringIO()):  # a timer may give it neither
        _try_to_make(this)
        delivery.say_what_went(folder)
        problems, warnings = this.problems + delivery.problems, this.warnings + delivery.warnings
        found = still_found(before, problems, warnings, this.saw_everything, clock.now().timestamp())
        alert(folder, this.store, found)
    new = [each for each in found if each not in before]
    for line in (*said.getvalue().splitlines(), *(str(each.problem) for each in new)):
        _log(folder, line)
    if said.getvalue():
        console.say(said.getvalue().rstrip())
    console.warnings(each.problem for each in new if not each.stops)
    console.bullets("Problems", dict.fromkeys(map(str, problems)), "red")
    if this.problems:
        return console.REFUSED
    return console.UNDELIVERED if problems else console.DONE


def _try_to_make(this: Pass) -> None:
    try:
        this.make()
    except Stop:
        raise
    except EXPECTED as error:
        refusal = as_refusal(error)
        this.problems += refusal.problems or [Problem(str(refusal))]
    except Exception as error:  # nobody is watching, so even a bug must reach the GM
        _log(this.folder, traceback.format_exc())
        fault = f"Bourse has a fault ({type(error).__name__}). The details are in {this.folder.log}"
        this.problems.append(Problem(fault))


def _log(folder: Folder, text: str) -> None:
    with (
        suppress(OSError),
        closing(RotatingFileHandler(folder.log, maxBytes=LONGEST_LOG, backupCount=1, encoding="utf-8")) as log,
    ):
        log.emit(logging.makeLogRecord({"msg": f"{clock.now():%Y-%m-%d %H:%M} {text[:10_000]}"}))

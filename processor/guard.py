"""Doing a job in a process of its own, so that a crash, a hang or a flood of memory there is only an error here."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from processor.workers import CAN_FORK, end_with_parent

R = TypeVar("R")

MOST_MEMORY = 2**30  # bytes that one job may add
_GLANCE = 0.02  # seconds between looks at a job
_LONGEST_START = 120


class TooMuch(Exception):
    """A job ran out of time or memory, or brought its process down."""


class Guard:
    """Each job is given the `shared` values first. The process serves job after job, and is replaced if one fails."""

    def __init__(self, *shared: object) -> None:
        self._shared = shared
        self.meanwhile: Iterator[object] = iter(())  # short steps for this process to take while it waits
        self._process: Any = None
        self._pipe: Any = None

    def run(self, job: Callable[..., R], *args: object, seconds: float) -> R:
        if not self._process:
            self._start()
        try:
            self._pipe.send((job, args, seconds))
            self._wait(seconds)
            result, error = self._pipe.recv()
        except (TooMuch, EOFError, OSError):
            self.close()
            raise TooMuch from None
        if error:
            raise error
        answer: R = result
        return answer

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _start(self) -> None:
        """A failure here is this computer's and not the job's, so it is not a TooMuch."""
        from multiprocessing import get_context

        context: Any = get_context("fork" if CAN_FORK else "spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._shared))
        process.start()
        theirs.close()
        self._process = process
        if not (self._pipe.poll(_LONGEST_START) and self._pipe.recv()):
            raise ChildProcessError("a helper process did not start")

    def _wait(self, seconds: float) -> None:
        end, least = time.monotonic() + seconds, sys.maxsize
        while not self._is_done_by(time.monotonic() + _GLANCE):
            memory = _memory_of(self._process.pid)
            least = min(least, memory)
            if time.monotonic() > end or memory - least > MOST_MEMORY:
                raise TooMuch

    def _is_done_by(self, moment: float) -> bool:
        for _ in self.meanwhile:
            if self._pipe.poll() or time.monotonic() > moment:
                break
        return bool(self._pipe.poll(max(0, moment - time.monotonic())))


def _memory_of(pid: int) -> int:
    """It is watched from outside, because only Linux lets a process set itself a limit."""
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0


def _serve(pipe: Any, shared: tuple[object, ...]) -> None:
    end_with_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # If the parent is killed, this ends a job that is stuck inside a library's call. Windows has no alarm.
    alarm = getattr(signal, "alarm", int)
    pipe.send("ready")
    while True:
        job, args, seconds = pipe.recv()
        alarm(int(seconds) + 30)
        try:
            answer: tuple[object, Exception | None] = job(*shared, *args), None
        except Exception as error:
            answer = None, error
        alarm(0)
        pipe.send(answer)

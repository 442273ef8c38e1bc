"""Doing the same job for many factions: on all cores if it is work, and in threads if it is waiting."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from processor.console import progress

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

THREADS = 16

_job: Any = None


def _start_worker(job: Any) -> None:
    import multiprocessing
    import threading

    def follow_parent() -> None:
        # A worker that outlived a killed command would keep its lock, and write under the next one.
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _job
    _job = job
    threading.Thread(target=follow_parent, daemon=True).start()


def _start_quietly() -> None:
    _start_worker(None)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@cache
def _helper(pid: int) -> "ProcessPoolExecutor":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context
    from multiprocessing.util import Finalize

    pool = ProcessPoolExecutor(1, get_context("spawn"), initializer=_start_quietly)
    # A worker that is ending waits for its children. So this one must be stopped first, while its queues are open.
    Finalize(None, pool.shutdown, exitpriority=100)
    return pool


def _within(seconds: float, job: Callable[..., R], *args: object) -> R:
    import faulthandler

    faulthandler.dump_traceback_later(seconds, exit=True, file=2)  # which ends the process even inside a library's call
    try:
        return job(*args)
    finally:
        faulthandler.cancel_dump_traceback_later()


def apart(job: Callable[..., R], *args: object, seconds: float) -> R:
    """In a process of its own, so that a crash there, or running out of time, is only a ChildProcessError here."""
    from concurrent.futures import BrokenExecutor

    try:
        return _helper(os.getpid()).submit(_within, seconds, job, *args).result()
    except BrokenExecutor:
        _helper.cache_clear()
        raise ChildProcessError from None


def _do(item: Any) -> Any:
    return _job(item)


def on_cores(label: str, job: Callable[[T], R], items: Sequence[T], worth_it: int = 6) -> Iterator[R]:
    """The job goes to each worker once. Fewer than `worth_it` items are quicker done than shared out.

    It takes more where workers cannot be forked, and each must import everything afresh.
    """
    cores = min(os.cpu_count() or 1, 8)
    can_fork = sys.platform == "linux" and "excelize" not in sys.modules  # its Go runtime hangs in a forked process
    if len(items) < (worth_it if can_fork else 4 * worth_it) or cores == 1:
        yield from map(job, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context(None if can_fork else "spawn")
    with ProcessPoolExecutor(cores, context, initializer=_start_worker, initargs=(job,)) as pool:
        yield from progress(label, pool.map(_do, items, chunksize=max(1, len(items) // (16 * cores))), len(items))


def in_threads(label: str, job: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    if not items:
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        yield from progress(label, pool.map(job, items), len(items))


def on_cores_or_threads(
    doing: str, job: Callable[[T], R], items: Sequence[T], is_online: Callable[[T], bool], worth_it: int = 6
) -> list[R]:
    """Files are work, and Google Sheets are waiting. The files' results come first."""
    local, online = [item for item in items if not is_online(item)], [item for item in items if is_online(item)]
    return [*on_cores(f"{doing} workbooks", job, local, worth_it), *in_threads(f"{doing} Google Sheets", job, online)]

"""Doing the same job for many factions: on all cores if it is work, and in threads if it is waiting."""

import gc
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, TypeVar

from processor.console import progress

T = TypeVar("T")
R = TypeVar("R")

THREADS = 16
CAN_FORK = sys.platform == "linux"  # on a Mac it is not safe

_job: Any = None


def end_with_parent() -> None:
    """A worker that outlived a killed command would keep its lock, and write under the next one."""
    import multiprocessing
    import threading

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _start_worker(job: Any) -> None:
    global _job
    _job = job
    gc.freeze()  # or collecting would copy all the memory that it shares with its parent
    end_with_parent()


def _do(item: Any) -> Any:
    return _job(item)


def on_cores(label: str, job: Callable[[T], R], items: Sequence[T], worth_it: int = 6) -> Iterator[R]:
    """The job goes to each worker once. Fewer than `worth_it` items are quicker done than shared out.

    It takes more where workers cannot be forked, and each must import everything afresh.
    """
    cores = min(os.cpu_count() or 1, 8)
    if len(items) < (worth_it if CAN_FORK else 4 * worth_it) or cores == 1:
        yield from map(job, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if CAN_FORK else "spawn")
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
) -> Generator[R, None, None]:
    """Files are work, and Google Sheets are waiting. The files' results come first."""
    local, online = [item for item in items if not is_online(item)], [item for item in items if is_online(item)]
    yield from on_cores(f"{doing} workbooks", job, local, worth_it)
    yield from in_threads(f"{doing} Google Sheets", job, online)

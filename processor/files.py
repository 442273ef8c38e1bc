"""Reading and writing files. Each that is written is whole or not there, even after a power cut."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

R = TypeVar("R")

PATIENCE = 1.5  # seconds


def patiently(action: Callable[[], R]) -> R:
    """On Windows, a virus scanner or a sync client holds a file for a moment, and nobody else may touch it."""
    try:
        return action()
    except PermissionError:
        from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

        is_held, pause = retry_if_exception_type(PermissionError), wait_exponential(0.02, max=0.4)
        return Retrying(retry=is_held, wait=pause, stop=stop_after_delay(PATIENCE), reraise=True)(action)


def read(path: Path, most: int) -> bytes:
    """A file that is longer gives one byte more than `most`."""
    with patiently(lambda: path.open("rb")) as file:
        return file.read(min(path.stat().st_size, most) + 1)


def delete(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


def save(path: Path, content: bytes | str) -> None:
    save_all({path: content})


def save_all(contents: Mapping[Path, bytes | str]) -> None:
    _replace_all(contents, sync=True)
    sync_folders_of(contents)


def save_unsynced(contents: Mapping[Path, bytes | str]) -> list[Path]:
    """For new files. A power cut may spoil them until `sync` and `sync_folders_of`, which another process may do."""
    _replace_all(contents, sync=False)
    return list(contents)


def sync(paths: Iterable[Path]) -> None:
    for path in paths:
        _write(path, "r+b", b"", sync=True)


def sync_folders_of(paths: Iterable[Path]) -> None:
    for folder in dict.fromkeys(path.parent for path in paths):
        _sync(folder)


def _replace_all(contents: Mapping[Path, bytes | str], sync: bool) -> None:
    for folder in dict.fromkeys(path.parent for path in contents):
        make_folder(folder)
    for path, content in contents.items():
        draft = path.with_name(f".{path.name}.part")
        try:
            _write(draft, "wb", content.encode() if isinstance(content, str) else content, sync)
            patiently(partial(draft.replace, path))
        except OSError:
            draft.unlink(missing_ok=True)
            raise


def save_renewable(path: Path, content: bytes | str) -> None:
    """For what every week makes again, and so need not outlast a power cut."""
    make_folder(path.parent)
    patiently(lambda: path.write_bytes(content.encode() if isinstance(content, str) else content))


def append(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    new = not path.exists()
    _write(path, "ab", content, sync=True)
    if new:
        _sync(path.parent)


def move(path: Path, to: Path) -> None:
    make_folder(to.parent)
    patiently(lambda: path.replace(to))
    _sync(to.parent)
    _sync(path.parent)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync(path.parent)


def _write(path: Path, mode: str, content: bytes, sync: bool) -> None:
    with patiently(lambda: path.open(mode)) as file:
        file.write(content)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    """A file's name is kept in its folder, which reaches the disk separately. Windows cannot open a folder."""
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def program_with_open(path: Path) -> tuple[str, Path] | None:
    """With its lock. Only Windows stops a write to an open file. Elsewhere, the next save would undo it."""
    for each in {path, path.resolve()}:
        for program, name in (("Excel", f"~${each.name}"), ("LibreOffice", f".~lock.{each.name}#")):
            if each.with_name(name).exists():
                return program, each.with_name(name)
    return None


def why(error: OSError) -> str:
    """The cause of a file error, with the usual cure."""
    if isinstance(error, PermissionError):
        return "it is locked or read-only. If it is open in Excel, close it"
    return (error.strerror or str(error)).lower()

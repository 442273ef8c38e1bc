"""Writing files so that each is whole or not there, even after a power cut."""

import os
from pathlib import Path


def save(path: Path, content: bytes | str) -> None:
    make_folder(path.parent)
    draft = path.with_name(f".{path.name}.part")
    try:
        _write(draft, "wb", content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
    _sync(path.parent)


def save_renewable(path: Path, content: bytes | str) -> None:
    """For what every week makes again, and so need not outlast a power cut."""
    make_folder(path.parent)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def append(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    new = not path.exists()
    _write(path, "ab", content)
    if new:
        _sync(path.parent)


def move(path: Path, to: Path) -> None:
    make_folder(to.parent)
    path.replace(to)
    _sync(to.parent)
    _sync(path.parent)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync(path.parent)


def _write(path: Path, mode: str, content: bytes) -> None:
    with path.open(mode) as file:
        file.write(content)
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


def why(error: OSError) -> str:
    """The cause of a file error, with the usual cure."""
    if isinstance(error, PermissionError):
        return "it is locked or read-only. If it is open in Excel, close it"
    return (error.strerror or str(error)).lower()

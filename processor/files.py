"""Writing a file so that it is either whole or not there."""

import os
from pathlib import Path


def save(path: Path, content: bytes | str, *, durable: bool = False, modified_ns: int | None = None) -> None:
    """`durable` also survives a power cut, for files that cannot be made again from the database."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if modified_ns is not None:
            os.utime(draft, ns=(modified_ns, modified_ns))
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def why(error: OSError) -> str:
    """The cause of a file error, with the usual cure."""
    if isinstance(error, PermissionError):
        return "it is locked or read-only. If it is open in Excel, close it"
    return (error.strerror or str(error)).lower()

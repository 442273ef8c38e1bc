"""Taking the files out of a mail. Anyone can send one, so nothing in it is trusted to be well formed."""

import email
import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime

from msgspec import Struct

from processor.mail.compose import OURS

_FETCHED = re.compile(r"mail-(\d{8}-\d{6}-\d{6})-[0-9a-f]{8}\.eml$")
_MOMENT = "%Y%m%d-%H%M%S-%f"


class Parcel(Struct):
    sender: str = ""
    subject: str = ""
    arrived: float | None = None  # as its own headers have it
    files: list[tuple[str, bytes]] = []


def file_name(raw: bytes, arrived: float) -> str:
    """A fetched mail's name says when it arrived, since a file's date does not survive copying."""
    return f"mail-{datetime.fromtimestamp(arrived, UTC):{_MOMENT}}-{hashlib.sha256(raw).hexdigest()[:8]}.eml"


def arrival_in_name(name: str) -> float | None:
    with suppress(ValueError):
        if found := _FETCHED.search(name):
            return datetime.strptime(found[1], _MOMENT).replace(tzinfo=UTC).timestamp()
    return None


def unpack(raw: bytes) -> Parcel:
    parcel = Parcel()
    try:
        message = email.message_from_bytes(raw)  # the oldest policy parses no header until it is asked for
        parcel.files = list(_files(message))
    except Exception:  # see _text
        return parcel
    parcel.sender = _text(lambda: parseaddr(str(message.get("From", "")))[1])
    parcel.subject = _text(lambda: str(make_header(decode_header(message.get("Subject", "")))))
    # The last server to handle it wrote the first Received line. The sender's own clock is second best.
    parcel.arrived = _moment(str(message.get("Received", "")).rpartition(";")[2]) or _moment(str(message.get("Date")))
    return parcel


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def _files(part: Message) -> Iterator[tuple[str, bytes]]:
    """Bourse's own mail is passed over, also where a reply or a bounce encloses it."""
    if OURS in part or part.get_content_type() == "multipart/report":
        return
    if part.is_multipart():
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _files(inner)
        return
    name = _text(lambda: str(make_header(decode_header(part.get_filename("")))))
    if (name or part.get_content_maintype() == "application") and isinstance(
        content := part.get_payload(decode=True), bytes
    ):
        yield name, content


def _text(read: Callable[[], str]) -> str:
    try:
        return read()
    except Exception:  # on broken mail, the email package raises anything from IndexError to RecursionError
        return ""

"""Taking the files out of a mail. Anyone can send one, so nothing in it is trusted to be well formed."""

import email
import hashlib
from collections.abc import Callable, Iterator
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr

from msgspec import Struct

from processor.mail.compose import OURS


class Parcel(Struct):
    identity: str  # the same in any folder, and after a server has renumbered its mail
    received_ns: int
    sender: str = ""
    subject: str = ""
    files: list[tuple[str, bytes]] = []


def unpack(raw: bytes, received_ns: int) -> Parcel:
    parcel = Parcel(f"{hashlib.sha256(raw).hexdigest()[:24]} {received_ns // 10**9}", received_ns)
    try:
        message = email.message_from_bytes(raw)  # the oldest policy parses no header until it is asked for
        parcel.files = list(_files(message))
    except Exception:  # see _text
        return parcel
    parcel.sender = _text(lambda: parseaddr(str(message.get("From", "")))[1])
    parcel.subject = _text(lambda: str(make_header(decode_header(message.get("Subject", "")))))
    return parcel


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

"""Taking the words and the files out of a mail. Anyone can send one, so nothing in it is trusted to be well formed."""

import email.parser
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from html import unescape
from typing import cast

from msgspec import Struct

from processor.channels.mail.compose import OURS
from processor.channels.mail.wrappings import File, signed_content, unwrapped

LARGEST_MAIL = 30 * 2**20
MOST_PARTS = 100
DEEPEST = 10
LONGEST_TEXT = 500_000
TOO_BIG = b"X-Bourse-Too-Big: yes\r\n"  # put before the headers of a mail whose body was left on the server

_FETCHED = re.compile(r"mail-(\d{8}-\d{6}-\d{6})-[0-9a-f]{8}\.eml$")
_MOMENT = "%Y%m%d-%H%M%S-%f"
_MAIL_SERVER = re.compile(r"(?i)(mailer-daemon|postmaster)@")
_AUTOMATIC_SUBJECT = re.compile(
    r"(?i)\s*(auto(matic)?[ -]?(reply|response)|out of (the )?office|automatische antwort)\b"
)


class Parcel(Struct):
    sender: str = ""
    subject: str = ""
    arrived: float | None = None  # as its own headers have it
    ours: bool = False  # Bourse wrote it
    automatic: bool = False
    bounce: bool = False
    refused: str = ""  # the limit that it is past
    plain: list[str] = []
    html: list[str] = []
    files: list[File] = []

    @property
    def codes(self) -> list[str]:
        """Whatever in its subject looks like one, the likeliest first."""
        return re.findall(r"\[([A-Z0-9]{8})\]", self.subject.upper())[::-1][:5]


class _PastALimit(Exception):
    pass


def file_name(raw: bytes, arrived: float) -> str:
    """A fetched mail's name says when it arrived, since a file's date does not survive copying."""
    return f"mail-{datetime.fromtimestamp(arrived, UTC):{_MOMENT}}-{hashlib.sha256(raw).hexdigest()[:8]}.eml"


def arrival_in_name(name: str) -> float | None:
    with suppress(ValueError):
        if found := _FETCHED.search(name):
            return datetime.strptime(found[1], _MOMENT).replace(tzinfo=UTC).timestamp()
    return None


def unpack(raw: bytes) -> Parcel:
    parcel = read_headers(raw)
    if parcel.ours or parcel.automatic:
        return parcel
    try:
        if len(raw) > LARGEST_MAIL or raw.startswith(TOO_BIG):
            raise _PastALimit(f"{LARGEST_MAIL // 2**20} MB")
        _take_parts(_parsed(raw), parcel, 0, own_words=True)
        if len(parcel.files) > MOST_PARTS:
            raise _PastALimit(f"{MOST_PARTS} parts")
        if sum(map(len, parcel.plain or parcel.html)) > LONGEST_TEXT:
            raise _PastALimit(f"{LONGEST_TEXT:,} characters of text")
    except _PastALimit as limit:
        parcel.refused = f"this mail is over the limit of {limit}."
        parcel.files, parcel.plain, parcel.html = [], [], []
    except Exception:  # see _text
        parcel.refused = "this mail is damaged."
    return parcel


def sent_text(raw: bytes) -> str:
    """The words of a mail that Bourse wrote, in both of its forms."""
    # The files come last and are long, so they are cut off before parsing.
    texts = re.split(rb"\nContent-Type: (?:image|application)/", raw, maxsplit=1)[0]
    parts = (part for part in email.message_from_bytes(texts).walk() if part.get_content_maintype() == "text")
    plain, markup, *_ = (cast(bytes, part.get_payload(decode=True)).decode() for part in parts)
    return plain + unescape(re.sub(r"<[^>]*>", " ", markup))


def read_headers(raw: bytes) -> Parcel:
    head = re.split(rb"\r?\n\r?\n", raw[:200_000], maxsplit=1)[0]
    message, parcel = email.parser.BytesHeaderParser().parsebytes(head), Parcel()
    parcel.sender = _text(lambda: parseaddr(str(message.get("From", "")))[1])
    parcel.subject = _decoded(message.get("Subject", ""))
    # The last server to handle it wrote the first Received line. The sender's own clock is second best.
    parcel.arrived = _moment(str(message.get("Received", "")).rpartition(";")[2]) or _moment(str(message.get("Date")))
    parcel.ours = OURS in message
    is_report = message.get_content_type() == "multipart/report"
    is_receipt = "disposition-notification" in str(message.get("Content-Type"))
    parcel.bounce = (is_report and not is_receipt) or bool(_MAIL_SERVER.match(parcel.sender))
    parcel.automatic = (
        is_report
        or parcel.bounce
        or not str(message.get("Auto-Submitted", "no")).strip().lower().startswith("no")
        or str(message.get("Precedence", "")).strip().lower() in ("bulk", "junk", "auto_reply")
        or str(message.get("Return-Path", "")).strip() == "<>"
        or any(header in message for header in ("X-Autoreply", "X-Autorespond"))
        or bool(_AUTOMATIC_SUBJECT.match(parcel.subject))
    )
    return parcel


def _parsed(raw: bytes) -> Message:
    """The parts are counted first, since parsing thousands takes long."""
    boundaries = set(re.findall(rb'(?i)boundary="?([^\s";]{1,70})', raw))
    kinds = len(re.findall(rb"(?i)\ncontent-type:", raw))
    if (
        max(kinds, len(boundaries)) > MOST_PARTS
        or sum(raw.count(b"\n--" + each) for each in boundaries) > 2 * MOST_PARTS
    ):
        raise _PastALimit(f"{MOST_PARTS} parts")
    return email.message_from_bytes(raw)  # the oldest policy parses no header until it is asked for


def _take_parts(part: Message, parcel: Parcel, depth: int, own_words: bool) -> None:
    """The text of an attached mail is not the sender's own. Bourse's own mail is passed over altogether."""
    if depth > DEEPEST:
        raise _PastALimit(f"{DEEPEST} levels of nesting")
    kind, name = part.get_content_type(), _decoded(_text(lambda: part.get_filename("")))
    if OURS in part or kind == "multipart/report":
        return
    if part.is_multipart():
        for inner in (each for each in part.get_payload() if isinstance(each, Message)):
            _take_parts(inner, parcel, depth + 1, own_words and kind.startswith("multipart/"))
    elif not isinstance(content := part.get_payload(decode=True), bytes) or kind.endswith("-signature"):
        return
    elif kind.endswith("pkcs7-mime") and (signed := signed_content(content)):
        _take_parts(_parsed(signed), parcel, depth + 1, own_words)
    elif name.lower().endswith(".eml"):
        _take_parts(_parsed(content), parcel, depth + 1, own_words=False)
    elif kind in ("text/plain", "text/html") and not name:
        if own_words and (text := _body_text(part, content)).strip():
            (parcel.plain if kind == "text/plain" else parcel.html).append(text)
    elif name or part.get_content_maintype() == "application":
        parcel.files += unwrapped(name, content)


def _body_text(part: Message, content: bytes) -> str:
    charset = part.get_content_charset("utf-8")
    text = _text(lambda: content.decode(charset, "replace")) or content.decode(errors="replace")
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a line that ends in a space runs on
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^((?!>|-- $).*) \n(?![>\n])", rf"\1{joint}", text)
    return text


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def _decoded(header: object) -> str:
    return _text(lambda: str(make_header(decode_header(str(header))))) or str(header)


def _text(read: Callable[[], str]) -> str:
    try:
        return read()
    except Exception:  # on broken mail, the email package raises anything from IndexError to RecursionError
        return ""

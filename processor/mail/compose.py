"""Putting a mail together. Its body is built once, and addressed to each recipient alone."""

import hmac
import re
from base64 import b64encode, encodebytes
from email.message import Message
from email.policy import compat32
from email.utils import formataddr, parseaddr
from functools import cache

from msgspec import Struct

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OURS = "X-Bourse"  # marks mail that Bourse wrote, so that it is never fetched as a reply
_XLSM = "application/vnd.ms-excel.sheet.macroEnabled.12"
_TYPES = {"xlsx": XLSX, "xlsm": _XLSM, "json": "application/json", "zip": "application/zip", "png": "image/png"}
_POLICY = compat32.clone(linesep="\r\n")  # several times faster than the default policy, which parses each header
_FROM = re.compile(rb"\AFrom: .*\n(?:[ \t].*\n)*")
_PIECE = re.compile(rb"(?s).{1,39}(?![\x80-\xbf])")  # whole characters, as many as one encoded line holds
_LONGEST_PLAIN = 300  # quoted, and with an address after it, still within a line's limit of 998


class Letter(Struct):
    subject: str
    html: str
    text: str
    attachments: dict[str, bytes] = {}
    images: dict[str, bytes] = {}  # shown in the HTML by their names

    def body(self) -> bytes:
        html = _leaf("text/html; charset=utf-8", self.html.encode())
        if self.images:
            html = _group("related", [html, *(_file("inline", *image) for image in self.images.items())])
        message = _group("alternative", [_leaf("text/plain; charset=utf-8", self.text.encode()), html])
        if self.attachments:
            message = _group("mixed", [message, *(_file("attachment", *file) for file in self.attachments.items())])
        message["MIME-Version"] = "1.0"
        return message.as_bytes(policy=_POLICY)


def head(subject: str, sender: str, name: str, address: str, date: str, identity: str, secret: bytes) -> bytes:
    """The headers that go before a body. The same `identity` always gives the same Message-ID."""
    origin, domain = _origin(sender)
    token = hmac.digest(secret, f"mail {identity}".encode(), "sha256").hex()[:32]
    return (
        f"From: {origin}\r\nTo: {_mailbox(name, address)}\r\nSubject: {_words(subject)}\r\nDate: {date}\r\n"
        f"Message-ID: <{token}@{domain}>\r\n{OURS}: 1\r\n"
    ).encode()


def sent_by(sender: str, message: bytes) -> bytes:
    """A mail may have been written before the sender was set, or corrected."""
    return _FROM.sub(lambda _: f"From: {_origin(sender)[0]}\r\n".encode(), message, count=1)


@cache
def _origin(sender: str) -> tuple[str, str]:
    name, address = parseaddr(sender or "Bourse <gm@bourse.invalid>")
    return _mailbox(name, address), address.rpartition("@")[2]


def _words(text: str) -> str:
    """Text for a header, which nothing in it can break out of."""
    text = " ".join(text.split())
    if _is_plain(text):
        return text
    pieces = _PIECE.findall(text.encode(errors="replace"))
    return "\r\n ".join(f"=?utf-8?b?{b64encode(piece).decode()}?=" for piece in pieces)


def _is_plain(text: str) -> bool:
    """Text that only looks encoded must be encoded too, or a mail program would decode it."""
    return text.isascii() and text.isprintable() and "=?" not in text and len(text) <= _LONGEST_PLAIN


def _mailbox(name: str, address: str) -> str:
    name = " ".join(name.split())
    return formataddr((name, address)) if _is_plain(name) else f"{_words(name)}\r\n <{address}>"


def _leaf(kind: str, content: bytes) -> Message:
    part = Message()
    part["Content-Type"], part["Content-Transfer-Encoding"] = kind, "base64"
    part.set_payload(encodebytes(content).decode())
    return part


def _file(disposition: str, name: str, content: bytes) -> Message:
    part = _leaf(_TYPES[name.rpartition(".")[2]], content)
    part.add_header("Content-Disposition", disposition, filename=name)
    if disposition == "inline":
        part["Content-ID"] = f"<{name}>"
    return part


def _group(kind: str, parts: list[Message]) -> Message:
    group = Message()
    group["Content-Type"] = f'multipart/{kind}; boundary="=_{kind}"'  # base64 never holds "=_"
    for part in parts:
        group.attach(part)
    return group

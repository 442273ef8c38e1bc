"""Putting a mail together. Its body is built once, and addressed to each recipient alone."""

import hmac
from base64 import encodebytes
from email.header import Header
from email.message import Message
from email.policy import compat32
from email.utils import formataddr, parseaddr

from msgspec import Struct

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OURS = "X-Bourse"  # marks mail that Bourse wrote, so that it is never fetched as a reply
_TYPES = {"xlsx": XLSX, "json": "application/json", "zip": "application/zip", "png": "image/png"}
_POLICY = compat32.clone(linesep="\r\n")  # several times faster than the default policy, which parses each header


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
    sender_name, sender_address = parseaddr(sender or "Bourse <gm@bourse.invalid>")
    token = hmac.digest(secret, f"mail {identity}".encode(), "sha256").hex()[:32]
    message = Message()
    message["From"] = _mailbox(sender_name, sender_address)
    message["To"] = _mailbox(name, address)
    message["Subject"] = _words(subject)
    message["Date"] = date
    message["Message-ID"] = f"<{token}@{sender_address.rpartition('@')[2]}>"
    message[OURS] = "1"
    return message.as_bytes(policy=_POLICY).removesuffix(b"\r\n")


def _words(text: str) -> str:
    """Text that only looks encoded is encoded too, or a mail program would decode it."""
    return text if text.isascii() and "=?" not in text else Header(text, "utf-8").encode()


def _mailbox(name: str, address: str) -> str:
    return formataddr((name, address)) if _words(name) == name else f"{_words(name)} <{address}>"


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

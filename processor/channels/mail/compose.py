"""Putting a mail together."""

import hmac
import re
from base64 import encodebytes
from email.charset import BASE64, Charset
from email.generator import BytesGenerator
from email.header import Header
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.policy import Compat32
from email.utils import formataddr, parseaddr
from functools import lru_cache
from io import BytesIO

from msgspec import Struct

from processor.channels.mail.headers import NO_SENDER, OURS

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_TYPES = {
    "xlsx": XLSX,
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    "json": "application/json",
    "zip": "application/zip",
    "png": "image/png",
    "html": "text/html",
}
_UTF_8 = Charset("utf-8")
_UTF_8.header_encoding = BASE64  # finding which encoding is the shorter takes long
_FROM = re.compile(rb"(?m)^From: .*\n(?:[ \t].*\n)*")
_LONGEST_PLAIN = 300  # quoted, and with an address after it, still within a line's limit of 998


class _Policy(Compat32):
    """Several times faster than the default policy, which parses each header."""

    def fold_binary(self, name: str, value: str) -> bytes:
        line = f"{name}: {value}"
        return f"{line}\r\n".encode() if len(line) <= 78 and line.isprintable() else super().fold_binary(name, value)


_POLICY = _Policy(linesep="\r\n")


class _Generator(BytesGenerator):
    def _write_lines(self, lines: str) -> None:
        """As the library does, but not a line at a time, which takes longer than all else in a mail."""
        self.write(lines.replace("\n", "\r\n"))


class Letter(Struct):
    subject: str
    html: str
    text: str
    attachments: dict[str, bytes] = {}
    images: dict[str, bytes] = {}  # shown in the HTML by their names
    answers: list[str] | None = None  # if it is an answer, the Message-IDs that it threads under
    token: str = "1"

    def to(self, sender: str, name: str, address: str, date: str, identity: str, secret: bytes) -> bytes:
        """The same `identity` always gives the same Message-ID."""
        message = self._body()
        origin = parseaddr(sender or f"Bourse <{NO_SENDER}>")
        token = hmac.digest(secret, f"mail {identity}".encode(), "sha256").hex()[:32]
        message["From"], message["To"] = _mailbox(*origin), _mailbox(name, address)
        message["Subject"], message["Date"] = _header_text(self.subject), date
        message["Message-ID"] = f"<{token}@{origin[1].rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated" if self.answers is None else "auto-replied"
        if self.answers:
            message["In-Reply-To"] = message["References"] = "\n ".join(self.answers)
        message["X-Auto-Response-Suppress"], message[OURS] = "OOF, AutoReply", self.token
        _Generator(file := BytesIO(), mangle_from_=False, maxheaderlen=78, policy=_POLICY).flatten(message)
        return file.getvalue()

    def _body(self) -> Message:
        html = _part("text/html", self.html.encode())
        if self.images:
            images = [_file("inline", *image) for image in self.images.items()]
            html = MIMEMultipart("related", "=_related", [html, *images], type="text/html")  # base64 never holds "=_"
        body = MIMEMultipart("alternative", "=_alternative", [_part("text/plain", self.text.encode()), html])
        attached = [_file("attachment", *each) for each in self.attachments.items()]
        return MIMEMultipart("mixed", "=_mixed", [body, *attached]) if attached else body


def _part(kind: str, content: bytes) -> Message:
    part = Message()
    part["Content-Type"] = f'{kind}; charset="utf-8"' if kind.startswith("text/") else kind
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(encodebytes(content).decode())
    return part


@lru_cache(maxsize=8)  # the chart goes to everyone, and a report to each colleague
def _file(disposition: str, name: str, content: bytes) -> Message:
    part = _part(_TYPES[name.rpartition(".")[2]], content)
    part.add_header("Content-Disposition", disposition, filename=name)
    if disposition == "inline":
        part["Content-ID"] = f"<{name}>"
    return part


def sent_by(sender: str, message: bytes) -> bytes:
    """A mail may have been written before the sender was set, or corrected."""
    header = _POLICY.fold_binary("From", _mailbox(*parseaddr(sender)))
    return _FROM.sub(lambda _: header, message, count=1)


def _header_text(text: str) -> str:
    """Text that only looks encoded must be encoded too, or a mail program would decode it."""
    text = " ".join(text.split())
    is_plain = text.isascii() and text.isprintable() and "=?" not in text and len(text) <= _LONGEST_PLAIN
    return text if is_plain else Header(text, _UTF_8, header_name="Subject").encode()


def _mailbox(name: str, address: str) -> str:
    name = _header_text(name)
    return f"{name}\n <{address}>" if name.startswith("=?") else formataddr((name, address))

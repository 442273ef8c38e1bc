"""Taking the words and the files out of a mail, within the limits."""

import email
import re
from base64 import b64decode
from email.message import Message
from html import unescape
from itertools import islice

import webencodings
from msgspec import Struct

from processor.channels.mail.headers import OURS, TOO_BIG, decoded, or_blank
from processor.channels.mail.wrappings import NamedFile, signed_content, unwrapped
from processor.problems import PastALimit

LARGEST_MAIL = 30 * 2**20
MOST_PARTS = 100
DEEPEST = 10
LONGEST_TEXT = 500_000
_TAG = re.compile(r"<[^<>]*>")
# The mail parser would take ten times as long, and a reply may quote any of dozens of mails.
_SENT_TEXT = re.compile(rb"\nContent-Type: text/.*\n(?:.*\S.*\n)*\s*\n([^-]*)")


class Body(Struct):
    content: str
    is_html: bool

    @property
    def length(self) -> int:
        return len(_TAG.sub("", self.content) if self.is_html else self.content)


class Parcel(Struct):
    texts: list[Body] = []  # those that the sender saw
    files: list[NamedFile] = []


def unpack(raw: bytes) -> Parcel:
    """On broken mail, the email package raises anything from IndexError to RecursionError."""
    parcel = Parcel()
    if len(raw) > LARGEST_MAIL or raw.startswith(TOO_BIG):
        raise PastALimit(f"{LARGEST_MAIL // 2**20} MB")
    _take_parts(_parsed(raw), parcel, 0, own_words=True)
    if len(parcel.files) > MOST_PARTS:
        raise PastALimit(f"{MOST_PARTS} parts")
    if sum(text.length for text in parcel.texts) > LONGEST_TEXT:
        raise PastALimit(f"{LONGEST_TEXT:,} characters of text")
    return parcel


def sent_texts(raw: bytes) -> list[str]:
    """The words of a mail that Bourse wrote, in both of its forms, in short pieces."""
    plain, markup, *_ = (b64decode(found[1]).decode() for found in islice(_SENT_TEXT.finditer(raw), 2))
    between_tags = [piece.partition(">")[2] for piece in markup.split("<")]
    return list(filter(None, [*plain.splitlines(), *unescape("\n".join(between_tags)).splitlines()]))


def _parsed(raw: bytes) -> Message:
    """The parts are counted first, since parsing thousands takes long."""
    boundaries = set(re.findall(rb'(?i)boundary="?([^\s";]{1,70})', raw))
    kinds = len(re.findall(rb"(?i)\ncontent-type:", raw))
    if (
        max(kinds, len(boundaries)) > MOST_PARTS
        or sum(raw.count(b"\n--" + each) for each in boundaries) > 2 * MOST_PARTS
    ):
        raise PastALimit(f"{MOST_PARTS} parts")
    return email.message_from_bytes(raw)  # the oldest policy parses no header until it is asked for


def _take_parts(part: Message, parcel: Parcel, depth: int, own_words: bool) -> None:
    """The text of an attached mail is not the sender's own. Bourse's own mail is passed over altogether."""
    if depth > DEEPEST:
        raise PastALimit(f"{DEEPEST} levels of nesting")
    kind, name = part.get_content_type(), decoded(or_blank(lambda: part.get_filename("")))
    if OURS in part or kind == "multipart/report":
        return
    if part.is_multipart():
        start = len(parcel.texts)
        for inner in (each for each in part.get_payload() if isinstance(each, Message)):
            _take_parts(inner, parcel, depth + 1, own_words and kind.startswith("multipart/"))
        if kind == "multipart/alternative":  # the plain part loses what is struck out, and breaks long lines
            parcel.texts[start:] = [text for text in parcel.texts[start:] if text.is_html] or parcel.texts[start:]
    elif not isinstance(content := part.get_payload(decode=True), bytes) or kind.endswith("-signature"):
        return
    elif kind.endswith("pkcs7-mime") and (signed := signed_content(content)):
        _take_parts(_parsed(signed), parcel, depth + 1, own_words)
    elif name.lower().endswith(".eml"):
        _take_parts(_parsed(content), parcel, depth + 1, own_words=False)
    elif kind in ("text/plain", "text/html") and not name:
        if own_words and (text := _body_text(part, content)).strip():
            parcel.texts.append(Body(text, kind == "text/html"))
    elif name or part.get_content_maintype() == "application":
        parcel.files += unwrapped(name, content)


def _body_text(part: Message, content: bytes) -> str:
    encoding = webencodings.lookup(part.get_content_charset("utf-8")) or webencodings.UTF8
    text: str = encoding.codec_info.decode(content, "replace")[0]
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a line that ends in a space runs on
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^((?!>|-- $).*) \n(?![>\n])", rf"\1{joint}", text)
    return text

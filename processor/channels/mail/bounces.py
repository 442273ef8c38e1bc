"""What a mail server says in returning a mail."""

import email
import re
from typing import NamedTuple

from processor.channels.mail.headers import OURS, Headers, codes_in, decoded
from processor.problems import shorten

_STILL_TRYING = re.compile(r"(?i)\W*(warning|delayed|(mail |message )?delivery (is |has been )?delay)|.*\(delay\)")


class Bounce(NamedTuple):
    addresses: list[str]
    reason: str
    codes: list[str]  # any that it quotes
    quotes_ours: bool


def read_bounce(raw: bytes, headers: Headers) -> Bounce | None:
    """None if it only tells of a delay."""
    from flufl.bounce import all_failures

    start = raw[:200_000]
    delayed, failed = all_failures(email.message_from_bytes(start))
    if (delayed and not failed) or _STILL_TRYING.match(headers.subject):
        return None
    text = start.decode(errors="replace")
    diagnosis = re.search(r"(?im)^Diagnostic-Code:(?:[^;\n]*;)?(.*(?:\n[ \t].*)*)", text)
    found = diagnosis or re.search(r"\b([45]\d\d[ -].*)", text)
    reason = shorten(found[1], 200) if found else ""
    subjects = " ".join(map(decoded, re.findall(r"(?im)^Subject:(.*(?:\n[ \t].*)*)", text)[:5]))
    addresses = sorted(each.decode(errors="replace").casefold() for each in failed)
    return Bounce(addresses, reason, codes_in(subjects + text)[:20], OURS.lower() in text.lower())

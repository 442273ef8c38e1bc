"""What a mail server says in returning a mail."""

import email
import re

from processor.channels.mail.compose import OURS
from processor.problems import shorten


def read_bounce(raw: bytes) -> tuple[str, str] | None:
    """The address and the reason, if the mail that came back is one of Bourse's."""
    start = raw[:200_000]
    if OURS.lower().encode() not in start.lower() and not re.search(rb"Subject:.*\[[A-Z0-9]{8}\]", start):
        return None
    text = start.decode(errors="replace")
    failed = email.message_from_bytes(start[:5000]).get("X-Failed-Recipients", "")
    address = re.search(r"(?im)^Final-Recipient:[^;\n]*;\s*<?([^\s>]+)", text) or re.search(
        r"([\w.+-]+@[\w.-]+)", str(failed)
    )
    reason = re.search(r"(?im)^Diagnostic-Code:(?:[^;\n]*;)?(.*(?:\n[ \t].*)*)", text) or re.search(
        r"\b([45]\d\d[ -].*)", text
    )
    return address[1] if address else "", shorten(reason[1], 200) if reason else "no reason was given"

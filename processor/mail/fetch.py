"""Looking through the GM's mailbox over IMAP for attached spreadsheets. The mailbox is opened read-only."""

import email
import email.policy
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from email.utils import parseaddr
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError
from msgspec import Struct

from processor.campaign.settings import Mail
from processor.mail import account
from processor.mail.account import MailError
from processor.mail.compose import OURS

_MAY_HOLD_ONE = re.compile(r"(?i)xls|sheet|excel|csv|\.ods|numbers|octet-stream|zip|rfc822")
_LARGEST_MAIL = 60 * 2**20


class Attachment(Struct):
    name: str
    content: bytes
    sender: str
    subject: str
    received_ns: int


@contextmanager
def mailbox(mail: Mail, password: str | None = None) -> Iterator["Mailbox"]:
    host, tls = mail.imap_host, mail.imap_security == "tls"
    port, context = mail.imap_port or (993 if tls else 143), ssl.create_default_context()
    try:
        with IMAPClient(host, port, ssl=tls, ssl_context=context, timeout=account.TIMEOUT) as client:
            if mail.imap_security == "starttls":
                client.starttls(context)
            try:
                client.login(mail.account, password or account.password(mail))
            except (LoginError, UnicodeError):
                raise account.login_refused(mail, host) from None
            if not client.folder_exists(mail.imap_folder):
                raise MailError(f"{host} has no folder called {mail.imap_folder}. Check imap_folder in campaign.toml.")
            yield Mailbox(client, mail)
    except (OSError, IMAPClientError, UnicodeError) as error:
        raise account.unreachable(host, port, error) from None


class Mailbox:
    def __init__(self, client: Any, mail: Mail) -> None:
        self._client = client
        validity = client.select_folder(mail.imap_folder, readonly=True)[b"UIDVALIDITY"]
        self.identity = f"{mail.imap_host} {mail.account} {mail.imap_folder} {validity}"  # what its numbers belong to
        self.last = 0

    def attachments(self, since: date, after: int) -> list[Attachment]:
        """From mail numbered above `after`. Mail with nothing like a spreadsheet in it is not even downloaded."""
        numbers = sorted(number for number in self._client.search(["SINCE", since]) if number > after)
        self.last = max(numbers, default=after)
        found: list[Attachment] = []
        for start in range(0, len(numbers), 200):
            outlines = self._client.fetch(
                numbers[start : start + 200], ["BODYSTRUCTURE", "RFC822.SIZE", "INTERNALDATE"]
            )
            for number, outline in outlines.items():
                if outline[b"RFC822.SIZE"] <= _LARGEST_MAIL and _MAY_HOLD_ONE.search(repr(outline[b"BODYSTRUCTURE"])):
                    raw = self._client.fetch([number], ["BODY.PEEK[]"])[number][b"BODY[]"]
                    # The number breaks ties between mails of the same second.
                    found += _attachments(
                        raw, int(outline[b"INTERNALDATE"].timestamp()) * 10**9 + number % 10**6 * 1000
                    )
        return found


def _attachments(raw: bytes, received_ns: int) -> Iterator[Attachment]:
    message = email.message_from_bytes(raw, policy=email.policy.default)
    if any(OURS in part for part in message.walk()):  # our own mail, or a bounce that quotes it
        return
    sender, subject = parseaddr(dict(message.raw_items()).get("From", ""))[1], str(message.get("Subject", ""))
    for part in message.walk():
        content = part.get_payload(decode=True)
        if isinstance(content, bytes) and (part.get_filename() or part.get_content_maintype() == "application"):
            yield Attachment(part.get_filename() or "", content, sender, subject, received_ns)

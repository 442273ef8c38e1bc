"""Looking through the GM's mailbox over IMAP for replies and spreadsheets. The mailbox is opened read-only."""

import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError, ProtocolError

from processor.channels.mail import account
from processor.channels.mail.account import LoginBusy, LoginRefused, MailError
from processor.channels.mail.headers import TOO_BIG
from processor.channels.mail.unpack import LARGEST_MAIL
from processor.channels.settings import Mail

_MAY_HOLD_ONE = re.compile(r"(?i)xls|sheet|excel|csv|\.ods|numbers|octet-stream|zip|rfc822|tnef|pkcs7")
_BUSY = re.compile(r"(?i)\[(UNAVAILABLE|INUSE|LIMIT)\]|too many|rate limit")
_BATCH = 200


@contextmanager
def mailbox(mail: Mail, password: str | None = None) -> Iterator["Mailbox"]:
    host, tls = mail.imap_host, mail.imap_security == "tls"
    port, context = mail.imap_port or (993 if tls else 143), ssl.create_default_context()
    try:
        with IMAPClient(host, port, ssl=tls, ssl_context=context, timeout=account.TIMEOUT) as client:
            client.normalise_times = False  # local times would be out of order on the night the clocks go back
            if mail.imap_security == "starttls":
                client.starttls(context)
            _log_in(client, mail, password or account.password(mail))
            if not client.folder_exists(mail.imap_folder):
                raise MailError(f"{host} has no folder called {mail.imap_folder}. Check imap_folder in campaign.toml.")
            yield Mailbox(client, mail)
    except CapabilityError:
        raise account.insecure(host, port) from None
    except (OSError, IMAPClientError, UnicodeError) as error:
        raise account.unreachable(host, port, error) from None


def _log_in(client: Any, mail: Mail, secret: str) -> None:
    if not secret:
        raise LoginRefused(mail, mail.imap_host, None)
    try:
        login = mail.imap_username or mail.account
        is_ascii = (login + secret).encode().isascii()  # what cannot be encoded must fail before the login begins
        (client.login if is_ascii else client.plain_login)(login, secret)
    except (LoginError, UnicodeError) as error:
        if isinstance(error.__context__, IMAPClientAbortError):
            raise  # the library reports a lost connection as a failed login
        said = account.servers_words(str(error).removeprefix("b").strip("'\""), secret)
        if _BUSY.search(said):
            raise LoginBusy(f"{mail.imap_host} is taking no login just now ({said}). Try again later.") from None
        raise LoginRefused(mail, mail.imap_host, said) from None


class Mailbox:
    def __init__(self, client: Any, mail: Mail) -> None:
        self._client, self._mail = client, mail
        self.last = 0

    def archive(self) -> str | None:
        """The folder that archived mail goes to. Gmail has none, but has one of all the mail."""
        return self._folder((rb"\Archive", rb"\All"), "archives?")

    def spam(self) -> str | None:
        return self._folder((rb"\Junk",), "spam|junk( e-?mail)?|bulk( mail)?")

    @cached_property
    def _folders(self) -> list[tuple[tuple[bytes, ...], str]]:
        return [(flags, name) for flags, _, name in self._client.list_folders() if rb"\Noselect" not in flags]

    def _folder(self, uses: tuple[bytes, ...], usual_names: str) -> str | None:
        flagged = [name for use in uses for flags, name in self._folders if use in flags]
        named = [name for _, name in self._folders if re.fullmatch(rf"(?i)(inbox.)?({usual_names})", name)]
        return next((name for name in flagged + named if name != self._mail.imap_folder), None)

    def open(self, folder: str) -> str:
        """Returns what its mails' numbers belong to."""
        validity = self._client.select_folder(folder, readonly=True).get(b"UIDVALIDITY")
        return f"{self._mail.imap_host} {self._mail.account} {folder} {validity}"

    def mails(self, since: date, after: int, is_wanted: Callable[[bytes], bool]) -> Iterator[tuple[bytes, float]]:
        """Those numbered above `after`, and when each arrived.

        One is downloaded only if its headers are wanted, or it may hold a spreadsheet.
        """
        numbers = sorted(number for number in self._client.search(["UNDRAFT", "SINCE", since]) if number > after)
        self.last = max(numbers, default=after)
        for batch in (numbers[start : start + _BATCH] for start in range(0, len(numbers), _BATCH)):
            with_files = self._with_files(batch)
            outlines = self._client.fetch(batch, ["INTERNALDATE", "RFC822.SIZE", "BODY.PEEK[HEADER]"])
            for number, outline in sorted(outlines.items()):
                headers = outline.get(b"BODY[HEADER]") or b""
                if outline.get(b"RFC822.SIZE", 0) > LARGEST_MAIL:
                    raw = TOO_BIG + headers if is_wanted(headers) else None
                else:
                    raw = self._whole(number) if number in with_files or is_wanted(headers) else None
                if raw:
                    received = outline[b"INTERNALDATE"].timestamp() if outline.get(b"INTERNALDATE") else time.time()
                    # The number breaks ties between mails of the same second.
                    yield raw, max(int(received), 0) + number % 10**6 / 10**6

    def _whole(self, number: int) -> bytes | None:
        """None if the GM has deleted it meanwhile."""
        raw: bytes | None = self._client.fetch([number], ["BODY.PEEK[]"]).get(number, {}).get(b"BODY[]")
        return raw

    def _with_files(self, numbers: list[int]) -> list[int]:
        try:
            outlines = self._client.fetch(numbers, ["BODYSTRUCTURE"])
        except (ProtocolError, LookupError, TypeError, ValueError, RecursionError):
            # One odd mail makes the whole answer unreadable. It is found, and judged by its contents.
            return numbers if len(numbers) == 1 else [each for one in numbers for each in self._with_files([one])]
        return [number for number, each in outlines.items() if _MAY_HOLD_ONE.search(repr(each.get(b"BODYSTRUCTURE")))]

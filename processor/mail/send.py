"""Sending mail over SMTP."""

import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from processor.campaign.settings import Mail
from processor.mail import account
from processor.mail.account import MailError
from processor.problems import shorten
from processor.rules.names import tidy


class Bounced(Exception):
    """One mail was turned away. Others may still go."""

    def __init__(self, reason: str, for_good: bool) -> None:
        super().__init__(reason)
        self.for_good = for_good


class Courier:
    def __init__(self, server: smtplib.SMTP, mail: Mail) -> None:
        self._server, self._mail = server, mail

    def send(self, address: str, message: bytes) -> None:
        try:
            self._server.sendmail(self._mail.address, [address], message)
        except smtplib.SMTPRecipientsRefused as error:
            code, said = error.recipients[address]
            if code == 530 or re.search(rb"(?i)relay|authenticat", said):  # our fault, not the address's
                raise account.login_refused(self._mail, self._mail.smtp_host) from None
            raise Bounced(_reply(code, said), for_good=code >= 500) from None
        except smtplib.SMTPSenderRefused as error:
            if error.smtp_code == 530:
                raise account.login_refused(self._mail, self._mail.smtp_host) from None
            reply = _reply(error.smtp_code, error.smtp_error)
            raise MailError(f"{self._mail.smtp_host} will not take mail from {self._mail.address} ({reply}).") from None
        except smtplib.SMTPDataError as error:
            raise Bounced(_reply(error.smtp_code, error.smtp_error), for_good=False) from None


def _reply(code: int, said: bytes | str) -> str:
    return f"{code} {shorten(tidy(said if isinstance(said, str) else said.decode(errors='replace')), 120)}"


@contextmanager
def courier(mail: Mail, password: str | None = None) -> Iterator[Courier]:
    host, port = mail.smtp_host, mail.smtp_port or (465 if mail.security == "tls" else 587)
    context = ssl.create_default_context()  # smtplib checks no certificate unless it is given this
    try:
        with (
            smtplib.SMTP_SSL(host, port, "localhost", timeout=account.TIMEOUT, context=context)
            if mail.security == "tls"
            else smtplib.SMTP(host, port, "localhost", timeout=account.TIMEOUT)
        ) as server:
            if mail.security == "starttls":
                server.starttls(context=context)
            server.ehlo()
            if server.has_extn("auth") and (secret := password or account.password(mail)):
                try:
                    server.login(mail.account, secret)
                except (smtplib.SMTPAuthenticationError, UnicodeError):
                    raise account.login_refused(mail, host) from None
            yield Courier(server, mail)
    except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        raise account.unreachable(host, port, error) from None

"""Sending mail over SMTP."""

import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from processor.channels.mail import account
from processor.channels.mail.account import LoginBusy, LoginRefused, MailError
from processor.channels.mail.compose import sent_by
from processor.channels.settings import Mail

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Only these are final. Servers often object to the GM's own account only once a recipient is named.
_BAD_ADDRESS = re.compile(
    r"(?i)^5\.1\.(1|2|3|6|10)\b|^(?!5\.[2-7]\.).*(no such (user|mailbox)|unknown user|user unknown)"
)
_SENDER = re.compile(r"(?i)sender address|sender verif")
_LIMIT = re.compile(r"(?i)\b[45]\.4\.5\b|daily|sending (limit|quota)|SubmissionQuota|too many (mails|messages)")
_AFTER_THE_DOT = 600  # seconds; to give up sooner on a server that has the mail would send it twice


class Bounced(Exception):
    """One mail was turned away. Others may still go."""

    def __init__(self, reason: str, for_good: bool) -> None:
        super().__init__(reason)
        self.for_good = for_good


class HungUp(MailError):
    """The server closed the connection on purpose, as some do after so many mails."""


class _Patient(smtplib.SMTP):
    def data(self, msg: "ReadableBuffer | str") -> tuple[int, bytes]:
        self._wait(_AFTER_THE_DOT)
        try:
            return super().data(msg)
        finally:
            self._wait(account.TIMEOUT)

    def _wait(self, seconds: float) -> None:
        if self.sock:
            self.sock.settimeout(seconds)


class _PatientOverTls(_Patient, smtplib.SMTP_SSL):
    pass


class Courier:
    def __init__(self, server: smtplib.SMTP, mail: Mail, password: str | None) -> None:
        self._server, self._mail, self._secret = server, mail, ""
        server.ehlo_or_helo_if_needed()
        if server.has_extn("auth"):
            self._secret = password or account.password(mail)
        if self._secret:
            self._log_in()

    def _log_in(self) -> None:
        mail = self._mail
        try:
            if (mail.account + self._secret).isascii():
                self._server.login(mail.account, self._secret)
            else:  # smtplib takes ASCII only, though the protocol is UTF-8
                plain = b64encode(f"\0{mail.account}\0{self._secret}".encode(errors="replace")).decode()
                code, said = self._server.docmd("AUTH", f"PLAIN {plain}")
                if code != 235:
                    raise smtplib.SMTPAuthenticationError(code, said)
        except smtplib.SMTPAuthenticationError as error:
            reply = self._reply(error.smtp_code, error.smtp_error)
            if error.smtp_code < 500:
                raise LoginBusy(f"{mail.smtp_host} is taking no login just now ({reply}). Try again later.") from None
            raise LoginRefused(mail, mail.smtp_host, reply) from None

    def send(self, address: str, message: bytes) -> None:
        mail = self._mail
        try:
            self._server.sendmail(mail.address, [address], sent_by(mail.sender, message))
        except smtplib.SMTPRecipientsRefused as error:
            raise self._refusal(*error.recipients[address], may_be_final=True) from None
        except smtplib.SMTPSenderRefused as error:
            if error.smtp_code in (421, 530, 552):  # 552: this one mail is too big
                raise self._refusal(error.smtp_code, error.smtp_error, may_be_final=False) from None
            reply = self._reply(error.smtp_code, error.smtp_error)
            raise MailError(f"{mail.smtp_host} will not take mail from {mail.address} ({reply}).") from None
        except smtplib.SMTPDataError as error:
            with suppress(OSError):  # smtplib leaves the server in the middle of the mail
                self._server.rset()
            raise self._refusal(error.smtp_code, error.smtp_error, may_be_final=True) from None

    def _refusal(self, code: int, said: bytes | str, may_be_final: bool) -> Exception:
        host, reply = self._mail.smtp_host, self._reply(code, said)
        if code == 421:
            return HungUp(f"{host} is taking no more mail just now ({reply}). Try again later.")
        if code == 530:
            return LoginRefused(self._mail, host, reply if self._secret else None)
        words = re.sub(r"\S+@\S+", "", _text(said))
        if _LIMIT.search(words):
            return MailError(f"{host} has paused your account's mail ({reply}). The rest waits: try again later.")
        is_bad_address = _BAD_ADDRESS.match(words) and not _SENDER.search(words)
        return Bounced(reply, may_be_final and code >= 500 and bool(is_bad_address))

    def _reply(self, code: int, said: bytes | str) -> str:
        return f"{code} {account.servers_words(_text(said), self._secret)}"


def _text(said: bytes | str) -> str:
    return said if isinstance(said, str) else said.decode(errors="replace")


@contextmanager
def courier(mail: Mail, password: str | None = None) -> Iterator[Courier]:
    host, port = mail.smtp_host, mail.smtp_port or (465 if mail.security == "tls" else 587)
    context = ssl.create_default_context()  # smtplib checks no certificate unless it is given this
    # Python's own choice would wait on a name lookup, and put the GM's computer's name in each mail.
    greeting = mail.address.rpartition("@")[2]
    try:
        with closing(
            _PatientOverTls(host, port, greeting, timeout=account.TIMEOUT, context=context)
            if mail.security == "tls"
            else _Patient(host, port, greeting, timeout=account.TIMEOUT)
        ) as server:
            if mail.security == "starttls":
                server.starttls(context=context)
            yield Courier(server, mail, password)
            with suppress(OSError):  # the mail has gone, however the goodbye turns out
                server.quit()
    except smtplib.SMTPNotSupportedError:
        raise account.insecure(host, port) from None
    except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        raise account.unreachable(host, port, error) from None

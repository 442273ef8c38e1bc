"""The mail account's password, and what a failed connection means."""

import os
import smtplib
import socket
import ssl
import sys

from processor import passwords
from processor.channels.settings import Mail
from processor.problems import MISTAKE, OUTAGE, Problem, shorten
from processor.rules.names import tidy

TIMEOUT = 30
VARIABLE = "BOURSE_MAIL_PASSWORD"


class MailError(Exception):
    """The mail server cannot be used. The message says how to mend that, and never holds the password."""

    kind = OUTAGE

    def problem(self, server: str) -> Problem:
        return Problem(str(self), kind=self.kind, about=server)


class LoginBusy(MailError):
    """The server turned a login away for a reason of its own, such as too many connections."""


class LoginRefused(MailError):
    kind = MISTAKE

    def __init__(self, mail: Mail, host: str, said: str | None) -> None:
        """`said` has the server's own words, or is None if there was no password to try."""
        self.cause = (
            f"{host} wants a login, and Bourse has no password for {mail.account}."
            if said is None
            else f"{host} did not accept the password for {mail.account} ({said}). Gmail and most others need an app "
            "password, not your usual one."
        )
        cure = f"Correct {VARIABLE}." if os.environ.get(VARIABLE) else f"Run bourse setup, or set {VARIABLE}."
        super().__init__(f"{self.cause} {cure}")


def password(mail: Mail) -> str:
    return passwords.find(VARIABLE, mail.account)


def servers_words(text: str, password: str) -> str:
    return shorten(tidy(text.replace(password, "…") if password else text), 120)


def insecure(host: str, port: int) -> MailError:
    return MailError(f"{host}, port {port}, did not start a secure connection. Check the port and the security.")


def unreachable(host: str, port: int, error: BaseException) -> MailError:
    if isinstance(error, smtplib.SMTPServerDisconnected):
        error = error.__context__ or error  # smtplib hides a timeout behind this
    match error:
        case ssl.SSLCertVerificationError():
            mac = " With Python from python.org, run Install Certificates, in its folder under Applications."
            return MailError(
                f"{host} has a certificate that cannot be trusted ({str(error.verify_message).rstrip('.')}). "
                f"Check the server's name.{mac if sys.platform == 'darwin' else ''}"
            )
        case ssl.SSLError():
            return insecure(host, port)
        case socket.gaierror() | UnicodeError():
            cause = "no server of that name was found"
        case ConnectionRefusedError():
            cause = "it refused the connection"
        case TimeoutError():
            cause = "it did not answer in time"
        case _:
            cause = "it hung up, or did not answer properly"
    return MailError(
        f"{host}, port {port}, cannot be used: {cause}. Check that you are online, and the server's name, port and "
        "security."
    )

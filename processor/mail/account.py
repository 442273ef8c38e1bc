"""The mail account's password, and what a failed connection means."""

import os
import ssl

from processor.campaign.settings import Mail

TIMEOUT = 30
_SERVICE = "bourse"


class MailError(Exception):
    """The mail server cannot be used. The message says how to mend that, and never holds the password."""


def password(mail: Mail) -> str:
    if given := os.environ.get("BOURSE_MAIL_PASSWORD"):
        return given
    import keyring

    try:
        return keyring.get_password(_SERVICE, mail.account) or ""
    except keyring.errors.KeyringError:
        return ""


def keep_password(mail: Mail, secret: str) -> bool:
    """False if this computer has no keyring."""
    import keyring

    try:
        keyring.set_password(_SERVICE, mail.account, secret)
    except keyring.errors.KeyringError:
        return False
    return True


def login_refused(mail: Mail, host: str) -> MailError:
    return MailError(
        f"{host} did not accept the password for {mail.account}. Gmail and most others need an app password, not "
        "your usual one. Run bourse setup, or set BOURSE_MAIL_PASSWORD."
    )


def unreachable(host: str, port: int, error: Exception) -> MailError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return MailError(f"{host} has a certificate that cannot be trusted ({error.verify_message}). Check its name.")
    cause = "it did not start a secure connection" if isinstance(error, ssl.SSLError) else "it did not answer properly"
    return MailError(
        f"{host}, port {port}, cannot be used: {cause}. Check your connection, and the host, port and security "
        "under [mail] in campaign.toml."
    )

"""Passwords come from a variable or this computer's keyring, and never from the campaign folder."""

import os
import re

_SERVICE = "bourse"


def pasted(secret: str) -> str:
    """Copying a password from a web page brings no-break spaces and line ends with it."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "", secret).replace("\xa0", " ")


def find(variable: str, name: str) -> str:
    return pasted(os.environ.get(variable) or (kept(name) if name else ""))


def keep(name: str, secret: str) -> bool:
    """False if this computer has no keyring that works."""
    import keyring

    try:
        keyring.set_password(_SERVICE, name, secret)
    except Exception:
        return False
    return kept(name) == secret  # one that is switched off takes anything, and keeps nothing


def kept(name: str) -> str:
    import keyring

    try:
        return keyring.get_password(_SERVICE, name) or ""
    except Exception:  # each system's keyring has errors of its own, which the library lets through
        return ""

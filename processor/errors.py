"""The errors that any command may meet, in words for the GM."""

import sqlite3

import msgspec

from processor.files import why
from processor.problems import Refusal

EXPECTED = (Refusal, OSError, sqlite3.Error, msgspec.MsgspecError)


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError):
        return Refusal(f"{error.filename or 'A file'} cannot be used: {why(error)}. Mend that, and repeat the command.")
    if isinstance(error, sqlite3.OperationalError):
        return Refusal(f"campaign.db cannot be used: {error}. Mend that, and repeat the command.")
    return Refusal(f"campaign.db is damaged ({error}). To bring it back from its backups, run: bourse restore")

"""Trying a refused login ever more slowly, since providers lock an account that is hammered."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import MsgspecError, Struct, json

from processor import clock, files
from processor.campaign.folder import Folder
from processor.campaign.schedule import HOUR
from processor.campaign.this_computer import notes_folder
from processor.channels.mail import account
from processor.channels.mail.account import LoginBusy, LoginRefused, MailError
from processor.channels.settings import Mail
from processor.forms.grid.contents import digest

_PAUSES = (0, 300, 900, HOUR / 2, HOUR, 2 * HOUR, 4 * HOUR)


class _RefusedLogin(Struct):
    login: str
    count: int
    at: float
    text: str
    kind: str


@contextmanager
def logging_in(folder: Folder, mail: Mail, server: str, patient: bool) -> Iterator[None]:
    """While a `patient` command has to wait, the last refusal is raised again. A new password is tried at once."""
    note, now, last = notes_folder(folder.root) / f"refused-by-{server}", clock.now().timestamp(), None

    def login() -> str:
        """A digest of the login, too short to tell anything of the password."""
        return digest([mail.account, mail.imap_username, mail.smtp_host, mail.imap_host, account.password(mail)])[:4]

    with suppress(OSError, MsgspecError):
        noted = json.decode(note.read_bytes(), type=_RefusedLogin)
        last = noted if noted.login == login() else None
    if last and patient and 0 <= now - last.at < _PAUSES[min(last.count, len(_PAUSES)) - 1]:
        again = MailError(last.text)
        again.kind = last.kind
        raise again
    try:
        yield
    except (LoginRefused, LoginBusy) as error:
        refusal = _RefusedLogin(login(), last.count + 1 if last else 1, now, str(error), error.kind)
        with suppress(OSError):
            files.save_renewable(note, json.encode(refusal))
        raise
    note.unlink(missing_ok=True)

"""Telling the GM what an unattended pass could not see to: each thing once, for as long as it lasts."""

from contextlib import suppress
from email.utils import format_datetime
from html import escape

from processor import clock, files
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.settings import Settings, load_settings
from processor.campaign.store import ALERTS, Store
from processor.campaign.this_computer import notes_folder
from processor.channels.mail.compose import Letter
from processor.channels.settings import Mail
from processor.forms.grid.contents import digest
from processor.outbox.delivery import Delivery, send_mail
from processor.outbox.outbox import mail_path
from processor.problems import Refusal
from processor.rules.names import GM

_SETTINGS = "last sound mail settings"
_STOPS = (
    "Until that is put right, players may get no answers, and the week may not run at its deadline. Bourse keeps "
    "trying, and will not tell you of it again while it lasts."
)
_FOLDER = "outbox/gm/alert-"


def alert(folder: Folder, store: Store, problems: list[str], warnings: list[str], is_all: bool) -> list[str]:
    """Returns those that are new. With `is_all`, any others are over, and are news again if they come back."""
    week = store.last_week() + 1
    deadline, notes = store.deadline(week), store.notes(week) if warnings else set()
    is_held_up = bool(problems and deadline and deadline.has_passed(clock.now().timestamp()))
    texts = problems + [text for text in warnings if (GM, f"warned {digest([text])}") not in notes]
    known, (name, mail) = store.recall_as(dict[str, bool], ALERTS) or {}, _name_and_mail(folder, store)
    alerts = ({} if is_all else known) | {text: known.get(text, False) for text in texts}
    untold = [text for text in dict.fromkeys(texts) if not alerts[text]]
    # A laptop is often offline for a while. That is no news afterwards, unless a week had to wait for it.
    is_to_mail = untold and mail.gm_address and not _waiting(store) and (is_held_up or _can_send(mail))
    with store.transaction():
        if is_to_mail:
            sequel = _STOPS if set(untold) & set(problems) else "None of this stops the game."
            subject = f"{name}: week {week} {'is held up' if is_held_up else 'needs a look from you'}"
            _file(folder, store, mail, _letter(subject, untold, sequel))
            store.note(week, GM, [f"warned {digest([text])}" for text in warnings])
            alerts |= dict.fromkeys(untold, True)
        store.remember_as(ALERTS, alerts)
    send_mail(folder, store, mail, _waiting(store), Delivery())
    return [text for text in alerts if text not in known]


def _waiting(store: Store) -> list[Envelope]:
    """One at a time is enough, for a GM who cannot be reached."""
    return [each for each in store.mail(status="waiting") if each.path.startswith(_FOLDER)]


def _name_and_mail(folder: Folder, store: Store) -> tuple[str, Mail]:
    """The mistake that the GM is to be told of may be in campaign.toml itself."""
    with suppress(Refusal, OSError):
        settings, problems = load_settings(folder.root)
        if not problems:
            store.remember_as(_SETTINGS, (settings.masthead.name, settings.mail))
        elif not store.recall(_SETTINGS) and not any("mail" in problem.text for problem in problems):
            return settings.masthead.name, settings.mail
    return store.recall_as(tuple[str, Mail], _SETTINGS) or (Settings().name, Mail())


def _can_send(mail: Mail) -> bool:
    from processor.channels.mail.account import MailError
    from processor.channels.mail.send import courier

    if not mail.smtp_host:
        return True
    try:
        with courier(mail):
            return True
    except MailError:
        return False


def _letter(subject: str, texts: list[str], sequel: str) -> Letter:
    """It uses no template, since a broken one is among the things that it tells of."""
    lines = [f"Bourse found this at {clock.now():%H:%M on %A}:", *(f"• {text}" for text in texts), sequel]
    return Letter(subject, "".join(f"<p>{escape(line)}</p>" for line in lines), "\n\n".join(lines))


def _file(folder: Folder, store: Store, mail: Mail, letter: Letter) -> None:
    path, date = mail_path("gm", f"alert-{store.serial:06}", mail.gm_address), format_datetime(clock.now())
    files.save(folder.root / path, letter.to(mail.sender, "", mail.gm_address, date, path, store.secret))
    store.add_mail([Envelope(path, store.last_week() + 1, mail.gm_address, "waiting")])


def alert_without_a_database(folder: Folder, text: str | None) -> None:
    """There is then no outbox, so it goes at once, and this computer notes that it did. None is the all clear."""
    told = notes_folder(folder.root) / "told"
    if text is None:
        told.unlink(missing_ok=True)
    elif not told.exists():
        from processor.channels.mail.account import MailError
        from processor.channels.mail.send import Bounced, courier

        with suppress(Refusal, OSError, MailError, Bounced):
            settings, problems = load_settings(folder.root)
            mail, date = settings.mail, format_datetime(clock.now())
            if mail.smtp_host and not problems:
                letter = _letter(f"{settings.masthead.name} has stopped", [text], _STOPS)
                with courier(mail) as server:
                    server.send(mail.gm_address, letter.to(mail.sender, "", mail.gm_address, date, date, b""))
                told.touch()

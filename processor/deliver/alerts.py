"""Telling the GM what an unattended pass could not see to: each thing once, for as long as it lasts."""

from contextlib import suppress
from email.utils import format_datetime
from html import escape

from processor import clock, files
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.settings import Mail, Settings, load_settings
from processor.campaign.store import ALERTS, Store
from processor.deliver.delivery import Delivery, send_mail
from processor.deliver.outbox import mail_path
from processor.problems import Refusal

_SETTINGS = "last sound mail settings"
_FOLDER = "outbox/gm/alert-"


def alert(folder: Folder, store: Store, texts: list[str], is_all: bool, is_held_up: bool) -> list[str]:
    """Returns those that are new. With `is_all`, any others are over, and are news again if they come back."""
    known, (name, mail) = store.recall_as(dict[str, bool], ALERTS) or {}, _name_and_mail(folder, store)
    alerts = ({} if is_all else known) | {text: known.get(text, False) for text in texts}
    untold = [text for text in dict.fromkeys(texts) if not alerts[text]]
    # A laptop is often offline for a while. That is no news afterwards, unless a week had to wait for it.
    is_to_mail = untold and mail.gm_address and not _waiting(store) and (is_held_up or _can_send(mail))
    with store.transaction():
        if is_to_mail:
            _file(folder, store, name, mail, untold, is_held_up)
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
    from processor.mail.account import MailError
    from processor.mail.send import courier

    if not mail.smtp_host:
        return True
    try:
        with courier(mail):
            return True
    except MailError:
        return False


def _file(folder: Folder, store: Store, name: str, mail: Mail, texts: list[str], is_held_up: bool) -> None:
    """It uses no template, since a broken one is among the things that it tells of."""
    from processor.mail.compose import Letter

    week, now = store.last_week() + 1, clock.now()
    subject = f"{name}: week {week} {'is held up' if is_held_up else 'needs a look from you'}"
    lines = [
        f"Bourse found this at {now:%H:%M on %A}:",
        *(f"• {text}" for text in texts),
        "It carries on by itself as soon as it can. You will not be told of this again while it lasts.",
    ]
    letter = Letter(subject, "".join(f"<p>{escape(line)}</p>" for line in lines), "\n\n".join(lines))
    path = mail_path("gm", f"alert-{store.serial:06}", mail.gm_address)
    files.save(
        folder.root / path, letter.to(mail.sender, "", mail.gm_address, format_datetime(now), path, store.secret)
    )
    store.add_mail([Envelope(path, week, mail.gm_address, "waiting")])

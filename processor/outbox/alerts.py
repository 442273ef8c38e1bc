"""Telling the GM what an unattended pass could not see to: each thing once, for as long as it lasts."""

from collections.abc import Collection
from contextlib import suppress
from email.utils import format_datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from processor import clock, files
from processor.campaign.folder import Folder
from processor.campaign.gm_log import gm_readers
from processor.campaign.open_week import label_of_sheet
from processor.campaign.records import Envelope, Key, Kind, Outstanding
from processor.campaign.schedule import HOUR, TYPING_TIME
from processor.campaign.settings import Settings, load_settings
from processor.campaign.store import Store
from processor.campaign.this_computer import notes_folder
from processor.forms.grid.contents import digest
from processor.outbox.agenda import Buttons, gms_agenda
from processor.outbox.delivery import Delivery
from processor.outbox.format_2 import was_alerted
from processor.outbox.paths import mail_path
from processor.outbox.sending import send_mail, withdraw
from processor.problems import OUTAGE, Problem, Refusal
from processor.reports.rulings import Ruling, id_of_mistake
from processor.reports.wording import NO_TEMPLATES, Wording
from processor.rules.names import GM

if TYPE_CHECKING:
    from processor.reports.documents import Part, Printer

LASTING = 6 * HOUR  # an outage is no news before this, unless the week is due


def still_found(
    before: list[Outstanding], problems: list[Problem], warnings: list[Problem], is_all: bool, now: float
) -> list[Outstanding]:
    """With `is_all`, any others are over, and are news again if they come back."""
    known = {each.problem.id: each for each in before}
    found = {} if is_all else dict(known)
    for problem in warnings + problems:
        found[problem.id] = known.get(problem.id) or Outstanding(problem, problem in problems, now)
    return list(found.values())


def wanted_alerts(
    found: list[Outstanding], is_due: bool, sent: Collection[Key], now: float, reader: str = GM
) -> dict[Key, Outstanding]:
    """Word of an outage is withdrawn if it passes before the mail can go, unless the week had to wait for it."""
    wanted = {}
    for each in found:
        is_in_their_sheet = each.problem.file == label_of_sheet("the GM") and each.problem.tab
        if is_in_their_sheet and 0 <= now - each.since < TYPING_TIME:
            continue
        alert, outage = (Key(kind, 0, "", reader, digest([each.problem.id])) for kind in (Kind.ALERT, Kind.OUTAGE))
        if each.problem.kind != OUTAGE or alert in sent or (is_due and outage not in sent):
            wanted[alert] = each
        elif now - each.since >= LASTING or outage in sent:
            wanted[outage] = each
    return wanted


def alert(folder: Folder, store: Store, found: list[Outstanding]) -> None:
    now, settings, deadline = clock.now().timestamp(), _settings(folder, store), store.deadline(store.last_week() + 1)
    is_due = bool(deadline and deadline.has_passed(now))
    earlier = [each for each in store.envelopes(0, 0, "") if each.key.kind in (Kind.ALERT, Kind.OUTAGE)]
    beyond_recall = {each.key for each in earlier if not each.is_unsent or each.key.kind is Kind.ALERT}
    readers, wanted = gm_readers(settings.mail), dict[Key, Outstanding]()
    for reader in readers:
        wanted |= wanted_alerts(found, is_due, beyond_recall, now, reader)
    over = [each for each in earlier if each.key not in wanted]
    lapsed = {each.path for each in over if each.key not in beyond_recall}
    with store.transaction():
        store.keep_found(found)
        withdraw(folder, store, [each for each in earlier if each.path in lapsed])
        store.forget(each for each in over if not each.is_unsent)  # so that it is news again if it comes back
        told = store.told()
        due = {key: each for key, each in wanted.items() if key not in told and not was_alerted(store, each.problem)}
        for reader in readers.keys() - {each.key.reader for each in _waiting(store)}:
            if theirs := {key: each for key, each in due.items() if key.reader == reader}:
                _write(folder, store, settings, readers[reader], theirs, is_due)
    send_mail(folder, store, settings.mail, _waiting(store), Delivery(), patient=True)


def _write(
    folder: Folder, store: Store, settings: Settings, address: str, due: dict[Key, Outstanding], is_due: bool
) -> None:
    from processor.outbox.mails import coded_letter

    week, now, stops = store.last_week() + 1, clock.now(), any(each.stops for each in due.values())
    what = "something" if settings.masthead.ends_with(week - 1) else f"week {week}"
    subject = f"{settings.masthead.name}: {what} {'is held up' if stops and is_due else 'needs a look from you'}"
    rulings = {each.id: each for each in store.waiting().rulings}
    found = [(each.problem, rulings.get(id_of_mistake(each.problem))) for each in due.values()]
    agenda = gms_agenda(store, settings, week, tuple(ruling.id for _, ruling in found if ruling))
    printer, part = _part(found, stops, agenda)
    letter = replace(coded_letter(printer, subject, agenda.code, [part]), token=agenda.token)
    path = mail_path("gm", f"alert-{store.serial:06}", address)
    files.save(
        folder.path(path), letter.to(settings.mail.sender, "", address, format_datetime(now), path, store.secret)
    )
    store.add_envelopes(Envelope(key, "waiting", now.timestamp(), address, path) for key in due)


def _waiting(store: Store) -> list[Envelope]:
    """One at a time is enough, for a GM who cannot be reached."""
    return [each for each in store.unsent() if each.key.kind in (Kind.ALERT, Kind.OUTAGE)]


def _settings(folder: Folder, store: Store | None) -> Settings:
    """The mistake that the GM is to be told of may be in campaign.toml itself."""
    kept = store.setup() if store else None
    with suppress(Refusal, OSError):
        settings, problems = load_settings(folder.root)
        if not (problems and kept) and all(each.about.partition(".")[0] != "mail" for each in problems):
            return settings
    return kept.settings if kept else Settings()


def _part(found: list[tuple[Problem, Ruling | None]], stops: bool, agenda: Buttons) -> tuple["Printer", "Part"]:
    """From the built-in templates, since a broken one of the GM's is among the things that it tells of."""
    from processor.reports.documents import Printer

    printer = Printer(Wording(NO_TEMPLATES))
    return printer, printer.part("gm/alert", found=found, stops=stops, agenda=agenda, now=clock.now())


def alert_without_the_outbox(folder: Folder, text: str | None) -> None:
    """For when the database cannot or must not be written. This computer notes that it did. None is the all clear."""
    told = notes_folder(folder.root) / "told"
    if text is None:
        told.unlink(missing_ok=True)
    elif not told.exists() and (settings := _settings(folder, None)).mail.smtp_host:
        from processor.campaign.logins import logging_in
        from processor.channels.mail.account import MailError
        from processor.channels.mail.send import Bounced, courier
        from processor.outbox.mails import letter_of

        mail, date = settings.mail, format_datetime(clock.now())
        printer, part = _part([(Problem(f"{text} Players get no answers."), None)], True, Buttons())
        letter = letter_of(printer, f"{settings.masthead.name} has stopped", [part])
        with suppress(OSError, MailError, Bounced), logging_in(folder, mail, "smtp", True), courier(mail) as server:
            for address in mail.gm_addresses:
                server.send(address, letter.to(mail.sender, "", address, date, f"{date} {address}", b""))
                told.touch()

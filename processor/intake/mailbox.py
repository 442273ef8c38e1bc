"""Copying the game's mail from the GM's mailbox into inbox/. All else there is left alone, and read no further."""

import re
from contextlib import closing, suppress
from datetime import date, datetime, timedelta
from functools import partial

from processor import console
from processor.campaign.logins import logging_in
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.channels.mail.bounces import read_bounce
from processor.channels.mail.headers import Headers
from processor.channels.mail.quotes import text_of
from processor.channels.mail.unpack import Parcel
from processor.files import save
from processor.forms.english.reading import has_an_order
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Situation
from processor.forms.weekly_tabs import week_of
from processor.intake.arrivals import Arrival, in_mail
from processor.intake.identify import Source
from processor.intake.loose_files import fetched_name
from processor.intake.reading import CannotRead, Reading
from processor.problems import Refusal, counted
from processor.rules.names import fold


def fetch(store: Store, week: OpenWeek, teams: Teams) -> None:
    from processor.channels.mail.account import MailError
    from processor.channels.mail.fetch import mailbox

    mail, fetched = week.settings.mail, 0
    started, opened = date.fromisoformat(store.recall("started")), datetime.fromtimestamp(week.deadline.opened).date()
    try:
        with (
            closing(Reading(store, week, teams)) as reading,
            logging_in(week.folder, mail, "imap", week.unattended),
            mailbox(mail) as box,
        ):
            spam = box.spam()
            # In the order in which a mail may be moved meanwhile, so that it is seen in one of them.
            for folder, since in ((spam, opened), (mail.imap_folder, started), (box.archive(), opened)):
                if folder:
                    note = f"fetched {box.open(folder)}"
                    after = int(store.recall(note) or 0)
                    is_promising = partial(_has_a_delegates_code if folder == spam else _is_promising, reading)
                    for raw, arrived in box.mails(since - timedelta(days=1), after, is_promising):
                        if folder != spam or is_promising(raw):
                            fetched += _keep(reading, raw, arrived)
                    store.remember(note, str(box.last))
    except MailError as error:
        advice = "Orders may be waiting in the mailbox. To go on without looking, add --no-fetch."
        raise Refusal(advice, [error.problem("imap")]) from None
    if fetched:
        console.say(f"Fetched {counted(fetched, 'mail')}.")


def _is_promising(reading: Reading, head: bytes) -> bool:
    headers = reading.headers(head)
    source = reading.by_headers(headers)
    return headers.machine == "bounce" or (not headers.machine and (_has_a_code(source) or _is_known(reading, source)))


def _has_a_delegates_code(reading: Reading, head: bytes) -> bool:
    """Nothing else is taken from the spam folder, where a forgery of the GM's mail would land."""
    return bool(reading.by_headers(reading.headers(head)).sign)


def _is_known(reading: Reading, source: Source) -> bool:
    return bool(source.players) or source.sender in reading.people.invited or source.sender in reading.week.onlookers


def _has_a_code(source: Source) -> bool:
    return bool(source.sign or source.gms_sign or source.invitation in source.people.invited)


def _keep(reading: Reading, raw: bytes, arrived: float) -> bool:
    """A mail is known by the same identity in any folder, and after a server has renumbered it."""
    headers = reading.headers(raw)
    note = f"fetched {headers.identity}"
    if any(map(reading.store.has_source, (note, headers.identity))) or not _is_for_the_game(reading, headers, raw):
        return False
    is_early = not reading.week.last and arrived < reading.week.deadline.opened
    if is_early and headers.codes and not any(map(reading.store.shown, headers.codes)):
        return False  # it answers the season before
    save(reading.week.folder.inbox / fetched_name(headers.identity, arrived), raw)
    reading.store.add_source(note)
    return True


def _is_for_the_game(reading: Reading, headers: Headers, raw: bytes) -> bool:
    source, gm = reading.by_headers(headers), reading.people.gm
    ours = {reading.people.mailbox, headers.sender} if source.gms_sign else gm
    is_the_gms_own = (
        headers.sender in gm and headers.recipients and not any(each in ours for each in headers.recipients)
    )
    if is_the_gms_own or headers.machine in ("ours", "automatic"):
        return False
    if not headers.machine and (
        _has_a_code(source) or (_is_known(reading, source) and _names_the_game(reading, headers))
    ):
        return True
    with suppress(CannotRead):
        if headers.machine:
            bounce = reading.run(read_bounce, raw, headers)
            return bool(bounce and (bounce.quotes_ours or any(map(reading.store.shown, bounce.codes))))
        mail = Arrival("", "inbox", "")
        parcel, attached = reading.run(in_mail, mail, raw, reading.signature, sender=headers.sender)
        sheets = [each for each in attached if each.looks_like_a_workbook]
        return (
            any(reading.sign(each.stamp.token) for each in sheets)
            or any(is_meant_as_orders(reading, headers, each, player) for each in sheets for player in source.players)
            or bool(
                source.players
                and reading.run_in_week(_has_orders, parcel, source.players[0].faction, sender=headers.sender)
            )
        )
    return False


def _has_orders(week: OpenWeek, parcel: Parcel, faction: str) -> bool:
    return has_orders(week, text_of(parcel), faction)


def has_orders(week: OpenWeek, text: str, faction: str) -> bool:
    """A bare "yes" or "thanks, will do" is as likely to be about something else."""
    scanner = Scanner(week.reader(faction), Situation())
    return any(len(line.split()) > 1 and has_an_order(line, scanner) for line in text.splitlines()[:500])


def is_meant_as_orders(reading: Reading, headers: Headers, sheet: Arrival, sender: Delegate) -> bool:
    """For a spreadsheet that is no workbook that this campaign knows."""
    if sheet.contents:
        is_ours = not sheet.stamp.token or reading.signature.is_on(sheet.stamp.token)
        return is_ours and any(week_of(tab) for tab in sheet.contents.tabs)
    slug = reading.week.roster.members[sender.faction].slug
    return f"-{slug}-" in re.sub(r"[\W_]+", "-", f" {sheet.name.lower()} ") or _names_the_game(reading, headers)


def _names_the_game(reading: Reading, headers: Headers) -> bool:
    return bool(reading.sign(*headers.codes)) or fold(reading.week.masthead.name) in fold(headers.subject)

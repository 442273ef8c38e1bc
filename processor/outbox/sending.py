"""Sending the mail and the posts that are waiting."""

from collections import deque
from typing import TYPE_CHECKING

from processor import clock, console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.channels.settings import Mail
from processor.files import delete, patiently, why
from processor.outbox.delivery import Delivery
from processor.problems import OUTAGE, Problem

if TYPE_CHECKING:
    from processor.channels.mail.send import Courier


def withdraw(folder: Folder, store: Store, unsent: list[Envelope]) -> None:
    """Whatever is in them and is still wanted will be written again."""
    for path in {each.path for each in unsent}:
        delete(folder.path(path))
    store.forget(unsent)


def withdraw_from_leavers(folder: Folder, store: Store, teams: Teams) -> None:
    """A faction's mail goes only to the addresses that its delegates now have."""
    present = {(team.id, each.id, each.email) for team in teams.values() for each in team.present}
    factions_mail = (each for each in store.unsent() if each.key.faction)
    withdraw(
        folder,
        store,
        [each for each in factions_mail if (each.key.faction, each.key.reader, each.address) not in present],
    )


def send_waiting(store: Store, week: OpenWeek, teams: Teams, delivery: Delivery) -> None:
    cleared = {(team.id, each.id) for team in teams.values() for each in week.with_addresses(team)}
    waiting = [
        each for each in store.unsent() if not each.key.faction or (each.key.faction, each.key.reader) in cleared
    ]
    # A pass sends word of an outage last of all, once it knows that the outage is not over.
    left = (Kind.POST, Kind.OUTAGE) if week.unattended else (Kind.POST,)
    mails = [each for each in waiting if each.key.kind not in left]
    send_mail(week.folder, store, week.settings.mail, mails, delivery, week.unattended)
    if posts := [each for each in waiting if each.key.kind is Kind.POST]:
        from processor.outbox.discord import post

        post(week.folder, store, week.settings, posts, delivery)


def send_mail(
    folder: Folder, store: Store, mail: Mail, waiting: list[Envelope], delivery: Delivery, patient: bool
) -> None:
    """Each is marked as soon as it has gone."""
    left = deque({each.path: each for each in waiting}.values())
    if not (left and mail.smtp_host):
        for envelope in left:
            store.mark(envelope.path, "filed")
            delivery.filed.add(envelope.path)
        return
    from processor.campaign.logins import logging_in
    from processor.channels.mail.account import MailError
    from processor.channels.mail.send import HungUp, courier

    while left and not delivery.mail_is_down:
        before = delivery.sent
        try:
            with logging_in(folder, mail, "smtp", patient), courier(mail) as server:
                for envelope in console.progress("Sending mail", list(left), len(left)):
                    _send_one(folder, store, server, envelope, delivery)
                    left.popleft()
        except MailError as error:
            if not (isinstance(error, HungUp) and delivery.sent > before):
                delivery.problems.append(error.problem("smtp"))
                delivery.mail_is_down = True


def _send_one(folder: Folder, store: Store, server: "Courier", envelope: Envelope, delivery: Delivery) -> None:
    from processor.channels.mail.send import Bounced

    def give_up(what: str) -> None:
        store.mark(envelope.path, "refused")
        delivery.warnings.append(Problem(f"Mail to {envelope.address} {what}."))

    try:
        message = patiently(folder.path(envelope.path).read_bytes)
    except FileNotFoundError:
        give_up("was not sent: its file has been taken out of the outbox")
        return
    except OSError as error:
        delivery.problems.append(Problem(f"it cannot be read: {why(error)}.", envelope.path))
        return
    try:
        server.send(envelope.address, message)
    except Bounced as bounce:
        if bounce.for_good:
            give_up(f"was refused for good ({bounce})")
            return
        if envelope.status == "waiting":
            store.mark(envelope.path, "turned away")
        text = f"Mail to {envelope.address} was turned away ({bounce}). To give up on it, delete {envelope.path}"
        delivery.problems.append(Problem(text, kind=OUTAGE, about=envelope.address))
        return
    store.mark(envelope.path, "sent", clock.now().timestamp())
    delivery.sent += 1

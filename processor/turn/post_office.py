"""Between the campaign folder and the mail servers: sending the outbox, and filling the inbox."""

import re
from collections import deque
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import PurePath

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.settings import Mail
from processor.campaign.store import Store
from processor.files import save, why
from processor.mail.account import MailError
from processor.mail.send import Bounced, Courier, Dismissed, courier
from processor.mail.unpack import Parcel
from processor.problems import Problem, Refusal, counted
from processor.rules.names import fold
from processor.sheets.book import BookError
from processor.sheets.contents import Contents
from processor.sheets.lines import orders_tab
from processor.sheets.stamp import read_stamp
from processor.sheets.xlsx.read import read_file
from processor.turn.copies import SPREADSHEETS
from processor.turn.sitting import Sitting, token


def send(folder: Folder, store: Store, mail: Mail, waiting: list[Envelope]) -> tuple[int, list[Problem], list[Problem]]:
    """Returns how many went, why others are still waiting, and warnings. Each is marked as soon as it has gone."""
    trip, left = _Trip(folder, store), deque(waiting)
    while left:
        before = trip.sent
        try:
            with courier(mail) as server:
                for envelope in console.progress("Sending mail", list(left), len(left)):
                    trip.deliver(server, envelope)
                    left.popleft()
        except MailError as error:
            if not (isinstance(error, Dismissed) and trip.sent > before):
                trip.problems.append(Problem(str(error)))
                break
    return trip.sent, trip.problems, trip.warnings


@dataclass
class _Trip:
    folder: Folder
    store: Store
    sent: int = 0
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def deliver(self, server: Courier, envelope: Envelope) -> None:
        try:
            message = (self.folder.root / envelope.path).read_bytes()
        except FileNotFoundError:
            return self._give_up(envelope, "was not sent: its file has been taken out of the outbox")
        except OSError as error:
            return self.problems.append(Problem(f"it cannot be read: {why(error)}.", envelope.path))
        try:
            server.send(envelope.address, message)
        except Bounced as bounce:
            if bounce.for_good:
                return self._give_up(envelope, f"was refused for good ({bounce})")
            text = f"Mail to {envelope.address} was turned away ({bounce}). To give up on it, delete {envelope.path}"
            return self.problems.append(Problem(text))
        self.store.mark(envelope, "sent")
        self.sent += 1
        return None

    def _give_up(self, envelope: Envelope, what: str) -> None:
        self.store.mark(envelope, "refused")
        self.warnings.append(Problem(f"Mail to {envelope.address} {what}."))


def fetch(sitting: Sitting, store: Store) -> None:
    """Save attached workbooks to the inbox. The token says whose each is; the From line does not."""
    from processor.mail.fetch import mailbox

    sorter, wanted = _Sorter(sitting), []
    try:
        with mailbox(sitting.settings.mail) as box:
            since = date.fromisoformat(store.recall("started")) - timedelta(days=1)
            for parcel in box.parcels(since, int(store.recall(f"fetched {box.identity}") or 0)):
                if not store.recall(f"fetched {parcel.identity}") and (files := sorter.orders_in(parcel)):
                    wanted.append((parcel, files))
    except MailError as error:
        advice = "Orders may be waiting in the mailbox. To go on without looking, add --no-fetch."
        raise Refusal(advice, [Problem(str(error))]) from None
    for parcel, files in sorted(wanted, key=lambda each: each[0].received_ns):
        for name, content in files.items():
            save(sitting.folder.inbox / name, content, durable=True, modified_ns=parcel.received_ns)
    with store.transaction():
        for parcel, _ in wanted:
            store.remember(f"fetched {parcel.identity}", "yes")
        store.remember(f"fetched {box.identity}", str(box.last))
    if saved := {name for _, files in wanted for name in files}:
        console.say(f"Fetched {counted(len(saved), 'returned workbook')} into inbox.")


class _Sorter:
    def __init__(self, sitting: Sitting) -> None:
        members = sitting.roster.members
        self.sitting = sitting
        self.slugs = {token(sitting.secret, member.id): member.slug for member in members.values()}
        self.delegates = {
            each.email.casefold(): members[each.faction].slug
            for each in sitting.roster.people
            if each.faction and each.email
        }

    def orders_in(self, parcel: Parcel) -> dict[str, bytes]:
        """By the names that they get in the inbox.

        A file with no token is taken only if a delegate seems to have meant it as orders. It then stops the run,
        which is better than a week played without them.
        """
        good, doubtful, sender = {}, {}, self.delegates.get(parcel.sender.casefold())
        for name, content in parcel.files:
            path, mark = PurePath(name.lower()), Contents(file=content).fingerprint()
            try:
                contents = read_file(content)
            except BookError:
                if sender and path.suffix in SPREADSHEETS and self._meant(sender, path.stem, parcel.subject):
                    doubtful[f"unreadable-from-{sender}-{mark}{path.suffix}"] = content
                continue
            stamp = read_stamp(contents)
            if stamp.token in self.slugs:
                good[f"{self.slugs[stamp.token]}-{mark}.xlsx"] = content
            elif sender and not stamp.token and contents.tab(orders_tab(self.sitting.week)):
                doubtful[f"unreadable-from-{sender}-{mark}.xlsx"] = content
        return good or doubtful

    def _meant(self, slug: str, stem: str, subject: str) -> bool:
        return f"-{slug}-" in re.sub(r"[\W_]+", "-", f" {stem} ") or fold(self.sitting.masthead.name) in fold(subject)

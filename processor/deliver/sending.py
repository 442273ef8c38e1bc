"""Sending the outbox."""

from collections import deque
from dataclasses import dataclass, field

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.settings import Mail
from processor.campaign.store import Store
from processor.files import why
from processor.mail.account import MailError
from processor.mail.send import Bounced, Courier, Dismissed, courier
from processor.problems import Problem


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

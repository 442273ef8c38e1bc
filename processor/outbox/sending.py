"""The outbox's mail channel."""

from collections import deque

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.store import Store
from processor.channels.mail.account import MailError
from processor.channels.mail.send import Bounced, Courier, Dismissed, courier
from processor.channels.settings import Mail
from processor.files import why
from processor.outbox.outbox import Sent
from processor.problems import Problem


def send(folder: Folder, store: Store, mail: Mail, waiting: list[Envelope]) -> Sent:
    """Each is marked as soon as it has gone."""
    sent, left = Sent(), deque(waiting)
    while left and not sent.is_down:
        before = sent.count
        try:
            with courier(mail) as server:
                for envelope in console.progress("Sending mail", list(left), len(left)):
                    _send_one(folder, store, server, envelope, sent)
                    left.popleft()
        except MailError as error:
            if not (isinstance(error, Dismissed) and sent.count > before):
                sent.problems.append(Problem(str(error)))
                sent.is_down = True
    return sent


def _send_one(folder: Folder, store: Store, server: Courier, envelope: Envelope, sent: Sent) -> None:
    def give_up(what: str) -> None:
        store.mark(envelope, "refused")
        sent.warnings.append(Problem(f"Mail to {envelope.address} {what}."))

    try:
        message = (folder.root / envelope.path).read_bytes()
    except FileNotFoundError:
        give_up("was not sent: its file has been taken out of the outbox")
        return
    except OSError as error:
        sent.problems.append(Problem(f"it cannot be read: {why(error)}.", envelope.path))
        return
    try:
        server.send(envelope.address, message)
    except Bounced as bounce:
        if bounce.for_good:
            give_up(f"was refused for good ({bounce})")
        else:
            text = f"Mail to {envelope.address} was turned away ({bounce}). To give up on it, delete {envelope.path}"
            sent.problems.append(Problem(text))
        return
    store.mark(envelope, "sent")
    sent.count += 1

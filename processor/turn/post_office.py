"""Between the campaign folder and the mail servers: sending the outbox, and filling the inbox."""

from datetime import date, timedelta
from pathlib import PurePath

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.campaign.settings import Mail
from processor.campaign.store import Store
from processor.files import save
from processor.mail.account import MailError
from processor.problems import Problem, Refusal, counted
from processor.rules.names import fold
from processor.sheets.book import BookError
from processor.sheets.contents import Contents
from processor.sheets.stamp import read_stamp
from processor.sheets.xlsx.read import read_file
from processor.turn.copies import SPREADSHEETS
from processor.turn.sitting import Sitting, token


def send(folder: Folder, store: Store, mail: Mail, waiting: list[Envelope]) -> tuple[int, list[Problem], list[Problem]]:
    """Returns how many went, why others are still waiting, and warnings. Each is marked as soon as it has gone."""
    from processor.mail.send import Bounced, courier

    sent, problems, warnings = 0, [], []
    try:
        with courier(mail) as server:
            for envelope in console.progress("Sending mail", waiting, len(waiting)):
                try:
                    if not (folder.root / envelope.path).is_file():
                        raise Bounced("its file has been taken out of the outbox", for_good=True)
                    server.send(envelope.address, (folder.root / envelope.path).read_bytes())
                    store.mark(envelope, "sent")
                    sent += 1
                except Bounced as bounce:
                    if bounce.for_good:
                        store.mark(envelope, "refused")
                        warnings.append(Problem(f"Mail to {envelope.address} was refused for good ({bounce})."))
                    else:
                        problems.append(Problem(f"Mail to {envelope.address} was turned away for now ({bounce})."))
    except MailError as error:
        if store.mail(status="waiting"):
            problems.append(Problem(str(error)))
    return sent, problems, warnings


def fetch(sitting: Sitting, store: Store) -> None:
    """Save attached workbooks to the inbox. The token says whose each is; the From line does not."""
    from processor.mail.fetch import mailbox

    try:
        with mailbox(sitting.settings.mail) as box:
            since = date.fromisoformat(store.recall("started")) - timedelta(days=1)
            attachments = box.attachments(since, int(store.recall(f"fetched {box.identity}") or 0))
    except MailError as error:
        advice = "Orders may be waiting in the mailbox. To go on without looking, add --no-fetch."
        raise Refusal(advice, [Problem(str(error))]) from None
    slugs = {token(sitting.secret, member.id): member.slug for member in sitting.roster.members.values()}
    delegates = {
        each.email.casefold(): sitting.roster.members[each.faction].slug
        for each in sitting.roster.people
        if each.faction
    }
    saved = 0
    for each in attachments:
        suffix = PurePath(each.name).suffix.lower()
        try:
            stem, suffix = slugs.get(read_stamp(read_file(each.content)).token), ".xlsx"
        except BookError:
            # No token can be read, but a delegate seems to have meant it as orders. In the inbox it stops the run.
            slug = delegates.get(each.sender.casefold(), "")
            meant = slug in each.name.lower() or fold(sitting.masthead.name) in fold(each.subject)
            stem = f"unreadable-from-{slug}" if slug and meant and suffix in SPREADSHEETS else None
        if stem:
            name = f"{stem}-{Contents(file=each.content).fingerprint()}{suffix}"
            save(sitting.folder.inbox / name, each.content, durable=True, modified_ns=each.received_ns)
            saved += 1
    store.remember(f"fetched {box.identity}", str(box.last))
    if saved:
        console.say(f"Fetched {counted(saved, 'returned workbook')} into inbox.")

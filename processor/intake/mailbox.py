"""Copying the game's mail from the GM's mailbox into inbox/."""

import hashlib
from datetime import date, timedelta

from processor import console
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.channels.mail.account import MailError
from processor.channels.mail.fetch import mailbox
from processor.channels.mail.unpack import file_name, read_headers
from processor.files import save
from processor.intake.arrivals import in_mail
from processor.intake.senders import Senders
from processor.problems import Problem, Refusal, counted


def fetch(store: Store, week: OpenWeek) -> None:
    senders, fetched = Senders(store, week, set()), []

    def is_promising(headers: bytes) -> bool:
        parcel = read_headers(headers)
        from_a_player = parcel.sender.casefold() in senders.by_address or any(map(store.shown, parcel.codes))
        return parcel.bounce or (from_a_player and not parcel.ours and not parcel.automatic)

    try:
        with mailbox(week.settings.mail) as box:
            since = date.fromisoformat(store.recall("started")) - timedelta(days=1)
            for raw, arrived in box.mails(since, int(store.recall(f"fetched {box.identity}") or 0), is_promising):
                # The same in any folder, and after a server has renumbered its mail.
                identity = f"fetched {hashlib.sha256(raw).hexdigest()[:24]} {int(arrived)}"
                name = file_name(raw, arrived)
                if not store.recall(identity) and any(
                    map(senders.is_for_the_game, in_mail(name, raw, senders.is_ours))
                ):
                    fetched.append((identity, name, raw))
    except MailError as error:
        advice = "Orders may be waiting in the mailbox. To go on without looking, add --no-fetch."
        raise Refusal(advice, [Problem(str(error))]) from None
    with store.transaction():
        for identity, name, raw in fetched:
            save(week.folder.inbox / name, raw)
            store.remember(identity, "yes")
        store.remember(f"fetched {box.identity}", str(box.last))
    if fetched:
        console.say(f"Fetched {counted(len(fetched), 'mail')}.")

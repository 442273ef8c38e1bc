"""Who gets mail, what its file in the outbox is called, and how long that is kept."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.store import Store
from processor.forms.grid.contents import digest
from processor.problems import Problem

WEEKS_OF_MAIL = 3


@dataclass
class Sent:
    """What came of sending through one channel."""

    count: int = 0
    problems: list[Problem] = field(default_factory=list)  # why others are still waiting
    warnings: list[Problem] = field(default_factory=list)
    is_down: bool = False  # and it is not only that some were turned away


def with_addresses(week: OpenWeek, id: str) -> list[Delegate]:
    return [delegate for delegate in week.present(id) if delegate.email]


def mail_path(folder: str, stem: str, address: str) -> str:
    mailbox = re.sub(r"[^a-z0-9]+", "-", address.casefold().partition("@")[0])[:24]
    return f"outbox/{folder}/{stem}-{mailbox}-{digest([address.casefold()])[:6]}.eml"


def delegates_path(week: OpenWeek, delegate: Delegate, folder: str, mark: str = "") -> str:
    """The file for a delegate's mail. Colleagues who share an address get one each, since each has its own code."""
    sharing = [each for each in week.present(delegate.faction) if each.email.casefold() == delegate.email.casefold()]
    whose = digest([delegate.id])[:4] if delegate != sharing[0] else ""
    stem = "-".join(filter(None, [week.roster.members[delegate.faction].slug, mark, whose]))
    return mail_path(folder, stem, delegate.email)


def clear_old_mail(folder: Folder, store: Store) -> None:
    """Delete the files of old mail that Bourse sent. Unsent mail stays, and so do the reports in reports/."""
    for place in (*folder.outbox.glob("week-[0-9]*"), *folder.outbox.glob("notices/week-[0-9]*")):
        number = place.name.removeprefix("week-")
        if number.isdigit() and int(number) <= store.last_week() - WEEKS_OF_MAIL:
            with suppress(OSError):  # a file is open, or something else is in the folder
                for envelope in store.mail(status="sent", week=int(number)):
                    (folder.root / envelope.path).unlink(missing_ok=True)
                place.rmdir()


def welcome_page(week: OpenWeek, id: str) -> Path:
    return week.folder.root / "reports" / "welcome" / f"{week.roster.members[id].slug}.html"


def needs_welcome(week: OpenWeek, id: str, welcomed: set[str]) -> bool:
    """Whether a faction is new, or has a new delegate."""
    if week.over or week.number not in week.books[id]:
        return False
    paths = {delegates_path(week, delegate, "welcome") for delegate in with_addresses(week, id)}
    return bool(paths - welcomed) or not welcome_page(week, id).exists()

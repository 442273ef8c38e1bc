"""Who gets mail, and what its file in the outbox is called."""

import re
from pathlib import Path

from processor.campaign.records import Delegate
from processor.open_week import OpenWeek
from processor.workbooks.contents import digest


def by_address(week: OpenWeek, id: str) -> list[list[Delegate]]:
    """A faction's delegates, with those who share an address together."""
    found: dict[str, list[Delegate]] = {}
    for delegate in week.present(id):
        if delegate.email:
            found.setdefault(delegate.email.casefold(), []).append(delegate)
    return list(found.values())


def mail_path(folder: str, stem: str, address: str) -> str:
    mailbox = re.sub(r"[^a-z0-9]+", "-", address.casefold().partition("@")[0])[:24]
    return f"outbox/{folder}/{stem}-{mailbox}-{digest([address.casefold()])[:6]}.eml"


def welcome_path(week: OpenWeek, delegate: Delegate) -> str:
    return mail_path("welcome", week.roster.members[delegate.faction].slug, delegate.email)


def welcome_page(week: OpenWeek, id: str) -> Path:
    return week.folder.root / "reports" / "welcome" / f"{week.roster.members[id].slug}.html"


def needs_welcome(week: OpenWeek, id: str, welcomed: set[str]) -> bool:
    """Whether a faction is new, or has a new delegate."""
    if week.over or week.number not in week.books[id]:
        return False
    paths = {welcome_path(week, delegates[0]) for delegates in by_address(week, id)}
    return bool(paths - welcomed) or not welcome_page(week, id).exists()

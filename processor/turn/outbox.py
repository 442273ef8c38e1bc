"""Who gets mail, and what its file in the outbox is called."""

import re
from pathlib import Path

from processor.sheets.contents import digest
from processor.sheets.roster import Person
from processor.turn.sitting import Sitting


def recipients(sitting: Sitting, id: str) -> list[Person]:
    """One for each address. The blank id gives the readers, less any who get the newsletter as a delegate."""
    people = {person.email.casefold(): person for person in reversed(sitting.people[id]) if person.email}
    if not id:
        for person in (person for charter in sitting.roster.active for person in sitting.people[charter.id]):
            people.pop(person.email.casefold(), None)
    return list(people.values())


def mail_path(folder: str, stem: str, person: Person) -> str:
    address = person.email.casefold()
    mailbox = re.sub(r"[^a-z0-9]+", "-", address.partition("@")[0])[:24]
    return f"outbox/{folder}/{stem}-{mailbox}-{digest([address])[:6]}.eml"


def welcome_paths(sitting: Sitting, id: str) -> dict[str, Person]:
    return {mail_path("welcome", sitting.roster.members[id].slug, each): each for each in recipients(sitting, id)}


def welcome_page(sitting: Sitting, id: str) -> Path:
    return sitting.folder.root / "reports" / "welcome" / f"{sitting.roster.members[id].slug}.html"


def unwelcomed(sitting: Sitting, welcomed: set[str]) -> set[str]:
    """Factions that are new, or that have a new delegate."""
    ids = () if sitting.over else (charter.id for charter in sitting.roster.active)
    return {id for id in ids if welcome_paths(sitting, id).keys() - welcomed or not welcome_page(sitting, id).exists()}

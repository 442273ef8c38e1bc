"""Following the People tab: who has joined a faction, who has a new name or address, and who has left."""

from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.store import Store
from processor.forms.homes import GOOGLE
from processor.forms.roster import Person
from processor.problems import Problem
from processor.rules.names import fold


def follow_people(store: Store, week: OpenWeek) -> list[Problem]:
    """Keep the factions and their delegates as the GM now has them. Returns what to tell the GM of those who left."""
    store.enrol(week.roster.members.values())
    warnings = []
    for id, people in week.people.items():
        before = week.delegates[id]
        week.delegates[id] = now = _as_listed(id, before, people)
        changed = [delegate for delegate in now.values() if delegate != before.get(delegate.id)]
        store.keep_delegates(changed)
        warnings += [_has_left(week, delegate) for delegate in changed if delegate.left]
    return warnings


def _as_listed(faction: str, known: dict[str, Delegate], people: Iterable[Person]) -> dict[str, Delegate]:
    """A person is known by their name or, if that has changed, by their address."""
    unlisted, listed = dict(known), {}
    newcomers = []
    for person in people:
        if same := next((each for each in unlisted.values() if fold(each.name) == fold(person.name)), None):
            listed[same.id] = _updated(unlisted.pop(same.id), person)
        else:
            newcomers.append(person)
    for person in newcomers:
        address = person.email.casefold()
        if same := next((each for each in unlisted.values() if address and each.email.casefold() == address), None):
            listed[same.id] = _updated(unlisted.pop(same.id), person)
        else:
            ids = (person.name if number == 1 else f"{person.name} {number}" for number in count(1))
            id = next(id for id in ids if id not in known and id not in listed)
            listed[id] = Delegate(id, faction, (person.name,), person.email)
    return dict(sorted((listed | {id: replace(each, left=True) for id, each in unlisted.items()}).items()))


def _updated(delegate: Delegate, person: Person) -> Delegate:
    names = (*(name for name in delegate.names if name != person.name), person.name)
    return replace(delegate, names=names, email=person.email, left=False)


def _has_left(week: OpenWeek, delegate: Delegate) -> Problem:
    text = (
        f"{delegate.name} has left. Their workbooks give no more orders, and no waiting mail goes to them. "
        "What they sent before now stands, unless it is deleted in the home workbook."
    )
    if week.roster.homes.get(delegate.faction, "").startswith(GOOGLE):
        text += " They can still open its Google Sheet: click Share, and unshare it."
    return Problem(text, week.names[delegate.faction])

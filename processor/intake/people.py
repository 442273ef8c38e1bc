"""Following the People tab: who has joined a faction, who has a new name or address, and who has left."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, FactionWeek, Kind
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams, vote_column
from processor.forms.homes import GOOGLE
from processor.forms.roster import Person
from processor.problems import LEFT, Problem
from processor.rules.names import fold, numbered
from processor.rules.votes import balloted


def follow_people(store: Store, week: OpenWeek) -> tuple[Teams, list[Problem]]:
    """Keep the factions and their delegates as the GM now has them. Returns what to tell the GM of those who left."""
    store.enrol(week.roster.members.values())
    store.keep_setup(week.setup)
    teams, warnings = store.teams(week.roster.members), []
    for id, people in week.people.items():
        team, before = teams[id], teams[id].delegates
        team.delegates = _as_listed(id, before, people)
        changed = [delegate for delegate in team.delegates.values() if delegate != before.get(delegate.id)]
        store.keep_delegates(changed)
        for delegate in (each for each in changed if each.left and not before[each.id].left):
            warnings.append(on_leaving(store, week, team, delegate))
        if not week.directory.charters[id].active:
            _forget_welcomes(store, team, team.delegates)
        if book := team.books.get(week.number):
            _let_newcomers_vote(store, week, team, book)
    return teams, warnings


def on_leaving(store: Store, week: OpenWeek, team: Team, delegate: Delegate, is_by_choice: bool = False) -> Problem:
    """Returns what to tell the GM."""
    _forget_welcomes(store, team, [delegate.id])
    by_hand, name = _is_shared_by_hand(store, week, team.id), week.names[team.id]
    if is_by_choice:
        kind = "asked_to_leave" if team.present else "last_to_leave"
        return week.wording.problem(kind, delegate.name, by_hand, file=name, about=delegate.id)
    return week.wording.problem(LEFT, delegate.name, by_hand, file=name, about=delegate.id)


def _forget_welcomes(store: Store, team: Team, delegates: Container[str]) -> None:
    """So that any who come back are welcomed again, with the story so far."""
    welcomes = (each for key, each in team.told.items() if key.kind is Kind.WELCOME and not each.is_unsent)
    if theirs := [each for each in welcomes if each.key.reader in delegates]:
        store.forget(theirs)


def _is_shared_by_hand(store: Store, week: OpenWeek, id: str) -> bool:
    """Whether a faction has a Sheet from which Bourse cannot unshare a leaver."""
    home = week.roster.homes.get(id, "")
    in_the_folder = store.folder_sheets() if week.settings.google.folder else {}
    return home.startswith(GOOGLE) and home.removeprefix(GOOGLE) not in in_the_folder


def _let_newcomers_vote(store: Store, week: OpenWeek, team: Team, book: FactionWeek) -> None:
    """A week keeps the voters that it opened with, unless none of them remain."""
    newcomers = week.voters_now(team.id)
    if newcomers and balloted(book.voters) and not any(vote_column(each, book.voters) for each in team.present):
        book.voters, book.newcomers = book.voters + newcomers, len(newcomers)
        store.keep_book(week.number, team.id, book)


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
            id = next(id for id in numbered(person.name) if id not in known and id not in listed)
            listed[id] = Delegate(id, faction, (person.name,), person.email)
    return dict(sorted((listed | {id: replace(each, left=True) for id, each in unlisted.items()}).items()))


def _updated(delegate: Delegate, person: Person) -> Delegate:
    names = (*(name for name in delegate.names if name != person.name), person.name)
    others = delegate.other_addresses if delegate.email.casefold() == person.email.casefold() else ()
    return replace(delegate, names=names, email=person.email, left=delegate.asked_to_leave, other_addresses=others)

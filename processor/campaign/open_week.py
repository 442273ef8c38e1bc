"""What a command knows about the open week: who is playing, under what rules, and their order books."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from math import inf

from msgspec import json
from msgspec.structs import replace

from processor.campaign.deadlines import Deadline
from processor.campaign.folder import Folder
from processor.campaign.records import Delegate, FactionWeek
from processor.campaign.schedule import HOUR
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.channels.xlsx.book import XlsxBook
from processor.forms.grid.book import Book
from processor.forms.grid.contents import digest
from processor.forms.homes import GOOGLE, home_of
from processor.forms.lines import LineReader
from processor.forms.roster import Person, Roster
from processor.forms.terms import Directory
from processor.forms.typed import Place
from processor.forms.typed import Scene as SceneKey
from processor.forms.weekly_tabs import vote_header
from processor.orderbook.bidding import OpenBid, standing_bids
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held
from processor.orderbook.history import still_held
from processor.orderbook.verdicts import Judged, Voters, judge
from processor.reports.record import Masthead, Record, Submission
from processor.reports.shapes import Told
from processor.reports.views import CHARTED_WEEKS, Outlook, WeekViews
from processor.reports.wording import Wording
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Scene
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold
from processor.rules.roster import admit
from processor.rules.state import State

WEEKS_KEPT = 4  # closed weeks whose tabs stay in a workbook


def gm_home(settings: Settings) -> str:
    return home_of(settings.google.gm_sheet or "gm.xlsx")


def workbook_at(folder: Folder, settings: Settings, home: str, whose: str) -> Book:
    if not home.startswith(GOOGLE):
        return XlsxBook(folder.path(home), home, folder.originals)
    from processor.channels.google.book import GoogleBook

    key_file = settings.google.key_file
    if key_file and not key_file.startswith("~"):
        key_file = str(folder.root / key_file)
    return GoogleBook(home.removeprefix(GOOGLE), f"the Google Sheet of {whose}", key_file)


def scene_note(brief: Brief) -> str:
    """The note which records that a scene was posted. Changed terms give another note, so it is posted again."""
    terms = brief.terms
    sides = (terms.title, terms.merchant, terms.opponent, terms.their_coin, terms.trait, terms.flair)
    kind = (terms.open, terms.risking, terms.easy, terms.ties_stand, terms.flips, str(terms.stake), terms.private)
    return f"posted {digest([*sides, *kind])}"


@dataclass
class OpenWeek:
    folder: Folder
    settings: Settings  # for where things are; the rules and masthead below may be a recorded week's
    masthead: Masthead
    rules: HouseRules
    secret: bytes
    now: datetime
    last: Record | None
    roster: Roster
    scenes: list[Scene]
    books: dict[str, dict[int, FactionWeek]]  # the open week's, those that are kept, and any opened before an undo
    delegates: dict[str, dict[str, Delegate]]  # by faction and id; former ones too
    deadline: Deadline
    bids: list[OpenBid]
    _readers: dict[str, LineReader] = field(default_factory=dict)

    @classmethod
    def load(
        cls,
        folder: Folder,
        store: Store,
        settings: Settings,
        now: datetime,
        last: Record | None,
        terms: Settings | Record,
        roster: Roster,
        scenes: list[Scene],
    ) -> "OpenWeek":
        """`terms` gives the masthead and the rules."""
        books = store.books(store.last_week() + 1 - WEEKS_KEPT)
        books = {id: books.get(id, {}) for id in roster.members}
        delegates: dict[str, dict[str, Delegate]] = {id: {} for id in roster.members}
        for delegate in store.delegates():
            delegates.setdefault(delegate.faction, {})[delegate.id] = delegate
        number, rules = store.last_week() + 1, roster.cast.catalogue.on_the_market(terms.rules)
        deadline = store.open_deadline(settings.schedule, now.timestamp())
        masthead = replace(terms.masthead, deadline=deadline.shown or terms.masthead.deadline)
        bids = store.bids(number) if rules.open_bidding else []
        return cls(
            folder, settings, masthead, rules, store.secret, now, last, roster, scenes, books, delegates, deadline, bids
        )

    @property
    def number(self) -> int:
        return self.last.week + 1 if self.last else 1

    @property
    def oldest(self) -> int:
        """The earliest week whose tabs stay in a workbook."""
        return self.number - WEEKS_KEPT

    @property
    def over(self) -> bool:
        """The finale has been played, so no week is open."""
        return self.masthead.ends_with(self.number - 1)

    @property
    def is_due(self) -> bool:
        return not self.over and self.deadline.has_passed(self.now.timestamp())

    @property
    def state(self) -> State:
        return self.last.state if self.last else State()

    @property
    def run_name(self) -> str:
        """The last week that was played, and which run of it."""
        return f"{self.last.week}.{self.last.run}" if self.last else "0.0"

    @property
    def wording(self) -> Wording:
        return Wording(self.folder.templates)

    @cached_property
    def opening_state(self) -> State:
        """With the factions and stats that the GM now has."""
        state = admit(self.rules, self.state, self.roster.cast)
        for faction in state.factions.values():
            faction.test_debt_limit()
        return state

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook(self.rules, self.opening_state, self.roster.cast, [] if self.over else self.scenes)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.rules, self.roster.cast, self.roster.members.values())

    @cached_property
    def names(self) -> dict[str, str]:
        return self.roster.names()

    @cached_property
    def people(self) -> dict[str, list[Person]]:
        return self.roster.people_by_faction()

    @cached_property
    def public_version(self) -> str:
        """Changes with anything public that every workbook shows."""
        factions = [(each.name, each.active) for each in self.roster.cast.factions]
        cast, public = self.roster.cast, [self.masthead, self.rules, factions, self.roster.cast.champions]
        if cast.catalogue != Catalogue():  # the chance of an action rests on rivals' stats
            public += [self.directory.orders, cast.catalogue.tracks, [each.base for each in cast.factions]]
        return digest([self.run_name, json.encode(public)])

    def last_views(self, store: Store) -> WeekViews | None:
        if not self.last:
            return None
        history = store.history(self.last.week - CHARTED_WEEKS + 1, self.last.week)
        return WeekViews(self.last, store.facts(self.last.week), history, self.secret, self.wording)

    def submitted(self, id: str) -> Submission | None:
        """What a faction played in the week before."""
        return self.last.submissions.get(id) if self.last else None

    def workbook(self, id: str, home: str = "") -> Book:
        return workbook_at(self.folder, self.settings, home or self.roster.homes[id], self.names[id])

    def briefs(self, id: str) -> list[Brief]:
        return self.outlook.briefs.get(id, [])

    def bids_told_by(self, played: float = inf) -> float:
        """The last moment at which to tell rivals of a hire that is to be `played` by then, or at the deadline."""
        due = self.deadline.due
        return inf if due is None else min(due, played) - self.rules.bidding_hours * HOUR

    def rivals_bids(self, id: str) -> list[Told]:
        """The other factions' standing bids, in the words that this faction is shown."""
        return [told for faction, told in self._bids_in_words if faction != id]

    @cached_property
    def _bids_in_words(self) -> list[tuple[str, Told]]:
        found = []
        for bid in standing_bids(self.bids, self.bids_told_by()):
            is_late = bid.since > self.bids_told_by()
            shown = replace(bid, faction=self.names[bid.faction], since=0)
            text = self.wording.say("OpenBid", shown, is_late)
            if is_late and self.masthead.ends_with(self.number):
                continue  # it will never be played
            found.append((bid.faction, Told(text, shown)))
        return found

    def reader(self, id: str) -> LineReader:
        if id not in self._readers:
            self._readers[id] = LineReader(self.directory, id)
        return self._readers[id]

    def present(self, id: str) -> list[Delegate]:
        """A faction's delegates, less those who have left."""
        return [delegate for delegate in self.delegates[id].values() if not delegate.left]

    def held(self, delegate: Delegate) -> list[Held]:
        """The mails that they have yet to confirm, from this week and the last."""
        books = self.books[delegate.faction]
        return still_held([book.log for number, book in books.items() if number >= self.number - 1], delegate.id)

    def voters_now(self, id: str) -> tuple[str, ...]:
        """As the People tab has them, which is how the next week to open will."""
        return tuple(vote_header(person.name) for person in self.people[id] if person.votes)

    def voters(self, id: str, book: FactionWeek) -> Voters:
        staying = {vote_column(delegate, book.voters) for delegate in self.present(id)}
        return Voters(book.voters, frozenset(book.voters) - staying if self.delegates[id] else frozenset())

    def judge(self, id: str, places: Mapping[int | SceneKey, Place]) -> Judged:
        book = self.books[id][self.number]
        return judge(OrderBook(book.log), self.voters(id, book), self.reader(id), self.briefs(id), places)


def vote_column(delegate: Delegate, voters: tuple[str, ...]) -> str | None:
    """A week keeps the headers that it opened with, so a delegate is known by any name that they have had."""
    for name in reversed(delegate.names):
        for voter in voters:
            if fold(voter) == fold(vote_header(name)):
                return voter
    return None

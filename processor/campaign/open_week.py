"""What is fixed for a command: the open week, who is playing in it, and under what rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from msgspec import json
from msgspec.structs import replace

from processor.campaign.absence import gone_quiet, said_away
from processor.campaign.deadlines import Deadline, deadline_for
from processor.campaign.folder import Folder
from processor.campaign.gm_log import GmLog
from processor.campaign.invitees import Invitee
from processor.campaign.records import Delegate, Setup
from processor.campaign.schedule import HOUR, Schedule
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.campaign.team import Team
from processor.channels.google.files import File
from processor.channels.xlsx.book import XlsxBook
from processor.forms.grid.book import Book
from processor.forms.grid.contents import digest
from processor.forms.homes import GOOGLE, folder_key, home_of
from processor.forms.lines import LineReader
from processor.forms.roster import Person, Roster
from processor.forms.terms import Directory
from processor.forms.typed import RowPlace, SceneKey
from processor.forms.weekly_tabs import vote_header
from processor.orderbook.book import OrderBook
from processor.orderbook.verdicts import Judged, judge
from processor.problems import Problem
from processor.reports.record import Masthead, Record, Submission
from processor.reports.views import Outlook
from processor.reports.wording import Wording
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.merchants.briefs import Brief
from processor.rules.roster import admit
from processor.rules.state import State

if TYPE_CHECKING:
    from processor.channels.google.drive import Drive

DRIVE_FOLDER = "the Drive folder"
GM_MISSING = "it is missing. Put it back: the archive folder has a copy from each week."


def gm_home(settings: Settings) -> str:
    return home_of(settings.google.gm_sheet or "gm.xlsx")


def label_of_sheet(whose: str) -> str:
    return f"the Google Sheet of {whose}"


def workbook_at(folder: Folder, settings: Settings, home: str, whose: str) -> Book:
    if not home.startswith(GOOGLE):
        return XlsxBook(folder.path(home), home, folder.originals)
    from processor.channels.google.book import GoogleBook

    key, label = home.removeprefix(GOOGLE), label_of_sheet(whose)
    return GoogleBook(key, label, key_file_of(folder, settings), with_drive=bool(settings.google.folder))


def drive_of(folder: Folder, settings: Settings) -> "Drive":
    from processor.channels.google.drive import Drive

    return Drive(folder_key(settings.google.folder), key_file_of(folder, settings))


def key_file_of(folder: Folder, settings: Settings) -> str:
    key_file = settings.google.key_file
    return str(folder.root / key_file) if key_file and not key_file.startswith("~") else key_file


def open_deadline(store: Store, schedule: Schedule, now: float) -> Deadline:
    """The open week's deadline, under the schedule as it now is."""
    week = store.last_week() + 1
    if store.highest_week() < week:
        # If the game had ended, no mail has told the players that it goes on.
        return Deadline(now).started_again(schedule, now) if store.highest_week() else deadline_for(now, schedule)
    deadline = store.deadline(week)
    if not deadline:  # the week was opened by a release that kept none
        last = store.record(week - 1)
        deadline = Deadline(last.played_at if last else now)
    return deadline.following(schedule, now)


@dataclass(frozen=True)
class OpenWeek:
    folder: Folder
    setup: Setup
    secret: bytes
    now: datetime
    last: Record | None
    undone: Record | None  # the open week's own, if it has been played before
    deadline: Deadline
    wording: Wording
    gm_log: GmLog
    first_week: int = 1
    invitees: dict[str, Invitee] = field(default_factory=dict)
    is_signing_up: bool = False  # so the week is not really open yet
    unattended: bool = False  # this is a pass
    in_doubt: frozenset[tuple[str, str]] = frozenset()  # by faction and name, those whom the GM may be moving
    in_drive: Mapping[str, File] = field(default_factory=dict)  # the folder's Sheets, by key, as the command began
    drive_problem: Problem | None = None  # why they could not be listed
    _readers: dict[str, LineReader] = field(default_factory=dict, init=False)

    @classmethod
    def load(cls, folder: Folder, store: Store, setup: Setup, now: datetime) -> "OpenWeek":
        last, undone = store.record(store.last_week()), store.undone(store.last_week() + 1)
        deadline = open_deadline(store, setup.settings.schedule, now.timestamp())
        wording, first_week = Wording(folder.templates), store.first_week(setup.settings.first_week)
        log, invitees, is_signing_up = store.gm_log(), store.invitees(), store.is_signing_up()
        return cls(
            folder, setup, store.secret, now, last, undone, deadline, wording, log, first_week, invitees, is_signing_up
        )

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def roster(self) -> Roster:
        return self.setup.roster

    @cached_property
    def rules(self) -> HouseRules:
        return self.roster.cast.catalogue.on_the_market(self.settings.rules)

    @cached_property
    def masthead(self) -> Masthead:
        shown = self.deadline.shown or ("" if self.deadline.paused else self.settings.deadline)
        return replace(self.settings.masthead, deadline=shown, first_week=self.first_week)

    @property
    def number(self) -> int:
        return self.last.week + 1 if self.last else self.first_week

    @property
    def over(self) -> bool:
        """The finale has been played, so no week is open."""
        return self.masthead.ends_with(self.number - 1)

    @cached_property
    def onlookers(self) -> set[str]:
        """The addresses of those who get mail, and can give no orders."""
        playing = set() if self.over else {each.id for each in self.roster.active}
        people = [each for each in self.roster.people if each.email]
        players = {each.email.casefold() for each in people if each.faction in playing}
        return {each.email.casefold() for each in people} - players

    @property
    def is_due(self) -> bool:
        return not self.over and self.deadline.has_passed(self.now.timestamp())

    @property
    def state(self) -> State:
        return self.last.state if self.last else State(self.first_week - 1)

    @property
    def run_name(self) -> str:
        """The last week that was played, and which run of it."""
        return f"{self.last.week}.{self.last.run}" if self.last else "0.0"

    @property
    def since_name(self) -> str:
        """Changes with every run and every undo, and never comes back."""
        return f"{self.run_name} {self.undone.run if self.undone else 0}"

    @cached_property
    def opening_state(self) -> State:
        """With the factions and stats that the GM now has."""
        state = admit(self.rules, self.state, self.roster.cast)
        if self.setup.standing and not self.last:
            from processor.rules.entries import as_things_stood

            state = as_things_stood(self.rules, state, self.roster.cast, self.setup.standing)
        for faction in state.factions.values():
            faction.test_debt_limit()
        return state

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook(self.rules, self.opening_state, self.roster.cast, [] if self.over else self.setup.scenes)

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
    def factions_by_address(self) -> dict[str, str]:
        return {each.email.casefold(): each.faction for each in self.roster.people if each.faction and each.email}

    @property
    def yet_to_join(self) -> list[Invitee]:
        """Those who have neither joined nor declined."""
        undecided = (each for each in self.invitees.values() if not (each.has_declined or each.is_used))
        return [each for each in undecided if each.id not in self.factions_by_address]

    def voters_now(self, id: str) -> tuple[str, ...]:
        """As the People tab has them, which is how the next week to open will."""
        return tuple(vote_header(person.name) for person in self.people[id] if person.votes)

    @cached_property
    def public_version(self) -> str:
        """Changes with anything public that every workbook shows."""
        factions = [(each.name, each.active) for each in self.roster.cast.factions]
        cast, public = self.roster.cast, [self.masthead, self.rules, factions, self.roster.cast.champions]
        if cast.catalogue != Catalogue():  # the chance of an action rests on rivals' stats
            public += [self.directory.orders, cast.catalogue.tracks, [each.base for each in cast.factions]]
        if self.setup.standing and not self.last:
            public += [self.setup.standing]
        return digest([self.run_name, json.encode(public)])

    def submitted(self, id: str) -> Submission | None:
        """What a faction played in the week before."""
        return self.last.submissions.get(id) if self.last else None

    @cached_property
    def homes(self) -> dict[str, str]:
        """By faction, with the GM's under a blank."""
        return self.roster.homes | {"": gm_home(self.settings)}

    def workbook(self, id: str, home: str = "") -> Book:
        return workbook_at(self.folder, self.settings, home or self.roster.homes[id], self.names[id])

    def sheet_name(self, id: str) -> str:
        return f"{self.settings.masthead.name}: {self.names[id]}"

    def sheet_label(self, id: str) -> str:
        """What to call a faction's Sheet in a message or, with a blank, the GM's."""
        return label_of_sheet(self.names[id] if id else "the GM")

    def briefs(self, id: str) -> list[Brief]:
        return self.outlook.briefs.get(id, [])

    def bids_told_by(self, played: float = inf) -> float:
        """The last moment at which to tell rivals of a hire that is to be `played` by then, or at the deadline."""
        due = self.deadline.due
        return inf if due is None else min(due, played) - self.rules.bidding_hours * HOUR

    def reader(self, id: str) -> LineReader:
        if id not in self._readers:
            self._readers[id] = LineReader(self.directory, id)
        return self._readers[id]

    def with_addresses(self, team: Team) -> list[Delegate]:
        """Those who can be mailed just now."""
        return [each for each in team.present if each.email and (team.id, each.name) not in self.in_doubt]

    def is_playing(self, team: Team) -> bool:
        return not self.over and self.number in team.books and self.directory.charters[team.id].active

    def away(self, team: Team) -> set[str]:
        """The delegates' ids."""
        before, book = self.submitted(team.id), team.books[self.number]
        return said_away(before, book.log) | gone_quiet(before, team, book, self.settings.schedule.absent_weeks)

    def judge(self, team: Team, places: Mapping[int | SceneKey, RowPlace]) -> Judged:
        book = team.books[self.number]
        return judge(
            OrderBook(book.log), team.voters(book, self.away(team)), self.reader(team.id), self.briefs(team.id), places
        )

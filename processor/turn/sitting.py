"""What a command knows about the open week before it looks at any faction's workbook."""

import hmac
from dataclasses import dataclass
from functools import cached_property

from processor.campaign.folder import Folder
from processor.campaign.records import Record, Seat, Submission
from processor.campaign.settings import Masthead, Settings
from processor.campaign.store import Store
from processor.reports.views import CHARTED_WEEKS, Outlook, Press
from processor.reports.wording import Wording
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Scene
from processor.rules.roster import admit
from processor.rules.state import State
from processor.sheets.book import Book
from processor.sheets.contents import digest
from processor.sheets.homes import GOOGLE, home_of
from processor.sheets.lines import vote_header
from processor.sheets.roster import Person, Roster
from processor.sheets.terms import Directory
from processor.sheets.xlsx.book import XlsxBook
from processor.turn.standing import next_seat

WEEKS_KEPT = 4  # closed weeks whose tabs stay in a workbook


def gm_home(settings: Settings) -> str:
    return home_of(settings.google.gm_sheet or "gm.xlsx")


def book_at(folder: Folder, settings: Settings, home: str, whose: str, keep_time: bool = False) -> Book:
    if not home.startswith(GOOGLE):
        return XlsxBook(folder.root / home, home, folder.originals, keep_time)
    from processor.sheets.google import GoogleBook

    key_file = settings.google.key_file
    key_file = key_file if key_file.startswith("~") or not key_file else str(folder.root / key_file)
    return GoogleBook(home.removeprefix(GOOGLE), f"the Google Sheet of {whose}", key_file)


def token(secret: bytes, id: str) -> str:
    return hmac.digest(secret, f"token {id}".encode(), "sha256").hex()[:32]


@dataclass
class Sitting:
    folder: Folder
    settings: Settings  # for where things are; the rules and masthead below may be a recorded week's
    masthead: Masthead
    rules: HouseRules
    secret: bytes
    last: Record | None
    roster: Roster
    scenes: list[Scene]
    seats: dict[int, dict[str, Seat]]
    dates: dict[str, dict[int, int]]  # of the rounds that each faction's copies are stamped with

    @classmethod
    def open(
        cls,
        folder: Folder,
        store: Store,
        settings: Settings,
        last: Record | None,
        terms: Settings | Record,
        roster: Roster,
        scenes: list[Scene],
    ) -> "Sitting":
        """Active factions that have no seat yet are given one, which is not saved here."""
        week = last.week + 1 if last else 1
        seats = store.seats(week - WEEKS_KEPT - 1, week + 3)
        sitting = cls(
            folder,
            settings,
            terms.masthead,
            terms.rules,
            store.secret,
            last,
            roster,
            scenes,
            seats,
            store.round_dates(week),
        )
        for charter in () if sitting.over else roster.active:
            if charter.id not in seats[week]:
                earlier, before = store.latest_seat(charter.id, week) or (0, None)
                sent = last.submissions.get(charter.id) if last and earlier == last.week else None
                seats[week][charter.id] = next_seat(sitting.voters_now(charter.id), before, sent)
        return sitting

    @property
    def week(self) -> int:
        return self.last.week + 1 if self.last else 1

    @property
    def oldest_week(self) -> int:
        """The earliest whose tabs stay in a workbook."""
        return self.week - WEEKS_KEPT

    @property
    def over(self) -> bool:
        """The finale has been played, so no week is open."""
        return self.masthead.last_week is not None and self.week > self.masthead.last_week

    @property
    def state(self) -> State:
        return self.last.state if self.last else State()

    @property
    def wording(self) -> Wording:
        return Wording(self.folder.templates)

    @cached_property
    def outlook(self) -> Outlook:
        state = admit(self.rules, self.state, self.roster.cast)
        for faction in state.factions.values():
            faction.test_debt_limit()
        return Outlook(self.rules, state, self.roster.cast, [] if self.over else self.scenes)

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
    def _common_edition(self) -> str:
        cast = self.roster.cast
        return digest([self.masthead, self.rules, [(each.name, each.active) for each in cast.factions], cast.champions])

    @property
    def run_name(self) -> str:
        return f"{self.last.week}.{self.last.run}" if self.last else "0.0"

    def edition(self, *own: object) -> str:
        """Changes whenever a workbook's written-back tabs would. It draws only on what the reader may see."""
        return f"{self.run_name} {digest([self._common_edition, *own])}"

    def submitted(self, id: str) -> Submission | None:
        """What a faction sent for the week before."""
        return self.last.submissions.get(id) if self.last else None

    def voters_now(self, id: str) -> tuple[str, ...]:
        """As the People tab has them, which is how the next week to open will."""
        return tuple(vote_header(person.name) for person in self.people[id] if person.votes)

    def voters(self, week: int, id: str) -> tuple[str, ...]:
        seat = self.seats.get(week, {}).get(id)
        return seat.voters if seat else ()

    def book(self, id: str, home: str = "", keep_time: bool = False) -> Book:
        return book_at(self.folder, self.settings, home or self.roster.homes[id], self.names[id], keep_time)

    def press(self, store: Store) -> Press | None:
        if not self.last:
            return None
        history = store.history(self.last.week - CHARTED_WEEKS + 1)
        return Press(self.last, store.facts(self.last.week), history, self.secret, self.wording)

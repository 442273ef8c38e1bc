"""The part of the store that holds the weeks: their order books, records, deadlines and bids."""

from functools import cache, reduce
from operator import or_
from typing import Any

from msgspec import json
from msgspec.structs import astuple

from processor.campaign.database import Database, as_json
from processor.campaign.deadlines import Deadline
from processor.campaign.records import (
    FactionWeek,
)
from processor.campaign.settings import Settings
from processor.orderbook.bidding import OpenBid
from processor.orderbook.changes import Update
from processor.reports.record import Record, Summary
from processor.rules.events import Event, Fact


@cache
def _facts_type() -> Any:
    import processor.rules.week  # noqa: F401  (each rule defines its own events)

    event: Any = reduce(or_, Event.__subclasses__())
    return list[tuple[event, bool, tuple[str, ...], int | None]]


class WeekTables(Database):
    # Order books

    def books(self, first: int, faction: str | None = None) -> dict[str, dict[int, FactionWeek]]:
        """By faction and week, from the first week on."""
        found: dict[str, dict[int, FactionWeek]] = {}
        where = "WHERE week >= ? AND faction = coalesce(?, faction) ORDER BY 1, 2, 3"
        decode = json.Decoder(Update).decode
        for week, id, voters, cutoff, newcomers in self.rows(f"SELECT * FROM books {where}", first, faction):
            found.setdefault(id, {})[week] = FactionWeek(tuple(json.decode(voters)), cutoff, newcomers)
        for week, id, _, text in self.rows(f"SELECT * FROM updates {where}", first, faction):
            found[id][week].log.append(decode(text))
        return found

    def week_before(self, faction: str, week: int) -> int | None:
        """The latest earlier week in which a faction had an order book."""
        query = "SELECT max(week) FROM books WHERE faction = ? AND week < ?"
        return next((earlier for (earlier,) in self.rows(query, faction, week)), None)

    def highest_week(self) -> int:
        """The latest week that was ever opened, even if it has since been undone."""
        return next((week or 0 for (week,) in self.rows("SELECT max(week) FROM books")), 0)

    def keep_book(self, week: int, faction: str, book: FactionWeek) -> None:
        """Save a book's voters and cutoff. Its log is saved by `add_update`."""
        row = (week, faction, as_json(book.voters), book.cutoff, book.newcomers)
        self.write("REPLACE INTO books VALUES (?, ?, ?, ?, ?)", *row)

    def add_update(self, week: int, faction: str, book: FactionWeek, update: Update) -> None:
        self.write("INSERT INTO updates VALUES (?, ?, ?, ?)", week, faction, len(book.log), as_json(update))
        book.log.append(update)

    # Weeks

    def first_week(self, planned: int = 1) -> int:
        """It is as `planned` until a week has been opened."""
        return int(self.recall("first week") or (1 if self.highest_week() else planned))

    def keep_first_week(self, week: int) -> None:
        if week > 1:
            self.remember("first week", str(week))

    def last_week(self) -> int:
        """The one before the open week, even if that is the first."""
        return next((week for (week,) in self.rows("SELECT max(week) FROM weeks")), None) or self.first_week() - 1

    def open_week(self, settings: Settings) -> int:
        return max(self.last_week() + 1, self.first_week(settings.first_week))

    def played_weeks(self) -> range:
        return range(self.first_week(), self.last_week() + 1)

    def furthest_week(self) -> int:
        """The latest week that was ever run, even if it has since been undone."""
        return max([self.last_week(), *(week for (week,) in self.rows("SELECT week FROM undone"))])

    def record(self, week: int) -> Record | None:
        return self.one(Record, "SELECT record FROM weeks WHERE week = ?", week)

    def facts(self, week: int) -> list[Fact]:
        stored = self.one(_facts_type(), "SELECT facts FROM weeks WHERE week = ?", week)
        return [Fact(*fields) for fields in stored or ()]

    def as_stored(self, week: int) -> list[Any]:
        """A week's state and facts as plain values, with no defaults put in."""
        ((record, facts),) = self.rows("SELECT record, facts FROM weeks WHERE week = ?", week)
        return [json.decode(record)["state"], json.decode(facts)]

    def history(self, first: int, last: int) -> list[Summary]:
        rows = self.rows("SELECT summary FROM weeks WHERE week BETWEEN ? AND ? ORDER BY week", first, last)
        return [json.decode(text, type=Summary) for (text,) in rows]

    def played_marks(self) -> dict[int, list[str]]:
        """The marks of the GM's rows that each week ran."""
        return {week: marks.split() for week, marks in self.rows("SELECT week, marks FROM weeks")}

    def add_week(self, record: Record, facts: list[Fact], summary: Summary, marks: list[str]) -> None:
        texts = map(as_json, (summary, record, [astuple(fact) for fact in facts]))
        self.write("INSERT INTO weeks VALUES (?, ?, ?, ?, ?)", record.week, " ".join(marks), *texts)

    def undo(self, record: Record) -> None:
        self.write("INSERT INTO undone VALUES (?, ?, ?)", record.week, record.run, as_json(record))
        self.write("DELETE FROM weeks WHERE week = ?", record.week)
        self.write("UPDATE books SET cutoff = NULL WHERE week = ?", record.week)

    def undone(self, week: int) -> Record | None:
        """The latest run of a week that was undone."""
        return self.one(Record, "SELECT record FROM undone WHERE week = ? ORDER BY run DESC LIMIT 1", week)

    def deadline(self, week: int) -> Deadline | None:
        return self.recall_as(Deadline, f"deadline {week}")

    def keep_deadline(self, week: int, deadline: Deadline) -> None:
        self.remember_as(f"deadline {week}", deadline)

    def bids(self, week: int) -> list[OpenBid]:
        """The week's open bids that rivals have been told of."""
        return self.recall_as(list[OpenBid], f"bids {week}") or []

    def keep_bids(self, week: int, bids: list[OpenBid]) -> None:
        self.remember_as(f"bids {week}", bids)

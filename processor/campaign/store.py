"""The tables of campaign.db."""

import hmac
from base64 import b32encode
from collections.abc import Iterable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache, reduce
from itertools import count
from operator import or_
from typing import Any, Literal, TypeVar

from msgspec import json
from msgspec.structs import astuple

from processor.campaign.database import Database
from processor.campaign.deadlines import Deadline, deadline_for
from processor.campaign.records import Delegate, Envelope, FactionWeek, Issued, Shown, Status
from processor.campaign.schedule import Schedule
from processor.forms.roster import Member
from processor.orderbook.bidding import OpenBid
from processor.orderbook.changes import Update
from processor.reports.record import Record, Summary
from processor.rules.events import Event, Fact

T = TypeVar("T")

FORMAT = 2
WANTED = "wanted"  # in the meta table: by faction, what is still wanted from it
ALERTS = "alerts"  # each thing that passes have found for the GM, and whether it was mailed to them
_TABLES = (
    "meta (key TEXT PRIMARY KEY, value TEXT)",
    "members (id TEXT PRIMARY KEY, member TEXT)",
    "delegates (faction TEXT, id TEXT, delegate TEXT, PRIMARY KEY (faction, id))",
    "books (week INTEGER, faction TEXT, voters TEXT, cutoff INTEGER, PRIMARY KEY (week, faction))",
    "updates (week INTEGER, faction TEXT, position INTEGER, changes TEXT, PRIMARY KEY (week, faction, position))",
    "issued (token TEXT PRIMARY KEY, issued TEXT)",
    "codes (code TEXT PRIMARY KEY, shown TEXT)",
    "weeks (week INTEGER PRIMARY KEY, marks TEXT, summary TEXT, record TEXT, facts TEXT)",
    "undone (week INTEGER, run INTEGER, record TEXT, PRIMARY KEY (week, run))",
    "homes (faction TEXT, home TEXT, PRIMARY KEY (faction, home))",
    "notes (week INTEGER, faction TEXT, note TEXT, PRIMARY KEY (week, faction, note))",
    "chores (chore TEXT PRIMARY KEY)",
    "mail (path TEXT PRIMARY KEY, week INTEGER, address TEXT, status TEXT, faction TEXT)",
)


def _text(value: object) -> str:
    return json.encode(value).decode()


@cache
def _facts_type() -> Any:
    import processor.rules.week  # noqa: F401  (each rule defines its own events)

    event: Any = reduce(or_, Event.__subclasses__())
    return list[tuple[event, bool, tuple[str, ...], int | None]]


def _sign(secret: bytes, text: str) -> str:
    return hmac.digest(secret, text.encode(), "sha256").hex()[:16]


@dataclass(frozen=True)
class OwnTokens:
    """Tells whether this campaign made a token, even one that this copy of its database does not know."""

    secret: bytes
    unsigned: frozenset[str]

    def __call__(self, token: str) -> bool:
        return token[16:] == _sign(self.secret, f"token {token[:16]}") or token in self.unsigned


class Store(Database):
    def create(self, secret: bytes, today: str) -> None:
        with self.transaction():
            self.define((f"CREATE TABLE {table}" for table in _TABLES), FORMAT)
            self.remember("secret", secret.hex())
            self.remember("started", today)
            self.call_for_backup()

    def _one(self, shape: type[T], query: str, *values: object) -> T | None:
        return next((json.decode(text, type=shape) for (text,) in self.rows(query, *values)), None)

    def recall_as(self, shape: type[T], key: str) -> T | None:
        return json.decode(text, type=shape) if (text := self.recall(key)) else None

    def remember_as(self, key: str, value: object) -> None:
        self.remember(key, _text(value) if value else "")

    @property
    def secret(self) -> bytes:
        return bytes.fromhex(self.recall("secret"))

    def call_for_backup(self) -> None:
        """Name the next backup, which starts a new journal. The file is made when the command ends."""
        made = int(self.recall("backup").partition("-")[0] or 0)
        self.remember("backup", f"{made + 1:04}-week-{self.last_week():03}")

    # Factions and people

    def members(self) -> dict[str, Member]:
        return {id: json.decode(text, type=Member) for id, text in self.rows("SELECT * FROM members ORDER BY id")}

    def enrol(self, members: Iterable[Member]) -> None:
        known = self.members()
        changed = [(each.id, _text(each)) for each in members if each != known.get(each.id)]
        self.write_each("REPLACE INTO members VALUES (?, ?)", changed)

    def delegates(self) -> list[Delegate]:
        """Former ones too."""
        rows = self.rows("SELECT delegate FROM delegates ORDER BY faction, id")
        return [json.decode(text, type=Delegate) for (text,) in rows]

    def keep_delegates(self, delegates: Iterable[Delegate]) -> None:
        rows = [(each.faction, each.id, _text(each)) for each in delegates]
        self.write_each("REPLACE INTO delegates VALUES (?, ?, ?)", rows)

    # Order books

    def books(self, first: int, faction: str | None = None) -> dict[str, dict[int, FactionWeek]]:
        """By faction and week, from the first week on."""
        found: dict[str, dict[int, FactionWeek]] = {}
        where = "WHERE week >= ? AND faction = coalesce(?, faction) ORDER BY 1, 2, 3"
        decode = json.Decoder(Update).decode
        for week, id, voters, cutoff in self.rows(f"SELECT * FROM books {where}", first, faction):
            found.setdefault(id, {})[week] = FactionWeek(tuple(json.decode(voters)), cutoff)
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
        """Its voters and its cutoff. Its updates are added one by one."""
        self.write("REPLACE INTO books VALUES (?, ?, ?, ?)", week, faction, _text(book.voters), book.cutoff)

    def add_update(self, week: int, faction: str, book: FactionWeek, update: Update) -> None:
        self.write("INSERT INTO updates VALUES (?, ?, ?, ?)", week, faction, len(book.log), _text(update))
        book.log.append(update)

    # Workbooks

    def issue(self, issued: Issued) -> str:
        """Keep what a workbook is about to hold, and return the token to stamp it with."""
        secret = self.secret
        name = _sign(secret, f"workbook {_text(issued)}")
        token = name + _sign(secret, f"token {name}")
        if not self.issued(token):
            self.write("INSERT INTO issued VALUES (?, ?)", token, _text(issued))
        return token

    def issued(self, token: str) -> Issued | None:
        return self._one(Issued, "SELECT issued FROM issued WHERE token = ?", token)

    def own_tokens(self) -> OwnTokens:
        return OwnTokens(self.secret, frozenset(self.recall("unsigned tokens").split()))

    def homes(self) -> dict[str, list[str]]:
        """Where each faction's workbook has been kept since the last run, the latest last."""
        found: dict[str, list[str]] = {}
        for id, home in self.rows("SELECT * FROM homes ORDER BY rowid"):
            found.setdefault(id, []).append(home)
        return found

    def keep_home(self, id: str, home: str, only: bool) -> None:
        if only:
            self.write("DELETE FROM homes WHERE faction = ? AND home != ?", id, home)
        self.write("REPLACE INTO homes VALUES (?, ?)", id, home)

    def notes(self, week: int) -> set[tuple[str, str]]:
        """What each faction has been shown or told in a week."""
        return set(self.rows("SELECT faction, note FROM notes WHERE week = ?", week))

    def note(self, week: int, id: str, notes: Iterable[str]) -> None:
        self.write_each("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", [(week, id, note) for note in notes])

    def forget_old_scenes(self, week: int, id: str, current: list[str]) -> None:
        """Forget that scenes were posted or told on terms that they no longer have."""
        query = "SELECT note FROM notes WHERE week = ? AND faction = ? AND note LIKE '%posted %'"
        old = [(week, id, note) for (note,) in self.rows(query, week, id) if note.removeprefix("told ") not in current]
        self.write_each("DELETE FROM notes WHERE week = ? AND faction = ? AND note = ?", old)

    # Weeks

    def last_week(self) -> int:
        return next((week or 0 for (week,) in self.rows("SELECT max(week) FROM weeks")), 0)

    def furthest_week(self) -> int:
        """The latest week that was ever run, even if it has since been undone."""
        return max([self.last_week(), *(week for (week,) in self.rows("SELECT week FROM undone"))])

    def record(self, week: int) -> Record | None:
        return self._one(Record, "SELECT record FROM weeks WHERE week = ?", week)

    def facts(self, week: int) -> list[Fact]:
        stored = self._one(_facts_type(), "SELECT facts FROM weeks WHERE week = ?", week)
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
        row = (record.week, " ".join(marks), _text(summary), _text(record), _text([astuple(fact) for fact in facts]))
        self.write("INSERT INTO weeks VALUES (?, ?, ?, ?, ?)", *row)

    def undo(self, record: Record) -> None:
        """Set a week aside, and forget its mail and any that has not gone out for the week after."""
        self.write("INSERT INTO undone VALUES (?, ?, ?)", record.week, record.run, _text(record))
        self.write("DELETE FROM weeks WHERE week = ?", record.week)
        self.write("UPDATE books SET cutoff = NULL WHERE week = ?", record.week)
        self.write("DELETE FROM mail WHERE week >= ?", record.week)
        self.write("DELETE FROM notes WHERE week > ? AND note NOT LIKE 'posted %'", record.week)

    def undone(self, week: int) -> Record | None:
        """The latest run of a week that was undone."""
        return self._one(Record, "SELECT record FROM undone WHERE week = ? ORDER BY run DESC LIMIT 1", week)

    def deadline(self, week: int) -> Deadline | None:
        return self.recall_as(Deadline, f"deadline {week}")

    def open_deadline(self, schedule: Schedule, now: float) -> Deadline:
        """That of the open week, under the schedule as it now is."""
        week = self.last_week() + 1
        if self.highest_week() < week:
            # If the game had ended, no mail has told the players that it goes on.
            return deadline_for(now, schedule) if week == 1 else Deadline(now).started_again(schedule, now)
        deadline = self.deadline(week)
        if not deadline:  # the week was opened by a release that kept none
            last = self.record(week - 1)
            deadline = Deadline(parsedate_to_datetime(last.recorded).timestamp() if last else now)
        return deadline.following(schedule, now)

    def keep_deadline(self, week: int, deadline: Deadline) -> None:
        self.remember_as(f"deadline {week}", deadline)

    def bids(self, week: int) -> list[OpenBid]:
        """The week's open bids that rivals have been told of."""
        return self.recall_as(list[OpenBid], f"bids {week}") or []

    def keep_bids(self, week: int, bids: list[OpenBid]) -> None:
        self.remember_as(f"bids {week}", bids)

    # Delivery

    def chores(self) -> set[str]:
        """The factions whose files a run or an undo has yet to deliver, and the GM if theirs are among them."""
        return {chore for (chore,) in self.rows("SELECT chore FROM chores")}

    def unfinished(self) -> str:
        """Whose chores are still to be done: "run", "undo", or blank if none are."""
        return self.recall("job") if self.chores() else ""

    def did(self, chores: Iterable[str]) -> None:
        self.write_each("DELETE FROM chores WHERE chore = ?", [(chore,) for chore in chores])

    def set_chores(self, job: Literal["run", "undo"], chores: Iterable[str]) -> None:
        self.remember("job", job)
        self.write("DELETE FROM chores")
        self.write_each("INSERT INTO chores VALUES (?)", [(chore,) for chore in sorted(chores)])

    def code_for(self, shown: Shown) -> str:
        """Keep what a mail is about to show. Codes are short, so one that is taken is passed over."""
        digests = (bytes.fromhex(_sign(self.secret, f"code {attempt} {_text(shown)}")) for attempt in count())
        codes = (b32encode(digest[:5]).decode() for digest in digests)
        code = next(code for code in codes if self.shown(code) in (None, shown))
        self.write("INSERT OR IGNORE INTO codes VALUES (?, ?)", code, _text(shown))
        return code

    def shown(self, code: str) -> Shown | None:
        return self._one(Shown, "SELECT shown FROM codes WHERE code = ?", code)

    def mailed_to(self, faction: str, first: int) -> list[str]:
        """The paths of a faction's mail from a week on, and of its welcomes, the latest first."""
        query = "SELECT path FROM mail WHERE faction = ? AND (week >= ? OR week = 0) ORDER BY rowid DESC"
        return [path for (path,) in self.rows(query, faction, first)]

    def mail(self, *, status: str = "%", week: int | None = None) -> list[Envelope]:
        query = "SELECT * FROM mail WHERE status LIKE ? AND week = coalesce(?, week) ORDER BY week, path"
        return [Envelope(*row) for row in self.rows(query, status, week)]

    def add_mail(self, envelopes: Iterable[Envelope]) -> None:
        """A mail that is already known keeps its status, so writing it again does not send it again."""
        self.write_each("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?, ?)", [astuple(each) for each in envelopes])

    def mark(self, envelope: Envelope, status: Status) -> None:
        self.write("UPDATE mail SET status = ? WHERE path = ?", status, envelope.path)

"""Bringing a database in storage format 1 to format 2. intake/format_1.py then sees to its workbooks."""

import hmac
import re
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from typing import Any

from msgspec import json

from processor.campaign.migrations import UNFINISHED
from processor.campaign.records import FactionWeek
from processor.campaign.store import Store
from processor.forms.grid.contents import Unreadable
from processor.forms.schema import NUMBERS
from processor.forms.typed import TERMS, Typed, TypedCell, scene_of
from processor.orderbook.changes import Add, Change, Coin, Move, Update, Vote, Withdraw
from processor.rules.names import GM

_TABLES = (
    "CREATE TABLE delegates (faction TEXT, id TEXT, delegate TEXT, PRIMARY KEY (faction, id))",
    "CREATE TABLE books (week INTEGER, faction TEXT, voters TEXT, cutoff INTEGER, PRIMARY KEY (week, faction))",
    "CREATE TABLE updates (week INTEGER, faction TEXT, position INTEGER, changes TEXT, "
    "PRIMARY KEY (week, faction, position))",
    "CREATE TABLE issued (token TEXT PRIMARY KEY, issued TEXT)",
    "CREATE TABLE codes (code TEXT PRIMARY KEY, shown TEXT)",
    "ALTER TABLE mail ADD COLUMN faction TEXT",
    "DROP TABLE seats",
    "DROP TABLE rounds",
)


def upgrade(store: Store, now: float) -> None:
    seats = store.rows("SELECT * FROM seats ORDER BY week")
    rounds = store.rows("SELECT * FROM rounds WHERE week > ?", store.last_week())
    store.define(_TABLES, 2)
    store.write("UPDATE chores SET chore = ? WHERE chore = ''", GM)
    records = {week: json.decode(text) for week, text in store.rows("SELECT week, record FROM weeks")}
    counts = _fill_order_books(store, seats, records, now)
    for week, record in records.items():
        store.write("UPDATE weeks SET record = ? WHERE week = ?", _converted(record, counts), week)
    for week, run, text in store.rows("SELECT * FROM undone"):
        converted = _converted(json.decode(text), {})
        store.write("UPDATE undone SET record = ? WHERE week = ? AND run = ?", converted, week, run)
    for member in sorted(store.members().values(), key=lambda member: len(member.slug)):  # the longest fits best
        store.write("UPDATE mail SET faction = ? WHERE path GLOB ?", member.id, f"*/{member.slug}-*.eml")
    store.remember(UNFINISHED, json.encode(rounds).decode())


def old_token(secret: bytes, faction: str) -> str:
    return hmac.digest(secret, f"token {faction}".encode(), "sha256").hex()[:32]


def _fill_order_books(store: Store, seats: list[Any], records: dict[int, Any], now: float) -> dict[str, dict[int, int]]:
    """Each week gets its standing orders and, if it was played, its lines. Returns how many updates each has."""
    counts: dict[str, dict[int, int]] = {}
    homes, unwritten = store.homes(), set[str]()
    if store.recall("job") == "run":
        unwritten = {id for (id,) in store.rows("SELECT chore FROM chores")}
    for week, id, text in seats:
        seat, record = json.decode(text), records.get(week)
        played = record["submissions"].get(id) if record else None
        when = parsedate_to_datetime(record["recorded"]).timestamp() if record else now
        book = FactionWeek(tuple(seat["voters"]), 2 if played is not None else None)
        store.write("INSERT INTO books VALUES (?, ?, ?, ?)", week, id, json.encode(book.voters).decode(), book.cutoff)
        standing = [_split(line) for line in seat["carried"]]
        store.add_update(week, id, book, Update("standing", when, _added(standing)))
        if played is not None:
            # A home workbook shows a week as it was played only once that has been written back.
            written_back = id in homes and not (id in unwritten and week == max(records))
            series = f"home {homes[id][-1]}" if written_back else None
            store.add_update(week, id, book, Update("home", when, _as_played(played, standing), series=series))
        counts.setdefault(id, {})[week] = len(book.log)
    for id, weeks in counts.items():  # every workbook that is in people's hands started from its standing orders
        issued = json.encode({"faction": id, "weeks": dict.fromkeys(weeks, 1)}).decode()
        store.write("INSERT INTO issued VALUES (?, ?)", old_token(store.secret, id), issued)
    store.remember("unsigned tokens", " ".join(old_token(store.secret, id) for id in counts))
    return counts


def _as_played(played: Any, standing: list[tuple[Typed, dict[str, str]]]) -> list[Change]:
    """From the standing orders to the lines as they were played, which are given their numbers here."""
    unplayed, fresh, previous = dict(enumerate(standing, 1)), len(standing), 0
    changes: list[Change] = []
    for line in played.get("lines", ()):
        typed = _typed(line["cells"], line.get("remarks", ()))
        if number := next((number for number in unplayed if not unplayed[number][0].differs_in(typed)), None):
            votes = dict.fromkeys(unplayed.pop(number)[1], "") | line["votes"]
            changes.append(Move(number, previous))
        else:
            fresh += 1
            number, votes = fresh, line["votes"]
            changes.append(Add(number, typed, after=previous))
        changes += [Vote(number, voter, text) for voter, text in votes.items()]
        line["number"] = previous = number
    coins = [_typed(coin["cells"], coin.get("remarks", ())) for coin in reversed(played.get("coins", ()))]
    return [*changes, *map(Withdraw, unplayed), *(Coin(scene_of(coin.cells), coin) for coin in coins)]


def _added(lines: list[tuple[Typed, dict[str, str]]]) -> list[Change]:
    changes: list[Change] = []
    for number, (typed, votes) in enumerate(lines, 1):
        changes += [Add(number, typed), *(Vote(number, voter, text) for voter, text in votes.items())]
    return changes


def _split(line: dict[str, str]) -> tuple[Typed, dict[str, str]]:
    votes = {header: text for header, text in line.items() if header not in TERMS}
    return _typed({header: text for header, text in line.items() if header in TERMS}, ()), votes


def _typed(texts: dict[str, str], remarks: Iterable[str]) -> Typed:
    """Format 1 kept only text. Its remarks tell which cells were dates, errors or formulas with no value."""
    cells: dict[str, TypedCell] = dict(texts)
    for header, text in texts.items():
        if header in NUMBERS and re.fullmatch(r"\d{1,13}(\.\d\d?)?", text):
            cells[header] = float(text)
    for remark in remarks:
        found = re.fullmatch(r"Cell \w+, ([\w ]+): (the (?:formula|cell shows|spreadsheet turned) .*)", remark)
        if found and found[1] in texts:
            cells[found[1]] = Unreadable(texts[found[1]], found[2])
    return Typed(cells)


def _converted(record: Any, counts: dict[str, dict[int, int]]) -> str:
    for id, played in record["submissions"].items():
        strays = played.pop("strays", [])
        older = [each["text"] for each in strays if each["why"] == "older copy"]
        record["submissions"][id] = {
            key: played[key] for key in ("lines", "coins", "fresh", "skipped", "home") if key in played
        } | {
            "late_edits": [each for each in strays if each["why"] != "older copy"],
            "remarks": [only_in_an_older_copy(text) for text in older],
            "reported": {week: count for week, count in counts.get(id, {}).items() if 0 <= record["week"] - week < 5},
        }
    return json.encode(record).decode()


def only_in_an_older_copy(line: str) -> str:
    return f"{line}. This was only in an older copy of the workbook, so it is not run. To run it, write it again."

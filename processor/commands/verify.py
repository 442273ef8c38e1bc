"""bourse verify"""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from processor import console
from processor.campaign.folder import Folder, week_name
from processor.commands.screens import show
from processor.problems import Problem, Refusal, counted
from processor.reports.views import summarise
from processor.rules.dice import Roll, seal, throw
from processor.rules.names import tidy
from processor.rules.state import State
from processor.rules.week import resolve

_MOST_DICE = 2_000_000


class _Report(Struct):
    week: int
    dice_owner: str
    dice_key: str | None
    seal: str
    next_seal: str
    rolls: list[Roll]


def verify(path: Path, previous: Path | None, sealed: str | None) -> int:
    if path.is_dir() or path.name == "campaign.db":
        return _campaign(Folder(path if path.is_dir() else path.parent))
    data, report = _read(path)
    if report.dice_key is None:
        raise Refusal(f"{path} is a preview, which has no dice key.")
    try:
        key = bytes.fromhex(report.dice_key)
    except ValueError:
        raise Refusal(f"{path} does not verify: its dice key is not hexadecimal.") from None
    rolls = list(dict.fromkeys(roll for roll in _rolls(data) if roll.owner == report.dice_owner))
    if sum(abs(roll.count) for roll in rolls) > _MOST_DICE or any(roll.sides < 1 for roll in rolls):
        raise Refusal(f"{path} does not verify: it has rolls that no week could have made.")
    problems = [
        Problem(f"{tidy(roll.label)}: the report says {roll.result}, but the key gives {true}.")
        for roll in rolls
        if not roll.by_hand and (true := throw(key, roll.label, roll.count, roll.sides)) != roll.result
    ]
    promised = sealed.strip().lower() if sealed is not None else _earlier_seal(path, previous, report)
    if seal(key) != report.seal or promised not in (None, seal(key)):
        problems.append(Problem("The key does not match the seal that was sent before the orders were written."))
    if problems:
        raise Refusal(f"{path} does not verify.", problems)
    by_hand = [f"{tidy(roll.label)}: {roll.result}" for roll in rolls if roll.by_hand]
    show("verified", week=report.week, thrown=len(rolls) - len(by_hand), promised=promised, seal=seal(key))
    console.bullets("Set by hand by the GM, and so not from the key", by_hand, "yellow")
    return console.DONE


def _read(path: Path) -> tuple[Any, _Report]:
    try:
        data = msgspec.json.decode(path.read_bytes())
        return data, msgspec.convert(data, _Report)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise Refusal(f"{path} is not a faction's JSON report ({error}).") from None


def _rolls(data: Any) -> Iterator[Roll]:
    """Every roll anywhere in a report, since each also stands beside the line that made it."""
    if isinstance(data, dict):
        if {"label", "result"} <= data.keys():
            yield msgspec.convert(data, Roll)
        for each in data.values():
            yield from _rolls(each)
    elif isinstance(data, list):
        for each in data:
            yield from _rolls(each)


def _earlier_seal(path: Path, previous: Path | None, report: _Report) -> str | None:
    """From the report named, or else from last week's, if it lies where Bourse or a mail program put it."""
    saved = path.with_name(path.name.replace(f"-week-{report.week}.", f"-week-{report.week - 1}."))
    filed = path.resolve().parent.parent.parent / week_name(report.week - 1) / "factions" / path.name
    previous = previous or next((each for each in (saved, filed) if each != path and each.is_file()), None)
    if not previous:
        return None
    earlier = _read(previous)[1]
    if (earlier.week, earlier.dice_owner) != (report.week - 1, report.dice_owner):
        raise Refusal(f"{previous} is not the same faction's report for week {report.week - 1}.")
    return earlier.next_seal


def _campaign(folder: Folder) -> int:
    with folder.reading() as store:
        weeks = store.played_weeks()
        before = State(weeks.start - 1)
        summaries = {summary.week: summary for summary in store.history(weeks.start, store.last_week())}
        for week in console.progress("Replaying", weeks, len(weeks)):
            if not (record := store.record(week)):
                raise Refusal(f"The campaign does not verify: week {week} is missing from its database.")
            try:
                state, facts = resolve(record.rules, before, record.inputs, store.secret)
            except (LookupError, ArithmeticError, StopIteration):
                raise Refusal(f"The campaign does not verify: week {week}'s stored orders cannot be played.") from None
            is_same = (state, facts) == (record.state, store.facts(week)) or _agrees(
                [state, [astuple(fact) for fact in facts]], store.as_stored(week)
            )
            if not is_same or summarise(record.rules, state) != summaries.get(week):
                raise Refusal(f"The campaign does not verify: week {week}, replayed, differs from what is stored.")
            before = record.state
    console.heading(f"Replayed {counted(len(weeks), 'week')} from the stored orders and rules, with the same results.")
    return console.DONE


def _agrees(replayed: Any, stored: Any) -> bool:
    """In every field that the release which played the week kept. Later ones record more."""
    if isinstance(replayed, Struct) and isinstance(stored, dict):
        fields = asdict(replayed) | {"kind": type(replayed).__name__}
        return all(name in fields and _agrees(fields[name], value) for name, value in stored.items())
    if isinstance(replayed, dict) and isinstance(stored, dict):
        return replayed.keys() == stored.keys() and all(_agrees(replayed[key], stored[key]) for key in stored)
    if isinstance(replayed, list | tuple) and isinstance(stored, list):
        return len(replayed) == len(stored) and all(map(_agrees, replayed, stored))
    return bool(replayed == (Decimal(stored) if isinstance(replayed, Decimal) else stored))

"""What the order book's changes did, in words."""

from collections.abc import Callable, Container, Iterator, Mapping
from types import UnionType
from typing import Literal, NamedTuple

from msgspec import Struct

from processor.forms.typed import SceneKey, Typed, TypedCell, describe, plain_vote, plain_votes
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import (
    Add,
    Change,
    Coin,
    Confirmed,
    Discarded,
    Edit,
    Held,
    Log,
    Mend,
    Move,
    Offered,
    Remark,
    Said,
    Update,
    Vote,
    Withdraw,
)

Describer = Callable[[Mapping[str, TypedCell]], str]


class Step(NamedTuple):
    update: Update
    number: int | None
    text: str
    voter: str | None = None  # whose vote it changed
    authors: frozenset[str] = frozenset()  # whose line it withdrew


class LateEdit(Struct, frozen=True):
    """A change to a week that had been played."""

    week: int
    why: Literal["late", "late vote", "removed", "skipped"]
    text: str


def steps(log: Log, worded: Describer = describe) -> Iterator[Step]:
    """Each change that made a difference."""
    book = OrderBook()
    for update in log:
        for change in update.changes:
            if step := _step(book, change, update, worded):
                yield step
            book.apply(change, update)


def _step(book: OrderBook, change: Change, update: Update, worded: Describer) -> Step | None:
    if isinstance(change, Remark):
        return Step(update, None, change.text)
    if isinstance(change, Offered) and change.declined:
        return Step(update, None, f"Declined offer {change.letter}, and {change.answer.cells['With']} is told.")
    if not isinstance(change, Edit):
        return None
    if isinstance(change, Coin):
        return _coin_step(book, change, update)
    line = book.numbered.get(change.number)
    if isinstance(change, Add):
        again = "Wrote again" if line and update.delegate in line.authors else "Also wrote"
        return Step(update, change.number, f"{again if line else 'Added'}: {worded(change.typed.cells)}")
    if not line or line.withdrawn:
        return None
    about = worded(line.typed.cells)
    match change:
        case Mend():
            return Step(update, line.number, f"Mended: {worded(change.typed.cells)}")
        case Withdraw() if change.author and (line.shared or line.authors - {change.author}):
            return Step(update, line.number, f"Took back, though it stays another’s: {about}")
        case Withdraw():
            return Step(update, line.number, f"Withdrew: {about}", authors=frozenset(line.authors))
        case Move():
            return Step(update, line.number, f"Moved {f'below line {change.after}' if change.after else 'to the top'}")
        case Vote(counts=True) if plain_vote(change.text) != plain_vote(line.votes.get(change.voter)):
            vote = {"yes": "Yes", "no": "No", "": "no vote"}.get(plain_vote(change.text), f"“{change.text[:60]}”")
            return Step(update, line.number, f"{change.voter}’s vote is {vote} on: {about}", change.voter)
    return None


def _coin_step(book: OrderBook, change: Coin, update: Update) -> Step | None:
    before = book.parts.get(change.key)
    if change.counts and change.typed and (not before or before.differs_in(change.typed)):
        was = f", in place of {describe(before.cells)}" if before else ""
        return Step(update, None, f"Chose, for {describe(change.typed.cells)}{was}")
    choices = book.choices.get(change.key, {})
    taken_back = choices.get(update.delegate, choices.get(None)) if update.delegate else before
    if change.counts and taken_back and not change.typed:
        return Step(update, None, f"Took back: {describe(taken_back.cells)}")
    return None


def remarks(updates: Log, passed: Container[int] = ()) -> list[str]:
    made = (change for update in updates for change in update.changes if isinstance(change, Remark))
    return [each.text for each in made if each.until_passed not in passed]


def words_for_the_gm(log: Log, names: Mapping[str, str]) -> list[str]:
    """`names` has the delegates' names, by id."""
    found, settled = [], _settled([log])
    for update in log:
        name = names[update.delegate] if update.delegate else ""
        for change in update.changes:
            if isinstance(change, Said):
                found.append(f"{name} wrote: {change.text}" if name else change.text)
            elif isinstance(change, Held) and (update.delegate, change.id) not in settled:
                found.append(_for_the_gm(change, name))
    return found


def _for_the_gm(held: Held, name: str) -> str:
    if held.asked:
        return f"{name} wrote “{held.text}”, and is asked whether that means: {held.lines[0]}"
    why = {
        "no code": "has no code",
        "closed week": "answers a week that is closed",
        "later week": "answers a week that an undo has closed",
        "other address": f"came from {held.sender}",
    }[held.why]
    text = "\n".join([*held.lines, held.text])
    return f"A mail for {name} {why}, and is held until they confirm it: {text}"


def _settled(logs: list[Log]) -> set[tuple[str | None, str]]:
    changes = ((update.delegate, change) for log in logs for update in log for change in update.changes)
    return {(delegate, change.id) for delegate, change in changes if isinstance(change, Confirmed | Discarded)}


def still_held(logs: list[Log], delegate: str, week: int) -> list[Held]:
    changes = [change for log in logs for update in log if update.delegate == delegate for change in update.changes]
    held, settled = (each for each in changes if isinstance(each, Held)), _settled(logs)
    return [each for each in held if (delegate, each.id) not in settled and (not each.asked or each.asked.week == week)]


def to_ask_about(logs: list[Log], delegate: str, week: int) -> list[Held]:
    """One sender's at a time, the latest first, so that to confirm their own is never to confirm a friend's too."""
    held = still_held(logs, delegate, week)
    return [each for each in held if each.sender == held[-1].sender]


def replaced_coins(log: Log, delegate: str) -> Iterator[tuple[str, Typed, Typed]]:
    """Each time that a colleague chose over a delegate: the colleague's id, their choice, and the one before."""
    latest: dict[tuple[SceneKey, str], tuple[str | None, Typed | None]] = {}
    for update in log:
        for change in (each for each in update.changes if isinstance(each, Coin) and each.counts):
            chooser, before = latest.get(change.key, (None, None))
            is_replaced = chooser == delegate and before and change.typed and before.differs_in(change.typed)
            if is_replaced and before and change.typed and update.delegate and update.delegate != delegate:
                yield update.delegate, change.typed, before
            latest[change.key] = update.delegate, change.typed


def has_written(log: Log, kinds: type | UnionType = Edit) -> bool:
    """Standing orders do not count, nor what a strategy wrote."""
    changes = (change for update in log if update.channel not in ("standing", "played") for change in update.changes)
    return any(isinstance(change, kinds) for change in changes)


def late_edits(week: int, log: Log, known: int, skipped: bool) -> list[LateEdit]:
    """What differs from the first `known` updates. In a week that was `skipped`, they may have been typed in time."""
    if known >= len(log):
        return []
    then, now = OrderBook(log[:known]), OrderBook(log)
    late: Literal["late", "skipped"] = "skipped" if skipped else "late"
    found = []
    for line in now.lines:
        before = then.numbered.get(line.number)
        if not before or before.typed.differs_in(line.typed):
            found.append(LateEdit(week, late, describe(line.typed.cells)))
        elif plain_votes(before.votes) != plain_votes(line.votes):
            found.append(LateEdit(week, "skipped" if skipped else "late vote", describe(line.typed.cells)))
    for scene, typed in now.coins.items():
        if scene not in then.coins or typed.differs_in(then.coins[scene]):
            found.append(LateEdit(week, late, describe(typed.cells)))
    gone = [line for line in then.lines if now.numbered[line.number].withdrawn]
    return found + [LateEdit(week, "removed", describe(line.typed.cells)) for line in gone]

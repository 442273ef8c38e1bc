"""Taking a workbook into the order book: whether it says anything, and whether it is the latest word."""

from typing import Literal

from msgspec.structs import replace

from processor.forms.lines import LineReader
from processor.forms.typed import Typed, describe, plain_vote
from processor.orderbook.book import Line, OrderBook, as_last_seen
from processor.orderbook.changes import Add, Change, Coin, Log, Mend, Move, Remark, Update, Vote, Withdraw
from processor.orderbook.edits import Copy, edits
from processor.orderbook.speaker import is_later

Answer = Literal["correction", "as well"]  # the GM's, where Bourse cannot tell
_UNTOUCHED = "came back as it was issued, so what was sent before it stands. To take that back, write Pass in it."


class Unsure(Exception):
    """Only the GM can say how a copy stands to one that came before it."""

    def __init__(self, why: str, earlier: Update) -> None:
        super().__init__(why)
        self.why, self.earlier = why, earlier


def take_in(log: Log, copy: Copy, reader: LineReader, answer: Answer | None = None) -> Update | None:
    """None if there is nothing to record. A closed week raises no question, since it is not about to be played."""
    sender = copy.update
    if sender.channel == "home" and sender.series:  # the home workbook itself, which is always its own latest
        changes = edits(log, as_last_seen(log, copy.shown, sender.series), copy, reader)
        return replace(sender, changes=changes) if changes else None
    if has_source(log, sender):
        return None
    since_issue = edits(log[: copy.shown], OrderBook(log[: copy.shown]), copy, reader)
    coins_only = not sender.delegate and since_issue and all(isinstance(change, Coin) for change in since_issue)
    if answer == "as well" or coins_only or not sender.series:
        sender = replace(sender, series=sender.source)
    earlier = next((update for update in reversed(log[copy.shown :]) if update.series == sender.series), None)
    if not since_issue:
        return _set_aside(copy, _UNTOUCHED if earlier else "")
    seen, book = as_last_seen(log, copy.shown, sender.series), OrderBook(log)
    remarks = _keep_withdrawn(book, seen, copy, reader)
    changes = edits(log, seen, copy, reader)
    if earlier and answer != "correction":
        if is_later(earlier, sender):
            return _set_aside(copy, f"is older than {earlier.file}, which counts in its place." if changes else "")
        if changes and not copy.closed and not is_later(sender, earlier):
            why = f"They differ over “{_first_difference(log, changes)}”, and do not say which is the later."
            raise Unsure(why, earlier)
    if not (copy.closed or coins_only or answer == "as well"):
        rivals = _rivals(book, seen, copy, changes, reader)
        for line in rivals:
            own_correction = copy.alone and sender.channel != "home" and not is_later(line.origin, sender)
            if not (answer or own_correction):
                why = f"It lacks “{describe(line.typed.cells)}”, so it may be a correction, or a colleague’s copy."
                raise Unsure(why, line.origin)
            seen.adopt(line, book)
        changes = edits(log, seen, copy, reader) if rivals else changes
    return replace(sender, changes=[*changes, *remarks]) if changes or not copy.closed else None


def _keep_withdrawn(book: OrderBook, seen: OrderBook, copy: Copy, reader: LineReader) -> list[Remark]:
    """A copy may have been taken of the home workbook with a line in it that has since been deleted there."""
    held = {reader.meaning(row.typed) for row in copy.tabs.lines} - {reader.meaning(line.typed) for line in book.lines}
    if not (copy.of_home and held):
        return []
    remarks = []
    for line in book.numbered.values():
        terms = reader.meaning(line.typed)
        if line.origin.channel == "home" and line.number not in seen.numbered and terms in held:
            held.remove(terms)
            seen.adopt(line, book)
            text = f"It is in {copy.update.file}, but had been withdrawn. To run it, write it again."
            remarks.append(Remark(f"{describe(line.typed.cells)}. {text}"))
    return remarks


def has_source(log: Log, sender: Update) -> bool:
    """A source's name in the archive comes from what it holds, whichever week's folder it is in."""
    name = sender.source.rpartition("/")[2]
    return any(update.source.rpartition("/")[2] == name for update in log)


def _set_aside(copy: Copy, why: str) -> Update | None:
    """Record a copy that changes nothing. It gets no series, so that it is never taken for the latest."""
    if copy.closed:
        return None
    remarks: list[Change] = [Remark(f"{copy.update.file} {why}")] if why else []
    return replace(copy.update, series=None, changes=remarks)


def _first_difference(log: Log, changes: list[Change]) -> str:
    for change in changes:
        if isinstance(change, Add | Coin):
            return describe(change.typed.cells) if change.typed else "a coin"
        if isinstance(change, Mend | Withdraw | Move | Vote):
            return describe(OrderBook(log).numbered[change.number].typed.cells)
    return "a vote"


def _rivals(book: OrderBook, seen: OrderBook, copy: Copy, changes: list[Change], reader: LineReader) -> list[Line]:
    """Lines that this copy of the home workbook lacks, and that whoever wrote it may have written in another."""
    if not copy.of_home:
        return []
    sender, added = copy.update, [change.typed for change in changes if isinstance(change, Add)]
    held = {reader.meaning(row.typed) for row in copy.tabs.lines}
    voters = {change.voter for change in changes if isinstance(change, Vote) and change.counts}
    if copy.own_column:
        voters = {copy.own_column}
    rivals = []
    for line in book.lines:
        if line.number in seen.numbered or line.standing or reader.meaning(line.typed) in held:
            continue
        if voters and line.votes and not any(plain_vote(line.votes.get(voter)) == "yes" for voter in voters):
            continue  # the votes show that other people wrote it
        passed_round = line.origin.channel == "copy" and sender.channel != "home"
        colleagues_own = sender.delegate and line.origin.delegate
        if passed_round or (not colleagues_own and _other_terms(line, added, reader)):
            rivals.append(line)
    return rivals


def _other_terms(line: Line, added: list[Typed], reader: LineReader) -> bool:
    """Whether one of the `added` lines may be this line on other terms. A letter never is."""
    return line.typed.needs_vote and any(
        typed.subject == line.typed.subject or reader.mends(line.typed, typed) for typed in added
    )

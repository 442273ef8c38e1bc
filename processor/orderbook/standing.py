"""Standing orders: the lines that a faction carries from one week to the next."""

from collections.abc import Collection, Mapping

from processor.forms.lines import LineReader
from processor.forms.typed import Typed, plain_vote
from processor.forms.weekly_tabs import Written
from processor.orderbook.book import Line, OrderBook
from processor.orderbook.changes import Add, Change, Log, Vote, Withdraw
from processor.orderbook.pairing import moves, pair_up
from processor.orderbook.verdicts import Voters, tally
from processor.rules.house_rules import HouseRules
from processor.rules.votes import balloted


def to_carry(
    book: OrderBook, voters: Voters, columns: Mapping[str, str] | None, rules: HouseRules, put_off: Collection[int] = ()
) -> list[Line]:
    """The lines that repeat or were put off, with their votes.

    `columns` has each voter's column for next week, or is None if there is then no vote.
    """
    carried = []
    for line in book.lines:
        if not (line.typed.repeats or line.number in put_off) or line.typed.has_unreadable_cell or line.is_played:
            continue
        votes = line.votes if balloted(voters.names) else dict.fromkeys(voters.names, "Yes")
        cast = set(map(plain_vote, votes.values()))
        if line.typed.needs_vote and "no" in cast and "yes" not in cast:
            continue  # everyone who wanted it has deleted it
        if line.typed.needs_vote and columns is None and not tally(line, voters, rules).passed:
            continue  # with no vote to pass, it would run
        kept = Line(line.number, Typed(line.typed.cells), line.origin)
        is_the_factions = line.typed.repeats and line.typed.needs_vote  # a letter cannot be stopped by a vote
        kept.authors = set() if is_the_factions else line.authors
        kept.votes = {columns[voter]: text for voter, text in votes.items() if columns and voter in columns}
        kept.sent_votes = {columns[voter] for voter in line.sent_votes if columns and voter in columns}
        carried.append(kept)
    return carried


def carry(log: Log, wanted: list[Line], reader: LineReader) -> list[Change]:
    """The changes that give a week these standing orders.

    After a re-run it already has some, and what players have since done to those stands.
    """
    had, book = OrderBook(update for update in log if update.channel == "standing").lines, OrderBook(log)
    pairs = pair_up(had, [Written(line.typed, line.votes) for line in wanted], reader, closed=False)
    typed_since = {reader.meaning(line.typed): line.number for line in book.lines if not line.standing}
    changes: list[Change] = []
    numbers: list[int] = []
    fresh = book.next_number
    for at, line in enumerate(wanted):
        old = pairs[at].line if at in pairs else None
        if old and (pairs[at].how == "same" or book.numbered[old.number].withdrawn):
            number, votes_before = old.number, old.votes
        else:
            number, votes_before = typed_since.pop(reader.meaning(line.typed), fresh), {}
            if number == fresh:
                fresh += 1
            changes.append(Add(number, line.typed, tuple(sorted(line.authors)), numbers[-1] if numbers else 0))
        numbers.append(number)
        votes_now = book.numbered[number].votes if number in book.numbered else {}
        for voter in sorted(line.votes.keys() | votes_before.keys()):
            untouched = votes_now.get(voter) == votes_before.get(voter)
            if untouched and line.votes.get(voter) != votes_before.get(voter):
                changes.append(Vote(number, voter, line.votes.get(voter, ""), voter in line.sent_votes))
    changes += [Withdraw(line.number) for line in had if line.number not in numbers]
    return [*changes, *moves([line.number for line in had if line.number in numbers], numbers)]

"""From what someone edited in a workbook to the changes that they may make."""

from collections import Counter
from dataclasses import dataclass

from processor.forms.lines import LineReader
from processor.forms.schema import MOST_LINES, NUMBERS
from processor.forms.typed import parts_of, plain_vote, plain_votes
from processor.forms.weekly_tabs import WeeklyTabs, Written
from processor.orderbook.book import Line, OrderBook
from processor.orderbook.changes import Add, Change, Coin, Log, Mend, Vote, Withdraw
from processor.orderbook.pairing import Pair, moves, pair_up
from processor.orderbook.speaker import Sender, Speaker
from processor.rules.votes import balloted


@dataclass(kw_only=True)
class Copy(Sender):
    """One week's tabs in one workbook."""

    tabs: WeeklyTabs
    closed: bool = False  # the week has been played
    of_home: bool = False  # it was issued as the home workbook, so anyone in the faction may have had it
    alone: bool = False  # the faction has one delegate at most
    can_ask_again: bool = False  # a pass is reading it, in time for its voters to answer


def edits(log: Log, seen: OrderBook, copy: Copy, reader: LineReader) -> list[Change]:
    """`seen` is what the workbook held before it was edited."""
    return _Edits(log, seen, copy, reader).find()


class _Edits(Speaker):
    def __init__(self, log: Log, seen: OrderBook, copy: Copy, reader: LineReader) -> None:
        super().__init__(log, copy)
        self.seen, self.copy, self.reader = seen, copy, reader
        self.issued = OrderBook(log[: copy.shown])
        self.whose = f"{copy.name}’s workbook" if self.delegate else "the home workbook"
        self.gone: list[Line] = []  # the lines that were deleted or typed over
        held = {line.number for line in seen.lines}
        self.unseen = [line for line in self.book.lines if line.number not in held]

    def find(self) -> list[Change]:
        rows, retyped = self._without_repeats()
        pairs = pair_up(self.seen.lines, rows, self.reader, self.copy.closed)
        kept = [pair.line for pair in pairs.values() if pair.how != "replaced"]
        self.gone = [line for line in self.seen.lines if line not in kept]
        numbers = [self._row(row, pairs.get(at), at in retyped) for at, row in enumerate(rows)]
        becomes = {pair.line.number: numbers[at] for at, pair in pairs.items()}
        for line in self.seen.lines:
            if becomes.get(line.number) != line.number:
                self._deleted(line)
            was_sent_before = line.number not in self.issued.numbered and self.copy.update.channel != "home"
            if was_sent_before and line.number not in becomes:
                self.remark(line.number, "It was in an earlier workbook and is not in the latest, so it is taken back.")
        self.changes += moves([becomes[line.number] for line in self.seen.lines if line.number in becomes], numbers)
        self._coins()
        self._keep_to_the_limit()
        return self.changes

    def _keep_to_the_limit(self) -> None:
        """Its lines and other people's may together be too many. The newest give way."""
        newest_first = sorted(self.book.lines, key=lambda line: -line.number)
        for line in newest_first[: max(0, len(newest_first) - MOST_LINES)]:
            self.remark(line.number, f"It is over the limit of {MOST_LINES} lines a week, so it was not taken.")
            self.make(Withdraw(line.number))

    def _without_repeats(self) -> tuple[list[Written], set[int]]:
        """A colleague's line, typed again under itself, is still one line. Returns the rows, and which were retyped."""
        meaning, issued = self.reader.meaning, self.issued.lines
        theirs = [line for line in issued if self.delegate and line.authors - {self.delegate}]
        if not theirs:
            return self.copy.tabs.lines, set()
        room, repeatable = Counter(meaning(line.typed) for line in issued), {meaning(line.typed) for line in theirs}
        rows: list[Written] = []
        retyped = set()
        for row in self.copy.tabs.lines:
            terms = meaning(row.typed)
            room[terms] -= 1
            is_first_extra = room[terms] == -1
            if is_first_extra and terms in repeatable:
                first = next(at for at, each in enumerate(rows) if meaning(each.typed) == terms)
                rows[first] = Written(rows[first].typed, rows[first].votes | row.votes)
                retyped.add(first)
            else:
                rows.append(row)
        return rows, retyped

    def _row(self, row: Written, pair: Pair | None, retyped: bool) -> int:
        """Returns the number of the row's line."""
        if pair and (pair.how == "same" or (pair.how == "mended" and self._mend(pair.line, row))):
            number = pair.line.number
            if retyped and self.delegate not in pair.line.authors and not self.book.numbered[number].withdrawn:
                self.make(Add(number, row.typed, self.authors))
            self._votes(number, row, pair.line.votes, [])
            return number
        twin = self._twin(row)
        if twin:
            self.unseen.remove(twin)
        number = twin.number if twin else self.book.next_number
        self.make(Add(number, row.typed, self.authors, pair.line.number if pair else None))
        self._votes(number, row, {}, [*self.gone, *([pair.line] if pair else [])])
        return number

    def _twin(self, row: Written) -> Line | None:
        """The same line, written by someone else since this workbook was issued."""
        twins = [line for line in self.unseen if self._say_the_same(line, row)]
        return min(twins, key=lambda line: plain_votes(line.votes) != plain_votes(row.votes), default=None)

    def _say_the_same(self, line: Line, row: Written) -> bool:
        return self.reader.meaning(line.typed) == self.reader.meaning(row.typed)

    def _mend(self, line: Line, row: Written) -> bool:
        """Mend a line, unless it has since been withdrawn or mended otherwise, or a colleague's number would change."""
        now, changed = self.book.numbered[line.number], line.typed.differs_in(row.typed)
        if self.delegate and now.authors and self.delegate not in now.authors and not changed.isdisjoint(NUMBERS):
            return False
        if now.withdrawn or self._twin(row) or (now.typed.differs_in(line.typed) and not self._say_the_same(now, row)):
            return False
        self.make(Mend(line.number, row.typed))
        return True

    def _votes(self, number: int, row: Written, before: dict[str, str], gone: list[Line]) -> None:
        """A vote beside a new line may just be left over from one of the lines that are `gone`."""
        to_ask = []
        for voter in balloted(self.copy.voters):
            text = row.votes.get(voter, "")
            if plain_vote(text) == plain_vote(before.get(voter)):
                continue
            left_over = [line for line in gone if plain_vote(text) == plain_vote(line.votes.get(voter))]
            if self.delegate and voter != self.copy.own_column:
                if not left_over and plain_vote(text) != plain_vote(self.book.numbered[number].votes.get(voter)):
                    self.remark(number, f"{voter}’s vote was changed in {self.whose}. Only their own counts there.")
                self.make(Vote(number, voter, text, counts=False))
            elif not self.delegate and any(self.copy.can_ask_again or voter in line.sent_votes for line in left_over):
                to_ask.append(voter)
                self.make(Vote(number, voter, text, counts=False))
            else:
                self.vote(number, voter, text)
        if to_ask:
            text = f"Its terms were changed in {self.whose}, so {' and '.join(to_ask)} must vote on it again."
            self.remark(number, text, until_passed=number)

    def _deleted(self, line: Line) -> None:
        self.take_back(line)
        if line.standing and OrderBook(self.log).numbered[line.number].withdrawn:  # a re-run may have changed its terms
            alike = (each for each in self.unseen if each.standing and each.typed.subject == line.typed.subject)
            if successor := next(alike, None):
                self.take_back(successor)

    def _coins(self) -> None:
        if (coins := self.copy.tabs.coins) is None:
            return
        seen = self.seen.parts
        parts = {(scene, part): typed for scene, row in coins.items() for part, typed in parts_of(row).items()}
        for key, typed in parts.items():
            if key not in seen or typed.differs_in(seen[key]):
                self.choose(*key, typed)
        for key in seen:
            if key in parts:
                continue
            # Clearing a cell takes back their own choice or the one that they saw, but not a colleague's newer one.
            scene, part = key
            now = self.book.parts.get(key)
            is_own = bool(self.delegate) and self.delegate in self.book.choices.get(key, ())
            is_as_seen = now is not None and not now.differs_in(seen[key])
            self.make(Coin(scene, None, counts=is_own or is_as_seen, part=part))

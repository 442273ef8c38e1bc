"""Making changes in someone's name, within what they may do."""

from dataclasses import dataclass

from processor.forms.sentences import sentence
from processor.forms.typed import SceneKey, Typed, describe, plain_vote
from processor.orderbook.book import Line, OrderBook
from processor.orderbook.changes import IN_WORDS, Change, Coin, Log, Remark, Update, Vote, Withdraw
from processor.rules.votes import balloted


@dataclass
class Sender:
    update: Update  # who sent it and when, with no changes yet
    shown: int  # how many of the week's updates they had been shown
    voters: tuple[str, ...]
    own_column: str | None = None  # of the delegate, if they vote
    name: str = ""  # the delegate's


class Speaker:
    def __init__(self, log: Log, sender: Sender) -> None:
        self.log, self.sender, self.book = log, sender, OrderBook(log)
        self.delegate, self.column = sender.update.delegate, sender.own_column
        self.authors = (self.delegate,) if self.delegate else ()
        self.has_vote = bool(balloted(sender.voters))
        self.speaks_alone = not self.has_vote  # and so may withdraw any line
        self.changes: list[Change] = []

    def make(self, change: Change) -> None:
        self.changes.append(change)
        self.book.apply(change, self.sender.update)

    def vote(self, number: int, voter: str, text: str) -> None:
        if self.book.numbered[number].withdrawn and plain_vote(text) == "yes":
            self.remark(number, f"It had been withdrawn or changed before {voter}’s Yes came.")
        later = [each for each in self.later() if isinstance(each, Vote) and each.counts]
        overtaken = any((each.number, each.voter) == (number, voter) for each in later)
        self.make(Vote(number, voter, text, sent=bool(self.delegate), counts=not overtaken))

    def choose(self, scene: SceneKey, part: str, typed: Typed) -> None:
        overtaken = any(isinstance(each, Coin) and each.counts and each.key == (scene, part) for each in self.later())
        self.make(Coin(scene, typed, not overtaken, part))

    def later(self) -> list[Change]:
        """Changes that were written after these, though they were taken in before them."""
        ours = self.sender.update
        others = (each for each in self.log[self.sender.shown :] if not ours.series or each.series != ours.series)
        return [change for each in others if is_later(each, ours) for change in each.changes]

    def take_back(self, line: Line) -> None:
        """Their own line is withdrawn. To anyone else's, this is their No."""
        number, column = line.number, self.column
        if self.delegate in line.authors:
            if column and column in self.book.numbered[number].votes:
                self.make(Vote(number, column, ""))
            self.make(Withdraw(number, self.delegate))
        elif not self.delegate or self.speaks_alone:
            self.make(Withdraw(number))
        elif not (column and line.typed.needs_vote):
            self.remark(number, f"{self.sender.name} took it out, but it is not theirs to withdraw or vote on.")
        elif plain_vote(line.votes.get(column)) != "no":
            self.vote(number, column, "No")

    def remark(self, number: int, text: str, until_passed: int = 0) -> None:
        worded = sentence if self.sender.update.channel in IN_WORDS else describe
        remark = Remark(f"{worded(self.book.numbered[number].typed.cells)}. {text}", until_passed=until_passed)
        if self.sender.update.series is None or not any(remark in update.changes for update in self.log):
            self.make(remark)


def is_later(one: Update, other: Update) -> bool:
    """Of two workbooks that arrived together, it is the one that was saved later."""
    if one.written == other.written and one.saved is not None and other.saved is not None:
        return one.saved > other.saved
    return one.written is not None and other.written is not None and one.written > other.written

"""One faction's people and logs, which a command adds to."""

from collections.abc import Container
from dataclasses import dataclass, field

from processor.campaign.records import Delegate, Envelope, FactionWeek, Key
from processor.forms.weekly_tabs import vote_header
from processor.orderbook.changes import Log
from processor.orderbook.verdicts import Voters
from processor.rules.names import fold


@dataclass
class Team:
    id: str
    delegates: dict[str, Delegate] = field(default_factory=dict)  # by id; former ones too
    books: dict[int, FactionWeek] = field(default_factory=dict)  # the recent weeks', and any opened before an undo
    told: dict[Key, Envelope] = field(default_factory=dict)  # its recent part of the outbox

    @property
    def present(self) -> list[Delegate]:
        return [delegate for delegate in self.delegates.values() if not delegate.left]

    def logs(self, first: int) -> list[Log]:
        return [book.log for number, book in self.books.items() if number >= first]

    def voters(self, book: FactionWeek, away: Container[str] = ()) -> Voters:
        staying = {vote_column(delegate, book.voters) for delegate in self.present if delegate.id not in away}
        left = frozenset(book.voters) - staying if self.delegates else frozenset()
        return Voters(book.voters, left, book.newcomers)


Teams = dict[str, Team]


def vote_column(delegate: Delegate, voters: tuple[str, ...]) -> str | None:
    """A week keeps the headers that it opened with, so a delegate is known by any name that they have had."""
    for name in reversed(delegate.names):
        for voter in voters:
            if fold(voter) == fold(vote_header(name)):
                return voter
    return None

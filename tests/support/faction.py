"""One faction's week with no files: its order book, and the workbooks that people hold."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import count

from processor.forms.lines import LineReader
from processor.forms.roster import Member
from processor.forms.terms import Directory
from processor.forms.typed import Typed
from processor.forms.weekly_tabs import WeeklyTabs, Written
from processor.orderbook.book import Line, OrderBook
from processor.orderbook.changes import Update
from processor.orderbook.copies import take_in
from processor.orderbook.edits import Copy
from processor.orderbook.standing import carry
from processor.orderbook.verdicts import Voters, judge
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Charter
from tests.support.game import STATS

CAST = Cast([Charter(name, name, STATS) for name in ("Ash", "Birch", "Cedar")])
MEMBERS = [Member(each.id, each.id, (each.id,), 1, Decimal(0)) for each in CAST.factions]
READER = LineReader(Directory(HouseRules(), CAST, MEMBERS), "Ash")
HOME, COPY = "home", "a copy"


@dataclass
class Workbook:
    holder: str  # a delegate, HOME or COPY
    shown: int
    rows: list[Written]
    coins: dict


class Faction:
    def __init__(self, delegates, voters=None):
        self.delegates, self.voters = delegates, tuple(delegates if voters is None else voters)
        self.log, self.clock = [], count(1)

    @property
    def book(self):
        return OrderBook(self.log)

    def judged(self, updates=None):
        return judge(OrderBook(self.log[:updates]), Voters(self.voters), READER, [], {})

    def carry(self, rows):
        origin = Update("standing", 0)
        wanted = [Line(0, Typed(row.typed.cells), origin, votes=row.votes) for row in rows]
        if changes := carry(self.log, wanted, READER):
            self.log.append(Update("standing", 0, changes))

    def issue(self, holder):
        book = self.book
        return Workbook(
            holder, len(self.log), [Written(line.typed, dict(line.votes)) for line in book.lines], book.coins
        )

    def save(self, workbook):
        """The workbook as it is now, ready to be taken in."""
        now, holder = next(self.clock), workbook.holder
        if holder in (HOME, COPY):
            channel, series = ("home", HOME) if holder == HOME else ("copy", None)
            update = Update(channel, now, written=now, series=series, file=f"file {now}", source=str(now))
        else:
            update = Update("workbook", now, [], holder, now, holder, f"file {now}", str(now))
        tabs = WeeklyTabs([Written(row.typed, dict(row.votes)) for row in workbook.rows], dict(workbook.coins))
        column = holder if holder in self.voters else None
        return Copy(
            update,
            workbook.shown,
            self.voters,
            column,
            holder,
            tabs=tabs,
            of_home=holder in (HOME, COPY),
            alone=len(self.delegates) < 2,
        )

    def take_in(self, copy, answer=None):
        if update := take_in(self.log, copy, READER, answer):
            self.log.append(update)
        return update

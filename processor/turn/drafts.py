"""One copy's tabs for a week, and merging the copies that delegates sent separately.

A copy that Bourse has written may be mailed out and come back with a new date. So a write stamps what the copy held,
with a round number. What is still as stamped is an echo, as old as its round. Anything else is newer than any echo.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from processor.campaign.records import Seat, Stray
from processor.rules.votes import balloted
from processor.sheets.contents import Cell, Contents, Tab, digest
from processor.sheets.lines import HEADER_ROW, describe, order_columns, orders_tab, weekly_rows, with_a_choice
from processor.sheets.marks import CHOICES, SCENE, key, mark, plain
from processor.sheets.stamp import Issue, Stamp
from processor.sheets.table import Row, Table
from processor.turn.copies import Copy
from processor.turn.standing import Carry

Which = tuple[tuple[str, ...], int]
Age = tuple[float, int]
_CELL = 8  # an echo starts with so many letters that say which cell it is of


def numbered(rows: list[Row]) -> dict[Which, Row]:
    """Rows by what they say and, for identical ones, by which of them each is."""
    count: Counter[tuple[str, ...]] = Counter()
    found = {}
    for row in rows:
        says = key(row.values)
        found[says, count[says]] = row
        count[says] += 1
    return found


def _vote_echo(which: Which, voter: str, row: Row) -> str:
    return digest([which, voter])[:_CELL] + plain(voter, row.values.get(voter))[:1]


def _coin_echo(row: Row) -> str:
    return digest(key(row.values, SCENE))[:_CELL] + digest(key(row.values, CHOICES))[:4]


def stamped(
    issue: Issue, orders: list[Row], scenes: list[Row], voters: tuple[str, ...], round: int, merged: bool
) -> Issue:
    votes = [_vote_echo(which, voter, row) for which, row in numbered(orders).items() for voter in voters if voters[1:]]
    lines, echoes = digest(mark(row.values) for row in orders), sorted(votes + list(map(_coin_echo, scenes)))
    return replace(issue, lines=lines, echoes=echoes, round=round, merged=merged)


@dataclass
class Draft:
    copy: Copy
    week: int
    issue: Issue
    orders: list[Row]  # with the seat's standing orders
    scenes: list[Row]
    coins: list[Row]  # the scenes in which a choice was made
    marks: list[str]  # of its orders as they stand in the copy

    @classmethod
    def of(cls, copy: Copy, week: int, seat: Seat) -> "Draft":
        orders, scenes = weekly_rows(copy.contents, week, seat.voters)
        issue, marks = copy.stamp.issue(week), [mark(row.values) for row in orders]
        carry = Carry(orders, issue.carried, seat)
        for row, values in carry.refills:
            row.values = values
        if carry.additions and (tab := copy.contents.tab(orders_tab(week))):
            table = Table(tab, order_columns(seat.voters))
            orders += [Row(table, row, values) for row, values in enumerate(carry.additions, max(tab.rows) + 1)]
        return cls(copy, week, issue, [row for row in orders if row.values], scenes, with_a_choice(scenes), marks)

    @classmethod
    def as_issued(cls, week: int, seat: Seat) -> "Draft":
        header: dict[int, Cell] = dict(enumerate(column.header for column in order_columns(seat.voters)))
        return cls.of(Copy("", Contents([Tab(orders_tab(week), {HEADER_ROW: header})]), Stamp(), ""), week, seat)

    @property
    def changed(self) -> bool:
        """Someone has written in its orders, even if only to take a line out again."""
        return self.issue.written_in or self.marks != self.issue.carried

    @property
    def has_news(self) -> bool:
        """It holds something that is no echo."""
        return self._has_new_orders() or any(self.chose(row) == self._age(True) for row in self.scenes)

    def dated(self, dates: Mapping[int, int]) -> int:
        """When its orders were written. `dates` has that for each round, since an echo's own file may be newer."""
        if self._has_new_orders():
            return self.copy.contents.modified_ns
        earlier = [date for round, date in dates.items() if round < self.issue.round]
        return dates.get(self.issue.round, max(earlier, default=0))

    def rank(self, dates: Mapping[int, int]) -> tuple[bool, bool, int, Age]:
        """The newest whose orders were changed comes first."""
        return self.changed, bool(self.coins) and not self.changed, self.dated(dates), self._age(self._has_new_orders())

    def voted(self, which: Which, row: Row, voter: str, at_issue: str) -> Age | None:
        return self._said(_vote_echo(which, voter, row), plain(voter, row.values.get(voter)) != at_issue)

    def chose(self, row: Row) -> Age | None:
        return self._said(_coin_echo(row), any(header in row.values for header in CHOICES))

    def _has_new_orders(self) -> bool:
        return digest(self.marks) != (self.issue.lines or digest(self.issue.carried))

    def _age(self, new: bool) -> Age:
        return math.inf if new else self.issue.round, self.copy.contents.modified_ns

    def _said(self, echo: str, filled_in: bool) -> Age | None:
        """How new a cell is, or None if it says nothing. A cell as issued speaks only if it takes something back."""
        if echo in self.issue.echoes:
            return self._age(False) if filled_in or self.issue.merged else None
        was_shown = any(each[:_CELL] == echo[:_CELL] for each in self.issue.echoes)
        return self._age(True) if filled_in or was_shown else None


def next_rounds(drafts: list[Draft], dates: Mapping[int, int]) -> dict[str, tuple[int, int]]:
    """A round to stamp each copy with, and its date, by fingerprint. The first gets the merged votes, so comes last."""
    news = [draft for draft in drafts[1:] if draft.has_news]
    if not news and not any(draft.has_news for draft in drafts[:1]):
        return {}
    rounds = count(max(draft.issue.round for draft in drafts) + 1)
    return {draft.copy.fingerprint: (next(rounds), draft.dated(dates)) for draft in (*news[::-1], drafts[0])}


def _twins(ours: dict[Which, Row], theirs: dict[Which, Row]) -> dict[Which, tuple[Which, Row]]:
    """Each of our lines in another copy. Identical lines pair by their place, unless they have only been reordered."""
    twins = {which: (which, theirs[which]) for which in ours if which in theirs}
    for says in {says for says, number in twins if number}:
        places = [which for which in twins if which[0] == says]
        mine, other = (sorted(places, key=lambda which: mark(rows[which].values)) for rows in (ours, theirs))
        if [mark(ours[which].values) for which in mine] == [mark(theirs[which].values) for which in other]:
            twins |= {one: (two, theirs[two]) for one, two in zip(mine, other, strict=True)}
    return twins


def merge_votes(drafts: list[Draft], issued: Draft, voters: tuple[str, ...]) -> list[Stray]:
    """Give the first draft each delegate's latest vote on its lines. Returns the lines that only the others have."""
    rows = [(draft, numbered(draft.orders)) for draft in drafts]
    ours, carried = rows[0][1], numbered(issued.orders)
    twins = [(draft, _twins(ours, theirs)) for draft, theirs in rows]
    for which, row in ours.items():
        for voter in balloted(voters):
            at_issue = plain(voter, carried[which].values.get(voter)) if which in carried else ""
            cast = [
                (age, twin[which][1].values.get(voter))
                for draft, twin in twins
                if which in twin and (age := draft.voted(*twin[which], voter, at_issue))
            ]
            if cast:
                latest = max(cast, key=lambda each: each[0])[1]
                row.values = {at: cell for at, cell in (row.values | {voter: latest}).items() if cell is not None}
    known = ours | carried
    lost = {which: row for _, theirs in rows for which, row in theirs.items() if which not in known}
    return [Stray(issued.week, "older copy", describe(row.values)) for row in lost.values()]


def merge_coins(drafts: list[Draft]) -> list[Stray]:
    """Give the first draft each merchant's latest choice in each scene, since delegates may each play their own."""
    choices = [(age, draft, row) for draft in drafts for row in draft.scenes if (age := draft.chose(row))]
    chosen: dict[tuple[str, ...], tuple[Draft, list[Row]]] = {}
    lost: dict[str, None] = {}
    for _, draft, row in sorted(choices, key=lambda each: each[0], reverse=True):
        source, rows = chosen.setdefault(key(row.values, SCENE), (draft, []))
        if source is draft:
            rows.append(row)
        elif with_a_choice([row]) and key(row.values, CHOICES) != key(rows[0].values, CHOICES):
            lost[describe(row.values)] = None
    drafts[0].coins = with_a_choice([row for _, rows in chosen.values() for row in rows])
    return [Stray(drafts[0].week, "older copy", text) for text in lost]

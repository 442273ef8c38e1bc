"""One copy's tabs for a week, and merging the copies that delegates sent separately."""

import math
from collections import Counter
from dataclasses import dataclass

from processor.campaign.records import Seat, Stray
from processor.sheets.contents import Cell, Contents, Tab, digest
from processor.sheets.lines import HEADER_ROW, describe, order_columns, orders_tab, weekly_rows
from processor.sheets.marks import CHOICES, SCENE, key, mark, plain
from processor.sheets.stamp import Stamp
from processor.sheets.table import Row, Table
from processor.turn.copies import Copy
from processor.turn.standing import Carry

Which = tuple[tuple[str, ...], int]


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
    return f"{digest([which, voter])[:8]}{plain(voter, row.values.get(voter))[:1]}"


def _coin_echo(row: Row) -> str:
    return digest(key(row.values, SCENE + CHOICES))[:8]


def echoes(orders: list[Row], coins: list[Row], voters: tuple[str, ...]) -> list[str]:
    """A short name for each vote and each choice of coin."""
    votes = [_vote_echo(which, voter, row) for which, row in numbered(orders).items() for voter in voters if voters[1:]]
    return sorted(votes + [_coin_echo(row) for row in coins])


@dataclass
class Draft:
    copy: Copy
    week: int
    orders: list[Row]  # with the seat's standing orders
    coins: list[Row]
    changed: bool  # its orders are not as they were issued
    marks: list[str]  # of its rows as they stand in the copy

    @classmethod
    def of(cls, copy: Copy, week: int, seat: Seat) -> "Draft":
        orders, coins = weekly_rows(copy.contents, week, seat.voters)
        issue, marks = copy.stamp.issue(week), [mark(row.values) for row in orders + coins]
        carry = Carry(orders, issue.carried, seat)
        draft = cls(copy, week, orders, coins, issue.written_in or marks[: len(orders)] != issue.carried, marks)
        for row, values in carry.refills:
            row.values = values
        if carry.additions and (tab := copy.contents.tab(orders_tab(week))):
            table = Table(tab, order_columns(seat.voters))
            orders += [Row(table, row, values) for row, values in enumerate(carry.additions, max(tab.rows) + 1)]
        draft.orders = [row for row in orders if row.values]
        return draft

    @classmethod
    def as_issued(cls, week: int, seat: Seat) -> "Draft":
        header: dict[int, Cell] = dict(enumerate(column.header for column in order_columns(seat.voters)))
        return cls.of(Copy("", Contents([Tab(orders_tab(week), {HEADER_ROW: header})]), Stamp(), ""), week, seat)

    def rank(self) -> tuple[bool, bool, int]:
        """The newest whose orders were changed comes first."""
        return self.changed, bool(self.coins) and not self.changed, self.copy.contents.modified_ns

    def age(self, echo: str) -> tuple[float, int]:
        """A vote or coin that was only repeated from a workbook that Bourse sent is as old as that workbook."""
        issue = self.copy.stamp.issue(self.week)
        return issue.round if echo in issue.echoes else math.inf, self.copy.contents.modified_ns


def merge_votes(drafts: list[Draft], issued: Draft, voters: tuple[str, ...]) -> list[Stray]:
    """Give the first draft each delegate's latest vote on its lines. Returns the lines that only the others have."""
    rows = [(draft, numbered(draft.orders)) for draft in drafts]
    ours, carried = rows[0][1], numbered(issued.orders)
    for which, row in ours.items():
        for voter in voters if len(voters) > 1 else ():
            at_issue = plain(voter, carried[which].values.get(voter)) if which in carried else ""
            cast = [
                (draft.age(echo), vote)
                for draft, theirs in rows
                if which in theirs
                for echo, vote in [(_vote_echo(which, voter, theirs[which]), theirs[which].values.get(voter))]
                if plain(voter, vote) != at_issue or _was_shown(draft, echo)
            ]
            if cast:
                latest = max(cast, key=lambda each: each[0])[1]
                row.values = {at: cell for at, cell in (row.values | {voter: latest}).items() if cell is not None}
    lost = {which: row for _, theirs in rows for which, row in theirs.items() if which not in ours | carried}
    return [Stray(issued.week, "older copy", describe(row.values)) for row in lost.values()]


def _was_shown(draft: Draft, echo: str) -> bool:
    """If Bourse has seen this cell, then even going back to how it was issued is a vote."""
    return any(each[:8] == echo[:8] for each in draft.copy.stamp.issue(draft.week).echoes)


def merge_coins(drafts: list[Draft]) -> list[Stray]:
    """Give the first draft each merchant's latest choice in each scene, since delegates may each play their own."""
    choices = [(draft.age(_coin_echo(row)), draft, row) for draft in drafts for row in draft.coins]
    chosen: dict[tuple[str, ...], tuple[Draft, list[Row]]] = {}
    lost: dict[str, None] = {}
    for _, draft, row in sorted(choices, key=lambda each: each[0], reverse=True):
        source, rows = chosen.setdefault(key(row.values, SCENE), (draft, []))
        if source is draft:
            rows.append(row)
        elif key(row.values, CHOICES) != key(rows[0].values, CHOICES):
            lost[describe(row.values)] = None
    drafts[0].coins = [row for _, rows in chosen.values() for row in rows]
    return [Stray(drafts[0].week, "older copy", text) for text in lost]

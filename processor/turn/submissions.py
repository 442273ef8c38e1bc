"""From all the copies of a faction's workbook to the one set of lines that counts."""

from collections import Counter
from contextlib import suppress

from msgspec import Struct

from processor.campaign.records import Stray, Submission
from processor.problems import Problem, Refusal
from processor.rules.inputs import Order, Pick
from processor.sheets import lines
from processor.sheets.book import BookError
from processor.sheets.contents import Contents, Tab
from processor.sheets.lines import CHOICES, SCENE, describe, key, mark, plain
from processor.sheets.stamp import Stamp
from processor.sheets.table import Row
from processor.turn.copies import Copy
from processor.turn.late import find_late_edits
from processor.turn.sitting import Sitting


class Reading(Struct):
    submission: Submission
    orders: list[Order]
    picks: list[Pick]
    chosen: Copy | None  # the copy that gave the lines
    warnings: list[Problem]


class _Draft(Struct):
    """One copy's tabs for the open week."""

    copy: Copy
    orders: list[Row]
    coins: list[Row]
    changed: bool  # its orders are not as they were issued

    def rank(self) -> tuple[bool, bool, bool, int]:
        """The newest changed copy comes first. Of unchanged ones, a returned copy may hold new tabs of their own."""
        return (
            self.changed,
            bool(self.coins) and not self.changed,
            self.copy.returned and not self.changed,
            self.copy.contents.modified_ns,
        )


def read_submission(sitting: Sitting, id: str, copies: list[Copy], skipped: bool = False) -> Reading:
    """With no copy of this week, or if the faction is skipped, its carried lines still run."""
    week, voters = sitting.week, sitting.voters(sitting.week, id)
    drafts = [
        _draft(copy, week, voters) for copy in copies if not skipped and copy.contents.tab(lines.orders_tab(week))
    ]
    drafts.sort(key=_Draft.rank, reverse=True)
    issued = _as_issued(sitting, id)
    best, older = (drafts[0], drafts[1:]) if drafts else (issued, [])
    sent = Submission(skipped=skipped, fresh=best.changed or bool(best.coins))
    seen = Counter[str]()
    for draft in (best, *older):
        seen |= Counter(mark(row.values) for row in draft.orders + draft.coins)
    if older:
        sent.strays += _merge_orders(best, [draft for draft in older if draft.changed], issued, voters, week)
        sent.strays += _merge_coins(best, older, week)
    reading = Reading(sent, [], [], best.copy if drafts else None, _stale(sitting, copies, drafts, skipped))
    _read_lines(sitting, id, best, issued, reading)
    sent.seen[week] = sorted((seen | Counter(line.mark for line in sent.lines + sent.coins)).elements())
    find_late_edits(sitting, id, [] if skipped else copies, sent)
    sent.home = next((copy.fingerprint for copy in copies if copy.home), "")
    sent.copies = [draft.copy.fingerprint for draft in drafts]
    kept = {draft.copy.label for draft in drafts if _typed_ahead(sitting, id, draft.copy)}
    sent.returned = {
        each.label: each.fingerprint for each in copies if each.returned and not skipped and each.label not in kept
    }
    return reading


def _draft(copy: Copy, week: int, voters: tuple[str, ...]) -> _Draft:
    try:
        orders, coins = lines.weekly_rows(copy.contents, week, voters)
    except BookError as error:
        raise Refusal("A workbook cannot be read.", [error.problem(copy.label)]) from None
    return _Draft(copy, orders, coins, [mark(row.values) for row in orders] != copy.stamp.carried(week))


def _as_issued(sitting: Sitting, id: str) -> _Draft:
    seat = sitting.seats[sitting.week][id]
    places = {column.header: at for at, column in enumerate(lines.order_columns(seat.voters))}
    rows = [dict(zip(places, places, strict=True)), *seat.carried]
    tab = Tab(lines.orders_tab(sitting.week))
    for index, row in enumerate(rows, start=lines.HEADER_ROW):
        tab.rows[index] = {places[header]: text for header, text in row.items() if header in places}
    draft = _draft(Copy("", Contents([tab]), Stamp(), ""), sitting.week, seat.voters)
    draft.changed = False
    return draft


def _numbered(rows: list[Row]) -> dict[tuple[tuple[str, ...], int], Row]:
    """Rows by what they say and, for identical ones, by which of them each is."""
    count: Counter[tuple[str, ...]] = Counter()
    numbered = {}
    for row in rows:
        says = key(row.values)
        numbered[says, count[says]] = row
        count[says] += 1
    return numbered


def _merge_orders(best: _Draft, older: list[_Draft], issued: _Draft, voters: tuple[str, ...], week: int) -> list[Stray]:
    """Each delegate's vote on a line is the newest one that differs from how the line was issued."""
    ours, carried, others = (
        _numbered(best.orders),
        _numbered(issued.orders),
        [_numbered(draft.orders) for draft in older],
    )
    for which, row in ours.items():
        for voter in voters if len(voters) > 1 else ():
            at_issue = plain(voter, carried[which].values.get(voter)) if which in carried else ""
            votes = [rows[which].values.get(voter) for rows in (ours, *others) if which in rows]
            if cast := [vote for vote in votes if plain(voter, vote) != at_issue]:
                row.values.pop(voter, None)
                row.values.update({} if cast[0] is None else {voter: cast[0]})
    lost = {which: row for rows in others for which, row in rows.items() if which not in ours and which not in carried}
    return [Stray(week, "older copy", describe(row.values)) for row in lost.values()]


def _merge_coins(best: _Draft, older: list[_Draft], week: int) -> list[Stray]:
    """Each merchant's choice in a scene is the newest that was made, since delegates may each play their own."""
    drafts = sorted((best, *older), key=lambda draft: -draft.copy.contents.modified_ns)
    chosen: dict[tuple[str, ...], tuple[_Draft, list[Row]]] = {}
    lost: dict[str, None] = {}
    for draft in drafts:
        for row in draft.coins:
            source, rows = chosen.setdefault(key(row.values, SCENE), (draft, []))
            if source is draft:
                rows.append(row)
            elif key(row.values, CHOICES) != key(rows[0].values, CHOICES):
                lost[describe(row.values)] = None
    best.coins = [row for _, rows in chosen.values() for row in rows]
    return [Stray(week, "older copy", text) for text in lost]


def _read_lines(sitting: Sitting, id: str, draft: _Draft, issued: _Draft, reading: Reading) -> None:
    carried, voters = _numbered(issued.orders), sitting.voters(sitting.week, id)
    for place, (which, row) in enumerate(_numbered(draft.orders).items()):
        line, order = lines.read_order(row, place, id, voters, sitting.directory)
        line.carried = which in carried
        reading.submission.lines.append(line)
        reading.orders += [order] if order else []
    for row in draft.coins:
        line, pick = lines.read_pick(row, sitting.outlook.briefs.get(id, []), reading.picks)
        reading.submission.coins.append(line)
        reading.picks += [pick] if pick else []


def _stale(sitting: Sitting, copies: list[Copy], drafts: list[_Draft], skipped: bool) -> list[Problem]:
    current = {draft.copy.label for draft in drafts}
    return [
        Problem(
            f"this is a stale copy, from week {max(copy.stamp.weeks)}. It has no orders for week {sitting.week}.",
            copy.label,
        )
        for copy in copies
        if copy.label not in current and copy.stamp.weeks and not skipped
    ]


def _typed_ahead(sitting: Sitting, id: str, copy: Copy) -> bool:
    """After an undo, a returned copy may hold the following week's orders too."""
    with suppress(Refusal):
        later = [_draft(copy, week, sitting.voters(week, id)) for week in copy.stamp.weeks if week > sitting.week]
        return any(draft.changed or draft.coins for draft in later)
    return True

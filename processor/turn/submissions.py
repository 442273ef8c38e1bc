"""From all the copies of a faction's workbook to the one set of lines that counts."""

from collections import Counter

from msgspec import Struct

from processor.campaign.records import Seat, Submission
from processor.problems import Problem, Refusal
from processor.rules.inputs import Order, Pick
from processor.sheets import lines
from processor.sheets.book import BookError
from processor.sheets.marks import mark
from processor.turn.copies import Copy
from processor.turn.drafts import Draft, merge_coins, merge_votes, next_rounds, numbered
from processor.turn.late import find_late_edits
from processor.turn.sitting import Sitting


class Reading(Struct):
    submission: Submission
    orders: list[Order]
    picks: list[Pick]
    current: list[Copy]  # those with this week's tabs; the first gave the lines
    rounds: dict[str, tuple[int, int]]  # what a check would stamp them with
    warnings: list[Problem]


def read_submission(sitting: Sitting, id: str, copies: list[Copy], skipped: bool = False) -> Reading:
    """With no copy of this week, or if the faction is skipped, its carried lines still run."""
    week, seat, read = sitting.week, sitting.seats[sitting.week][id], [] if skipped else copies
    drafts = [_draft(copy, week, seat) for copy in read if copy.contents.tab(lines.orders_tab(week))]
    dates = sitting.dates.get(id, {})
    drafts.sort(key=lambda draft: draft.rank(dates), reverse=True)
    issued = Draft.as_issued(week, seat)
    best, current = drafts[0] if drafts else issued, [draft.copy for draft in drafts]
    sent = Submission(skipped=skipped)
    sent.round = max([0, *dates, *(draft.issue.round for draft in drafts)])
    rounds = next_rounds(drafts, dates)
    seen = Counter[str]()
    for draft in drafts:
        seen |= Counter(draft.marks + [mark(row.values) for row in draft.coins])
    if len(drafts) > 1:
        sent.strays = merge_votes(drafts, issued, seat.voters) + merge_coins(drafts)
    sent.fresh = best.changed or bool(best.coins)
    reading = Reading(
        sent,
        [],
        [],
        current,
        rounds,
        _stale(week, [copy for copy in read if all(copy is not each for each in current)]),
    )
    _read_lines(sitting, id, best, issued, reading)
    sent.seen[week] = sorted((seen | Counter(line.mark for line in sent.lines + sent.coins)).elements())
    find_late_edits(sitting, id, read, sent)
    sent.home = next((copy.fingerprint for copy in copies if copy.home), "")
    sent.copies = [copy.fingerprint for copy in current]
    sent.returned = {
        copy.label: copy.fingerprint for copy in read if copy.returned and not _typed_ahead(sitting, id, copy)
    }
    return reading


def _draft(copy: Copy, week: int, seat: Seat) -> Draft:
    try:
        return Draft.of(copy, week, seat)
    except BookError as error:
        raise Refusal("A workbook cannot be read.", [error.problem(copy.label)]) from None


def _read_lines(sitting: Sitting, id: str, draft: Draft, issued: Draft, reading: Reading) -> None:
    carried, voters = numbered(issued.orders), sitting.voters(sitting.week, id)
    for place, (which, row) in enumerate(numbered(draft.orders).items()):
        line, order = lines.read_order(row, place, id, voters, sitting.directory)
        line.carried = which in carried
        reading.submission.lines.append(line)
        reading.orders += [order] if order else []
    for row in draft.coins:
        line, pick = lines.read_pick(row, sitting.outlook.briefs.get(id, []), reading.picks)
        reading.submission.coins.append(line)
        reading.picks += [pick] if pick else []


def _stale(week: int, copies: list[Copy]) -> list[Problem]:
    text = "this is a stale copy, from week {}. It has no orders for week {}."
    return [Problem(text.format(max(copy.stamp.weeks), week), copy.label) for copy in copies if copy.stamp.weeks]


def _typed_ahead(sitting: Sitting, id: str, copy: Copy) -> bool:
    """After an undo, a returned copy may hold the following week's orders too, and then stays in the inbox."""
    later = [(week, sitting.seats.get(week, {}).get(id)) for week in copy.stamp.weeks if week > sitting.week]
    try:
        return any(
            draft.changed or draft.coins for draft in (Draft.of(copy, week, seat) for week, seat in later if seat)
        )
    except BookError:
        return True

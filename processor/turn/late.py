"""Edits to a closed week's tabs, made after its orders were read."""

from collections import Counter

from processor.campaign.records import Stray, Submission
from processor.sheets.book import BookError
from processor.sheets.lines import describe, key, mark, orders_tab, weekly_rows
from processor.sheets.table import Row
from processor.turn.copies import Copy
from processor.turn.sitting import WEEKS_KEPT, Sitting


def unseen(rows: list[Row], seen: Counter[str]) -> list[Row]:
    """Rows whose marks are not among those seen, counting identical rows one by one."""
    left, late = seen.copy(), []
    for row in rows:
        left[said := mark(row.values)] -= 1
        if left[said] < 0:
            late.append(row)
    return late


def find_late_edits(sitting: Sitting, id: str, copies: list[Copy], sent: Submission) -> None:
    """Each late line is added to the strays in one week only, and is then remembered as told."""
    if not (before := sitting.submitted(id)):
        return
    for week, marks in sorted(before.seen.items()):
        seen, told = Counter(marks), Counter(before.told.get(week, ()))
        for copy in copies:
            try:
                orders, coins = weekly_rows(copy.contents, week, sitting.voters(week, id))
            except BookError:
                continue
            late = unseen(orders + coins, seen + told)
            told.update(mark(row.values) for row in late)
            sent.strays += [Stray(week, "late", describe(row.values)) for row in late]
            if not late and week == sitting.week - 1 and _shows_what_ran(copy, before, week):
                gone = Counter(key(line.cells) for line in before.lines) - Counter(key(row.values) for row in orders)
                ran = [line for line in before.lines if line.verdict == "ready" and key(line.cells) in gone]
                sent.strays += [Stray(week, "removed", describe(line.cells)) for line in ran]
        if week > sitting.week - WEEKS_KEPT:
            sent.seen[week], sent.told[week] = marks, sorted(told.elements())


def _shows_what_ran(copy: Copy, before: Submission, week: int) -> bool:
    """Only a workbook that was written back is sure to have held every line that ran."""
    written_back = copy.home and week + 1 in copy.stamp.weeks and not before.skipped
    return written_back and copy.contents.tab(orders_tab(week)) is not None

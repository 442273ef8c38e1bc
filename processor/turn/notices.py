"""What `check --notify` has to tell a faction that it has not been told yet."""

from datetime import date

from msgspec import Struct

from processor.problems import Problem
from processor.reports.shapes import Told
from processor.rules.merchants.briefs import Brief
from processor.sheets.contents import digest
from processor.sheets.lines import describe
from processor.turn.collect import Collection, posting
from processor.turn.late import explain
from processor.turn.open_tabs import Review


class Notice(Struct):
    notes: list[str] = []  # by which each part is remembered as told
    received: list[str] = []
    problems: list[str] = []
    post: list[Told] = []
    scenes: list[Brief] = []
    reminder: bool = False
    standing: list[str] = []


def line_remarks(review: Review) -> list[tuple[bool, str]]:
    """Each line that has something to be said about it, and whether that is a mistake."""
    sent = review.sent
    doubts = [review.doubts.get(place, []) for place in range(len(sent.lines))] + [[]] * len(sent.coins)
    return [
        (line.verdict == "mistake", f"{describe(line.cells)}. {' '.join(line.remarks + more)}")
        for line, more in zip(sent.lines + sent.coins, doubts, strict=True)
        if line.remarks or more
    ]


def notice_for(collection: Collection, id: str, review: Review, told: set[tuple[str, str]]) -> Notice | None:
    """A reminder counts as new once a day."""
    sitting, notice, reading = collection.sitting, Notice(), collection.readings.get(id)

    def new(note: str) -> bool:
        if fresh := (id, f"told {note}") not in told:
            notice.notes.append(f"told {note}")
        return fresh

    faults = collection.found.faults.get(id, []) + (reading.warnings if reading else [])
    problems = [f"Your workbook: {Problem(each.text, '', each.tab, each.cell)}" for each in faults]
    problems += [text for _, text in line_remarks(review)]
    problems += [explain(sitting, each) for each in review.sent.strays]
    notice.post = [each for each in review.post if new(digest([each.event]))]
    news = [text for text in problems if new(digest([text]))]
    if reading:
        sent = reading.submission
        notice.scenes = [brief for brief in sitting.outlook.briefs.get(id, ()) if new(posting(brief))]
        if any(copy.returned for copy in reading.current) and sent.fresh and new(digest(sent.seen[sitting.week])):
            notice.received = [describe(line.cells) for line in sent.lines + sent.coins] or ["No lines."]
        if not sent.fresh and not any(order.kind == "Pass" for order in reading.orders):
            notice.reminder = new(f"reminder {date.today()}")
            notice.standing = [describe(line.cells) for line in sent.lines]
    notice.problems = problems if news or notice.received else []
    return notice if notice.notes else None

"""What `check --notify` has to tell a faction that it has not been told yet."""

from collections.abc import Mapping

from msgspec import Struct, json

from processor.deliver.history import done_in_their_name
from processor.forms.typed import describe
from processor.intake.senders import Trouble
from processor.open_week import OpenWeek, scene_note
from processor.orderbook.history import has_written
from processor.orderbook.verdicts import Judged
from processor.reports.shapes import Told
from processor.rules.merchants.briefs import Brief
from processor.workbooks.contents import digest


class Notice(Struct):
    notes: list[str] = []  # by which each part is remembered as told
    received: list[str] = []
    problems: list[str] = []
    post: list[Told] = []
    scenes: list[Brief] = []
    reminder: bool = False
    standing: list[str] = []
    in_their_name: dict[str, list[str]] = {}  # by delegate

    @property
    def for_everyone(self) -> bool:
        return bool(self.received or self.problems or self.post or self.scenes or self.reminder)


def line_remarks(judged: Judged, doubts: Mapping[int, list[str]]) -> list[tuple[bool, str]]:
    """Each line that has something to be said about it, and whether that is a mistake."""
    said = [(line, line.remarks + doubts.get(line.number, [])) for line in judged.lines + judged.coins]
    return [(line.verdict == "mistake", f"{describe(line.cells)}. {' '.join(texts)}") for line, texts in said if texts]


def trouble_note(trouble: Trouble) -> str:
    return f"told {digest([trouble.arrival.fingerprint, trouble.problem.text])}"


def notice_for(
    week: OpenWeek,
    id: str,
    judged: Judged,
    remarks: list[str],
    troubles: list[Trouble],
    post: list[Told],
    told: set[tuple[str, str]],
) -> Notice | None:
    """A reminder counts as new once a day."""
    notice, log = Notice(), week.books[id][week.number].log

    def new(note: str) -> bool:
        if fresh := (id, note) not in told:
            notice.notes.append(note)
        return fresh

    news = [each for each in troubles if new(trouble_note(each))] + [
        each for each in remarks if new(f"told {digest([each])}")
    ]
    notice.post = [each for each in post if new(f"told {digest([json.encode(each.event)])}")]
    notice.scenes = [brief for brief in week.briefs(id) if new(f"told {scene_note(brief)}")]
    returned = [update for update in log if update.channel in ("workbook", "copy") and update.series]
    if [update for update in returned if new(f"told {update.source}")]:
        notice.received = [f"Line {line.number}: {describe(line.cells)}" for line in judged.lines]
        notice.received += [describe(coin.cells) for coin in judged.coins]
        notice.received = notice.received or ["No lines."]
    if not (has_written(log) or troubles or any(order.kind == "Pass" for order in judged.orders)):
        notice.reminder = new(f"told reminder {week.now.date()}")
        notice.standing = [describe(line.cells) for line in judged.lines]
    if news or notice.received:
        notice.problems = [trouble.as_told() for trouble in troubles] + remarks
    for delegate in week.present(id):
        done = enumerate(done_in_their_name(week, delegate, week.number))
        notice.in_their_name[delegate.id] = [
            text for at, text in done if new(f"told {digest([delegate.id, at, text])}")
        ]
    return notice if notice.notes else None

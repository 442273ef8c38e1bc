"""What `check --notify` has to tell a faction that it has not been told yet."""

from collections.abc import Callable, Mapping

from msgspec import Struct, json

from processor.campaign.records import Delegate
from processor.campaign.store import Store
from processor.deliver.agenda import wants_vote
from processor.deliver.faction_workbook import Advice
from processor.deliver.history import done_in_their_name
from processor.deliver.receipts import Receipt, past_of, receipt, sentences_for
from processor.forms.typed import describe
from processor.intake.senders import Trouble
from processor.open_week import OpenWeek, scene_note
from processor.orderbook.changes import IN_WORDS
from processor.orderbook.history import has_written, remarks
from processor.orderbook.verdicts import Judged, Verdict
from processor.reports.shapes import Account, Told
from processor.rules.merchants.briefs import Brief
from processor.workbooks.contents import digest

MOST_A_DAY = 20  # notices to one delegate, so that two robots cannot answer each other for ever


class Personal(Struct):
    """What one delegate alone has to be told."""

    in_their_name: list[str] = []
    votes_wanted: list[int] = []
    receipts: list[Receipt] = []
    sentences: list[tuple[str, str]] = []  # if they asked for help
    past: list[tuple[int, Account]] | None = None  # if they asked for the history


class Notice(Struct):
    notes: list[str] = []  # by which each part is remembered as told
    received: list[str] = []
    problems: list[str] = []
    post: list[Told] = []
    scenes: list[Brief] = []
    reminder: bool = False
    standing: list[str] = []
    readers: dict[str, Personal] = {}  # the delegates who are to get it, by id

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
    store: Store,
    week: OpenWeek,
    id: str,
    judged: Judged,
    advice: Advice,
    notes: list[str],
    troubles: list[Trouble],
    told: set[str],
) -> Notice | None:
    """`notes` are on what was sent and had no effect. A reminder counts as new once a day."""
    notice, log = Notice(), week.books[id][week.number].log

    def new(note: str) -> bool:
        if fresh := note not in told:
            notice.notes.append(note)
        return fresh

    in_receipts = remarks([update for update in log if update.channel in IN_WORDS])
    settled = Judged([line for line in judged.lines if not _awaits_votes(week, id, line)], judged.coins)
    said = [text for _, text in line_remarks(settled, advice.doubts)] + [
        each for each in notes if each not in in_receipts
    ]
    news = [each for each in troubles if new(trouble_note(each))] + [
        each for each in said if new(f"told {digest([each])}")
    ]
    notice.post = [each for each in advice.post if new(f"told {digest([json.encode(each.event)])}")]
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
        notice.problems = [trouble.as_told() for trouble in troubles] + said
    for delegate in week.present(id):
        today = f"mailed {digest([delegate.id])} {week.now.date()}"
        if (count := sum(note.startswith(today) for note in told)) < MOST_A_DAY:
            own = _personal(store, week, delegate, judged, new)
            if notice.for_everyone or own != Personal():
                notice.readers[delegate.id] = own
                new(f"{today} {count}")
    return notice if notice.notes else None


def _awaits_votes(week: OpenWeek, id: str, line: Verdict) -> bool:
    return line.verdict == "outvoted" and any(wants_vote(week, each, line) for each in week.present(id))


def _personal(store: Store, week: OpenWeek, delegate: Delegate, judged: Judged, new: Callable[[str], bool]) -> Personal:
    def is_new(*what: object) -> bool:
        return new(f"told {digest([delegate.id, *what])}")

    done = enumerate(done_in_their_name(week, delegate, week.number))
    unvoted = (line for line in judged.lines if wants_vote(week, delegate, line) and not line.carried)
    log = week.books[delegate.faction][week.number].log
    replies = [at for at, update in enumerate(log) if update.delegate == delegate.id and update.channel in IN_WORDS]
    own = Personal(
        in_their_name=[text for at, text in done if is_new(at, text)],
        votes_wanted=[line.number for line in unvoted if is_new(line.number, describe(line.cells))],
        receipts=[receipt(log, at) for at in replies if is_new("receipt", at)],
    )
    asked = {word for each in own.receipts for word in each.asked}
    own.sentences = sentences_for(week, delegate.faction) if "help" in asked else []
    own.past = past_of(store, week, delegate.faction) if "history" in asked else None
    return own

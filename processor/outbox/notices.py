"""What `check --notify` has to tell a faction that it has not been told yet."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct, json

from processor.campaign.open_week import OpenWeek, scene_note
from processor.campaign.records import Delegate
from processor.campaign.store import Store
from processor.forms.grid.contents import digest
from processor.forms.typed import describe
from processor.intake.senders import Trouble
from processor.orderbook.changes import IN_WORDS
from processor.orderbook.history import remarks
from processor.orderbook.verdicts import Judged, Verdict
from processor.outbox.agenda import wants_vote
from processor.outbox.receipts import Receipt, past_of, receipt, sentences_for
from processor.outbox.reminders import Remind, reminder_occasion, wanted_from, wants_orders
from processor.outbox.workbooks.faction_workbook import Advice
from processor.outbox.workbooks.history import done_in_their_name
from processor.reports.shapes import Account, Told
from processor.rules.inputs import Entry
from processor.rules.merchants.briefs import Brief

MOST_A_DAY = 20  # notices to one delegate, so that two robots cannot answer each other for ever


class Findings(NamedTuple):
    """What a check has for one faction, whether or not it has been told before."""

    judged: Judged
    advice: Advice
    notes: list[str]  # on what was sent and had no effect
    troubles: list[Trouble]
    entries: Mapping[str, Entry]  # the GM's for now, by their marks


class Personal(Struct):
    """What one delegate alone has to be told."""

    in_their_name: list[str] = []
    votes_wanted: list[int] = []
    reminder: bool = False
    receipts: list[Receipt] = []
    sentences: list[tuple[str, str]] = []  # if they asked for help
    past: list[tuple[int, Account]] | None = None  # if they asked for the history


class Notice(Struct):
    notes: list[str] = []  # by which each part is remembered as told
    received: list[str] = []
    problems: list[str] = []
    post: list[Told] = []
    scenes: list[Brief] = []
    undone: bool = False
    moved: bool = False  # the deadline
    bids: bool = False  # a rival has a new one
    from_the_gm: list[str] = []
    reminder: bool = False  # that the faction has sent nothing
    standing: list[str] = []
    readers: dict[str, Personal] = {}  # the delegates who are to get it, by id

    @property
    def has_bulletin(self) -> bool:
        return bool(self.undone or self.moved or self.from_the_gm)

    @property
    def cannot_wait(self) -> bool:
        return self.has_bulletin or self.bids

    @property
    def for_everyone(self) -> bool:
        return bool(self.received or self.problems or self.post or self.scenes or self.reminder)


def line_remarks(judged: Judged, doubts: Mapping[int, list[str]]) -> list[tuple[bool, str]]:
    """Each line that has something to be said about it, and whether that is a mistake."""
    said = [(line, line.remarks + doubts.get(line.number, [])) for line in judged.lines + judged.coins]
    return [(line.verdict == "mistake", f"{describe(line.cells)}. {' '.join(texts)}") for line, texts in said if texts]


def trouble_note(trouble: Trouble) -> str:
    return f"told {digest([trouble.arrival.fingerprint, trouble.problem.text])}"


def spoken_note(mark: str) -> str:
    return f"told entry {mark}"


def bids_note(bids: list[Told]) -> str:
    return f"told bids {digest(told.text for told in bids)}"


def notice_for(store: Store, week: OpenWeek, id: str, found: Findings, told: set[str], remind: Remind) -> Notice | None:
    notice, log = Notice(), week.books[id][week.number].log
    judged, advice, notes, troubles, entries = found

    def new(note: str) -> bool:
        """Whether this is yet to be told. If so it joins the notice's notes, so no call may be skipped."""
        if note in told:
            return False
        notice.notes.append(note)
        return True

    in_receipts = remarks([update for update in log if update.channel in IN_WORDS])
    settled = Judged([line for line in judged.lines if not _awaits_votes(week, id, line)], judged.coins)
    said = [text for _, text in line_remarks(settled, advice.doubts)]
    said += [each for each in notes if each not in in_receipts]
    new_troubles = [each for each in troubles if new(trouble_note(each))]
    newly_said = [each for each in said if new(f"told {digest([each])}")]
    notice.post = [each for each in advice.post if new(f"told {digest([json.encode(each.event)])}")]
    notice.scenes = [brief for brief in week.briefs(id) if new(f"told {scene_note(brief)}")]
    returned = [update for update in log if update.channel in ("workbook", "copy") and update.series]
    newly_returned = [update for update in returned if new(f"told {update.source}")]
    if newly_returned:
        notice.received = [f"Line {line.number}: {describe(line.cells)}" for line in judged.lines]
        notice.received += [describe(coin.cells) for coin in judged.coins]
        notice.received = notice.received or ["No lines."]
    deadline, bids = week.deadline, week.rivals_bids(id)
    notice.undone = bool(deadline.undone and new(f"told undone {deadline.undone}"))
    notice.moved = bool(deadline.moves and deadline.shown and new(f"told deadline {deadline.moves}"))
    notice.bids = bool(bids and new(bids_note(bids)))
    notice.from_the_gm = [
        f"{entry.note} {entry.reason}".strip()
        for mark, entry in entries.items()
        if entry.faction in ("", id) and new(spoken_note(mark))
    ]
    occasion = None if troubles else reminder_occasion(week, id, judged, remind)
    notice.standing = [describe(line.cells) for line in judged.lines if line.carried]
    if new_troubles or newly_said or notice.received:
        notice.problems = [trouble.as_told() for trouble in troubles] + said
    for delegate in week.present(id):
        today = f"mailed {digest([delegate.id])} {week.now.date()}"
        count = sum(note.startswith(today) for note in told)
        own = _personal(store, week, delegate, judged, new) if count < MOST_A_DAY else Personal()
        if occasion and wanted_from(week, delegate, judged):
            own.reminder = new(f"told reminder {digest([delegate.id])} {occasion}")
        if own != Personal() or notice.cannot_wait or (notice.for_everyone and count < MOST_A_DAY):
            notice.readers[delegate.id] = own
            new(f"{today} {count}")
    notice.reminder = wants_orders(week, id, judged) and any(own.reminder for own in notice.readers.values())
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

"""What a delegate is told in answer to their own words."""

import re

from msgspec import Struct

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.forms.schema import COMMANDS, ENTRIES, ORDERS
from processor.forms.sentences import example, gms_example, sentence
from processor.orderbook.changes import Confirmed, Discarded, Held, Log, Remark, Request, Said
from processor.orderbook.history import remarks, steps
from processor.reports.shapes import Account
from processor.reports.views import WeekViews

_ASKED_FOR = ("status", "help", "rules", "history", "workbook")


class Receipt(Struct):
    understood: list[tuple[int | None, str]]  # each with its line's number
    not_understood: list[str]
    for_the_gm: list[str]
    asked: list[str]  # for status, help, history or a workbook
    said: list[str]  # ready, not ready, away or back
    questions: list[str]  # the sentences that it is taken to mean
    held: bool
    sender: str  # the other address that it came from, if it is held for that
    confirmed: bool
    discarded: list[str]  # for each, the sentence that had been asked about, or blank for a mail
    wants_correction: bool
    entered: bool  # the GM typed it for them


def receipt(log: Log, at: int) -> Receipt:
    update, refused = log[at], remarks([log[at]])
    made = [step for step in steps(log[: at + 1], sentence) if step.update is update and step.text not in refused]
    # A line carries its author's Yes, which goes without saying.
    written = {step.number for step in made if not step.voter}
    held = [change for change in update.changes if isinstance(change, Held)]
    requests = [change.word for change in update.changes if isinstance(change, Request)]
    questions = {
        each.id: each.lines[0] for it in log[:at] for each in it.changes if isinstance(each, Held) and each.asked
    }
    return Receipt(
        understood=[(step.number, step.text) for step in made if not (step.voter and step.number in written)],
        not_understood=refused,
        for_the_gm=[change.text for change in update.changes if isinstance(change, Said)],
        asked=[word for word in requests if word in _ASKED_FOR],
        said=[word for word in requests if word not in _ASKED_FOR],
        questions=[each.lines[0] for each in held if each.asked],
        held=any(not each.asked for each in held),
        sender=held[0].sender if held else "",
        confirmed=any(isinstance(change, Confirmed) for change in update.changes),
        discarded=[questions.get(change.id, "") for change in update.changes if isinstance(change, Discarded)],
        wants_correction=any(isinstance(change, Remark) and change.wants_correction for change in update.changes),
        entered=update.channel == "entered",
    )


def sentences_for(week: OpenWeek, id: str) -> list[tuple[str, str]]:
    """An example of each that a faction can use, and what it does in one sentence."""
    offered = sorted(week.directory.offered(id).items(), key=lambda each: each[0] in ORDERS)  # actions first
    found = [(example(kind, form), re.split(r"(?<=\.) ", form.help)[0]) for kind, form in offered]
    return found + week.wording.labelled("other_sentences", id in week.directory.merchants, template="primer.txt.j2")


def past_of(store: Store, week: OpenWeek, id: str) -> list[tuple[int, Account]]:
    """Every week that a faction has played, the latest first."""
    records = filter(None, map(store.record, reversed(store.played_weeks())))
    return [
        (record.week, WeekViews(record, store.facts(record.week), [], week.secret, week.wording).account(id))
        for record in records
        if id in record.submissions
    ]


def gms_help(week: OpenWeek) -> list[tuple[str, str]]:
    """An example of each sentence that the GM can use, and what it does."""
    forms = {kind: form for kind, form in ENTRIES.items() if form.is_on(week.rules)}
    return [(gms_example(kind), form.words(week.rules)) for kind, form in (COMMANDS | forms).items()]

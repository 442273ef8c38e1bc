"""Taking one faction's workbooks into its order books."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from processor.campaign.copies import copy_of, own_tabs_changed, speaker_of, updates_shown
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.campaign.team import Team
from processor.channels.xlsx.package import Package
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents
from processor.forms.typed import RowPlace
from processor.forms.weekly_tabs import missing_tab, read_tabs, scenes_tab
from processor.intake.arrivals import Arrival
from processor.intake.taken import Intake, Trouble
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Log, Remark, Update
from processor.orderbook.copies import Answer, Unsure, has_source, take_in
from processor.orderbook.edits import Copy
from processor.orderbook.history import steps
from processor.orderbook.pairing import same_lines
from processor.orderbook.speaker import is_later
from processor.problems import Problem, counted, shorten
from processor.reports.wording import PROBLEMS

_MOST_LINES_SHOWN = 50


class Claim(NamedTuple):
    """A workbook that this campaign issued, and that may give orders."""

    arrival: Arrival
    issued: Shown
    delegate: Delegate | None  # None if it speaks for the whole faction


@dataclass
class Taken:
    """What came of one faction's workbooks."""

    logs: dict[int, Log]  # by week, with the new updates at the end
    updates: list[tuple[int, Update]] = field(default_factory=list)  # each with its week
    sources: dict[str, Arrival] = field(default_factory=dict)  # by where each is to be archived
    settled: set[str] = field(default_factory=set)  # the labels of those from which nothing more is wanted
    troubles: list[Trouble] = field(default_factory=list)
    stale: list[Problem] = field(default_factory=list)
    own_tabs: dict[str, str] = field(default_factory=dict)  # by delegate, the source that now has theirs
    places: dict[int, RowPlace] = field(default_factory=dict)  # of the open week's lines, in the home workbook


def keep(store: Store, team: Team, taken: Taken, intake: Intake) -> list[Trouble]:
    """Returns what could not be taken."""
    for number, update in taken.updates:
        store.add_update(number, team.id, team.books[number], update)
    for id, source in taken.own_tabs.items():
        team.delegates[id] = replace(team.delegates[id], workbook=source)
        store.keep_delegates([team.delegates[id]])
    intake.sources |= taken.sources
    intake.read_again |= {*taken.own_tabs.values(), *(each.source for _, each in taken.updates if each.for_home)}
    intake.settled |= taken.settled
    intake.stale += taken.stale
    intake.places[team.id] |= taken.places
    return taken.troubles


def sender_of(week: OpenWeek, team: Team, claim: Claim) -> Update:
    """Who is speaking, and when. It has no changes yet."""
    arrival, delegate = claim.arrival, claim.delegate.id if claim.delegate else None
    update = speaker_of(week, team, delegate, arrival.where, arrival.place, arrival.fingerprint)
    saved = None if arrival.mail is None else arrival.saved
    return replace(update, written=arrival.written_by(update.taken), saved=saved, mail=arrival.mail, file=arrival.label)


def lines_in(week: OpenWeek, team: Team, claim: Claim) -> list[str]:
    """What a workbook would change in the open week, in words."""
    log = take_workbooks(week, team, [claim], {claim.arrival.label: "correction"}).logs[week.number]
    new = log[len(team.books[week.number].log) :]
    texts = [shorten(step.text, 300) for step in steps(log) if step.update in new]
    more = len(texts) - _MOST_LINES_SHOWN
    return texts[:_MOST_LINES_SHOWN] + ([f"and {counted(more, 'more change')}"] if more > 0 else [])


def take_workbooks(week: OpenWeek, team: Team, claims: list[Claim], answers: Mapping[str, Answer]) -> Taken:
    """It changes nothing. Where Bourse cannot tell how two copies stand to each other, neither is taken."""

    def reading_order(claim: Claim) -> tuple[bool, bool, float, float, str]:
        """The home workbook first, then copies from the oldest, and last those that the GM has spoken for."""
        arrival, written = claim.arrival, claim.arrival.written_by(week.now.timestamp())
        return arrival.loose, arrival.label in answers, written or inf, arrival.saved or inf, arrival.fingerprint

    waiting = sorted(claims, key=reading_order)
    doubts: list[tuple[Claim, Unsure, list[Claim]]] = []
    while True:
        taken = Taken({number: list(book.log) for number, book in team.books.items()})
        for claim in waiting:
            try:
                _take_workbook(week, team, claim, taken, answers.get(claim.arrival.label))
            except Unsure as unsure:
                others = (each for each in waiting if each.arrival.loose and each is not claim)
                earlier = [each for each in others if sender_of(week, team, each).source == unsure.earlier.source]
                held = [claim, *earlier]
                doubts.append((claim, unsure, held))
                waiting = [each for each in waiting if all(each is not one for one in held)]
                break
        else:
            break
    for claim, doubt, held in doubts:
        if _is_overtaken(sender_of(week, team, claim), doubt.earlier, taken.logs[week.number]):
            taken.settled |= {each.arrival.label for each in held}
        else:
            label, kind = claim.arrival.label, "which_copy" if claim.arrival.mail is None else "which_mailed_copy"
            problem = week.wording.problem(kind, label, doubt.earlier.file, doubt.why, file=label)
            taken.troubles.append(Trouble(claim.arrival, problem, claim.delegate, question=True))
    return taken


def _is_overtaken(one: Update, other: Update, log: Log) -> bool:
    """It does not matter which of two versions is the later, if a third is later than both."""
    later = (update for update in log if is_later(update, one) and is_later(update, other))
    return any(update.series and update.series == one.series == other.series for update in later)


def _take_workbook(week: OpenWeek, team: Team, claim: Claim, taken: Taken, answer: Answer | None) -> None:
    arrival, faction = claim.arrival, claim.issued.faction
    try:
        copies = _copies(week, team, claim)
    except BookError as error:
        taken.troubles.append(Trouble(arrival, error.problem(arrival.label), claim.delegate if arrival.loose else None))
        return
    sender, reader = sender_of(week, team, claim), week.reader(faction)
    updates = {number: take_in(taken.logs[number], copy, reader, answer) for number, copy in copies.items()}
    latest = max(taken.logs, default=0) if week.over else week.number
    if not has_source(taken.logs.get(latest, []), sender):
        if arrival.loose and week.number not in copies and not week.over:
            updates[latest] = replace(sender, series=None, changes=[Remark(f"{arrival.label}: {_stale(week, claim)}")])
        if _has_lost_formulas(arrival) and latest in taken.logs:
            said = updates.get(latest) or replace(sender, series=None)
            remark = Remark(week.wording.say("only_values", template=PROBLEMS))
            updates[latest] = replace(said, changes=[*said.changes, remark])
        if _has_more_than_orders(claim) and claim.delegate:
            taken.own_tabs[claim.delegate.id] = sender.source
            taken.sources[sender.source] = arrival
        elif _has_more_than_orders(claim) and latest in taken.logs:
            updates[latest] = replace(updates.get(latest) or replace(sender, series=None), for_home=True)
    is_a_home_file = arrival.where == "home" and arrival.contents and arrival.contents.file
    was_issued = week.submitted(faction) and week.last and not week.last.finale and not week.over
    if is_a_home_file and week.number not in copies and was_issued:
        taken.stale.append(Problem(_stale(week, claim), arrival.label))
    for number, update in updates.items():
        if update:
            taken.logs[number].append(update)
            taken.updates.append((number, update))
            taken.sources[sender.source] = arrival
    if arrival.where == "home" and week.number in copies:
        tabs = copies[week.number].tabs
        lines = same_lines(OrderBook(taken.logs[week.number]).lines, tabs.lines, reader, closed=False)
        taken.places |= {line.number: place for at, line in lines.items() if (place := tabs.lines[at].typed.place)}
    taken.settled.add(arrival.label)


def _copies(week: OpenWeek, team: Team, claim: Claim) -> dict[int, Copy]:
    """The weeks that it was issued with. Only the open week's tabs must be there, and readable."""
    copies, contents = {}, claim.arrival.contents or Contents()
    for number, book in team.books.items():
        shown = updates_shown(claim.arrival.stamp, claim.issued, number)
        if shown is None:
            continue
        try:
            tabs = read_tabs(contents, number, book.voters)
            if tabs.coins is None and claim.issued.scenes and number == week.number == claim.issued.week:
                raise missing_tab(scenes_tab(number))
        except BookError:
            if number == week.number:
                raise
        else:
            copies[number] = copy_of(week, team, sender_of(week, team, claim), claim.issued, number, tabs, shown)
    return copies


def _stale(week: OpenWeek, claim: Claim) -> str:
    issued_in = max(claim.arrival.stamp.weeks.keys() & claim.issued.updates.keys(), default=0)
    return f"this is a stale copy, from week {issued_in}. It has no orders for week {week.number}."


def _has_lost_formulas(arrival: Arrival) -> bool:
    """It came as .ods or .xls, of which only values are read, and its own tabs are to be carried on."""
    contents = arrival.contents
    return bool(arrival.loose and contents and not contents.file and own_tabs_changed(contents, arrival.stamp))


def _has_more_than_orders(claim: Claim) -> bool:
    """Whether it holds anything that is to be in the next workbook of whoever it speaks for."""
    arrival = claim.arrival
    if arrival.where == "home" or not arrival.contents:
        return False
    if claim.delegate:  # tabs that came with the home workbook, and were left alone, go on coming with it
        has_macros = bool(arrival.contents.file and Package(arrival.contents.file).has_macros)
        return own_tabs_changed(arrival.contents, arrival.stamp) or has_macros or bool(claim.delegate.workbook)
    return True

"""Taking one faction's workbooks into its order books."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek, vote_column
from processor.campaign.records import Delegate, Issued
from processor.channels.xlsx.package import Package
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.stamp import Stamp, read_stamp
from processor.forms.lines import LineReader
from processor.forms.typed import Place, Typed
from processor.forms.weekly_tabs import WeeklyTabs, Written, missing_tab, read_tabs, scenes_tab, week_of
from processor.intake.arrivals import Arrival
from processor.intake.senders import Claim, Trouble
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Channel, Log, Remark, Update
from processor.orderbook.copies import Answer, Unsure, has_source, take_in
from processor.orderbook.edits import Copy
from processor.orderbook.history import has_written
from processor.orderbook.offers import accepted, open_offers
from processor.orderbook.pairing import same_lines
from processor.orderbook.speaker import is_later
from processor.problems import Problem


@dataclass
class Taken:
    """What came of one faction's workbooks."""

    logs: dict[int, Log]  # by week, with the new updates at the end
    sources: dict[str, Arrival] = field(default_factory=dict)  # by where each is to be archived
    settled: list[Arrival] = field(default_factory=list)  # nothing more is wanted from these
    troubles: list[Trouble] = field(default_factory=list)
    stale: list[Problem] = field(default_factory=list)
    delegates: dict[str, Delegate] = field(default_factory=dict)  # those who now have tabs of their own
    places: dict[int, Place] = field(default_factory=dict)  # of the open week's lines, in the home workbook


def own_tabs(contents: Contents, stamp: Stamp) -> list[Tab]:
    return [tab for tab in contents.tabs if not (stamp.owns(tab) or week_of(tab) in stamp.weeks)]


def own_tabs_changed(contents: Contents, stamp: Stamp) -> bool:
    """Whether people's own tabs differ from when Bourse last wrote the workbook."""
    return sorted(tab.fingerprint() for tab in own_tabs(contents, stamp)) != stamp.own


def updates_shown(stamp: Stamp, issued: Issued, number: int) -> int | None:
    """How much of a week's order book a workbook showed, or None if it was not issued with that week."""
    if number not in stamp.weeks or number not in issued.weeks:
        return None
    fewer = stamp.weeks[number]
    return issued.weeks[number] if fewer is None else min(fewer, issued.weeks[number])


def sender_of(week: OpenWeek, claim: Claim) -> Update:
    """Who is speaking, and when. It has no changes yet."""
    arrival, faction, now = claim.arrival, claim.issued.faction, week.now.timestamp()
    present = week.present(faction)
    channel: Channel = "home"
    series = None if arrival.loose else f"home {arrival.place}"
    if claim.delegate:
        channel, series = "workbook", f"delegate {claim.delegate.id}"
    elif arrival.where == "inbox":
        channel = "copy"
        if len(present) < 2:  # with no colleague, a later copy can only be a correction
            series = f"delegate {present[0].id}" if present else "copies"
    name = f"{week.roster.members[faction].slug}-{arrival.fingerprint}.xlsx"
    return Update(
        channel,
        now,
        delegate=claim.delegate.id if claim.delegate else None,
        written=arrival.written_by(now),
        series=series,
        file=arrival.label,
        source=week.folder.relative(week.folder.returned(week.number, name)),
    )


def copy_of(week: OpenWeek, claim: Claim, number: int, tabs: WeeklyTabs, shown: int) -> Copy:
    book, delegate = week.books[claim.issued.faction][number], claim.delegate
    lines = [_accepting(line, book.log[:shown], week.reader(claim.issued.faction)) for line in tabs.lines]
    return Copy(
        update=sender_of(week, claim),
        shown=shown,
        voters=book.voters,
        tabs=WeeklyTabs(lines, tabs.coins),
        own_column=vote_column(delegate, book.voters) if delegate else None,
        name=delegate.name if delegate else "",
        closed=number < week.number,
        of_home=not claim.issued.delegate,
        alone=len(week.present(claim.issued.faction)) < 2,
    )


def _accepting(line: Written, shown: Log, reader: LineReader) -> Written:
    """An Accept stands for the other half of an offer that the workbook showed."""
    answer = accepted(line.typed, shown, open_offers(shown), reader) if line.typed.kind == "Accept" else None
    return Written(answer, line.votes) if isinstance(answer, Typed) else line


def has_news(week: OpenWeek, home: Contents, issued: Issued, number: int) -> bool:
    """Whether a week's tabs in a home workbook hold something that has yet to be taken in."""
    faction, book = issued.faction, week.books[issued.faction][number]
    arrival = Arrival("", "home", week.roster.homes[faction], home, None, read_stamp(home), home.fingerprint())
    claim = Claim(arrival, issued, week.delegates[faction][issued.delegate] if issued.delegate else None)
    shown = updates_shown(arrival.stamp, issued, number) or 0
    copy = copy_of(week, claim, number, read_tabs(home, number, book.voters), shown)
    update = take_in(book.log, copy, week.reader(faction), "correction")
    return bool(update and has_written([update]))


def take_workbooks(week: OpenWeek, faction: str, claims: list[Claim], answers: Mapping[str, Answer]) -> Taken:
    """Where the GM must say how two copies stand to each other, neither is taken in."""
    waiting = sorted(claims, key=lambda claim: _reading_order(week, claim, answers))
    doubts: list[tuple[Claim, Unsure, list[Claim]]] = []
    while True:
        taken = Taken({number: list(book.log) for number, book in week.books[faction].items()})
        for claim in waiting:
            try:
                _take_workbook(week, claim, taken, answers.get(claim.arrival.label))
            except Unsure as unsure:
                others = (each for each in waiting if each.arrival.loose and each is not claim)
                held = [claim, *(each for each in others if sender_of(week, each).source == unsure.earlier.source)]
                doubts.append((claim, unsure, held))
                waiting = [each for each in waiting if each not in held]
                break
        else:
            break
    for claim, doubt, held in doubts:
        if _is_overtaken(sender_of(week, claim), doubt.earlier, taken.logs[week.number]):
            taken.settled += [each.arrival for each in held]
        else:
            taken.troubles.append(_question(claim, doubt))
    return taken


def _is_overtaken(one: Update, other: Update, log: Log) -> bool:
    """It does not matter which of two versions is the later, if a third is later than both."""
    later = (update for update in log if is_later(update, one) and is_later(update, other))
    return any(update.series and update.series == one.series == other.series for update in later)


def _reading_order(week: OpenWeek, claim: Claim, answers: Mapping[str, Answer]) -> tuple[bool, bool, float, str]:
    """The home workbook first, then copies from the oldest, and last those that the GM has spoken for."""
    arrival = claim.arrival
    return arrival.loose, arrival.label in answers, sender_of(week, claim).written or float("inf"), arrival.fingerprint


def _question(claim: Claim, unsure: Unsure) -> Trouble:
    label = claim.arrival.label
    text = (
        f"Bourse cannot tell whether this replaces {unsure.earlier.file}. {unsure.why} "
        f'If it does, add --correction "{label}". If both count, add --as-well "{label}". '
        "If it is out of date, delete it."
    )
    return Trouble(claim.arrival, Problem(text, label), question=True)


def _take_workbook(week: OpenWeek, claim: Claim, taken: Taken, answer: Answer | None) -> None:
    arrival, faction = claim.arrival, claim.issued.faction
    try:
        copies = _copies(week, claim)
    except BookError as error:
        taken.troubles.append(Trouble(arrival, error.problem(arrival.label), claim.delegate if arrival.loose else None))
        return
    sender, reader = sender_of(week, claim), week.reader(faction)
    updates = {number: take_in(taken.logs[number], copy, reader, answer) for number, copy in copies.items()}
    latest = max(taken.logs, default=0) if week.over else week.number
    if not has_source(taken.logs.get(latest, []), sender):
        if arrival.loose and week.number not in copies and not week.over:
            updates[latest] = replace(sender, series=None, changes=[Remark(f"{arrival.label}: {_stale(week, claim)}")])
        if _has_more_than_orders(claim) and claim.delegate:
            taken.delegates[claim.delegate.id] = replace(claim.delegate, workbook=sender.source)
            taken.sources[sender.source] = arrival
        elif _has_more_than_orders(claim) and latest in taken.logs:
            updates[latest] = replace(updates.get(latest) or replace(sender, series=None), for_home=True)
    if arrival.where == "home" and week.number not in copies and week.submitted(faction) and not week.over:
        taken.stale.append(Problem(_stale(week, claim), arrival.label))
    for number, update in updates.items():
        if update:
            taken.logs[number].append(update)
            taken.sources[sender.source] = arrival
    if arrival.where == "home" and week.number in copies:
        tabs = copies[week.number].tabs
        lines = same_lines(OrderBook(taken.logs[week.number]).lines, tabs.lines, reader, closed=False)
        taken.places |= {line.number: place for at, line in lines.items() if (place := tabs.lines[at].typed.place)}
    taken.settled.append(arrival)


def _copies(week: OpenWeek, claim: Claim) -> dict[int, Copy]:
    """The weeks that it was issued with. Only the open week's tabs must be there, and readable."""
    copies, contents = {}, claim.arrival.contents or Contents()
    for number, book in week.books[claim.issued.faction].items():
        shown = updates_shown(claim.arrival.stamp, claim.issued, number)
        if shown is None:
            continue
        try:
            tabs = read_tabs(contents, number, book.voters)
            if tabs.coins is None and claim.issued.scenes and number == week.number == max(claim.issued.weeks):
                raise missing_tab(scenes_tab(number))
        except BookError:
            if number == week.number:
                raise
        else:
            copies[number] = copy_of(week, claim, number, tabs, shown)
    return copies


def _stale(week: OpenWeek, claim: Claim) -> str:
    issued_in = max(claim.arrival.stamp.weeks.keys() & claim.issued.weeks.keys(), default=0)
    return f"this is a stale copy, from week {issued_in}. It has no orders for week {week.number}."


def _has_more_than_orders(claim: Claim) -> bool:
    """Whether it holds anything that is to be in the next workbook of whoever it speaks for."""
    arrival = claim.arrival
    if arrival.where == "home" or not arrival.contents:
        return False
    if claim.delegate:  # tabs that came with the home workbook, and were left alone, go on coming with it
        has_macros = bool(arrival.contents.file and Package(arrival.contents.file).has_macros)
        return own_tabs_changed(arrival.contents, arrival.stamp) or has_macros or bool(claim.delegate.workbook)
    return True

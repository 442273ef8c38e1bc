"""How a workbook or a mail stands to a faction's order books: what it showed, and what has been typed since."""

from typing import Literal

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.team import Team, vote_column
from processor.forms.formulas.recalculate import recalculate
from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.stamp import Stamp, read_stamp
from processor.forms.lines import LineReader
from processor.forms.typed import Typed
from processor.forms.weekly_tabs import WeeklyTabs, Written, read_tabs, week_of
from processor.orderbook.changes import Log, Update
from processor.orderbook.copies import take_in
from processor.orderbook.edits import Copy
from processor.orderbook.history import has_written
from processor.orderbook.offers import accepted, open_offers

Where = Literal["home", "former home", "beside home", "inbox"]


def refresh_formulas(contents: Contents) -> None:
    recalculate(contents, [tab for tab in contents.tabs if week_of(tab)])


def own_tabs(contents: Contents, stamp: Stamp) -> list[Tab]:
    return [tab for tab in contents.tabs if not (stamp.owns(tab) or week_of(tab) in stamp.weeks)]


def own_tabs_changed(contents: Contents, stamp: Stamp) -> bool:
    """Whether people's own tabs differ from when Bourse last wrote the workbook."""
    return sorted(tab.fingerprint() for tab in own_tabs(contents, stamp)) != stamp.own


def updates_shown(stamp: Stamp, issued: Shown, number: int) -> int | None:
    """How much of a week's order book a workbook showed, or None if it was not issued with that week."""
    if number not in stamp.weeks or number not in issued.updates:
        return None
    fewer = stamp.weeks[number]
    return issued.updates[number] if fewer is None else min(fewer, issued.updates[number])


def shown_now(week: OpenWeek, team: Team, delegate: Delegate) -> Shown:
    """What a mail that is written now puts before a delegate."""
    recent = (number for number in (week.number - 1, week.number) if number in team.books)
    return Shown(team.id, delegate.id, week.number, {number: len(team.books[number].log) for number in recent})


def speaker_of(week: OpenWeek, team: Team, delegate: str | None, where: Where, place: str, fingerprint: str) -> Update:
    """Who speaks through a workbook, and where it is archived. A delegate's own is theirs even if saved at the home."""
    name = f"{week.roster.members[team.id].slug}-{fingerprint}.xlsx"
    update = Update("home", week.now.timestamp(), source=week.folder.relative(week.folder.returned(week.number, name)))
    if delegate:
        return replace(update, channel="workbook", delegate=delegate, series=f"delegate {delegate}")
    if where == "inbox":  # with no colleague, a later copy can only be a correction
        series = f"delegate {team.present[0].id}" if team.present else "copies"
        return replace(update, channel="copy", series=series if len(team.present) < 2 else None)
    return update if where == "beside home" else replace(update, series=f"home {place}")


def copy_of(
    week: OpenWeek, team: Team, sender: Update, issued: Shown, number: int, tabs: WeeklyTabs, shown: int
) -> Copy:
    book, delegate = team.books[number], team.delegates.get(sender.delegate or "")
    lines = [_accepting(line, book.log[:shown], week.reader(team.id)) for line in tabs.lines]
    return Copy(
        update=sender,
        shown=shown,
        voters=book.voters,
        tabs=WeeklyTabs(lines, tabs.coins),
        own_column=vote_column(delegate, book.voters) if delegate else None,
        name=delegate.name if delegate else "",
        closed=number < week.number,
        of_home=not issued.delegate,
        alone=len(team.present) < 2,
        can_ask_again=week.unattended and number == week.number and not (week.is_due or week.deadline.is_run_asked),
    )


def has_news(week: OpenWeek, team: Team, home: Contents, issued: Shown, number: int) -> bool:
    """Whether a week's tabs in a home workbook hold something that has yet to be taken in."""
    book, shown = team.books[number], updates_shown(read_stamp(home), issued, number) or 0
    sender = speaker_of(week, team, issued.delegate, "home", week.roster.homes[team.id], home.fingerprint())
    sender = replace(sender, written=home.saved)
    copy = copy_of(week, team, sender, issued, number, read_tabs(home, number, book.voters), shown)
    update = take_in(book.log, copy, week.reader(team.id), "correction")
    return bool(update and has_written([update]))


def _accepting(line: Written, shown: Log, reader: LineReader) -> Written:
    """An Accept stands for the other half of an offer that the workbook showed."""
    answer = accepted(line.typed, shown, open_offers(shown), reader) if line.typed.kind == "Accept" else None
    return Written(answer, line.votes) if isinstance(answer, Typed) else line

"""Who is away, and so out of the count for votes. It follows from the last week's record and the open week's log."""

from processor.campaign.records import FactionWeek
from processor.campaign.team import Team, vote_column
from processor.orderbook.changes import IN_WORDS, Held, Log, Request, Vote
from processor.orderbook.history import has_written
from processor.reports.record import Submission


def said_away(before: Submission | None, log: Log) -> set[str]:
    away = set(before.away if before else ())
    for update in (each for each in log if each.channel in IN_WORDS and each.delegate):
        for change in update.changes:
            if change == Request("away"):
                away.add(update.delegate or "")
            elif change == Request("back"):
                away.discard(update.delegate or "")
    return away


def has_sent_anything(team: Team, book: FactionWeek, id: str) -> bool:
    """A vote under their name in the home workbook counts, since that is how some people play."""
    column = vote_column(team.delegates[id], book.voters)
    for update in book.log:
        is_from_elsewhere = any(isinstance(each, Held) and each.sender for each in update.changes)
        has_voted = update.channel != "standing" and any(
            isinstance(each, Vote) and each.voter == column for each in update.changes
        )
        if has_voted or (update.delegate == id and not is_from_elsewhere):
            return True
    return False


def gone_quiet(before: Submission | None, team: Team, book: FactionWeek, absent_weeks: int) -> set[str]:
    silences = before.silences if before and absent_weeks else {}
    return {id for id, weeks in silences.items() if weeks >= absent_weeks and not has_sent_anything(team, book, id)}


def is_silent(log: Log) -> bool:
    return not (has_written(log) or any(update.delegate for update in log))

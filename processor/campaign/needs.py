"""What is still wanted from a faction, and by when. Mail, reminders, status and the run all go by this."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, FactionWeek, Key, Kind
from processor.campaign.schedule import DAY, HOUR
from processor.campaign.team import Team, vote_column
from processor.forms.typed import Typed, plain_vote
from processor.orderbook.changes import Add, Coin, Held, Mend, Request
from processor.orderbook.history import has_written, to_ask_about
from processor.orderbook.verdicts import Judged, Verdict
from processor.rules.votes import balloted


class Needs(NamedTuple):
    """From one delegate. The first three are the same for all of a faction."""

    orders: bool
    corrections: list[int]
    coins: list[str]  # by the scenes' titles
    votes: list[int] = []  # one that has passed counts too, since a No may yet turn it
    deciding_votes: list[int] = []
    held: list[Held] = []

    @property
    def is_pressing(self) -> bool:
        return bool(self.orders or self.corrections or self.coins or self.deciding_votes or self.held)


def said_ready(week: OpenWeek, team: Team) -> int | None:
    """Where in its log a faction last said so, unless it has taken that back or the week has been undone since."""
    log, place = team.books[week.number].log, None
    for at, update in enumerate(log):
        if Request("ready") in update.changes and update.taken > (week.deadline.undone or 0):
            place = at
        if Request("not ready") in update.changes:
            place = None
    return place


def needs_of_faction(week: OpenWeek, team: Team, judged: Judged) -> Needs:
    chosen = {(pick.scene, pick.merchant) for pick in judged.picks if pick.coin}
    terms = [brief.terms for brief in week.briefs(team.id)]
    log = team.books[week.number].log
    has_lines = bool(judged.lines) and has_written(log, Add | Mend)
    has_played = not week.rules.commerce and has_written(log, Coin)  # coins are all that merchants need give
    is_ready = said_ready(week, team) is not None or team.id in week.roster.played_by
    return Needs(
        orders=not (has_lines or has_played or is_ready) and all(order.kind != "Pass" for order in judged.orders),
        corrections=[line.number for line in judged.lines if line.verdict == "mistake"],
        coins=[each.title for each in terms if (each.title, each.merchant) not in chosen],
    )


def needs_of(week: OpenWeek, team: Team, delegate: Delegate, judged: Judged) -> Needs:
    is_away = delegate.id in week.away(team)
    unvoted = [line for line in judged.lines if not is_away and _wants_vote(team.books[week.number], delegate, line)]
    return needs_of_faction(week, team, judged)._replace(
        votes=[line.number for line in unvoted],
        deciding_votes=[line.number for line in unvoted if line.verdict == "outvoted"],
        held=to_ask_about(team.logs(week.number - 1), delegate.id, week.number),
    )


def things_wanted(week: OpenWeek, team: Team) -> list[str]:
    judged = week.judge(team, {})
    needs = needs_of_faction(week, team, judged)
    things = ["orders"] if needs.orders else []
    things += [f"a correction to line {line}" for line in needs.corrections]
    things += [f"a coin for {title}" for title in needs.coins]
    for delegate in team.present:
        needs = needs_of(week, team, delegate, judged)
        things += [f"{delegate.name}'s vote on line {line}" for line in needs.deciding_votes]
        things += [f"{delegate.name}'s word on a held mail"] if needs.held else []
    return things or (["their “ready”"] if is_ready_wanted(week, team) else [])


def is_ready_wanted(week: OpenWeek, team: Team) -> bool:
    return week.settings.schedule.when_ready and team.id not in week.roster.played_by and said_ready(week, team) is None


def _wants_vote(book: FactionWeek, delegate: Delegate, line: Verdict) -> bool:
    column = vote_column(delegate, balloted(book.voters))
    is_open = bool(column) and not line.is_played and line.verdict != "mistake" and Typed(dict(line.cells)).needs_vote
    return is_open and plain_vote(line.votes.get(column or "")) not in ("yes", "no")


def vote_key(week: OpenWeek, delegate: Delegate, line: int) -> Key:
    return Key(Kind.VOTE, week.number, delegate.faction, delegate.id, str(line))


def last_moment(week: OpenWeek, team: Team) -> float:
    """A faction's deadline. It goes by when mail arrived, so it is the same however long this computer slept.

    One that had sent nothing has the grace. In a week that has had to wait, its voters have a day from being asked.
    """
    due, book = week.deadline.due, team.books[week.number]
    if due is None:
        return inf
    in_time = [update for update in book.log if int(update.written or update.taken) <= due]
    if team.id in week.roster.played_by:
        return due
    if not has_written(in_time):
        return due + week.settings.schedule.grace_hours * HOUR
    if not week.deadline.waited:
        return due
    # Only what stood at the deadline counts here, or a faction could put the week off for ever.
    then = Team(team.id, team.delegates, {week.number: FactionWeek(book.voters, None, book.newcomers, in_time)})
    return max([due, *(asked + DAY for asked in _when_asked(week, then, team))])


def _when_asked(week: OpenWeek, then: Team, team: Team) -> Iterator[float]:
    """When each vote that would decide a new line was asked for. A request that is unsent counts as made now."""
    judged = week.judge(then, {})
    carried = {line.number for line in judged.lines if line.carried}
    for delegate in (each for each in team.present if each.email):
        for line in set(needs_of(week, then, delegate, judged).deciding_votes) - carried:
            request = team.told.get(vote_key(week, delegate, line))
            yield request.at if request and request.status != "waiting" else week.now.timestamp()

"""Noticing who has fallen silent, and letting go of those who ask to leave."""

from collections.abc import Iterator

from msgspec.structs import replace

from processor.campaign.absence import gone_quiet, has_sent_anything, is_silent, said_away
from processor.campaign.needs import needs_of
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, SetAside
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.forms.gm_edits import clearing
from processor.forms.gm_roster import address_on
from processor.forms.grid.contents import digest, shown
from processor.forms.table import Row
from processor.intake.gm import GmSide, edit_gms_rows
from processor.intake.people import on_leaving
from processor.orderbook.changes import Request
from processor.orderbook.verdicts import Judged
from processor.problems import Problem
from processor.reports.record import Submission
from processor.rules.names import fold


def with_absences(submission: Submission, week: OpenWeek, team: Team, judged: Judged) -> Submission:
    """As the week closes."""
    before, book, silences = week.submitted(team.id) or Submission(), team.books[week.number], {}
    for delegate in (each for each in team.present if not has_sent_anything(team, book, each.id)):
        if weeks := before.silences.get(delegate.id, 0) + bool(needs_of(week, team, delegate, judged).votes):
            silences[delegate.id] = weeks
    limit, already = week.settings.schedule.absent_weeks, week.away(team)
    return replace(
        submission,
        away=sorted(said_away(before, book.log)),
        silences=silences,
        gone_quiet=[id for id, weeks in silences.items() if 0 < limit <= weeks and id not in already],
        silent_weeks=before.silent_weeks + 1 if is_silent(book.log) else 0,
    )


def absences(week: OpenWeek, teams: Teams) -> Iterator[Problem]:
    """For the GM, for as long as each lasts."""
    limit = week.settings.schedule.absent_weeks
    for team in (each for each in teams.values() if limit and week.is_playing(each)):
        before, book, name = week.submitted(team.id), team.books[week.number], week.names[team.id]
        quiet = gone_quiet(before, team, book, limit)
        for delegate in (each for each in team.present if each.id in quiet):
            yield week.wording.problem("gone_quiet", delegate.name, limit, file=name, about=delegate.id)
        if before and before.silent_weeks >= limit and is_silent(book.log) and team.id not in week.roster.played_by:
            yield week.wording.problem("silent_faction", before.silent_weeks, file=name)


def follow_leavers(store: Store, gm: GmSide, teams: Teams) -> None:
    """Their rows are taken off the People tab. Until it can be read, they are kept out by a mark."""
    week = gm.week
    for team in (each for each in teams.values() if week.number in each.books):
        for at, update in enumerate(team.books[week.number].log):
            note = f"left {week.number} {team.id} {at}"
            if Request("leave") in update.changes and not store.has_source(note):
                store.add_source(note)
                _let_go(store, gm, teams, team.delegates[update.delegate or ""])
    leavers = [each for team in teams.values() for each in team.delegates.values() if each.asked_to_leave]
    if leavers and gm.contents:
        rows = [row for row in gm.rows["People"] if any(_is_theirs(row, week, each) for each in leavers)]
        edit_gms_rows(store, week, (clearing("People", row) for row in rows))
        _keep(store, teams, [replace(each, asked_to_leave=False) for each in leavers])


def _let_go(store: Store, gm: GmSide, teams: Teams, leaver: Delegate) -> None:
    """Take a leaver out of every faction that they play in."""
    for team in teams.values():
        for each in team.present:
            is_alike = (each.name, each.email.casefold()) == (leaver.name, leaver.email.casefold())
            if is_alike and (each.email or each == leaver):
                _keep(store, teams, [replace(each, left=True, asked_to_leave=True)])
                _tell_the_gm(store, gm, on_leaving(store, gm.week, team, each, is_by_choice=True))


def hear_an_onlooker(store: Store, gm: GmSide, address: str, words: str, asks_to_leave: bool) -> None:
    week = gm.week
    _tell_the_gm(store, gm, onlookers_remark(week, address, words))
    if asks_to_leave:
        edit_gms_rows(store, week, (clearing("People", row) for row in gm.rows["People"] if address_on(row) == address))
        _tell_the_gm(store, gm, week.wording.problem("asked_to_leave", _name_at(week, address), False, about=address))


def onlookers_remark(week: OpenWeek, address: str, words: str) -> Problem:
    return week.wording.problem(
        "onlookers_words", _name_at(week, address), address, words, about=digest([address, words])
    )


def _name_at(week: OpenWeek, address: str) -> str:
    return next(each.name for each in week.roster.people if each.email.casefold() == address)


def _tell_the_gm(store: Store, gm: GmSide, problem: Problem) -> None:
    """It is kept, so that it is in their report too."""
    store.add_source(f"left {gm.week.now} {problem}", SetAside(problem, ""))
    if gm.week.unattended:
        gm.warnings.append(problem)


def _keep(store: Store, teams: Teams, delegates: list[Delegate]) -> None:
    store.keep_delegates(delegates)
    for each in delegates:
        teams[each.faction].delegates[each.id] = each


def _is_theirs(row: Row, week: OpenWeek, leaver: Delegate) -> bool:
    """Whether a row on People is the leaver's, as a delegate or as a reader of the newsletter."""
    if faction := shown(row.values.get("Faction")):
        has_their_name = fold(shown(row.values.get("Name"))) == fold(leaver.name)
        return has_their_name and week.directory.factions.find(faction) == leaver.faction
    return bool(leaver.email) and address_on(row) == leaver.email.casefold()

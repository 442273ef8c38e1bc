"""All that should have gone out by now. It is pure, and knows nothing of what has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from processor.campaign.gm_log import Answered, gm_readers
from processor.campaign.needs import Needs, last_moment, needs_of
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, ForNow, Key, Kind
from processor.campaign.scenes import scene_id
from processor.campaign.schedule import HOUR
from processor.campaign.team import Team, Teams
from processor.forms.grid.contents import digest
from processor.forms.sentences import choice_sentence
from processor.forms.statements import ABSENCES
from processor.orderbook.changes import IN_WORDS, Request
from processor.orderbook.history import replaced_coins
from processor.outbox.findings import Findings, Occasion, Remarked
from processor.outbox.workbooks.history import done_in_others_names
from processor.reports.rulings import Waiting
from processor.rules.inputs import Entry

Wanted = dict[Key, Any]  # each with whatever it is written from
Spoken = Mapping[ForNow, Entry]


class _Reader(Struct):
    """One delegate in the open week."""

    week: OpenWeek
    team: Team
    delegate: Delegate
    found: Findings
    occasion: Occasion
    needs: dict[str, Needs]  # theirs and their colleagues', by id

    def key(self, kind: Kind, subject: object) -> Key:
        return Key(kind, self.week.number, self.team.id, self.delegate.id, str(subject))


Items = Iterator[tuple[Key, Any]]


def wanted(
    week: OpenWeek, teams: Teams, findings: Mapping[str, Findings], spoken: Spoken, occasion: Occasion
) -> Wanted:
    """`findings` has the factions that are playing, and `spoken` the GM's entries for now."""
    items: Wanted = dict.fromkeys([*files_of_the_last_command(week), *mail_of_the_last_run(week, teams)])
    for id, found in findings.items():
        items[Key(Kind.WELCOME, 0, id, "")] = None
        items |= {Key(Kind.SCENE, week.number, id, "", scene_id(brief)): brief for brief in week.briefs(id)}
        needs = {each.id: needs_of(week, teams[id], each, found.judged) for each in teams[id].present}
        for delegate in week.with_addresses(teams[id]):
            items[Key(Kind.WELCOME, 0, id, delegate.id, delegate.email.casefold())] = None
            reader = _Reader(week, teams[id], delegate, found, occasion, needs)
            for notices in (_votes, _problems, _coins, _news, _bulletins, _reminders):
                items.update(notices(reader))
    for team in teams.values():
        if team.id in findings or week.submitted(team.id):
            items.update(_answers(week, team))
        items.update(_not_playing(week, team, occasion))
    for mark, entry in spoken.items():
        if mark.week >= week.number and not mark.ran:
            items |= dict.fromkeys(audience(week, teams, mark, entry), f"{entry.note} {entry.reason}".strip())
    return items | dict(_the_gms_answers(week, teams))


def wanted_by_the_gm(week: OpenWeek, waiting: Waiting) -> Wanted:
    """The GM's welcome, rulings and receipts. Their report is in `wanted`, and alerts are in alerts.py."""
    readers, items = gm_readers(week.settings.mail), Wanted()
    for reader, address in readers.items():
        items[Key(Kind.WELCOME, 0, "", reader, address.casefold())] = None
        for ruling in waiting.rulings:
            if ruling.kind in ("question", "note", "claim", "join") and ruling.week >= week.number - 1:
                items[Key(Kind.RULING, 0 if ruling.kind == "join" else ruling.week, "", reader, ruling.id)] = ruling
    for number, update in enumerate(week.gm_log.updates):
        if update.sender is not None and update.week >= week.number - 1:
            writers = [reader for reader, address in readers.items() if address.casefold() == update.sender]
            items |= {Key(Kind.RECEIPT, update.week, "", reader, str(number)): update for reader in writers or readers}
    return items


def wanted_by_invitees(week: OpenWeek) -> Wanted:
    """Once they are in, their welcome stands for any receipt. Someone who has played and left gets nothing."""
    items = Wanted()
    answers = [(subject, each) for _, subject, each in _answered(week) if not each.faction]
    for id, invitee in week.invitees.items():
        if invitee.is_used and id not in week.factions_by_address:
            continue
        theirs: dict[str, object] = {}
        if not invitee.is_used:
            theirs[f"invitation {invitee.invitations}"] = None
            theirs |= {f"receipt {at}": receipt for at, receipt in enumerate(invitee.receipts, 1)}
        theirs |= {subject: each.text for subject, each in answers if each.delegate == id}
        items |= {Key(Kind.INVITATION, 0, "", id, subject): content for subject, content in theirs.items()}
    return items


def _answered(week: OpenWeek) -> Iterator[tuple[int, str, Answered]]:
    """What the GM has lately written to someone, each with its week and its subject."""
    for number, update in enumerate(week.gm_log.updates):
        for at, change in enumerate(update.changes if update.week >= week.number - 1 else ()):
            if isinstance(change, Answered):
                yield update.week, f"answer {number} {at}", change


def _the_gms_answers(week: OpenWeek, teams: Teams) -> Items:
    for number, subject, answer in _answered(week):
        for each in week.with_addresses(teams[answer.faction]) if answer.faction in teams else ():
            if answer.delegate in ("", each.id):
                yield Key(Kind.FROM_THE_GM, number, each.faction, each.id, subject), answer.text


def by_faction(items: Wanted) -> dict[str, Wanted]:
    found = defaultdict[str, Wanted](dict)
    for key, content in items.items():
        found[key.faction][key] = content
    return found


def files_of_the_last_command(week: OpenWeek) -> list[Key]:
    """Until these are written, a run or an undo is unfinished."""
    if week.deadline.undone and week.undone:
        record, subject, kinds = week.undone, f"undo {week.undone.run}", [Kind.WORKBOOK]
    elif week.last:
        record, subject, kinds = week.last, str(week.last.run), [Kind.WORKBOOK, Kind.REPORT]
    else:
        return []
    keys = [Key(kind, record.week, "", "", subject) for kind in (Kind.NEWSLETTER, Kind.WORKBOOK)]
    return keys + [Key(kind, record.week, id, "", subject) for id in record.submissions for kind in kinds]


def mail_of_the_last_run(week: OpenWeek, teams: Teams) -> Iterator[Key]:
    """For those who were in the game then, and still are."""
    if not (last := week.last) or week.deadline.undone:
        return
    run, people = str(last.run), last.roster.people_by_faction()
    if last.had_deadline:
        yield from (Key(Kind.REPORT, last.week, "", reader, run) for reader in gm_readers(week.settings.mail))
    then, now = ({each.email.casefold() for each in roster.readers()} for roster in (last.roster, week.roster))
    yield from (Key(Kind.NEWSLETTER, last.week, "", reader, run) for reader in sorted(then & now))
    for id in last.submissions:
        for delegate in week.with_addresses(teams[id]):
            if any(person.email and person.name in delegate.names for person in people[id]):
                yield Key(Kind.REPORT, last.week, id, delegate.id, run)


def audience(week: OpenWeek, teams: Teams, mark: ForNow, entry: Entry) -> list[Key]:
    """For an entry for now. Readers get an Announce only if no faction has to wait for the newsletter to have it."""
    ids = [each.id for each in week.roster.active if entry.faction in ("", each.id)]
    readers = [(id, each.id) for id in ids for each in week.with_addresses(teams[id])]
    if entry.kind == "Announce" and all(week.with_addresses(teams[id]) for id in ids):
        readers += [("", each.email.casefold()) for each in week.roster.readers()]
    return [Key(Kind.FROM_THE_GM, mark.week, id, reader, mark.id) for id, reader in readers]


def _answers(week: OpenWeek, team: Team) -> Items:
    """The week before counts too, since what a run takes in has had no answer."""
    for number in (number for number in (week.number - 1, week.number) if number in team.books):
        book = team.books[number]
        in_their_names = done_in_others_names(team, book)
        for delegate in week.with_addresses(team):
            for at, update in enumerate(book.log[: book.cutoff]):
                is_theirs, is_a_workbook = update.delegate == delegate.id, update.channel in ("workbook", "copy")
                is_news_to_all = update.series and number == week.number
                if update.channel in IN_WORDS and is_theirs:
                    yield Key(Kind.RECEIPT, number, team.id, delegate.id, str(at)), update
                elif is_a_workbook and (is_news_to_all or (is_theirs and update.mail is not None)):
                    yield Key(Kind.RETURNED, number, team.id, delegate.id, str(at)), update
            yield from _absences(week, team, delegate, number)
            for at, step in enumerate(in_their_names[delegate.id]):
                yield Key(Kind.IN_THEIR_NAME, number, team.id, delegate.id, str(at)), step


def _not_playing(week: OpenWeek, team: Team, occasion: Occasion) -> Items:
    """A retired faction is told at once. After the finale, only someone who still sends orders need be."""
    last_opened = max(team.books, default=0)
    if week.is_playing(team) or last_opened < max(1, week.number - 1):
        return
    for delegate in week.with_addresses(team):
        key = Key(Kind.NOT_PLAYING, last_opened, team.id, delegate.id)
        if not week.directory.charters[team.id].active:
            yield key._replace(subject="retired"), "retired"
        elif week.over and delegate.email.casefold() in occasion.still_writing:
            yield key._replace(subject="over"), "over"


def _absences(week: OpenWeek, team: Team, delegate: Delegate, number: int) -> Items:
    key, played = Key(Kind.COLLEAGUE, number, team.id, delegate.id), week.submitted(team.id)
    for at, update in enumerate(team.books[number].log):
        words = [each.word for each in update.changes if isinstance(each, Request) and each.word in ABSENCES]
        if words and update.delegate and update.delegate != delegate.id:
            yield key._replace(subject=str(at)), (team.delegates[update.delegate].name, words[-1])
    for id in played.gone_quiet if played and number < week.number else ():
        if id == delegate.id:
            yield key._replace(kind=Kind.ABSENT), week.settings.schedule.absent_weeks
        else:
            yield key._replace(subject=f"quiet {id}"), (team.delegates[id].name, "quiet")


def _votes(to: _Reader) -> Items:
    for line in to.found.judged.lines:
        if line.number in to.needs[to.delegate.id].votes and not line.carried:
            yield to.key(Kind.VOTE, line.number), line


def _problems(to: _Reader) -> Items:
    judged, advice = to.found.judged, to.found.advice
    for problem in to.found.problems:
        yield to.key(Kind.PROBLEM, digest([problem.id])), problem.text
    undecided = {line for needs in to.needs.values() for line in needs.deciding_votes}
    for line in judged.lines + judged.coins:
        if line.number not in undecided and (texts := line.remarks + advice.about(line.number)):
            doubts = [doubt.id for doubt in advice.doubts.get(line.number, ())]
            what = digest([line.verdict, len(line.remarks), *line.cells.items(), *doubts])
            is_a_fault = line.verdict == "mistake" or advice.has_a_fault(line.number)
            kind = Kind.PROBLEM if is_a_fault or (line.verdict == "ready" and line.remarks) else Kind.REMARK
            yield to.key(kind, f"line {line.number} {what}"), Remarked(line, " ".join(texts))


def _coins(to: _Reader) -> Items:
    briefs = to.week.briefs(to.team.id)
    for at, (colleague, *choices) in enumerate(replaced_coins(to.team.books[to.week.number].log, to.delegate.id)):
        new, old = (choice_sentence(typed.cells, briefs) for typed in choices)
        name = to.team.delegates[colleague].name
        yield to.key(Kind.REMARK, f"coin {at}"), f"{name} chose “{new}” in place of your “{old}”."


def _news(to: _Reader) -> Items:
    yield from ((to.key(Kind.LETTER, id), told) for id, told in to.found.advice.post.items())
    yield from ((to.key(Kind.BID, id), told) for id, told in to.found.advice.bids.items())
    yield from ((to.key(Kind.SCENE, scene_id(brief)), brief) for brief in to.week.briefs(to.team.id))


def _bulletins(to: _Reader) -> Items:
    deadline = to.week.deadline
    if deadline.undone:
        yield to.key(Kind.UNDONE, deadline.undone), deadline.undone_because
    if deadline.moves and deadline.shown:
        yield to.key(Kind.MOVED, f"{deadline.moves} {deadline.due}"), None
    if deadline.paused:  # a pause may outlast a week
        yield to.key(Kind.PAUSED, deadline.paused)._replace(week=0), None
    elif deadline.resumed:
        yield to.key(Kind.RESUMED, deadline.resumed)._replace(week=0), deadline.shown
    if to.occasion.is_held_up:
        yield to.key(Kind.WAITING, deadline.due), None


def _reminders(to: _Reader) -> Items:
    week, deadline, now = to.week, to.week.deadline, to.week.now.timestamp()
    if to.occasion.remind == "never" or to.found.has_unread or deadline.paused or to.delegate.id in week.away(to.team):
        return
    needs, hours = to.needs[to.delegate.id], week.settings.schedule.remind_hours
    if deadline.due is None:
        if needs.orders and to.occasion.remind == "daily" and to.delegate.email.casefold() not in to.found.away:
            yield to.key(Kind.REMINDER, week.now.date()), needs
    elif now < deadline.due:
        if needs.is_pressing and max(deadline.opened, deadline.moved) < deadline.due - hours * HOUR <= now:
            yield to.key(Kind.REMINDER, deadline.due), needs
    elif now < (end := last_moment(week, to.team)) and needs.orders:
        yield to.key(Kind.GRACE, deadline.due), week.settings.schedule.shown(end)

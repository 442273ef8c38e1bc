"""The first intake after an upgrade from storage format 1, which kept the open week in its workbooks.

So that the week plays as it would have, the copies that are there are merged once by that format's rule: the newest
that was changed gives the lines, and each vote and coin comes from the newest copy that did not merely repeat it.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from msgspec import MsgspecError, Struct, json
from msgspec.structs import asdict, replace

from processor.campaign.copies import copy_of
from processor.campaign.migrations import UNFINISHED
from processor.campaign.migrations.from_format_1 import old_token, only_in_an_older_copy
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import FactionWeek
from processor.campaign.scenes import scene_id
from processor.campaign.store import WEEKS_KEPT, Store
from processor.campaign.team import Team, Teams
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, digest, fingerprint, shown
from processor.forms.typed import PARTS, SCENE, TERMS, SceneKey, Typed, describe, plain, plain_vote
from processor.forms.weekly_tabs import WeeklyTabs, Written, read_tabs
from processor.intake.identify import identify
from processor.intake.mails import read_mail
from processor.intake.reading import CannotRead, Reading
from processor.intake.taken import Intake
from processor.intake.workbooks import Claim, sender_of
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Remark
from processor.orderbook.copies import take_in
from processor.orderbook.edits import edits
from processor.rules.merchants.briefs import Brief, briefs
from processor.rules.votes import balloted

Which = tuple[tuple[str, ...], int]  # what a line says, and which of the identical ones it is
Age = tuple[float, float]
_OLD_TERMS = (
    *("title", "merchant", "opponent", "their_coin", "open", "risking", "easy", "ties_stand"),
    *("trait", "flair", "flips", "stake", "private"),
)


class _OldStamp(Struct):
    written_in: bool = False
    lines: str = ""  # a digest of its orders, as Bourse last wrote it
    echoes: list[str] = []  # its votes and coins, likewise
    round: int = 0  # higher for those that were checked later
    merged: bool = False


@dataclass
class _OldCopy:
    claim: Claim
    stamp: _OldStamp
    lines: dict[Which, Written]
    coins: dict[SceneKey, Typed]
    saved: float

    def age(self, echo: str, filled_in: bool) -> Age | None:
        """How new a vote or a coin is, or None if its cell says nothing."""
        if echo in self.stamp.echoes:
            return (self.stamp.round, self.saved) if filled_in or self.stamp.merged else None
        was_shown = any(each[:8] == echo[:8] for each in self.stamp.echoes)
        return (inf, self.saved) if filled_in or was_shown else None


def take_old_workbooks(reading: Reading, intake: Intake, claims: dict[str, list[Claim]], mails: list[str]) -> None:
    store, week = reading.store, reading.week
    dates: dict[tuple[int, str], dict[int, float]] = {}
    for number, id, round, dated in json.decode(store.recall(UNFINISHED)):
        dates.setdefault((number, id), {})[round] = dated / 1e9
    store.write("DELETE FROM meta WHERE key = ?", UNFINISHED)
    _rename_scenes(store, week, reading.teams)
    mailed = list(_mailed(reading, intake, mails))
    for id, team in reading.teams.items():
        if issued := store.shown(token := old_token(week.secret, id)):
            holders = replace(issued, holders=tuple(each.id for each in team.present))
            store.write("REPLACE INTO shown VALUES (?, ?)", token, json.encode(holders).decode())
        old = [claim for claim in (*claims.get(id, ()), *mailed) if claim.arrival.stamp.token == token]
        for number in (number for number in team.books if number >= week.number):  # more than one after an undo
            copies = [copy for claim in old if (copy := _read(week, team, number, claim))]
            if any(copy.claim.arrival.loose for copy in copies):
                _merge(store, week, team, number, copies, dates.get((number, id), {}))
                intake.sources |= {sender_of(week, team, copy.claim).source: copy.claim.arrival for copy in copies}
                intake.read_again |= intake.sources.keys()


def _mailed(reading: Reading, intake: Intake, places: list[str]) -> Iterator[Claim]:
    """That format kept mail in the inbox until the run."""
    for mail in filter(None, (read_mail(reading, intake, place) for place in places)):
        with suppress(CannotRead):
            for arrival in mail.opened()[1]:
                source = reading.by_stamp(arrival, mail.sender)
                if source.sign and (who := identify(source)).role == "delegate":
                    yield Claim(arrival, source.sign, who.delegates[0])


def _read(week: OpenWeek, team: Team, number: int, claim: Claim) -> _OldCopy | None:
    arrival, stamp = claim.arrival, _OldStamp()
    contents = arrival.contents or Contents()
    try:
        tabs = read_tabs(contents, number, team.books[number].voters)
    except BookError:
        return None
    for row in tab.rows.values() if (tab := contents.tab("Bourse")) else ():
        if shown(row.get(0)) == f"Week {number}":
            with suppress(MsgspecError):
                stamp = json.decode("".join(shown(row[at]) for at in sorted(row) if at), type=_OldStamp)
    saved = arrival.arrived or arrival.saved
    if not saved:
        saved = inf if contents.file is None else week.folder.path(arrival.place).stat().st_mtime
    return _OldCopy(claim, stamp, _numbered(tabs.lines), tabs.coins or {}, saved)


def _numbered(lines: list[Written]) -> dict[Which, Written]:
    count: Counter[tuple[str, ...]] = Counter()
    found = {}
    for line in lines:
        says = tuple(plain(header, line.typed.cells.get(header)) for header in TERMS)
        found[says, count[says]] = line
        count[says] += 1
    return found


def _marks(lines: dict[Which, Written]) -> str:
    marks = []
    for (says, _), line in lines.items():
        terms = sorted((header, text) for header, text in zip(TERMS, says, strict=True) if text)
        about = [item for item in terms if item[0] in ("Order", "Item", "With")]
        votes = sorted((voter, plain_vote(text)) for voter, text in line.votes.items())
        marks.append(f"{digest(about)[:4]}.{digest(terms)[:12]}.{digest(votes)[:6]}")
    return digest(marks)


def _merge(
    store: Store, week: OpenWeek, team: Team, number: int, copies: list[_OldCopy], dates: dict[int, float]
) -> None:
    id, book, reader = team.id, team.books[number], week.reader(team.id)
    standing = _numbered([Written(line.typed, line.votes) for line in OrderBook(book.log[:1]).lines])

    def rank(copy: _OldCopy) -> tuple[bool, float, float]:
        changed = copy.stamp.written_in or _marks(copy.lines) != _marks(standing)
        if _marks(copy.lines) != (copy.stamp.lines or _marks(standing)):
            return changed, copy.saved, inf
        return changed, max((dates[at] for at in dates if at <= copy.stamp.round), default=0), copy.stamp.round

    best = max(copies, key=rank)
    lines = [Written(line.typed, _votes(which, copies, standing, book)) for which, line in best.lines.items()]
    kept = best.lines | standing
    left_out = {which: line for copy in copies for which, line in copy.lines.items() if which not in kept}
    for copy in copies:  # so that the intake which follows finds nothing new in any of them
        tabs = WeeklyTabs(list(copy.lines.values()), copy.coins)
        seen = copy_of(week, team, sender_of(week, team, copy.claim), copy.claim.issued, number, tabs, 1)
        update = replace(seen.update, series=None) if copy.claim.arrival.loose else take_in(book.log, seen, reader)
        if update:
            store.add_update(number, id, book, update)
    anyones = Claim(replace(best.claim.arrival, where="inbox"), best.claim.issued, None)
    tabs = WeeklyTabs(lines, _coins(copies))
    merged = copy_of(week, team, sender_of(week, team, anyones), anyones.issued, number, tabs, len(book.log))
    changes = edits(book.log, OrderBook(book.log), merged, reader)
    changes += [Remark(only_in_an_older_copy(describe(line.typed.cells))) for line in left_out.values()]
    series = merged.update.series or merged.update.source
    written = merged.update.written or rank(best)[1]
    update = replace(merged.update, series=series, changes=changes, written=written if written < inf else None)
    store.add_update(number, id, book, update)


def _votes(which: Which, copies: list[_OldCopy], standing: dict[Which, Written], book: FactionWeek) -> dict[str, str]:
    votes = {}
    for voter in balloted(book.voters):
        carried = standing[which].votes.get(voter, "") if which in standing else ""
        cast: list[tuple[Age, str]] = [((-1, 0), carried)]
        for copy in (copy for copy in copies if which in copy.lines):
            text = copy.lines[which].votes.get(voter, "")
            echo = digest([which, voter])[:8] + plain_vote(text)[:1]
            if age := copy.age(echo, plain_vote(text) != plain_vote(carried)):
                cast.append((age, text))
        if latest := max(cast)[1]:
            votes[voter] = latest
    return votes


def _coins(copies: list[_OldCopy]) -> dict[SceneKey, Typed]:
    coins = {}
    for scene, any_choice in {scene: typed for copy in copies for scene, typed in copy.coins.items()}.items():
        names = digest(plain(header, any_choice.cells.get(header)) for header in SCENE)[:8]
        chosen: list[tuple[Age, Typed | None]] = []
        for copy in copies:
            typed = copy.coins.get(scene)
            choice = digest(plain(header, typed.cells.get(header) if typed else None) for header in PARTS["Coin"])[:4]
            if age := copy.age(names + choice, bool(typed)):
                chosen.append((age, typed))
        if latest := max(chosen, key=lambda each: each[0])[1]:
            coins[scene] = latest
    return coins


def _rename_scenes(store: Store, week: OpenWeek, teams: Teams) -> None:
    """So that the scenes which were posted still count as posted, in the open week and any that an undo can reach."""
    found: list[Brief] = [brief for each in week.outlook.briefs.values() for brief in each]
    for number in range(week.number - WEEKS_KEPT, store.highest_week() + 1):
        if record := store.record(number) or store.undone(number):
            for scenes in (record.inputs.scenes, record.next_scenes):
                by_faction = briefs(record.rules, record.state, record.roster.cast, scenes)
                found += [brief for each in by_faction.values() for brief in each]
    statement = "UPDATE OR IGNORE outbox SET subject = ?2 WHERE kind = 'scene' AND subject = ?1"
    store.write_each(statement, {(_old_id(brief), scene_id(brief)) for brief in found})
    for id, team in store.teams(teams).items():
        teams[id].told = team.told


def _old_id(brief: Brief) -> str:
    terms = asdict(brief.terms)
    text = f"[Terms({', '.join(f'{name}={terms[name]!a}' for name in _OLD_TERMS)})]"
    return fingerprint(text.encode())

"""A Sheet has no Save, so a pass may find a line that someone is still typing."""

import dataclasses

from msgspec import json
from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.schedule import TYPING_TIME
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.forms.grid.contents import digest
from processor.forms.homes import GOOGLE
from processor.intake.workbooks import Claim, take_workbooks
from processor.rules.offers import ANSWERS

_FIRST_SEEN = "half-typed lines"
_TOLD_TO_RIVALS = ("Message", *ANSWERS)


def still_typing(store: Store, week: OpenWeek, teams: Teams, homes: list[Claim]) -> set[str]:
    """The factions whose Sheets are to be left alone, since a line there has yet to stand for long enough."""
    now, before = week.now.timestamp(), store.recall_as(dict[str, float], _FIRST_SEEN) or {}
    first_seen, typing = {}, set()
    for claim in (each for each in homes if each.arrival.where == "home" and each.arrival.place.startswith(GOOGLE)):
        team = teams[claim.issued.faction]
        if lines := _may_be_half_typed(week, team, claim):
            mark = digest([team.id, json.encode(lines)])
            since = before.get(mark, now)
            if 0 <= now - since < TYPING_TIME:
                first_seen[mark] = since
                typing.add(team.id)
    store.remember_as(_FIRST_SEEN, first_seen)
    return typing


def _may_be_half_typed(week: OpenWeek, team: Team, claim: Claim) -> list[object]:
    """What is new and would not run as it stands, or would go at once to a rival."""
    taken = take_workbooks(week, team, [claim], {})
    if not taken.updates or week.over:
        return []
    books = {week.number: replace(team.books[week.number], log=taken.logs[week.number])}
    before, after = week.judge(team, {}), week.judge(dataclasses.replace(team, books=books), {})
    known = [(line.cells, line.votes) for line in before.lines + before.coins]
    lines = [line for line in after.lines + after.coins if line.verdict != "ready"]
    lines += [after.lines[order.line] for order in after.orders if order.kind in _TOLD_TO_RIVALS]
    return [(line.cells, line.votes) for line in lines if (line.cells, line.votes) not in known]

"""What a player sees first: where they stand, how the week went, and their best moves."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from processor.forms.sentences import sentence
from processor.reports.shapes import Account, LineView, Move, Result, Standing, Standpoint
from processor.rules.actions import Acted, Befell, Landed
from processor.rules.letters import NewMerchant, Noted
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.odds import Odds

_MOST_MOVES = 3


def standpoint(id: str, standings: list[Standing], score: str) -> Standpoint | None:
    """The gap is to the leader or, for the leader, to the next."""
    own = next((row for row in standings if row.id == id), None)
    if not (own and own.rank and score):
        return None
    rival = next((row for row in standings if row is not own), own)
    gap = own.tracks[score] - rival.tracks[score]
    return Standpoint(own.rank, len(standings), score, own.tracks[score], "" if rival is own else rival.faction, gap)


def results(account: Account, scoring: set[str]) -> list[Result]:
    """The largest first."""
    found = [*_of_lines(account.lines, scoring), *_of_scenes(account), *_of_rivals(account, scoring)]
    return sorted(found, key=lambda each: -abs(each.points))


def _of_lines(lines: list[LineView], scoring: set[str]) -> Iterator[Result]:
    for line in lines:
        is_only_words = any(isinstance(event, Noted | NewMerchant) for event in line.events)
        if line.why and not is_only_words and line.status != "put off":
            landed = (each for event in line.events if isinstance(event, Acted) for each in event.landed)
            scored = [each for each in landed if _points(each, scoring) and not each.on_target]
            points = sum(int(each.amount) for each in scored)
            track = scored[0].item if scored else ""
            yield Result(line.order, line.status in ("done", "partly"), points, track)


def _of_scenes(account: Account) -> Iterator[Result]:
    for scene in (told.event for told in account.news if isinstance(told.event, ScenePlayed)):
        if scene.verdict != "tie" and scene.faction != scene.other:
            has_won = (scene.verdict == "first") == (scene.faction == account.faction)
            yield Result(scene.title, has_won, scene.prize if has_won else 0)


def _of_rivals(account: Account, scoring: set[str]) -> Iterator[Result]:
    """Only what was done in public has a name."""
    points = Counter[str]()
    befallen = [told.event for told in account.news if isinstance(told.event, Befell)]
    for event in befallen:
        if event.faction and event.landed.on_target:
            points[event.faction] += _points(event.landed, scoring)
    yield from (Result(name, change > 0, change, kind="rival") for name, change in points.items() if change)
    if any(each.landed.effect == "Theft" and each.landed.on_target for each in befallen):
        yield Result("", False, 0, kind="theft")


def _points(landed: Landed, scoring: set[str]) -> int:
    return int(landed.amount) if landed.effect == "Track" and landed.item in scoring else 0


def best_moves(odds: list[Odds], aimed: set[str], credit: Decimal) -> list[Move]:
    """The best of each action while the credit lasts, with points before Wealth. `aimed` ones need a target."""
    moves: dict[str, Move] = {}
    for each in sorted(odds, key=lambda each: (each.unit == "Wealth", -each.worth / (each.cost or 1))):
        is_worth_it = each.worth > (each.cost if each.unit == "Wealth" else 0)
        can_be_tried = each.cost <= credit and (each.targets or each.action not in aimed)
        if is_worth_it and can_be_tried and each.action not in moves and len(moves) < _MOST_MOVES:
            target = {"With": each.targets[0]} if each.targets else {}
            moves[each.action] = Move(sentence({"Order": each.action} | target), each)
            credit -= each.cost
    return list(moves.values())

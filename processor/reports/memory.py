"""What the newsletter remembers from week to week, and what it notices. It is given the public view alone."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from processor.reports.shapes import PublicView, Standing
from processor.rules.actions import Attempted
from processor.rules.events import Event
from processor.rules.luck import TradeWar, Windfall
from processor.rules.market import Outbid, Shopped
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.riots import RiotBrokeOut

WEEKS_REMEMBERED = 12
_STREAK = 3
_LUCKY_STREAK = 5
_WEEKS_BEFORE_RECORDS = 3  # at first, nearly everything is one
_PLACES_WORTH_A_WORD = 3


class Feud(Struct, frozen=True):
    wins: dict[str, int]  # by side
    ahead: str  # who had the better of their last meeting
    week: int


class Memory(Struct, omit_defaults=True):
    """Factions are known by their ids, and merchants by their names."""

    lines: dict[str, int] = {}  # the week in which each line of colour was last printed
    form: dict[str, int] = {}  # each merchant's wins in a row; losses are negative
    luck: dict[str, int] = {}  # windfalls in a row
    records: dict[str, Decimal] = {}
    duels: dict[str, Feud] = {}  # between merchants, by the pair
    feuds: dict[str, Feud] = {}  # between factions
    standings: dict[str, Standing] = {}
    leader: str = ""
    weeks_in_the_lead: int = 0


class Noticed(Struct, frozen=True):
    """A story that is no event. Its kind names its macro in templates/stories/."""

    kind: str
    faction: str = ""
    other: str = ""
    merchant: str = ""
    opponent: str = ""
    item: str = ""
    count: Decimal | int = 0
    before: Decimal | int = 0  # the old record or rank, the week of the last meeting, or the loser's wins in a feud
    scene: str = ""  # the title of the one that it belongs to
    score: str = ""


class Observer:
    """Goes through one week. Afterwards `memory` is what the next week starts from."""

    def __init__(self, view: PublicView, before: Memory) -> None:
        self.view, self.before, self.week = view, before, view.edition.week
        self.ids = {row.faction: row.id for row in view.standings}
        self.memory = Memory(
            form=dict(before.form),
            records=dict(before.records),
            duels=self._recent(before.duels),
            feuds=self._recent(before.feuds),
            standings={row.id: row for row in view.standings},
        )

    def _recent(self, feuds: dict[str, Feud]) -> dict[str, Feud]:
        return {pair: feud for pair, feud in feuds.items() if self.week - feud.week < WEEKS_REMEMBERED}

    def notice(self) -> list[Noticed]:
        scenes = [event for event in self.view.events if isinstance(event, ScenePlayed)]
        # Of a merchant with several scenes, only the latest of each kind of remark is still true.
        about_scenes = {(each.kind, each.merchant): each for scene in scenes for each in self._scene(scene)}
        return [
            *about_scenes.values(),
            *self._feuds(),
            *self._coup(),
            *self._standings(),
            *self._records(),
            *self._luck(),
        ]

    def _scene(self, scene: ScenePlayed) -> Iterator[Noticed]:
        won = scene.verdict == "first"
        yield from self._form(scene, scene.merchant, won)
        if scene.other:  # the opponent is a faction's merchant too
            yield from self._form(scene, scene.opponent, not won)
        if scene.opponent and scene.verdict != "tie":
            winner, loser = (scene.merchant, scene.opponent) if won else (scene.opponent, scene.merchant)
            last = self._meet(self.memory.duels, Counter({winner: 1, loser: 0}), winner)
            if last and last.ahead == loser:
                yield Noticed("revenge", merchant=winner, opponent=loser, before=last.week, scene=scene.title)

    def _form(self, scene: ScenePlayed, merchant: str, won: bool) -> Iterator[Noticed]:
        if scene.verdict == "tie":
            self.memory.form[merchant] = 0
            return
        was = self.memory.form.get(merchant, 0)
        now = max(was, 0) + 1 if won else min(was, 0) - 1
        self.memory.form[merchant] = now
        if abs(now) >= _STREAK:
            kind = "winning streak" if won else "losing streak"
            yield Noticed(kind, merchant=merchant, count=abs(now), scene=scene.title)
        elif abs(was) >= _STREAK:
            kind = "luck turned" if won else "streak broken"
            yield Noticed(kind, merchant=merchant, count=abs(was), scene=scene.title)

    def _meet(self, feuds: dict[str, Feud], wins: Counter[str], ahead: str) -> Feud | None:
        """Add a meeting's wins to that pair's feud. Returns the feud as it stood before, if there was one."""
        pair = "\n".join(sorted(wins))
        last = feuds.get(pair)
        total = {side: count + (last.wins[side] if last else 0) for side, count in wins.items()}
        feuds[pair] = Feud(total, ahead, self.week)
        return last

    def _feuds(self) -> Iterator[Noticed]:
        clashes: dict[frozenset[str], Counter[str]] = {}
        for winner, loser in filter(None, map(_clash, self.view.events)):
            clashes.setdefault(frozenset((winner, loser)), Counter({loser: 0}))[winner] += 1
        for wins in clashes.values():
            (winner, won), (loser, lost) = wins.most_common()
            winner_id, loser_id = self.ids[winner], self.ids[loser]
            ahead = winner_id if won > lost else ""
            last = self._meet(self.memory.feuds, Counter({winner_id: won, loser_id: lost}), ahead)
            if not ahead:
                continue
            if last and last.ahead == loser_id:
                yield Noticed("tables turned", winner, loser, count=won, before=last.week)
            elif last and last.wins[winner_id] > last.wins[loser_id]:
                all_won, all_lost = won + last.wins[winner_id], lost + last.wins[loser_id]
                yield Noticed("upper hand", winner, loser, count=all_won, before=all_lost)
            else:
                yield Noticed("feud", winner, loser, count=won, before=lost)

    def _coup(self) -> Iterator[Noticed]:
        contests = (event for event in self.view.events if isinstance(event, Attempted) and event.other)
        best = max(contests, key=lambda each: each.change, default=None)
        if best and best.change > 0:
            yield Noticed("coup", best.faction, best.other, item=best.action, count=best.change, score=best.score)

    def _standings(self) -> Iterator[Noticed]:
        first = [row for row in self.view.standings if row.rank == 1]
        before, memory = self.before, self.memory
        memory.leader = before.leader
        if len(first) == 1:
            memory.leader = first[0].id
            memory.weeks_in_the_lead = 1 + (before.weeks_in_the_lead if before.leader == memory.leader else 0)
            if before.leader in memory.standings and before.leader != memory.leader:
                yield Noticed("new leader", first[0].faction, memory.standings[before.leader].faction)
            elif memory.weeks_in_the_lead % _STREAK == 0:
                yield Noticed("long lead", first[0].faction, count=memory.weeks_in_the_lead)
        for row in self.view.standings:
            was = before.standings.get(row.id)
            if was and was.rank and row.rank and row.rank > 1 and was.rank - row.rank >= _PLACES_WORTH_A_WORD:
                yield Noticed("climb", row.faction, count=row.rank, before=was.rank)

    def _records(self) -> Iterator[Noticed]:
        view, feats = self.view, []
        for event in view.events:
            if isinstance(event, Shopped):
                feats.append(Noticed("record purchase", event.faction, item=event.item, count=event.points))
            elif isinstance(event, RiotBrokeOut):
                feats.append(Noticed("record riot", event.faction, count=event.size))
        for row in view.standings:
            if view.score and not view.edition.finale and (was := self.before.standings.get(row.id)):
                gain = row.tracks[view.score] - was.tracks.get(view.score, row.tracks[view.score])
                feats.append(Noticed("record week", row.faction, item=view.score, count=gain))
        prices = view.prices[self.week + 1] if view.edition.commerce and not view.edition.finale else {}
        feats += [Noticed("record price", item=item, count=price) for item, price in prices.items()]
        for feat in sorted(feats, key=lambda feat: -feat.count):
            record = self.memory.records.get(feat.kind, Decimal(0))
            if feat.count > record:
                self.memory.records[feat.kind] = Decimal(feat.count)
                if record and self.week - view.edition.masthead.first_week >= _WEEKS_BEFORE_RECORDS:
                    yield replace(feat, before=record)

    def _luck(self) -> Iterator[Noticed]:
        for name in (event.faction for event in self.view.events if isinstance(event, Windfall)):
            streak = self.before.luck.get(self.ids[name], 0) + 1
            self.memory.luck[self.ids[name]] = streak
            if streak == _LUCKY_STREAK:
                yield Noticed("lucky streak", name, count=streak)


def _clash(event: Event) -> tuple[str, str] | None:
    """The winner and the loser, where one faction took on another in public."""
    match event:
        case Attempted(other=other) if other:
            won = event.succeeded
        case TradeWar():
            won = event.check.margin > 0
        case Outbid():
            won = True
        case _:
            return None
    return (event.faction, event.other) if won else (event.other, event.faction)

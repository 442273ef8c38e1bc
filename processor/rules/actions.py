"""The GM's own actions, and who learns what of each."""

import re
from collections import Counter
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from processor.rules import effects
from processor.rules.catalogue import POINT_LOST, Action, Effect
from processor.rules.context import Week, in_rounds
from processor.rules.counts import count, petitions
from processor.rules.dice import Check
from processor.rules.entries import Decreed, Tell
from processor.rules.events import Event, Outcome
from processor.rules.inputs import Order
from processor.rules.money import ZERO
from processor.rules.state import Dispute, Faction


class Landed(Struct, frozen=True):
    """One effect, as the actor may know it."""

    effect: str
    on_target: bool
    item: str = ""
    amount: Decimal = ZERO
    weeks: int = 1
    note: str = ""
    tracks: dict[str, int] = {}  # shown by a Reveal, with the treasury as its amount
    is_for_a_petition: bool = False


class Acted(Event, frozen=True):
    action: str
    other: str
    check: Check | None
    landed: list[Landed]
    needs_ruling: bool
    guard: int = 0  # the size of the target's Guard

    @property
    def outcome(self) -> Outcome:
        return "failed" if self.check and self.check.failed else "done"


class Befell(Event, frozen=True):
    """One effect, as the target may know it."""

    landed: Landed
    other: str = ""  # the actor, who is named only by a Dispute or by showing their own books
    faction: str = ""  # the actor and the action, if the newsletter has them
    action: str = ""


class Attempted(Event, frozen=True):
    """The public side of an action."""

    action: str
    faction: str
    other: str
    succeeded: bool
    score: str = ""  # its name, if it is public
    change: int = 0  # in the actor's
    their_change: int = 0


class ForRuling(Event, frozen=True):
    faction: str
    acted: Acted


class ActionNote(Event, frozen=True):
    faction: str
    action: str
    text: str


def play_actions(week: Week) -> None:
    """Those that guard come first. Then in round k each faction plays its k-th action line."""
    actions = {action.name: action for action in week.inputs.cast.catalogue.actions}
    if not actions:
        return
    guarding = {name for name, action in actions.items() if action.guards}
    orders = in_rounds([week.lines(faction, *actions) for faction in week.factions])
    tried, announcements = Counter[tuple[str, str]](), list[str]()
    for order in sorted(orders, key=lambda order: order.kind not in guarding):
        actor, action = week[order.faction], actions[order.kind]
        tried[actor.id, action.name] += 1
        if action.cost:
            week.spenders.add(actor.id)
        if order.note:
            week.tell_gm(ActionNote(actor.id, action.name, order.note))
        if tried[actor.id, action.name] > action.limit:
            week.refuse(order, "limit")
        elif action.cost > actor.credit:
            week.refuse(order, "frozen" if actor.frozen else "credit", action.cost, actor.credit)
        else:
            _Attempt(week, action, order, announcements).play(tried[actor.id, action.name])
    for text in sorted(announcements):  # any other order would hint at who acted
        week.announce(Decreed("Announce", note=text))


class _Attempt:
    def __init__(self, week: Week, action: Action, order: Order, announcements: list[str]) -> None:
        self.week, self.action, self.order, self.announcements = week, action, order, announcements
        self.actor = week[order.faction]
        self.target = week[order.other] if order.other else None
        self.margin = 0
        self.guard = week.guards.get((order.other, order.faction), 0) if action.resisted_by else 0

    def play(self, number: int) -> None:
        week, action, order = self.week, self.action, self.order
        week.pay(self.actor, action.cost, "action", action.name)
        check = self._roll(f"{action.name} {number}") if action.stat else None
        self.margin = check.margin if check else 0
        own, theirs = self._scores()
        landed = self._apply_all([effect for effect in action.effects if effect.applies(self.margin)])
        acted = Acted(action.name, order.other, check, landed, not action.effects, self.guard)
        week.answer(order, acted)
        if acted.needs_ruling:
            week.tell_gm(ForRuling(order.faction, acted))
        if action.public:
            own_now, theirs_now = self._scores()
            changes = week.public_score, own_now - own, theirs_now - theirs
            week.announce(Attempted(action.name, order.faction, order.other, self.margin >= 0, *changes))

    def _apply_all(self, applying: list[Effect]) -> list[Landed]:
        to_count = {effect.for_each for effect in applying} - {"", POINT_LOST}
        counts = {what: count(self.week, what, self.actor, self.target) for what in to_count}
        score_before, landed = self._scores()[0], []
        for effect in applying:
            if effect.for_each == POINT_LOST:
                counts[POINT_LOST] = max(0, score_before - self._scores()[0])
            landed.append(self._apply(effect, counts.get(effect.for_each, 0)))
        if counts.get("Petition"):
            self._settle_petitions()
        return landed

    def _scores(self) -> tuple[int, int]:
        score = self.week.public_score
        return self.actor.track(score), self.target.track(score) if self.target else 0

    def _roll(self, label: str) -> Check:
        week, action = self.week, self.action
        if action.resisted_by and self.target:
            return week.resisted_check(self.actor, label, action.stat, self.target, action.resisted_by, self.guard)
        return week.check(self.actor, label, action.stat, action.difficulty)

    def _settle_petitions(self) -> None:
        week = self.week
        settled = petitions(week, self.actor, week[self.order.other])
        week.state.disputes = tuple(each for each in week.state.disputes if each not in settled)
        week.announce(Decreed("Settle dispute", self.actor.id, self.order.other))

    def _apply(self, effect: Effect, counted: Decimal | int) -> Landed:
        on, other = (self.target, self.actor) if effect.on_target and self.target else (self.actor, self.target)
        if effect.kind in ("Tell", "Announce"):
            return self._words(effect, on)
        if effect.kind in ("Dispute", "Reveal") and other:
            return self._between(effect, on, other)
        size = effect.size(self.margin, counted)
        if effect.kind == "Guard" and other:
            self.week.guards[on.id, other.id] += int(size)
            return Landed(effect.kind, effect.on_target, amount=size)
        changed = self._change(effect, size, on, other)
        landed = Landed(effect.kind, effect.on_target, effect.item, changed, effect.weeks)
        landed = replace(landed, is_for_a_petition=True) if counted and effect.for_each == "Petition" else landed
        if self.target and changed and (effect.on_target or effect.kind == "Theft"):
            befell = Befell(landed, "", self.actor.id, self.action.name) if self.action.public else Befell(landed)
            self.week.tell(befell, self.target.id)
        if effect.on_target and effect.kind not in ("Theft", "Casualties"):
            # How far it got would show what the target had.
            return replace(landed, amount=size)
        return landed

    def _change(self, effect: Effect, size: Decimal, on: Faction, other: Faction | None) -> Decimal:
        week = self.week
        match effect.kind:
            case "Track":
                return Decimal(effects.move_track(on, effect.item, int(size)))
            case "Wealth" if effect.on_target:
                return effects.change_wealth(week, on, size, "another's doing")
            case "Wealth":
                return effects.change_wealth(week, on, size, "outcome", self.action.name)
            case "Theft":
                return effects.steal(week, on, size, other)
            case "Boost":
                return Decimal(effects.boost(on, effect.item, int(size), week.next, effect.weeks))
            case "Casualties":
                return Decimal(effects.change_casualties(week, on, int(size)))
        return Decimal(effects.change_lost_production(on, int(size)))

    def _words(self, effect: Effect, on: Faction) -> Landed:
        names = {"faction": self.actor.name, "target": self.target.name if self.target else "", "margin": self.margin}
        text = re.sub(r"(?i)\{(faction|target|margin)\}", lambda found: str(names[found[1].lower()]), effect.note)
        if effect.kind == "Announce":
            self.announcements.append(text)
        elif effect.on_target:
            self.week.tell(Tell(text), on.id)
            text = ""
        return Landed(effect.kind, effect.on_target, note=text)

    def _between(self, effect: Effect, on: Faction, other: Faction) -> Landed:
        week = self.week
        if effect.kind == "Dispute":
            week.state.disputes += (Dispute(on.id, other.id, self.action.name, week.number),)
            landed = Landed(effect.kind, effect.on_target, self.action.name)
        else:
            tracks = {name: on.track(name) for name in week.inputs.cast.catalogue.track_names}
            landed = Landed(effect.kind, effect.on_target, amount=on.balance, tracks=tracks)
        if effect.kind == "Dispute" or not effect.on_target:
            week.tell(Befell(landed, self.actor.id), self.order.other)
        return landed

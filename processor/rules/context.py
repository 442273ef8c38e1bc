"""The week in play: what every rule reads, and the only ways to roll, move Wealth or tell anyone anything."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from operator import attrgetter

from processor.rules.dice import Check, Dice, Roll
from processor.rules.events import Event, Fact, Ledger, Posting, Refused, Rolled, SetByHand, UnusedRoll
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Inputs, Order
from processor.rules.money import ZERO
from processor.rules.names import WORLD
from processor.rules.state import Faction, State


def in_rounds(sheets: Sequence[Sequence[Order]]) -> list[Order]:
    """Every faction's first line, then every faction's second, and so on."""
    return [order for round_ in zip_longest(*sheets) for order in round_ if order]


class Week:
    def __init__(self, rules: HouseRules, state: State, inputs: Inputs, dice: Dice, is_moving_in: bool = False) -> None:
        self.is_moving_in = is_moving_in  # this is the first week here of a game that was under way
        self.rules = rules
        self.state = state
        self.inputs = inputs
        self.dice = dice
        self.public_score = inputs.cast.catalogue.public_score(rules)
        self.number = state.week
        self.next = state.week + 1
        self.factions = [faction for faction in state.factions.values() if faction.active]  # in Commerce order
        self.facts: list[Fact] = []
        self.spenders: set[str] = set()  # factions that selected a Wealth action
        self.bought: Counter[tuple[str, str]] = Counter()  # points by faction and item, on the market
        self.checks: Counter[str] = Counter()  # the GM's, by faction
        self.guards: Counter[tuple[str, str]] = Counter()  # by the faction that resists, and the one that acts
        self._opening = {faction.id: faction.balance for faction in self.factions}
        self._ledgers: dict[str, list[Posting]] = defaultdict(list)
        self._shown: set[Roll] = set()
        self._orders: dict[str, dict[str, list[Order]]] = {}
        self._sheets: dict[str, list[Order]] = {}
        for order in sorted(inputs.orders, key=attrgetter("line")):
            self._sheets.setdefault(order.faction, []).append(order)
            self._orders.setdefault(order.kind, {}).setdefault(order.faction, []).append(order)

    def __getitem__(self, id: str) -> Faction:
        return self.state.factions[id]

    # Orders

    def lines(self, faction: Faction, *kinds: str) -> list[Order]:
        """One faction's lines of these kinds, from the top of its sheet."""
        return [order for order in self._sheets.get(faction.id, ()) if order.kind in kinds]

    def orders(self, kind: str) -> Iterator[tuple[Faction, Order]]:
        """Everyone's lines of one kind, in Commerce order."""
        if written := self._orders.get(kind):
            for faction in self.factions:
                for order in written.get(faction.id, ()):
                    yield faction, order

    # Dice

    def roll(self, owner: str, label: str, sides: int, count: int = 1) -> Roll:
        return self.dice.roll(owner, label, count, sides)

    def check(self, faction: Faction, label: str, stat: str, difficulty: int, bonus: int = 0) -> Check:
        roll = self.dice.roll(faction.id, label, 1, self.rules.check_die)
        return Check(roll, faction.in_force(stat, self.number) + bonus, difficulty)

    def contest(self, defender: Faction, defence: str, attacker: Faction, attack: str, public: bool = False) -> Check:
        """The defender's Commerce roll sets the Difficulty of the attacker's. Each sees both."""
        guard = self.check(defender, defence, "Commerce", 0)
        check = self.check(attacker, attack, "Commerce", guard.total)
        self.show(guard.roll, check.roll, to=() if public else (defender.id, attacker.id))
        return check

    def resisted_check(
        self, faction: Faction, label: str, stat: str, target: Faction, resisted_by: str, guard: int = 0
    ) -> Check:
        """The faction owns the target's roll too, so that the target's dice do not show the attempt.

        A guard moves that die no further than it could have fallen, or the public margin would give it away.
        """
        faces = self.rules.check_die
        resistance = self.dice.roll(faction.id, f"{label} resist", 1, faces).result
        if guard:
            resistance = max(1, min(resistance + guard, faces))
        return self.check(faction, label, stat, resistance + target.in_force(resisted_by, self.number))

    def show(self, *rolls: Roll, to: Sequence[str] = ()) -> None:
        """Let everyone see these rolls, or just some factions: they are told of any that the GM set."""
        for roll in rolls:
            if roll.by_hand and roll not in self._shown:
                self.facts.append(Fact(SetByHand(roll.owner, roll), public=not to, factions=tuple(to)))
                self._shown.add(roll)

    # Wealth

    def gain(self, faction: Faction, amount: Decimal, what: str, detail: str = "", other: str = "") -> None:
        """Every change of balance comes through here."""
        if not amount:
            return
        faction.balance += amount
        ledger = self._ledgers[faction.id]
        last = ledger[-1] if ledger else None
        if last and what == "purchase" == last.what and last.detail == detail:
            amount += ledger.pop().amount  # points are paid for one by one, but read as one bill
        ledger.append(Posting(what, amount, faction.balance, detail, other))
        if faction.balance > self.rules.treasury_cap:
            self.gain(faction, self.rules.treasury_cap - faction.balance, "overflow")
        faction.test_debt_limit()

    def pay(self, faction: Faction, amount: Decimal, what: str, detail: str = "", other: str = "") -> None:
        self.gain(faction, -amount, what, detail, other)

    def seize(self, faction: Faction, amount: Decimal, what: str, detail: str = "", other: str = "") -> Decimal:
        """Take as much of the amount as cash allows."""
        taken = min(amount, faction.cash)
        self.pay(faction, taken, what, detail, other)
        return taken

    def force_loss(self, faction: Faction, amount: Decimal, what: str, detail: str = "") -> Decimal:
        """Take as much of the amount as the debt limit allows."""
        taken = min(amount, faction.exposure)
        self.pay(faction, taken, what, detail)
        return taken

    def transfer(self, payer: Faction, payee: Faction, amount: Decimal, what: str, detail: str = "") -> None:
        if amount > ZERO:
            self.pay(payer, amount, what, detail, payee.id)
            self.gain(payee, amount, what, detail, payer.id)

    # Who is told

    def announce(self, event: Event) -> None:
        self.facts.append(Fact(event, public=True))

    def tell(self, event: Event, *factions: str) -> None:
        self.facts.append(Fact(event, factions=factions))

    def tell_gm(self, event: Event) -> None:
        self.facts.append(Fact(event))

    def answer(self, order: Order, event: Event) -> None:
        """Tell a faction what came of one of its lines."""
        self.facts.append(Fact(event, factions=(order.faction,), line=order.line))

    def refuse(self, order: Order, reason: str, needed: Decimal | None = None, had: Decimal | None = None) -> None:
        self.answer(order, Refused(reason, order.other, needed, had))

    def close_books(self) -> None:
        """Give each faction its ledger and its rolls."""
        rolls: dict[str, list[Roll]] = defaultdict(list)
        for roll in self.dice.rolled.values():
            rolls[roll.owner].append(roll)
            if roll.by_hand:
                self.show(roll, to=() if roll.owner == WORLD else (roll.owner,))
        for faction in self.factions:
            self.tell(Ledger(self._opening[faction.id], self._ledgers[faction.id], faction.balance), faction.id)
            self.tell(Rolled(rolls[faction.id]), faction.id)
        self.announce(Rolled(rolls[WORLD]))
        for unused in self.dice.unused():
            self.tell_gm(UnusedRoll(unused.owner, unused.label, unused.result))

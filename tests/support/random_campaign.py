"""Seeded random campaigns for the rules, biased towards corners. Every line is one that the sheets would accept."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from random import Random

from msgspec.structs import replace

from processor.forms.schema import EFFECTS
from processor.rules.catalogue import BASE_STATS, Action, Catalogue, Effect, Stat, Track
from processor.rules.dice import SetRoll
from processor.rules.events import Fact
from processor.rules.house_rules import HouseRules, Item
from processor.rules.inputs import Cast, Champion, Charter, Entry, Inputs, Merchant, Order, Pick, Scene
from processor.rules.state import State
from processor.rules.week import resolve

NAMES = ("Ash", "birch", "Cedar", "Dune", "Élan", "Fir", "Red Dot")
ITEMS = BASE_STATS[1:]
OWN_GAME = 1000  # from this seed on, the GM has stats, tracks and actions of their own
COINS = (1, 2, 5, 10)
TRAITS = ("Athletic", "Hardy", "Perceptive", "Iron-Willed", "Dextrous")
ADVANTAGES = ("", "Bottomless Pockets", "High Stakes Gambler", "Dead Cat Bounce", "Big Spender")
HIRES = ("Hire for matches", "Hire for tournament")
LOADED = ("buy Military", "buy Production", "buy Insight", "hire champion", "bribe", "labour", "loyalty", "fortune")


@dataclass
class Played:
    rules: HouseRules
    secret: bytes
    before: State
    inputs: Inputs
    after: State
    facts: list[Fact]


def play(seed, weeks):
    """Each week of one campaign, resolved."""
    campaign, state = RandomCampaign(seed), State()
    for _ in range(weeks):
        inputs = campaign.next_week(state)
        after, facts = resolve(campaign.rules, state, inputs, campaign.secret)
        yield Played(campaign.rules, campaign.secret, state, inputs, after, facts)
        state = after


@cache
def corpus():
    """The weeks that the tests share. Do not change them."""
    return [week for seed in (*range(40), *range(OWN_GAME, OWN_GAME + 12)) for week in play(seed, 25)]


def events(facts, *kinds):
    return [fact.event for fact in facts if fact.event.kind in kinds]


def random_catalogue(luck):
    stats = (Stat("Spice", Item(luck.choice((5, 15)), Decimal(3))), Stat("Piety"))
    catalogue = Catalogue(stats, (Track("Renown"), Track("Heat", secret=True)))

    def effect():
        kind = luck.choice(list(EFFECTS))
        item = {"Boost": luck.choice(catalogue.stats), "Track": luck.choice(catalogue.track_names)}.get(kind, "")
        sizes = (Decimal(luck.choice(("0", "2", "-3", "0.25", "-0.75", "12.50"))) for _ in range(2))
        when, note = luck.choice(("Success", "Failure", "Always")), "By {margin}."
        return Effect(kind, when, luck.random() < 0.5, item, *sizes, luck.choice((1, 3)), note)

    def action(name):
        stat = luck.choice(("", *catalogue.rolled))
        resisted_by = luck.choice(("", luck.choice(catalogue.rolled))) if stat else ""
        cost, effects = Decimal(luck.choice((0, 2, 30))), tuple(effect() for _ in range(luck.choice((0, 1, 3, 5))))
        return Action(name, "", cost, stat, 18, resisted_by, luck.choice((1, 2)), luck.random() < 0.5, effects)

    return replace(catalogue, actions=tuple(map(action, ("Heist", "Long Con", "Quest", "Feast"))))


class RandomCampaign:
    def __init__(self, seed):
        self.random = Random(seed)
        self.secret = self.random.randbytes(32)
        self.catalogue = random_catalogue(Random(f"own game {seed}")) if seed >= OWN_GAME else Catalogue()
        self.rules = self.catalogue.on_the_market(self._house_rules())
        self.commerce = self.pick((0, 1, 3, 5), (10, 10, 11), (8, 12, 15, 20), (0, 5, 10, 25, 40))
        self.factions = [self._charter(name) for name in self.random.sample(NAMES, self.pick(1, 2, 3, 3, 4, 4, 5))]
        self.champions = [Champion(name, tier="Primary") for name in ("Brass Ida", "old Tam")]
        self.champions += [Champion(name, self._anyone(), "Tertiary") for name in ("Wren", "pike")]
        self.merchants = [self._merchant(name) for name in ("Mara", "Nico", "Old Oona")]

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def wealth(self, most=20):
        return Decimal(self.pick(self.random.randint(1, most) * 100, self.random.randint(1, most * 100))) / 100

    def next_week(self, state):
        if state.week:
            self._edit_cast()
        scenes = [self._scene(f"Scene {number}") for number in range(self.pick(0, 0, 1, 2, 4))]
        return Inputs(
            Cast(list(self.factions), list(self.champions), list(self.merchants), self.catalogue),
            orders=self._orders(state),
            entries=[self._entry() for _ in range(self.pick(0, 0, 1, 2, 5))],
            scenes=scenes,
            picks=[self._pick(scene, name) for scene in scenes for name in scene.merchants if self.chance(0.85)],
            rolls=self._set_rolls(),
        )

    def _house_rules(self):
        rules = HouseRules(
            commerce=self.chance(0.93),
            profit_and_loss=self.chance(0.7),
            trade_wars=self.chance(0.6),
            market_shocks=self.chance(0.5),
            easy_ties=self.pick("player", "heads"),
            investment_cap=self.pick(None, None, Decimal(4), Decimal("32.50"), Decimal(100)),
        )
        if self.chance(0.25):
            rules.market[self.pick(*ITEMS)] = Item(self.pick(0, 5, 20), self.pick(Decimal(0), self.wealth(6)))
        return rules

    def _charter(self, name):
        base = {stat: self.pick(0, 1, 3, 5, 9, 10, 14, 20) for stat in ITEMS} | {"Commerce": self.pick(*self.commerce)}
        start = self.pick(Decimal(0), Decimal(0), self.wealth(), self.wealth(200), self.wealth(200))
        base |= {stat.name: self.pick(0, 4, 12) for stat in self.catalogue.own_stats}
        tracks = {name: self.pick(0, 5) for name in self.catalogue.track_names}
        return Charter(name, name, base, Decimal(10**12 - 20) if self.chance(0.02) else start, tracks=tracks)

    def _merchant(self, name):
        traits = tuple(self.random.sample(TRAITS, 3))
        return Merchant(name, self._anyone(), self.pick(*ADVANTAGES), traits, "Easy Smile", "Long Memory")

    def _anyone(self, but=""):
        return self.pick(*[each.id for each in self.factions if each.id != but] or [""])

    def _edit_cast(self):
        for at, each in enumerate(self.factions):
            if self.chance(0.03 if each.active else 0.4):
                self.factions[at] = replace(each, active=not each.active)
            elif self.chance(0.03):
                self.factions[at] = replace(each, name=f"{self.pick('Aa', 'new', 'Zed')} {each.id}")
            elif self.chance(0.06):
                self.factions[at] = replace(each, base=self._charter(each.id).base)
        if not any(each.active for each in self.factions):
            self.factions[0] = replace(self.factions[0], active=True)
        waiting = [name for name in NAMES if all(each.id != name for each in self.factions)]
        if waiting and self.chance(0.04):
            self.factions.append(self._charter(self.pick(*waiting)))

    def _orders(self, state):
        active = [each.id for each in self.factions if each.active]
        orders = []
        for id in active:
            for _ in range(self.pick(0, 0, 1, 3, 5, 8)):
                orders += self._lines(id, [other for other in active if other != id])
            orders += self._own_game(id, [other for other in active if other != id])
            if (now := state.factions.get(id)) and (now.riot or now.mutineers) and self.chance(0.6):
                orders.append(self._unrest(id))
        orders = [order for order in orders if self._allowed(order.kind)]
        self.random.shuffle(orders)
        sheets = [[order for order in orders if order.faction == id] for id in active]
        return [replace(order, line=line) for sheet in sheets for line, order in enumerate(sheet)]

    def _own_game(self, id, rivals):
        lines = []
        for _ in range(self.pick(0, 1, 2, 5) if self.catalogue.actions else 0):
            action = self.pick(*self.catalogue.actions)
            if rivals or not action.has_target:
                other = self.pick(*rivals) if action.has_target else ""
                lines.append(Order(action.name, id, 0, other=other, note=self.pick("", "", "By night.")))
            if self.chance(0.3):
                lines.append(Order("Buy", id, 0, "Spice", Decimal(2)))
        return lines

    def _allowed(self, kind):
        if kind in ("Article", "Rumour", "Message", "Note to GM", "Venture", "Pass"):
            return True
        return self.rules.commerce and (kind != "Trade war" or self.rules.trade_wars)

    def _lines(self, id, rivals):
        """One line, or a few that belong together."""
        other = self.pick(*rivals or [""])
        points = Decimal(self.pick(1, 1, 2, 3, 5, 12))
        limit = self.pick(None, None, None, Decimal(8), Decimal(12), self.wealth(15))

        def line(kind, **cells):
            return [Order(kind, id, 0, **cells)]

        match self.pick(*["buy"] * 5, *["outbid", "hire", "trade"] * 2, "loan", "bribe", "dismiss", "rival", "other"):
            case "buy":
                return line("Buy", item=self.pick(*ITEMS, "Military", "Production"), amount=points, price=limit)
            case "outbid":
                return line("Outbid", amount=points, price=limit or self.wealth(), other=self.pick("", "", other))
            case "hire":
                price = self.pick(limit, Decimal(35), self.wealth(50))
                return line(self.pick(*HIRES), item=self.pick("Brass Ida", "old Tam"), price=price)
            case "bribe":
                targets = [each.name for each in self.champions if each.faction in rivals]
                return line("Bribe", item=self.pick(*targets)) if targets else []
            case "dismiss":
                return line("Dismiss", item=self.pick("Production", "Military"), amount=points)
            case "trade" if other:
                price = self.pick(Decimal(0), Decimal("0.01"), self.wealth(4), self.wealth())
                offer = Order("Sell to", id, 0, self.pick(*BASE_STATS), points, other, price)
                swindles = [Order("Swindle", a, 0, other=b) for a, b in ((id, other), (other, id)) if self.chance(0.4)]
                return self._deal(offer, "Buy from") + swindles
            case "loan" if other:
                price, weeks = self.pick(None, Decimal(0), self.wealth(80)), self.pick(1, 1, 2, 3)
                return self._deal(Order("Lend", id, 0, "", self.wealth(), other, price, weeks), "Borrow")
            case "rival" if other:
                kind = self.pick("Give", "Give", "Petition", "Petition", "Trade war", "Trade war", "Swindle")
                return line(kind, other=other, amount=self.wealth() if kind == "Give" else Decimal(0))
        own = [each.name for each in self.merchants if each.faction == id]
        return self.pick(
            [self._unrest(id)],
            line("Pass"),
            line(self.pick("Article", "Rumour", "Note to GM"), note="A few words."),
            line("Message", other=other, note="Shall we talk?") if other else [],
            line("Venture", item=own[0], note="A bold plan.") if own else [],
        )

    def _deal(self, offer, reply):
        answer = replace(offer, kind=reply, faction=offer.other, other=offer.faction)
        near_miss = replace(answer, amount=answer.amount + 1)
        return self.pick(*[[offer, answer]] * 6, [offer, near_miss], [offer, offer, answer], [offer, answer, answer])

    def _unrest(self, id):
        kind = self.pick("Wait", "Negotiate riot", "Break strike", "Fight mutineers", "Fight mutineers")
        return Order(kind, id, 0, amount=Decimal(0 if kind == "Wait" else self.pick(0, 0, 1, 3, 30)))

    def _entry(self):
        id = self._anyone()
        other, weeks = self._anyone(but=id), self.pick(1, 1, 2, 4)
        signed = Decimal(self.pick(-12, -3, -1, 1, 2, 6, 15))
        rest = Entry("Rest", item=self.pick(*self.merchants).name)
        between = ("War", "Peace", "Peace", "Cancel loans", "Settle dispute") if other else ()
        factor = Decimal(self.pick("0.333", "0.5", "1.05", "2"))
        if self.catalogue.tracks and self.chance(0.4):
            return self.pick(
                Entry("Track", id, "Renown", signed, reason="For services"),
                Entry("Check", id, self.pick(*self.catalogue.rolled), Decimal(15), self.pick("", other)),
                Entry("Tell", id, note="Psst."),
                Entry("Twist", item=rest.item, note="A cousin."),
            )
        return self.pick(
            rest,
            Entry("Announce", note="Hear ye."),
            *(Entry(kind, id, other=other) for kind in between),
            *[Entry("Wealth", id, amount=self.wealth(60) * self.pick(1, -1, -1))] * 2,
            *[Entry("Boost", id, self.pick(*BASE_STATS), signed, weeks=weeks)] * 3,
            Entry("Theft", id, amount=self.wealth(300), other=self.pick("", other)),
            Entry("Casualties", id, amount=signed),
            Entry("Price", self.pick("", id), self.pick(*ITEMS), factor, weeks=weeks),
            Entry("Riot", id, amount=Decimal(self.pick(0, 1, 5, 9, 40))),
            Entry("Lost Production", id, amount=signed),
            Entry("Rout mutineers", id),
            Entry("Reveal secret", id, self.pick("Wren", "pike")),
            Entry("New arc") if self.chance(0.3) else rest,
        )

    def _scene(self, title):
        merchant, rival = (each.name for each in self.random.sample(self.merchants, 2))
        rival, character = self.pick((rival, ""), (rival, ""), ("", "The Duke"), ("", ""), ("", ""))
        easy = not (rival or character) and self.chance(0.3)
        return Scene(
            title,
            merchant,
            rival=rival,
            character=character,
            gm_coin=0 if rival or easy else self.pick(*COINS),
            open=self.chance(0.5),
            risking=self.chance(0.7),
            easy=easy,
            ties=self.pick(None, None, True, False),
            traits=tuple(self.random.sample(TRAITS, self.pick(0, 0, 1, 2))),
            flair=self.pick("", "", "Merchant", *(("Opponent", "Both") if rival else ())),
            flips=self.pick(1, 1, 1, 2, 3, 4, 9, 25),
            stake=self.pick(Decimal(0), self.wealth(40)),
            private=self.chance(0.2),
        )

    def _pick(self, scene, merchant):
        coin, up_to, bounce = (self.pick(0, *COINS) for _ in range(3))
        return Pick(scene.title, merchant, coin, up_to, bounce, big_spend=self.chance(0.6))

    def _set_rolls(self):
        """Natural 1s and 20s, and equal rolls for Commerce order, far more often than the dice give them."""
        ids = [each.id for each in self.factions]
        rolls = [SetRoll(id, label, self.pick(1, 20)) for id in ids for label in LOADED if self.chance(0.12)]
        return rolls + [SetRoll(id, "order", 50) for id in ids] * self.chance(0.2)

"""Every game number, with its default. The descriptions become campaign.toml's comments and the settings page."""

from decimal import Decimal as D
from typing import Annotated as A
from typing import Literal

from msgspec import Meta, Struct, field


def about(text: str) -> Meta:
    return Meta(description=text)


def _between(low: str, high: str, places: int) -> Meta:
    # msgspec has no bounds for decimals, so the settings reader applies these.
    return Meta(extra={"low": D(low), "high": D(high), "places": places})


Count = A[int, Meta(ge=0, le=1000)]
Positive = A[int, Meta(ge=1, le=1000)]
Die = A[int, Meta(ge=2, le=100)]
Cost = A[D, _between("0", "1000000000000", 2)]
Unit = A[D, _between("0.01", "1000000000000", 2)]
Share = A[D, _between("0", "1", 6)]
Factor = A[D, _between("0", "1000", 6)]
Pence = Literal[1, 2, 5, 10]
Amounts = A[tuple[Cost, ...], Meta(min_length=1, max_length=100)]


class Item(Struct, frozen=True):
    difficulty: A[Count, about("Difficulty of its Negotiation")]
    base_cost: A[Cost, about("Cost of one point, before modifiers")]


def _market() -> dict[str, Item]:
    return {
        "Insight": Item(15, D("3.00")),
        "Politics": Item(20, D("4.00")),
        "Espionage": Item(25, D("5.00")),
        "Production": Item(10, D("2.00")),
        "Military": Item(15, D("6.00")),
    }


class Investment(Struct, frozen=True):
    lot: A[Unit, about("Cash earns a return in whole lots of this size")] = D("5.00")
    usual_return: A[Cost, about("What a lot earns")] = D("1.00")
    difficulty: A[Count, about("Difficulty of the investment roll")] = 20
    margin_step: A[Positive, about("Each this much margin raises the return")] = 5
    step_return: A[Cost, about("What each such step adds for a lot")] = D("1.00")
    best_return: A[Cost, about("The most that a lot earns")] = D("5.00")


class Negotiation(Struct, frozen=True):
    allowance: A[Cost, about("Wealth that may be spent for each point of margin")] = D("5.00")
    margin_step: A[Positive, about("Each this much margin earns a discount")] = 5
    discount: A[Share, about("The discount for each step")] = D("0.1")
    best_discount: A[Share, about("The largest discount")] = D("0.5")
    weeks: A[Positive, about("Weeks that a boost, a hired champion or a bribe lasts")] = 1
    critical_weeks: A[Count, about("Weeks added by a critical success, also to covered wages")] = 1
    critical_loss: A[Share, about("Share of the base cost lost on a critical failure")] = D("0.5")


class Prices(Struct, frozen=True):
    diminishing_returns: A[
        tuple[tuple[Count, Factor], ...], about("Pairs of a level, and the multiplier for points above it")
    ] = ((10, D("1.25")), (15, D("1.5")), (20, D("2")))
    demand: A[Factor, about("Rise in price for each point bought lately")] = D("0.05")
    demand_weeks: A[Count, about("Weeks for which a purchase raises the price")] = 2


class Mercenaries(Struct, frozen=True):
    pool: A[Count, about("Mercenaries in the pool for each faction")] = 5
    wage_divisor: A[Positive, about("The wage is the price paid, divided by this")] = 3
    auction_step: A[Cost, about("What an auction's winner pays over the next ceiling")] = D("0.25")
    loot: A[Cost, about("What each mutineer loots a week")] = D("2.00")


class Champions(Struct, frozen=True):
    hire_difficulty: A[Count, about("Difficulty of hiring one")] = 25
    matches_cost: A[Cost, about("Base cost for matches")] = D("10.00")
    tournament_cost: A[Cost, about("Base cost for a tournament")] = D("30.00")
    bribe_difficulty: A[Count, about("Difficulty of a bribe")] = 25
    bribe_cost: A[Cost, about("Base cost of a bribe")] = D("30.00")


class Riots(Struct, frozen=True):
    labour_difficulty: A[Count, about("Difficulty of the labour check, before adding the workers")] = 5
    size_per_worker: A[Count, about("Size of a new riot for each worker")] = 2
    grow_die: A[Die, about("Die by which a riot grows while waiting")] = 6
    fade_die: A[Die, about("Die by which it shrinks")] = 10
    talks_difficulty: A[Count, about("Difficulty of talks, before adding the size")] = 15
    bonus_cost: A[Unit, about("Cost of +1 on talks")] = D("2.00")
    size_per_unit: A[Positive, about("Size of riot that fights as one unit")] = 4
    production_per_unit: A[Count, about("Production lost for each rioter unit killed")] = 1


class Battles(Struct, frozen=True):
    rounds: A[int, Meta(ge=1, le=20), about("The most rounds in a battle")] = 3
    die: A[Die, about("Die that each unit rolls")] = 6
    gap_per_loss: A[Positive, about("Difference that costs the lower side one unit")] = 6


class Trades(Struct, frozen=True):
    stat_divisor: A[Positive, about("A seller can part with its base stat divided by this")] = 3
    swindle_loss: A[Cost, about("What a swindled faction loses for each point of margin")] = D("2.00")
    swindle_share: A[Share, about("Share of that loss which the swindler gains")] = D("0.5")


_FORTUNES = tuple(D(f"{amount}.00") for amount in (2, 3, 4, 5, 7, 10))


class Fortune(Struct, frozen=True):
    difficulty: A[Count, about("Difficulty of the profit and loss roll")] = 20
    windfalls: A[Amounts, about("Wealth gained, for each face of the table's die")] = _FORTUNES
    mishaps: A[Amounts, about("Wealth lost, for each face of the table's die")] = _FORTUNES


class TradeWars(Struct, frozen=True):
    cost: A[Cost, about("Cost of waging one")] = D("5.00")
    multiplier: A[Factor, about("What it does to the target's prices next week")] = D("1.25")


class Shock(Struct, frozen=True):
    die: A[Die, about("Its lowest face is a shortage and its highest a surplus")] = 6
    shortage: A[Factor, about("Price multiplier in a shortage")] = D("1.5")
    surplus: A[Factor, about("Price multiplier in a surplus")] = D("0.75")


class Merchants(Struct, frozen=True):
    purse: A[tuple[Pence, ...], about("The starting Purse")] = (1, 1, 1, 1, 1, 2, 2, 2, 5, 5, 10)
    traits: A[Count, about("The most traits that a merchant has")] = 3
    trait_bonus: A[Count, about("What a relevant trait adds to the primary coin")] = 1
    flair_coin: A[Pence, about("Bonus coin for a relevant Persona or Quirk")] = 1
    easy_coin: A[Pence, about("The environment's coin in an easy challenge")] = 1
    empty_coin: A[Pence, about("The coin that an empty Purse flips")] = 1
    pockets: A[tuple[Pence, ...], about("Extra starting coins for Bottomless Pockets")] = (1, 1)
    gambler_risks: A[Pence, about("The coin that a High Stakes Gambler must Risk")] = 10
    gambler_coin: A[Pence, about("The bonus coin that it earns")] = 2
    rest: A[Count, about("Coins taken back in a week of rest")] = 3


class HouseRules(Struct, frozen=True):
    commerce: A[bool, about("false plays the merchants alone")] = True
    profit_and_loss: A[bool, about("Weekly windfalls and mishaps")] = True
    trade_wars: A[bool, about("Allows the Trade war order")] = False
    market_shocks: A[bool, about("Weekly shortages and surpluses")] = False
    easy_ties: A[Literal["player", "heads"], about('"heads" flips an easy tie of tails again')] = "player"
    majority: A[Literal["delegates", "votes cast"], about('"votes cast" needs only more Yes than No')] = "delegates"
    public_treasuries: A[bool, about("Prints every treasury in the newsletter")] = False
    open_bidding: A[bool, about("Tells rivals of a hire before it is played, so that they can outbid it")] = False
    bidding_hours: A[Count, about("With a deadline, the least notice that they get")] = 24
    score: A[str, about("The track that ranks the standings and the finale"), Meta(examples=["Renown"])] = ""
    investment_cap: A[Cost | None, about("The most Wealth that earns a return"), Meta(examples=[100])] = None
    treasury_cap: A[Unit, about("The most that a treasury holds")] = D("1000000000000.00")
    income: A[Factor, about("Weekly Wealth for each point of Commerce")] = D(1)
    debt_limit: A[Factor, about("Debt allowed for each point of base Commerce")] = D(1)
    check_die: A[Die, about("The die for checks")] = 20
    order_die: A[Die, about("The die for ties in Commerce order")] = 100
    market: dict[str, Item] = field(default_factory=_market)
    investment: Investment = Investment()
    negotiation: Negotiation = Negotiation()
    prices: Prices = Prices()
    mercenaries: Mercenaries = Mercenaries()
    champions: Champions = Champions()
    riots: Riots = Riots()
    battles: Battles = Battles()
    trades: Trades = Trades()
    fortune: Fortune = Fortune()
    trade_war: TradeWars = TradeWars()
    shock: Shock = Shock()
    merchants: Merchants = Merchants()

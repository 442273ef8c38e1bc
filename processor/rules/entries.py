"""The GM's entries: how the rest of the wider game reaches Bourse."""

from collections.abc import Callable
from decimal import Decimal

from msgspec.structs import replace

from processor.rules import effects
from processor.rules.context import Week
from processor.rules.dice import Check, Dice
from processor.rules.events import Event
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Entry, Inputs
from processor.rules.merchants.purse import lose, take_back
from processor.rules.money import ZERO, money
from processor.rules.names import fold
from processor.rules.state import Dispute, Hire, Loan, Markup, State


class Decreed(Event, frozen=True):
    """What an entry did, cut down to what its audience may know."""

    entry: str
    faction: str = ""
    other: str = ""
    item: str = ""
    amount: Decimal = ZERO
    weeks: int = 1
    note: str = ""
    because: str = ""  # the GM's Reason


class Tell(Event, frozen=True):
    text: str
    because: str = ""


class TrackMoved(Event, frozen=True):
    track: str
    change: int
    total: int
    because: str


class Checked(Event, frozen=True):
    faction: str
    stat: str
    other: str
    check: Check
    because: str


class TwistTold(Event, frozen=True):
    merchant: str
    text: str
    because: str


class PoolRanShort(Event, frozen=True):
    faction: str
    wanted: int
    given: int


class EntryIdle(Event, frozen=True):
    """An entry that was skipped, or found nothing to change."""

    entry: str
    faction: str
    inactive: bool


_OF_A_MERCHANT = ("Rest", "Twist", "Vault")
# In the first week of a game that is under way, these say how things stood, unless they have a Reason.
_STANDING = (
    *("Loan", "Workers", "Mercenaries", "Bought", "Vault", "Dispute"),
    *("War", "Riot", "Casualties", "Lost Production", "Boost", "Track"),
)


def is_standing(entry: Entry) -> bool:
    return entry.kind in _STANDING and not entry.reason


def apply_entries(week: Week) -> None:
    """Top to bottom. Afterwards the debt limit is tested, since the GM may have changed Commerce."""
    for entry in week.inputs.entries:
        named = [entry.faction, entry.other, _owner(week, entry.item) if entry.kind in _OF_A_MERCHANT else ""]
        told = len(week.facts)
        if entry.kind != "Cancel loans" and any(id and not week[id].active for id in named):
            week.tell_gm(EntryIdle(entry.kind, entry.faction, inactive=True))
        else:
            ENTRIES[entry.kind](week, entry)
        if week.is_moving_in and is_standing(entry):
            week.facts[told:] = [fact for fact in week.facts[told:] if not (fact.public or fact.factions)]
    for faction in week.factions:
        faction.test_debt_limit()


def as_things_stood(rules: HouseRules, admitted: State, cast: Cast, entries: list[Entry]) -> State:
    """A game that is under way, before its first week here is played."""
    state = replace(admitted.copy(), week=admitted.week + 1)
    apply_entries(Week(rules, state, Inputs(cast, entries=entries), Dice(b"", state.week)))
    return replace(state, week=admitted.week)


def _decreed(entry: Entry) -> Decreed:
    return Decreed(
        entry.kind, entry.faction, entry.other, entry.item, entry.amount, entry.weeks, entry.note, entry.reason
    )


def _changed(week: Week, entry: Entry, before: object, after: object) -> bool:
    """Whether an entry makes a difference. The GM is told if it does not."""
    if before == after:
        week.tell_gm(EntryIdle(entry.kind, entry.faction, inactive=False))
    return before != after


def _owner(week: Week, name: str) -> str:
    return next(merchant.faction for merchant in week.inputs.cast.merchants if merchant.name == name)


def _wealth(week: Week, entry: Entry) -> None:
    moved = effects.change_wealth(week, week[entry.faction], entry.amount, "GM")
    week.tell(Decreed("Wealth", entry.faction, amount=moved, because=entry.reason), entry.faction)


def _theft(week: Week, entry: Entry) -> None:
    """Neither side is told who the other is: that is the GM's story to tell."""
    taken = effects.steal(week, week[entry.faction], entry.amount, week[entry.other] if entry.other else None)
    week.tell(Decreed("Theft", entry.faction, amount=taken, because=entry.reason), entry.faction)
    if entry.other:
        week.tell(Decreed("Spoils", entry.other, amount=taken, because=entry.reason), entry.other)


def _boost(week: Week, entry: Entry) -> None:
    effects.boost(week[entry.faction], entry.item, int(entry.amount), week.number, entry.weeks)
    week.tell(_decreed(entry), entry.faction)


def _casualties(week: Week, entry: Entry) -> None:
    change = effects.change_casualties(week, week[entry.faction], int(entry.amount))
    week.tell(replace(_decreed(entry), amount=Decimal(change)), entry.faction)


def _price(week: Week, entry: Entry) -> None:
    week.state.markups += (Markup(entry.amount, week.next, week.number + entry.weeks, entry.item, entry.faction),)
    if entry.faction:
        week.tell(_decreed(entry), entry.faction)
    else:
        week.announce(_decreed(entry))


def _war_or_peace(week: Week, entry: Entry) -> None:
    state, sides = week.state, (entry.faction, entry.other)
    if _changed(week, entry, state.at_war(*sides), entry.kind == "War"):
        others = tuple(war for war in state.wars if set(war) != set(sides))
        state.wars = (*others, sides) if entry.kind == "War" else others
        week.announce(_decreed(entry))


def _riot(week: Week, entry: Entry) -> None:
    faction = week[entry.faction]
    if _changed(week, entry, faction.riot, entry.amount):
        faction.riot = int(entry.amount)
        week.announce(_decreed(entry))


def _lost_production(week: Week, entry: Entry) -> None:
    effects.change_lost_production(week[entry.faction], int(entry.amount))
    week.tell(replace(_decreed(entry), amount=Decimal(week[entry.faction].lost_production)), entry.faction)


def _rout_mutineers(week: Week, entry: Entry) -> None:
    if _changed(week, entry, week[entry.faction].mutineers, 0):
        week[entry.faction].mutineers = 0
        week.announce(_decreed(entry))


def _cancel_loans(week: Week, entry: Entry) -> None:
    kept = tuple(loan for loan in week.state.loans if (loan.borrower, loan.lender) != (entry.faction, entry.other))
    if _changed(week, entry, week.state.loans, kept):
        week.state.loans = kept
        week.tell(_decreed(entry), entry.faction, entry.other)


def _reveal_secret(week: Week, entry: Entry) -> None:
    secrets = tuple(
        replace(secret, public=True)
        if (secret.faction, fold(secret.champion)) == (entry.faction, fold(entry.item))
        else secret
        for secret in week.state.secrets
    )
    if _changed(week, entry, week.state.secrets, secrets):
        week.state.secrets = secrets
        week.announce(_decreed(entry))


def _settle_dispute(week: Week, entry: Entry) -> None:
    disputes = week.state.disputes
    kept = tuple(each for each in disputes if {each.by, each.against} != {entry.faction, entry.other})
    if _changed(week, entry, disputes, kept):
        week.state.disputes = kept
        week.tell(_decreed(entry), entry.faction, entry.other)
        if any(each.public and each not in kept for each in disputes):
            week.announce(_decreed(entry))


def _rest(week: Week, entry: Entry) -> None:
    coins = week.state.coins[fold(entry.item)]
    week.state.coins[fold(entry.item)] = take_back(coins, len(coins.vault))
    week.tell(_decreed(entry), _owner(week, entry.item))


def _announce(week: Week, entry: Entry) -> None:
    week.announce(_decreed(entry))


def _tell(week: Week, entry: Entry) -> None:
    week.tell(Tell(entry.note, entry.reason), entry.faction)


def _track(week: Week, entry: Entry) -> None:
    faction = week[entry.faction]
    change = effects.move_track(faction, entry.item, int(entry.amount))
    week.tell(TrackMoved(entry.item, change, faction.track(entry.item), entry.reason), faction.id)


def _check(week: Week, entry: Entry) -> None:
    faction = week[entry.faction]
    week.checks[faction.id] += 1
    label = f"check {week.checks[faction.id]}"
    if entry.other:
        check = week.resisted_check(faction, label, entry.item, week[entry.other], entry.item)
    else:
        check = week.check(faction, label, entry.item, int(entry.amount))
    checked = Checked(faction.id, entry.item, entry.other, check, entry.reason)
    week.tell(checked, faction.id)
    week.tell_gm(checked)


def _twist(week: Week, entry: Entry) -> None:
    """Tell a twist, and strike off the oldest twist or capture that the merchant is owed, if there is one."""
    owed = list(week.state.owed)
    if oldest := next((each for each in owed if fold(each.merchant) == fold(entry.item)), None):
        owed.remove(oldest)
    week.state.owed = tuple(owed)
    week.tell(TwistTold(entry.item, entry.note, entry.reason), _owner(week, entry.item))


def _loan(week: Week, entry: Entry) -> None:
    week.state.loans += (Loan(entry.other, entry.faction, entry.amount, week.number + entry.weeks - 1),)
    week.tell(_decreed(entry), entry.faction, entry.other)


def _workers(week: Week, entry: Entry) -> None:
    hire = Hire(money(week.rules.market["Production"].base_cost), week.number - 1)
    week[entry.faction].workers += (hire,) * int(entry.amount)
    week.tell(_decreed(entry), entry.faction)


def _mercenaries(week: Week, entry: Entry) -> None:
    rules, count = week.rules, min(int(entry.amount), week.state.pool(week.rules))
    hire = Hire(money(rules.market["Military"].base_cost / rules.mercenaries.wage_divisor), week.number - 1)
    week[entry.faction].mercenaries += (hire,) * count
    week.tell(replace(_decreed(entry), amount=Decimal(count)), entry.faction)
    if count < entry.amount:
        week.tell_gm(PoolRanShort(entry.faction, int(entry.amount), count))


def _bought(week: Week, entry: Entry) -> None:
    weeks = [dict[str, int]() for _ in range(entry.weeks - len(week.state.purchases))]
    weeks += map(dict, week.state.purchases)
    weeks[-entry.weeks][entry.item] = weeks[-entry.weeks].get(entry.item, 0) + int(entry.amount)
    week.state.purchases = tuple(weeks)


def _vault(week: Week, entry: Entry) -> None:
    coins = week.state.coins[fold(entry.item)]
    if _changed(week, entry, entry.amount in coins.purse, False):
        week.state.coins[fold(entry.item)] = lose(coins, int(entry.amount))
        week.tell(_decreed(entry), _owner(week, entry.item))


def _dispute(week: Week, entry: Entry) -> None:
    week.state.disputes += (Dispute(entry.faction, entry.other, "grievance", week.number),)
    week.tell(_decreed(entry), entry.faction, entry.other)


def _new_arc(week: Week, entry: Entry) -> None:
    for faction in week.state.factions.values():
        faction.casualties = faction.lost_production = faction.riot = faction.mutineers = 0
        faction.workers = faction.mercenaries = ()
    week.state.dead = 0
    week.state.arc = tuple(faction.id for faction in week.factions)
    week.announce(_decreed(entry))


ENTRIES: dict[str, Callable[[Week, Entry], None]] = {
    "Wealth": _wealth,
    "Theft": _theft,
    "Boost": _boost,
    "Casualties": _casualties,
    "Price": _price,
    "War": _war_or_peace,
    "Peace": _war_or_peace,
    "Riot": _riot,
    "Lost Production": _lost_production,
    "Rout mutineers": _rout_mutineers,
    "Cancel loans": _cancel_loans,
    "Reveal secret": _reveal_secret,
    "Settle dispute": _settle_dispute,
    "Rest": _rest,
    "Announce": _announce,
    "Tell": _tell,
    "Track": _track,
    "Check": _check,
    "Twist": _twist,
    "Loan": _loan,
    "Workers": _workers,
    "Mercenaries": _mercenaries,
    "Bought": _bought,
    "Vault": _vault,
    "Dispute": _dispute,
    "New arc": _new_arc,
}

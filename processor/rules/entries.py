"""The GM's entries: how the rest of the wider game reaches Bourse."""

from collections.abc import Callable
from decimal import Decimal

from msgspec.structs import replace

from processor.rules.battles import take_losses
from processor.rules.context import Week
from processor.rules.events import Event
from processor.rules.inputs import Entry
from processor.rules.merchants.purse import take_back
from processor.rules.money import ZERO
from processor.rules.names import fold
from processor.rules.state import Boost, Markup


class Decreed(Event, frozen=True):
    """What an entry did, cut down to what its audience may know."""

    entry: str
    faction: str = ""
    other: str = ""
    item: str = ""
    amount: Decimal = ZERO
    weeks: int = 1
    note: str = ""


class EntryIdle(Event, frozen=True):
    """An entry that was skipped, or found nothing to change."""

    entry: str
    faction: str
    inactive: bool


def apply_entries(week: Week) -> None:
    """Top to bottom. Afterwards the debt limit is tested, since the GM may have changed Commerce."""
    for entry in week.inputs.entries:
        named = [entry.faction, entry.other, _owner(week, entry.item) if entry.kind == "Rest" else ""]
        if entry.kind != "Cancel loans" and any(id and not week[id].active for id in named):
            week.tell_gm(EntryIdle(entry.kind, entry.faction, inactive=True))
        else:
            ENTRIES[entry.kind](week, entry)
    for faction in week.factions:
        faction.test_debt_limit()


def _decreed(entry: Entry) -> Decreed:
    return Decreed(entry.kind, entry.faction, entry.other, entry.item, entry.amount, entry.weeks, entry.note)


def _changed(week: Week, entry: Entry, before: object, after: object) -> bool:
    if before == after:
        week.tell_gm(EntryIdle(entry.kind, entry.faction, inactive=False))
    return before != after


def _owner(week: Week, name: str) -> str:
    return next(merchant.faction for merchant in week.inputs.cast.merchants if merchant.name == name)


def _wealth(week: Week, entry: Entry) -> None:
    faction, moved = week[entry.faction], entry.amount
    if moved < 0:
        moved = -week.force_loss(faction, -moved, "GM")
    else:
        week.gain(faction, moved, "GM")
    week.tell(Decreed("Wealth", faction.id, amount=moved), faction.id)


def _theft(week: Week, entry: Entry) -> None:
    """Neither side is told who the other is: that is the GM's story to tell."""
    taken = week.seize(week[entry.faction], entry.amount, "theft")
    week.tell(Decreed("Theft", entry.faction, amount=taken), entry.faction)
    if entry.other:
        week.gain(week[entry.other], taken, "theft")
        week.tell(Decreed("Spoils", entry.other, amount=taken), entry.other)


def _boost(week: Week, entry: Entry) -> None:
    week[entry.faction].boosts += (Boost(entry.item, int(entry.amount), week.number, week.number + entry.weeks - 1),)
    week.tell(_decreed(entry), entry.faction)


def _casualties(week: Week, entry: Entry) -> None:
    faction, change = week[entry.faction], int(entry.amount)
    if change < 0:
        change = max(change, -faction.casualties)
        faction.casualties += change
    else:
        change = take_losses(week, faction, change)
    week.tell(Decreed(entry.kind, faction.id, amount=Decimal(change)), faction.id)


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
    faction = week[entry.faction]
    faction.lost_production = max(0, faction.lost_production + int(entry.amount))
    week.tell(Decreed(entry.kind, faction.id, amount=Decimal(faction.lost_production)), faction.id)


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
    week.tell(_decreed(entry), entry.faction)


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
    "New arc": _new_arc,
}

"""Who plays this week, and in what order."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from processor.rules.context import Week
from processor.rules.events import Event
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast
from processor.rules.merchants.purse import starting_coins
from processor.rules.money import money
from processor.rules.names import fold
from processor.rules.state import Faction, State


class CommerceOrder(Event, frozen=True):
    order: list[str]


class Joined(Event, frozen=True):
    faction: str
    is_back: bool = False  # from retirement


class Retired(Event, frozen=True):
    faction: str


class Renamed(Event, frozen=True):
    faction: str
    formerly: str


def admit(rules: HouseRules, before: State, cast: Cast) -> State:
    """A copy of the state with the GM's edits: newcomers, new names, base stats and retirements."""
    state = before.copy()
    if cast.catalogue.formerly:
        _rename(state, cast.catalogue.present_name)
    arc = dict.fromkeys(state.arc)
    for charter in cast.factions:
        if charter.id not in state.factions:
            opening = min(charter.starting_wealth, rules.treasury_cap)
            state.factions[charter.id] = Faction(charter.id, charter.name, charter.base, opening)
        faction = state.factions[charter.id]
        faction.name, faction.base, faction.active = charter.name, charter.base, charter.active
        if charter.tracks:
            faction.tracks = {fold(name): start for name, start in charter.tracks.items()} | faction.tracks
        faction.overdraft = money(charter.base["Commerce"], rules.debt_limit)
        if charter.active:
            arc[charter.id] = None
        else:
            faction.mercenaries, faction.mutineers = (), 0
    # Sorted, so that nothing can depend on the order of the GM's rows.
    state.factions = dict(sorted(state.factions.items()))
    state.arc = tuple(sorted(arc))
    for merchant in cast.merchants:
        state.coins.setdefault(fold(merchant.name), starting_coins(rules, merchant))
    return state


def _rename(state: State, present: Callable[[str], str]) -> None:
    """Scores, boosts, markups and demand follow a stat or a track to its new name."""
    for faction in state.factions.values():
        faction.tracks = {fold(present(name)): score for name, score in faction.tracks.items()}
        faction.boosts = tuple(replace(boost, stat=present(boost.stat)) for boost in faction.boosts)
    state.markups = tuple(replace(markup, item=present(markup.item)) for markup in state.markups)
    state.purchases = tuple({present(item): points for item, points in week.items()} for week in state.purchases)


def announce_changes(week: Week, before: State) -> None:
    if not before.factions:  # in the first week everyone is new
        return
    for faction in week.state.factions.values():
        was = before.factions.get(faction.id)
        if faction.active != bool(was and was.active):
            week.announce(Joined(faction.id, faction.id in before.arc) if faction.active else Retired(faction.id))
        if was and was.name != faction.name and fold(was.name) != fold(faction.name):
            week.announce(Renamed(faction.id, was.name))


def fix_commerce_order(week: Week) -> None:
    """Highest Commerce first. Tied factions roll, and then go by name."""
    commerce = {faction.id: faction.in_force("Commerce", week.number) for faction in week.factions}
    sharing = Counter(commerce.values())

    def place(faction: Faction) -> tuple[int, int, str]:
        luck = 0
        if sharing[commerce[faction.id]] > 1:
            roll = week.roll(faction.id, "order", week.rules.order_die)
            week.show(roll)
            luck = roll.result
        return -commerce[faction.id], -luck, faction.name.casefold()

    week.factions.sort(key=place)
    week.announce(CommerceOrder([faction.id for faction in week.factions]))

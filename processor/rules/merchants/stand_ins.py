"""Lending a merchant to each faction that has none of its own."""

from collections.abc import Collection, Iterator, Mapping
from itertools import count

from msgspec.structs import replace

from processor.rules.inputs import Charter, Merchant
from processor.rules.names import fold


def lend_stand_ins(
    merchants: list[Merchant], factions: list[Charter], lent: Mapping[str, str], on_stage: Collection[str]
) -> list[Merchant]:
    """A faction keeps the stand-in that it was `lent`, until it has its own and the stand-in is not `on_stage`."""
    pool = [each for each in merchants if each.is_stand_in]
    if not pool:
        return []
    own = [each for each in merchants if not each.is_stand_in]
    supplied, taken = {each.faction for each in own}, {fold(each.name) for each in own}
    ids = [each.id for each in factions if each.id not in supplied or lent.get(each.id) in on_stage]
    free: dict[str, Merchant] = {}
    for merchant in _with_namesakes(pool):
        if len(free) >= len(pool) + len(factions):
            break
        if fold(merchant.name) not in taken:
            free.setdefault(merchant.name, merchant)
    staying = {id: free.pop(lent[id]) for id in ids if lent.get(id) in free}
    retired = {lent[each.id] for each in factions if each.id in lent}  # their Purses may be spent
    others = iter(sorted(free.values(), key=lambda each: each.name in retired))
    return [replace(staying.get(id) or next(others), faction=id) for id in ids]


def _with_namesakes(pool: list[Merchant]) -> Iterator[Merchant]:
    """For a game with more factions than stand-ins."""
    yield from pool
    yield from (replace(each, name=f"{each.name} {number}") for number in count(2) for each in pool)

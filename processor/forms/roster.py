"""Who is who: the factions under all their names, and the people who get mail."""

from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Charter
from processor.rules.market import HIRED


class Member(Struct, frozen=True):
    """What is fixed when a faction joins, and every name that it has had since."""

    id: str
    slug: str
    names: tuple[str, ...]
    since: int
    starting_wealth: Decimal

    @property
    def usual_home(self) -> str:
        """Where its workbook is kept while its Sheet cell is blank."""
        return f"orders/{self.slug}.xlsx"


class Person(Struct, frozen=True):
    name: str
    email: str
    faction: str = ""  # blank: a newsletter reader
    votes: bool = True


class Roster(Struct, frozen=True, omit_defaults=True):
    cast: Cast
    members: dict[str, Member]
    people: list[Person]
    homes: dict[str, str]  # where each faction's workbook is kept
    asking_for_sheets: list[str] = []  # the factions whose Sheet cell says google
    played_by: dict[str, str] = {}  # the strategies of the factions that Bourse plays
    stand_ins: dict[str, str] = {}  # the merchant that each faction has been lent, now or earlier

    @property
    def active(self) -> list[Charter]:
        return [charter for charter in self.cast.factions if charter.active]

    def names(self) -> dict[str, str]:
        return {charter.id: charter.name for charter in self.cast.factions}

    def people_by_faction(self) -> dict[str, list[Person]]:
        found: dict[str, list[Person]] = {id: [] for id in self.members}
        for person in self.people:
            if person.faction:
                found[person.faction].append(person)
        return found

    def readers(self) -> list[Person]:
        """One for each address that gets the newsletter alone."""
        active = {charter.id for charter in self.active}
        taken = {person.email.casefold() for person in self.people if person.faction in active}
        readers = {person.email.casefold(): person for person in reversed(self.people) if not person.faction}
        return [person for address, person in readers.items() if address and address not in taken]


class PlainStrategy(StrEnum):
    """simulation/strategies.py says how each plays. The first is the default."""

    STEADY_BUYER = "steady buyer"
    HOARDER = "hoarder"
    INDUSTRIALIST = "industrialist"
    WARLORD = "warlord"
    TRADER = "trader"
    OPPORTUNIST = "opportunist"


def buyers(rules: HouseRules) -> dict[str, str]:
    """The names of the strategies that buy one stat, by that stat."""
    return {item: f"{item} buyer" for item in rules.market if item not in HIRED}


def strategy_names(rules: HouseRules) -> list[str]:
    """What Played by may hold."""
    return [*map(str, PlainStrategy), *buyers(rules).values()]

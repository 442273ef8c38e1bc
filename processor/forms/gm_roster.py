"""Reading the GM's standing tabs: Factions, People, Champions and Merchants."""

import os
import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from processor.forms import cells, table
from processor.forms.cells import Names, Unclear
from processor.forms.grid.contents import Cell, shown
from processor.forms.homes import GOOGLE, asks_for_a_sheet, home_of, path_of
from processor.forms.merchants import ADVANTAGES, traits
from processor.forms.roster import Member, Person, Roster, strategy_names
from processor.forms.schema import LISTS, MOST_FACTIONS, MOST_MONEY
from processor.forms.table import Row
from processor.forms.terms import faction_names, wealth
from processor.problems import Problem, shorten
from processor.rules.catalogue import BASE_STATS, Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Champion, Charter, Merchant
from processor.rules.merchants.deck import ANY
from processor.rules.merchants.stand_ins import lend_stand_ins
from processor.rules.money import ZERO
from processor.rules.names import GM, WORLD, fold, tidy

_EMAIL = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@(localhost|[\w-]+(\.[\w-]+)+)", re.ASCII)
_BOURSES_FOLDERS = ("inbox", "archive", "reports", "outbox", "preview", "site")
_NOT_FILE_NAMES = re.compile(r"gm|con|prn|aux|nul|com\d|lpt\d")  # the GM's own, and what Windows forbids


def email(cell: Cell) -> str:
    typed = cells.text(cell)
    with_a_name = re.fullmatch(r"[^<@]*<(.*)>", typed)  # Ann <ann@example.org>
    address = (with_a_name[1] if with_a_name else typed).removeprefix("mailto:").strip()
    if len(address) > 254 or not _EMAIL.fullmatch(address):
        raise Unclear(f'"{shorten(typed)}" is not one mail address in plain letters, such as ann@example.org.')
    return address


def unique_name(row: Row, header: str, taken: dict[str, Row]) -> str:
    """A name that no row above has. Blank if it is missing or taken."""
    name = row.read(header, table.name, "", "Every row needs one.")
    if name and taken.setdefault(fold(name), row) is not row:
        row.complain(header, f"{name} is already on row {taken[fold(name)].index + 1}.")
        return ""
    return name


def address_on(row: Row) -> str:
    """Of a row on People, in the case that addresses are compared in."""
    return row.read("Email", email, "").casefold()


def looks_like_a_sum(name: str) -> bool:
    return fold(name).rstrip(":") in ("total", "totals", "sum", "average")


class RosterReader:
    """A mistake is recorded on its row. One that has no row, such as a missing faction, goes in `problems`."""

    def __init__(
        self,
        rules: HouseRules,
        known: Mapping[str, Member],
        week: int,
        root: Path,
        gm_home: str,
        homes_so_far: Mapping[str, str] | None = None,
        lent: Mapping[str, str] | None = None,
        on_stage: Collection[str] = (),
    ) -> None:
        """`homes_so_far` are for factions whose Sheet cell says google. They are None if there is no Drive folder.

        `lent` has the stand-ins so far, and `on_stage` the merchants who have been dealt a scene this week.
        """
        self._lent, self._on_stage = dict(lent or {}), on_stage
        self.rules, self.week, self._root = rules, week, root.resolve()
        self.known = known
        self.members = dict(known)
        self.problems: list[Problem] = []
        self._homes: dict[str, str] = {}
        self._played_by: dict[str, str] = {}
        self._homes_so_far, self._asking_for_sheets = homes_so_far, list[str]()
        self._home_owners = {self._place_of(gm_home): "the GM's workbook"}
        self._not_for_homes = tuple(self._place_of(folder) + os.sep for folder in _BOURSES_FOLDERS)
        self._by_name = {fold(name): member.id for member in known.values() for name in member.names}
        self._slugs = {member.slug for member in known.values()}

    def read(self, tabs: Mapping[str, list[Row]], catalogue: Catalogue) -> Roster:
        charters = self._factions(tabs["Factions"], catalogue)
        factions = faction_names((charter.name for charter in charters), self.members.values())
        champions, merchants = _champions(tabs["Champions"], factions), self._merchants(tabs["Merchants"], factions)
        lent = lend_stand_ins(merchants, charters, self._lent, self._on_stage)
        cast = Cast(charters, champions, [each for each in merchants if each.faction] + lent, catalogue)
        stand_ins = self._lent | {each.faction: each.name for each in lent}
        people = _people(tabs["People"], factions)
        return Roster(cast, self.members, people, self._homes, self._asking_for_sheets, self._played_by, stand_ins)

    def _factions(self, rows: list[Row], catalogue: Catalogue) -> list[Charter]:
        if len(rows) > MOST_FACTIONS:
            rows[MOST_FACTIONS].complain("Faction", f"there are {len(rows):,} factions. The limit is {MOST_FACTIONS}.")
        taken: dict[str, Row] = {}
        charters: dict[str, Charter] = {}
        strategies = Names("a strategy", strategy_names(catalogue.on_the_market(self.rules)))
        for row in rows[:MOST_FACTIONS]:
            name = unique_name(row, "Faction", taken)
            needed = "Every stat needs a number, even if it is 0." if self.rules.commerce else ""
            base = {stat: row.whole(stat, needed=needed if stat in BASE_STATS else "") for stat in catalogue.stats}
            tracks = {name: row.whole(name) for name in catalogue.track_names}
            active = row.yes("Active", blank=True)
            if fold(name) in (fold(WORLD), fold(GM)):
                row.complain("Faction", f"the name {name} is reserved. Choose another.")
            if not name:
                continue
            member = self._member(row, name)
            if member.id in charters:
                other = charters[member.id].name
                row.complain("Faction", f"{name} and {other} are names of one faction. A new one needs a new name.")
                continue
            self.members[member.id] = member
            self._place(row, member)
            if strategy := row.read("Played by", strategies.read, ""):
                self._played_by[member.id] = strategy
            # After an undo, a faction that joined in a later week sits this one out.
            playing = active and member.since <= self.week
            charters[member.id] = Charter(member.id, name, base, member.starting_wealth, playing, tracks)
        for member in self.known.values():
            if member.id not in charters:
                text = (
                    f"{member.names[-1]} is in the game, but not on this tab. To rename it, put its old name under "
                    "Formerly. To retire it, keep its row and set Active to No."
                )
                self.problems.append(Problem(text, tab="Factions", about=member.id))
                charters[member.id] = Charter(
                    member.id, member.names[-1], dict.fromkeys(catalogue.stats, 0), active=False
                )
        return sorted(charters.values(), key=lambda charter: charter.id)

    def _member(self, row: Row, name: str) -> Member:
        id = self._by_name.get(fold(name))
        if not id and self.known:
            current = [member.names[-1] for member in self.known.values()]
            id = row.read("Formerly", lambda cell: faction_names(current, self.known.values()).read(cell), "")
        formerly = self._by_name.get(fold(shown(row.values.get("Formerly"))))
        if formerly not in (None, id):
            row.complain(
                "Formerly", f"{name} is or was another faction's name, and cannot be passed on. Choose another."
            )
        if id:
            member = self.known[id]
            return replace(member, names=(*(each for each in member.names if each != name), name))
        if looks_like_a_sum(name):
            row.complain("Faction", f'"{name}" looks like a row of sums. Move it aside, or choose another name.')
        opening = row.read("Starting wealth", partial(wealth, low=-MOST_MONEY), ZERO)
        return Member(name, self._slug(name), (name,), self.week, opening)

    def _slug(self, name: str) -> str:
        from slugify import slugify

        stem = slugify(name, max_length=40, entities=False, decimal=False, hexadecimal=False) or "faction"
        slug, number = stem, 1
        while slug in self._slugs or _NOT_FILE_NAMES.fullmatch(slug):
            number += 1
            slug = f"{stem}-{number}"
        self._slugs.add(slug)
        return slug

    def _place(self, row: Row, member: Member) -> None:
        home = member.usual_home
        if not asks_for_a_sheet(shown(row.values.get("Sheet"))):
            home = row.read("Sheet", lambda cell: home_of(tidy(cells.text(cell))), home)
        elif self._homes_so_far is None:
            row.complain("Sheet", "Bourse has no Drive folder to take a Sheet from yet. Run: bourse setup")
        else:
            home = self._homes_so_far.get(member.id, home)
            self._asking_for_sheets.append(member.id)
        place, its_own = self._place_of(home), f"{member.names[-1]}'s workbook"
        owner = self._home_owners.setdefault(place, its_own)
        if owner != its_own:
            row.complain("Sheet", f"that is already {owner}. Each faction needs its own, to keep its secrets.")
        elif place.startswith(self._not_for_homes):
            row.complain("Sheet", "Bourse moves and replaces the files in that folder. Choose another.")
        self._homes[member.id] = home

    def _place_of(self, home: str) -> str:
        """The same for two ways of naming one workbook."""
        return home if home.startswith(GOOGLE) else os.path.realpath(path_of(self._root, home)).casefold()

    def _merchants(self, rows: list[Row], factions: Names) -> list[Merchant]:
        taken: dict[str, Row] = {}
        merchants = []
        for row in (row for row in rows if not row.yes("Draft")):
            is_stand_in = fold(shown(row.values.get("Faction"))) == ANY and not factions.find(ANY)
            merchant = Merchant(
                unique_name(row, "Merchant", taken),
                "" if is_stand_in else row.read("Faction", factions.read, "", "Every merchant belongs to one."),
                row.read("Advantage", ADVANTAGES.read, ""),
                row.read("Traits", traits, ()),
                row.read("Persona", table.note, ""),
                row.read("Quirk", table.note, ""),
                is_stand_in,
            )
            if len(merchant.traits) > (most := self.rules.merchants.traits):
                row.complain("Traits", f"that is {len(merchant.traits)} traits. A merchant has at most {most}.")
            if fold(merchant.name) == fold(GM):
                row.complain("Merchant", f"the name {GM} is reserved. Choose another.")
            if merchant.name:
                merchants.append(merchant)
        return merchants


def _champions(rows: list[Row], factions: Names) -> list[Champion]:
    taken: dict[str, Row] = {}
    champions = []
    for row in rows:
        name, faction = unique_name(row, "Champion", taken), row.read("Faction", factions.read, "")
        needed = "A faction's champion needs one." if faction else ""
        champions.append(Champion(name, faction, row.read("Tier", Names("a tier", LISTS["Tiers"]).read, "", needed)))
    return [champion for champion in champions if champion.name]


def _people(rows: list[Row], factions: Names) -> list[Person]:
    delegates: dict[str, dict[str, Row]] = {}
    people = []
    for row in rows:
        faction = row.read("Faction", factions.read, "")
        name = (
            unique_name(row, "Name", delegates.setdefault(faction, {})) if faction else row.read("Name", table.name, "")
        )
        people.append(Person(name, row.read("Email", email, ""), faction, row.yes("Votes", blank=True)))
    shared = _shared_with_a_rival(rows, people)
    # Either row may be the slip, so the address counts for neither until it is mended.
    return [replace(person, email="") if person.email.casefold() in shared else person for person in people]


def _shared_with_a_rival(rows: list[Row], people: list[Person]) -> set[str]:
    """The addresses that would get two factions' secrets. One person may play two factions under one name."""
    above: dict[str, list[tuple[Row, Person]]] = {}
    shared = set()
    for row, person in zip(rows, people, strict=True):
        if not (person.email and person.faction):
            continue
        address = person.email.casefold()
        for other_row, other in above.setdefault(address, []):
            if other.faction != person.faction and fold(other.name) != fold(person.name):
                row.complain(
                    "Email",
                    f"{person.email} is also on row {other_row.index + 1}, in another faction, so it would get the "
                    "secrets of both. Correct one. If one person plays both, give the two rows the same Name.",
                )
                shared.add(address)
                break
        above[address].append((row, person))
    return shared

"""Reading the GM's own game: the Stats, Actions and Effects tabs."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from processor.forms import cells, table
from processor.forms.cells import Names, Unclear
from processor.forms.gm_roster import unique_name
from processor.forms.grid.contents import Cell, shown
from processor.forms.phrasebook import BUILT_IN, KEYWORDS
from processor.forms.schema import EFFECTS, GM_TABS, LISTS, MOST_MONEY, MOST_POINTS
from processor.forms.table import Row
from processor.forms.terms import own_names, wealth
from processor.forms.words import spelt
from processor.rules.catalogue import Action, Catalogue, Effect, Stat, Track
from processor.rules.house_rules import Item
from processor.rules.money import ZERO
from processor.rules.names import fold

LIMITS = {"Stats": 20, "Actions": 50, "Effects": 500}
_LONGEST_OWN_NAME = 40
_TAKEN = ("Strength", "Wealth", *(column.header for column in GM_TABS["Factions"].columns))


def read_stats(rows: list[Row], before: Catalogue) -> Catalogue:
    """These come first, since each heads a column on Factions. `before` is last week's, whose old names still work."""
    taken: dict[str, Row] = {}
    stats, tracks = [], []
    for row in _within_limit(rows, "Stats"):
        name = _name(row, "Stat", taken)
        if fold(name) in map(fold, _TAKEN):
            row.complain("Stat", f"Bourse already uses the name {name}. Choose another.")
        elif name and row.read("Kind", Names("a kind of stat", LISTS["Stat kinds"]).read, "") == "Track":
            tracks.append(Track(name, row.yes("Secret"), row.yes("Counts at finale")))
        elif name:
            stats.append(_stat(row, name))
    catalogue = Catalogue(tuple(stats), tuple(tracks), formerly=tuple(_renamed(taken)))
    old_names = [(name, name) for name in (*before.stats, *before.track_names)] + list(before.formerly)
    formerly = dict(catalogue.formerly)
    for old, last_weeks in old_names:
        present = catalogue.present_name(last_weeks)
        if fold(present) in taken and old != present and (fold(old) not in taken or fold(old) == fold(present)):
            formerly[old] = present
    return replace(catalogue, formerly=tuple(formerly.items()))


def _renamed(rows: Mapping[str, Row]) -> Iterator[tuple[str, str]]:
    """`rows` go by their folded names."""
    for folded, row in rows.items():
        old = row.read("Formerly", table.name, "")
        if fold(old) != folded and (fold(old) in rows or fold(old) in map(fold, _TAKEN)):
            row.complain("Formerly", f"{old} is still in use. A new stat or track needs a new name.")
        elif old:
            yield old, table.name(row.values["Stat"])


def _stat(row: Row, name: str) -> Stat:
    if row.yes("Secret"):
        row.complain("Secret", "everyone sees a stat. Only a Track can be secret.")
    if row.yes("Counts at finale"):
        row.complain("Counts at finale", "only a Track can be counted into the score.")
    if not row.values.keys() & {"Difficulty", "Base cost"}:
        return Stat(name)
    needed = "A stat that is on the market needs both a Difficulty and a Base cost."
    difficulty = row.whole("Difficulty", needed=needed)
    return Stat(name, Item(difficulty, row.read("Base cost", partial(wealth, low=0), ZERO, needed)))


def with_actions(catalogue: Catalogue, tabs: Mapping[str, list[Row]]) -> Catalogue:
    taken: dict[str, Row] = {}
    actions = [
        _action(row, _name(row, "Action", taken), catalogue) for row in _within_limit(tabs["Actions"], "Actions")
    ]
    by_name = {action.name: action for action in actions if action.name}
    names, effects = Names("on the Actions tab", by_name), []
    for row in _within_limit(tabs["Effects"], "Effects"):
        name = row.read("Action", names.read, "", "Say which action it belongs to.")
        if (effect := _effect(row, catalogue)) and name:
            by_name[name] = replace(by_name[name], effects=(*by_name[name].effects, effect))
            effects.append((row, name, effect))
    for row, name, effect in effects:
        if "{target}" in effect.note.lower() and not by_name[name].has_target:
            row.complain("Note", f"{name} has no target, so there is nobody for {{target}} to stand for.")
    return replace(catalogue, actions=tuple(by_name.values()))


def _action(row: Row, name: str, catalogue: Catalogue) -> Action:
    words, rolled = spelt(name), own_names("a stat or Strength", catalogue.rolled, catalogue)
    if BUILT_IN.names.find(name):
        row.complain("Action", f"{name} is already an order. Choose another name.")
    elif name and (not name[0].isalpha() or words[0] in KEYWORDS):
        row.complain("Action", f'a reply that starts with "{words[0]}" means something else. Choose another name.')
    stat = row.read(
        "Stat", rolled.read, "", "Name what is rolled, or clear Against." if "Against" in row.values else ""
    )
    no_difficulty: int | str = 0
    against = row.read(
        "Against", partial(_against, rolled), no_difficulty, "Give a Difficulty, or the target's stat." if stat else ""
    )
    return Action(
        name,
        help=row.read("Help", table.note, ""),
        cost=row.read("Cost", partial(wealth, low=0), ZERO),
        stat=stat,
        difficulty=against if isinstance(against, int) else 0,
        resisted_by=against if isinstance(against, str) else "",
        limit=row.whole("Limit", blank=1),
        public=row.yes("Public"),
    )


def _against(rolled: Names, cell: Cell) -> int | str:
    is_a_name = any(letter.isalpha() for letter in cells.text(cell))
    return rolled.read(cell) if is_a_name else cells.whole(cell, 0, MOST_POINTS)


def _effect(row: Row, catalogue: Catalogue) -> Effect | None:
    kind = row.read("Effect", Names("an effect", EFFECTS).read, "", "Choose one from the list.")
    when = row.read("When", Names("a choice of When", LISTS["Whens"]).read, "Always")
    on = row.read("On", Names("a choice of On", LISTS["Ons"]).read, "Self")
    if not kind:
        return None
    takes, needed = EFFECTS[kind].cells, f"{kind} needs it."
    items = (
        own_names("a track on the Stats tab", catalogue.track_names, catalogue)
        if kind == "Track"
        else own_names("a stat", catalogue.stats, catalogue)
    )
    size = partial(_size, MOST_MONEY if kind in ("Wealth", "Theft") else MOST_POINTS)
    extra, for_each = _extra(row, size) if "Amount" in takes else (ZERO, "")
    return Effect(
        kind,
        when,
        on_target=on == "Target",
        item=row.read("Item", items.read, "", needed) if "Item" in takes else "",
        amount=row.read("Amount", size, ZERO) if "Amount" in takes else ZERO,
        per_margin=row.read("Per margin", size, ZERO) if "Per margin" in takes else ZERO,
        weeks=row.whole("Weeks", blank=1) if "Weeks" in takes else 1,
        note=row.read("Note", table.note, "", needed) if "Note" in takes else "",
        extra=extra,
        for_each=for_each,
    )


def _extra(row: Row, size: Callable[[Cell], Decimal]) -> tuple[Decimal, str]:
    needed = "Extra and For each go together." if row.values.keys() & {"Extra", "For each"} else ""
    counts = Names("a thing that can be counted", LISTS["Counts"])
    return row.read("Extra", size, ZERO, needed), row.read("For each", counts.read, "", needed)


def _size(most: int, cell: Cell) -> Decimal:
    size = wealth(cell, low=-most)
    if size > most:
        raise Unclear(f"{shown(cell)} is over the limit of {most:,}.")
    return size


def _name(row: Row, header: str, taken: dict[str, Row]) -> str:
    name = unique_name(row, header, taken)
    if len(name) > _LONGEST_OWN_NAME:
        row.complain(header, f"this is over the limit of {_LONGEST_OWN_NAME} characters.")
    return name


def _within_limit(rows: list[Row], tab: str) -> list[Row]:
    most = LIMITS[tab]
    if len(rows) > most:
        rows[most].complain(next(iter(rows[most].values)), f"there are {len(rows):,} rows. The limit is {most}.")
    return rows[:most]

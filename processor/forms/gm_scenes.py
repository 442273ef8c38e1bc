"""Reading rows of the Scenes tab: a week's own, and the deck."""

import re
from functools import partial

from msgspec.structs import replace

from processor.forms import cells, table
from processor.forms.cells import Names
from processor.forms.gm_roster import unique_name
from processor.forms.grid.contents import shown
from processor.forms.merchants import traits
from processor.forms.roster import Roster
from processor.forms.schema import LISTS
from processor.forms.table import Row
from processor.forms.terms import wealth
from processor.problems import likeliest
from processor.rules.inputs import Scene
from processor.rules.merchants.deck import ANY
from processor.rules.money import ZERO
from processor.rules.names import fold

_STRANGERS_COIN = 2


def read_scenes(rows: list[Row], roster: Roster, in_the_deck: bool = False) -> list[tuple[Scene, Row]]:
    """Those that have no mistake."""
    merchants = Names("a merchant", (merchant.name for merchant in roster.cast.merchants))
    titles: dict[str, Row] = {}
    read = _card if in_the_deck else _scene
    scenes = [(read(row, unique_name(row, "Scene", titles), merchants), row) for row in rows]
    return [(scene, row) for scene, row in scenes if not row.problems]


def _scene(row: Row, title: str, merchants: Names) -> Scene:
    merchant = row.read("Merchant", merchants.read, "", "Say whose scene it is.")
    against = row.read("Against", table.name, "")
    rival = merchants.find(against) or ""
    if rival and rival == merchant:
        row.complain("Against", "a merchant cannot be their own opponent.")
    elif not rival and fold(against) == ANY:
        row.complain("Against", "only a scene in the deck is dealt an opponent. Name one.")
    elif against and not rival and (meant := _near_miss(against, merchants.names)):
        text = f'"{against}" is very like a merchant\'s name. Did you mean {meant}? If not, make it less alike.'
        row.complain("Against", text, {"Against": meant})
    return _with_terms(row, Scene(title, merchant, rival=rival, character="" if rival else against))


def _card(row: Row, title: str, merchants: Names) -> Scene:
    if fold(shown(row.values.get("Merchant"))) not in ("", ANY):
        row.complain("Merchant", "a scene in the deck is dealt to anyone. Clear this, or give the scene a week.")
    against = row.read("Against", table.name, "")
    if merchants.find(against):
        row.complain("Against", "in the deck, the opposing merchant is dealt too. Type any.", {"Against": ANY})
    for header in ("Scene", "Story", "If won", "If lost", "If tied"):
        names = re.findall(r"\{\w+\}", shown(row.values.get(header)))
        if unknown := [each for each in names if header == "Scene" or fold(each) not in ("{merchant}", "{rival}")]:
            row.complain(
                header,
                f"{unknown[0]} would be printed as it is. A story or an ending may hold {{merchant}} and {{rival}}.",
            )
    if fold(against) in (ANY, "anyone", "anymerchant"):
        coin = row.read("GM coin", cells.coin, _STRANGERS_COIN)
        return _with_terms(row, Scene(title, "", rival=ANY, gm_coin=coin))
    return _with_terms(row, Scene(title, "", character=against))


def _with_terms(row: Row, sides: Scene) -> Scene:
    scene = replace(
        sides,
        story=row.read("Story", table.note, ""),
        open=row.read("Kind", Names("a kind of scene", LISTS["Kinds"]).read, "") == "Open",
        risking=row.yes("Risking"),
        easy=row.yes("Easy") and sides.environmental,
        ties=row.yes("Ties") if "Ties" in row.values else None,
        traits=row.read("Traits", traits, sides.traits),
        flair=row.read("Flair", Names("a choice of Flair", LISTS["Flairs"]).read, ""),
        flips=row.whole("Flips", blank=1),
        stake=row.read("Stake", partial(wealth, low=0), ZERO),
        prize=row.whole("Prize"),
        private=row.yes("Private"),
        if_won=row.read("If won", table.note, ""),
        if_lost=row.read("If lost", table.note, ""),
        if_tied=row.read("If tied", table.note, ""),
    )
    if scene.rival or scene.easy:
        return scene
    needed = "It is needed unless the scene is Easy or against a merchant."
    return replace(scene, gm_coin=row.read("GM coin", cells.coin, 0, needed))


def _near_miss(typed: str, names: list[str]) -> str:
    """A misspelling of a merchant's name, or just its first or last word."""
    short = [name for name in names if fold(typed) in (fold(name.split()[0]), fold(name.split()[-1]))]
    return short[0] if short else likeliest(typed, names, cutoff=0.75)

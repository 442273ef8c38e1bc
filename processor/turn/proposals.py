"""What players propose, and the cells in which the GM agrees: drafts of Ventures and merchants, and claimed traits."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from processor.forms.gm_edits import RowEdit, as_cell, cells_shown, changing, clearing
from processor.forms.grid.contents import digest
from processor.forms.merchants import described_merchant
from processor.forms.schema import LONGEST_NAME
from processor.forms.table import Layout, Row
from processor.forms.typed import plain_vote
from processor.intake.gm import GmSide
from processor.orderbook.verdicts import Judged
from processor.problems import Problem
from processor.reports.rulings import Grant, Ruling, RulingKind
from processor.reports.wording import GM_WORDS
from processor.rules.events import Event
from processor.rules.inputs import Pick, Scene
from processor.rules.letters import NewMerchant, Venture
from processor.rules.names import fold, numbered

_A_VENTURE = re.compile(r"’s venture( \d+)?$")


def drafts_of(gm: GmSide, events: Iterable[Event]) -> list[RowEdit]:
    """None is drafted twice, so a re-run does not bring back one that the GM has refused."""
    scenes, merchants = ([cells_shown(row) for row in gm.rows[tab]] for tab in ("Scenes", "Merchants"))
    edits = []
    first_run = {(each.item, each.note) for each in gm.week.undone.inputs.orders} if gm.week.undone else set()
    proposals = (
        each
        for each in events
        if isinstance(each, Venture | NewMerchant) and (each.merchant, each.text) not in first_run
    )
    for event in map(gm.week.outlook.named, proposals):
        if isinstance(event, Venture) and not _has(scenes, Merchant=event.merchant, Story=event.text):
            stem = f"{event.merchant[: LONGEST_NAME - 30]}’s venture"
            titles = numbered(stem)
            row = {"Scene": next(title for title in titles if not _has(scenes, Scene=title)), "Story": event.text}
            row |= {"Merchant": event.merchant, "Against": event.opponent, "Stake": str(event.stake or "")}
            scenes.append(row)
            edits.append(RowEdit("Scenes", row))
        elif isinstance(event, NewMerchant) and not _has(merchants, Merchant=event.merchant, Faction=event.faction):
            described = described_merchant(event.text, gm.week.rules.merchants.traits)
            merchants.append({"Merchant": event.merchant, "Faction": event.faction, **described, "Draft": "Yes"})
            edits.append(RowEdit("Merchants", merchants[-1]))
    return edits


def _has(rows: list[dict[str, str]], **cells: str) -> bool:
    return any(all(fold(row.get(header, "")) == fold(text) for header, text in cells.items()) for row in rows)


def waiting_drafts(gm: GmSide, new: Sequence[RowEdit] = ()) -> Iterator[Ruling]:
    """`new` are those that a run is about to add."""
    week = gm.week
    owners = {fold(each.name): each.faction for each in week.roster.cast.merchants}
    for tab in ("Scenes", "Merchants"):
        rows = [*gm.rows.get(tab, ()), *(_as_row(edit) for edit in new if edit.tab == tab)]
        for row, cells in ((row, cells_shown(row)) for row in rows):
            merchant = cells.get("Merchant", "")
            if tab == "Scenes" and "Week" not in cells and _A_VENTURE.search(cells.get("Scene", "")):
                kind: RulingKind = "venture"
                faction, approval = owners.get(fold(merchant), ""), {}
            elif tab == "Merchants" and merchant and plain_vote(cells.get("Draft")) == "yes":
                kind, approval = "merchant", {"Draft": ""}
                faction = week.directory.factions.find(cells.get("Faction", "")) or ""
            else:
                continue
            id = f"{kind} {digest([faction, merchant, cells.get('Story')])}"
            text = week.wording.say(f"waiting_{kind}", week.names.get(faction, "Someone"), cells, template=GM_WORDS)
            edits = {"approval": changing(tab, row, approval), "refusal": clearing(tab, row)}
            yield replace(Ruling(kind, id, week.number, text, faction, name=merchant), **edits)


def _as_row(edit: RowEdit) -> Row:
    cells = {header: as_cell(edit.tab, header, text) for header, text in edit.cells.items()}
    return Row(Layout(edit.tab, (), {}), 0, {header: cell for header, cell in cells.items() if cell is not None})


def waiting_claims(gm: GmSide, books: Mapping[str, Judged]) -> Iterator[Ruling]:
    scenes = {scene.title: scene for scene in gm.decided.scenes}
    for pick in (pick for judged in books.values() for pick in judged.picks):
        if pick.leans_on and pick.scene in scenes:
            yield from _ungranted(gm, scenes[pick.scene], pick)


def _ungranted(gm: GmSide, scene: Scene, pick: Pick) -> Iterator[Ruling]:
    week = gm.week
    merchant = next(each for each in week.roster.cast.merchants if each.name == pick.merchant)
    traits = [each for each in pick.leans_on if each in merchant.traits]
    ways = [text for name, text in (("Persona", merchant.persona), ("Quirk", merchant.quirk)) if name in pick.leans_on]

    def claim(what: list[str], header: str, value: str) -> Ruling:
        cell = gm.about_scene(scene.title, header, Problem("")).cell
        text = week.wording.say("waiting_claim", pick, what, header, value, cell, template=GM_WORDS)
        id = f"claim {digest([week.number, scene.title, merchant.name, *what])}"
        ruling = Ruling("claim", id, week.number, text, merchant.faction, name=merchant.name)
        if scene.card:
            trait = what[0] if header == "Traits" else ""
            return replace(ruling, grant=Grant(week.number, scene.title, merchant.name, trait))
        return replace(ruling, approval=changing("Scenes", gm.decided.scene_rows[scene.title], {header: value}))

    if traits and not set(scene.traits) & set(merchant.traits):
        yield claim(traits, "Traits", ", ".join([*scene.traits, traits[0]]))
    if ways and not scene.has_flair(merchant.name):
        yield claim(ways, "Flair", scene.flair_with(merchant.name))

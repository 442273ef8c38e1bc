"""What players say that their merchants lean on, and the one cell in which the GM grants each."""

from collections.abc import Mapping

from processor.intake.gm import GmSide
from processor.orderbook.verdicts import Judged
from processor.problems import Problem, shorten
from processor.rules.inputs import Pick, Scene


def claims_to_grant(gm: GmSide, books: Mapping[str, Judged]) -> list[Problem]:
    scenes = {scene.title: scene for scene in gm.decided.scenes}
    picks = (pick for judged in books.values() for pick in judged.picks if pick.leans_on)
    return [claim for pick in picks for claim in _ungranted(gm, scenes[pick.scene], pick)]


def _ungranted(gm: GmSide, scene: Scene, pick: Pick) -> list[Problem]:
    merchant = next(each for each in gm.week.roster.cast.merchants if each.name == pick.merchant)
    traits = [each for each in pick.leans_on if each in merchant.traits]
    ways = [text for name, text in (("Persona", merchant.persona), ("Quirk", merchant.quirk)) if name in pick.leans_on]
    does, claims = f" (“{shorten(pick.does, 200)}”)" if pick.does else "", []

    def claim(what: list[str], header: str, cure: str) -> None:
        text = f"in {scene.title}, {merchant.name} leans on {' and '.join(what)}{does}. To grant that, {cure}."
        claims.append(gm.about_scene(scene.title, header, text))

    if traits and not set(scene.traits) & set(merchant.traits):
        claim(traits, "Traits", f"add {traits[0]} under Traits")
    if ways and not scene.has_flair(merchant.name):
        side = "Merchant" if merchant.name == scene.merchant else "Opponent"
        if scene.flair:  # the other side has it already
            side = "Both"
        claim(ways, "Flair", f"put {side} under Flair")
    return claims

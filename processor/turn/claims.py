"""What players say that their merchants lean on, and the one cell in which the GM grants each."""

from collections.abc import Mapping

from processor.intake.gm import GmSide
from processor.orderbook.verdicts import Judged
from processor.problems import Problem
from processor.rules.inputs import Pick, Scene


def claims_to_grant(gm: GmSide, books: Mapping[str, Judged]) -> list[Problem]:
    scenes = {scene.title: scene for scene in gm.decided.scenes}
    picks = (pick for judged in books.values() for pick in judged.picks if pick.leans_on)
    return [claim for pick in picks for claim in _ungranted(gm, scenes[pick.scene], pick)]


def _ungranted(gm: GmSide, scene: Scene, pick: Pick) -> list[Problem]:
    merchant = next(each for each in gm.week.roster.cast.merchants if each.name == pick.merchant)
    traits = [each for each in pick.leans_on if each in merchant.traits]
    ways = [text for name, text in (("Persona", merchant.persona), ("Quirk", merchant.quirk)) if name in pick.leans_on]
    claims = []

    def claim(what: list[str], header: str, cure: str) -> None:
        about = " ".join([merchant.name, *what])
        problem = gm.week.wording.problem("claim", scene.title, merchant.name, what, pick.does, cure, about=about)
        claims.append(gm.about_scene(scene.title, header, problem))

    if traits and not set(scene.traits) & set(merchant.traits):
        claim(traits, "Traits", f"add {traits[0]} under Traits")
    if ways and not scene.has_flair(merchant.name):
        side = "Merchant" if merchant.name == scene.merchant else "Opponent"
        if scene.flair:  # the other side has it already
            side = "Both"
        claim(ways, "Flair", f"put {side} under Flair")
    return claims

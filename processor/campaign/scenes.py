"""Which scenes their players have been shown, and when."""

from itertools import product
from math import inf

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Kind
from processor.campaign.team import Team, Teams
from processor.forms.grid.contents import digest
from processor.rules.merchants.briefs import Brief


def scene_id(brief: Brief) -> str:
    """On other terms it is another scene, and is posted again."""
    terms = brief.terms
    sides = (terms.title, terms.merchant, terms.opponent, terms.their_coin, terms.trait, terms.flair)
    kind = (terms.open, terms.risking, terms.easy, terms.ties_stand, terms.flips, str(terms.stake), terms.private)
    return digest([*sides, *kind, terms.prize] if terms.prize else [*sides, *kind])


def ids_that_count(brief: Brief) -> set[str]:
    """Granting a trait or Flair harms nobody, so it is enough that the scene was posted without them."""
    helps = product({brief.terms.trait, False}, {brief.terms.flair, False})
    return {scene_id(replace(brief, terms=replace(brief.terms, trait=trait, flair=flair))) for trait, flair in helps}


def not_posted(week: OpenWeek, teams: Teams, by: float = inf) -> list[str]:
    """The titles of the scenes that a faction had by then been shown neither in its workbook nor by mail.

    A dealt scene is never among them: its terms are fixed, and a newcomer's must not hold up the week.
    """
    dealt = {scene.title for scene in week.setup.scenes if scene.card}
    briefs = ((teams[id], brief) for id, briefs in week.outlook.briefs.items() for brief in briefs)
    return sorted({brief.terms.title for team, brief in briefs if not was_posted(week, team, brief, by)} - dealt)


def was_posted(week: OpenWeek, team: Team, brief: Brief, by: float) -> bool:
    posted = (each for key, each in team.told.items() if (key.kind, key.week) == (Kind.SCENE, week.number))
    return not ids_that_count(brief).isdisjoint(each.key.subject for each in posted if each.at <= by)

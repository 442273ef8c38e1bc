"""Whether a week may be run before its deadline, because every faction has said that it is ready."""

from processor.campaign.needs import needs_of, said_ready
from processor.campaign.scenes import was_posted
from processor.campaign.team import Team
from processor.orderbook.offers import offers_shown, unaccepted_offers
from processor.reports.rulings import Waiting
from processor.turn.collect import Collection
from processor.turn.open_bidding import hires_put_off


def is_everyone_ready(collection: Collection, waiting: Waiting) -> bool:
    week = collection.week
    if not week.settings.schedule.when_ready or week.deadline.paused:
        return False
    is_a_question_open = any(
        each.kind in ("question", "claim", "asked") and each.week == week.number for each in waiting.rulings
    )
    is_a_bid_open = hires_put_off(week, collection.bids, collection.inputs().orders)
    has_unread = any(collection.intake.troubles.values()) or collection.intake.typing
    teams = [collection.teams[id] for id in collection.judged if id not in week.roster.played_by]
    return (
        bool(teams)
        and not (is_a_question_open or is_a_bid_open or has_unread)
        and all(_is_ready(collection, each) for each in teams)
    )


def _is_ready(collection: Collection, team: Team) -> bool:
    """An offer or a scene that has reached it since it said so must have its answer first."""
    week, judged, log = collection.week, collection.judged[team.id], team.books[collection.week.number].log
    if (at := said_ready(week, team)) is None:
        return False
    needs = [needs_of(week, team, delegate, judged) for delegate in team.present]
    new_offers = [
        each for each in unaccepted_offers(log, week.reader(team.id)) if each not in offers_shown(log[:at]).values()
    ]
    new_scenes = [
        brief.terms.title for brief in week.briefs(team.id) if not was_posted(week, team, brief, log[at].taken)
    ]
    return not new_offers and not any(
        each.deciding_votes or each.held or each.corrections or set(each.coins) & set(new_scenes) for each in needs
    )

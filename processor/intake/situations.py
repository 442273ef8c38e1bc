"""What a delegate's reply may lean on."""

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.team import Team, vote_column
from processor.forms.english.situation import Listed, Situation
from processor.forms.statements import Ordered
from processor.forms.typed import Typed, plain_vote
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held
from processor.orderbook.offers import offers_shown, unaccepted_offers
from processor.orderbook.replies import InView
from processor.rules.votes import balloted


def in_view(week: OpenWeek, team: Team, seen: int | None) -> InView:
    """`seen` is how many of the week's updates were in the mail that is being answered, if it was of this week."""
    if seen is None:
        return InView(None)
    log = team.books[week.number].log[:seen]
    offers = [offer.letter for offer in unaccepted_offers(log, week.reader(team.id))]
    return InView([line.number for line in OrderBook(log).lines], offers)


def situation_of(week: OpenWeek, team: Team, delegate: Delegate, view: InView, asked: list[Held]) -> Situation:
    book = team.books[week.number]
    column = vote_column(delegate, balloted(book.voters))
    lines = OrderBook(book.log).lines if view.lines is not None else []
    others = [line for line in lines if delegate.id not in line.authors and line.typed.needs_vote and column]
    others = [line for line in others if line.number in (view.lines or ())]
    unvoted = [line for line in others if plain_vote(line.votes.get(column or "")) not in ("yes", "no")]
    meant = [each.asked.meant for each in asked if each.asked]
    loans = [offer for offer in offers_shown(book.log).values() if "Weeks" in offer.answer.cells]
    return Situation(
        week.number,
        delegate.name,
        week.briefs(team.id),
        lines=[
            Listed(
                line.number,
                line.typed,
                is_own=delegate.id in line.authors or not column,
                authors=[team.delegates[id].name for id in sorted(line.authors - {delegate.id})],
            )
            for line in lines
        ],
        last_week=_played_last_week(week, team),
        letters=list(offers_shown(book.log)),
        loans=[name for each in loans for name in (each.letter, str(each.answer.cells["With"]))],
        shown=view.lines,
        # With nothing else to answer, a bare No is a change of mind.
        to_vote_on=[line.number for line in (unvoted if unvoted or asked or view.offers else others)],
        offers=view.offers,
        asked=[each.typed for each in meant if isinstance(each, Ordered)] if asked else None,
    )


def _played_last_week(week: OpenWeek, team: Team) -> list[Typed]:
    """Standing orders go on anyway, and nobody means to send a letter twice."""
    played = week.submitted(team.id)
    lines = [Typed(dict(line.cells)) for line in played.lines if line.verdict == "ready"] if played else []
    return [line for line in lines if line.needs_vote and not line.repeats]

"""What each mail puts before its reader: the order book, and all that waits for their answer."""

from collections.abc import Collection
from urllib.parse import quote

from msgspec import Struct

from processor.campaign.copies import shown_now
from processor.campaign.needs import Needs, is_ready_wanted, last_moment, needs_of
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.campaign.team import Team
from processor.forms.sentences import choice_sentence, sentence
from processor.forms.typed import describe
from processor.orderbook.changes import Held, Offered
from processor.orderbook.offers import unaccepted_offers
from processor.orderbook.verdicts import Judged, Verdict
from processor.outbox.findings import Advice, Findings, as_written
from processor.problems import shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.names import GM
from processor.rules.obstacles import past_the_finale

_LONGEST_LINK = 1500


class AgendaLine(Struct):
    """A line of the order book."""

    number: int
    text: str
    verdict: str
    remarks: list[str]
    votes: dict[str, str]
    wants_vote: bool  # from this reader
    is_played: bool


class AgendaScene(Struct):
    brief: Brief
    chosen: str
    mistakes: list[str]
    coins: dict[int, str]  # the sentence for each in the Purse
    words: str  # the sentence for saying what the merchant does, if nobody has


class Buttons(Struct):
    """What a mail or a page needs for its ready-written replies."""

    code: str = ""
    reply_to: str = ""  # the start of a link that opens a reply. Blank if there is no address to send it to
    is_open: bool = True  # a reply would still be in time

    def link(self, words: str) -> str:
        link = f"{self.reply_to}&body={quote(words, safe='')}"
        return link if len(link) < _LONGEST_LINK else self.reply_to


class GmAgenda(Buttons, kw_only=True):
    token: str  # by which an old copy of the campaign knows this mail for a later one's


class Agenda(Buttons, kw_only=True):
    lines: list[AgendaLine]
    offers: list[tuple[Offered, str]]  # each with the line that accepting it writes
    warnings: dict[str, str]  # about the offers, by their letters
    scenes: list[AgendaScene]
    bids: list[str]  # rivals', under open bidding
    needs: Needs
    wants_ready: bool

    @property
    def held(self) -> list[Held]:
        return self.needs.held

    @property
    def votes_wanted(self) -> list[int]:
        return self.needs.votes

    def wanted(self, faults: Collection[str]) -> list[str]:
        """`faults` is what else the mail asks for: a correction, or a look."""
        needs = self.needs
        wants = {
            "confirm": needs.held,
            "votes": needs.votes,
            "look": faults or needs.corrections,
            "coin": needs.coins,
            "orders": needs.orders,
        }
        return [what for what, is_wanted in wants.items() if is_wanted]


def reply_to(settings: Settings, week: int, code: str) -> str:
    subject, address = f"Re: {shorten(settings.masthead.name, 40)}, week {week} [{code}]", settings.mail.address
    return f"mailto:{quote(address, safe='@')}?subject={quote(subject, safe='')}" if address else ""


def gms_agenda(
    store: Store, settings: Settings, week: int, to_confirm: tuple[str, ...] = (), writer: tuple[str, str] | None = None
) -> GmAgenda:
    code = store.code_for(Shown("", GM, week, to_confirm=to_confirm, writer=writer))
    return GmAgenda(code, reply_to(settings, week, code), token=store.token_for(Shown("", None, week)))


def agendas(store: Store, week: OpenWeek, team: Team, found: Findings | None) -> dict[str, Agenda]:
    """Inside a transaction, since each one's code is kept. They go by the delegates' ids."""
    judged, advice = (found.judged, found.advice) if found else (Judged(), Advice())
    offers = unaccepted_offers(team.books[week.number].log, week.reader(team.id)) if found else []
    to_accept = [(offer, sentence(offer.answer.cells)) for offer in offers]
    warnings = {offer.letter: _warning(week, offer) for offer in offers}
    scenes, bids = _scenes(week.briefs(team.id), judged), [told.text for told in advice.bids.values()]
    is_open = not (week.is_due and week.is_playing(team) and week.now.timestamp() >= last_moment(week, team))
    wants_ready = week.is_playing(team) and is_ready_wanted(week, team)
    result = {}
    for delegate in week.with_addresses(team):
        needs = needs_of(week, team, delegate, judged) if found else Needs(False, [], [])
        lines = [_agenda_line(line, advice.about(line.number), line.number in needs.votes) for line in judged.lines]
        code = store.code_for(shown_now(week, team, delegate))
        result[delegate.id] = Agenda(
            code,
            reply_to(week.settings, week.number, code),
            is_open,
            lines=lines,
            offers=to_accept,
            warnings=warnings,
            scenes=scenes,
            bids=bids,
            needs=needs,
            wants_ready=wants_ready,
        )
    return result


def _warning(week: OpenWeek, offer: Offered) -> str:
    weeks = int(float(str(offer.answer.cells.get("Weeks", 0))))
    obstacle = past_the_finale(offer.answer.kind, weeks, week.number, week.masthead.last_week)
    return week.wording.problem(obstacle.kind, None, None, obstacle).text if obstacle else ""


def _agenda_line(line: Verdict, doubts: list[str], wants_vote: bool) -> AgendaLine:
    return AgendaLine(
        line.number, as_written(line), line.verdict, line.remarks + doubts, line.votes, wants_vote, line.is_played
    )


def _scenes(briefs: list[Brief], judged: Judged) -> list[AgendaScene]:
    chosen = {(coin.cells.get("Scene"), coin.cells.get("Merchant")): coin for coin in judged.coins}
    choices = []
    for brief in briefs:
        coin = chosen.get((brief.terms.title, brief.terms.merchant))
        row = {"Scene": brief.terms.title, "Merchant": brief.terms.merchant}
        coins = {value: choice_sentence(row | {"Coin": str(value)}, briefs) for value in sorted(set(brief.purse))}
        cells = coin.cells if coin else {}
        words = "" if "I do" in cells else choice_sentence(row | {"I do": "…"}, briefs)
        choices.append(
            AgendaScene(brief, describe(cells) if "Coin" in cells else "", coin.remarks if coin else [], coins, words)
        )
    return choices

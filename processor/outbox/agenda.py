"""What each mail puts before its reader: the order book, and all that waits for their answer."""

from collections.abc import Mapping
from urllib.parse import quote

from msgspec import Struct

from processor.campaign.open_week import OpenWeek, vote_column
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.forms.scene_sentences import coin_sentence, words_sentence
from processor.forms.sentences import sentence
from processor.forms.typed import Typed, describe, plain_vote
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held, Offered
from processor.orderbook.history import has_written
from processor.orderbook.offers import open_offers
from processor.orderbook.verdicts import Judged, Verdict
from processor.outbox.outbox import with_addresses
from processor.problems import shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.votes import balloted

_LONGEST_LINK = 1500


class AgendaLine(Struct):
    """A line of the order book."""

    number: int
    text: str
    verdict: str
    remarks: list[str]
    votes: dict[str, str]
    wants_vote: bool  # from this reader


class Choice(Struct):
    brief: Brief
    chosen: str
    mistakes: list[str]
    coins: dict[int, str]  # the sentence for each in the Purse
    words: str  # the sentence for saying what the merchant does, if nobody has


class Agenda(Struct):
    code: str
    reply_to: str  # the start of a link that opens a reply
    lines: list[AgendaLine]
    offers: list[tuple[Offered, str]]  # each with the line that accepting it writes
    scenes: list[Choice]
    held: list[Held]
    bids: list[str]  # rivals', under open bidding
    wants_orders: bool  # the faction has written nothing

    @property
    def votes_wanted(self) -> list[int]:
        return [line.number for line in self.lines if line.wants_vote]

    def wanted(self, faults: bool) -> list[str]:
        """With `faults`, the mail tells of something that is to be put right."""
        wants = {
            "confirm": self.held,
            "votes": self.votes_wanted,
            "look": faults or any(line.verdict == "mistake" for line in self.lines),
            "coin": any(not scene.chosen for scene in self.scenes),
            "orders": self.wants_orders,
        }
        return [what for what, is_wanted in wants.items() if is_wanted]

    def link(self, words: str) -> str:
        link = f"{self.reply_to}&body={quote(words, safe='')}"
        return link if len(link) < _LONGEST_LINK else self.reply_to


def wants_vote(week: OpenWeek, delegate: Delegate, line: Verdict) -> bool:
    """Whether the delegate has yet to vote on a line. One that has passed counts too: a No may yet turn it."""
    voters = week.books[delegate.faction][week.number].voters
    column = vote_column(delegate, voters) if balloted(voters) else None
    is_open = line.verdict != "mistake" and Typed(dict(line.cells)).needs_vote
    return bool(column and is_open and plain_vote(line.votes.get(column)) not in ("yes", "no"))


def agendas(store: Store, week: OpenWeek, id: str, doubts: Mapping[int, list[str]]) -> dict[str, Agenda]:
    """Inside a transaction, since each one's code is kept. They go by the delegates' ids."""
    is_open = week.number in week.books[id] and not week.over
    judged = week.judge(id, {}) if is_open else Judged()
    offers = _offers(week, id) if is_open else []
    scenes = _scenes(week.briefs(id), judged)
    wants_orders = is_open and not has_written(week.books[id][week.number].log)
    bids = [told.text for told in week.rivals_bids(id)] if is_open else []
    found = {}
    for delegate in with_addresses(week, id):
        lines = [
            _agenda_line(line, doubts.get(line.number, []), wants_vote(week, delegate, line)) for line in judged.lines
        ]
        held = week.held(delegate) if is_open else []
        numbers, letters = tuple(line.number for line in lines), tuple(offer.letter for offer, _ in offers)
        code = store.code_for(Shown(id, delegate.id, week.number, numbers, letters, tuple(each.id for each in held)))
        subject = f"Re: {shorten(week.masthead.name, 40)}, week {week.number} [{code}]"
        reply_to = f"mailto:{quote(week.settings.mail.address, safe='@')}?subject={quote(subject, safe='')}"
        found[delegate.id] = Agenda(code, reply_to, lines, offers, scenes, held, bids, wants_orders)
    return found


def _agenda_line(line: Verdict, doubts: list[str], wants_vote: bool) -> AgendaLine:
    text = describe(line.cells) if line.verdict == "mistake" else sentence(line.cells)
    return AgendaLine(line.number, shorten(text, 300), line.verdict, line.remarks + doubts, line.votes, wants_vote)


def _offers(week: OpenWeek, id: str) -> list[tuple[Offered, str]]:
    """The open offers to a faction, less those that it has accepted, which are lines now."""
    log, meaning = week.books[id][week.number].log, week.reader(id).meaning
    offers = open_offers(log).values()
    written = [meaning(line.typed) for line in OrderBook(log).lines] if offers else []
    return [(offer, sentence(offer.answer.cells)) for offer in offers if meaning(offer.answer) not in written]


def _scenes(briefs: list[Brief], judged: Judged) -> list[Choice]:
    chosen = {(coin.cells.get("Scene"), coin.cells.get("Merchant")): coin for coin in judged.coins}
    choices = []
    for brief in briefs:
        coin = chosen.get((brief.terms.title, brief.terms.merchant))
        coins = {value: coin_sentence(brief, briefs, str(value)) for value in sorted(set(brief.purse))}
        cells = coin.cells if coin else {}
        words = "" if "I do" in cells else words_sentence(brief, briefs)
        choices.append(
            Choice(brief, describe(cells) if "Coin" in cells else "", coin.remarks if coin else [], coins, words)
        )
    return choices

"""The offers that a faction has been shown, each under a letter, and accepting one."""

from collections.abc import Collection, Sequence

from processor.forms.grid.contents import letters, shown
from processor.forms.lines import LineReader
from processor.forms.typed import Typed, TypedCell
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Add, Change, Log, Offered
from processor.rules.offers import Offer


def answer_to(offer: Offer, faction: str) -> Typed:
    """The line that would accept it. `faction` is the name of the one that made it."""
    terms: dict[str, TypedCell] = {"Item": offer.item} if offer.item else {"Weeks": float(offer.weeks)}
    terms |= {"Amount": float(offer.amount), "With": faction, "Price": float(offer.price)}
    return Typed({"Order": offer.answer} | terms)


def offers_shown(log: Log) -> dict[str, Offered]:
    """By letter. One that has lapsed keeps its letter, so that an answer to it can mean no other."""
    return {each.letter: each for update in log for each in update.changes if isinstance(each, Offered)}


def open_offers(log: Log) -> dict[str, Offered]:
    return {letter: offer for letter, offer in offers_shown(log).items() if not offer.lapsed}


def show_offers(log: Log, answers: Sequence[Typed], last_weeks: bool = False) -> list[Change]:
    """The changes that make these the offers that are open. Each is given as the line that would accept it."""
    known, changes = offers_shown(log), list[Change]()
    for letter, offer in known.items():
        is_open = offer.answer in answers
        if is_open and (offer.lapsed or (offer.last_weeks and not last_weeks)):
            changes.append(Offered(letter, offer.answer, last_weeks=last_weeks))
        elif not is_open and not offer.lapsed and offer.last_weeks == last_weeks:
            changes.append(Offered(letter, offer.answer, lapsed=True))
    lettered = [offer.answer for offer in known.values()]
    for answer in answers:
        if answer not in lettered:
            changes.append(Offered(letters(len(lettered)), answer, last_weeks=last_weeks))
            lettered.append(answer)
    return changes


def offer_named(answer: Typed, log: Log, in_view: Collection[str], reader: LineReader) -> Offered | str:
    """The offer that an Accept names, or why there is none. `in_view` are the letters before them."""
    known, named = offers_shown(log), [shown(answer.cells[at]) for at in ("Item", "With") if at in answer.cells]
    factions = reader.directory.factions
    faction = next(filter(None, map(factions.find, reversed(named))), None)
    meant = [known[name.upper()] for name in named if name.upper() in known and not (faction and len(named) == 1)]
    if not meant and not (faction and len(named) > 1):
        theirs = [
            each for each in known.values() if faction and factions.find(shown(each.answer.cells["With"])) == faction
        ]
        theirs = [each for each in theirs if each.letter in in_view] or theirs
        meant = [each for each in theirs if not each.last_weeks] or theirs
    if len(meant) == 1:
        return meant[0]
    if meant:
        return (
            f"There are several offers from them. Name one by its letter: {', '.join(each.letter for each in meant)}."
        )
    return "You have been shown no such offer this week. Name the faction that made one, or its letter."


def accepted(accept: Typed, log: Log, in_view: Collection[str], reader: LineReader) -> Typed | str:
    """The other half of the offer that an Accept names, or why there is none."""
    if isinstance(offer := offer_named(accept, log, in_view, reader), str):
        return offer
    written = (reader.meaning(line.typed) for line in OrderBook(log).lines)
    if offer.lapsed and reader.meaning(offer.answer) not in written:
        return f"Offer {offer.letter} has gone: {offer.answer.cells['With']} has withdrawn or changed it."
    repeat = {"Repeat": accept.cells["Repeat"]} if "Repeat" in accept.cells else {}
    return Typed(offer.answer.cells | repeat, accept.place)


def unaccepted_offers(log: Log, reader: LineReader) -> list[Offered]:
    """One that has been accepted is a line now, and one that was declined is not shown again."""
    offers = [offer for offer in open_offers(log).values() if not offer.declined]
    written = [reader.meaning(line.typed) for line in OrderBook(log).lines] if offers else []
    return [offer for offer in offers if reader.meaning(offer.answer) not in written]


def acceptances(log: Log, reader: LineReader) -> set[int]:
    """The lines that were written as the other half of an offer which was open then. They make no offer themselves."""
    offers, numbers = dict[str, Offered](), set[int]()
    for change in (change for update in log for change in update.changes):
        if isinstance(change, Offered):
            offers[change.letter] = change
        elif isinstance(change, Add) and offers:
            live = (each.answer for each in offers.values() if not (each.lapsed or each.last_weeks))
            if reader.meaning(change.typed) in map(reader.meaning, live):
                numbers.add(change.number)
    return numbers

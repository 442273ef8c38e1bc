"""Words that are in doubt: what their writer is asked, and when that no longer stands."""

from collections.abc import Iterator, Sequence

from processor.forms.lines import LineReader
from processor.forms.sentences import as_quoted, choice_sentence, sentence
from processor.forms.statements import (
    Asked,
    Chose,
    Corrected,
    Declining,
    Meant,
    Ordered,
    Requested,
    Statement,
    Voted,
    Words,
)
from processor.forms.typed import Typed, parts_of, scene_of
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held, Log, Remark
from processor.orderbook.history import still_held
from processor.orderbook.offers import offer_named
from processor.orderbook.replies import InView
from processor.rules.merchants.briefs import Brief


def without_idle_questions(said: list[Statement], log: Log, view: InView, reader: LineReader) -> Iterator[Statement]:
    """Nobody is asked to confirm what would change nothing, or could not be done. Those words are passed on."""
    book, passed_on = OrderBook(log), {each.line for each in said if isinstance(each, Words)}
    for statement in said:
        if not (isinstance(statement, Asked) and _is_idle(statement.meant, log, book, view, reader)):
            yield statement
        elif statement.words not in passed_on:
            passed_on.add(statement.words)
            yield Words(statement.words)


def _is_idle(meant: Meant, log: Log, book: OrderBook, view: InView, reader: LineReader) -> bool:
    match meant:
        case Ordered(typed) if typed.kind == "Accept":
            return _has_no_offer(typed, log, view, reader)
        case Declining(offer):
            return _has_no_offer(Typed({"With": offer}), log, view, reader)
        case Ordered(typed):
            return any(reader.meaning(line.typed) == reader.meaning(typed) for line in book.lines)
        case Voted(_, numbers):
            live = {line.number for line in book.lines}
            return view.lines is None or live.isdisjoint(view.lines if numbers is None else numbers)
        case _:
            return False


def _has_no_offer(answer: Typed, log: Log, view: InView, reader: LineReader) -> bool:
    offer = offer_named(answer, log if view.lines is not None else [], view.offers, reader)
    return isinstance(offer, str) or offer.lapsed


def as_sentence(meant: Meant, book: OrderBook, briefs: list[Brief], delegate: str) -> str:
    match meant:
        case Ordered(typed):
            own = (line for line in book.lines if delegate in line.authors and line.typed.subject == typed.subject)
            old = next(own, None) if typed.needs_vote else None
            return sentence(typed.cells) + (f" (in place of line {old.number})" if old else "")
        case Chose(typed):
            return choice_sentence(typed.cells, briefs)
        case Declining(offer):
            return f"decline {offer}"
        case Voted(word, (int(number),)):
            return f"{word} {number} ({sentence(book.numbered[number].typed.cells)})"
        case _:
            return " ".join([meant.word, *map(str, meant.numbers or ["all"])])


def terms_accepted(meant: Meant, log: Log, view: InView, reader: LineReader) -> str:
    """To follow the sentence of an Accept, which does not show them."""
    if not (isinstance(meant, Ordered) and meant.typed.kind == "Accept"):
        return ""
    offer = offer_named(meant.typed, log, view.offers, reader)
    return "" if isinstance(offer, str) else f" ({sentence(offer.answer.cells)})"


def replaced_questions(held: Sequence[Held], said: Sequence[Statement]) -> list[Held]:
    """A question gives way to later words on its subject or, if it was unlikely anyway, to any later order."""
    meant = [each.meant if isinstance(each, Asked) else each for each in said if isinstance(each, Asked | Meant)]
    subjects = {subject for each in meant for subject in _subjects(each)}
    subjects |= {each.typed.subject for each in said if isinstance(each, Corrected)}
    starts_afresh = any(each in (Voted("withdraw", None), Ordered(Typed({"Order": "Pass"}))) for each in said)
    has_moved_on = bool(meant) and Requested("confirm") not in said
    return [
        each
        for each in held
        if each.asked
        and (starts_afresh or subjects & {*_subjects(each.asked.meant)} or (has_moved_on and not each.asked.is_likely))
    ]


def _subjects(meant: Meant) -> list[object]:
    match meant:
        case Ordered(typed) if typed.kind == "Accept":
            return [Declining(str(typed.cells["With"]))]
        case Ordered(typed):
            return [typed.subject]
        case Chose(typed):
            return [(scene_of(typed.cells), part) for part in parts_of(typed)]
        case Voted(_, numbers):
            return list(numbers or ["all"])
        case _:
            return [meant]


def lapsed_questions(log: Log, week: int, names: dict[str, str]) -> Iterator[Remark]:
    """As the week closes. `names` has the delegates' names, by id."""
    for delegate, name in names.items():
        for held in still_held([log], delegate, week):
            if held.asked:
                meant = as_quoted(held.lines[0])
                yield Remark(f"Bourse was not sure that {name} meant {meant}. It was not confirmed, and lapsed.")

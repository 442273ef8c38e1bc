"""Answers that lean on the order book, or on the mail that is being answered. Each must mean only one thing."""

from collections.abc import Sequence

from processor.forms.english.orders import Unsound, only
from processor.forms.english.pieces import Found
from processor.forms.english.situation import Listed, Situation
from processor.forms.statements import Declining, Meant, Ordered, Requested, Voted
from processor.forms.typed import Typed

_WHICH_LINES = "Say which lines, by their numbers, as in “yes 1 3”, “no 2”, “yes all” or “withdraw 2”."


def answer(found: Found, situation: Situation) -> Meant | Requested | None:
    """A yes, a no, a withdrawal, or the answer to an offer. None if there is nothing that it could answer."""
    kind, cells = found.sentence.kind, found.fit.cells
    if "Offer" in cells:
        return _to_offer(only(cells["Offer"]), kind == "accept")
    if "Line" in cells:
        own = [line for line in cells["Line"] if line.is_own] if kind == "withdraw" else []
        return Voted(kind, (one_line(own or cells["Line"]).number,))
    if "All" in cells and "Lines" in cells and situation.shown is not None:
        among = [line.number for line in situation.lines if line.is_own] if kind == "withdraw" else situation.to_vote_on
        return Voted(kind, tuple(number for number in among if number not in cells["Lines"]))
    if cells:
        return Voted(kind, None if "All" in cells else cells["Lines"])
    if kind == "withdraw":
        return _bare_withdrawal(situation)
    return _bare_answer(kind, situation)


def one_line(lines: Sequence[Listed]) -> Listed:
    if len(lines) > 1:
        numbers = " or ".join(str(line.number) for line in lines[:9])
        raise Unsound(f"It could mean line {numbers}. Write “withdraw” and the number, or the whole order again.")
    return lines[0]


def _to_offer(name: str, accepts: bool) -> Meant:
    return Ordered(Typed({"Order": "Accept", "With": name})) if accepts else Declining(name)


def _bare_withdrawal(situation: Situation) -> Meant | Requested | None:
    if situation.asked is not None:
        return Requested("discard")
    own = [line for line in situation.lines if line.is_own]
    return Voted("withdraw", (one_line(own).number,)) if own else None


def _bare_answer(kind: str, situation: Situation) -> Meant | Requested | None:
    is_yes = kind in ("yes", "accept")
    word = "yes" if is_yes else "no"
    if situation.shown is None:
        return Voted(word, None)
    meant: list[Meant | Requested] = [_to_offer(letter, is_yes) for letter in situation.offers]
    if kind in ("yes", "no") or not meant:
        meant += [Voted(word, (number,)) for number in situation.to_vote_on]
        meant += [Requested("confirm" if is_yes else "discard")] if situation.asked is not None else []
    if len(meant) > 1:
        ways = [_WHICH_LINES] if any(isinstance(each, Voted) for each in meant) else []
        ways += [f"For an offer, write “accept {each}” or “decline {each}”." for each in situation.offers[:1]]
        ways += ["For what you were asked, write “confirm” or “discard”."] if situation.asked is not None else []
        raise Unsound(" ".join(["It could answer more than one thing.", *ways]))
    return meant[0] if meant else None

"""From the parts of a line to its sentences: which words belong together, and what they do to each other."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile

from processor.forms.english.fitting import Fit, Fitter
from processor.forms.english.vocabulary import DOUBTS, Sentence, has_any_sign, has_sign
from processor.forms.statements import ABSENCES

CHOICES = ("coin", "I do", "lean on")  # the sentences of a scene
COURTESIES = {"greeting", "apology", "sign_off"}
LEFT_OVER = {"left", "number", "name", "heading", "reason", "signature", "but", "standing"}
BREAKS = ("joiner", "but", "stop")
_CLOSING_MARKS = (")", "]", '"', "'", "»", "*", ":")


@dataclass
class Found:
    """A sentence that Bourse knows, among the words of a line."""

    sentence: Sentence
    fit: Fit
    words: list[str]
    is_ambiguous: bool = False
    is_elided: bool = False  # its verb is that of the order before it
    is_negated: bool = False

    @property
    def is_slight(self) -> bool:
        """Chat is full of such: one word alone, or a guess that no verb or name bears out."""
        is_one_word = len(self.words) == 1 and (not self.sentence.is_an_action or bool(self.fit.misspelt))
        has_no_verb = self.sentence.is_an_action and not (self.sentence.has_verb or self.sentence.is_sure)
        return is_one_word or has_no_verb or self.fit.is_unknown or self.sentence.kind == "change"


@dataclass(slots=True)
class LinePart:
    role: str  # one of english.toml's [words], or: found, stop, but, number, name, left, aside
    start: int
    end: int
    found: Found | None = None
    otherwise: str = "left"  # the role of the first word that was found, if the sentence proves to be chat


@dataclass
class Piece:
    """One sentence of what was written."""

    text: str
    words: list[str]
    found: list[Found] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)  # of its other words
    strays: list[tuple[str, str]] = field(default_factory=list)  # numbers after all that was found, with the next word
    is_a_question: bool = False
    is_a_heading: bool = False
    is_open: bool = False  # it ends its line, with no stop
    is_an_item: bool = False  # it starts a line of a list
    may_run_on: bool = False  # it is a letter, and what comes next may be more of it

    @property
    def is_an_inquiry(self) -> bool:
        """A question that asks about something, and so is no polite order."""
        return self.is_a_question and has_sign("inquiry", self.words, 0)

    @property
    def is_plain(self) -> bool:
        """Every word is accounted for."""
        return not self.roles & (LEFT_OVER | DOUBTS)


def pieces_of(parts: Iterator[LinePart], fitter: Fitter) -> list[Piece]:
    return [_piece(fitter, sentence) for sentence in _sentences(parts, fitter)]


def _sentences(parts: Iterator[LinePart], fitter: Fitter) -> Iterator[list[LinePart]]:
    sentence: list[LinePart] = []
    for part in parts:
        if sentence and sentence[-1].role == "stop" and part.role != "stop":
            is_a_closing_mark = fitter.spans[part.start].start == fitter.spans[part.start - 1].end
            if is_a_closing_mark and fitter.words[part.start] in _CLOSING_MARKS and not part.found:
                part.role = "stop"
            else:
                yield sentence
                sentence = []
        sentence.append(part)
    if sentence:
        yield sentence


def _clauses(parts: list[LinePart]) -> Iterator[list[LinePart]]:
    clause: list[LinePart] = []
    for part in parts:
        if part.role in BREAKS:
            yield clause
            clause = []
        else:
            clause.append(part)
    yield clause


def _piece(fitter: Fitter, parts: list[LinePart]) -> Piece:
    for clause in _clauses(parts):
        _drop_words_of_presence(clause)
        _drop_slight_sentences(fitter, clause)
        _mark_what_is_spoken_of(fitter, clause)
    is_negated = False
    for part in parts:
        ends_a_clause = part.role in BREAKS and fitter.words[part.start] not in ("and", "&")
        is_negated = part.role in DOUBTS or (is_negated and not ends_a_clause)
        if part.found:
            part.found.is_negated = is_negated
    _account_for_numbering(fitter, parts)
    _account_for_standing(parts)
    _account_for_courtesies(parts)
    _account_for_reasons(fitter, parts)
    words = fitter.words[parts[0].start : parts[-1].end]
    after = list(takewhile(lambda part: not part.found, reversed(parts)))
    return Piece(
        fitter.text(parts[0].start, parts[-1].end),
        words,
        [part.found for part in parts if part.found],
        {part.role for part in parts},
        [(fitter.words[part.start], fitter.word(part.end)) for part in reversed(after) if part.role == "number"],
        is_a_question=_is_a_question(fitter, parts),
        is_a_heading=words[-1] == ":" and not parts[-1].found,
        is_open=parts[-1].role != "stop",
    )


def _is_a_question(fitter: Fitter, parts: list[LinePart]) -> bool:
    """A request with no "please" counts as a question, with or without its mark."""
    first = next((part for part in parts if part.found), None)
    if first and has_any_sign("request", fitter.words[parts[0].start : first.start + 2]):
        return not has_any_sign("please", fitter.words[parts[0].start : parts[-1].end])
    return any(part.role == "stop" and fitter.words[part.start] == "?" for part in parts)


def _mark_what_is_spoken_of(fitter: Fitter, clause: list[LinePart]) -> None:
    """Nothing is ordered by "Thanks for the 3 Insight", nor surely by "Happy banquet" or "The raid on Birch"."""
    is_polite = is_thanked_for = False
    for before, part in pairwise(clause):
        words = fitter.words[before.start : before.end]
        if before.role != "small":
            is_thanked_for = is_polite and words in (["for"], ["for", "the"])
            is_polite = before.role in COURTESIES or (is_polite and before.role == "filler")
        may_be_a_noun = words == ["the"] or (is_polite and before.role != "filler")
        if part.found and is_thanked_for:
            part.role, part.found = "left", None
        elif part.found and part.found.sentence.is_an_action and may_be_a_noun:
            part.found.sentence = part.found.sentence._replace(is_sure=False)


def _drop_words_of_presence(clause: list[LinePart]) -> None:
    """Beside another sentence they may turn its sense, as in "back away from the deal"."""
    kinds = {part.found.sentence.kind for part in clause if part.found}
    for part in clause if len(kinds) > 1 else ():
        if part.found and part.found.sentence.kind in (*ABSENCES, "ready"):
            part.role, part.found = "left", None


def _drop_slight_sentences(fitter: Fitter, clause: list[LinePart]) -> None:
    """Such as the "pass" of "pass the salt", and the "no" of "no banquet"."""
    kinds = {part.found.sentence.kind for part in clause if part.found}
    is_chat = any(part.role in (*LEFT_OVER, *DOUBTS) for part in takewhile(_is_no_reason, clause))
    is_talk = any(has_sign("talk", fitter.words, part.start) and not part.found for part in clause)
    chat_start = next((part.start for part in clause if part.role == "left"), len(fitter.words))
    for part in clause:
        if not (found := part.found) or found.sentence.kind in ("instead", "again"):
            continue
        if found.sentence.kind == "correction" and (found.sentence.is_sure or part.start < chat_start):
            continue  # unlike the "actually" of "What does it actually do?"
        is_bare = not found.fit.cells and found.sentence.kind in ("yes", "no", "withdraw")
        has_no_verb = not found.sentence.has_verb or len(found.words) == 1
        if (is_chat and (found.is_slight or (has_no_verb and is_talk))) or (is_bare and len(kinds) > 1):
            keeps_its_role = part.end == part.start + 1 or part.otherwise in (*LEFT_OVER, *DOUBTS)
            part.role, part.found = part.otherwise if keeps_its_role else "left", None


def _is_no_reason(part: LinePart) -> bool:
    return part.role != "reason"


def _account_for_numbering(fitter: Fitter, parts: list[LinePart]) -> None:
    """As in "2 - raid Birch" and "Order 2: raid Birch"."""
    opening = list(dropwhile(lambda part: part.role == "filler", parts))
    if [part.role for part in opening[:3]] == ["number", "joiner", "found"]:
        number, mark, _ = opening[:3]
        number.role = "filler" if fitter.words[mark.start] in ("-", ":") else number.role


def _account_for_standing(parts: list[LinePart]) -> None:
    """As in "Standing order: buy 2 Politics". Beside several orders or other words, that is only a guess."""
    orders = [part.found for part in parts if part.found and part.found.sentence.form]
    standing = [part for part in parts if part.role == "standing"]
    if not standing:
        return
    for found in orders:
        found.fit = found.fit._replace(cells=found.fit.cells | {"Repeat": "Yes"})
    if len(orders) == 1 and not any(part.role in LEFT_OVER - {"standing"} for part in parts):
        for part in standing:
            part.role = "filler"


def _account_for_courtesies(parts: list[LinePart]) -> None:
    """As in "Hi Sam," and "thanks for running this". A comma after the first word does not end one."""
    words: list[LinePart] | None = None
    for part in [*parts, LinePart("stop", 0, 0)]:
        if part.role in COURTESIES:
            words = words or []
        elif words is not None and part.role in ("left", "heading", "reason", "filler", "small"):
            words.append(part)
        elif words is not None and (words or part.role != "joiner"):
            if part.role in BREAKS or (part.found and len(words) == 1):
                for each in words:
                    each.role = "aside" if each.role in LEFT_OVER else each.role
            words = None


def _account_for_reasons(fitter: Fitter, parts: list[LinePart]) -> None:
    """One may come before "so", or after the last order. A loan has none, since it might hold more of its terms."""
    places = [at for at, part in enumerate(parts) if part.found]
    if not places or any(part.found and part.found.sentence.kind in ("Lend", "Borrow") for part in parts):
        return
    so = max((at for at in range(places[0]) if fitter.words[parts[at].start] == "so"), default=0)
    starts = (
        at
        for at in range(places[-1] + 1, len(parts))
        if parts[at].role == "reason"
        or (parts[at - 1].role == "joiner" and has_sign("subject", fitter.words, parts[at].start))
    )
    for reason in (parts[:so], parts[next(starts, len(parts)) :]):
        if not any(part.role in (*DOUBTS, "number", "but", "standing") for part in reason):
            for part in reason:
                part.role = "aside" if part.role in LEFT_OVER else part.role

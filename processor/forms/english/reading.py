"""Reading a reply from top to bottom. A later sentence may change or take back an earlier one."""

from itertools import chain, starmap, zip_longest
from typing import get_args

from processor.forms.english import answers
from processor.forms.english.corrections import Corrections
from processor.forms.english.doubt import Doubt, doubt_of_a_find, doubts
from processor.forms.english.draft import UNCLEAR_ANSWER, Draft, put_in_doubt
from processor.forms.english.fitting import figure
from processor.forms.english.layout import paragraphs
from processor.forms.english.orders import Unsound, choice_of, how_to_write, lines_of, sound
from processor.forms.english.pieces import CHOICES, Found, Piece
from processor.forms.english.scanning import Scanner, TooLong
from processor.forms.english.strays import with_stray_terms
from processor.forms.english.vocabulary import has_any_sign, has_sign, starts_with
from processor.forms.schema import MOST_LINES
from processor.forms.statements import ABSENCES, Misread, Ordered, Requested, RequestWord, Statement, Voted, Words
from processor.forms.typed import Typed
from processor.rules.names import prose

_REQUESTS = {word: Requested(word) for word in get_args(RequestWord)}


def read_reply(text: str, scanner: Scanner) -> list[Statement]:
    whole, unread = paragraphs(prose(text).splitlines(), scanner)
    reading = _ReplyReader(scanner)
    whole = [list(starmap(with_stray_terms, zip_longest(pieces, pieces[1:]))) for pieces in whole]
    reading.tells_of_absence = any(map(_tells_of_absence, chain.from_iterable(whole)))
    for piece, doubt in doubts(whole):
        reading.take(piece, doubt)
    too_long = [Misread(line, "The mail is too long, so orders from here on were not read.") for line in unread[:1]]
    return [*reading.draft.statements(), *too_long, *map(Words, unread)]


def has_an_order(line: str, scanner: Scanner) -> bool:
    """Whether a line that stood by itself would probably give an order or an answer."""
    try:
        pieces = scanner.pieces(prose(line))
    except TooLong:
        return False
    return any(found.sentence.is_sure and piece.is_plain for piece in pieces for found in piece.found)


def _tells_of_absence(piece: Piece) -> bool:
    return any(each.sentence.kind in ABSENCES for each in piece.found)


class _ReplyReader:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner, self.situation, self.reader = scanner, scanner.situation, scanner.reader
        self.draft = Draft()
        self.corrections = Corrections(self.draft, self.situation, self.reader)
        self.tried = 0  # orders, sound or not
        self.tells_of_absence = False

    def take(self, piece: Piece, doubt: Doubt) -> None:
        if self.tried > MOST_LINES or piece.is_an_inquiry or not piece.found:
            self.draft.add(self._no_order(piece), piece)
            return
        start = len(self.draft.entries)
        sure = {each.sentence.kind for each in piece.found if each.sentence.is_sure}
        # "Instead" is read first, since it bears on the order beside it.
        for found in sorted(piece.found, key=lambda each: each.sentence.kind != "instead"):
            if found.sentence.kind in sure and not (found.sentence.is_sure or found.fit.cells):
                continue  # it says the same again, as in "Pass, we're saving up"
            self.tried += 1
            try:
                self._take(found, piece, max(doubt, doubt_of_a_find(found, piece, self.scanner)))
            except Unsound as error:
                if not _is_chat(found, piece):
                    self.draft.add(Misread(piece.text, str(error)), piece)
            if self.tried > MOST_LINES:
                del self.draft.entries[start:]
                why = f"This and the rest were not read: the limit is {MOST_LINES} orders a mail."
                self.draft.add(Misread(piece.text, why), piece)
                return
        own = self.draft.entries[start:]
        if any(entry.doubt for entry in own):  # a sentence is taken whole, or not at all
            put_in_doubt(own, Doubt.SOME)
        is_unsettled = any(entry.doubt or isinstance(entry.statement, Misread) for entry in own)
        says_more = not piece.is_plain or "aside" in piece.roles or (piece.is_a_question and is_unsettled)
        if not own or says_more or (len(piece.found) > 1 and _tells_of_absence(piece)):
            self.draft.add(Words(piece.text), piece)

    def _no_order(self, piece: Piece) -> Misread | Words:
        """One that is no more than an order's verb, or goes on with a number, was meant as an order."""
        kind, rest = self.scanner.vocabulary.verbs.get(piece.words[0]), piece.words[1:] or ["0"]
        if kind and figure(rest[0]) and not (piece.is_a_question or self.tried > MOST_LINES):
            self.tried += 1
            return Misread(piece.text, how_to_write(kind, self.reader))
        if piece.words[0] in ("confirm", "discard") and self.situation.asked is not None:
            return Misread(piece.text, UNCLEAR_ANSWER)
        return Words(piece.text)

    def _take(self, found: Found, piece: Piece, doubt: Doubt) -> None:
        kind = found.sentence.kind
        if found.sentence.form:
            self._order(found, piece, doubt)
        elif kind in CHOICES:
            if self.situation.briefs or found.sentence.has_verb:
                self.corrections.add_choice(choice_of(found, list(self.situation.briefs)), piece, doubt)
        elif kind == "not ready":  # to wait does no harm, so other words may stand around it
            if not (piece.is_a_question or found.is_negated):
                self.draft.add(_REQUESTS[kind], piece)
        elif kind == "ready":
            if not doubt:
                self.draft.add(_REQUESTS[kind], piece)
        elif kind in ABSENCES:
            self._absence(found, piece, doubt)
        elif kind in _REQUESTS:
            self._request(_REQUESTS[kind], piece, doubt)
        elif kind == "again":
            self._again(piece, doubt)
        elif kind == "change":
            self.corrections.change(found, piece, doubt)
        elif kind == "instead" and found.fit.cells:
            self.draft.add(Voted("withdraw", (answers.one_line(found.fit.cells["Line"]).number,)), piece, doubt)
        elif kind in ("instead", "correction"):
            self.corrections.take_back(found, Doubt.MUCH if found.sentence.is_sure else Doubt.SOME)
        else:
            self._answer(found, piece, doubt)

    def _order(self, found: Found, piece: Piece, doubt: Doubt) -> None:
        if found.sentence.kind == "Wait" and piece.words not in (found.words, [*found.words, "."]):
            put_in_doubt(self.draft.orders, Doubt.SOME)  # as in "wait, that's wrong"
        elif not _is_no_letter(found, piece):
            lines = lines_of(found, self.reader)
            if not self._is_only_repeated(lines, piece):
                self.tried += len(lines) - 1
                doubt = max(doubt, self.corrections.make_way_for(lines[0], piece))
                doubt = max(doubt, self.corrections.restate(lines[0], found, piece))
                for typed in lines:
                    self.corrections.add_order(typed, piece, doubt)

    def _is_only_repeated(self, lines: list[Typed], piece: Piece) -> bool:
        """As in "Nothing from me, I pass". Only an action may be meant twice in one sentence."""
        same = [each for each in self.draft.orders if [each.typed] == lines]
        if lines[0].kind == "Pass":
            return bool(same)
        if has_any_sign("more", piece.words):
            return False
        return any(each.piece is piece and not (each.may_come_twice and piece.is_plain) for each in same)

    def _again(self, piece: Piece, doubt: Doubt) -> None:
        if not self.situation.last_week and not doubt:
            raise Unsound("Your faction played no orders last week, apart from any standing ones.")
        if repeated := [entry for entry in self.draft.orders if entry.is_last_weeks]:  # "Same again, like last week"
            put_in_doubt(repeated, doubt)
            return
        for typed in self.situation.last_week:
            self.draft.add(Ordered(sound(typed, self.reader)), piece, doubt).is_last_weeks = True

    def _request(self, request: Requested, piece: Piece, doubt: Doubt) -> None:
        is_an_answer = request.word in ("confirm", "discard")
        # "All is correct" is only talk, if nothing was asked.
        is_named = not is_an_answer or any(word.startswith(request.word) for word in piece.words)
        if is_an_answer and self.situation.asked is not None and not piece.is_a_question:
            self.draft.add(request, piece, doubt)
        elif piece.is_plain and is_named and not (is_an_answer and doubt):
            self.draft.add(request, piece)

    def _absence(self, found: Found, piece: Piece, doubt: Doubt) -> None:
        """Neither "I'll be back" nor "leave it this week" is one, and "Unsubscribe" under an order is a footer."""
        kind, words = found.sentence.kind, piece.words
        others = [at for at, word in enumerate(words) if word[0].isalnum() and word not in found.words]
        is_bare = not doubt and all(has_sign("beside an absence", words, at) for at in others)
        if kind != "leave":
            if is_bare:
                self.draft.add(_REQUESTS[kind], piece)
            return
        if words == ["unsubscribe"] and self.draft.entries:
            return
        is_explicit = len(found.words) > 3 or "game" in found.words or found.words[0] == "stop"
        has_more = any(not isinstance(each.statement, Words) for each in self.draft.entries)
        is_alone = piece.is_plain and len(piece.found) == 1 and not doubt
        if (is_explicit and is_alone) or (is_bare and len(found.words) == 1 and not has_more):
            self.draft.add(_REQUESTS[kind], piece)
        elif (is_explicit or is_bare) and not found.is_negated:
            self.draft.add(Misread(piece.text, "To leave the game, and get no more mail, write just “leave”."), piece)

    def _answer(self, found: Found, piece: Piece, doubt: Doubt) -> None:
        kind, cells, orders = found.sentence.kind, found.fit.cells, self.draft.orders
        if self.tells_of_absence and not cells:  # the "yes" of "Yes, I'm back" may be for no offer
            doubt = max(doubt, Doubt.SOME)
        if kind == "withdraw" and found.is_negated:
            return  # or the question would be the opposite of what they said
        if orders and kind in ("no", "withdraw") and cells.keys() <= {"All"}:
            self.corrections.take_back(found, Doubt.MUCH if piece.is_plain else Doubt.SOME)
        elif not found.sentence.is_sure and not cells and (orders or len(piece.found) > 1 or not piece.is_plain):
            return  # the "OK" of "OK, buy 3 Insight"
        elif isinstance(answer := answers.answer(found, self.situation), Requested):
            self._request(answer, piece, doubt)
        elif answer and answer not in [each.statement for each in self.draft.entries[-1:]]:  # as in "Yes, agreed"
            self.draft.add(answer, piece, doubt)
        elif not answer and kind in ("no", "withdraw"):
            self.corrections.pending = found


def _is_chat(found: Found, piece: Piece) -> bool:
    """For what can give no order. Nobody is asked to correct "Race you"."""
    if found.fit.is_unknown and "Amount" not in found.fit.cells:
        return not piece.is_plain or (found.sentence.kind == "Message" and "message" not in found.words)
    is_a_guess = found.is_slight or found.is_negated or bool(found.fit.misspelt) or not found.sentence.is_sure
    return not piece.is_plain and (is_a_guess or piece.is_a_question)


def _is_no_letter(found: Found, piece: Piece) -> bool:
    """Such as "Don't tell Birch: …" or "Tell Birch nothing". A secret is never offered for sending."""
    if not (found.sentence.form and found.sentence.form.told and "Note" in found.fit.cells):
        return False
    if found.is_negated or (found.fit.skipped and "from" in found.words[:3]):
        return True
    note, verb = found.fit.cells["Note"], found.words[0]
    is_denied = starts_with("denial", note) and ":" not in found.words[:8]
    is_talk = verb.endswith("ing") or (verb in ("to", "for") and not piece.is_plain)
    return not found.sentence.is_sure and (is_denied or is_talk or not note)

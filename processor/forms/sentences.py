"""Reading what a delegate wrote in plain words. Nothing is guessed: a line is an order only if all of it reads."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from processor.forms import patterns
from processor.forms.lines import LineReader, read_pick
from processor.forms.phrasebook import BUILT_IN, Phrasebook, action_form, patterns_of
from processor.forms.schema import CLAIM_SENTENCES, COIN_SENTENCES, MOST_LINES, NUMBERS, ORDERS, WORDS_SENTENCES, Form
from processor.forms.typed import SCENE, Typed, TypedCell, plain
from processor.problems import did_you_mean, shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold, prose
from processor.workbooks.contents import shown

BLANK_LINE = "¶"  # starts a line of a Note that is blank, or that would be taken for an order
_WRAPPED = 55  # characters; a mail program may have broken a line that is as long
_LONGEST_VOTE = 1000
_LOOKED_AT = 20  # lines of a Note, for any that were meant as orders
_MORE_TERMS = re.compile(r"(?i)(?:(?:at|max|up to|@|for|over) ?[\d.,]+(?: each| weeks?)? ?|every week ?)+[.!]?")
_MOST_WORDS = 130  # before any Note; two names of the greatest length fit
_BULLET = re.compile(r"(?:[-–—*•·◦▪‣+→]+>?\s*|[Pp]lease,? |\(?(?:\d{1,3}|[a-zA-Z])[.)]\s+)+")
_QUOTES = "\"'“”‘’„«»*_"
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())} | {"a": "1"}
_VOTE = re.compile(r"(?:vote )?(yes|no|withdraw)\b")
_I_DO = re.compile(r"(?i)i do( (in|for) [^:]{1,210})? ?:")
_LEANS_ON = re.compile(r"(?i)lean(s|ing)? on\b")
_VOTE_FILLERS = ("to", "on", "for", "line", "lines", "and", "&")


class Ordered(NamedTuple):
    typed: Typed


class Chose(NamedTuple):
    typed: Typed


class Voted(NamedTuple):
    word: str  # yes, no or withdraw
    numbers: tuple[int, ...] | None  # None is all


class Asked(NamedTuple):
    word: Literal["status", "help", "history", "confirm"]


class Misread(NamedTuple):
    line: str
    why: str


class Words(NamedTuple):
    """Anything else, which is for the GM."""

    line: str


Statement = Ordered | Chose | Voted | Asked | Misread | Words
_QUESTIONS: dict[str, Asked] = {
    each.word: each for each in (Asked("status"), Asked("help"), Asked("history"), Asked("confirm"))
}
_QUESTIONS |= dict.fromkeys(("confirmed", "yes, confirm", "yes confirm"), Asked("confirm"))


def read_sentences(text: str, reader: LineReader, briefs: list[Brief]) -> list[Statement]:
    lines, found, tried, above = deque(prose(text).splitlines()), list[Statement](), 0, ""
    phrasebook = reader.directory.phrasebook
    while lines:
        line = lines.popleft()
        if not (is_order := starts_like_an_order(line, phrasebook)):
            found += [_other_words(line, phrasebook)] if line else []
        elif (tried := tried + 1) > MOST_LINES:
            found.append(Misread(line, f"This and the rest were not read: the limit is {MOST_LINES} lines a mail."))
            break
        elif len(above) >= _WRAPPED and above[-1].isalnum() and line[0].islower():
            found.append(Misread(line, "It seems to finish the sentence above. For an order, leave a blank line."))
        else:
            found += _read_line(_bare(line), lines, reader, briefs)
        above = "" if is_order else line
    return found


def _bare(line: str) -> str:
    """Without a bullet, a number, or quotes around it all."""
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    return line.removesuffix(".").strip(_QUOTES + " ") if line[:1] in _QUOTES else line


def _first_word(line: str) -> str:
    return next((word.text.rstrip(".!?") for word in patterns.words_of(_bare(line), 1)), "")


def starts_like_an_order(line: str, phrasebook: Phrasebook = BUILT_IN) -> bool:
    word, said = _first_word(line), _bare(line).casefold().rstrip(".!? ")
    if word in ("yes", "no", "vote") and said not in _QUESTIONS:  # "No problem" is not a vote
        return bool(_VOTE.match(said)) and (said == word or any(_names_a_line(each) for each in _after_vote(said)[:1]))
    return word == "withdraw" or said in _QUESTIONS or bool(_choice_sentences(line) or phrasebook.starting(_bare(line)))


def _other_words(line: str, phrasebook: Phrasebook) -> Statement:
    """A slip in the first word is not let pass as chat, if the line goes on like an order."""
    words = _bare(line).casefold().split()
    if 2 < len(words) < 12 and words[1][0].isdigit() and (hint := did_you_mean(words[0], phrasebook.verbs, 0.7)):
        return Misread(line, f"There is no such order.{hint}")
    return Words(line)


def _read_line(line: str, following: deque[str], reader: LineReader, briefs: list[Brief]) -> list[Statement]:
    said = line.casefold().rstrip(".!? ")
    if said in _QUESTIONS:
        return [_QUESTIONS[said]]
    if _VOTE.match(said):
        if len(said) > _LONGEST_VOTE:
            return [Misread(line, f"A line of votes may have {_LONGEST_VOTE} characters.")]
        votes = [_read_vote(each.strip(" ,;.")) for each in re.split(r"(?<!^vote)\s+(?=(?:yes|no)\b)", said)]
        why = 'Say which lines, by their numbers, as in "yes 1 3", "no 2", "yes all" or "withdraw 2".'
        return [vote for vote in votes if vote] if all(votes) else [Misread(line, why)]
    if sentences := _choice_sentences(line):
        if sentences is not WORDS_SENTENCES and (words := re.search(r"(?i)\bI do:", line)):
            following.appendleft(line[words.start() :])
            line = line[: words.start()].rstrip(" ,;")
        more = _rest_of_note(following, reader, is_letter=False) if sentences is WORDS_SENTENCES else ""
        return [_read_choice(line, sentences, briefs, more)]
    below = list(islice(following, _LOOKED_AT))
    waiting, order = len(following), _read_order(line, following, reader)
    why = "It is part of the text above it, and goes with that. For an order, leave a blank line first."
    return [order, *(Misread(each, why) for each in below[: waiting - len(following)] if _is_an_order(each, reader))]


def _is_an_order(line: str, reader: LineReader) -> bool:
    is_like_one = starts_like_an_order(line, reader.directory.phrasebook)
    return is_like_one and not isinstance(_read_line(_bare(line), deque(), reader, [])[0], Misread)


def _after_vote(said: str) -> list[str]:
    words = re.split(r"[\s,:#]+", _VOTE.sub("", said, count=1).replace("–", "-"))
    return [word for word in words if word and word not in _VOTE_FILLERS]


def _names_a_line(word: str) -> bool:
    return word == "all" or word[0].isdigit() or (word in _NUMBERS and word != "a")


def _read_vote(said: str) -> Voted | None:
    words, vote = _after_vote(said), _VOTE.match(said)
    if not (vote and words):
        return None
    if words == ["all"]:
        return Voted(vote[1], None)
    numbers: list[int] = []
    for word in words:
        if not (
            span := re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", _NUMBERS.get(word, word) if word != "a" else "")
        ):
            return None
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return Voted(vote[1], tuple(dict.fromkeys(numbers))) if 0 < len(numbers) <= MOST_LINES else None


def _fits(pieces: Sequence[patterns.Piece], line: str) -> Iterator[dict[str, TypedCell]]:
    """A closing full stop is part of a Note, and perhaps of a name, but of nothing else."""
    for text in dict.fromkeys((line.rstrip(".! "), line)):
        words = patterns.words_of(text, _MOST_WORDS)
        for cells in patterns.readings(pieces, text, words):
            if text == line if "Note" in cells else len(words) < _MOST_WORDS:
                yield {header: _cell(header, cell) for header, cell in cells.items()}


def _cell(header: str, text: str) -> TypedCell:
    if header not in NUMBERS:
        return text[1:-1] if len(text) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES and header != "Note" else text
    text = _NUMBERS.get(text.casefold(), text)
    return float(text.replace(",", ".")) if re.fullmatch(r"[0-9]{1,13}([.,][0-9]{1,2})?", text) else text


def _starts_a_letter(line: str) -> bool:
    """Such a line ends the Note above it, which would otherwise take it to the wrong reader."""
    letters = (each for each in BUILT_IN.starting(_bare(line)) if each.has_note and not each.form.vote)
    return ":" in line and (
        _I_DO.match(_bare(line)) is not None or any(next(_fits(each.pieces, _bare(line)), None) for each in letters)
    )


def _rest_of_note(following: deque[str], reader: LineReader, is_letter: bool) -> str:
    """A letter may speak of orders. Any other Note ends at one, so that the order is neither lost nor given away."""
    rest = ""
    while following and following[0] and not _starts_a_letter(following[0]):
        if not is_letter and (_choice_sentences(following[0]) or _is_an_order(following[0], reader)):
            break
        rest += "\n" + following.popleft().removeprefix(BLANK_LINE).lstrip()
    return rest


def _read_order(line: str, following: deque[str], reader: LineReader) -> Statement:
    forms = reader.directory.phrasebook.forms
    while ":" not in line and following and _MORE_TERMS.fullmatch(following[0]):
        line += f" {following.popleft()}"
    sentences = reader.directory.phrasebook.starting(line)
    fits = [{"Order": each.kind} | cells for each in sentences for cells in _fits(each.pieces, line)]
    is_whole = any("Note" not in cells and reader.read(Typed(cells)).order for cells in fits)  # a name has the colon
    takes_a_note = all(each.has_note for each in sentences) or any("Note" in cells for cells in fits)
    if ":" in line and not is_whole and takes_a_note:
        more = _rest_of_note(following, reader, is_letter=not any(each.form.vote for each in sentences))
        fits = [cells | {"Note": f"{cells['Note']}{more}".strip()} for cells in fits if "Note" in cells]
        line += more
    typed = [Typed({header: cell for header, cell in cells.items() if cell != ""}) for cells in fits]
    if accepts := [each for each in typed if each.kind == "Accept"]:  # whom or what it names is for the order book
        return Ordered(min(accepts, key=lambda each: len(str(each.cells["With"]))))
    readable = {reader.meaning(each): each for each in reversed(typed) if reader.read(each).order}
    if len(readable) == 1 or (readable and typed[0].kind in ("Venture", "New merchant")):
        return Ordered(with_proper_names(max(readable.values(), key=_likelihood), reader))
    if readable:
        return Misread(line, "It can be read in more than one way. Put each name in quotes.")
    if typed:
        closest = min(typed, key=lambda each: (len(reader.read(each).mistakes), -len(each.cells)))
        kind = str(closest.cells["Order"])
        why = " ".join(f"{header}: {mistake}" for header, mistake in reader.read(closest).mistakes.items())
        return Misread(line, f"{why} Write it like: {example(kind, forms[kind])}")
    examples = dict.fromkeys(
        example(each.kind, each.form) for each in sentences if each.kind in reader.directory.orders
    )
    return Misread(line, f"Write it like: {'; or '.join(examples)}" if examples else "It is off in this game.")


def _likelihood(typed: Typed) -> tuple[bool, int, int]:
    """Where a name may be anything, any words would read as part of it. The likeliest reading ranks highest."""
    opponent = shown(typed.cells.get("With"))
    return not opponent.startswith(tuple(_QUOTES)), len(shown(typed.cells.get("Note"))), len(typed.cells)


def with_proper_names(typed: Typed, reader: LineReader) -> Typed:
    """As they are spelt in the game, and not as they were typed."""
    if not (order := reader.read(typed).order):
        return typed
    charter = reader.directory.charters.get(order.other) if typed.kind != "Venture" else None
    names = {"Item": order.item, "With": charter.name if charter else order.other}
    return Typed(typed.cells | {header: name for header, name in names.items() if name})


def _read_choice(line: str, sentences: list[str], briefs: list[Brief], more: str = "") -> Statement:
    """A coin, a claim, or what a merchant does, whose words may run on."""
    why = 'Write it like: coin 5, or "coin 2 up to 10", or "coin 5 in" and the scene\'s title.'
    sides = [(each.terms.title, each.terms.merchant) for each in briefs]
    fits = (cells for sentence in sentences for cells in _fits(patterns.pattern(sentence), line))
    for cells in fits:
        named = [(fold(shown(cells.get(header))), at) for at, header in enumerate(("Scene", "Merchant"))]
        meant = [side for side in sides if all(name in ("", fold(side[at])) for name, at in named)]
        if len(meant) == 1:
            if "Note" in cells:
                cells["I do"] = f"{cells.pop('Note')}{more}".strip()
            typed = Typed(cells | {"Scene": meant[0][0], "Merchant": meant[0][1]})
            mistakes = read_pick(typed, briefs)[1]
            return (
                Misread(line, " ".join(f"{at}: {text}" for at, text in mistakes.items())) if mistakes else Chose(typed)
            )
        ways = (_choice_sentence(sentences[0], cells, each, briefs) for each in briefs)
        why = f"Say which scene: {'; or '.join(ways)}"
    return Misread(line, why if briefs else "None of your merchants is in a scene this week.")


def _choice_sentences(line: str) -> list[str]:
    """Those of a scene that the line starts like."""
    if _first_word(line) == "coin":
        return COIN_SENTENCES
    if _I_DO.match(_bare(line)):
        return WORDS_SENTENCES
    return CLAIM_SENTENCES if _LEANS_ON.match(_bare(line)) else []


def coin_sentence(brief: Brief, briefs: list[Brief], coin: str) -> str:
    return _choice_sentence(COIN_SENTENCES[0], {"Coin": coin}, brief, briefs)


def words_sentence(brief: Brief, briefs: list[Brief]) -> str:
    return _choice_sentence(WORDS_SENTENCES[0], {"Note": "…"}, brief, briefs)


def _choice_sentence(sentence: str, chosen: Mapping[str, TypedCell], brief: Brief, briefs: list[Brief]) -> str:
    """With no more than is needed to tell its scene from the faction's others."""
    cells, terms = {header: shorten(shown(cell)) for header, cell in chosen.items() if header not in SCENE}, brief.terms
    if len(briefs) > 1:
        cells["Scene"] = _quoted(terms.title)
    if sum(each.terms.title == terms.title for each in briefs) > 1:
        cells["Merchant"] = _quoted(terms.merchant)
    return patterns.printed(patterns.pattern(sentence), cells)


def sentence(cells: Mapping[str, TypedCell]) -> str:
    """A line as it would be written in a reply."""
    texts = {}
    for header, cell in cells.items():
        if header == "Note":
            first, *others = shown(cell).split("\n")
            texts[header] = "\n".join([first, *map(_inside_a_note, others)])
        elif header in ("Item", "With"):
            texts[header] = _quoted(" ".join(shown(cell).split()))
        else:
            texts[header] = plain(header, cell)
    kind = Typed(dict(cells)).kind or shown(cells.get("Order"))
    return patterns.printed(patterns_of(kind, ORDERS.get(kind) or action_form("With" in cells))[0], texts)


def _inside_a_note(line: str) -> str:
    is_plain = line and not line.startswith(BLANK_LINE) and not starts_like_an_order(line)
    return line if is_plain else f"{BLANK_LINE} {line}".strip()


def _quoted(name: str) -> str:
    """If it has anything in it that could be taken for part of the sentence."""
    is_plain = re.fullmatch(r"\w[\w '’-]*\w", name) and not re.search(
        r"(?i)\b(for|at|against|in|every|each|weekly)\b", name
    )
    return name if is_plain else f"“{name}”"


def example(kind: str, form: Form) -> str:
    texts = {header: text.strip("()").upper() if text[0] == "(" else text for header, text in form.example.items()}
    return sentence({"Order": kind} | texts)


def as_quoted(line: str) -> str:
    return f"“{shorten(line, 120)}”"

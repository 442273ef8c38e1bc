"""All the words that a campaign's replies may use: its sentences, its names, and the words around an order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from processor.forms.patterns import Alternatives, PatternPiece, Slot, pattern
from processor.forms.phrasebook import gms_pattern, order_pattern
from processor.forms.schema import COMMANDS, ENGLISH, ENTRIES, NUMBERS, ORDERS, Form
from processor.forms.terms import Directory
from processor.forms.words import Phrases, listed, spelt
from processor.problems import nearest

A_NUMBER = "0"  # stands for any
_SHORTEST = 3  # letters, of a stat that is cut short or of a word that is misspelt
_MOST_TIMES = 9
_LOOSE_ANSWERS = ("withdraw", "accept", "decline", "coin")

# What each phrase does, as [words] has it. One that is on two lists does what the later says.
ROLES = Phrases((spelt(phrase), role) for role, phrases in ENGLISH.words.items() for phrase in listed(phrases))
DOUBTS = {"doubt", "retraction", "hedge"}
SIGNS = {name: Phrases((spelt(each), name) for each in listed(phrases)) for name, phrases in ENGLISH.signs.items()}
SMALL = {spelt(word)[0] for word in listed(ENGLISH.words["small"])}
FIGURES = {word: str(number) for number, word in enumerate(listed(ENGLISH.numbers["words"]))}
FIGURES |= dict.fromkeys(listed(ENGLISH.numbers["two"]), "2")
TIMES = Phrases(
    [((word,), number) for number, word in enumerate(listed(ENGLISH.numbers["times"]), 1)]
    + [
        (spelt(form.format(figure)), int(number))
        for word, number in list(FIGURES.items())[1 : _MOST_TIMES + 1]
        for figure in (word, number)
        for form in ("x {}", "× {}", "{} x", "{} times", "{} time", "( x {} )")
    ]
)

_OTHER_SPELLING = {"and": "&", "&": "and"} | FIGURES
_NEVER_A_NAME = SMALL | FIGURES.keys() | {"and", "to", "for", "at", "in", "on", "every", "each", "week", "we", "us"}


def has_sign(name: str, words: Sequence[str], at: int) -> bool:
    """Whether one of a list under [signs] starts there."""
    return any(SIGNS[name].at(words, at))


def starts_with(sign: str, line: str) -> bool:
    return has_sign(sign, spelt(line[:40]), 0)


def ends_its_sentence(line: str) -> bool:
    return line.rstrip("\"'”’)*_ ").endswith((".", "!", "?", "…", "。"))


def has_any_sign(name: str, words: Sequence[str]) -> bool:
    return any(has_sign(name, words, at) for at in range(len(words)))


class Sentence(NamedTuple):
    kind: str  # an order, or one of english.toml's answers
    form: Form | None  # of an order
    pieces: tuple[PatternPiece, ...]
    is_sure: bool
    is_an_action: bool = False

    @property
    def has_verb(self) -> bool:
        return isinstance(self.pieces[0], Alternatives)

    @property
    def may_have_gaps(self) -> bool:
        """Whether it is still found with a few words left over inside it."""
        if self.form:
            return self.is_sure or self.pieces[-1] != Slot("Note")
        return self.is_sure and self.has_verb and self.kind in _LOOSE_ANSWERS

    @property
    def is_told(self) -> bool:
        """Whether rivals read its Note."""
        return not self.form or self.form.told


class NameList:
    """Names, and the runs of their words. Each stands for all the names that it fits."""

    def __init__(self, names: Mapping[str, str], whole: Iterable[tuple[tuple[str, ...], str]] = ()) -> None:
        """`names` may be shortened, and `whole` may not. Each goes with the name that it stands for."""
        short = defaultdict[tuple[str, ...], set[str]](set)
        for name, meaning in names.items():
            for run in _runs(spelt(name)):
                short[run].add(meaning)
                short["".join(run),].add(meaning)
                short[tuple(word for word in run if word not in SMALL) or run].add(meaning)
                short[tuple(_OTHER_SPELLING.get(word, word.replace("'", "")) for word in run)].add(meaning)
        exact = [*whole, *((spelt(name), meaning) for name, meaning in names.items())]
        exact = [(("".join(words),), meaning) for words, meaning in exact] + exact
        self.phrases = Phrases([*short.items(), *((words, {meaning}) for words, meaning in exact)])
        self._words = [phrase[0] for phrase in self.phrases.meanings if len(phrase) == 1]
        self._nearest: dict[str, set[str]] = {}
        for name, meaning in names.items():
            initials = "".join(word[0] for word in spelt(name) if word not in _NEVER_A_NAME)
            if len(initials) > 1:
                self._nearest.setdefault(initials, set()).add(meaning)

    def nearest(self, word: str) -> set[str]:
        if word not in self._nearest:
            close = nearest(word, self._words, 0.6) if len(word) >= _SHORTEST else None
            self._nearest[word] = self.phrases.meanings[close,] if close else set()
        return self._nearest[word]


def _runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Each run of a name's words, with and without a closing s. A number may start one, as in "Three Rivers"."""
    ends = [at for at, word in enumerate(words) if word[0].isalpha() and word not in _NEVER_A_NAME]
    for first in (at for at, word in enumerate(words) if at in ends or word in FIGURES or word.isdigit()):
        for last in (at for at in ends if at >= first):
            for ending in {words[last], words[last].removesuffix("s"), f"{words[last]}s"} - {""}:
                yield (*words[first:last], ending)


def _orders(directory: Directory) -> list[Sentence]:
    """Of two that fit as well, the first counts. So a GM's action may have a name that is also a synonym."""
    forms = directory.phrasebook.forms
    return [
        Sentence(kind, forms[kind], order_pattern(kind, text), text in forms[kind].says, kind not in ORDERS)
        for kind in sorted(forms.keys() - {"Accept"}, key=lambda kind: (kind in ORDERS, kind))
        for text in (*forms[kind].says, *forms[kind].may_say)
    ]


def _entries_and_commands() -> list[Sentence]:
    """Whatever follows the GM's colon is read by players, and so is weighed as a letter is."""
    return [
        Sentence(kind, replace(form, told=True), gms_pattern(kind, text), text in form.says)
        for kind, form in (ENTRIES | COMMANDS).items()
        for text in (*form.says, *form.may_say)
    ]


def _answers(kinds: Iterable[str]) -> list[Sentence]:
    return [
        Sentence(kind, None, pattern(text, starts_with_a_verb=text.startswith("<play>")), text in ways.says)
        for kind, ways in ((kind, ENGLISH.answers[kind]) for kind in kinds)
        for text in (*ways.says, *ways.may_say)
    ]


class Vocabulary:
    def __init__(self, directory: Directory, is_the_gms: bool = False) -> None:
        self.directory = directory
        if is_the_gms:
            sentences = _entries_and_commands() + _answers(("yes", "no", "correction"))
            printed = {kind: gms_pattern(kind, form.says[0]) for kind, form in (ENTRIES | COMMANDS).items()}
        else:
            sentences = _orders(directory) + _answers(ENGLISH.answers)
            printed = {kind: order_pattern(kind, form.says[0]) for kind, form in directory.orders.items()}
        self.without_a_verb = [each for each in sentences if not each.has_verb]
        self.by_first_word = defaultdict[str, list[Sentence]](list)
        self.by_kind = defaultdict[str | None, list[Sentence]](list)  # those that can do without their verb
        self.known = {word for phrase in ROLES.meanings for word in phrase} | FIGURES.keys()
        for each in sentences:
            if isinstance(first := each.pieces[0], Alternatives):
                for word in first.phrases.first_words:
                    self.by_first_word[word].append(each)
                if each.form and each.is_sure and "Amount" in each.form.cells and not is_the_gms:
                    self.by_kind[each.kind].append(each)
        orders = (word for word, starting in self.by_first_word.items() if any(each.form for each in starting))
        self.synonyms = set(orders) - self.known  # every word that may start an order, and does nothing else
        # The first word of each order, as it is printed.
        self.verbs = {
            spelt(first.printed)[0]: kind
            for kind, (first, *_) in reversed(printed.items())
            if isinstance(first, Alternatives)
        }
        self._needs: dict[int, list[Collection[str]]] = {}
        self._nearest_verb: dict[str, str | None] = {}

    def needs(self, sentence: Sentence) -> list[Collection[str]]:
        """A line fits only if it has a word of each of these. Looking is far quicker than trying to fit it."""
        if (key := id(sentence)) not in self._needs:
            needs = (self._first_words(sentence, piece) for piece in sentence.pieces)
            self._needs[key] = [words for words in needs if words]
        return self._needs[key]

    def _first_words(self, sentence: Sentence, piece: PatternPiece) -> set[str]:
        """Empty if any word may do, or none."""
        if isinstance(piece, Alternatives):
            return piece.phrases.first_words
        header = piece.header if isinstance(piece, Slot) else ""
        if header == "Coins":
            return {"then"}
        if header in (*NUMBERS, "Count", "Lines"):
            return {A_NUMBER, *listed(ENGLISH.numbers["single"])} if header == "Amount" else {A_NUMBER}
        names = {"With": self.factions, "Item": self.stats}.get(header)
        return names.phrases.first_words if names and not sentence.has_verb else set()

    def nearest_verb(self, word: str) -> str | None:
        """The verb that a word may be a slip for. A past tense is no slip."""
        if word not in self._nearest_verb:
            is_odd = len(word) >= _SHORTEST - 1 and (word,) not in ROLES.meanings and not word.endswith("ed")
            alike = [verb for verb in self.verbs if verb[0] == word[0]]
            self._nearest_verb[word] = nearest(word, alike, 0.66) if is_odd else None
        return self._nearest_verb[word]

    @cached_property
    def factions(self) -> NameList:
        names = {id: charter.name for id, charter in self.directory.charters.items()}
        former = [(spelt(name), names[id]) for name, id in self.directory.former_names.items() if id in names]
        active = {each.name: each.name for each in self.directory.charters.values() if each.active}
        return NameList(active, former)

    @cached_property
    def stats(self) -> NameList:
        catalogue = self.directory.catalogue
        beginnings = [(stat.casefold()[:end], stat) for stat in catalogue.stats for end in range(_SHORTEST, len(stat))]
        others = [(word, stat) for stat, words in ENGLISH.stats.items() for word in listed(words)]
        others += [(old, stat) for old, stat in catalogue.formerly if stat in catalogue.stats]
        words = [
            (spelt(word), stat)
            for word, stat in others + beginnings
            if (word,) not in ROLES.meanings
            and all(other == stat for beginning, other in beginnings if beginning == word)
        ]
        return NameList({stat: stat for stat in catalogue.stats}, words)

    @cached_property
    def champions(self) -> NameList:
        return NameList({name: name for name in self.directory.champions})

    @cached_property
    def merchants(self) -> NameList:
        return NameList({name: name for names in self.directory.merchants.values() for name in names})

    @cached_property
    def rolled(self) -> NameList:
        return NameList({name: name for name in self.directory.catalogue.rolled})

    @cached_property
    def tracks(self) -> NameList:
        return NameList({name: name for name in self.directory.catalogue.track_names})

    def names_for(self, what: str) -> NameList | None:
        """For a kind of cell in orders.toml or entries.toml. None if it may hold any name."""
        what = what.rstrip("?")
        if what in ("market item", "stat", "hire"):
            return self.stats
        if what.endswith("champion"):
            return self.champions
        if what in ("rolled", "track"):
            return self.rolled if what == "rolled" else self.tracks
        if what.endswith("merchant"):
            return self.merchants
        return self.factions if what in ("rival", "faction") else None


@lru_cache(maxsize=1)
def vocabulary_of(directory: Directory, is_the_gms: bool) -> Vocabulary:
    """All the replies of a pass share one, since making it takes longer than reading a reply."""
    return Vocabulary(directory, is_the_gms)

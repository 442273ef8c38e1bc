"""Reading a reply to an invitation, and the people whom the GM invites."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from processor.forms.cells import Unclear
from processor.forms.english.fitting import STOPS, figure
from processor.forms.english.queries import is_a_question
from processor.forms.english.vocabulary import DOUBTS, ROLES, SIGNS, NameList, has_any_sign, has_sign, starts_with
from processor.forms.gm_roster import email
from processor.forms.roster import Person
from processor.forms.schema import ENGLISH, LONGEST_NAME
from processor.forms.statements import Join
from processor.forms.words import Word, listed, spelt, words_of
from processor.problems import shorten
from processor.rules.names import fold, prose, tidy

_MOST_LINES = 200
_MOST_WORDS = 5  # in a name; a longer one is asked about
_WORDS_OF_NOTE = 2  # a line with so many that Bourse does not know is passed on
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"]+@[^\s<>()\[\],;:\"]+")
_AFTER_A_NAME = (",", "-", "(", ".", "!", "with", "and", "please", "thanks", "lol", "haha")
_OPENING_QUOTES = ('"', "«", "„")
_AGREEMENTS = {spelt(each) for name in ("yes", "confirm") for each in listed(ENGLISH.lists[name])}


class InviteesReply(Struct):
    join: Join | None = None  # with no name, they gave only stats
    is_sure: bool = True
    agrees: bool = False
    refusal: Literal["", "no", "no thanks", "leave"] = ""
    for_the_gm: list[str] = []


def has_a_join(line: str) -> bool:
    return starts_with("join", line)


def read_invitees_reply(text: str, stats: NameList) -> InviteesReply:
    """Of several joins the last counts, but is asked about."""
    reply = InviteesReply()
    lines = [line for line in prose(text).splitlines()[:_MOST_LINES] if line]
    for line in lines:
        spans = words_of(line[:1000])
        words = [word.text for word in spans]
        given, left_over = _stats_in(words, stats)
        if found := _join_in(line, spans, stats):
            reply.is_sure = found[1] and reply.join in (None, found[0])
            reply.join = found[0]
            left_over = [word for word in left_over if word not in (*spelt(found[0].name), "join")]
        elif given and not left_over and not DOUBTS & {*_roles(words)}:
            earlier = reply.join or Join("")
            reply.join = Join(earlier.name, earlier.stats | given)
        else:
            left_over = _stats_in(_take_answers(reply, line[:1000], is_all=len(lines) == 1), stats)[1]
            if reply.join and (given or {"retraction", "hedge"} & {*_roles(words)}):
                reply.is_sure = False
        if len(left_over) >= _WORDS_OF_NOTE or (is_a_question(line) and (left_over or not found)):
            reply.for_the_gm.append(line)
    reply.is_sure = reply.is_sure and not reply.refusal
    return reply


def _take_answers(reply: InviteesReply, line: str, is_all: bool) -> list[str]:
    """Returns the words of its other clauses. A bare "no" counts only if it is all that they wrote."""
    clauses, others = [spelt(each) for each in re.split(r"[,.!;]| but ", line)], list[str]()
    is_a_bare_no = is_all and {*clauses} - {(), ("sorry",)} in ({("no",)}, {("nope",)}, {("pass",)})
    for clause in clauses:
        plain = set() if "?" in clause else {clause, _without_fillers(clause)}
        if plain & _AGREEMENTS:
            reply.agrees = True
        elif plain & SIGNS["leaving"].meanings.keys():
            reply.refusal = "leave"
        elif plain & SIGNS["no thanks"].meanings.keys():
            reply.refusal = reply.refusal or "no thanks"
        elif is_a_bare_no:
            reply.refusal = "no"
        else:
            others += clause
    return others


def _roles(words: Sequence[str]) -> Iterator[str]:
    """That of each phrase, the longest first, or blank for a word that has none."""
    at = 0
    while at < len(words):
        at, role = max(ROLES.at(words, at), default=(at + 1, ""))
        yield role


def _without_fillers(words: tuple[str, ...]) -> tuple[str, ...]:
    while words and words[0] in ("i", "sorry", "please", "so", "i'm", "afraid"):
        words = words[1:]
    return words[:-2] if words[-2:] == ("this", "time") and words[0] != "not" else words


def _join_in(line: str, spans: list[Word], stats: NameList) -> tuple[Join, bool] | None:
    """The join in a line, if it has one, and whether that is surely meant."""
    words = [word.text for word in spans]
    for verb in range(len(words)):
        start = max((end for end, _ in SIGNS["join"].at(words, verb)), default=len(words))
        start += words[start : start + 1] == [":"]
        if start >= len(words) or words[start] in (*STOPS, ","):
            continue
        is_talk = has_sign("no name", words, start) and line[spans[start].start].islower()
        if is_talk or has_any_sign("not joining", _back_to(words[:verb], (*STOPS, ","))):
            continue
        is_quoted = words[start] in _OPENING_QUOTES and not {'"', "»"}.isdisjoint(words[start + 2 :])
        end = after = _end_of_a_name(words, start, stats, is_quoted)
        if is_quoted:
            start, after = start + 1, end + 1
        while not is_quoted and end > start + 1 and words[end - 1] in _AFTER_A_NAME:
            end -= 1
        if end > start:
            name = line[spans[start].start : spans[end - 1].end]
            is_odd = not is_quoted and (_is_an_odd_name(words[start:end]) or (verb > 0 and name.islower()))
            is_sure = not is_odd and _is_plain_before(words[:verb]) and _is_plain_after(words[after:], stats)
            return Join(name.removeprefix("the "), _stats_in(words[after:], stats)[0]), is_sure
    return None


def _back_to(words: list[str], marks: Collection[str]) -> list[str]:
    """The words after the last of these marks."""
    return words[max((at + 1 for at, word in enumerate(words) if word in marks), default=0) :]


def _is_an_odd_name(words: list[str]) -> bool:
    return len(words) > _MOST_WORDS or "," in words or "with" in words or bool(DOUBTS & {*_roles(words[1:])})


def _is_plain_before(words: list[str]) -> bool:
    """Whether the words before "join" leave it certain, unlike "Maybe I will" and "Bo says that he will"."""
    sentence = _back_to(words, STOPS)
    return not DOUBTS & {*_roles(sentence)} and "" not in _roles(_back_to(sentence, (",", "-", ":")))


def _is_plain_after(words: list[str], stats: NameList) -> bool:
    stop = next((at for at, word in enumerate(words) if word in STOPS), len(words))
    is_doubted = DOUBTS & {*_roles(words[:stop])} or words[stop : stop + 1] == ["?"]
    is_taken_back = {"retraction", "hedge"} & {*_roles(words[stop:])}
    left_over = _stats_in(words, stats)[1]
    has_stray_terms = left_over and (words[:1] == [":"] or any(map(figure, left_over)))
    return not (is_doubted or is_taken_back or has_stray_terms)


def _end_of_a_name(words: list[str], start: int, stats: NameList, is_quoted: bool) -> int:
    for at in range(start + 1, len(words)):
        if is_quoted:
            if words[at] in ('"', "»"):
                return at
        elif (
            words[at] in (":", "!", "?", ";")
            or (words[at] == "." and len(words[at - 1]) > 2)
            or _pair_at(words, at, stats)
        ):
            return at
    return len(words)


def _pair_at(words: Sequence[str], at: int, stats: NameList) -> tuple[int, str, int] | None:
    """Such as "Commerce 12", "Commerce: 12" or "12 Commerce": where it ends, the stat and the number."""

    def stat(word: str) -> str:
        return min(stats.phrases.meanings.get((word,), {""}))

    first, *rest = words[at : at + 3]
    if rest and first.isdecimal() and stat(rest[0]):
        return at + 2, stat(rest[0]), int(first[:6])
    gap = rest[:1] in ([":"], ["="], ["-"])
    if stat(first) and rest[gap:] and rest[gap].isdecimal():
        return at + 2 + gap, stat(first), int(rest[gap][:6])
    return None


def _stats_in(words: Sequence[str], stats: NameList) -> tuple[dict[str, int], list[str]]:
    """The stats that are given, and the words that are left over."""
    given, others, at = dict[str, int](), [], 0
    while at < len(words):
        if pair := _pair_at(words, at, stats):
            at, stat, value = pair
            others += [str(given[stat])] if given.get(stat, value) != value else []
            given[stat] = value
        else:
            others.append(words[at])
            at += 1
    return given, [word for word in others if word.isalnum() and (word,) not in ROLES.meanings]


def join_sentence(join: Join) -> str:
    stats = ", ".join(f"{stat} {value}" for stat, value in join.stats.items())
    name = join.name if re.fullmatch(r"[\w '’&-]+", join.name) else f"“{join.name}”"
    return f"join {name}: {stats}" if stats else f"join {name}"


def people_in(text: str) -> list[Person]:
    """From "Ann <ann@example.org>, bo@example.org". Someone with no name is called after their address."""
    people, start = dict[str, Person](), 0
    for found in _ADDRESS.finditer(text):
        address = email(found[0].rstrip("."))
        name = re.sub(r"(?i)^[\s>)\],;.]*(and\s|&)?|mailto:|[<(\[\"“”]", "", text[start : found.start()]).strip(" ,:-")
        name = name if fold(name) else re.split(r"(?<=.)[@._+\d]", address)[0].capitalize()
        name = tidy(name)[: LONGEST_NAME - 10]
        people.setdefault(address.casefold(), Person(name, address))
        start = found.end()
    rest = text[start:].strip(" >)],;.")
    if not people or (rest and set(_roles(spelt(rest))) & {"", *DOUBTS}):
        raise Unclear(f'"{shorten(rest)}" has no address. Write each like: Ann <ann@example.org>')
    return list(people.values())

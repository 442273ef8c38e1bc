"""Reading a reply to an invitation, and the people whom the GM invites."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from processor.forms.cells import Unclear
from processor.forms.english.fitting import STOPS, figure
from processor.forms.english.vocabulary import DOUBTS, ROLES, SIGNS, NameList, has_sign
from processor.forms.gm_roster import email
from processor.forms.roster import Person
from processor.forms.schema import ENGLISH, LONGEST_NAME
from processor.forms.statements import Join
from processor.forms.words import Word, listed, spelt, words_of
from processor.problems import shorten
from processor.rules.names import fold, prose, tidy

_MOST_LINES = 200
_LONGEST_NAME = 5  # words; a longer one is asked about
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"]+@[^\s<>()\[\],;:\"]+")
_AFTER_A_NAME = (",", "-", "(", ".", "!", "with", "and", "please", "thanks")
_OPENING_QUOTES = ('"', "«", "„")
_AGREEMENTS = {spelt(each) for name in ("yes", "confirm") for each in listed(ENGLISH.lists[name])}


class InviteesReply(Struct):
    join: Join | None = None
    is_sure: bool = True
    agrees: bool = False
    declines: bool = False
    others: list[str] = []  # the lines that have none of these


def has_a_join(line: str) -> bool:
    return has_sign("join", spelt(line[:40]), 0)


def read_invitees_reply(text: str, stats: NameList) -> InviteesReply:
    """Of several joins the last counts, but is asked about."""
    reply = InviteesReply()
    for line in filter(None, prose(text).splitlines()[:_MOST_LINES]):
        spans = words_of(line[:1000])
        words = [word.text for word in spans]
        given, left_over = _stats_in(words, stats)
        if found := _join_in(line, spans, stats):
            reply.is_sure = found[1] and reply.join in (None, found[0])
            reply.join = found[0]
        elif reply.join and given:
            reply.join = Join(reply.join.name, reply.join.stats | given)
            reply.is_sure = reply.is_sure and not left_over
        else:
            clauses = {spelt(each) for each in re.split(r"[,.!;]| but ", line[:1000])}
            plain = {_without_fillers(each) for each in clauses} | clauses
            reply.agrees |= not plain.isdisjoint(_AGREEMENTS)
            reply.declines |= not plain.isdisjoint(SIGNS["no thanks"].meanings) and "?" not in words
            reply.is_sure = reply.is_sure and not (reply.join and {"retraction", "hedge"} & set(_roles(words)))
            reply.others.append(line)
    return reply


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
    """With whether it is sure."""
    words = [word.text for word in spans]
    ends = (
        (at, max(end for end, _ in found)) for at in range(len(words)) if (found := list(SIGNS["join"].at(words, at)))
    )
    verb, start = next(ends, (0, len(words)))
    start += words[start : start + 1] == [":"]
    if (
        start >= len(words)
        or words[start] in (*STOPS, ",")
        or (has_sign("no name", words, start) and line[spans[start].start].islower())
    ):
        return None
    is_quoted = words[start] in _OPENING_QUOTES and '"' in [each.replace("»", '"') for each in words[start + 2 :]]
    end = after = _end_of_a_name(words, start, stats, is_quoted)
    if is_quoted:
        start, after = start + 1, end + 1
    while not is_quoted and end > start + 1 and words[end - 1] in _AFTER_A_NAME:
        end -= 1
    name = line[spans[start].start : spans[end - 1].end] if end > start else ""
    given, left_over = _stats_in(words[after:], stats)
    sentence = max((at + 1 for at in range(verb) if words[at] in STOPS), default=0)
    stop = next((at for at in range(after, len(words)) if words[at] in STOPS), len(words))
    is_taken_back = {"retraction", "hedge"} & {*_roles(words[stop:])}
    roles = {*_roles(words[sentence:verb]), *_roles(words[after:stop])}
    is_doubted = DOUBTS & roles or words[stop : stop + 1] == ["?"] or is_taken_back
    is_odd = not is_quoted and (
        end - start > _LONGEST_NAME or "," in words[start:end] or DOUBTS & {*_roles(words[start + 1 : end])}
    )
    has_stray_terms = left_over and (words[after : after + 1] == [":"] or any(map(figure, left_over)))
    return (Join(name.removeprefix("the "), given), not (is_doubted or is_odd or has_stray_terms)) if name else None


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
    """And the words that are left over."""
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
        name = tidy(name if fold(name) else address.partition("@")[0].capitalize())[: LONGEST_NAME - 10]
        people.setdefault(address.casefold(), Person(name, address))
        start = found.end()
    rest = text[start:].strip(" >)],;.")
    if not people or (rest and set(_roles(spelt(rest))) & {"", *DOUBTS}):
        raise Unclear(f'"{shorten(rest)}" has no address. Write each like: Ann <ann@example.org>')
    return list(people.values())

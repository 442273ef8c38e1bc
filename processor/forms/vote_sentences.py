"""Votes and withdrawals, as they are written in a reply."""

import re

from processor.forms.schema import MOST_LINES
from processor.forms.statements import Misread, Statement, Voted
from processor.forms.words import IN_FIGURES

_LONGEST_VOTE = 1000
_VOTE = re.compile(r"(?:vote )?(yes|no|withdraw)\b")
_VOTE_FILLERS = ("to", "on", "for", "line", "lines", "and", "&")


def starts_like_a_vote(said: str) -> bool:
    """Whether it is a bare yes or no, or goes on to name a line. Chat such as "no problem" is neither."""
    if said in ("yes", "no"):
        return True
    return bool(_VOTE.match(said)) and any(_names_a_line(each) for each in _after_vote(said)[:1])


def read_votes(line: str, said: str) -> list[Statement]:
    """`said` is the line in lower case, without its full stop. There are none if it is no vote."""
    if not _VOTE.match(said):
        return []
    if len(said) > _LONGEST_VOTE:
        return [Misread(line, f"A line of votes may have {_LONGEST_VOTE} characters.")]
    votes = [_read_vote(each.strip(" ,;.")) for each in re.split(r"(?<!^vote)\s+(?=(?:yes|no)\b)", said)]
    why = 'Say which lines, by their numbers, as in "yes 1 3", "no 2", "yes all" or "withdraw 2".'
    return [vote for vote in votes if vote] if all(votes) else [Misread(line, why)]


def _after_vote(said: str) -> list[str]:
    words = re.split(r"[\s,:#]+", _VOTE.sub("", said, count=1).replace("–", "-"))
    return [word for word in words if word and word not in _VOTE_FILLERS]


def _names_a_line(word: str) -> bool:
    return word == "all" or word[0].isdigit() or (word in IN_FIGURES and word != "a")


def _read_vote(said: str) -> Voted | None:
    words, vote = _after_vote(said), _VOTE.match(said)
    if not (vote and words):
        return None
    if words == ["all"]:
        return Voted(vote[1], None)
    numbers: list[int] = []
    for word in words:
        figures = word if word == "a" else IN_FIGURES.get(word, word)  # "a" is 1 only in an amount
        span = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", figures)
        if not span or int(span[2] or span[1]) < int(span[1]):
            return None
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return Voted(vote[1], tuple(dict.fromkeys(numbers))) if 0 < len(numbers) <= MOST_LINES else None

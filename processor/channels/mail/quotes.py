"""Telling a reply's own words from what it quotes, in any mail program and any language.

Three things show a quote: its marks; the lines that Bourse puts at the top and the end of each mail; and, failing both,
a run of words that Bourse is known to have sent.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import takewhile
from secrets import token_hex
from typing import Literal, NamedTuple

from processor.channels.mail.unpack import Parcel

_MARK = re.compile(r"\s*(?:[A-Z]{0,3}>|[|│▎])")
_RULE = re.compile(r"\s*(?:[-_=—]{4,}|-{2,} ?[^-\n]{4,40} ?-{2,}\s*$)")
_HEADER = re.compile(r"\s*\*?[^\W\d]{1,16}(?:[ -][^\W\d]{1,8})?\*? ?[:：]")
_SIGNATURE = re.compile(r"-- ?$|(?:Sent from|Get Outlook for|Sent with) .{1,40}[^.,]$")
_OF_A_MAIL = re.compile(r"\w@\w|\[[A-Z0-9]{8}\]")  # an address or a code
_TIME = re.compile(r"\d:\d\d")
_DATE_OR_ADDRESS = re.compile(r"\b20\d\d|\d[:.]\d\d.*\d|\d/\d+/\d|\w@\w")
# These stand for markup while HTML is turned into text. Being random, they cannot be in what a rival wrote.
_OPEN, _CLOSE, _BLANK = token_hex(8), token_hex(8), token_hex(8)
_EMPTY_LINE = re.compile(r"(?i)<div[^<>]*>\s*(?:<br[^<>]*>|&nbsp;)\s*</div>|<div[^<>]*>\xa0</div>")
# Outlook makes each typed line a paragraph, with no space around it.
_TIGHT_PARAGRAPH = re.compile(
    r"(?is)<p\b([^<>]*(?:Mso[A-Z]|margin(?:-bottom)?: ?0[a-z]*[;\"'])[^<>]*)>((?:(?!</?p\b).)*)</p>"
)
_MOST_COMPARED = 2000  # lines; any more that might be quoted are taken to be
_CONTEXT = 3  # so many words beside a line, if they were sent too, show that it is quoted

LineKind = Literal["own", "doubtful", "quoted"]


class Split(NamedTuple):
    own: str  # with a blank line wherever something was taken out
    doubtful: list[str]  # lines that are not marked as quoted, and stand where a quote does


def edge(word: Literal["top", "end"], code: str) -> str:
    return f"[{word} of {code}]"


def codes_at_edges(text: str) -> set[str]:
    return set(re.findall(r"of[\s>]+([A-Z0-9]{8})\]", text))


def text_of(parcel: Parcel) -> str:
    return "\n\n".join(html_as_text(text.content) if text.is_html else text.content for text in parcel.texts)


def html_as_text(html: str) -> str:
    """With its quotes marked as in plain mail, and without what is struck through."""
    from inscriptis import get_text

    html = _TIGHT_PARAGRAPH.sub(r"<div\1>\2</div>", re.sub(r"(?i)</?o:p>", "", html))
    html = re.sub(r"(?i)<blockquote\b[^<>]*>", f"<div>{_OPEN}</div>", html)
    html = re.sub(r"(?i)</blockquote\s*>", f"<div>{_CLOSE}</div>", html)
    html = re.sub(r"(?i)<(?:s|strike|del)(?: [^<>]*)?>", '<span style="display:none">', html)
    html = re.sub(r"(?i)text-decoration(?:-line)?: ?line-through(?=[^<>]{0,500}>)", "display:none", html)
    html = re.sub(r"(?i)</(?:s|strike|del)>", "</span>", html)
    html = re.sub(r"(?i)<(/?)(?:table|tbody|tr|td|th)\b[^<>]*>", r"<\1div>", html)  # which are only layout, and slow
    lines, depth = [], 0
    for line in get_text(re.sub(_EMPTY_LINE, f"<div>{_BLANK}</div>", html)).splitlines():
        depth = max(0, depth + line.count(_OPEN) - line.count(_CLOSE))
        is_blank = any(mark in line for mark in (_OPEN, _CLOSE, _BLANK))
        text = "" if is_blank else line.strip()
        lines.append(f"> {text}" if depth else text)
    return "\n".join(lines)


def split(
    text: str,
    is_code: Callable[[str], bool],
    sent: str,
    is_order: Callable[[str], bool],
    written: str = "",
) -> Split:
    """`is_code` knows the sender's own codes, and `sent` is the mail that they have had, as one run.

    Receipts repeat what they have `written` before, but that is still their own.
    """
    lines = text.splitlines()
    kinds: list[LineKind] = ["quoted" if _MARK.match(line) else "own" for line in lines]
    tops, ends = _edges(lines, "top", is_code), _edges(lines, "end", is_code)
    is_edged = bool(tops) and not (ends and ends[0] < tops[0])
    for start in sorted({*tops, *_introductions(lines, is_order)}):
        _mark_quote(lines, kinds, start, start in tops, next((end for end in ends if end > start), len(lines) - 1))
    for at in ends:
        kinds[at] = "quoted"
    uncertain = range(tops[0] if is_edged else 0, ends[-1] if ends else len(lines))
    suspects = [at for at in uncertain if kinds[at] == "own" and lines[at].strip()]
    suspects += [at for at, kind in enumerate(kinds) if kind != "quoted" and is_order(lines[at])]
    if suspects and sum(bool(line.strip()) for line in lines) > 1:
        echoes = _echoes(lines, list(dict.fromkeys(suspects)), sent)
        theirs = (
            set(_echoes(lines, echoes[:_MOST_COMPARED], as_one_run(written.splitlines())))
            if echoes and written
            else set()
        )
        for at in echoes:
            if kinds[at] != "own" or ((tops or ends) and at in uncertain):
                kinds[at] = "quoted"
            elif at not in theirs:  # it was pasted
                kinds[at] = "doubtful"
    _drop_signatures(lines, kinds, is_order)
    own = "\n".join(line if kind == "own" else "" for line, kind in zip(lines, kinds, strict=True))
    return Split(
        own.strip(), [line for line, kind in zip(lines, kinds, strict=True) if kind == "doubtful" and is_order(line)]
    )


def _edges(lines: list[str], word: str, is_code: Callable[[str], bool]) -> list[int]:
    """The lines with Bourse's "top" or "end" mark. A rival cannot forge one, because they do not know the code."""
    text = "\n".join(lines)
    found = re.finditer(rf"\[{word}[\s>]+of[\s>]+([A-Z0-9]{{8}})\]", text)
    offsets = [each.start() if word == "top" else each.end() for each in found if is_code(each[1])]
    return [text.count("\n", 0, offset) for offset in offsets[:50]]


def _introductions(lines: list[str], is_order: Callable[[str], bool]) -> list[int]:
    """Where a mail program says whose mail follows: in a block of headers, or in a line that ends in a colon."""
    headers = [bool(_HEADER.match(line)) and not is_order(line) for line in lines]
    found = []
    for at, line in enumerate(lines):
        block = lines[at : at + 4]
        is_block = all(headers[at : at + 3]) and len(block) > 2 and not (at and headers[at - 1])
        if is_block and (any(map(_DATE_OR_ADDRESS.search, block)) or re.search(r"\[[A-Z0-9]{8}\]", " ".join(block))):
            above = next((place for place in range(at - 1, max(-1, at - 3), -1) if lines[place].strip()), at)
            found.append(above if _RULE.match(lines[above]) else at)
        elif _RULE.match(line) and any(headers[at + 1 : at + 3]):
            found.append(at)
        elif line.rstrip().endswith((":", "：")) and not is_order(line) and not _MARK.match(line):
            wrapped = at and _DATE_OR_ADDRESS.search(lines[at - 1]) and not is_order(lines[at - 1]) and len(line) < 60
            if wrapped or (_DATE_OR_ADDRESS.search(line) and len(line.split()) > 3):
                found.append(at - 1 if wrapped else at)
    return [at for at in found[:500] if _opens_a_quote(lines[at : at + 9], headers[at : at + 9])][:50]


def _opens_a_quote(lines: list[str], headers: list[bool]) -> bool:
    """People write dates and colons too, so it must name a mail, or have a plain quote right under it."""
    rest = (at for at in range(1, len(lines)) if lines[at].strip() and not headers[at] and lines[at][-1] not in ":：")
    end = next(rest, len(lines))
    is_plain = end < len(lines) and (_MARK.match(lines[end]) or "[top of" in lines[end])
    introduction = " ".join(lines[:end])
    is_dated = sum(headers[:end]) > 2 and _TIME.search(introduction)
    return bool(is_plain or is_dated or _RULE.match(lines[0]) or _OF_A_MAIL.search(introduction))


def _mark_quote(lines: list[str], kinds: list[LineKind], start: int, is_top: bool, end: int) -> None:
    """A quote that has marks is only its marked lines, so that answers may stand between them."""
    if kinds[start] == "quoted":
        return
    kinds[start] = "quoted"
    following = [at for at in range(start + 1, min(start + 9, len(lines))) if lines[at].strip()]
    introduction = (
        [] if is_top else list(takewhile(lambda at: _HEADER.match(lines[at]) or lines[at].endswith(":"), following))
    )
    first = next((at for at in following if at not in introduction), None)
    is_marked = not is_top and first is not None and _MARK.match(lines[first])
    for at in introduction if is_marked else range(start, end + 1):
        if kinds[at] == "own":
            kinds[at] = "doubtful"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?:mailto|https?):\S+", "", text).casefold())


@lru_cache(maxsize=4000)  # much of one mail is in all the others
def _spaced(text: str) -> str:
    return "".join(f"{word} " for word in _words(text))


def as_one_run(texts: Iterable[str]) -> str:
    """Their words, each between spaces."""
    return " " + "".join(map(_spaced, texts))


def _echoes(lines: list[str], suspects: list[int], known: str) -> list[int]:
    """Those of the lines that, with the words before or after them, are part of a known run."""
    words, starts = list[str](), []
    for line in lines:
        starts.append(len(words))
        words += _words(line)
    starts.append(len(words))
    found = []
    for at in suspects[:_MOST_COMPARED]:
        start, end = starts[at], starts[at + 1]
        runs = [(start - before, end + after) for before, after in _contexts(lines, at)]
        if any(
            first >= 0 and last <= len(words) and f" {' '.join(words[first:last])} " in known for first, last in runs
        ):
            found.append(at)
    return found + suspects[_MOST_COMPARED:]


def _contexts(lines: list[str], at: int) -> list[tuple[int, int]]:
    """How many words before and after a line must have been sent too.

    An answer under a marked line, such as "no 2", often repeats that line's last words. It is part of the quote only
    if it carries on from there, as when a mail program breaks a long line and forgets the mark.
    """
    if at and _MARK.match(lines[at - 1]):
        return [(_CONTEXT, 0)]
    if at > 1 and _MARK.match(lines[at - 2]) and not lines[at - 1].strip():
        return [(_CONTEXT, _CONTEXT)]
    return [(before, _CONTEXT - before) for before in range(_CONTEXT + 1)]


def _drop_signatures(lines: list[str], kinds: list[LineKind], is_order: Callable[[str], bool]) -> None:
    """A signature is one line, unless it starts with two dashes: then it runs to the next blank line."""
    in_signature = False
    for at, line in enumerate(lines):
        starts = kinds[at] == "own" and bool(_SIGNATURE.match(line.strip()))
        in_signature = bool(line.strip()) and (in_signature or (starts and line.startswith("--")))
        if kinds[at] == "own" and (starts or in_signature):
            kinds[at] = "doubtful" if is_order(line) else "quoted"

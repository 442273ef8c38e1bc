"""From typed lines to paragraphs of sentences: which lines run on, and where a letter ends."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from processor.forms.english.scanning import BULLET, Found, Piece, Scanner
from processor.forms.english.vocabulary import DOUBTS, has_sign
from processor.forms.sentences import NEW_LINE
from processor.forms.words import spelt

_WRAPPED = 55  # characters; a mail program may have broken a line that is as long

Paragraph = list[Piece]


def paragraphs(lines: deque[str], scanner: Scanner) -> Iterator[Paragraph]:
    """A line is taken off `lines` as it is read, so that what is left has not been."""
    paragraph: Paragraph = []
    while lines:
        if not lines[0]:
            lines.popleft()
            yield paragraph
            paragraph = []
        else:
            paragraph += _whole_line(lines, scanner)
    yield paragraph


def _whole_line(lines: deque[str], scanner: Scanner) -> list[Piece]:
    count = 1
    while count < len(lines) and _runs_on(lines[count - 1], lines[count], scanner):
        if _note_in(scanner.pieces(lines[count - 1])):
            break
        count += 1
    pieces = scanner.pieces("\n".join(lines[at] for at in range(count)))
    for _ in range(count):
        last = lines.popleft()
    if note := _note_in(pieces):
        return [*pieces[:-1], *_with_whole_note(pieces[-1], note, last, lines, scanner)]
    return pieces


def _note_in(pieces: list[Piece]) -> Found | None:
    return next((found for piece in pieces[-1:] for found in piece.found if "Note" in found.fit.cells), None)


def _ends_its_sentence(line: str) -> bool:
    return line.rstrip("\"'”’)*_ ").endswith((".", "!", "?", "…", "。"))


def _is_unfinished(line: str) -> bool:
    return line.endswith(",") or has_sign("unfinished", spelt(line[-20:])[-1:], 0)


def _starts_with(sign: str, line: str) -> bool:
    return has_sign(sign, spelt(line[:40]), 0)


def _runs_on(line: str, below: str, scanner: Scanner) -> bool:
    if not below or _ends_its_sentence(line) or line.endswith(":") or BULLET.match(below):
        return False
    starts_with_a_name = any(scanner.vocabulary.factions.phrases.at(spelt(below[:40]), 0))
    is_wrapped = len(line) >= _WRAPPED and (below[0].islower() or starts_with_a_name)
    return is_wrapped or _is_unfinished(line) or _starts_with("continues", below)


def _with_whole_note(piece: Piece, found: Found, line: str, below: deque[str], scanner: Scanner) -> list[Piece]:
    """A Note is one typed line, or lines joined by ¶. Where it may go further, or less far, it is a guess."""
    note: str = found.fit.cells["Note"]
    is_told = not found.sentence.form or found.sentence.form.told
    is_sure, after = "\n" not in note, list[Piece]()
    typed = [piece.text]
    while below and below[0].startswith(NEW_LINE):
        typed.append(line := below.popleft())
        note += "\n" + line.removeprefix(NEW_LINE).strip()
    if is_told and "\n" not in note:
        note, after = _without_afterthoughts(note, scanner)
    if (not note or note.endswith(",")) and len(below) > 1 and not below[0] and not _has_order(below[1], scanner):
        below.popleft()  # the letter itself is the next paragraph
    has_more = bool(below and below[0])
    if has_more and is_told:
        is_above_an_order = _has_order(below[0], scanner)
        is_above_a_letter = is_above_an_order and bool(_note_in(scanner.pieces(below[0])))
        is_sure = is_sure and (is_above_a_letter or (is_above_an_order and _ends_its_sentence(line)))
    parts = [note]
    while below and below[0] and _goes_on(line, below[0], bool(note), scanner):
        is_broken = not _ends_its_sentence(line) and (below[0][0].islower() or len(line) >= _WRAPPED)
        parts.append(" " if is_broken else "\n")
        typed.append(line := below.popleft())
        parts.append(line)
        is_sure = is_sure and not is_told
    whole = replace(
        found,
        fit=found.fit._replace(cells=found.fit.cells | {"Note": "".join(parts).strip()}),
        sentence=found.sentence._replace(is_sure=found.sentence.is_sure and is_sure and not after),
    )
    may_run_on = has_more and not is_sure and not _ends_its_sentence(line)
    piece = replace(piece, text="\n".join(typed), found=[*piece.found[:-1], whole])
    return [replace(piece, may_run_on=may_run_on or bool(after)), *after]


def _has_order(line: str, scanner: Scanner) -> bool:
    first = scanner.pieces(line)[:1]
    return any(piece.is_plain and any(map(_is_more_than_a_word, piece.found)) for piece in first)


def _is_more_than_a_word(found: Found) -> bool:
    return found.sentence.is_sure and bool(found.sentence.form or found.fit.cells or found.sentence.kind == "confirm")


def _goes_on(line: str, below: str, has_begun: bool, scanner: Scanner) -> bool:
    """Whether the line below is more of a Note, and no order, sign-off, signature or aside."""
    pieces = scanner.pieces(below)
    if not pieces or _note_in(pieces) or _starts_with("aside", below):
        return False
    if not has_begun or _is_unfinished(line):
        return not _is_a_sign_off(pieces)
    has_an_order = any(_is_more_than_a_word(found) and not found.is_slight for found in pieces[0].found)
    may_be_an_order = has_an_order or pieces[0].words[0] in scanner.vocabulary.verbs
    is_wrapped = len(line) >= _WRAPPED and not _ends_its_sentence(line)
    return not _has_order(below, scanner) and (is_wrapped or not (may_be_an_order or _is_a_sign_off(pieces)))


def _is_a_sign_off(pieces: list[Piece]) -> bool:
    """Their own name alone is one."""
    roles = {role for piece in pieces for role in piece.roles}
    return "signature" in roles or all(piece.is_plain and not piece.found for piece in pieces)


def _without_afterthoughts(note: str, scanner: Scanner) -> tuple[str, list[Piece]]:
    """An aside or an order may follow a letter on its own line. Those are given apart."""
    for mark in ("(", "["):
        text, _, aside = note.rpartition(f" {mark}")
        if _ends_its_sentence(text) or (text and _starts_with("aside", aside)):
            return text, scanner.pieces(mark + aside)
    first, *others = scanner.pieces(note) or [Piece("", [])]
    for at, piece in enumerate(others):
        is_an_order = piece.is_plain and not piece.is_a_question and any(each.sentence.form for each in piece.found)
        if _starts_with("aside", piece.text) or (is_an_order and not piece.roles & DOUBTS):
            return note[: note.index(piece.text, len(first.text))].strip(), others[at:]
    return note, []

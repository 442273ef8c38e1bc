"""From typed lines to paragraphs of sentences: which lines run on, and where a letter ends."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

from processor.forms.english.afterthoughts import without_afterthoughts
from processor.forms.english.pieces import Found, Piece
from processor.forms.english.scanning import BULLET, Scanner, TooLong
from processor.forms.english.vocabulary import DOUBTS, ends_its_sentence, has_any_sign, has_sign, starts_with
from processor.forms.sentences import NEW_LINE
from processor.forms.words import spelt

_WRAPPED = 55  # characters; a mail program may have broken a line that is as long
_MOST_SPLITS = 10  # sentences of one line; the rest of it is then asked about as it stands

Paragraph = list[Piece]


def paragraphs(text: list[str], scanner: Scanner) -> tuple[list[Paragraph], list[str]]:
    """Also returns the lines that are past the limit on reading."""
    lines, read, typed = deque(text), 0, list[list[list[Piece]]]()
    with suppress(TooLong):
        while lines:
            typed.append([])
            for line in _lines_of_a_paragraph(lines, scanner):
                typed[-1].append(line)
                read = len(text) - len(lines)
            while lines and not lines[0]:
                lines.popleft()
    found, has_begun = [], False
    for paragraph in typed:
        found.append(_without_a_signature(paragraph, has_begun))
        has_begun = has_begun or any(piece.found for piece in found[-1])
    return found, [line for line in text[read:] if line]


def _lines_of_a_paragraph(lines: deque[str], scanner: Scanner) -> Iterator[list[Piece]]:
    """Under "Please cancel:", each line is read as if it began so."""
    verb = ""
    while lines and lines[0]:
        line, below = lines[0], lines[1] if len(lines) > 1 else ""
        if below and (line.endswith(":") or BULLET.match(below)) and _is_a_bare_withdrawal(scanner.pieces(line)):
            verb = "cancel "
            lines.popleft()
            continue
        if verb:
            bullet = BULLET.match(line)
            lines[0] = verb + line[bullet.end() if bullet else 0 :]
        yield _whole_line(lines, scanner)


def _is_a_bare_withdrawal(pieces: list[Piece]) -> bool:
    found = [(each.sentence.kind, each.fit.cells) for piece in pieces for each in piece.found]
    return found == [("withdraw", {})] and all(piece.is_plain for piece in pieces)


def _without_a_signature(typed: list[list[Piece]], has_begun: bool) -> Paragraph:
    """An address or a legal footer is only passed on. It answers nothing, and puts nothing in doubt."""
    pieces = [piece for line in typed for piece in line]
    # With no order in it, all of the paragraph is the footer. Otherwise that starts at its telltale words.
    is_in_footer = any("signature" in piece.roles for piece in pieces) and not any(
        piece.found for piece in takewhile(lambda piece: "signature" not in piece.roles, pieces)
    )
    paragraph, is_signed = Paragraph(), False
    for line in typed:
        is_its_line = any("signature" in piece.roles for piece in line)
        for piece in line:
            is_in_footer = is_in_footer or "signature" in piece.roles
            has_an_order = any(found.sentence.form for found in piece.found)
            is_kept = has_an_order if is_its_line else _is_plainly_meant(piece)
            is_an_address = is_signed and not (has_an_order or piece.is_plain) and not piece.roles & DOUBTS
            is_dropped = is_an_address or (is_in_footer and not is_kept) or _asks_for_feedback(piece)
            paragraph.append(Piece(piece.text, piece.words, roles={"signature"}) if is_dropped else piece)
            is_signed = is_signed or (has_begun and "sign_off" in piece.roles and not piece.found)
            has_begun = has_begun or bool(piece.found)
    return paragraph


def _asks_for_feedback(piece: Piece) -> bool:
    """As "Shout if I've done it wrong!" does."""
    return has_sign("feedback", piece.words, 0) and not (piece.found or has_any_sign("delay", piece.words))


def _is_plainly_meant(piece: Piece) -> bool:
    return piece.is_plain and bool(piece.found)


def _whole_line(lines: deque[str], scanner: Scanner) -> list[Piece]:
    count = 1
    while count < len(lines) and _runs_on(lines[count - 1], lines[count], scanner):
        if _note_in(scanner.pieces(lines[count - 1])):
            break
        count += 1
    pieces = scanner.pieces("\n".join(lines[at] for at in range(count)))
    for _ in range(count):
        last = lines.popleft()
    whole: list[Piece] = []
    # What is split off one Note may end in another.
    while len(whole) <= _MOST_SPLITS and (note := _note_in(pieces)):
        with_its_note, *after = _with_whole_note(pieces[-1], note, last, lines, scanner)
        whole += [*pieces[:-1], with_its_note]
        pieces = after
    return whole + pieces


def _note_in(pieces: list[Piece]) -> Found | None:
    return next((found for piece in pieces[-1:] for found in piece.found if "Note" in found.fit.cells), None)


def _is_unfinished(line: str) -> bool:
    return line.endswith(",") or has_sign("unfinished", spelt(line[-20:])[-1:], 0)


def _runs_on(line: str, below: str, scanner: Scanner) -> bool:
    if not below or ends_its_sentence(line) or line.endswith(":") or BULLET.match(below):
        return False
    starts_with_a_name = any(scanner.vocabulary.factions.phrases.at(spelt(below[:40]), 0))
    is_wrapped = len(line) >= _WRAPPED and (below[0].islower() or starts_with_a_name)
    return is_wrapped or _is_unfinished(line) or starts_with("continues", below)


def _with_whole_note(piece: Piece, found: Found, line: str, below: deque[str], scanner: Scanner) -> list[Piece]:
    """A Note is one typed line, or lines joined by ¶. Where it may go further, or less far, it is a guess."""
    note: str = found.fit.cells["Note"]
    is_told = found.sentence.is_told
    is_sure, after = "\n" not in note, list[Piece]()
    typed = [piece.text]
    while below and below[0].startswith(NEW_LINE):
        typed.append(line := below.popleft())
        note += "\n" + line.removeprefix(NEW_LINE).strip()
    if "\n" not in note:
        note, after = without_afterthoughts(note, found, scanner)
    following = below[1] if len(below) > 1 and not below[0] else ""
    if following and (not note or note.endswith((",", ":"))) and not _has_order(following, scanner):
        below.popleft()  # the letter itself is the next paragraph
    has_more = bool(below and below[0])
    is_above_a_list = any(map(BULLET.match, islice(filter(None, islice(below, 2)), 1))) and not piece.is_an_item
    is_a_proposal = has_more and has_any_sign("proposal", spelt(note[-200:]))
    promises_more = has_any_sign("list", spelt(note[-200:])) if is_above_a_list else is_a_proposal
    heads_a_list = note.endswith(":") or promises_more
    is_sure = is_sure and not (is_told and heads_a_list)
    if has_more and is_told:
        is_above_an_order = _has_order(below[0], scanner)
        is_above_a_letter = is_above_an_order and bool(_note_in(scanner.pieces(below[0])))
        is_sure = is_sure and (is_above_a_letter or (is_above_an_order and ends_its_sentence(line)))
    parts = [note]
    while below and below[0] and _goes_on(line, below[0], bool(note), scanner):
        is_broken = not ends_its_sentence(line) and (below[0][0].islower() or len(line) >= _WRAPPED)
        parts.append(" " if is_broken else "\n")
        typed.append(line := below.popleft())
        parts.append(line)
        is_sure = is_sure and not is_told
    whole = replace(
        found,
        fit=found.fit._replace(cells=found.fit.cells | {"Note": "".join(parts).strip()}),
        sentence=found.sentence._replace(is_sure=found.sentence.is_sure and is_sure and not after),
    )
    may_run_on = not is_sure and (heads_a_list or (has_more and not ends_its_sentence(line)))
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
    if not pieces or _note_in(pieces) or starts_with("aside", below):
        return False
    if not has_begun or _is_unfinished(line):
        return not _is_a_sign_off(pieces)
    has_an_order = any(_is_more_than_a_word(found) and not found.is_slight for found in pieces[0].found)
    may_be_an_order = has_an_order or pieces[0].words[0] in scanner.vocabulary.verbs
    is_wrapped = len(line) >= _WRAPPED and not ends_its_sentence(line)
    return not _has_order(below, scanner) and (is_wrapped or not (may_be_an_order or _is_a_sign_off(pieces)))


def _is_a_sign_off(pieces: list[Piece]) -> bool:
    """Whether a line only signs off, as the writer's own name alone does."""
    roles = {role for piece in pieces for role in piece.roles}
    return "signature" in roles or all(piece.is_plain and not piece.found for piece in pieces)

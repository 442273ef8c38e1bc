"""Reading a reply of the GM's. Its sentences are found and weighed just as a player's are."""

from collections.abc import Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from processor.forms.english.doubt import Doubt, doubt_of_a_find, doubts
from processor.forms.english.layout import paragraphs
from processor.forms.english.orders import Unsound, cells_of
from processor.forms.english.pieces import Found, Piece
from processor.forms.english.scanning import Scanner, TooLong
from processor.forms.english.vocabulary import has_sign
from processor.forms.gm_week import mistakes_in_entry
from processor.forms.grid.contents import shown
from processor.forms.schema import ENTRIES
from processor.forms.sentences import gms_example
from processor.forms.statements import Command, Misread
from processor.forms.terms import Directory
from processor.rules.names import prose

_NOT_KNOWN = "That is no sentence that Bourse knows. Reply “help” for them all."


class GmReply(Struct):
    commands: list[Command] = []
    misread: list[Misread] = []
    others: list[str] = []  # the sentences that are neither, apart from greetings
    answer: str = ""  # for the player whose question it replies to
    is_answer_sure: bool = True


def read_gms_reply(text: str, scanner: Scanner, is_to_a_player: bool) -> GmReply:
    """In a reply to a player's question, all above the first line that is a command is the answer."""
    lines = prose(text).splitlines()
    try:
        start = _first_command(lines, scanner) if is_to_a_player else 0
        hides_a_command = any(_is_a_command(piece) for line in lines[:start] for piece in scanner.pieces(line))
    except TooLong:
        return GmReply(misread=[Misread(lines[0], "The mail is too long to read.")])
    reply = GmReply(answer="\n".join(lines[:start]).strip(), is_answer_sure=not hides_a_command)
    whole, unread = paragraphs(lines[start:], scanner)
    for piece, doubt in doubts(whole):
        _take(reply, piece, doubt, scanner)
    reply.misread += [Misread(line, "The mail is too long, so it was not read from here on.") for line in unread[:1]]
    if is_to_a_player and reply.others and reply.commands:  # they may be the rest of a Tell to someone else
        reply.answer, reply.is_answer_sure = "\n".join([reply.answer, *reply.others]).strip(), False
        reply.others = []
    return reply


def _first_command(lines: list[str], scanner: Scanner) -> int:
    """One that only looks like a command counts, since it may hold what the player must not read."""
    for at, line in enumerate(lines):
        if pieces := scanner.pieces(line):
            first = pieces[0]
            has_cells = any(found.fit.cells and not found.fit.is_unknown for found in first.found)
            is_all_one = bool(first.found) and first.is_plain and not (pieces[1:] or first.is_a_question)
            if _starts_like_one(first, scanner) and (has_cells or is_all_one or _has_terms(first)):
                return at
    return len(lines)


def _starts_like_one(piece: Piece, scanner: Scanner) -> bool:
    word, vocabulary = piece.words[0], scanner.vocabulary
    is_a_slip = any(found.fit.misspelt for found in piece.found[:1]) and vocabulary.nearest_verb(word)
    return (word in vocabulary.verbs and word not in ("confirm", "discard")) or bool(is_a_slip)


def _is_a_command(piece: Piece) -> bool:
    """One that no talk could be mistaken for."""
    return any(
        found.sentence.form and found.sentence.is_sure and found.fit.cells and not found.fit.is_unknown
        for found in piece.found
    )


def _has_terms(piece: Piece) -> bool:
    return ":" in piece.words[:8] or piece.roles >= {"name", "number"}


def _take(reply: GmReply, piece: Piece, doubt: Doubt, scanner: Scanner) -> None:
    before = len(reply.commands) + len(reply.misread)
    is_an_inquiry = piece.is_a_question and has_sign("inquiry", piece.words, 0)
    for found in () if is_an_inquiry else piece.found:
        kind, its_doubt = found.sentence.kind, max(doubt, doubt_of_a_find(found, piece, scanner))
        if kind == "correction" or (kind == "no" and reply.commands):
            reply.commands[-1:] = [replace(each, is_sure=False) for each in reply.commands[-1:]]
        elif kind in ENTRIES or (its_doubt is not Doubt.MUCH and (found.sentence.form or not its_doubt)):
            try:
                for cells in _cells_of(found, scanner.reader.directory):
                    reply.commands.append(Command(kind, cells, piece.text, not its_doubt))
            except Unsound as error:
                reply.misread.append(Misread(piece.text, str(error)))
    if len(reply.commands) + len(reply.misread) == before and (piece.found or not piece.is_plain):
        _no_command(reply, piece, scanner)


def _no_command(reply: GmReply, piece: Piece, scanner: Scanner) -> None:
    kind = scanner.vocabulary.verbs.get(piece.words[0])
    if "signature" in piece.roles:
        return
    if kind:
        reply.misread.append(Misread(piece.text, _how_to_write(kind)))
    elif piece.roles >= {"name", "number"}:
        reply.misread.append(Misread(piece.text, _NOT_KNOWN))
    else:
        reply.others.append(piece.text)


def _how_to_write(kind: str) -> str:
    return f"Write it like: {gms_example(kind)}"


def _cells_of(found: Found, directory: Directory) -> Iterator[dict[str, str]]:
    """Once for each faction, or each number, that it lists."""
    kind, slots = found.sentence.kind, found.fit.cells
    if found.is_ambiguous:
        raise Unsound("It can be read in more than one way. Put each name in quotes.")
    choices = [list(cell) if isinstance(cell, list | tuple) else [cell] for cell in slots.values()]
    for chosen in product(*choices):
        cells = {header: shown(cell) for header, cell in cells_of(dict(zip(slots, chosen, strict=True))).items()}
        if kind in ENTRIES:
            if "Note" in cells and "Note" not in ENTRIES[kind].cells:
                cells["Reason"] = cells.pop("Note")
            if mistakes := mistakes_in_entry(kind, cells, directory):
                raise Unsound(" ".join([*mistakes, _how_to_write(kind)]))
        yield cells

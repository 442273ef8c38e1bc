"""Reading a reply of the GM's. Its sentences are found and weighed just as a player's are."""

import dataclasses
from collections.abc import Iterator
from itertools import pairwise, product

from msgspec import Struct
from msgspec.structs import replace

from processor.forms.english.doubt import Doubt, doubt_of_a_find, doubts
from processor.forms.english.layout import paragraphs
from processor.forms.english.orders import AMBIGUOUS, Unsound, cells_of
from processor.forms.english.pieces import Found, Piece
from processor.forms.english.scanning import Scanner, TooLong
from processor.forms.gm_week import mistakes_in_entry
from processor.forms.grid.contents import shown
from processor.forms.schema import ENTRIES
from processor.forms.sentences import gms_example
from processor.forms.statements import Command, Misread
from processor.rules.names import prose

_SIGN_OFF = 5  # words, at most
_RETRACTIONS = ("no", "discard", "correction")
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
        is_sure = not _may_be_for_another(list(filter(None, lines[:start])), scanner)
    except TooLong:
        return GmReply(misread=[Misread(lines[0], "The mail is too long to read.")])
    reply = GmReply(answer="\n".join(lines[:start]).strip(), is_answer_sure=is_sure)
    whole, unread = paragraphs(lines[start:], scanner)
    for piece, doubt in doubts(whole):
        _take(reply, piece, doubt, scanner, is_to_a_player)
    reply.misread += [Misread(line, "The mail is too long, so it was not read from here on.") for line in unread[:1]]
    if is_to_a_player and reply.others:  # then what looked like a command may be part of the answer
        reply.answer, reply.is_answer_sure = "\n".join([reply.answer, *reply.others]).strip(), False
        reply.commands, reply.others = [replace(each, is_sure=False) for each in reply.commands], []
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
    """With the very word that is printed, since "Cancel line 1" is as likely to be advice."""
    verbs, found = scanner.vocabulary.verbs, next((each for each in piece.found if each.sentence.form), None)
    if not found:
        return piece.words[0] in verbs
    kind, word = found.sentence.kind, found.words[0]
    is_at_the_start = piece.words[0] == word or (piece.is_plain and kind in ENTRIES)
    is_its_word = verbs.get(word) == kind or kind in ENTRIES or bool(found.fit.misspelt)
    return is_at_the_start and is_its_word and kind not in ("confirm", "discard")


def _may_be_for_another(lines: list[str], scanner: Scanner) -> bool:
    """Whether an answer has an entry inside it, or goes on with a line such as "Birch: …" or "Birch -5"."""
    pieces = [piece for line in lines for piece in scanner.pieces(line)]
    found = (each for piece in pieces for each in piece.found if each.sentence.kind in ENTRIES)
    has_an_entry = any(each.sentence.is_sure and each.fit.cells and not each.fit.is_unknown for each in found)
    return has_an_entry or any(_has_terms(piece) for line in lines[1:] for piece in scanner.pieces(line)[:1])


def _has_terms(piece: Piece) -> bool:
    has_a_label = any(word == ":" and not before.isdigit() for before, word in pairwise(piece.words[:7]))
    return has_a_label or piece.roles >= {"name", "number"}


def _take(reply: GmReply, piece: Piece, doubt: Doubt, scanner: Scanner, is_to_a_player: bool) -> None:
    kinds = {found.sentence.kind for found in piece.found}
    is_a_retraction = "discard" in kinds or ("retraction" in piece.roles and kinds <= {"correction"})
    if reply.commands and (is_a_retraction or not kinds.isdisjoint(_RETRACTIONS)):
        _take_back(reply, is_a_retraction)
        piece = dataclasses.replace(
            piece, found=[each for each in piece.found if each.sentence.kind not in _RETRACTIONS]
        )
        if not piece.found:
            return
    try:
        commands = [] if piece.is_an_inquiry else list(_commands_in(piece, doubt, scanner))
    except Unsound as error:  # a sentence is taken whole, or not at all
        reply.misread.append(Misread(piece.text, str(error)))
        return
    reply.commands += commands
    if not commands and (piece.found or not piece.is_plain) and "signature" not in piece.roles:
        _no_command(reply, piece, scanner, is_to_a_player)


def _take_back(reply: GmReply, is_sure: bool) -> None:
    last = reply.commands.pop()
    if is_sure:
        reply.misread.append(Misread(last.words, "You took it back."))
    else:
        reply.commands.append(replace(last, is_sure=False))


def _commands_in(piece: Piece, doubt: Doubt, scanner: Scanner) -> Iterator[Command]:
    for found in (each for each in piece.found if each.sentence.kind != "correction"):
        kind, its_doubt = found.sentence.kind, max(doubt, doubt_of_a_find(found, piece, scanner))
        has_more_terms = piece.roles & {"name", "number", "retraction"} or "%" in piece.words[: len(found.words) + 2]
        if found.fit.cells and has_more_terms and "Note" not in found.fit.cells:
            raise Unsound(f"Bourse cannot place all of that. {_how_to_write(kind) if found.sentence.form else ''}")
        if kind in ENTRIES or (its_doubt is not Doubt.MUCH and (found.sentence.form or not its_doubt)):
            yield from (Command(kind, cells, piece.text, not its_doubt) for cells in _cells_in(found, scanner))


def _no_command(reply: GmReply, piece: Piece, scanner: Scanner, is_to_a_player: bool) -> None:
    kind, last = scanner.vocabulary.verbs.get(piece.words[0]), next(reversed(reply.commands), None)
    if kind:
        reply.misread.append(Misread(piece.text, _how_to_write(kind)))
    elif last and last.kind in ("Tell", "Announce") and len(piece.words) > _SIGN_OFF and not is_to_a_player:
        cells = last.cells | {"Note": f"{last.cells['Note']}\n{piece.text}"}  # it may be the rest of that
        reply.commands[-1] = Command(last.kind, cells, f"{last.words}\n{piece.text}", is_sure=False)
    elif piece.roles >= {"name", "number"}:
        reply.misread.append(Misread(piece.text, _NOT_KNOWN))
    else:
        reply.others.append(piece.text)


def _how_to_write(kind: str) -> str:
    return f"Write it like: {gms_example(kind)}"


def _cells_in(found: Found, scanner: Scanner) -> Iterator[dict[str, str]]:
    """Once for each faction, or each number, that it lists."""
    kind, slots = found.sentence.kind, found.fit.cells
    if found.is_ambiguous:
        raise Unsound(AMBIGUOUS)
    choices = [list(cell) if isinstance(cell, list | tuple) else [cell] for cell in slots.values()]
    for chosen in product(*choices):
        cells = {header: shown(cell) for header, cell in cells_of(dict(zip(slots, chosen, strict=True))).items()}
        if cells.pop("Next", ""):
            cells["Week"] = str(scanner.situation.week + 1)
        if kind in ENTRIES:
            if "Note" in cells and "Note" not in ENTRIES[kind].cells:
                cells["Reason"] = cells.pop("Note")
            if mistakes := mistakes_in_entry(kind, cells, scanner.reader.directory):
                raise Unsound(" ".join([*mistakes, _how_to_write(kind)]))
        yield cells

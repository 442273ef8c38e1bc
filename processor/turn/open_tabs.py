"""A faction's input tabs for the open week: carried lines, posted scenes, and feedback beside each line."""

import re
from collections import Counter, defaultdict

from msgspec import Struct, field

from processor.campaign.records import Submission
from processor.reports.shapes import Told
from processor.rules.inputs import Pick
from processor.sheets import lines
from processor.sheets.contents import Cell
from processor.sheets.editor import Editor
from processor.sheets.lines import SCENE, Line, key, mark
from processor.turn import feedback
from processor.turn.sitting import Sitting


class Review(Struct):
    """What `check` found for one faction, from all its copies and from other factions' lines."""

    sent: Submission = field(default_factory=Submission)
    doubts: dict[int, list[str]] = {}
    post: list[Told] = []


def as_cells(line: dict[str, str]) -> dict[str, Cell]:
    """Stored text as it goes back into a sheet, with numbers as numbers."""
    numbers = {at for at, text in line.items() if at in lines.NUMBERS and re.fullmatch(r"\d{1,13}(\.\d\d?)?", text)}
    return {at: float(text) if at in numbers else text for at, text in line.items()}


def edit_orders(editor: Editor, sitting: Sitting, id: str, had: list[str], review: Review) -> list[str]:
    """`had` marks the lines already carried into this tab. Returns the marks of those that now are."""
    seat = sitting.seats[sitting.week][id]
    wanted = [mark(as_cells(line)) for line in seat.carried]
    for voter in seat.voters if len(seat.voters) > 1 else ():
        editor.column(voter)
    rows, withdrawn = [], Counter(had) - Counter(wanted)
    for row in lines.typed_orders(editor.table):
        if withdrawn[said := mark(row.values)] > 0:  # carried by a run that was undone, and untouched since
            withdrawn[said] -= 1
            for header in list(row.values):
                editor.fill(row, header, None)
        else:
            rows.append(row)
    carried = {key(line) for line in seat.carried}
    merged: dict[tuple[str, ...], list[tuple[int, Line]]] = defaultdict(list)
    for place, line in enumerate(review.sent.lines):
        merged[key(line.cells)].append((place, line))
    results = {}
    for row in rows:
        says, line = key(row.values), lines.read_order(row, 0, id, seat.voters, sitting.directory)[0]
        line.carried = says in carried
        if merged[says]:
            place, counted = merged[says].pop(0)
            own_words = "mistake" in (line.verdict, counted.verdict)  # so that the cells named are this copy's
            results[row.index] = feedback.before_the_run(line if own_words else counted, review.doubts.get(place, ()))
        else:
            results[row.index] = feedback.OLDER_COPY if len(review.sent.copies) > 1 else feedback.before_the_run(line)
    feedback.write_results(editor, results)
    _carry(editor, sitting, id, Counter(wanted) - Counter(had), Counter(key(row.values) for row in rows))
    return wanted


def _carry(editor: Editor, sitting: Sitting, id: str, due: Counter[str], typed: Counter[tuple[str, ...]]) -> None:
    """Add the carried lines that are due, unless the same line has been typed there already."""
    seat = sitting.seats[sitting.week][id]
    typed -= Counter(key(line) for line in seat.carried if mark(as_cells(line)) not in due)
    for values in map(as_cells, seat.carried):
        if due[mark(values)] > 0:
            due[mark(values)] -= 1
            typed[key(values)] -= 1
            if typed[key(values)] < 0:
                line = lines.read_order(editor.next_row(values), 0, id, seat.voters, sitting.directory)[0]
                line.carried = True
                result = feedback.before_the_run(line)
                editor.append(values | {"Result": result}, {"Result": feedback.TONES[result.partition(": ")[0]]})


def edit_scenes(editor: Editor, sitting: Sitting, id: str) -> None:
    briefs = sitting.outlook.briefs.get(id, [])
    rows = {key(row.values, SCENE): row for row in reversed(editor.table.rows())}
    results = {row.index: "Withdrawn: this scene is not in play this week." for row in rows.values()}
    for brief in briefs:
        names: dict[str, Cell] = {"Scene": brief.terms.title, "Merchant": brief.terms.merchant}
        given = {"Story": brief.story, "Terms": sitting.wording.say("terms", brief)}
        if row := rows.get(key(names, SCENE)):
            del results[row.index]
            for header, text in given.items():
                editor.set(row.index, header, text or None, "given")
        else:
            editor.append(
                names | {at: text for at, text in given.items() if text}, dict.fromkeys([*names, *given], "given")
            )
    picks: list[Pick] = []
    for row in lines.with_a_choice(editor.table.rows()):
        line, pick = lines.read_pick(row, briefs, picks)
        picks += [pick] if pick else []
        results[row.index] = feedback.before_the_run(line)
    feedback.write_results(editor, results)

"""A faction's input tabs for the open week: posted scenes, and feedback beside each line."""

from collections import defaultdict

from msgspec import Struct, field

from processor.campaign.records import Submission
from processor.reports.shapes import Told
from processor.rules.inputs import Pick
from processor.sheets import lines
from processor.sheets.contents import Cell
from processor.sheets.editor import Editor
from processor.sheets.lines import Line
from processor.sheets.marks import SCENE, key
from processor.sheets.table import Row
from processor.turn import feedback
from processor.turn.sitting import Sitting


class Review(Struct):
    """What `check` found for one faction, from all its copies and from other factions' lines."""

    sent: Submission = field(default_factory=Submission)
    doubts: dict[int, list[str]] = {}
    post: list[Told] = []
    rounds: dict[str, int] = {}  # to stamp its copies with, by fingerprint


def review_orders(editor: Editor, rows: list[Row], sitting: Sitting, id: str, review: Review) -> None:
    seat = sitting.seats[sitting.week][id]
    carried = {key(line) for line in seat.carried}
    counted: dict[tuple[str, ...], list[tuple[int, Line]]] = defaultdict(list)
    for place, line in enumerate(review.sent.lines):
        counted[key(line.cells)].append((place, line))
    results = {}
    for row in rows:
        says, line = key(row.values), lines.read_order(row, 0, id, seat.voters, sitting.directory)[0]
        line.carried = says in carried
        if counted[says]:
            place, merged = counted[says].pop(0)
            own_words = "mistake" in (line.verdict, merged.verdict)  # so that the cells named are this copy's
            results[row.index] = feedback.before_the_run(line if own_words else merged, review.doubts.get(place, ()))
        else:
            results[row.index] = feedback.OLDER_COPY if len(review.sent.copies) > 1 else feedback.before_the_run(line)
    feedback.write_results(editor, results)


def post_scenes(editor: Editor, sitting: Sitting, id: str, reword: bool) -> list[Row]:
    """Give each of the faction's scenes a row, and return all the tab's rows. Without `reword`, terms there stay."""
    rows = editor.rows
    by_scene = {key(row.values, SCENE): row for row in reversed(rows)}
    for brief in sitting.outlook.briefs.get(id, ()):
        names: dict[str, Cell] = {"Scene": brief.terms.title, "Merchant": brief.terms.merchant}
        if not (row := by_scene.get(key(names, SCENE))):
            rows.append(row := editor.append(names))
        terms = ("" if reword else editor.get(row.index, "Terms")) or sitting.wording.say("terms", brief)
        for header, text in {"Story": brief.story, "Terms": terms}.items():
            editor.set(row.index, header, text or None, "given")
    return rows


def review_coins(editor: Editor, rows: list[Row], sitting: Sitting, id: str) -> None:
    briefs = sitting.outlook.briefs.get(id, [])
    in_play = {key({"Scene": each.terms.title, "Merchant": each.terms.merchant}, SCENE) for each in briefs}
    withdrawn = (row.index for row in rows if key(row.values, SCENE) not in in_play)
    results = dict.fromkeys(withdrawn, "Withdrawn: this scene is not in play this week.")
    picks: list[Pick] = []
    for row in lines.with_a_choice(rows):
        line, pick = lines.read_pick(row, briefs, picks)
        picks += [pick] if pick else []
        results[row.index] = feedback.before_the_run(line)
    feedback.write_results(editor, results)

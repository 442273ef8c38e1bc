"""A faction's input tabs for a closed week: what came of each line."""

from collections import defaultdict

from processor.campaign.records import Submission
from processor.reports.shapes import Account
from processor.sheets.editor import Editor
from processor.sheets.marks import CHOICES, SCENE, key, mark, plain, without_votes
from processor.sheets.table import Row
from processor.turn import feedback
from processor.turn.late import late_lines


def order_results(rows: list[Row], sent: Submission, account: Account) -> dict[int, str]:
    told = defaultdict(list)
    for line, view in zip(sent.lines, account.lines, strict=True):
        told[without_votes(line.mark)].append(f"{view.verdict}: {view.why}")
    return {row.index: (told[without_votes(mark(row.values))] or [feedback.OLDER_COPY]).pop(0) for row in rows}


def scene_results(rows: list[Row], sent: Submission, account: Account) -> dict[int, str]:
    played = {plain("Scene", getattr(told.event, "title", None)): told.text for told in account.news}
    mistakes = {key(line.cells, SCENE + CHOICES): " ".join(line.remarks) for line in sent.coins if line.remarks}
    results = {}
    for row in rows:
        story = played.get(plain("Scene", row.values.get("Scene")) or "?", "")
        if mistake := mistakes.get(key(row.values, SCENE + CHOICES)):
            results[row.index] = f"Skipped: {mistake} {story}".strip()
        else:
            results[row.index] = f"Played: {story}" if story else "Withdrawn: this scene was not played."
    return results


def write_closed(
    editor: Editor, typed: list[Row], seen: list[str] | None, results: dict[int, str] | None, skipped: bool
) -> None:
    """With no new results, those already there stay. `seen` is None if nothing is known to have been read."""
    held = {row: feedback.split(editor, row)[0] for row in editor.table.tab.rows}
    if seen is None:
        unplayed = {row.index: feedback.NOT_READ for row in typed if feedback.looks_ahead(held.get(row.index, ""))}
    else:
        late = (row.index for row in late_lines(typed, seen))
        unplayed = {
            row: feedback.NOT_READ if skipped or held.get(row) == feedback.NOT_READ else feedback.TOO_LATE
            for row in late
        }
    feedback.write_results(editor, (held if results is None else results) | unplayed)

"""A faction's input tabs for a closed week: what came of each line."""

from collections import Counter, defaultdict

from processor.campaign.records import Submission
from processor.reports.shapes import Account
from processor.sheets import lines
from processor.sheets.editor import Editor
from processor.sheets.lines import CHOICES, SCENE, key, plain
from processor.sheets.table import Row
from processor.turn import feedback
from processor.turn.late import unseen
from processor.turn.open_tabs import as_cells


def show_merged_votes(editor: Editor, sent: Submission, voters: tuple[str, ...]) -> list[Row]:
    """Votes from other copies are written in, so that the tab shows what ran, and an undo finds it there."""
    rows = lines.typed_orders(editor.table)
    for row, line in zip(rows, sent.lines, strict=False):
        for voter in voters if len(voters) > 1 and key(row.values) == key(line.cells) else ():
            if plain(voter, row.values.get(voter)) != plain(voter, line.votes.get(voter)):
                editor.fill(row, voter, line.votes.get(voter))
    return rows


def show_merged_coins(editor: Editor, sent: Submission) -> list[Row]:
    rows = editor.table.rows()
    by_scene = {key(row.values, SCENE): row for row in reversed(rows)}
    for scene, line in {key(line.cells, SCENE): line for line in reversed(sent.coins)}.items():
        if not (row := by_scene.get(scene)):
            editor.append(as_cells(line.cells))
        elif not any(key(each.values, SCENE + CHOICES) == key(line.cells, SCENE + CHOICES) for each in rows):
            for header in CHOICES:
                editor.fill(row, header, as_cells(line.cells).get(header))
    return rows


def order_results(rows: list[Row], sent: Submission, account: Account) -> dict[int, str]:
    told = defaultdict(list)
    for line, view in zip(sent.lines, account.lines, strict=True):
        told[key(line.cells)].append(f"{view.verdict}: {view.why}")
    return {row.index: (told[key(row.values)] or [feedback.OLDER_COPY]).pop(0) for row in rows}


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


def write_closed(editor: Editor, typed: list[Row], seen: list[str] | None, results: dict[int, str] | None) -> None:
    """With no new results, those already there stay. Either way, a late line is marked."""
    if results is None:
        results = {row: feedback.split(editor, row)[0] for row in editor.table.tab.rows}
    late = unseen(typed, Counter(seen)) if seen is not None else []
    feedback.write_results(editor, results | {row.index: feedback.TOO_LATE for row in late})

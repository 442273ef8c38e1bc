"""The only edits that Bourse makes where people type: standing orders, and votes and coins from other copies."""

from processor.campaign.records import Seat, Submission
from processor.rules.votes import balloted
from processor.sheets import lines
from processor.sheets.editor import Editor
from processor.sheets.marks import CHOICES, SCENE, key, plain
from processor.sheets.table import Row
from processor.turn.standing import Carry, as_cells


def carry_in(editor: Editor, seat: Seat, had: list[str]) -> tuple[list[Row], list[str]]:
    """Returns the tab's lines as they will be, and the marks of those that Bourse put there."""
    rows = lines.typed_orders(editor.rows)
    carry = Carry(rows, [] if editor.new else had, seat)
    for row, values in carry.refills:
        for header in dict.fromkeys([*row.values, *values]):
            editor.fill(row, header, values.get(header))
    return [row for row in rows if row.values] + [editor.append(values) for values in carry.additions], carry.marks


def show_votes(editor: Editor, rows: list[Row], sent: Submission, voters: tuple[str, ...]) -> None:
    """So that the tab shows the votes that count, and an undo finds them there."""
    for row, line in zip(rows, sent.lines, strict=False):
        for voter in balloted(voters) if key(row.values) == key(line.cells) else ():
            if plain(voter, row.values.get(voter)) != plain(voter, line.votes.get(voter)):
                editor.fill(row, voter, line.votes.get(voter))


def show_coins(editor: Editor, rows: list[Row], sent: Submission) -> None:
    by_scene = {key(row.values, SCENE): row for row in reversed(rows)}
    chosen = {key(line.cells, SCENE): line for line in reversed(sent.coins)}
    for taken_back in (row for row in lines.with_a_choice(rows) if key(row.values, SCENE) not in chosen):
        for header in CHOICES:
            editor.fill(taken_back, header, None)
    for scene, line in chosen.items():
        if not (row := by_scene.get(scene)):
            rows.append(editor.append(as_cells(line.cells)))
        elif not any(key(each.values, SCENE + CHOICES) == key(line.cells, SCENE + CHOICES) for each in rows):
            for header in CHOICES:
                editor.fill(row, header, as_cells(line.cells).get(header))

"""Making a week's tabs show the order book, while moving as little as possible of what is there."""

from collections.abc import Mapping

from processor.forms.editor import Editor
from processor.forms.grid.contents import shown
from processor.forms.lines import LineReader
from processor.forms.table import Row
from processor.forms.typed import CHOICES, SCENE, TERMS, SceneKey, Typed, TypedCell, plain, plain_vote, scene_of
from processor.forms.weekly_tabs import chosen_coins, written_lines
from processor.orderbook.book import Line
from processor.orderbook.pairing import same_lines


def find_lines(editor: Editor, lines: list[Line], reader: LineReader, closed: bool) -> dict[int, int]:
    """The row that each line stands on, by its number. Some may have none."""
    written = written_lines(editor.table)
    found = same_lines(lines, written, reader, closed)
    return {line.number: place.row for at, line in found.items() if (place := written[at].typed.place)}


def show_lines(editor: Editor, lines: list[Line], held: Mapping[int, int], voters: tuple[str, ...]) -> dict[int, int]:
    """Put the lines in their order, on the rows that lines now have. Takes and returns each line's row."""
    rows = {row.index: row for row in editor.rows}
    free = [line.typed.place.row for line in written_lines(editor.table) if line.typed.place]
    to_come, placed = {held[line.number] for line in lines if line.number in held}, {}
    unused = set(free)
    for line in lines:
        own = held.get(line.number)
        to_come.discard(own)
        if own is not None and own in free and to_come.isdisjoint(free[: free.index(own)]):
            free = free[free.index(own) :]
        row = rows[free.pop(0)] if free else editor.append({})
        unused.discard(row.index)
        placed[line.number] = row.index
        if row.index != own:
            _fill(editor, row, {header: line.typed.cells.get(header) for header in TERMS})
        for voter in voters:
            if plain_vote(shown(row.values.get(voter))) != plain_vote(line.votes.get(voter)):
                if voter in line.votes or voter not in editor.table.struck(row):
                    editor.fill(row, voter, line.votes.get(voter))
            elif voter in line.votes and voter in editor.table.struck(row):
                editor.fill(row, voter, line.votes[voter])
    for index in unused:
        _fill(editor, rows[index], dict.fromkeys((*TERMS, *voters)))
    return placed


def _fill(editor: Editor, row: Row, cells: Mapping[str, TypedCell | None]) -> None:
    for header, cell in cells.items():
        editor.fill(row, header, cell)


def show_coins(editor: Editor, coins: Mapping[SceneKey, Typed]) -> None:
    held = chosen_coins(editor.table)
    for scene in dict.fromkeys([*held, *coins]):
        wanted = coins[scene].cells if scene in coins else {}
        shows = held[scene].cells if scene in held else {}
        if any(plain(header, shows.get(header)) != plain(header, wanted.get(header)) for header in CHOICES):
            rows = [row for row in editor.rows if scene_of(row.values) == scene]
            first, *others = rows or [editor.append({header: wanted[header] for header in SCENE if header in wanted})]
            _fill(editor, first, {header: wanted.get(header) for header in CHOICES})
            for row in others:
                _fill(editor, row, dict.fromkeys(CHOICES))

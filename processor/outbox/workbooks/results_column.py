"""The words in a Result column."""

from collections.abc import Iterable

from processor.forms.editor import Editor
from processor.orderbook.verdicts import Verdict
from processor.reports.shapes import STATUSES

TONES = dict(STATUSES.values()) | {
    "Ready": "good",
    "Carried over": "good",
    "Played": "good",
    "Check": "doubt",
    "Needs votes": "doubt",
    "Withdrawn": "doubt",
    "Mistake": "bad",
    "Not run": "bad",
    "Too late": "bad",
}
_NOT_READY = {"mistake": "Mistake", "withdrawn": "Withdrawn"}
_TOO_LATE = "Too late: this was typed after the week's orders were read. To run it, copy it to the open week's tab."
_NOT_READ = "Not run: the week was played without reading this workbook."
_THEIRS = "\nYou wrote here: "


def feedback(line: Verdict, doubts: Iterable[str] = ()) -> str:
    remarks = " ".join([*line.remarks, *doubts])
    if line.verdict != "ready":
        return f"{_NOT_READY.get(line.verdict, 'Needs votes')}: {remarks}"
    if remarks:
        return f"Check: {remarks}"
    if line.carried:
        return f"Carried over: it runs {'again' if line.repeat else 'this week'} unless you delete it."
    return "Ready: it will run as written."


def not_run(unread: bool, earlier: str) -> str:
    """For a line that was not in its week's order book when that was played."""
    return _NOT_READ if unread or earlier == _NOT_READ else _TOO_LATE


def split(editor: Editor, row: int) -> tuple[str, str]:
    """What Bourse wrote in a row's Result, and what a person did."""
    text = editor.get(row, "Result")
    if text.partition(": ")[0] not in TONES:
        return "", text
    ours, _, theirs = text.partition(_THEIRS)
    return ours, theirs


def write_results(editor: Editor, results: dict[int, str]) -> None:
    """Rows that are not given lose any result that they had. Nothing that a person typed there is lost."""
    for row in dict.fromkeys([*editor.table.tab.rows, *results]):
        if row > editor.table.header_row:
            ours, theirs = results.get(row, ""), split(editor, row)[1]
            text = f"{ours}{_THEIRS}{theirs}" if ours and theirs else ours or theirs
            editor.set(row, "Result", text or None, TONES.get(ours.partition(": ")[0], ""))

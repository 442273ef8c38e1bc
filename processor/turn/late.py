"""Edits to a closed week's tabs, made after its orders were read."""

from processor.campaign.records import Stray, Submission, Why
from processor.sheets.book import BookError
from processor.sheets.lines import describe, orders_tab, weekly_rows, with_a_choice
from processor.sheets.marks import beyond, is_vote, key, mark, without_votes
from processor.sheets.table import Row
from processor.turn.copies import Copy
from processor.turn.sitting import Sitting


def explain(sitting: Sitting, stray: Stray) -> str:
    return f"{stray.text}. {sitting.wording.say('stray', stray)}"


def late_lines(rows: list[Row], seen: list[str]) -> list[Row]:
    """Rows that say something which was not read. A late vote alone does not make one."""
    return beyond(rows, map(without_votes, seen), lambda row: without_votes(mark(row.values)))


def find_late_edits(sitting: Sitting, id: str, copies: list[Copy], sent: Submission) -> None:
    """Each late edit is added to the strays in one week only, and is then remembered as told."""
    if not (before := sitting.submitted(id)):
        return
    for week, seen in sorted(before.seen.items()):
        told, latest = list(before.told.get(week, ())), week == sitting.week - 1
        for copy in copies:
            try:
                orders, scenes = weekly_rows(copy.contents, week, sitting.voters(week, id))
            except BookError:
                continue
            rows, issued = orders + with_a_choice(scenes), beyond(copy.stamp.issue(week).carried, seen, str)
            edited = beyond(rows, seen + issued + told, lambda row: mark(row.values))
            new = late_lines(rows, seen) if edited else []
            for row in edited:
                told.append(mark(row.values))
                if row in new or copy.home or not (latest and _votes_were_counted(row, before)):
                    why: Why = "skipped" if before.skipped and latest else "late" if row in new else "late vote"
                    sent.strays.append(Stray(week, why, describe(row.values)))
            if latest and not new and _shows_what_ran(copy, before, week):
                held = [without_votes(mark(row.values)) for row in orders]
                gone = beyond(before.lines, held, lambda line: without_votes(line.mark))
                sent.strays += [
                    Stray(week, "removed", describe(line.cells)) for line in gone if line.verdict == "ready"
                ]
        if week > sitting.oldest_week:
            sent.seen[week], sent.told[week] = seen, sorted(told)


def _votes_were_counted(row: Row, before: Submission) -> bool:
    """A reply that is sent again has only some of the votes that its line ran with."""
    voters = [header for header in row.values if is_vote(header)]
    same = (line for line in before.lines if key(line.cells) == key(row.values))
    return any(key(line.votes, voters) == key(row.values, voters) for line in same)


def _shows_what_ran(copy: Copy, before: Submission, week: int) -> bool:
    """Only a workbook that was written back is sure to have held every line that ran."""
    written_back = copy.home and week + 1 in copy.stamp.weeks and not before.skipped
    return written_back and copy.contents.tab(orders_tab(week)) is not None

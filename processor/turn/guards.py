"""What must hold before a week is played."""

from collections import Counter
from collections.abc import Collection as Among

from processor.forms.typed import describe, plain, plain_votes
from processor.intake.gm import GM_MISTAKES
from processor.orderbook.verdicts import Verdict
from processor.problems import Refusal
from processor.reports.record import Record, Submission
from processor.turn.collect import Collection


def must_be_playable(collection: Collection, skipped: Among[str]) -> None:
    stuck = [
        (id, each) for id in collection.judged for each in collection.stoppers(id) if each.question or id not in skipped
    ]
    problems = [trouble.problem for _, trouble in stuck]
    if problems := problems + collection.intake.unknown + collection.unposted():
        advice = GM_MISTAKES
        if any(trouble.delegate for _, trouble in stuck):
            advice += f" To tell the senders, run: {collection.week.folder.command('check')} --notify."
        if skips := dict.fromkeys(
            f'--skip "{collection.week.names[id]}"' for id, trouble in stuck if not trouble.question
        ):
            advice += f" To go on without what cannot be read, add: {' '.join(skips)}"
        raise Refusal(advice, problems)


def changes_since(undone: Record, collection: Collection) -> list[str]:
    """How the players' lines differ from those of the run that was undone."""
    changes = []
    for id, judged in collection.judged.items():
        before, name = undone.submissions.get(id, Submission()), collection.week.names[id]
        texts = {_says(line): _described(line) for each in (before, judged) for line in each.lines + each.coins}
        was, now = Counter(map(_says, before.lines + before.coins)), Counter(map(_says, judged.lines + judged.coins))
        changes += [f"{name} no longer has: {texts[says]}" for says in (was - now).elements()]
        changes += [f"{name} now has: {texts[says]}" for says in (now - was).elements()]
        if was == now and list(map(_says, before.lines)) != list(map(_says, judged.lines)):
            changes.append(f"{name} has put its lines in another order.")
    return changes


def _says(line: Verdict) -> frozenset[tuple[str, str]]:
    cells = {(header, plain(header, text)) for header, text in line.cells.items() if plain(header, text)}
    return plain_votes(line.votes) | cells


def _described(line: Verdict) -> str:
    votes = ", ".join(f"{voter} {vote}" for voter, vote in line.votes.items())
    return describe(line.cells) + (" (repeats)" if line.repeat else "") + (f" ({votes})" if votes else "")

"""What must hold before a week is played."""

from collections import Counter
from collections.abc import Collection as Among

from msgspec.structs import replace

from processor.forms.typed import describe, plain, plain_votes
from processor.intake.gm import GM_MISTAKES, GmSide
from processor.orderbook.verdicts import Verdict
from processor.problems import Problem, Refusal
from processor.reports.record import Record, Submission
from processor.rules.names import fold
from processor.turn.collect import Collection


def must_be_playable(collection: Collection, skipped: Among[str], dropped: Among[str] = ()) -> None:
    week, problems, skippable, has_untold = collection.week, [], [], False
    for id in collection.judged:
        troubles = [each for each in collection.intake.troubles[id] if not (week.unattended and each.is_the_players)]
        untold = [] if week.unattended or id in skipped else collection.untold(id)
        unread = [each.problem for each in troubles if not each.question and id not in skipped] + untold
        problems += [each.problem for each in troubles if each.question] + unread
        skippable += [f'--skip "{week.names[id]}"'] if unread else []
        has_untold |= bool(untold)
    problems += collection.intake.unknown + collection.unposted() + dropped_tracks(collection.gm, dropped)
    if problems:
        advice = GM_MISTAKES
        if has_untold:
            advice += f" To tell the senders, run: {week.folder.command('check')} --notify."
        if skippable:
            advice += f" To go on without what cannot be read, add: {' '.join(skippable)}"
        raise Refusal(advice, problems)


def dropped_tracks(gm: GmSide, meant: Among[str] = ()) -> list[Problem]:
    week, catalogue = gm.week, gm.week.roster.cast.catalogue
    before = week.last.roster.cast.catalogue.track_names if week.last else ()
    gone = [name for name in before if catalogue.present_name(name) not in catalogue.track_names]
    scored = [name for name in gone if any(each.track(name) for each in week.state.factions.values())]
    lost, run = [name for name in scored if fold(name) not in map(fold, meant)], week.folder.command("run")
    problems = [week.wording.problem("dropped_track", name, run, file=gm.label, about=name) for name in lost]
    return [replace(problem, tab="Stats") for problem in problems]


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

"""Taking in all that has arrived: the home workbooks, then the files beside them or in the inbox, then mail."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import PurePath

from msgspec.structs import replace

from processor import files
from processor.campaign.migrations import UNFINISHED
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms.grid.contents import fingerprint
from processor.forms.homes import GOOGLE
from processor.intake.answering import Answering
from processor.intake.arrivals import Arrival, in_file, read_homes, read_loose
from processor.intake.half_typed import still_typing
from processor.intake.identify import identify
from processor.intake.loose_files import loose_files
from processor.intake.reading import CannotRead, Reading
from processor.intake.taken import Intake, Trouble, Unchanged
from processor.intake.workbooks import Claim, keep, take_workbooks
from processor.orderbook.copies import Answer
from processor.problems import MISSING_TAB, Problem, Refusal


def take_everything_in(
    store: Store,
    week: OpenWeek,
    teams: Teams,
    answers: Mapping[str, Answer],
    reissue: bool,
    unchanged: Mapping[str, Unchanged],
    patient: bool,
) -> Intake:
    """Inside a transaction.

    With `reissue`, a missing workbook or tab is about to be made, and is no trouble. With `patient`, a Sheet that
    someone seems to be typing in is left for later.
    """
    intake, loose, kept_at = Intake(unchanged), loose_files(week), store.homes()
    mails = [place for place in loose if PurePath(place).suffix.lower() == ".eml"]
    intake.places |= {id: dict(home.places) for id, home in unchanged.items()}
    homes = read_homes(week, kept_at, but={*loose, *(week.roster.homes[id] for id in unchanged)})
    with closing(Reading(store, week, teams)) as reading:
        copies = [_read_file(reading, place) for place in loose if place not in mails]
        intake.loose = [arrival for arrivals in copies for arrival in arrivals]
        answers = {_named(week, name, intake.loose): answer for name, answer in answers.items()}
        claims = defaultdict[str, list[Claim]](list)
        at_homes = [claim for home in homes for claim in _at_home(reading, intake, home)]
        returned = [claim for arrivals in copies for claim in _returned(reading, intake, arrivals, answers)]
        intake.typing = still_typing(store, week, teams, at_homes) if patient else set()
        for claim in [each for each in at_homes if each.issued.faction not in intake.typing] + returned:
            claims[claim.issued.faction].append(claim)
        if store.recall(UNFINISHED):
            from processor.intake.format_1 import take_old_workbooks

            take_old_workbooks(reading, intake, claims, mails)
        for id, its in claims.items():
            _take_files(reading, intake, id, its, answers)
        if mails:
            from processor.intake.mails import take_mails

            take_mails(reading, intake, mails)
    accounted_for = {*unchanged, *claims, *intake.typing}
    for id in (charter.id for charter in week.roster.active):
        troubles = intake.troubles[id]
        if reissue:
            troubles[:] = [each for each in troubles if each.arrival.loose or each.problem.kind != MISSING_TAB]
        elif id in kept_at and id not in accounted_for and not intake.home_unreadable(id):
            home = Arrival(week.workbook(id).label, "home", week.roster.homes[id])
            troubles.append(Trouble(home, week.wording.problem("missing_home", file=home.label)))
    return intake


def _read_file(reading: Reading, place: str) -> list[Arrival]:
    folder = reading.week.folder
    path = folder.path(place)
    file = Arrival(place, "inbox" if folder.inbox in path.parents else "beside home", place)
    try:
        content = read_loose(path)
        file.fingerprint = file.file_fingerprint = fingerprint(content)
        arrivals = reading.run(in_file, file, content, reading.signature)
    except CannotRead as error:
        return [replace(file, problem=replace(error.problem, file=place))]
    except OSError as error:
        return [replace(file, problem=Problem(f"it cannot be opened: {files.why(error)}.", place))]
    # In a folder of people's own, a file may only happen to be named like a copy of the workbook.
    is_ours = file.where == "inbox" or path.parent == folder.orders
    return [each for each in arrivals if is_ours or each.problem or each.stamp.token]


def _named(week: OpenWeek, name: str, arrivals: list[Arrival]) -> str:
    """The label of the file that the GM means, whether they gave its name, its label or its path."""
    typed = name.replace("\\", "/")
    for arrival in arrivals:
        if f"/{typed}".endswith(f"/{arrival.label}") or PurePath(arrival.label).name == typed:
            return arrival.label
    raise Refusal(f'There is no file "{name}" waiting in {week.folder.inbox}.')


def _at_home(reading: Reading, intake: Intake, home: Arrival) -> list[Claim]:
    id, week, issued = home.faction or "", reading.week, reading.sign(home.stamp.token)
    delegate = reading.teams[issued.faction].delegates[issued.delegate] if issued and issued.delegate else None
    intake.warnings += [Problem(text, home.label) for text in home.warnings]
    if home.where == "home":
        intake.homes[id], intake.issued[id] = home, issued
    if issued and issued.faction == id and not (delegate and delegate.left):
        return [Claim(home, issued, delegate)]
    if home.where == "former home":
        if home.problem:
            problem = week.wording.problem("former_home", week.names[id], home.problem.text, file=home.label)
            intake.warnings.append(problem)
    elif home.problem:
        intake.troubles[id].append(Trouble(home, home.problem))
    elif not (home.contents and home.contents.blank):  # a blank is waiting to be made into a workbook
        whose = issued and (delegate.name if delegate and issued.faction == id else week.names[issued.faction])
        why = reading.why_unknown(home).text
        problem = week.wording.problem(
            "wrong_home", week.names[id], whose, why, home.place.startswith(GOOGLE), file=home.label
        )
        intake.troubles[id].append(Trouble(home, problem))
    return []


def _returned(
    reading: Reading, intake: Intake, arrivals: list[Arrival], vouched_for: Mapping[str, Answer]
) -> list[Claim]:
    """One file, or all that a zip holds."""
    claims, sources = [], [reading.by_stamp(arrival, None) for arrival in arrivals]
    for arrival, source in zip(arrivals, sources, strict=True):
        source.is_vouched_for = arrival.label in vouched_for
        who = identify(source)
        if source.sign and who.role != "nobody":
            claims.append(Claim(arrival, source.sign, who.delegates[0] if who.delegates else None))
        elif source.sign:
            intake.warnings.append(reading.refusal(source, who, arrival))
            if who.rule != "inactive":  # that one waits, in case its faction comes back
                intake.ignored.add(arrival.label)
        elif not arrival.contents and any(each.sign for each in sources):
            intake.warnings.append(reading.why_unknown(arrival))
            intake.ignored.add(arrival.label)
        else:
            problem = reading.why_unknown(arrival)
            cure = "Then take this file out." if arrival.problem else "Take it out."
            intake.unknown.append(replace(problem, text=f"{problem.text} {cure}"))
    return claims


def _take_files(reading: Reading, intake: Intake, id: str, claims: list[Claim], answers: Mapping[str, Answer]) -> None:
    team = reading.teams[id]
    for claim in claims:
        if claim.delegate:
            reading.note_workbook_from([claim.delegate])
        elif claim.arrival.where == "inbox" and len(team.present) == 1:  # who else could have returned it?
            reading.note_workbook_from(team.present)
    for trouble in keep(reading.store, team, take_workbooks(reading.week, team, claims, answers), intake):
        if trouble.delegate and not trouble.question:
            answering = Answering(reading, trouble.arrival, trouble.arrival.fingerprint)
            answering.cannot_read(trouble.delegate, trouble.arrival, trouble.problem)
            answering.record()
            intake.settled.add(trouble.arrival.label)
        else:
            intake.troubles[id].append(trouble)

"""Taking in everything that has arrived, and archiving it as it came."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from processor import files
from processor.campaign.folder import Folder
from processor.campaign.migrations import UNFINISHED
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.channels.xlsx.book import as_file
from processor.forms.typed import Place
from processor.intake.arrivals import Arrival, find_arrivals, fingerprint, read_loose
from processor.intake.lateness import cutoffs, is_late, too_late
from processor.intake.senders import Claim, Reply, Senders, Trouble
from processor.intake.workbooks import take_workbooks
from processor.orderbook.copies import Answer
from processor.problems import Problem, Refusal

_TO_CLEAR = "files to clear away"
_MISSING = "it is missing. Put it back, put a returned copy in inbox, or issue a fresh one with: bourse start"


class Unchanged(NamedTuple):
    """A home workbook that is just as it was when it was last taken in, and so is not read."""

    fingerprint: str
    places: dict[int, Place]


@dataclass
class Intake:
    arrivals: list[Arrival]
    homes: dict[str, Arrival]  # of the factions whose home workbook is there
    troubles: dict[str, list[Trouble]]
    unknown: list[Problem]
    ignored: list[Arrival]
    warnings: list[Problem]
    sources: dict[str, Arrival] = field(default_factory=dict)  # by where each is to be archived
    settled: list[Arrival] = field(default_factory=list)
    places: dict[str, dict[int, Place]] = field(default_factory=dict)

    stale: list[Problem] = field(default_factory=list)  # home workbooks that lack the open week
    late: dict[str, list[str]] = field(default_factory=dict)  # what to say of each faction's mail that was late
    unchanged: Mapping[str, Unchanged] = field(default_factory=dict)

    def home_fingerprint(self, id: str) -> str:
        home = self.homes.get(id) or self.unchanged.get(id)
        return home.fingerprint if home else ""

    def home_unreadable(self, id: str) -> bool:
        return any(trouble.arrival.where == "home" for trouble in self.troubles.get(id, ()))


def take_everything_in(
    store: Store, week: OpenWeek, answers: Mapping[str, Answer], reissue: bool, unchanged: Mapping[str, Unchanged]
) -> Intake:
    """Inside a transaction. With `reissue`, a missing workbook or tab is about to be made, and is no trouble."""
    kept_at = store.homes()
    arrivals = find_arrivals(week, kept_at, store.own_tokens(), but=unchanged)
    answers = {_named(week, name, arrivals): answer for name, answer in answers.items()}
    found = Senders(store, week, set(answers)).sort(arrivals)
    homes = {each.faction: each for each in arrivals if each.faction and each.where == "home"}
    intake = Intake(
        arrivals, homes, found.troubles, found.unknown, found.ignored, found.warnings, settled=found.settled
    )
    intake.unchanged = unchanged
    intake.places = {id: dict(home.places) for id, home in unchanged.items()}
    if store.recall(UNFINISHED):
        from processor.intake.format_1 import take_old_workbooks

        take_old_workbooks(store, week, found.claims, intake.sources)
    for id in (charter.id for charter in week.roster.active):
        claims = found.claims.get(id, [])
        _take_in_time(store, week, id, [*claims, *found.replies.get(id, [])], answers, intake)
        troubles = intake.troubles.setdefault(id, [])
        if reissue:
            troubles[:] = [
                each for each in troubles if each.arrival.loose or not each.problem.text.startswith("the tab")
            ]
        elif id in kept_at and id not in unchanged and not claims and not intake.home_unreadable(id):
            label = week.workbook(id).label
            troubles.append(Trouble(Arrival(label, "home", week.roster.homes[id]), Problem(_MISSING, label)))
    return intake


def _named(week: OpenWeek, name: str, arrivals: list[Arrival]) -> str:
    """The label of the file that the GM means, whether they gave its name, its label or its path."""
    typed = name.replace("\\", "/")
    for arrival in arrivals:
        if arrival.loose and (f"/{typed}".endswith(f"/{arrival.label}") or PurePath(arrival.label).name == typed):
            return arrival.label
    raise Refusal(f'There is no file "{name}" waiting in {week.folder.inbox}.')


def _take_in_time(
    store: Store, week: OpenWeek, id: str, sent: list[Claim | Reply], answers: Mapping[str, Answer], intake: Intake
) -> None:
    """Mail that is late stays in the inbox, so that it counts after all if the GM moves the deadline."""
    for cutoff in cutoffs(week, id):
        in_time = [each for each in sent if not is_late(each.arrival, cutoff)]
        sent = [each for each in sent if is_late(each.arrival, cutoff)]
        _take_workbooks(store, week, id, [each for each in in_time if isinstance(each, Claim)], answers, intake)
        if replies := [each for each in in_time if isinstance(each, Reply)]:
            from processor.intake.replies import take_replies

            take_replies(store, week, replies)
            intake.settled += [reply.arrival for reply in replies]
    intake.late[id] = list(dict.fromkeys(too_late(week, each.arrival, each.delegate) for each in sent))


def _take_workbooks(
    store: Store, week: OpenWeek, id: str, claims: list[Claim], answers: Mapping[str, Answer], intake: Intake
) -> None:
    taken = take_workbooks(week, id, claims, answers)
    for number, log in taken.logs.items():
        book = week.books[id][number]
        for update in log[len(book.log) :]:
            store.add_update(number, id, book, update)
    store.keep_delegates(taken.delegates.values())
    week.delegates[id] |= taken.delegates
    intake.sources |= taken.sources
    intake.settled += taken.settled
    intake.stale += taken.stale
    intake.places.setdefault(id, {}).update(taken.places)
    intake.troubles.setdefault(id, []).extend(taken.troubles)


def archive(store: Store, week: OpenWeek, intake: Intake, also: Iterable[Arrival] = ()) -> None:
    """Before the transaction ends, so that nothing is recorded without its source.

    `also` has things that gave no orders and are to be set aside.
    """
    folder = week.folder
    for path, arrival in intake.sources.items():
        if arrival.contents and not (folder.root / path).exists():
            files.save(folder.root / path, as_file(arrival.contents))
    done = {id(each) for each in (*intake.settled, *also)}
    wanted = {each.place for each in intake.arrivals if id(each) not in done}
    to_clear = {
        each.place: each.file_fingerprint for each in intake.arrivals if each.loose and each.place not in wanted
    }
    archived = {each.fingerprint for each in intake.sources.values() if each.contents and each.contents.file}
    for place, name in to_clear.items():
        if name and name not in archived:
            files.save(folder.returned(week.number, name + _suffix(place)), read_loose(folder.path(place)))
    store.remember_as(_TO_CLEAR, to_clear)


def _suffix(place: str) -> str:
    suffix = PurePath(place).suffix.lower()
    return suffix if suffix[1:].isalnum() and len(suffix) < 10 else ""


def clear_away(folder: Folder, store: Store) -> None:
    """Remove the files that have been archived. One that has changed since it was read stays, to be read again."""
    for place, as_read in (store.recall_as(dict[str, str], _TO_CLEAR) or {}).items():
        path = folder.path(place)
        if path.is_file() and fingerprint(read_loose(path)) == as_read:
            path.unlink()
    store.remember(_TO_CLEAR, "")

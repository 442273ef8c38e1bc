"""Reading everything for the open week. `check` and `run` both come through here, so they cannot disagree."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from processor.campaign.folder import Folder
from processor.campaign.records import Submission
from processor.campaign.settings import Settings, load_settings
from processor.campaign.store import Store
from processor.problems import Problem, Refusal, did_you_mean
from processor.reports.wording import Wording
from processor.rules.inputs import Inputs
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold
from processor.sheets.book import BookError, edit
from processor.sheets.contents import Contents, digest
from processor.sheets.gm_roster import RosterReader
from processor.sheets.gm_week import Framing, read_framing
from processor.turn.copies import Found, find_copies
from processor.turn.gm_book import MISSING, first_plan
from processor.turn.late import explain, find_late_edits
from processor.turn.sitting import Sitting, book_at, gm_home
from processor.turn.submissions import Reading, read_submission

GM_MISTAKES = "Nothing was changed. Mend these, and try again."


def settings_of(folder: Folder, overrides: tuple[str, ...] = ()) -> Settings:
    settings, problems = load_settings(folder.root, overrides)
    if problems:
        raise Refusal(GM_MISTAKES, problems)
    return settings


def posting(brief: Brief) -> str:
    return f"posted {digest([brief.terms])}"


@dataclass
class Frame:
    """The GM's side of the week."""

    sitting: Sitting
    framing: Framing
    contents: Contents
    label: str
    warnings: list[Problem]


def read_frame(folder: Folder, store: Store, may_write: bool = True) -> Frame:
    """Every mistake in the settings, the templates and the GM's workbook is listed at once."""
    settings, problems = load_settings(folder.root)
    if any("gm_sheet" in problem.text for problem in problems):
        raise Refusal(GM_MISTAKES, problems)
    problems += Wording(folder.templates).check()
    book, last = book_at(folder, settings, gm_home(settings), "the GM"), store.record(store.last_week())
    try:
        contents = book.read()
        if contents is None:
            raise BookError(MISSING)
        if book.link and may_write and contents.blank:
            local = book_at(folder, settings, "gm.xlsx", "the GM").read()
            edit(book, lambda blank: first_plan(blank, settings.rules, local))
            contents = book.read() or contents
    except BookError as error:
        raise Refusal(GM_MISTAKES, [*problems, error.problem(book.label)]) from None
    reader = RosterReader(settings.rules, store.members(), store.last_week() + 1, folder.root, gm_home(settings))
    bribed = [secret.champion for secret in last.state.secrets] if last else []
    framing = read_framing(contents, reader, bribed, store.played_marks())
    problems += _in(book.label, framing if isinstance(framing, list) else framing.problems)
    if problems or isinstance(framing, list):
        raise Refusal(GM_MISTAKES, problems)
    sitting = Sitting.open(folder, store, settings, last, settings, framing.roster, framing.scenes)
    return Frame(sitting, framing, contents, book.label, _in(book.label, framing.warnings))


def _in(file: str, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, file=file) for problem in problems]


@dataclass
class Collection:
    frame: Frame
    found: Found
    readings: dict[str, Reading]  # of each active faction that was readable or skipped

    @property
    def sitting(self) -> Sitting:
        return self.frame.sitting

    @property
    def faults(self) -> list[Problem]:
        """Why workbooks cannot be read, apart from those of skipped factions."""
        return [each for id, faults in self.found.faults.items() if id not in self.readings for each in faults]

    @property
    def warnings(self) -> list[Problem]:
        warnings = self.frame.warnings + self.found.warnings
        for id, reading in self.readings.items():
            warnings += reading.warnings
            if sorted(map(fold, self.sitting.voters_now(id))) != sorted(
                map(fold, self.sitting.voters(self.sitting.week, id))
            ):
                text = (
                    "Its voters have changed. A week keeps those that it opened with, so the change starts next week."
                )
                warnings.append(Problem(text, self.sitting.names[id]))
            warnings += _strays(self.sitting, id, reading.submission)
        return warnings

    def inputs(self) -> Inputs:
        framing, readings = self.frame.framing, self.readings.values()
        orders = [order for reading in readings for order in reading.orders]
        picks = [pick for reading in readings for pick in reading.picks]
        return Inputs(framing.roster.cast, orders, framing.entries, framing.scenes, picks, framing.rolls)

    def unposted(self, store: Store) -> list[Problem]:
        """Scenes whose players have not been shown them, on the terms that they now have."""
        notes, briefs = store.notes(self.sitting.week), self.sitting.outlook.briefs
        titles = {each.terms.title for id in briefs for each in briefs[id] if (id, posting(each)) not in notes}
        text = (
            "{} has not been posted to its players, or was changed since. Run bourse check --notify and give them "
            "time to choose, or move it to a later week."
        )
        cells = self.frame.framing.scene_cells
        return [
            replace(cells[title], text=text.format(title), file=self.frame.label) for title in cells if title in titles
        ]


def collect(
    frame: Frame, store: Store, skip: Iterable[str] = (), fetch: bool = False, reissue: bool = False
) -> Collection:
    """With `reissue`, a missing workbook or tab is no fault, because a fresh one is about to be made."""
    sitting = frame.sitting
    if sitting.over:
        ended = f"The game is over: last_week is {sitting.masthead.last_week}, and week {sitting.week - 1} is played."
        raise Refusal(f"{ended} To play on, raise last_week in campaign.toml.", _late_after_the_finale(sitting, store))
    skipped = {_skipped(sitting, name) for name in skip}
    if fetch and sitting.settings.mail.imap_host:
        from processor.turn import post_office

        post_office.fetch(sitting, store)
    found = find_copies(sitting, store.homes(), max(store.highest_week(), sitting.week), reissue)
    seated, readings = store.seats(sitting.week, sitting.week)[sitting.week], {}
    for id in (charter.id for charter in sitting.roster.active):
        try:
            if id in skipped or not found.faults.get(id):
                readings[id] = read_submission(sitting, id, found.copies[id], id in skipped)
                if id not in seated:  # it has not been issued this week's tab yet, so no copy is stale for lacking it
                    readings[id].warnings.clear()
        except Refusal as refusal:
            found.faults[id] += refusal.problems
    return Collection(frame, found, readings)


def _late_after_the_finale(sitting: Sitting, store: Store) -> list[Problem]:
    problems = []
    for id, copies in find_copies(sitting, store.homes(), sitting.week, reissue=True).copies.items():
        find_late_edits(sitting, id, copies, sent := Submission())
        problems += _strays(sitting, id, sent)
    return problems


def _strays(sitting: Sitting, id: str, sent: Submission) -> list[Problem]:
    return [Problem(explain(sitting, each), sitting.names[id]) for each in sent.strays]


def _skipped(sitting: Sitting, name: str) -> str:
    slugs = {member.slug: member.id for member in sitting.roster.members.values()}
    if id := sitting.directory.factions.find(name) or slugs.get(name):
        return id
    raise Refusal(f'--skip: "{name}" is not a faction.{did_you_mean(name, sitting.names.values())}')

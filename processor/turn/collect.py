"""Gathering the open week. `check` and `run` both come through here, so they cannot disagree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

from msgspec.structs import replace

from processor.campaign.folder import Folder
from processor.campaign.open_week import DRIVE_FOLDER, OpenWeek
from processor.campaign.records import Key, Kind, SetAside
from processor.campaign.scenes import not_posted
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms.grid.book import BookError
from processor.intake.gm import GmSide, read_gm_side
from processor.intake.intake import take_everything_in
from processor.intake.opening import open_books
from processor.intake.people import follow_people
from processor.intake.taken import Intake, Trouble, clear_away
from processor.orderbook.bidding import OpenBid
from processor.orderbook.changes import IN_WORDS
from processor.orderbook.copies import Answer
from processor.orderbook.history import LateEdit, has_written, late_edits, remarks, words_for_the_gm
from processor.orderbook.verdicts import Judged
from processor.outbox.format_2 import was_told_of
from processor.outbox.jobs import Home
from processor.outbox.paths import put_undone_files_away
from processor.outbox.wanted import Spoken
from processor.outbox.workbooks.gm_workbook import fill_blank_sheet
from processor.problems import OUTAGE, Problem, Refusal
from processor.reports.rulings import Waiting
from processor.reports.wording import PROBLEMS
from processor.rules.inputs import Inputs
from processor.rules.names import fold
from processor.turn.absences import absences, follow_leavers
from processor.turn.at_once import follow_entries
from processor.turn.quiet_homes import QuietHomes
from processor.turn.rulings import waiting_now


@dataclass
class Collection:
    gm: GmSide
    teams: Teams
    intake: Intake
    set_aside: list[SetAside]
    spoken: Spoken
    bids: list[OpenBid]

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    @cached_property
    def judged(self) -> dict[str, Judged]:
        """The order book of each active faction."""
        ids = () if self.week.over else (charter.id for charter in self.week.roster.active)
        return {id: self.week.judge(self.teams[id], dict(self.intake.places[id].items())) for id in ids}

    def homes(self) -> dict[str, Home]:
        """As they were read, so that they need not be read again to be written. The GM's is under a blank."""
        intake, homes = self.intake, gms_home(self.gm)
        for id in self.judged:
            as_read = intake.homes[id].contents if id in intake.homes else None
            homes[id] = Home(as_read, intake.issued.get(id), intake.home_fingerprint(id))
        return homes

    def inputs(self) -> Inputs:
        decided, judged = self.gm.decided, self.judged.values()
        orders = [order for each in judged for order in each.orders]
        picks = [pick for each in judged for pick in each.picks]
        is_finale = self.week.masthead.ends_with(self.week.number)
        return Inputs(decided.roster.cast, orders, decided.entries, decided.scenes, picks, decided.rolls, is_finale)

    def waiting(self, store: Store) -> Waiting:
        return waiting_now(store, self.gm, self.teams, self.judged, self.spoken)

    def stoppers(self, id: str) -> list[Problem]:
        """What cannot be read, and so stops a run by hand."""
        return [trouble.problem for trouble in self.intake.troubles[id]] + self.untold(id)

    def untold(self, id: str) -> list[Problem]:
        """What was set aside, while its sender may still think that their orders have arrived."""
        return [each.problem for each in self.set_aside if each.faction == id and not self._is_known_to_sender(each)]

    def _is_known_to_sender(self, aside: SetAside) -> bool:
        """They have been told, or have left, or have sent a workbook with it or orders after it."""
        team, number = self.teams[aside.faction], self.week.number
        receipt = team.told.get(Key(Kind.RECEIPT, number, team.id, aside.delegate, str(aside.update)))
        log = team.books[number].log
        sent = log[aside.update].written or inf
        theirs = [(each, each.written or 0) for each in log if each.delegate == aside.delegate]
        tried_again = any(
            at >= sent if each.channel == "workbook" else at > sent and has_written([each]) for each, at in theirs
        )
        return bool(receipt and not receipt.is_unsent) or tried_again or team.delegates[aside.delegate].left

    def late_edits(self, id: str) -> list[LateEdit]:
        """A faction's edits to closed weeks that no report has told of yet."""
        edits, played = list[LateEdit](), self.week.submitted(id)
        for number, book in self.teams[id].books.items():
            if played and number in played.reported:
                skipped = played.skipped and number == self.week.number - 1
                edits += late_edits(number, book.log, played.reported[number], skipped)
        return edits

    def remarks(self, id: str) -> list[str]:
        """Why things that a faction sent had no effect."""
        book = self.teams[id].books.get(self.week.number)
        lines = self.judged[id].lines if id in self.judged else []
        return remarks(book.log, {line.number for line in lines if line.verdict == "ready"}) if book else []

    def words(self, id: str) -> list[str]:
        """What a faction's delegates wrote that gave no order."""
        names = {each.id: each.name for each in self.teams[id].delegates.values()}
        return words_for_the_gm(self.teams[id].books[self.week.number].log, names)

    def as_told(self, trouble: Trouble) -> str:
        """For the faction."""
        if trouble.question:
            return self.week.wording.say("copies_disagree", template=PROBLEMS)
        return self.week.wording.say("cannot_read", "", "", str(replace(trouble.problem, file="")), template=PROBLEMS)

    def to_tell(self, id: str) -> list[Problem]:
        """A faction's problems, apart from those with its lines and those that a receipt tells of."""
        problems = [
            Problem(self.as_told(each), kind="trouble", about=f"{each.arrival.fingerprint} {each.problem.kind}")
            for each in self.intake.troubles[id]
            if each.problem.kind != OUTAGE
        ]
        for at, update in enumerate(self.teams[id].books[self.week.number].log):
            if update.channel not in (*IN_WORDS, "bourse"):
                for n, text in enumerate(remarks([update])):
                    problems.append(Problem(text, kind="remark", about=f"{at} {n}"))
        return problems + self._too_late(id)

    def _too_late(self, id: str) -> list[Problem]:
        edits = []
        for edit in self.late_edits(id):
            text = f"{edit.text}. {self.week.wording.say('stray', edit)}"
            edits.append(Problem(text, kind=edit.why, about=f"{edit.week} {edit.text}"))
        return edits + list(dict.fromkeys(self.intake.late[id]))

    @property
    def about_what_came(self) -> list[Problem]:
        return self.intake.warnings + [each.as_told for each in self.set_aside]

    @cached_property
    def absences(self) -> list[Problem]:
        return list(absences(self.week, self.teams))

    @property
    def warnings(self) -> list[Problem]:
        week, warnings = self.week, self.gm.warnings + self.intake.warnings + self.intake.stale + self.absences
        untold = [problem for id in self.judged for problem in self.untold(id)]
        warnings += [each.as_told for each in self.set_aside if each.problem not in untold]
        for id in (charter.id for charter in week.roster.active):
            if id in self.judged and self._has_a_new_voter(id):
                warnings.append(week.wording.problem("new_voter", file=week.names[id]))
            texts = self.remarks(id) + [each.text for each in self._too_late(id)]
            warnings += [Problem(text, week.names[id]) for text in texts]
        return warnings

    def _has_a_new_voter(self, id: str) -> bool:
        as_opened = self.teams[id].books[self.week.number].voters
        return not {*map(fold, self.week.voters_now(id))} <= {*map(fold, as_opened)}

    def unposted(self) -> list[Problem]:
        """Scenes whose players have not been shown them, on the terms that they now have."""
        titles, wording = not_posted(self.week, self.teams), self.week.wording
        return [self.gm.about_scene(title, "Scene", wording.problem("unposted", title)) for title in titles]


def gms_home(gm: GmSide) -> dict[str, Home]:
    return {"": Home(gm.contents, is_left_alone=gm.contents is None, wants_only_edits=gm.lacks_edits)}


def prepare(folder: Folder, store: Store, may_write: bool = True, earlier: GmSide | None = None) -> GmSide:
    """Every command on the open week starts here. An `earlier` reading saves opening the GM's workbook again."""
    if may_write:
        put_undone_files_away(folder, store)
        clear_away(folder, store)
    gm = read_gm_side(folder, store, fill_blank_sheet if may_write else None, earlier)
    looks_in_drive = may_write and gm.week.settings.google.folder and not gm.week.is_signing_up
    return _after_looking_in_drive(store, gm) if looks_in_drive else gm


def _after_looking_in_drive(store: Store, gm: GmSide) -> GmSide:
    """Before the campaign starts, whatever is amiss there is a mistake. After that it holds up nobody."""
    from processor.intake.drive_folder import DriveFolder

    has_started = bool(store.format)
    try:
        found = DriveFolder(store, gm.week)
        too_few = None if gm.mistakes else found.give_out(may_make=has_started)
    except BookError as error:
        amiss = [error.problem(DRIVE_FOLDER)]
        gm.change_week(drive_problem=amiss[0])
    else:
        amiss = found.warnings + ([too_few] if too_few else [])
        if has_started and list(found.sheets) != list(store.folder_sheets()):
            store.keep_folder_sheets(found.sheets)
            gm = read_gm_side(gm.week.folder, store, fill_blank_sheet)
        gm.change_week(in_drive=found.listed)
    (gm.warnings if has_started else gm.mistakes).extend(amiss)
    return gm


def teams_now(store: Store, gm: GmSide) -> Teams:
    """As the People tab has them. Nobody is enrolled while people sign up, so every row can still be changed."""
    if gm.week.is_signing_up:
        store.keep_setup(gm.week.setup)
        return {}
    with store.transaction():
        for invitee in gm.week.invitees.values():
            if invitee.id in gm.week.factions_by_address and not invitee.is_used:
                invitee.is_used = True
                store.keep_invitee(invitee)
        teams, left = follow_people(store, gm.week)
    gm.warnings += left
    return teams


def fetch_mail(store: Store, gm: GmSide) -> None:
    if gm.week.settings.mail.imap_host:
        from processor.intake import mailbox

        mailbox.fetch(store, gm.week, teams_now(store, gm))


def collect(
    gm: GmSide, store: Store, answers: Mapping[str, Answer], reissue: bool = False, quiet: QuietHomes | None = None
) -> Collection:
    """Inside a transaction, so that a command which then refuses has taken nothing in."""
    must_be_open(gm.week)
    week, teams = gm.week, teams_now(store, gm)
    open_books(store, week, teams)
    unchanged = quiet.unchanged(teams) if quiet else {}
    patient = bool(quiet and week.unattended)  # a run takes whatever is there
    intake = take_everything_in(store, week, teams, answers, reissue or week.over, unchanged, patient)
    follow_leavers(store, gm, teams)
    play_if_wanted(store, week, teams)
    bids = store.bids(week.number) if week.rules.open_bidding else []
    set_aside = [replace(each, faction="") if was_told_of(store, each) else each for each in store.set_aside()]
    collection = Collection(gm, teams, intake, set_aside, follow_entries(store, gm), bids)
    if week.over:
        ended = f"The game is over: last_week is {week.masthead.last_week}, and week {week.number - 1} is played."
        raise Refusal(f"{ended} To play on, raise last_week in campaign.toml.", collection.warnings)
    return collection


def must_be_open(week: OpenWeek) -> None:
    if week.is_signing_up:
        start = week.folder.command("start")
        raise Refusal(f"Week {week.number} waits for those whom you have invited. To open it without them: {start}")


def play_if_wanted(store: Store, week: OpenWeek, teams: Teams) -> None:
    logs = (team.books[week.number].log for team in teams.values() if week.number in team.books)
    if week.roster.played_by or any(update.channel == "played" for log in logs for update in log):
        from processor.turn.played_by import play_for_factions  # most games need none of the simulator

        play_for_factions(store, week, teams)


def as_answers(corrections: Iterable[str], as_well: Iterable[str]) -> dict[str, Answer]:
    answers: dict[str, Answer] = dict.fromkeys(corrections, "correction")
    for name in as_well:
        answers[name] = "as well"
    return answers

"""Gathering the open week. `check` and `run` both come through here, so they cannot disagree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from msgspec.structs import replace

from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek, scene_note
from processor.campaign.store import Store
from processor.forms.grid.contents import Contents
from processor.intake.gm import GmSide, read_gm_side
from processor.intake.intake import Intake, clear_away, take_everything_in
from processor.intake.opening import open_books
from processor.intake.people import follow_people
from processor.intake.senders import Trouble
from processor.orderbook.changes import Update
from processor.orderbook.copies import Answer
from processor.orderbook.history import LateEdit, has_written, late_edits, remarks, words_for_the_gm
from processor.orderbook.verdicts import Judged
from processor.outbox.notices import trouble_note
from processor.outbox.workbooks.gm_workbook import fill_blank_sheet
from processor.problems import Problem, Refusal
from processor.rules.inputs import Entry, Inputs
from processor.rules.merchants.briefs import Brief
from processor.rules.names import GM, fold
from processor.turn.at_once import unspoken
from processor.turn.claims import claims_to_grant
from processor.turn.quiet_homes import QuietHomes


@dataclass
class Collection:
    gm: GmSide
    intake: Intake
    told: set[tuple[str, str]] = field(default_factory=set)  # the week's notes, by faction
    unsent: set[str] = field(default_factory=set)  # the addresses for which mail is still waiting
    unspoken: dict[str, Entry] = field(default_factory=dict)  # the GM's entries for now that have yet to go out

    def note_what_was_told(self, store: Store) -> None:
        self.told = store.notes(self.week.number)
        self.unsent = {envelope.address for envelope in store.mail(status="waiting")}

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    @cached_property
    def judged(self) -> dict[str, Judged]:
        """The order book of each active faction."""
        ids = () if self.week.over else (charter.id for charter in self.week.roster.active)
        return {id: self.week.judge(id, dict(self.intake.places.get(id, {}).items())) for id in ids}

    @cached_property
    def as_read(self) -> dict[str, Contents | None]:
        """The home workbooks and the GM's, so that they need not be read again to be written."""
        return {GM: self.gm.contents} | {id: home.contents for id, home in self.intake.homes.items()}

    def inputs(self) -> Inputs:
        decided, judged = self.gm.decided, self.judged.values()
        orders = [order for each in judged for order in each.orders]
        picks = [pick for each in judged for pick in each.picks]
        return Inputs(decided.roster.cast, orders, decided.entries, decided.scenes, picks, decided.rolls)

    def stoppers(self, id: str) -> list[Trouble]:
        """What cannot be read, and so stops a run."""
        return [trouble for trouble in self.intake.troubles.get(id, ()) if self._stops(id, trouble)]

    def _stops(self, id: str, trouble: Trouble) -> bool:
        """One delegate's trouble stops a run only while they may think that orders have arrived which have not."""
        delegate, written = trouble.delegate, trouble.arrival.written
        if (mail := trouble.arrival.mail) and not mail.codes and mail.sender.casefold() not in self._addresses:
            return False  # a stranger's
        if not delegate:
            return True
        told = bool(delegate.email) and (id, trouble_note(trouble)) in self.told and delegate.email not in self.unsent
        log = self.week.books[id][self.week.number].log
        since = any(each.delegate == delegate.id and written and _replaces(each, written) for each in log)
        return trouble.may_hold_orders and not told and not since

    @cached_property
    def _addresses(self) -> set[str]:
        people = self.week.roster.people
        return {self.week.settings.mail.address.casefold(), *(each.email.casefold() for each in people if each.faction)}

    def late_edits(self, id: str) -> list[LateEdit]:
        """A faction's edits to closed weeks that no report has told of yet."""
        week, played = self.week, self.week.submitted(id)
        return [
            edit
            for number, book in week.books[id].items()
            if played and number in played.reported
            for edit in late_edits(
                number, book.log, played.reported[number], played.skipped and number == week.number - 1
            )
        ]

    def remarks(self, id: str) -> list[str]:
        """Why things that a faction sent had no effect."""
        book = self.week.books[id].get(self.week.number)
        return remarks(book.log) if book else []

    def words(self, id: str) -> list[str]:
        """What a faction's delegates wrote that gave no order."""
        names = {each.id: each.name for each in self.week.delegates[id].values()}
        return words_for_the_gm(self.week.books[id][self.week.number].log, names)

    def notes_for(self, id: str) -> list[str]:
        """Its remarks and its late edits, in words."""
        late = [f"{edit.text}. {self.week.wording.say('stray', edit)}" for edit in self.late_edits(id)]
        return self.remarks(id) + late + self.intake.late.get(id, [])

    @property
    def warnings(self) -> list[Problem]:
        week, warnings = self.week, self.gm.warnings + self.intake.warnings + self.intake.stale
        for id in (charter.id for charter in week.roster.active):
            if id in self.judged:
                stoppers = self.stoppers(id)
                warnings += [each.problem for each in self.intake.troubles[id] if each not in stoppers]
                if set(map(fold, week.voters_now(id))) - set(map(fold, week.books[id][week.number].voters)):
                    text = "It has a new voter. A week keeps those that it opened with, so the change starts next week."
                    warnings.append(Problem(text, week.names[id]))
            warnings += [Problem(text, week.names[id]) for text in self.notes_for(id)]
        return warnings + claims_to_grant(self.gm, self.judged)

    def unposted(self) -> list[Problem]:
        """Scenes whose players have not been shown them, on the terms that they now have."""
        titles = {brief.terms.title for brief in unposted_briefs(self.week, self.told)}
        text = (
            "{} has not been posted to its players, or was changed since. Run bourse check --notify and give them "
            "time to choose, or move it to a later week."
        )
        return [self.gm.about_scene(title, "Scene", text.format(title)) for title in sorted(titles)]


def unposted_briefs(week: OpenWeek, told: set[tuple[str, str]]) -> list[Brief]:
    """The scenes that a faction has been shown neither in its workbook nor by mail."""
    return [
        brief
        for id, briefs in week.outlook.briefs.items()
        for brief in briefs
        if told.isdisjoint((id, f"{how}{scene_note(each)}") for each in _or_less_helped(brief) for how in ("", "told "))
    ]


def _or_less_helped(brief: Brief) -> list[Brief]:
    """The brief, and the same without its trait or Flair. Granting those harms nobody, so needs no new posting."""
    terms = brief.terms
    helps = product({terms.trait, False}, {terms.flair, False})
    return [replace(brief, terms=replace(terms, trait=trait, flair=flair)) for trait, flair in helps]


def _replaces(update: Update, written: float) -> bool:
    """Whether it may be taken for a second try at what could not be read."""
    if update.channel == "workbook":
        return (update.written or 0) >= written
    return (update.written or 0) > written and has_written([update])


def prepare(
    folder: Folder, store: Store, fetch: bool = False, may_write: bool = True, despite_rulings: bool = False
) -> GmSide:
    """Read the GM's side, and bring in the mail."""
    gm = read_gm_side(folder, store, fill_blank_sheet if may_write else None, despite_rulings)
    if may_write:
        clear_away(folder, store)
    if fetch:
        fetch_mail(store, gm)
    return gm


def fetch_mail(store: Store, gm: GmSide) -> None:
    if gm.week.settings.mail.imap_host and not gm.week.over:
        from processor.intake import mailbox

        with store.transaction():  # whose mail is wanted goes by the People tab as it is now
            gm.warnings += follow_people(store, gm.week)
        mailbox.fetch(store, gm.week)


def collect(
    gm: GmSide, store: Store, answers: Mapping[str, Answer], reissue: bool = False, quiet: QuietHomes | None = None
) -> Collection:
    """Inside a transaction, so that a command which then refuses has taken nothing in."""
    week = gm.week
    gm.warnings += follow_people(store, week)
    open_books(store, week)
    intake = take_everything_in(store, week, answers, reissue or week.over, quiet.unchanged() if quiet else {})
    collection = Collection(gm, intake, unspoken=unspoken(store, gm.decided.at_once))
    collection.note_what_was_told(store)
    if week.over:
        ended = f"The game is over: last_week is {week.masthead.last_week}, and week {week.number - 1} is played."
        raise Refusal(f"{ended} To play on, raise last_week in campaign.toml.", collection.warnings)
    return collection


def as_answers(corrections: Iterable[str], as_well: Iterable[str]) -> dict[str, Answer]:
    answers: dict[str, Answer] = dict.fromkeys(corrections, "correction")
    for name in as_well:
        answers[name] = "as well"
    return answers

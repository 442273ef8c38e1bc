"""What waits for the GM. Each thing stays until it has its ruling, however many weeks are run meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.forms.cells import Names
from processor.forms.gm_edits import RowEdit, cells_shown, changing
from processor.forms.gm_week import DATED, SKIP, week_cell
from processor.forms.grid.contents import digest, shown
from processor.forms.schema import ENTRIES
from processor.forms.sentences import gms_sentence
from processor.forms.table import Row
from processor.intake.gm import GmSide
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held, Said, Update
from processor.orderbook.verdicts import Judged
from processor.outbox.wanted import Spoken
from processor.problems import shorten
from processor.reports.rulings import Ruling, RulingKind, Waiting, id_of_mistake
from processor.reports.wording import GM_WORDS
from processor.rules.actions import ActionNote, ForRuling
from processor.rules.events import Event
from processor.rules.inputs import Entry
from processor.rules.names import fold
from processor.rules.state import Dispute, State
from processor.turn.joining import waiting_invitees
from processor.turn.proposals import waiting_claims, waiting_drafts

_KINDS = Names("an entry", ENTRIES)
_CARRIED = ("question", "note", "action")  # nothing else shows that these still wait


def waiting_now(store: Store, gm: GmSide, teams: Teams, books: Mapping[str, Judged], spoken: Spoken) -> Waiting:
    """Inside a transaction, since it gives out numbers."""
    week = gm.week
    entries = [*gm.decided.entries, *(entry for mark, entry in spoken.items() if mark.week >= week.number)]
    # With no mail, Bourse would never see the answer to a question.
    carried = _CARRIED if week.settings.mail.gm_addresses else ("action",)
    rulings = [
        *_mistakes(gm),
        *_asked(week),
        *_without_ruled_actions([each for each in _before(week) if each.kind in carried and each.faction], entries),
        *(each for id, judged in books.items() for each in _questions(week, teams[id], judged)),
        *waiting_invitees(week),
        *waiting_claims(gm, books),
        *_of_the_state(week, week.state, entries),
        *waiting_drafts(gm),
    ]
    sentences = {number: _sentence_of(row, week) for number, row in numbered_entries(store, gm).items()}
    return Waiting(_numbered(store, week, rulings), sentences)


def after_the_run(
    store: Store, gm: GmSide, before: Waiting, state: State, for_the_gm: list[Event], drafts: list[RowEdit]
) -> list[Ruling]:
    rulings = [each for each in before.rulings if each.kind in _CARRIED and each.faction]
    rulings += waiting_invitees(gm.week)
    rulings += [*_actions(gm.week, for_the_gm), *_of_the_state(gm.week, state, []), *waiting_drafts(gm, drafts)]
    return _numbered(store, gm.week, rulings)


def _before(week: OpenWeek) -> list[Ruling]:
    return week.last.rulings if week.last else []


def _numbered(store: Store, week: OpenWeek, rulings: list[Ruling]) -> list[Ruling]:
    settled, since = week.gm_log.settled(), {each.id: each.week for each in _before(week)}
    unsettled = {each.id: each for each in rulings if each.id not in settled}
    return [
        replace(each, number=store.number_of("rulings", id), week=since.get(id, each.week))
        for id, each in unsettled.items()
    ]


def numbered_entries(store: Store, gm: GmSide) -> dict[int, Row]:
    """The open week's, and later ones. A row keeps its number until it is changed, or a week is run."""
    found, seen = {}, Counter[str]()
    for row in gm.rows.get("Entries", ()):
        is_known = _KINDS.find(shown(row.values.get("Entry"))) and not row.problems
        if is_known and (number := week_cell(row)).isdecimal() and int(number[:9]) >= gm.week.number:
            mark = digest(sorted(changing("Entries", row, {}).row.items()))
            seen[mark] += 1
            found[store.number_of(f"entries {gm.week.number}", f"{mark} {seen[mark]}")] = row
    return found


def _sentence_of(row: Row, week: OpenWeek) -> str:
    cells = cells_shown(row)
    if cells["Week"] == str(week.number):
        del cells["Week"]
    return gms_sentence(_KINDS.read(cells["Entry"]), cells)


def _mistakes(gm: GmSide) -> Iterator[Ruling]:
    """The GM's mistakes, including those in later weeks' rows, which stop nothing yet."""
    rows = {id: (tab, row) for tab, rows in gm.rows.items() for row in rows for id in row.mendings}
    for problem in gm.mistakes + gm.warnings:
        ruling = Ruling("mistake", id_of_mistake(problem), gm.week.number, str(problem))
        id = replace(problem, file="").id  # as its row knows it
        if id in rows:
            tab, row = rows[id]
            mending = changing(tab, row, row.mendings[id]) if row.mendings[id] else None
            passing_over = changing(tab, row, {"Week": SKIP}) if tab in DATED else None
            yield replace(ruling, approval=mending, refusal=passing_over)
        elif problem in gm.mistakes:
            yield ruling


def _asked(week: OpenWeek) -> Iterator[Ruling]:
    """A run or an undo is confirmed only in answer to the mail that asks."""
    for each in week.gm_log.to_confirm(week.since_name):
        if each.command.kind not in ("run", "undo") and not each.sender:
            yield Ruling("asked", each.id, week.number, each.sentence)


def _without_ruled_actions(rulings: list[Ruling], entries: Sequence[Entry]) -> list[Ruling]:
    """An entry for its faction rules on an action if its words name it. So does any Tell, if only one waits."""
    left = list(rulings)
    for entry in entries:
        theirs = [each for each in rulings if each.kind == "action" and each.faction == entry.faction]
        named = [each for each in theirs if fold(each.name) in fold(f"{entry.note} {entry.reason}")]
        ruled = named or (theirs if entry.kind == "Tell" and len(theirs) == 1 else [])
        if oldest := next((each for each in ruled if each in left), None):
            left.remove(oldest)
    return left


def _actions(week: OpenWeek, events: list[Event]) -> Iterator[Ruling]:
    tried = Counter[tuple[str, str]]()
    for before, event in pairwise([None, *events]):
        if isinstance(event, ForRuling):
            faction, name = event.faction, event.acted.action
            tried[faction, name] += 1
            has_a_note = isinstance(before, ActionNote) and (before.faction, before.action) == (faction, name)
            told = [week.outlook.named(each) for each in (event, before if has_a_note else None) if each]
            text = " ".join(week.wording.result(each, "") for each in told)
            sentence = gms_sentence("Tell", {"Faction": week.names[faction], "Note": f"Your {name}:"})
            id = f"action {digest([week.number, faction, name, tried[faction, name]])}"
            yield Ruling("action", id, week.number, text, faction, name=name, sentence=f"{sentence} ")


def _of_the_state(week: OpenWeek, state: State, entries: Sequence[Entry]) -> Iterator[Ruling]:
    """Petitions, twists and captures, but for those that one of the `entries` will settle."""
    to_settle = [{entry.faction, entry.other} for entry in entries if entry.kind == "Settle dispute"]
    petitions = defaultdict[tuple[str, str], list[Dispute]](list)
    to_judge = () if week.directory.catalogue.settles_petitions else state.disputes
    for dispute in (each for each in to_judge if each.public and {each.by, each.against} not in to_settle):
        petitions[dispute.by, dispute.against].append(dispute)
    for (by, against), disputes in petitions.items():
        names = {"Faction": week.names[by], "With": week.names[against]}
        text = week.wording.say("waiting_petition", *names.values(), disputes, template=GM_WORDS)
        id = f"petition {digest([by, against, *(each.week for each in disputes)])}"
        sentence = gms_sentence("Settle dispute", names)
        yield Ruling("petition", id, week.number, text, by, sentence=f"{sentence}: ")
    to_tell = Counter(fold(entry.item) for entry in entries if entry.kind == "Twist")
    for owed in state.owed:
        to_tell[fold(owed.merchant)] -= 1
        if to_tell[fold(owed.merchant)] < 0:
            text = week.wording.say("waiting_twist", owed, template=GM_WORDS)
            sentence = gms_sentence("Twist", {"Item": owed.merchant})
            id = f"twist {digest([owed.merchant, owed.scene, owed.week])}"
            yield Ruling("twist", id, owed.week, text, sentence=f"{sentence} ")


def _questions(week: OpenWeek, team: Team, judged: Judged) -> Iterator[Ruling]:
    log = team.books[week.number].log

    def ruling(kind: RulingKind, subject: object, delegate: str, text: str) -> Ruling:
        name = f"{team.delegates[delegate].name}, of {week.names[team.id]}" if delegate else week.names[team.id]
        return Ruling(
            kind, f"{kind} {digest([week.number, team.id, subject])}", week.number, text, team.id, delegate, name
        )

    for at, update in enumerate(log):
        if update.channel == "reply" and (text := _question_in(update, week.settings.mail.blind)):
            yield ruling("question", at, update.delegate or "", text)
    for order in (each for each in judged.orders if each.kind == "Note to GM"):
        authors = OrderBook(log).numbered[judged.lines[order.line].number].authors
        yield ruling("note", order.note, min(authors, default=""), order.note)


def _question_in(update: Update, blind: bool) -> str:
    """If a reply has a question, all of its words that gave no order. A GM who plays gets only the questions."""
    lines = [line for change in update.changes if isinstance(change, Said) for line in change.text.splitlines()]
    if not lines:
        return ""
    from processor.forms.english.queries import is_a_question

    orders = {change.text for change in update.changes if isinstance(change, Held)} if blind else set()
    questions = [line for line in lines if is_a_question(line) and shorten(line, 300) not in orders]
    return "\n".join(questions if blind or not questions else lines)

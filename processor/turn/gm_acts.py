"""What each of the GM's commands does, and says in their receipt."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from processor.campaign.deadlines import SHORTEST_WEEK, Deadline
from processor.campaign.gm_log import Answered, GmUpdate, Settled
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms import cells, table
from processor.forms.cells import Names
from processor.forms.english.joining import people_in
from processor.forms.english.orders import Unsound
from processor.forms.gm_edits import RowEdit, changing, clearing
from processor.forms.gm_week import NOW
from processor.forms.grid.contents import shown
from processor.forms.roster import strategy_names
from processor.forms.schema import LONGEST_NOTE
from processor.forms.sentences import gms_sentence
from processor.forms.statements import Command
from processor.intake.gm import GmSide, read_gm_side
from processor.reports.rulings import Ruling, Waiting
from processor.reports.wording import GM_WORDS
from processor.rules.names import fold
from processor.turn.joining import invite
from processor.turn.rulings import numbered_entries, waiting_now
from processor.turn.undo import reopen, week_to_undo

_USUAL_GM_COIN = "2"
_TO_APPROVE = ("merchant", "venture", "claim", "join")


@dataclass
class Acts:
    """For one reply. An act that cannot be done raises Unsound or Unclear, and has then changed nothing."""

    store: Store
    gm: GmSide
    teams: Teams
    waiting: Waiting
    shown: Shown  # the mail that is being answered
    update: GmUpdate
    written: float

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    def do(self, command: Command) -> None:
        acts: dict[str, Callable[[Command], None]] = {
            "approve": self._approve,
            "refuse": self._refuse,
            "answer": self._answer,
            "done": self._done,
            "withdraw": self._withdraw,
            "deadline": self._move_the_deadline,
            "run": self._run,
            "undo": self._undo,
            "pause": self._pause,
            "resume": self._resume,
            "invite": self._invite,
            "start": self._start,
            "play": self._play,
            "unplay": lambda command: self._put_under_played_by(command, ""),
            "status": lambda _: self.update.wants.append("status"),
            "help": lambda _: self.update.wants.append("help"),
            "rules": lambda _: self.update.wants.append("rules"),
        }
        acts.get(command.kind, self._enter)(command)

    def _say(self, macro: str, *args: object) -> None:
        self.update.receipt += self.week.wording.labelled(macro, *args, template=GM_WORDS)

    def _edit(self, edit: RowEdit) -> None:
        """A row is known by its cells, and this reply may have changed others of them already."""
        for earlier in (each for each in self.update.changes if isinstance(each, RowEdit) and each.row):
            if (earlier.tab, earlier.row) == (edit.tab, edit.row) and earlier.cells.keys().isdisjoint(edit.cells):
                edit = replace(edit, row=edit.row | earlier.cells)
        self.update.changes.append(edit)

    def _must_be_readable(self, tab: str) -> None:
        if tab not in self.gm.rows:
            raise Unsound("Your workbook cannot be read just now.")

    # Entries

    def row_for(self, command: Command) -> RowEdit:
        usual = NOW if command.kind in ("Tell", "Announce") else str(self.week.number)
        return RowEdit("Entries", {"Week": usual, "Entry": command.kind} | command.cells)

    def _enter(self, command: Command) -> None:
        edit = self.row_for(command)
        week = edit.cells["Week"]
        if week != NOW and cells.whole(week, 1, 100_000) < self.week.number:
            raise Unsound(f"Week {week} is over. The open week is {self.week.number}.")
        self._edit(edit)
        self._say("entered", gms_sentence(command.kind, command.cells), week, "Entries" in self.gm.rows)

    def _withdraw(self, command: Command) -> None:
        number = int(command.cells["Lines"])
        if self.shown.week != self.week.number:
            raise Unsound(f"Those were week {self.shown.week}'s numbers. To take back an entry, answer this mail.")
        self._must_be_readable("Entries")
        if not (row := numbered_entries(self.store, self.gm).get(number)):
            raise Unsound(f"Week {self.week.number} has no entry {number}. It may have been changed or taken back.")
        self._edit(clearing("Entries", row))
        self._say("withdrawn", number, self.waiting.entries[number])

    # Rulings

    def _named(self, command: Command, *kinds: str) -> list[Ruling]:
        """Take out of those that wait the ruling that a command names, or all the claims of the merchant it names."""
        name = command.cells.get("Ruling")
        found = [
            each for each in self.waiting.rulings if each.kind in kinds and name in (None, each.name, str(each.number))
        ]
        if not name:
            found = [each for each in found if each.id in self.shown.to_confirm]
        if not found:
            raise Unsound("Name something that waits for that, or give its number. It may have had its ruling already.")
        if len({(each.kind, each.name) for each in found}) > 1 or (found[1:] and found[0].kind != "claim"):
            numbers = " or ".join(f"“{command.kind} {each.number}”" for each in found[:9])
            raise Unsound(f"It could mean more than one thing. Write {numbers}.")
        for each in found:
            self.waiting.rulings.remove(each)
        return found

    def _approve(self, command: Command) -> None:
        coin = str(cells.coin(command.cells.get("Coin", _USUAL_GM_COIN)))
        for ruling in self._named(command, *_TO_APPROVE):
            terms = {}
            if ruling.grant:
                self.update.changes.append(ruling.grant)
            elif ruling.approval:
                terms = self._terms_of_a_venture(ruling.approval, coin) if ruling.kind == "venture" else {}
                self._edit(replace(ruling.approval, cells=ruling.approval.cells | terms))
            self._say("approved", ruling, terms)
            self._give_the_verdict(ruling, True, command)

    def _terms_of_a_venture(self, draft: RowEdit, coin: str) -> dict[str, str]:
        """It is for the open week if its players would have a day to choose their coins, or no other week is left."""
        week = self.week
        is_late = week.deadline.has_passed(week.now.timestamp() + SHORTEST_WEEK) or week.deadline.is_run_asked
        terms = {"Week": str(week.number + (is_late and not week.masthead.ends_with(week.number)))}
        is_against_a_merchant = fold(draft.row["Against"]) in (fold(each.name) for each in week.roster.cast.merchants)
        return terms if is_against_a_merchant or draft.row["GM coin"] else terms | {"GM coin": coin}

    def _refuse(self, command: Command) -> None:
        for ruling in self._named(command, *_TO_APPROVE):
            self.update.changes.append(ruling.refusal or Settled(ruling.id))
            self._say("refused", ruling)
            self._give_the_verdict(ruling, False, command)

    def _give_the_verdict(self, ruling: Ruling, is_approved: bool, command: Command) -> None:
        verdict = self.week.wording.say("verdict", ruling, is_approved, template=GM_WORDS)
        text = f"{verdict}\n{command.cells.get('Note', '')}".strip()
        welcome_says_it_all = ruling.kind == "join" and is_approved and text == verdict and not self.week.is_signing_up
        if not welcome_says_it_all:
            self.update.changes.append(Answered(ruling.faction, ruling.delegate, text))

    def _answer(self, command: Command) -> None:
        if not (text := table.note(command.cells.get("Note", ""))):
            raise Unsound("Put your answer after the colon.")
        if "Questions" in command.cells:
            faction, delegate = command.cells["Faction"], command.cells["Delegate"]
            ids = command.cells["Questions"].splitlines()
            questions = [each for each in self.waiting.rulings if each.id in ids]
        else:
            questions = self._named(command, "question", "note")
            faction, delegate, ids = questions[0].faction, questions[0].delegate, [questions[0].id]
        reader = self._reader(faction, delegate)
        if faction and not any(each.email and delegate in ("", each.id) for each in self.teams[faction].present):
            raise Unsound(f"{reader} gets no mail. A Tell would be in their faction's report.")
        opening = self.week.wording.say("in_answer_to", questions, template=GM_WORDS)
        self.update.changes += [Answered(faction, delegate, f"{opening}\n{text}".strip()), *map(Settled, ids)]
        self._say("answered", reader, text)

    def _reader(self, faction: str, delegate: str) -> str:
        if not faction:
            return self.week.invitees[delegate].name
        return self.teams[faction].delegates[delegate].name if delegate else self.week.names[faction]

    def _done(self, command: Command) -> None:
        for ruling in self._named(command, "question", "note", "action", "petition", "twist"):
            self.update.changes.append(Settled(ruling.id))
            self._say("done", ruling)

    # The clock

    def _keep(self, deadline: Deadline) -> None:
        self.gm.change_week(deadline=deadline)
        self.store.keep_deadline(self.week.number, deadline)

    def moved_deadline(self, command: Command) -> Deadline:
        week = self.week
        return week.deadline.moved_to(command.cells["When"], week.settings.schedule, self.update.taken, self.written)

    def _move_the_deadline(self, command: Command) -> None:
        moves = self.week.deadline.moves
        self._keep(self.moved_deadline(command))
        self._say("moved", self.week.number, self.week.deadline.shown, self.week.deadline.moves > moves)

    def _run(self, command: Command) -> None:
        self._keep(replace(self.week.deadline, is_run_asked=True, accepts_changes="Anyway" in command.cells))
        self._say("to_be_run", self.week.number, self.week.unattended or self.update.sender is None)

    def _undo(self, command: Command) -> None:
        record = week_to_undo(self.store, int(command.cells["Week"]))
        reopen(self.store, record, command.cells.get("Note", ""))
        self.gm = self.gm.followed_by(read_gm_side(self.week.folder, self.store))
        self.waiting = waiting_now(self.store, self.gm, self.teams, {}, {})
        self._say("undone", record.week)

    def _pause(self, command: Command) -> None:
        self._keep(replace(self.week.deadline.paused_at(self.update.taken), is_run_asked=False))
        self._say("paused")
        self._announce_its_words(command)

    def _resume(self, command: Command) -> None:
        if not self.week.deadline.paused:
            raise Unsound("The game is not paused.")
        self._keep(self.week.deadline.resumed_at(self.update.taken, self.week.settings.schedule))
        self._say("resumed", self.week.number, self.week.deadline.shown)
        self._announce_its_words(command)

    def _announce_its_words(self, command: Command) -> None:
        if words := command.cells.get("Note", "")[:LONGEST_NOTE]:
            self._enter(Command("Announce", {"Note": words}))

    # The cast

    def _invite(self, command: Command) -> None:
        self.update.receipt += invite(self.store, self.week, people_in(command.cells.get("Note", "")))

    def _start(self, _: Command) -> None:
        if not self.week.is_signing_up:
            raise Unsound(f"Week {self.week.number} is open already.")
        if not self.week.roster.active or self.gm.mistakes:
            raise Unsound("First mend the mistakes below." if self.gm.mistakes else "Nobody has joined yet.")
        self.store.keep_signing_up(False)
        self._say("started", self.week.number)

    def _play(self, command: Command) -> None:
        names = strategy_names(self.week.rules)
        self._put_under_played_by(command, Names("a strategy", names).read(command.cells.get("Strategy", names[0])))

    def _put_under_played_by(self, command: Command, strategy: str) -> None:
        self._must_be_readable("Factions")
        factions = self.week.directory.factions
        id = factions.read(command.cells["Faction"])
        for row in self.gm.rows["Factions"]:
            if factions.find(shown(row.values.get("Faction"))) == id:
                self._edit(changing("Factions", row, {"Played by": strategy}))
                self._say("played", self.week.names[id], strategy)

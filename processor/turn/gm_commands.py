"""Doing what one reply of the GM's says, and writing its receipt."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from processor.campaign.deadlines import SHORTEST_WEEK, Deadline
from processor.campaign.gm_log import PREVIEWED_RUN, Answered, GmUpdate, Settled, ToConfirm
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms import cells, table
from processor.forms.cells import Unclear
from processor.forms.english.gm_reading import GmReply
from processor.forms.english.orders import Unsound
from processor.forms.gm_edits import RowEdit, clearing
from processor.forms.gm_week import NOW
from processor.forms.schema import ENTRIES
from processor.forms.sentences import gms_sentence
from processor.forms.statements import Command
from processor.intake.gm import GmSide, read_gm_side
from processor.problems import Refusal
from processor.reports.rulings import Ruling, Waiting
from processor.reports.wording import GM_WORDS
from processor.rules.merchants.purse import COINS
from processor.rules.names import fold
from processor.turn.rulings import numbered_entries, waiting_now
from processor.turn.undo import reopen, week_to_undo

_USUAL_GM_COIN = "2"
_ANSWERS = ("confirm", "discard", "yes", "no")
_AFTER_THE_FINALE = ("Tell", "Announce", "answer", "done", "undo", "status", "help", *_ANSWERS)


@dataclass
class Acting:
    """Inside a transaction."""

    store: Store
    gm: GmSide
    teams: Teams
    waiting: Waiting
    shown: Shown  # the mail that is being answered
    update: GmUpdate

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    def take(self, reply: GmReply, other_address: str = "") -> None:
        commands = self._answer_in(reply) + self._without_repeats(reply.commands)
        for each in reply.misread:
            self._not_taken(each.line, each.why)
        # An undo changes the week that all else is for, and a run would leave out whatever is in doubt.
        is_all_asked = bool(other_address) or any(each.kind == "undo" for each in commands)
        is_all_sure = all(each.is_sure for each in commands)
        for command in sorted(commands, key=_turn_of):
            is_too_soon = command.kind == "run" and not (is_all_sure and self.update.is_all_taken)
            self._try(replace(command, is_sure=command.is_sure and not (is_all_asked or is_too_soon)), other_address)
        if reply.others or not (self.update.receipt or self.update.changes or self.update.wants):
            self._say("no_command", reply.others)
            self.update.is_all_taken = False
        self.update.week = self.week.number
        self.store.add_gm_update(self.week.gm_log, self.update)

    def _without_repeats(self, commands: list[Command]) -> list[Command]:
        """As in "Yes, undo it". Said alone, "undo" is asked about again."""
        asked = [each for each in self.week.gm_log.to_confirm(self.week.run_name) if each.id in self.shown.to_confirm]
        kinds = {each.kind for each in commands}
        if kinds.isdisjoint(("yes", "confirm")):
            return commands
        if not (asked or "confirm" in kinds or kinds == {"yes"}):  # a Yes before a command is only a way to begin
            return [each for each in commands if each.kind != "yes" or each.cells]
        return [each for each in commands if each.cells or each.kind not in (it.command.kind for it in asked)]

    def _answer_in(self, reply: GmReply) -> list[Command]:
        if not (reply.answer and self.shown.writer):
            return []
        cells = {"Faction": self.shown.writer[0], "Delegate": self.shown.writer[1], "Note": reply.answer}
        return [
            Command("answer", cells | {"Answers": "\n".join(self.shown.to_confirm)}, reply.answer, reply.is_answer_sure)
        ]

    def _try(self, command: Command, other_address: str = "", is_confirmed: bool = False) -> None:
        try:
            if self.week.over and command.kind not in _AFTER_THE_FINALE:
                raise Unsound("The game is over.")
            if command.kind in _ANSWERS and not command.is_sure:
                raise Unsound("Send that by itself, from your own address.")
            command = self._with_its_week(command)
            is_harmless = command.kind in ("status", "help") and not other_address
            if is_confirmed or is_harmless or (command.is_sure and not self._cannot_be_taken_back(command)):
                self._do(command)
            else:
                self._ask(command, other_address)
        except (Unsound, Unclear, Refusal) as error:
            self._not_taken(command.words, str(error))

    def _with_its_week(self, command: Command) -> Command:
        """So that the GM is asked about one week, and no other is run or undone."""
        named = command.cells.get("Week")
        if command.kind == "undo":
            number = week_to_undo(self.store, cells.whole(named, 1, 100_000) if named else None).week
        elif command.kind == "run":
            number = self.week.number
            if named not in (None, str(number)):
                raise Unsound(f"The open week is {number}.")
        else:
            return command
        return replace(command, cells=command.cells | {"Week": str(number)})

    def _cannot_be_taken_back(self, command: Command) -> bool:
        is_expected = self.week.deadline.is_run_asked or (self.week.is_due and self.shown.week == self.week.number)
        return command.kind == "undo" or (command.kind == "run" and not is_expected)

    def _ask(self, command: Command, other_address: str) -> None:
        sentence = gms_sentence(command.kind, command.cells)
        if "Faction" in command.cells and command.kind == "answer":
            to = self._reader(command.cells["Faction"], command.cells["Delegate"])
            sentence = gms_sentence("answer", {"Ruling": to, "Note": command.cells["Note"]})
        if not other_address:
            self._drop_questions_like(command)
        id = f"asked {len(self.week.gm_log.updates)} {len(self.update.changes)}"
        self.update.changes.append(ToConfirm(id, command, sentence, self.week.run_name, other_address))

    def _drop_questions_like(self, command: Command) -> None:
        """What is written again takes the place of what was asked."""
        asked = self.week.gm_log.to_confirm(self.week.run_name)
        alike = (each for each in asked if _subject(each.command) == _subject(command))
        self.update.changes += [Settled(each.id) for each in alike if Settled(each.id) not in self.update.changes]

    def _do(self, command: Command) -> None:
        if command.kind in _ANSWERS:
            self._settle(command)
            return
        actions: dict[str, Callable[[Command], None]] = {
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
            "status": lambda _: self.update.wants.append("status"),
            "help": lambda _: self.update.wants.append("help"),
        }
        actions.get(command.kind, self._enter)(command)

    def _say(self, macro: str, *args: object) -> None:
        self.update.receipt += self.week.wording.labelled(macro, *args, template=GM_WORDS)

    def _not_taken(self, words: str, why: str) -> None:
        self._say("not_taken", words, why)
        self.update.is_all_taken = False

    def _edit(self, edit: RowEdit) -> None:
        """A row is known by its cells, and this reply may have changed others of them already."""
        for earlier in (each for each in self.update.changes if isinstance(each, RowEdit) and each.row):
            if (earlier.tab, earlier.row) == (edit.tab, edit.row) and earlier.cells.keys().isdisjoint(edit.cells):
                edit = replace(edit, row=edit.row | earlier.cells)
        self.update.changes.append(edit)

    # Entries

    def _enter(self, command: Command) -> None:
        is_for_now = command.kind in ("Tell", "Announce")
        week = command.cells.get("Week", NOW if is_for_now else str(self.week.number))
        if week != NOW and cells.whole(week, 1, 100_000) < self.week.number:
            raise Unsound(f"Week {week} is over. The open week is {self.week.number}.")
        self._drop_questions_like(command)
        self._edit(RowEdit("Entries", command.cells | {"Week": week, "Entry": command.kind}))
        self._say("entered", gms_sentence(command.kind, command.cells), week, "Entries" in self.gm.rows)

    def _withdraw(self, command: Command) -> None:
        number = int(command.cells["Lines"])
        if self.shown.week != self.week.number:
            raise Unsound(
                f"Those were week {self.shown.week}'s numbers. To take back an entry below, answer this mail."
            )
        if not (row := numbered_entries(self.store, self.gm).get(number)):
            raise Unsound(f"Week {self.week.number} has no entry {number}. It may have been changed or taken back.")
        self._edit(clearing("Entries", row))
        self._say("withdrawn", number, self.waiting.entries[number])

    # Rulings

    def _named(self, command: Command, *kinds: str) -> list[Ruling]:
        """One, or all the claims of one merchant."""
        name = command.cells.get("Ruling")
        found = [
            each for each in self.waiting.rulings if each.kind in kinds and name in (None, each.name, str(each.number))
        ]
        if not name and self.shown.to_confirm:
            found = [each for each in found if each.id in self.shown.to_confirm]
        if not found:
            raise Unsound("Nothing of that name or number waits for that. It may have had its ruling already.")
        if len({(each.kind, each.name) for each in found}) > 1 or (found[1:] and found[0].kind != "claim"):
            numbers = " or ".join(f"“{command.kind} {each.number}”" for each in found[:9])
            raise Unsound(f"It could mean more than one thing. Write {numbers}.")
        for each in found:
            self.waiting.rulings.remove(each)
        return found

    def _approve(self, command: Command) -> None:
        if not command.cells and PREVIEWED_RUN in self.shown.to_confirm:
            self._try(Command("run", {}, command.words))
            return
        coin = str(cells.coin(command.cells.get("Coin", _USUAL_GM_COIN), COINS))
        for ruling in self._named(command, "merchant", "venture", "claim"):
            assert ruling.approval
            terms = self._terms_of_a_venture(ruling.approval, coin) if ruling.kind == "venture" else {}
            self._edit(replace(ruling.approval, cells=ruling.approval.cells | terms))
            self._say("approved", ruling, terms)
            self._tell_its_faction(ruling, True, command)

    def _terms_of_a_venture(self, draft: RowEdit, coin: str) -> dict[str, str]:
        """It is for the open week if its players would have a day to choose their coins, or no other week is left."""
        week = self.week
        is_late = week.deadline.has_passed(week.now.timestamp() + SHORTEST_WEEK) or week.deadline.is_run_asked
        terms = {"Week": str(week.number + (is_late and not week.masthead.ends_with(week.number)))}
        is_against_a_merchant = fold(draft.row["Against"]) in (fold(each.name) for each in week.roster.cast.merchants)
        return terms if is_against_a_merchant or draft.row["GM coin"] else terms | {"GM coin": coin}

    def _refuse(self, command: Command) -> None:
        for ruling in self._named(command, "merchant", "venture", "claim"):
            self.update.changes.append(ruling.refusal or Settled(ruling.id))
            self._say("refused", ruling)
            self._tell_its_faction(ruling, False, command)

    def _tell_its_faction(self, ruling: Ruling, is_approved: bool, command: Command) -> None:
        verdict = self.week.wording.say("verdict", ruling, is_approved, template=GM_WORDS)
        if ruling.faction:
            self.update.changes.append(
                Answered(ruling.faction, "", f"{verdict}\n{command.cells.get('Note', '')}".strip())
            )

    def _answer(self, command: Command) -> None:
        if not (text := command.cells.get("Note")):
            raise Unsound("Put your answer after the colon.")
        table.note(text)  # which has a limit
        if "Faction" in command.cells:
            faction, delegate = command.cells["Faction"], command.cells["Delegate"]
            answered = [each for each in self.waiting.rulings if each.id in command.cells["Answers"].splitlines()]
        else:
            answered = self._named(command, "question", "note")
            faction, delegate = answered[0].faction, answered[0].delegate
        team = self.teams[faction]
        if not any(each.email and delegate in ("", each.id) for each in team.present):
            raise Unsound(
                f"Bourse has no address for {self._reader(faction, delegate)}. A Tell would be in their report."
            )
        opening = self.week.wording.say("in_answer_to", answered, template=GM_WORDS)
        self.update.changes += [Answered(faction, delegate, f"{opening}\n{text}".strip())]
        self.update.changes += [Settled(each.id) for each in answered]
        self._say("answered", self._reader(faction, delegate), text)

    def _reader(self, faction: str, delegate: str) -> str:
        return self.teams[faction].delegates[delegate].name if delegate else self.week.names[faction]

    def _done(self, command: Command) -> None:
        for ruling in self._named(command, "question", "note", "action", "petition", "twist"):
            self.update.changes.append(Settled(ruling.id))
            self._say("done", ruling)

    def _settle(self, command: Command) -> None:
        """A bare No passes no row over, since it may only mean that the mending is wrong."""
        agrees, number = command.kind in ("confirm", "yes"), command.cells.get("Lines")
        ids = (
            [each.id for each in self.waiting.rulings if str(each.number) == number]
            if number
            else self.shown.to_confirm
        )
        ids = [id for id in ids if Settled(id) not in self.update.changes]
        asked = [each for each in self.week.gm_log.to_confirm(self.week.run_name) if each.id in ids]
        mistakes = [each for each in self.waiting.rulings if each.kind == "mistake" and each.id in ids]
        for each in asked:
            self.update.changes.append(Settled(each.id))
            if agrees:
                self._try(each.command, is_confirmed=True)
            else:
                self._say("discarded", each.sentence)
        for mistake in mistakes:
            self.waiting.rulings.remove(mistake)
            edit = mistake.approval if agrees else mistake.refusal if command.kind == "discard" else None
            if edit:
                self._edit(edit)
            self._say("mended", mistake, edit, agrees)
        if agrees and PREVIEWED_RUN in ids:
            self._try(Command("run", {}, command.words))
        elif not (asked or mistakes):
            raise Unsound("The mail that you answered asks nothing now. It may have been settled, or have lapsed.")

    # The clock

    def _keep(self, deadline: Deadline) -> None:
        self.gm.change_week(deadline=deadline)
        self.store.keep_deadline(self.week.number, deadline)

    def _move_the_deadline(self, command: Command) -> None:
        self._drop_questions_like(command)
        self._keep(self.week.deadline.moved_to(command.cells["When"], self.week.settings.schedule, self.update.taken))
        self._say("moved", self.week.number, self.week.deadline.shown)

    def _run(self, command: Command) -> None:
        self._drop_questions_like(command)
        self._keep(replace(self.week.deadline, is_run_asked=True, accepts_changes="Anyway" in command.cells))
        self._say("to_be_run", self.week.number, self.week.unattended or self.update.sender is None)

    def _undo(self, command: Command) -> None:
        record, unattended = week_to_undo(self.store, int(command.cells["Week"])), self.week.unattended
        reopen(self.store, record, command.cells.get("Note", ""))
        self.gm = read_gm_side(self.week.folder, self.store)
        self.gm.change_week(unattended=unattended)
        self.waiting = waiting_now(self.store, self.gm, self.teams, {}, {})
        self._say("undone", record.week, self.week.is_due)

    def _pause(self, _: Command) -> None:
        self._keep(self.week.deadline.paused_at(self.update.taken))
        self._say("paused")

    def _resume(self, _: Command) -> None:
        if not self.week.deadline.paused:
            raise Unsound("The game is not paused.")
        self._keep(self.week.deadline.resumed_at(self.update.taken, self.week.settings.schedule))
        self._say("resumed", self.week.number, self.week.deadline.shown)


def _turn_of(command: Command) -> int:
    """What was asked before comes first, and a run last."""
    return 0 if command.kind in _ANSWERS else 1 if command.kind == "undo" else 3 if command.kind == "run" else 2


def _subject(command: Command) -> tuple[str | None, ...]:
    is_an_entry = command.kind in ENTRIES
    return command.kind, *(
        command.cells.get(each) for each in (("Faction", "Item", "With") if is_an_entry else ("Ruling", "Delegate"))
    )

"""Deciding what of one reply of the GM's is done, and what they are asked about first."""

from msgspec.structs import replace

from processor.campaign.gm_log import Settled, ToConfirm
from processor.campaign.schedule import DAY
from processor.forms import cells
from processor.forms.cells import Unclear
from processor.forms.english.gm_reading import GmReply
from processor.forms.english.orders import Unsound
from processor.forms.gm_edits import RowEdit, row_of
from processor.forms.schema import ENTRIES
from processor.forms.sentences import gms_sentence
from processor.forms.statements import Command
from processor.problems import Refusal
from processor.reports.rulings import Ruling
from processor.turn.gm_acts import Acts
from processor.turn.undo import week_to_undo

_ANSWERS = ("confirm", "discard", "yes", "no")
_HARMLESS = ("status", "help", "rules")
_AT_ANY_TIME = ("answer", "done", *_HARMLESS, *_ANSWERS)
_AFTER_THE_FINALE = ("Tell", "Announce", "undo", *_AT_ANY_TIME)
_WHILE_SIGNING_UP = ("invite", "start", "approve", "refuse", "play", "unplay", *_AT_ANY_TIME)


class Acting(Acts):
    def take(self, reply: GmReply, other_address: str = "") -> None:
        """Inside a transaction. With `other_address`, all of it is asked about."""
        commands = sorted(self._answer_in(reply) + self._without_echoes(reply.commands), key=_turn_of)
        for each in reply.misread:
            self._not_taken(each.line, each.why)
        is_all_sure, follows_an_undo = all(each.is_sure for each in commands), False
        for command in commands:
            if follows_an_undo:
                self._ask_beside_an_undo(command, other_address)
                continue
            is_too_soon = command.kind == "run" and not (is_all_sure and self.update.is_all_taken)
            self._try(replace(command, is_sure=command.is_sure and not (other_address or is_too_soon)), other_address)
            follows_an_undo = command.kind == "undo"
        if reply.others or not (self.update.receipt or self.update.changes or self.update.wants):
            self._say("no_command", reply.others)
            self.update.is_all_taken = False
        if self.shown.writer and not reply.answer and any(each.kind in ENTRIES for each in commands):
            self._say("no_answer", self._reader(*self.shown.writer))
        self.update.week = self.week.number
        self.store.add_gm_update(self.week.gm_log, self.update)

    def _asked(self) -> list[ToConfirm]:
        """What the GM was asked to confirm after earlier replies, and has not settled."""
        asked = self.week.gm_log.to_confirm(self.week.since_name)
        return [each for each in asked if Settled(each.id) not in self.update.changes]

    def _without_echoes(self, commands: list[Command]) -> list[Command]:
        """In "Yes, undo it", the undo is the one that was asked about. With nothing asked, the Yes only begins."""
        kinds = {each.kind for each in commands}
        asked = {each.command.kind for each in self._asked() if each.id in self.shown.to_confirm}
        if asked and kinds & {"yes", "confirm"}:
            return [each for each in commands if each.cells or each.kind not in asked]
        if kinds - {"yes"} and not self.shown.to_confirm:
            return [each for each in commands if each.cells or each.kind != "yes"]
        return commands

    def _answer_in(self, reply: GmReply) -> list[Command]:
        if not (reply.answer and self.shown.writer):
            return []
        faction, delegate = self.shown.writer
        to = {"Faction": faction, "Delegate": delegate, "Questions": "\n".join(self.shown.to_confirm)}
        return [Command("answer", to | {"Note": reply.answer}, reply.answer, reply.is_answer_sure)]

    def _not_taken(self, words: str, why: str) -> None:
        self._say("not_taken", words, why)
        self.update.is_all_taken = False

    def _try(self, command: Command, other_address: str = "", is_confirmed: bool = False) -> None:
        try:
            self._must_fit_the_moment(command, other_address)
            command = self._with_its_week(command)
            is_harmless = command.kind in _HARMLESS and not other_address
            is_a_repeat = not is_confirmed and self._is_a_repeat(command)
            if command.kind in _ANSWERS:
                self._settle(command)
            elif is_confirmed or is_harmless or (command.is_sure and not (is_a_repeat or self._is_weighty(command))):
                self.do(command)
                self._drop_what_it_replaces(command)
            else:
                self._ask(command, other_address, is_a_repeat)
        except (Unsound, Unclear) as error:
            self._not_taken(command.words, str(error))

    def _must_fit_the_moment(self, command: Command, other_address: str) -> None:
        if self.week.over and command.kind not in _AFTER_THE_FINALE:
            raise Unsound("The game is over.")
        if self.week.is_signing_up and command.kind not in _WHILE_SIGNING_UP:
            raise Unsound(f"Week {self.week.number} is not open yet.")
        if command.kind in _ANSWERS and not command.is_sure:
            raise Unsound("That must come from your own address." if other_address else "Send that by itself.")

    def _with_its_week(self, command: Command) -> Command:
        """Give a run or an undo its week, so that a later confirm cannot apply to another."""
        named = command.cells.get("Week")
        if command.kind == "undo":
            try:
                number = week_to_undo(self.store, cells.whole(named, 1, 100_000) if named else None).week
            except Refusal as refusal:
                raise Unsound(str(refusal)) from None
        elif command.kind == "run":
            number = self.week.number
            if named not in (None, str(number)):
                raise Unsound(f"The open week is {number}.")
        else:
            return command
        return replace(command, cells=command.cells | {"Week": str(number)})

    def _is_weighty(self, command: Command) -> bool:
        """Whether it cannot be taken back, or may have been meant for a week that is over."""
        week, is_of_this_week = self.week, self.shown.week == self.week.number
        if command.kind == "deadline" and not is_of_this_week:
            return (self.moved_deadline(command).due or 0) < (week.deadline.due or 0)
        is_expected = week.deadline.is_run_asked or (week.is_due and is_of_this_week)
        return command.kind == "undo" or (command.kind == "run" and not is_expected)

    def _is_a_repeat(self, command: Command) -> bool:
        """A mail may be sent twice, and two GMs may answer one question."""
        if "Questions" in command.cells:
            return self.week.gm_log.settled() >= set(command.cells["Questions"].splitlines())
        if command.kind not in ENTRIES:
            return False
        edit, lately = self.row_for(command), self.update.taken - DAY
        was_sent = any(edit in each.changes for each in self.week.gm_log.updates if each.taken > lately)
        return was_sent and bool(row_of(RowEdit(edit.tab, {}, edit.cells), self.gm.rows.get(edit.tab, ())))

    def _ask_beside_an_undo(self, command: Command, other_address: str) -> None:
        """A command beside an undo is for the week that the undo reopens, so it is only asked about."""
        if command.kind == "withdraw":
            self._not_taken(command.words, "Send that after the undo, whose receipt numbers that week's entries.")
        elif self.update.asks:
            self._ask(command, other_address)
        else:
            self._not_taken(command.words, "It goes with the undo, which was not taken.")

    def _ask(self, command: Command, other_address: str, is_a_repeat: bool = False) -> None:
        sentence = gms_sentence(command.kind, command.cells)
        if "Questions" in command.cells:
            reader = self._reader(command.cells["Faction"], command.cells["Delegate"])
            sentence = gms_sentence("answer", {"Ruling": reader, "Note": command.cells["Note"]})
        if not other_address:
            self._drop_what_it_replaces(command)
        id = f"asked {len(self.week.gm_log.updates)} {len(self.update.changes)}"
        self.update.changes.append(ToConfirm(id, command, sentence, self.week.since_name, other_address, is_a_repeat))

    def _drop_what_it_replaces(self, command: Command) -> None:
        """Settle any question about the same command or, in a reply to that question, about the same subject."""
        for each in (each for each in self._asked() if each.command.kind == command.kind):
            is_the_same = each.command.cells == command.cells
            if is_the_same or (each.id in self.shown.to_confirm and _subject(each.command) == _subject(command)):
                self.update.changes.append(Settled(each.id))
                if not is_the_same:
                    self._say("replaced", each.sentence)

    def _settle(self, command: Command) -> None:
        agrees, number = command.kind in ("confirm", "yes"), command.cells.get("Lines")
        numbered = [each.id for each in self.waiting.rulings if str(each.number) == number]
        ids = numbered if number else self.shown.to_confirm
        asked = [each for each in self._asked() if each.id in ids]
        mistakes = [each for each in self.waiting.rulings if each.kind == "mistake" and each.id in ids]
        if not (asked or mistakes or self.update.changes):
            raise Unsound("Nothing in the mail that you answered waits for that now. Say what is to be done.")
        self.update.changes += [Settled(each.id) for each in asked]
        for each in asked:
            if agrees:
                self._try(each.command, is_confirmed=True)
            else:
                self._say("discarded", each.sentence)
        for mistake in mistakes:
            self._mend(mistake, command.kind)

    def _mend(self, mistake: Ruling, word: str) -> None:
        """A bare No passes no row over, since it may only mean that the mending is wrong."""
        self.waiting.rulings.remove(mistake)
        edit = {"confirm": mistake.approval, "yes": mistake.approval, "discard": mistake.refusal}.get(word)
        if edit:
            self._edit(edit)
        self._say("mended", mistake, edit, word in ("confirm", "yes"))


def _turn_of(command: Command) -> int:
    """What was asked before comes first. An undo changes the week that all else is for, and a run ends it."""
    if command.kind in _ANSWERS:
        return 0
    return {"undo": 1, "run": 3}.get(command.kind, 2)


def _subject(command: Command) -> list[str | None]:
    return [command.cells.get(header) for header in ("Faction", "Item", "With", "Ruling", "Delegate")]

"""Inviting people, and doing what one reply to an invitation says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from processor.campaign.invitees import Invitee, InviteesReceipt
from processor.campaign.open_week import OpenWeek
from processor.campaign.schedule import DAY
from processor.campaign.store import Store
from processor.forms.gm_edits import RowEdit, changing, clearing, renaming
from processor.forms.gm_roster import address_on, looks_like_a_sum
from processor.forms.grid.contents import digest, shown
from processor.forms.roster import Person
from processor.forms.schema import LONGEST_NOTE, MOST_FACTIONS
from processor.forms.statements import Join
from processor.forms.table import Row
from processor.intake.gm import GmSide, edit_gms_rows
from processor.reports.rulings import Ruling
from processor.reports.wording import GM_WORDS, INVITATIONS
from processor.rules.catalogue import BASE_STATS
from processor.rules.merchants.deck import ANY
from processor.rules.names import GM, WORLD, fold, numbered

if TYPE_CHECKING:
    from processor.forms.english.joining import InviteesReply

_MOST_RECEIPTS = 20  # in a day, so that two robots cannot answer each other for ever
_MOST_LETTERS = 60  # in a name


def invite(store: Store, week: OpenWeek, people: Sequence[Person]) -> list[tuple[str, str]]:
    """Returns the lines of a receipt. To invite someone again reminds them."""
    lines = []
    for person in people:
        id = person.email.casefold()
        if id in week.factions_by_address:
            lines += week.wording.labelled("plays_already", person, template=GM_WORDS)
            continue
        invitee = Invitee(_unused(person.name, {fold(each.name) for each in week.invitees.values()}), person.email)
        if known := week.invitees.get(id):
            invitee = replace(known, invitations=known.invitations + 1, has_declined=False, is_used=False)
            invitee.asks_for = "" if known.is_used else known.asks_for
        week.invitees[id] = invitee
        store.keep_invitee(invitee)
        if not store.highest_week():
            store.keep_signing_up(True)
        lines += week.wording.labelled("invited", person, template=GM_WORDS)
    return lines


def _unused(name: str, taken: set[str]) -> str:
    return next(each for each in numbered(name) if fold(each) not in taken)


def _row_on_people(invitee: Invitee, faction: str, week: OpenWeek) -> RowEdit:
    """Colleagues need different names."""
    id = week.directory.factions.find(faction)
    taken = {
        fold(each.name) for each in week.roster.people if each.faction == id and each.email.casefold() != invitee.id
    }
    return RowEdit("People", {"Name": _unused(invitee.name, taken), "Email": invitee.address, "Faction": faction})


def waiting_invitees(week: OpenWeek) -> Iterator[Ruling]:
    """Their questions, and their requests to join a faction that exists."""
    for invitee in week.invitees.values():
        for at, (number, text) in enumerate(invitee.questions):
            id = f"question {digest([invitee.id, at])}"
            yield Ruling("question", id, number, text, delegate=invitee.id, name=f"{invitee.name}, who is invited")
    for invitee in week.yet_to_join:
        if faction := week.names.get(week.directory.factions.find(invitee.asks_for) or ""):
            text = week.wording.say("waiting_join", invitee, faction, template=GM_WORDS)
            id = f"join {digest([invitee.id, faction, invitee.requests])}"
            approval = _row_on_people(invitee, faction, week)
            yield Ruling("join", id, week.number, text, delegate=invitee.id, name=invitee.name, approval=approval)


@dataclass
class Joining:
    """Inside a transaction. Until the first week opens, a later reply replaces an earlier one."""

    store: Store
    gm: GmSide
    invitee: Invitee
    lines: list[tuple[str, str]] = field(default_factory=list)
    edits: list[RowEdit] = field(default_factory=list)
    offer: Join | None = None

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    @property
    def faction(self) -> str:
        """The name of the one that they are in, if any."""
        return self.week.names.get(self.week.factions_by_address.get(self.invitee.id, ""), "")

    def take(self, reply: "InviteesReply", mail: str, offered: Join | None, other_address: str | None) -> None:
        """`offered` is from the mail that it answers. With `other_address`, they are only asked."""
        invitee, now = self.invitee, self.week.now.timestamp()
        if other_address is None:
            self._act_on(reply, offered)
            self._pass_on("\n".join(reply.for_the_gm)[:LONGEST_NOTE])
        elif reply.join or reply.refusal:
            self._say("from_elsewhere", other_address, invitee.id)
            self.offer = reply.join if reply.join and reply.join.name else None
        else:
            return
        if self.edits or sum(each.taken > now - DAY for each in invitee.receipts) < _MOST_RECEIPTS:
            invitee.receipts.append(InviteesReceipt(now, mail, self.lines, self.offer))
        self.store.keep_invitee(invitee)
        if self.edits:
            edit_gms_rows(self.store, self.week, self.edits)

    def _say(self, macro: str, *args: object) -> None:
        self.lines += self.week.wording.labelled(macro, *args, template=INVITATIONS)

    def _say_why_not(self, macro: str, *args: object) -> None:
        wording = self.week.wording
        for label, text in wording.labelled(macro, *args, template=INVITATIONS):
            self.lines.append((wording.say("no_change", template=INVITATIONS) if self.faction else label, text))

    def _act_on(self, reply: "InviteesReply", offered: Join | None) -> None:
        """One who has joined is not dropped for a "no" that may be about something else."""
        name = reply.join and (
            reply.join.name or (offered.name if offered else self.week.names.get(self._own_faction()))
        )
        is_the_game = fold(name or "").removeprefix("the") == fold(self.week.masthead.name).removeprefix("the")
        has_asked = bool(self.faction or self.invitee.asks_for)
        declines = {"leave": True, "no thanks": not self.faction, "no": not (has_asked or offered), "": False}
        if self.week.over and (reply.join or reply.agrees):
            self._say("game_is_over")
        elif reply.join and name and not is_the_game:
            self._join(Join(name, reply.join.stats), reply.is_sure, is_confirmed=False)
        elif offered and reply.agrees and not (reply.refusal or reply.join):
            self._join(offered, is_sure=True, is_confirmed=True)
        elif declines[reply.refusal] and not reply.agrees:
            self._decline()
        else:
            self.offer = None if reply.refusal else offered
            if self.invitee.asks_for and not self.faction:
                self._say("has_asked_already", self.invitee.asks_for)
            else:
                self._say("how_to_join", self.faction)

    def _pass_on(self, words: str) -> None:
        if words and len(self.invitee.questions) < _MOST_RECEIPTS:
            self.invitee.questions.append((self.week.number, words))
            self._say("passed_on", words)

    def _join(self, join: Join, is_sure: bool, is_confirmed: bool) -> None:
        week, signup = self.week, self.week.settings.signup
        own, existing = self._own_faction(), self._faction_called(join.name)
        stats = {stat: value for stat, value in join.stats.items() if stat in BASE_STATS and week.rules.commerce}
        alike = "" if is_confirmed or existing else self._faction_like(join.name)
        is_anothers = existing and existing != own
        if is_anothers and not join.stats and week.directory.charters[existing].active:
            self._ask_to_join(week.names[existing], join, is_sure)
        elif friends := "" if existing or join.stats else self._faction_of_a_friend(join.name):
            self._say_why_not("not_sure", friends)
            self.offer = Join(friends)
        elif is_anothers or not self._can_be_a_name(join.name):
            self._say_why_not("name_is_taken", join.name, week.names.get(existing, ""))
            self.offer = Join(self._free_name(join.name), signup.nearest_to(stats))
        elif not (own or len(week.roster.members) < MOST_FACTIONS):
            self._say("game_is_full")
        elif stats != join.stats or not signup.allows(stats):
            self._say_why_not("over_budget", signup, [stat for stat in join.stats if stat not in stats])
            self.offer = Join(join.name, signup.nearest_to(stats))
        elif alike or not is_sure:
            self._say_why_not("not_sure", alike)
            self.offer = join
        else:
            keeps_its_stats = (own and not stats) or not week.rules.commerce
            self._found(join.name, {} if keeps_its_stats else signup.with_the_rest(stats))

    def _faction_like(self, name: str) -> str:
        """The name of another's, but for a closing s."""
        id = self._faction_called(f"{name}s") or self._faction_called(name.removesuffix("s"))
        return "" if id == self._own_faction() else self.week.names.get(id, "")

    def _faction_of_a_friend(self, name: str) -> str:
        """For "Ann", "Ann's faction" or "Salt Kings with Ann"."""
        named, _, company = name.rpartition(" with ")
        friend = fold(re.split(r"['’]s\b", company)[0])
        id = next((each.faction for each in self.week.roster.people if fold(each.name) == friend), "")
        id = self._faction_called(named) or id
        return "" if id == self._own_faction() else self.week.names.get(id, "")

    def _own_faction(self) -> str:
        """One that they have founded, and are still in."""
        id = self.week.factions_by_address.get(self.invitee.id, "")
        return id if id == self.invitee.founded else ""

    def _faction_called(self, name: str) -> str:
        factions, bare = self.week.directory.factions, re.sub(r"(?i)^the ", "", name)
        return factions.find(name) or factions.find(bare) or factions.find(f"the {bare}") or ""

    def _can_be_a_name(self, name: str) -> bool:
        is_reserved = fold(name) in (fold(GM), fold(WORLD), ANY) or looks_like_a_sum(name)
        return any(map(str.isalpha, name)) and len(name) <= _MOST_LETTERS and not is_reserved

    def _free_name(self, wanted: str) -> str:
        stem = f"New {wanted}" if self._can_be_a_name(f"New {wanted} 999") else f"House of {self.invitee.name[:40]}"
        return next(name for name in numbered(stem) if not self._faction_called(name))

    def _ask_to_join(self, faction: str, join: Join, is_sure: bool) -> None:
        if self.faction == faction:
            self._say("how_to_join", faction)
        elif is_sure:
            self._take_out()
            self.invitee.asks_for, self.invitee.has_declined = faction, False
            self.invitee.requests += 1
            self._say("asked_to_join", faction, self._free_name(faction))
        else:
            self._say_why_not("not_sure", "")
            self.offer = join

    def _found(self, name: str, stats: dict[str, int]) -> None:
        """One that they have founded already is changed, so that whatever the GM has added to it stays."""
        cells = {"Faction": name} | {stat: str(value) for stat, value in stats.items()}
        if rows := self._own_rows():
            self.edits += [changing("Factions", rows[0], cells), *self._renaming_to(name)]
            for other in (each for each in self.week.yet_to_join if self._is_theirs(each.asks_for)):
                other.asks_for = name
                self.store.keep_invitee(other)
        else:
            self._take_out()
            sheet = "google" if self.week.settings.google.folder else ""
            self.edits += [RowEdit("Factions", cells | {"Sheet": sheet}), _row_on_people(self.invitee, name, self.week)]
        self.invitee.founded, self.invitee.asks_for, self.invitee.has_declined = name, "", False
        self._say("joined", name, stats, self.week.settings.signup, self.week.is_signing_up)

    def _decline(self) -> None:
        self._take_out()
        self.invitee.asks_for, self.invitee.has_declined = "", True
        self._say("declined")

    def _take_out(self) -> None:
        """Clear the rows that an earlier reply of theirs added."""
        for row in self.gm.rows["People"]:
            if "Faction" in row.values and address_on(row) == self.invitee.id:
                self.edits.append(clearing("People", row))
        if len(self._renaming_to("?")) == 1:  # no row but their own names it
            self.edits += [clearing("Factions", row) for row in self._own_rows()]

    def _is_theirs(self, faction: str) -> bool:
        id = self.week.directory.factions.find(faction)
        return bool(id) and id == self._own_faction()

    def _own_rows(self) -> list[Row]:
        return [row for row in self.gm.rows["Factions"] if self._is_theirs(shown(row.values.get("Faction")))]

    def _renaming_to(self, name: str) -> list[RowEdit]:
        return renaming(self.gm.rows, lambda typed: name if self._is_theirs(typed) else None)

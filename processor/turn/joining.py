"""Inviting people, and doing what one reply to an invitation says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from msgspec.structs import replace

from processor.campaign.gm_log import GmUpdate
from processor.campaign.invitees import Invitee, InviteesReceipt
from processor.campaign.open_week import OpenWeek
from processor.campaign.schedule import DAY
from processor.campaign.store import Store
from processor.forms.gm_edits import RowEdit, clearing
from processor.forms.gm_roster import email, looks_like_a_sum
from processor.forms.grid.contents import digest, shown
from processor.forms.roster import Person
from processor.forms.schema import LONGEST_NOTE, MOST_FACTIONS
from processor.forms.statements import Join
from processor.intake.gm import GmSide
from processor.reports.rulings import Ruling
from processor.reports.wording import GM_WORDS, INVITATIONS
from processor.rules.catalogue import BASE_STATS
from processor.rules.names import GM, WORLD, fold

if TYPE_CHECKING:
    from processor.forms.english.joining import InviteesReply

_MOST_RECEIPTS = 20  # in a day, so that two robots cannot answer each other for ever
_LONGEST_NAME = 60


def invite(store: Store, week: OpenWeek, people: Sequence[Person]) -> list[tuple[str, str]]:
    """Returns the lines of a receipt. To invite someone again reminds them."""
    lines = []
    for person in people:
        id = person.email.casefold()
        if id in week.factions_by_address:
            lines += week.wording.labelled("plays_already", person, template=GM_WORDS)
            continue
        invitee = Invitee(person.name, person.email)
        if known := week.invitees.get(id):
            invitee = replace(known, invitations=known.invitations + 1, has_declined=False, is_used=False)
            invitee.asks_for = "" if known.is_used else known.asks_for
        week.invitees[id] = invitee
        store.keep_invitee(invitee)
        if not store.highest_week():
            store.keep_signing_up(True)
        lines += week.wording.labelled("invited", person, template=GM_WORDS)
    return lines


def _row_on_people(invitee: Invitee, faction: str, week: OpenWeek) -> RowEdit:
    """Colleagues need different names."""
    id = week.directory.factions.find(faction)
    taken = {
        fold(each.name) for each in week.roster.people if each.faction == id and each.email.casefold() != invitee.id
    }
    names = (f"{invitee.name} {number}" if number > 1 else invitee.name for number in count(1))
    name = next(name for name in names if fold(name) not in taken)
    return RowEdit("People", {"Name": name, "Email": invitee.address, "Faction": faction})


def waiting_invitees(week: OpenWeek) -> Iterator[Ruling]:
    """Their questions, and their requests to join a faction that exists."""
    for invitee in week.invitees.values():
        for at, (number, text) in enumerate(invitee.questions):
            id = f"question {digest([invitee.id, at])}"
            yield Ruling("question", id, number, text, delegate=invitee.id, name=f"{invitee.name}, who is invited")
    for invitee in week.yet_to_join:
        if faction := week.names.get(week.directory.factions.find(invitee.asks_for) or ""):
            text = week.wording.say("waiting_join", invitee, faction, template=GM_WORDS)
            id, approval = (
                f"join {digest([invitee.id, faction, invitee.requests])}",
                _row_on_people(invitee, faction, week),
            )
            yield Ruling("join", id, week.number, text, delegate=invitee.id, name=invitee.name, approval=approval)


@dataclass
class Joining:
    """Inside a transaction. Until the first week opens, a later reply replaces an earlier one."""

    store: Store
    gm: GmSide
    invitee: Invitee
    lines: list[tuple[str, str]] = field(default_factory=list)
    edits: list[RowEdit] = field(default_factory=list)

    @property
    def week(self) -> OpenWeek:
        return self.gm.week

    def take(self, reply: "InviteesReply", mail: str, other_address: str | None) -> None:
        """With `other_address`, the code and the address do not agree, so they are only asked."""
        from processor.forms.english.joining import join_sentence
        from processor.forms.english.queries import is_a_question

        invitee, now, offer = self.invitee, self.week.now.timestamp(), self.invitee.offer
        if other_address is not None:
            if not (reply.join or reply.declines):
                return
            self._say("from_elsewhere", other_address, invitee.id)
            invitee.offer = reply.join
        elif reply.join or (offer and reply.agrees and not reply.declines):
            invitee.offer = None
            self._join(reply.join or offer or Join(""), reply.is_sure, is_confirmed=not reply.join)
        elif reply.declines and not (offer or reply.agrees):
            self._decline()
        else:
            invitee.offer = None if reply.declines else offer
            self._say("how_to_join", self.week.names.get(self.week.factions_by_address.get(invitee.id, "")))
        if other_address is None and any(map(is_a_question, reply.others)) and len(invitee.questions) < _MOST_RECEIPTS:
            invitee.questions.append((self.week.number, "\n".join(reply.others)[:LONGEST_NOTE]))
            self._say("passed_on")
        if self.edits or sum(each.taken > now - DAY for each in invitee.receipts) < _MOST_RECEIPTS:
            sentence = join_sentence(invitee.offer) if invitee.offer else ""
            invitee.receipts.append(InviteesReceipt(now, mail, self.lines, sentence))
        self.store.keep_invitee(invitee)
        if self.edits:
            self.store.add_gm_update(self.week.gm_log, GmUpdate(self.week.number, now, list(self.edits)))

    def _say(self, macro: str, *args: object) -> None:
        self.lines += self.week.wording.labelled(macro, *args, template=INVITATIONS)

    def _join(self, join: Join, is_sure: bool, is_confirmed: bool) -> None:
        week, signup = self.week, self.week.settings.signup
        own, existing = self._own_faction(), self._faction_called(join.name)
        stats = {stat: value for stat, value in join.stats.items() if stat in BASE_STATS and week.rules.commerce}
        alike = week.names.get(
            self._faction_called(f"{join.name}s") or self._faction_called(join.name.removesuffix("s")), ""
        )
        alike = "" if alike == week.names.get(own) else alike
        is_anothers = existing and existing != own
        if is_anothers and not join.stats and week.directory.charters[existing].active:
            self._ask_to_join(week.names[existing], join, is_sure or is_confirmed)
        elif is_anothers or not self._can_be_a_name(join.name):
            self._say("name_is_taken", join.name, week.names.get(existing, ""))
            self.invitee.offer = Join(self._free_name(join.name), signup.nearest_to(stats))
        elif not (own or len(week.roster.members) < MOST_FACTIONS):
            self._say("game_is_full")
        elif stats != join.stats or not signup.allows(stats):
            self._say("over_budget", signup, [stat for stat in join.stats if stat not in stats])
            self.invitee.offer = Join(join.name, signup.nearest_to(stats))
        elif not is_confirmed and (not is_sure or alike):
            self._say("not_sure", alike)
            self.invitee.offer = join
        else:
            self._found(join.name, signup.with_the_rest(stats) if week.rules.commerce else {})

    def _own_faction(self) -> str:
        """One that they have founded, and that nobody else is in."""
        id = self.week.factions_by_address.get(self.invitee.id, "")
        is_alone = id and all(each.email.casefold() == self.invitee.id for each in self.week.people[id])
        return id if is_alone and id == self.invitee.founded else ""

    def _faction_called(self, name: str) -> str:
        factions, bare = self.week.directory.factions, re.sub(r"(?i)^the ", "", name)
        return factions.find(name) or factions.find(bare) or factions.find(f"the {bare}") or ""

    def _can_be_a_name(self, name: str) -> bool:
        is_reserved = fold(name) in (fold(GM), fold(WORLD)) or looks_like_a_sum(name)
        return any(map(str.isalpha, name)) and len(name) <= _LONGEST_NAME and not is_reserved

    def _free_name(self, wanted: str) -> str:
        stem = f"New {wanted}" if self._can_be_a_name(f"New {wanted} 999") else f"House of {self.invitee.name[:40]}"
        names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if not self._faction_called(name))

    def _ask_to_join(self, faction: str, join: Join, is_sure: bool) -> None:
        if self.week.names.get(self.week.factions_by_address.get(self.invitee.id, "")) == faction:
            self._say("how_to_join", faction)
        elif is_sure:
            self._take_out()
            self.invitee.asks_for, self.invitee.has_declined = faction, False
            self.invitee.requests += 1
            self._say("asked_to_join", faction, self._free_name(faction))
        else:
            self._say("not_sure", "")
            self.invitee.offer = join

    def _found(self, name: str, stats: dict[str, int]) -> None:
        self._take_out()
        sheet = "google" if self.week.settings.google.folder else ""
        self.edits.append(
            RowEdit("Factions", {"Faction": name, "Sheet": sheet} | {at: str(each) for at, each in stats.items()})
        )
        self.edits.append(_row_on_people(self.invitee, name, self.week))
        self.invitee.founded, self.invitee.asks_for, self.invitee.has_declined = name, "", False
        self._say("joined", name, stats, self.week.settings.signup, self.week.is_signing_up)

    def _decline(self) -> None:
        self._take_out()
        self.invitee.asks_for, self.invitee.has_declined = "", True
        self._say("declined")

    def _take_out(self) -> None:
        """Their rows from an earlier reply."""
        for row in self.gm.rows["People"]:
            if "Faction" in row.values and row.read("Email", email, "").casefold() == self.invitee.id:
                self.edits.append(clearing("People", row))
        for row in self.gm.rows["Factions"] if (own := self._own_faction()) else ():
            if self.week.directory.factions.find(shown(row.values.get("Faction"))) == own:
                self.edits.append(clearing("Factions", row))

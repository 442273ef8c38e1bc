"""Who is speaking. The first rule that fits decides, and nothing here reads a file or the database."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from processor.campaign.records import Delegate, Shown
from processor.campaign.team import Teams
from processor.channels.mail.headers import NO_SENDER

# delegate: it counts. faction: it counts, for the whole faction. held: it counts once a delegate confirms it.
# gm: it is the GM's. maybe_gm: it is, once they confirm it. Likewise for an invitee.
Role = Literal["delegate", "faction", "held", "gm", "maybe_gm", "invitee", "maybe_invitee", "nobody"]


@dataclass
class People:
    teams: Teams
    active: Collection[str]  # the factions' ids
    gm: Collection[str]  # the GM's addresses
    invited: Collection[str] = ()  # the addresses of those who may yet join
    mailbox: str = ""  # the campaign's own address

    @cached_property
    def by_address(self) -> dict[str, list[Delegate]]:
        """Former delegates too. An address on the People tab outranks one that was confirmed."""
        listed: dict[str, list[Delegate]] = {}
        confirmed: dict[str, list[Delegate]] = {}
        for delegate in (each for team in self.teams.values() for each in team.delegates.values() if each.email):
            listed.setdefault(delegate.email.casefold(), []).append(delegate)
            for address in set(delegate.other_addresses) - set(self.gm):
                confirmed.setdefault(address, []).append(delegate)
        return confirmed | listed

    def is_anyones(self, address: str) -> bool:
        return address in self.by_address or address in self.gm


@dataclass
class Source:
    """A mail's words, or a workbook."""

    people: People
    sender: str | None  # None if it was not mailed
    sign: Shown | None = None  # what its code or its stamp stands for
    has_later_sign: bool = False  # one that this campaign made, but this copy of it did not
    is_from_a_machine: bool = False
    is_vouched_for: bool = False  # by the GM
    gms_sign: Shown | None = None  # what its code stands for, if that is one of the GM's
    invitation: str = ""  # whose it is, if its code is that of one
    recipients: Collection[str] = ()

    @property
    def at_address(self) -> list[Delegate]:
        return self.people.by_address.get(self.sender or "", [])

    @property
    def players(self) -> list[Delegate]:
        """Those at its address who are playing."""
        return [each for each in self.at_address if not each.left and each.faction in self.people.active]

    @property
    def insiders(self) -> list[Delegate]:
        """Those of them who are in the faction whose sign it has."""
        return [each for each in self.players if self.sign and each.faction == self.sign.faction]

    @property
    def owners(self) -> list[Delegate]:
        """Whom its sign was sent to or, for a home workbook, all who could have taken a copy."""
        if not self.sign:
            return []
        ids = [self.sign.delegate] if self.sign.delegate else self.sign.holders
        return [self.people.teams[self.sign.faction].delegates[id] for id in ids]

    @property
    def is_personal(self) -> bool:
        return bool(self.sign and self.sign.delegate)

    @property
    def to_ask(self) -> list[Delegate]:
        """One who can say whether it is to count."""
        if not self.sign:
            return []
        able = self.owners if self.is_personal else self.people.teams[self.sign.faction].present
        return [each for each in able if each.email][:1]


class Rule(NamedTuple):
    name: str  # one that gives "nobody" is worded by the macro of this name in problems.txt.j2
    fits: Callable[[Source], object]
    role: Role
    delegates: Callable[[Source], list[Delegate]] = lambda source: []


def _anyone_has_left(source: Source) -> bool:
    return any(each.left for each in source.owners)


def _is_from_its_owner(source: Source) -> bool:
    return any(source.sign and each.id == source.sign.delegate for each in source.insiders)


def _is_to_someone_else(source: Source) -> bool:
    """Another GM is someone else too, unless the mail is to the campaign as well."""
    own = {source.people.mailbox, source.sender, NO_SENDER}
    is_to_the_campaign = not source.recipients or not own.isdisjoint(source.recipients)
    return not is_to_the_campaign or any(each not in (*source.people.gm, NO_SENDER) for each in source.recipients)


def _is_invited(source: Source) -> bool:
    return not source.sign and source.sender in source.people.invited


RULES = (
    Rule("later_copy", lambda it: it.has_later_sign, "nobody"),
    Rule("machine", lambda it: it.is_from_a_machine, "nobody"),
    Rule("gm_to_others", lambda it: it.gms_sign and it.sender in it.people.gm and _is_to_someone_else(it), "nobody"),
    Rule("gm", lambda it: it.gms_sign and it.sender in it.people.gm, "gm"),
    Rule("not_the_gm", lambda it: it.gms_sign and it.at_address, "nobody"),
    Rule("gms_code", lambda it: it.gms_sign, "maybe_gm"),
    Rule("no_code", lambda it: not it.sign and it.players, "delegate", lambda it: it.players),
    Rule("invitee", lambda it: _is_invited(it) and it.invitation == it.sender, "invitee"),
    Rule("invitee_elsewhere", lambda it: it.invitation in it.people.invited, "maybe_invitee"),
    Rule("invitee_no_code", lambda it: _is_invited(it) and it.sender not in it.people.gm, "maybe_invitee"),
    Rule("from_the_gm", lambda it: not it.sign and it.sender in it.people.gm, "nobody"),
    Rule("stranger", lambda it: not it.sign, "nobody"),
    Rule("inactive", lambda it: it.sign and it.sign.faction not in it.people.active, "nobody"),
    Rule("has_left", lambda it: it.is_personal and _anyone_has_left(it), "nobody"),
    Rule("own_address", _is_from_its_owner, "delegate", lambda it: it.owners),
    Rule("own_file", lambda it: it.is_personal and it.sender is None, "delegate", lambda it: it.owners),
    Rule("home_copy", lambda it: not it.is_personal and it.insiders, "delegate", lambda it: it.insiders[:1]),
    Rule("outsider", lambda it: it.at_address and not it.insiders, "nobody"),
    Rule("leavers_copy", lambda it: it.sender is None and _anyone_has_left(it) and not it.is_vouched_for, "nobody"),
    Rule("factions_file", lambda it: it.sender is None, "faction"),
    Rule("other_address", lambda it: it.to_ask, "held", lambda it: it.to_ask),
    Rule("nobody_to_ask", lambda it: True, "nobody"),
)


class Who(NamedTuple):
    rule: str
    role: Role
    delegates: list[Delegate]


def identify(source: Source) -> Who:
    rule = next(rule for rule in RULES if rule.fits(source))
    return Who(rule.name, rule.role, rule.delegates(source))


HEARD_EARLY = ("gm", "maybe_gm", "invitee", "maybe_invitee")  # since such mail may change the week or the cast

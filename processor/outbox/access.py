"""Who should be able to open each Sheet in the Drive folder, who else can, and what to say of that. It is pure."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Envelope, FolderSheet, Key, Kind
from processor.campaign.team import Teams
from processor.channels.google.files import Permission
from processor.forms.homes import GOOGLE
from processor.outbox.wanted import Wanted
from processor.problems import OUTAGE, Problem

_Holders = dict[str, list[Delegate]]  # by permission id, and by address


class Access(NamedTuple):
    """What may be done with a home workbook. For any but a Sheet in the folder, that is everything."""

    is_held: bool = False  # an outsider may be able to open it, so it is not written, and the week goes on without it
    wait: Problem | None = None  # why writing it has to wait
    shut_out: frozenset[str] = frozenset()  # the delegates who get a workbook by mail instead


class Outsider(NamedTuple):
    permission: Permission
    kind: Literal["crowd", "leaver", "rival", "guest"]  # a leaver has left the faction, or it has left the Sheet
    delegate: Delegate | None = None

    @property
    def holds_it_back(self) -> bool:
        return self.kind != "guest"


def share_key(sheet: FolderSheet, delegate: Delegate) -> Key:
    return Key(Kind.SHARE, 0, delegate.faction, delegate.id, f"{sheet.key} {delegate.email.casefold()}")


class Keyholders:
    """A delegate is known by the id that sharing gave them or, failing that, by their address."""

    def __init__(
        self, week: OpenWeek, teams: Teams, in_use: Collection[FolderSheet], shares: Mapping[Key, Envelope]
    ) -> None:
        """Nobody is to have a Sheet that is not `in_use`, since what they typed there would be lost."""
        self._week, self._teams, self._shares, self._in_use = week, teams, shares, {each.key for each in in_use}
        self._present: _Holders = {}
        self._former: _Holders = {}
        wanted = {share_key(sheet, each) for sheet in in_use for each in self._delegates(sheet)}
        for delegate in (each for team in teams.values() for each in team.delegates.values()):
            for address in filter(None, (delegate.email, *delegate.other_addresses)):
                (self._former if delegate.left else self._present).setdefault(_account(address), []).append(delegate)
        for share, envelope in shares.items():
            if envelope.address:
                delegate = teams[share.faction].delegates[share.reader]
                if not delegate.left and share.subject.endswith(f" {delegate.email.casefold()}"):
                    self._present.setdefault(envelope.address, []).append(delegate)
                if share not in wanted:
                    self._former.setdefault(envelope.address, []).append(delegate)

    def outsiders(self, sheet: FolderSheet) -> Iterator[Outsider]:
        for permission in sheet.permissions:
            present = _among(self._present, permission)
            left = [each for each in _among(self._former, permission) if each.faction == sheet.faction]
            is_their_own = any(each in self._delegates(sheet) for each in present)
            if permission.view == "published":
                yield Outsider(permission, "crowd")
            elif permission.deleted or is_their_own or self._is_the_gms(sheet, permission):
                continue
            elif left:
                yield Outsider(permission, "leaver", left[0])
            elif permission.type != "user":
                yield Outsider(permission, "crowd")
            elif present:
                yield Outsider(permission, "rival", present[0])
            else:
                yield Outsider(permission, "guest")

    def is_held(self, sheet: FolderSheet) -> bool:
        return any(each.holds_it_back for each in self.outsiders(sheet))

    def is_open_to_others(self, sheet: FolderSheet) -> bool:
        """To anyone but its faction's present delegates and their guests, even if it is no longer in use."""
        own = self._teams[sheet.faction].present if sheet.faction else []
        return any(each.holds_it_back and each.delegate not in own for each in self.outsiders(sheet))

    def to_remove(self, sheet: FolderSheet) -> list[Outsider]:
        return [each for each in self.outsiders(sheet) if each.kind == "leaver" and each.permission.is_direct]

    def to_share_with(self, sheet: FolderSheet) -> Iterator[Delegate]:
        """An address that had no Google account is tried again each week, and by any command of the GM's."""
        week = self._week
        for delegate in week.with_addresses(self._teams[sheet.faction]) if self._delegates(sheet) else ():
            last, theirs = self._shares.get(share_key(sheet, delegate)), self._permissions_of(sheet, delegate)
            if not last:  # even if they were let in by hand, so as to learn their id
                is_due = not any(each.id in sheet.the_gms or each.role == "owner" for each in theirs)
            elif last.status == "refused":
                is_due = not theirs and (not week.unattended or last.at < week.deadline.opened)
            else:
                is_due = not any(each.can_edit for each in theirs)
            if is_due:
                yield delegate

    def access(self, sheet: FolderSheet, unlistable: Problem | None) -> Access:
        """`unlistable` is why Drive would not say who can open it. Only an outage is worth waiting for."""
        week, wait = self._week, unlistable if unlistable and unlistable.kind == OUTAGE else None
        if any(faction == sheet.faction for faction, _ in week.in_doubt):
            wait = week.wording.problem("people_in_doubt")
        is_held = not wait and (bool(unlistable) or self.is_held(sheet))
        shut_out = (each.id for each in self._delegates(sheet) if is_held or not self._permissions_of(sheet, each))
        return Access(is_held, wait, frozenset(shut_out))

    def notices(self, sheet: FolderSheet, is_held: bool) -> Wanted:
        """Whether each delegate can use the Sheet."""
        team, wanted = self._teams[sheet.faction], Wanted()
        is_home, is_in_use = self._week.homes[team.id] == GOOGLE + sheet.key, sheet.key in self._in_use
        for delegate in (each for each in team.present if each.email):
            share = share_key(sheet, delegate)
            states = {
                "shared": is_home and not is_held and self._permissions_of(sheet, delegate),
                "held": is_home and is_held,
                "no account": is_home and self._has_no_account(sheet, delegate),
                "closed": not is_in_use and share in self._shares and self._shares[share].address,
            }
            for state in (state for state, holds in states.items() if holds):
                wanted[share._replace(kind=Kind.SHEET, subject=f"{share.subject} {state}")] = state, delegate.email
        return wanted

    def receipts(self, sheet: FolderSheet) -> Wanted:
        """For what was last typed in a Sheet that is held back. It gets no Result there, and may be an outsider's."""
        team, number = self._teams[sheet.faction], self._week.number
        typed = [(at, update) for at, update in enumerate(team.books[number].log) if update.channel == "home"]
        readers = self._week.with_addresses(team)
        return {
            Key(Kind.RETURNED, number, team.id, each.id, str(at)): update
            for at, update in typed[-1:]
            for each in readers
        }

    def for_the_gm(self, sheet: FolderSheet) -> Iterator[Problem]:
        week, label = self._week, self._week.sheet_label(sheet.faction)
        for outsider in self.outsiders(sheet):
            faction = week.names[outsider.delegate.faction] if outsider.delegate else ""
            about = f"{outsider.kind} {outsider.permission.id}"
            yield week.wording.problem("outsider_can_open", outsider, faction, file=label, about=about)
        for delegate in self._delegates(sheet):
            if self._has_no_account(sheet, delegate):
                yield week.wording.problem("no_account", delegate, file=label, about=delegate.email)

    def _delegates(self, sheet: FolderSheet) -> list[Delegate]:
        return self._teams[sheet.faction].present if sheet.faction and sheet.key in self._in_use else []

    def _permissions_of(self, sheet: FolderSheet, delegate: Delegate) -> list[Permission]:
        return [each for each in sheet.permissions if delegate in _among(self._present, each)]

    def _has_no_account(self, sheet: FolderSheet, delegate: Delegate) -> bool:
        last = self._shares.get(share_key(sheet, delegate))
        return bool(last and last.status == "refused" and not self._permissions_of(sheet, delegate))

    def _is_the_gms(self, sheet: FolderSheet, permission: Permission) -> bool:
        accounts = map(_account, self._week.settings.mail.gm_addresses)
        return permission.id in sheet.the_gms or _account(permission.email_address) in accounts


def _among(holders: _Holders, permission: Permission) -> list[Delegate]:
    return [*holders.get(permission.id, ()), *holders.get(_account(permission.email_address), ())]


def _account(address: str) -> str:
    """Gmail takes several spellings for one address, and Drive shows only one of them."""
    name, _, domain = address.casefold().partition("@")
    if domain in ("gmail.com", "googlemail.com"):
        return name.partition("+")[0].replace(".", "") + "@gmail.com"
    return address.casefold()

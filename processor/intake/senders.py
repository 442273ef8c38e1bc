"""Whose each arrival is, and whom it may speak for."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Issued, Shown
from processor.campaign.store import Store
from processor.forms.sentences import starts_like_an_order
from processor.forms.weekly_tabs import week_of
from processor.intake.arrivals import Arrival, Mailed
from processor.intake.loose_files import SPREADSHEETS
from processor.problems import Problem, shorten
from processor.rules.names import fold, tidy

_NO_TOKEN = "this is not a faction's workbook: it has no token, which is on the hidden tab Bourse."
_FOREIGN = "its token is not that of any faction in this campaign."
_STRANGER = "this mail is from nobody who is playing, and holds no faction's workbook."
_NOT_A_PERSON = {
    "ours": "this is a mail that Bourse wrote. It gives no orders.",
    "automatic": "this is an automatic reply. It gives no orders.",
}
_NEWER = (
    "it was issued after this campaign's database was saved. "
    "Is this an old copy of the campaign folder? If so, use the newer one."
)


@dataclass(eq=False)
class Claim:
    """A workbook that this campaign issued, and that may give orders."""

    arrival: Arrival
    issued: Issued
    delegate: Delegate | None  # None if it speaks for the whole faction


@dataclass
class Reply:
    """A mail in a delegate's own words."""

    arrival: Arrival
    delegate: Delegate
    shown: Shown | None  # None if only its address says that it is theirs
    has_workbook: bool
    unread: list[str]  # the names of the other files in it


@dataclass
class Trouble:
    """Something of a faction's that cannot be read."""

    arrival: Arrival
    problem: Problem
    delegate: Delegate | None = None  # who sent it
    may_hold_orders: bool = True
    question: bool = False  # it can be read, but only the GM can say how it stands to another copy

    def as_told(self) -> str:
        """For the faction, which is not told where the GM keeps things."""
        if self.question:
            return "Two copies of your workbook disagree, and the GM must say which counts."
        problem, mail = self.problem, self.arrival.mail
        what = f"What {self.delegate.name} sent" if self.delegate else "Your workbook"
        named = f" ({shorten(tidy(mail.attachment))})" if mail and mail.attachment else ""
        return f"{what}{named} cannot be read: {Problem(problem.text, '', problem.tab, problem.cell)}"


@dataclass
class Sorted:
    claims: dict[str, list[Claim]] = field(default_factory=dict)
    replies: dict[str, list[Reply]] = field(default_factory=dict)
    troubles: dict[str, list[Trouble]] = field(default_factory=dict)
    unknown: list[Problem] = field(default_factory=list)  # files that the GM put there, and that are nobody's
    ignored: list[Arrival] = field(default_factory=list)  # these give no orders, and a run archives them
    settled: list[Arrival] = field(default_factory=list)  # such as a picture in a signature
    warnings: list[Problem] = field(default_factory=list)


class Senders:
    def __init__(self, store: Store, week: OpenWeek, vouched_for: set[str]) -> None:
        """`vouched_for` has the labels of files that the GM has said are to count."""
        self.store, self.week, self.vouched_for = store, week, vouched_for
        self.sorted, self.is_ours = Sorted(), store.own_tokens()
        self.by_address: dict[str, list[Delegate]] = {}
        for delegate in (each for delegates in week.delegates.values() for each in delegates.values() if each.email):
            self.by_address.setdefault(delegate.email.casefold(), []).append(delegate)

    def sort(self, arrivals: list[Arrival]) -> Sorted:
        for _, together in groupby(arrivals, key=lambda arrival: arrival.place):
            first, *others = together
            if first.mail:
                self._mail(first, first.mail, others)
            else:
                self._files([first, *others])
        return self.sorted

    def _files(self, arrivals: list[Arrival]) -> None:
        """One file, or all that a zip holds."""
        known = [(arrival, self.store.issued(arrival.stamp.token)) for arrival in arrivals]
        for arrival, issued in known:
            self.sorted.warnings += [Problem(text, arrival.label) for text in arrival.warnings]
            if arrival.faction:
                self._at_home(arrival, arrival.faction, issued)
            elif issued:
                self._returned(arrival, issued)
            elif not arrival.contents and any(issued for _, issued in known):
                self._ignore(arrival, self._why_unknown(arrival).text)
            else:
                problem = self._why_unknown(arrival)
                cure = "Then take this file out." if arrival.problem else "Take it out."
                self.sorted.unknown.append(Problem(f"{problem.text} {cure}", problem.file))

    def _mail(self, arrival: Arrival, mail: Mailed, attached: list[Arrival]) -> None:
        known = [(each, self.store.issued(each.stamp.token)) for each in attached]
        has_workbook, shown = any(issued for _, issued in known), self._shown(mail)
        playing = self._playing(arrival)
        why = self._why_refused(mail, shown)
        if not (why or shown or playing or has_workbook):
            why = _STRANGER
        if why:
            self._ignore(arrival, why)
            self.sorted.ignored += attached
            return
        unread, claim = [], None
        for each, issued in known:
            if issued:
                claim = self._returned(each, issued) or claim
            elif _looks_like_a_workbook(each):
                self._unknown_in_mail(each)
            else:
                self.sorted.settled.append(each)
                if each.mail and not has_workbook:
                    unread.append(each.mail.attachment)
        if claim and claim.delegate and not shown and (claim.delegate in playing or not playing):
            shown = Shown(claim.delegate.faction, claim.delegate.id, max(claim.issued.weeks, default=0))
        writers = [self.week.delegates[shown.faction][shown.delegate]] if shown else playing
        if shown and playing and writers[0] not in playing:
            text = f"{playing[0].name} sent this, in answer to {writers[0].name}'s mail, so it counts as the latter's."
            self.sorted.warnings.append(Problem(text, arrival.label))
        if arrival.problem:
            self._trouble(writers[0].faction, Trouble(arrival, arrival.problem, writers[0]))
            return
        for delegate in writers:
            reply = Reply(arrival, delegate, shown, len(attached) > len(unread), unread)
            self.sorted.replies.setdefault(delegate.faction, []).append(reply)
        if not writers:
            self.sorted.settled.append(arrival)

    def _shown(self, mail: Mailed) -> Shown | None:
        return next(filter(None, map(self.store.shown, mail.codes)), None)

    def _why_refused(self, mail: Mailed, shown: Shown | None) -> str:
        if mail.kind != "reply":
            return mail.text if mail.kind == "bounce" else _NOT_A_PERSON[mail.kind]
        if not shown:
            return ""
        owner, name = self.week.delegates[shown.faction][shown.delegate], self.week.names[shown.faction]
        senders = self.by_address.get(mail.sender.casefold(), [])
        if not self.week.directory.charters[shown.faction].active:
            return f"this is from {name}, which is inactive. It was not read."
        if owner.left:
            return f"this answers a mail to {owner.name}, who has left {name}. It gives no orders."
        if senders and not any(each.faction == owner.faction and not each.left for each in senders):
            sender = min(senders, key=lambda each: each.left)
            whose = f"{sender.name}, {'who has left' if sender.left else 'of'} {self.week.names[sender.faction]}"
            return f"this answers a mail to {owner.name}, of {name}, but came from {whose}. It was refused."
        return ""

    def _why_unknown(self, arrival: Arrival) -> Problem:
        if arrival.problem:
            return arrival.problem
        if not arrival.stamp.token:
            return Problem(_NO_TOKEN, arrival.label)
        return Problem(_NEWER if self.is_ours(arrival.stamp.token) else _FOREIGN, arrival.label)

    def _at_home(self, arrival: Arrival, faction: str, issued: Issued | None) -> None:
        name, delegates = self.week.names[faction], self.week.delegates[faction]
        delegate = delegates.get(issued.delegate) if issued and issued.delegate else None
        if issued and issued.faction == faction and not (delegate and delegate.left):
            self.sorted.claims.setdefault(faction, []).append(Claim(arrival, issued, delegate))
        elif arrival.where == "former home":
            if arrival.problem:
                text = f"{name}'s workbook used to be here, and cannot be read now: {arrival.problem.text}"
                self.sorted.warnings.append(Problem(text, arrival.label))
        elif arrival.problem:
            self._trouble(faction, Trouble(arrival, arrival.problem))
        elif not (arrival.contents and arrival.contents.blank):  # a blank is waiting to be made into a workbook
            text = self._why_unknown(arrival).text
            if issued:
                whose = delegate.name if delegate and issued.faction == faction else self.week.names[issued.faction]
                text = f"this is {whose}'s workbook, in the wrong place. Move it to inbox."
            cure = f"Only {name}'s own workbook, or a blank one, can stand here."
            self._trouble(faction, Trouble(arrival, Problem(f"{text} {cure}", arrival.label)))

    def _returned(self, arrival: Arrival, issued: Issued) -> Claim | None:
        name, delegates = self.week.names[issued.faction], self.week.delegates[issued.faction]
        senders = [each for each in self._senders(arrival) if each.faction == issued.faction]
        present = [each for each in senders if not each.left]
        owner = delegates[issued.delegate] if issued.delegate else None
        gone = [] if present else senders
        if owner and owner.left:
            gone = [owner]
        could_be_from = [delegates[id] for id in issued.delegates if delegates[id].left and not present]
        if not self.week.directory.charters[issued.faction].active:
            text = f"this is from {name}, which is inactive. It was not read."
            self.sorted.warnings.append(Problem(text, arrival.label))
        elif gone:
            self._ignore(arrival, f"this is from {gone[0].name}, who has left {name}. It gives no orders.")
        elif could_be_from and arrival.label not in self.vouched_for:
            self._ignore(
                arrival,
                f"this copy of {name}'s workbook is from before {could_be_from[0].name} left, so it gives no orders. "
                f'If it came from someone who is still a delegate, add: --as-well "{arrival.label}"',
            )
        elif owner and present and owner not in present:
            text = f"it is {owner.name}'s workbook, which speaks for nobody else. Use the one in your own mail."
            self._trouble(issued.faction, Trouble(arrival, Problem(text, arrival.label), present[0]))
        else:
            if not senders and (rivals := [each for each in self._senders(arrival) if not each.left]):
                text = f"{name}'s workbook was mailed by {rivals[0].name}, of {self.week.names[rivals[0].faction]}."
                self.sorted.warnings.append(Problem(text, arrival.label))
            delegate = owner or (present[0] if len(present) == 1 else None)
            claim = Claim(arrival, issued, delegate)
            self.sorted.claims.setdefault(issued.faction, []).append(claim)
            return claim
        return None

    def _unknown_in_mail(self, arrival: Arrival) -> None:
        if not (senders := self._playing(arrival)):
            self._ignore(arrival, self._why_unknown(arrival).text)
            return
        meant = [each for each in senders if self._meant_as_orders(arrival, each)]
        sender = (meant or senders)[0]
        self._trouble(sender.faction, Trouble(arrival, self._why_unknown(arrival), sender, bool(meant)))

    def is_for_the_game(self, arrival: Arrival) -> bool:
        """Whether something in the GM's mailbox is any of Bourse's business."""
        if self.store.issued(arrival.stamp.token):
            return True
        senders = [each for each in self._senders(arrival) if not each.left]
        if (mail := arrival.mail) and arrival.is_the_mail:
            if mail.kind != "reply":
                return mail.kind == "bounce"
            has_orders = any(
                starts_like_an_order(line, self.week.directory.phrasebook) for line in mail.text.splitlines()[:500]
            )
            return bool(self._shown(mail) or (senders and (has_orders or self._names_the_game(mail))))
        return _looks_like_a_workbook(arrival) and any(self._meant_as_orders(arrival, each) for each in senders)

    def _meant_as_orders(self, arrival: Arrival, sender: Delegate) -> bool:
        if arrival.contents:
            ours = not arrival.stamp.token or self.is_ours(arrival.stamp.token)
            return ours and any(week_of(tab) for tab in arrival.contents.tabs)
        if not arrival.mail:
            return False
        name, slug = arrival.mail.attachment.lower(), self.week.roster.members[sender.faction].slug
        named = f"-{slug}-" in re.sub(r"[\W_]+", "-", f" {name} ")
        return named or self._names_the_game(arrival.mail)

    def _names_the_game(self, mail: Mailed) -> bool:
        return bool(self._shown(mail)) or fold(self.week.masthead.name) in fold(mail.subject)

    def _playing(self, arrival: Arrival) -> list[Delegate]:
        charters = self.week.directory.charters
        return [each for each in self._senders(arrival) if not each.left and charters[each.faction].active]

    def _senders(self, arrival: Arrival) -> list[Delegate]:
        """Who may have sent a mail: the delegates at its address or, if there are none, the one that its code names."""
        if not (mail := arrival.mail):
            return []
        shown = self._shown(mail)
        coded = [self.week.delegates[shown.faction][shown.delegate]] if shown else []
        return self.by_address.get(mail.sender.casefold(), coded)

    def _trouble(self, faction: str, trouble: Trouble) -> None:
        self.sorted.troubles.setdefault(faction, []).append(trouble)

    def _ignore(self, arrival: Arrival, why: str) -> None:
        self.sorted.ignored.append(arrival)
        self.sorted.warnings.append(Problem(why, arrival.label))


def _looks_like_a_workbook(arrival: Arrival) -> bool:
    name = arrival.mail.attachment if arrival.mail else arrival.place
    return bool(arrival.contents) or PurePath(name.lower()).suffix in SPREADSHEETS

"""Reading what anyone may have sent. Each step is under a guard, so no fault in one source can reach another."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.guard import Guard, TooMuch
from processor.intake.arrivals import Arrival
from processor.intake.identify import People, Source, Who
from processor.problems import PastALimit, Problem, Stop, shorten
from processor.rules.names import GM, fold, tidy

if TYPE_CHECKING:
    from processor.channels.mail.headers import Headers
    from processor.intake.sent_mail import SentMail

R = TypeVar("R")

SECONDS = 8  # for one step. A sender who has once run out of time gets a quarter of it
PLAYED_HERE = "played here"  # in the meta table: the week in which the GM said that this is the copy to play


class CannotRead(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def _apart_from_the_week(_week: OpenWeek, job: Callable[..., R], *args: object) -> R:
    return job(*args)


class Reading:
    def __init__(self, store: Store, week: OpenWeek, teams: Teams) -> None:
        self.store, self.week, self.teams, self.signature = store, week, teams, store.signature()
        mail = week.settings.mail
        gm = {address.casefold() for address in (mail.address, *mail.gm_addresses) if address}
        invited = {id for id, each in week.invitees.items() if not each.is_used}
        self.people = People(
            teams, {charter.id for charter in week.roster.active}, gm, invited, mail.address.casefold()
        )
        self._guard, self._slow = Guard(week), set[str]()

    def close(self) -> None:
        self._guard.close()

    def run(self, job: Callable[..., R], *args: object, sender: str = "") -> R:
        result: R = self.run_in_week(_apart_from_the_week, job, *args, sender=sender)
        return result

    def run_in_week(self, job: Callable[..., R], *args: object, sender: str = "") -> R:
        """The job is given the open week first."""
        try:
            return self._guard.run(job, *args, seconds=SECONDS / 4 if sender in self._slow else SECONDS)
        except TooMuch:
            self._slow |= {sender} - {""}
            raise CannotRead(self.week.wording.problem("too_much")) from None
        except PastALimit as limit:
            raise CannotRead(self.week.wording.problem("past_a_limit", str(limit))) from None
        except ChildProcessError:
            raise  # this computer's fault, and not the source's
        except Exception:
            raise CannotRead(self.week.wording.problem("damaged")) from None

    @cached_property
    def sent(self) -> "SentMail":
        from processor.intake.sent_mail import SentMail

        return SentMail(self.store, self.week)

    def read_ahead(self, mails: Iterable["Headers"]) -> None:
        """While each is under the guard, the other core can read what the next ones may quote."""
        signs = (self.sign(*headers.codes) for headers in mails)
        self._guard.meanwhile = (self.sent.to(sign.faction, sign) for sign in signs if sign)

    def note_workbook_from(self, delegates: Iterable[Delegate]) -> None:
        for each in delegates:
            known = self.teams[each.faction].delegates
            if not known[each.id].uses_workbooks:
                known[each.id] = replace(known[each.id], uses_workbooks=True)
                self.store.keep_delegates([known[each.id]])

    def headers(self, raw: bytes) -> "Headers":
        from processor.channels.mail.headers import Headers, read_headers

        with suppress(CannotRead):
            return self.run(read_headers, raw)
        return Headers()

    def sign(self, *names: str) -> Shown | None:
        """What the first of these codes or tokens that is a faction's stands for."""
        return next((shown for shown in map(self.store.shown, names) if shown and shown.faction), None)

    def is_later(self, name: str) -> bool:
        return self.signature.is_on(name) and not self.store.shown(name)

    def by_headers(self, headers: "Headers") -> Source:
        """It stops the command if the mail shows that the campaign has been played further somewhere else."""
        source = Source(self.people, headers.sender, self.sign(*headers.codes), is_from_a_machine=bool(headers.machine))
        if not source.sign:
            signs = list(filter(None, map(self.store.shown, headers.codes)))
            source.gms_sign = next((each for each in signs if each.delegate == GM), None)
            source.invitation = next((each.invitee for each in signs if each.invitee), "")
            source.recipients = headers.recipients
        # A code's signature is short, so one in thousands of another campaign's would pass for this one's.
        is_this_game = fold(self.week.masthead.name)[:30] in fold(headers.subject)
        names = [headers.token, *(headers.codes if is_this_game else ())]
        if (self.people.is_anyones(headers.sender) or headers.machine == "ours") and any(map(self.is_later, names)):
            overruled = self.store.recall(PLAYED_HERE)
            if not (overruled and self.week.number <= int(overruled) + 1):
                raise Stop(self.week.wording.problem("played_elsewhere", self.week.folder.command("check")).text)
        return source

    def by_stamp(self, arrival: Arrival, sender: str | None) -> Source:
        token = arrival.stamp.token
        return Source(self.people, sender, self.sign(token), self.is_later(token))

    def refusal(self, source: Source, who: Who, what: Arrival) -> Problem:
        """Why a source gives no orders, for the GM."""
        names = self.week.names
        sender = min(source.at_address, key=lambda each: each.left, default=None)
        about = {
            "faction": names[source.sign.faction] if source.sign else "",
            "owner": max(source.owners, key=lambda each: each.left, default=None) if source.sign else None,
            "is_personal": source.is_personal,
            "sender": sender,
            "senders_faction": names[sender.faction] if sender else "",
            "label": what.label,
            "attachment": shorten(tidy(what.name)),
        }
        return self.week.wording.problem(who.rule, about, file=what.label)

    def why_unknown(self, arrival: Arrival) -> Problem:
        """For a file that is no workbook that this campaign knows."""
        token = arrival.stamp.token
        kind = "later_copy" if self.is_later(token) else "foreign_token" if token else "no_token"
        return arrival.problem or self.week.wording.problem(kind, {}, file=arrival.label)

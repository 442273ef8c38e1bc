"""Taking in the mail in the inbox, one at a time and in the order that it arrived."""

from collections import defaultdict
from contextlib import suppress

from msgspec.structs import replace

from processor import files
from processor.campaign.needs import last_moment
from processor.campaign.records import Delegate, Shown
from processor.channels.mail.bounces import Bounce, read_bounce
from processor.channels.mail.headers import Headers
from processor.channels.mail.quotes import codes_at_edges, text_of
from processor.channels.mail.unpack import Parcel
from processor.errors import EXPECTED
from processor.forms.grid.contents import fingerprint
from processor.intake.answering import Answering
from processor.intake.arrivals import Arrival, in_file, in_mail, read_loose
from processor.intake.identify import HEARD_EARLY, Source, Who, identify
from processor.intake.loose_files import arrival_in_name
from processor.intake.mailbox import is_meant_as_orders
from processor.intake.reading import CannotRead, Reading
from processor.intake.replies import Reply, understand
from processor.intake.taken import Intake
from processor.intake.workbooks import Claim, keep, lines_in, sender_of, take_workbooks
from processor.orderbook.changes import Held, Said
from processor.problems import Problem, shorten
from processor.rules.names import tidy


def take_mails(reading: Reading, intake: Intake, places: list[str]) -> None:
    now = reading.week.now.timestamp()
    mails = [mail for place in places if (mail := read_mail(reading, intake, place))]
    mails.sort(key=lambda mail: (mail.file.written_by(now) or now, mail.file.place))
    reading.read_ahead(mail.headers for mail in mails)
    for mail in mails:
        intake.loose.append(mail.file)
        if reading.store.has_source(mail.id) or mail.take():
            intake.settled.add(mail.file.label)


def read_mail(reading: Reading, intake: Intake, place: str) -> "IncomingMail | None":
    try:
        raw = read_loose(reading.week.folder.path(place))
    except OSError as error:
        intake.unknown.append(Problem(f"it cannot be opened: {files.why(error)}.", place))
        return None
    headers, whole = reading.headers(raw), fingerprint(raw)
    arrived = arrival_in_name(place) or headers.arrived
    file = Arrival(
        place, "inbox", place, fingerprint=whole, file_fingerprint=whole, mail=headers.message_id, arrived=arrived
    )
    return IncomingMail(reading, intake, file, headers)


class IncomingMail:
    def __init__(self, reading: Reading, intake: Intake, file: Arrival, headers: Headers) -> None:
        self.reading, self.intake, self.file, self.headers = reading, intake, file, headers
        self.store, self.week, self.teams = reading.store, reading.week, reading.teams
        self.id, self.sender = headers.identity or file.fingerprint, headers.sender
        self.answering = Answering(reading, file, self.id)

    def _raw(self) -> bytes:
        return read_loose(self.week.folder.path(self.file.place))

    def opened(self) -> tuple[Parcel, list[Arrival]]:
        return self.reading.run(in_mail, self.file, self._raw(), self.reading.signature, sender=self.sender)

    def take(self) -> bool:
        """False if it is to stay in the inbox."""
        source = self.reading.by_headers(self.headers)
        who = identify(source)
        if who.role in HEARD_EARLY:  # it came too late for this command to hear it
            return False
        if self.headers.machine == "automatic":
            self.intake.away.add(self.sender)
        try:
            if self.headers.machine == "bounce":
                self._bounced()
            elif who.rule == "nobody_to_ask":
                return self._wait_for_an_address(source, who)
            elif who.rule == "machine" or ((source.sign or source.gms_sign) and who.role == "nobody"):
                self._refuse(source, who, self.file)
            elif not self._open(source, who):
                return False
            self.answering.record()
        except EXPECTED:
            raise
        except Exception:  # what came out of the guard may still be such that it cannot be stored
            self._give_up(who)
        return True

    def _give_up(self, who: Who) -> None:
        answering, problem = Answering(self.reading, self.file, self.id), self.week.wording.problem("damaged")
        for delegate in who.delegates:
            answering.cannot_read(delegate, self.file, problem)
        if not who.delegates:
            answering.tell_the_gm(replace(problem, file=self.file.label))
        answering.record()

    def _wait_for_an_address(self, source: Source, who: Who) -> bool:
        """It stays until the run, and counts if the GM lists its sender meanwhile."""
        self.intake.warnings.append(self.reading.refusal(source, who, self.file))
        self.intake.ignored.add(self.file.label)
        return False

    def _bounced(self) -> None:
        bounce: Bounce | None = Bounce([], "", [], False)
        with suppress(CannotRead):
            bounce = self.reading.run(read_bounce, self._raw(), self.headers)
        if bounce:
            owners = Source(self.reading.people, None, self.reading.sign(*bounce.codes)).owners
            owners = owners or [each for to in bounce.addresses for each in self.reading.people.by_address.get(to, ())]
            whose = [f"{each.name} ({each.email})" for each in owners[:1]] or bounce.addresses[:5]
            self.answering.tell_the_gm(self.week.wording.problem("bounce", whose, bounce.reason, file=self.file.label))

    def _refuse(self, source: Source, who: Who, what: Arrival) -> None:
        self.answering.tell_the_gm(self.reading.refusal(source, who, what))
        if who.rule not in ("machine", "gm_to_others"):
            for player in source.players[:1]:
                self.store.add_source(self.id)
                self.answering.remark(player, "not_theirs", player.name, shorten(tidy(what.name)))

    def _open(self, source: Source, who: Who) -> bool:
        parcel, attached, fault = Parcel(), list[Arrival](), None
        try:
            parcel, attached = self.opened()
        except CannotRead as error:
            fault = error.problem
        stamped = [(each, self.reading.by_stamp(each, self.sender)) for each in attached]
        books = [(arrival, its, identify(its)) for arrival, its in stamped if its.sign]
        shown = source.sign
        for _, its, theirs in books:  # with no code, the words go with the first workbook that may be the sender's
            if its.sign and not shown and (theirs.role == "delegate" or (theirs.role == "held" and not who.delegates)):
                who, shown = theirs, replace(its.sign, updates={})
        for _, its, theirs in books:
            if theirs.rule == "nobody_to_ask" and not who.delegates:
                return self._wait_for_an_address(its, theirs)
        if not self._is_in_time([*who.delegates, *(each for _, _, theirs in books for each in theirs.delegates)]):
            return False
        if who.delegates:
            self.store.add_source(self.id)
        elif not books:
            self._refuse(source, who, self.file)
        answered, held = self._take_workbooks(books, who)
        asked = [*held, *(who.delegates if who.role == "held" else ())]
        for sender in source.players[:1] if asked else ():
            self.answering.remark(sender, "held_for_a_colleague", sender.name, asked[0].name, who.role == "held")
        for delegate in () if self.week.over else who.delegates:
            if not answered:
                self.answering.add(delegate)
            try:
                self._take_words(delegate, parcel, shown, who, held.pop(delegate, []) if who.role == "held" else [])
            except CannotRead as error:
                fault = error.problem
            if fault:
                self.answering.cannot_read(delegate, self.file, fault, may_hold_orders=who.role == "delegate")
        for owner, claims in held.items():
            self.answering.add(owner, self._held(claims))
        self._other_files([arrival for arrival, its in stamped if not its.sign], who, bool(books))
        if any(each.looks_like_a_workbook for each in attached):
            self.reading.note_workbook_from([*source.players[:1], *(who.delegates if who.role == "delegate" else ())])
        return True

    def _is_in_time(self, delegates: list[Delegate]) -> bool:
        """Mail that is late stays in the inbox, so that it counts after all if the GM moves the deadline."""
        week, arrived = self.week, self.file.arrived or 0
        for delegate in delegates:
            team = self.teams[delegate.faction]
            if (team.id, delegate.name) in week.in_doubt:
                return False
            if week.is_due and int(arrived) > last_moment(week, team):
                when = week.settings.schedule.shown(arrived)
                self.intake.late[team.id].append(
                    week.wording.problem("too_late", delegate.name, when, week.number, about=self.id)
                )
                return False
        return True

    def _take_workbooks(
        self, books: list[tuple[Arrival, Source, Who]], writer: Who
    ) -> tuple[bool, dict[Delegate, list[Claim]]]:
        """Returns whether any was taken into the open week, and those that are held, by who is to be asked."""
        own, held = defaultdict[Delegate, list[Claim]](list), defaultdict[Delegate, list[Claim]](list)
        for arrival, source, who in books:
            if not (source.sign and who.delegates):
                self._refuse(source, who, arrival)
                continue
            # For a copy of the home workbook, the code says better than the address who sent it.
            named = [
                each for each in writer.delegates if each.faction == source.sign.faction and not source.is_personal
            ]
            delegate = (named if writer.role == who.role and named else who.delegates)[0]
            (own if who.role == "delegate" else held)[delegate].append(Claim(arrival, source.sign, delegate))
        taken = [self._take_claims(delegate, claims) for delegate, claims in own.items()]
        return any(taken), held

    def _take_claims(self, delegate: Delegate, claims: list[Claim]) -> bool:
        team = self.teams[delegate.faction]
        try:
            taken = self.reading.run_in_week(take_workbooks, team, claims, {}, sender=self.sender)
        except CannotRead as error:
            self.answering.cannot_read(delegate, claims[0].arrival, error.problem)
            return False
        for trouble in keep(self.store, team, taken, self.intake):
            self.answering.cannot_read(delegate, trouble.arrival, trouble.problem)
        return self.week.number in dict(taken.updates)

    def _held(self, claims: list[Claim]) -> Held:
        """The hold on a mail from another address, with its workbooks. Its words are added when they are read."""
        paths, lines = [], list[str]()
        for claim in claims:
            team = self.teams[claim.issued.faction]
            paths.append(sender_of(self.week, team, claim).source)
            self.intake.sources[paths[-1]] = claim.arrival
            self.intake.read_again.add(paths[-1])
            lines.append(f"The workbook {shorten(tidy(claim.arrival.name))}")
            with suppress(CannotRead):
                lines += self.reading.run_in_week(lines_in, team, claim, sender=self.sender)
        return Held(self.id, "", "other address", self.sender or "no address", None, tuple(paths), tuple(lines))

    def _take_words(self, delegate: Delegate, parcel: Parcel, shown: Shown | None, who: Who, held: list[Claim]) -> None:
        reading, team = self.reading, self.teams[delegate.faction]
        text = reading.run(text_of, parcel, sender=self.sender)
        signs = {code: reading.sign(code) for code in codes_at_edges(text)}
        reply = Reply(
            team,
            delegate,
            replace(self.answering.update, delegate=delegate.id),
            shown,
            text,
            codes={code for code, sign in signs.items() if sign and (sign.faction == team.id or not shown)},
            sent=reading.sent.to(team.id, shown),
            to_hold=self._held(held) if who.role == "held" else None,
            may_confirm=not reading.people.is_anyones(self.sender),
        )
        changes, confirmed = reading.run_in_week(understand, reply, sender=self.sender)
        if changes:
            self.answering.add(delegate, *changes)
        for each, written in confirmed:
            self._redeem(delegate, each, written)

    def _redeem(self, delegate: Delegate, held: Held, written: float | None) -> None:
        """The address of a mail that is confirmed is now theirs too, and its workbooks are taken in."""
        team, reading = self.teams[delegate.faction], self.reading
        if "@" in held.sender and not reading.people.is_anyones(held.sender):
            known = team.delegates[delegate.id]
            team.delegates[known.id] = replace(known, other_addresses=(*known.other_addresses, held.sender))
            self.store.keep_delegates([team.delegates[known.id]])
            reading.people.by_address[held.sender] = [team.delegates[known.id]]
        claims = []
        for path in held.workbooks:
            file = Arrival(path, "inbox", path, mail=self.file.mail, arrived=written)
            try:
                content = read_loose(self.week.folder.path(path))
                (arrival,) = reading.run(
                    in_file, replace(file, fingerprint=fingerprint(content)), content, reading.signature
                )
            except (CannotRead, OSError):
                self.answering.cannot_read(delegate, file, self.week.wording.problem("damaged"))
            else:
                if sign := reading.sign(arrival.stamp.token):
                    claims.append(Claim(arrival, sign, delegate))
        if claims:
            reading.note_workbook_from([delegate])
            self.answering.record()  # the lines in its words have their numbers already
            self._take_claims(delegate, claims)

    def _other_files(self, attached: list[Arrival], who: Who, has_workbook: bool) -> None:
        """Such as a picture in a signature, or a spreadsheet that is no workbook of this campaign's."""
        others = [each.name for each in attached if not each.looks_like_a_workbook]
        for delegate in who.delegates if others and not has_workbook and who.role == "delegate" else ():
            self.answering.add(
                delegate, Said(f"(attached {shorten(tidy(', '.join(others)), 200)}, which is in the archive)")
            )
        for arrival in (each for each in attached if each.looks_like_a_workbook and who.delegates):
            meant = [each for each in who.delegates if is_meant_as_orders(self.reading, self.headers, arrival, each)]
            problem, is_theirs = self.reading.why_unknown(arrival), bool(meant) and who.role == "delegate"
            self.answering.cannot_read((meant or who.delegates)[0], arrival, problem, is_theirs)

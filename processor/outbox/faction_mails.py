"""A faction's mail. Each delegate gets their own, with their code and their workbook."""

import re
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from processor.campaign.folder import week_name
from processor.campaign.needs import last_moment
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Envelope, Key, Kind
from processor.campaign.team import Team
from processor.channels.mail.compose import Letter
from processor.channels.xlsx.package import Package
from processor.forms.sentences import example
from processor.orderbook.verdicts import Judged
from processor.outbox.jobs import Job
from processor.outbox.mails import Mails, News, coded_letter, rulebook_of
from processor.outbox.notices import Notice, notice_of
from processor.outbox.paths import delegates_path
from processor.outbox.receipts import sentences_for
from processor.outbox.wanted import Wanted
from processor.reports.documents import FactionReport, Part
from processor.reports.wording import NOTICES, SUBJECTS
from processor.rules.dice import dice_key, seal
from processor.rules.names import WORLD

# These mails show how things stand, so they leave no need for some notices.
_IN_A_REPORT = (Kind.SCENE, Kind.BID)
_IN_A_WELCOME = (Kind.SCENE, Kind.BID, Kind.MOVED, Kind.UNDONE, Kind.RETURNED, Kind.PAUSED, Kind.RESUMED)


class FactionMails(Mails):
    def __init__(self, week: OpenWeek, team: Team, job: Job, workbooks: Mapping[str, bytes], link: str = "") -> None:
        """`workbooks` go by the delegates' ids."""
        super().__init__(week)
        self.team, self.job, self.workbooks, self.link = team, job, workbooks, link
        self.slug = week.roster.members[team.id].slug
        self.about = {"faction": week.names[team.id], "week": week.number, "masthead": week.masthead}

    def write_all(self, news: News | None, report: FactionReport | None, may_welcome: bool) -> None:
        """A report, a welcome and a notice, as far as each is due. An item goes in the first with a place for it."""
        for key in self.job.files(Kind.WELCOME) if may_welcome else ():
            subject, part = self._welcome(mailed=False)
            page = self.week.folder.root / "reports" / "welcome" / f"{self.slug}.html"
            self.files[page] = self.printer.page(subject, part.html).encode()
            self.envelopes.append(Envelope(key, "written", self.week.now.timestamp()))
        for delegate in self.week.with_addresses(self.team):
            due = {key: content for key, content in self.job.due.items() if key.reader == delegate.id}
            weekly, welcome = _take(due, Kind.REPORT), _take(due, Kind.WELCOME)
            if weekly and news and report:
                answers = {key: due.pop(key) for key in list(due) if key.week == self.week.number - 1}
                answers |= _take(due, Kind.SHEET)
                self._weekly(delegate, [*weekly, *answers, *_take(due, *_IN_A_REPORT)], answers, news, report)
            if welcome and may_welcome:
                subject, part = self._welcome(mailed=True)
                sheet = _take(due, Kind.SHEET)
                parts = [*self._boxed(self._boxes(self._notice_of(sheet))), part, *self._agenda(delegate, in_full=True)]
                letter = self._letter(delegate, subject, parts)
                self._post(delegate, [*welcome, *sheet, *_take(due, *_IN_A_WELCOME)], "welcome", "", letter)
            if due and delegate.id in self.job.notify:
                self._notice(delegate, due)

    def _weekly(self, delegate: Delegate, keys: list[Key], answers: Wanted, news: News, report: FactionReport) -> None:
        played, notice = self.week.number - 1, self._notice_of(answers)
        boxed = self._boxed(self._boxes(notice)) + self._bulletin(notice)
        parts = [report.glance, *boxed, *self._agenda(delegate, in_full=True), *self._answers(notice, played)]
        parts += [report.events, news.part, report.figures]
        files = {f"{self.slug}-week-{played}.json": report.json} | news.files
        letter = replace(self._letter(delegate, report.title, parts, files), images=news.images, answers=notice.answers)
        self._post(delegate, keys, week_name(played), "", letter)

    def _welcome(self, mailed: bool) -> tuple[str, Part]:
        week, id = self.week, self.team.id
        position, book = week.outlook.position(id), self.team.books.get(week.number)
        part = self.printer.part(
            "welcome",
            **self.about,
            rules=week.rules,
            position=position,
            standings=week.outlook.standings(final=False) if week.number > 1 else [],
            story=self.job.story,
            voters=book.voters if book else (),
            seals=[seal(dice_key(week.secret, week.number, owner)) for owner in (id, WORLD)],
            others=[name for name in week.directory.factions.names if name != position.faction],
            mailed=mailed,
            actions=[example(each.name, week.directory.orders[each.name]) for each in week.directory.catalogue.actions],
            meanings=[week.directory.orders[each.name].help for each in week.directory.catalogue.actions],
        )
        return week.wording.say("welcome_subject", week.masthead, position.faction, template=SUBJECTS), part

    def _notice(self, delegate: Delegate, items: Wanted) -> None:
        week, id, notice = self.week, self.team.id, self._notice_of(items)
        boxes = self._boxes(notice)
        parts = self._boxed(boxes) + self._bulletin(notice)
        parts += self._answers(notice, week.number)
        parts += self._agenda(delegate, always=bool(notice.receipts or notice.received or notice.reminded))
        if notice.received or notice.problems or notice.remarks or notice.post or notice.scenes or notice.reminded:
            # One that played last week has its seal already.
            sealed = "" if week.submitted(id) else seal(dice_key(week.secret, week.number, id))
            chosen = [each.brief for each in self.job.agendas[delegate.id].scenes if each.chosen]
            parts.append(self.printer.part("notice", notice=notice, **self.about, seal=sealed, chosen=chosen))
        faults = ["look"] if notice.problems else []
        faults += ["correction" for receipt in notice.receipts if receipt.wants_correction]
        letter = self._letter(
            delegate, self._subject(notice, boxes), parts, faults=faults, attach=delegate.id in self.job.attach
        )
        own = Key(Kind.NOTICE, week.number, id, delegate.id)
        number = 1 + max((int(key.subject) for key in self.team.told if key._replace(subject="") == own), default=0)
        keys, folder = [own._replace(subject=str(number)), *items], f"notices/{week_name(week.number)}"
        self._post(delegate, keys, folder, f"{number:03}", replace(letter, answers=notice.answers))

    def _notice_of(self, items: Wanted) -> Notice:
        notice = notice_of(self.team, self.job.found.judged if self.job.found else Judged(), items)
        asked = {word for each in notice.receipts for word in each.asked}
        notice.sentences = sentences_for(self.week, self.team.id) if "help" in asked else []
        notice.past = self.job.past if "history" in asked else None
        return notice

    def _boxes(self, notice: Notice) -> list[tuple[str, str]]:
        wording, week = self.week.wording, self.week.number
        return [box for kind, about in notice.others for box in wording.labelled(kind, week, about, template=NOTICES)]

    def _boxed(self, boxes: list[tuple[str, str]]) -> list[Part]:
        return [self.printer.part("boxes", boxes=boxes)] if boxes else []

    def _bulletin(self, notice: Notice) -> list[Part]:
        has_one = notice.undone or notice.moved or notice.from_the_gm
        return [self.printer.part("bulletin", notice=notice, **self.about)] if has_one else []

    def _subject(self, notice: Notice, boxes: list[tuple[str, str]]) -> str:
        week = self.week
        if boxes:
            return week.wording.say("titled_subject", week.masthead, week.number, boxes[0][0], template=SUBJECTS)
        first_that_fits = {
            "undone_subject": notice.undone,
            "moved_subject": notice.moved,
            "held_subject": any(receipt.sender for receipt in notice.receipts),
            "asked_subject": any(receipt.questions for receipt in notice.receipts),
            "receipt_subject": notice.receipts,
            "vote_subject": notice.votes_wanted,
            "from_the_gm_subject": notice.from_the_gm,
            "bids_subject": notice.bids,
            "in_your_name_subject": notice.in_their_name and not (notice.problems or notice.received),
            "notice_subject": True,
        }
        macro = next(macro for macro, fits in first_that_fits.items() if fits)
        return week.wording.say(macro, week.masthead, week.number, week.names[self.team.id], notice, template=SUBJECTS)

    def _answers(self, notice: Notice, number: int) -> list[Part]:
        played = number if number < self.week.number else 0
        parts = [self.printer.part("receipt", own=notice, **self.about, played=played)] if notice.receipts else []
        if any("rules" in each.asked for each in notice.receipts):
            parts.append(self.printer.part("rules", book=rulebook_of(self.week)))
        if notice.in_their_name:
            parts.append(self.printer.part("in_your_name", told=notice.in_their_name, week=number))
        return parts

    def _agenda(self, delegate: Delegate, always: bool = False, in_full: bool = False) -> list[Part]:
        """`in_full` is for a mail that opens a week. It adds the scenes' stories, and the best moves."""
        week, agenda = self.week, self.job.agendas[delegate.id]
        moves = week.outlook.position(self.team.id).moves if in_full and week.is_playing(self.team) else []
        if not (agenda.lines or agenda.offers or agenda.scenes or agenda.bids or moves or always):
            return []
        return [self.printer.part("agenda", agenda=agenda, week=week.number, in_full=in_full, moves=moves)]

    def _letter(
        self,
        delegate: Delegate,
        subject: str,
        parts: list[Part],
        files: Mapping[str, bytes] = {},
        faults: Collection[str] = (),
        attach: bool = True,
    ) -> Letter:
        """`faults` is what the mail asks for beside its agenda."""
        week, agenda = self.week, self.job.agendas[delegate.id]
        has_one = attach and delegate.id in self.workbooks
        workbook = {self._file_name(delegate): self.workbooks[delegate.id]} if has_one else {}
        masthead, closed = week.masthead, not agenda.is_open
        if week.is_due and week.is_playing(self.team):
            masthead = replace(masthead, deadline=week.settings.schedule.shown(last_moment(week, self.team)))
        is_over = not week.is_playing(self.team)  # for them, if they are retired
        about = {"week": week.number, "masthead": masthead, "over": is_over, "closed": closed, "rules": week.rules}
        about |= {"paused": bool(week.deadline.paused), "when_ready": agenda.wants_ready}
        link = "" if delegate.id in self.job.access.shut_out else self.link
        cover = self.printer.part("cover", **about, agenda=agenda, faults=faults, link=link, attached="".join(workbook))
        questions = (
            [self.printer.part("questions", agenda=agenda, week=week.number)] if agenda.held and not closed else []
        )
        return coded_letter(self.printer, subject, agenda.code, [cover, *questions, *parts], {**workbook, **files})

    def _post(self, delegate: Delegate, keys: list[Key], folder: str, mark: str, letter: Letter) -> None:
        path = delegates_path(self.week, self.team, delegate, folder, mark)
        self.address(keys, path, delegate.name, delegate.email, letter)

    def _file_name(self, delegate: Delegate) -> str:
        """Colleagues' files have different names, so that saving one in the inbox does not replace another."""
        suffix = "xlsm" if delegate.workbook and Package(self.workbooks[delegate.id]).has_macros else "xlsx"
        present = [each.id for each in self.team.present]
        if len(present) == 1:
            return f"{self.slug}-week-{self.week.number}.{suffix}"
        names = [re.sub(r"[^a-z0-9]+", "-", each.name.lower()).strip("-")[:24] for each in self.team.present]
        place = present.index(delegate.id)
        whose = names[place] if names[place] and names.count(names[place]) == 1 else f"{names[place]}-{place + 1}"
        return f"{self.slug}-week-{self.week.number}-{whose.lstrip('-')}.{suffix}"


def _take(due: Wanted, *kinds: Kind) -> Wanted:
    """Take the items of some kinds out of those that are due."""
    return {key: due.pop(key) for key in list(due) if key.kind in kinds}

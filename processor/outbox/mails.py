"""The mails of a campaign, written to the outbox."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from processor.campaign.folder import week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Envelope
from processor.channels.mail.compose import Letter
from processor.channels.mail.quotes import edge
from processor.channels.xlsx.package import Package
from processor.files import save
from processor.forms.grid.contents import digest
from processor.forms.sentences import example
from processor.intake.lateness import last_moment
from processor.outbox.agenda import Agenda
from processor.outbox.fitting import fitted
from processor.outbox.notices import Notice, Personal
from processor.outbox.outbox import delegates_path, mail_path, welcome_page, with_addresses
from processor.outbox.workbooks.history import done_in_their_name
from processor.reports.documents import CHART, FactionReport, Newsletter, Part, Printer
from processor.reports.newsletter import Paper
from processor.reports.shapes import GMView
from processor.rules.dice import dice_key, seal
from processor.rules.names import WORLD

SUBJECTS = "mail.txt.j2"
# No template can leave these out, since they are how a quoted mail is told from the reply to it.
_EDGE = '<div style="padding:2px;color:#8a8174;font:10px Arial,sans-serif;text-align:center">{}</div>'


@dataclass
class News:
    """The newsletter, ready to go in anyone's mail."""

    subject: str
    part: Part
    files: dict[str, bytes]
    images: dict[str, bytes]

    @classmethod
    def of(cls, newsletter: Newsletter) -> "News":
        part, whole = newsletter.for_mail()
        chart = newsletter.chart
        return cls(newsletter.title, part, {"newsletter.zip": whole} if whole else {}, {CHART: chart} if chart else {})


class Mails:
    """Mails that are written and addressed, and not yet saved."""

    def __init__(self, week: OpenWeek, date: str) -> None:
        self.week, self.date, self.printer = week, date, Printer(week.wording)
        self.files: dict[Path, bytes] = {}
        self.envelopes: list[Envelope] = []

    def to_readers(self, news: News) -> None:
        played = self.week.number - 1
        letter = self.letter(news.subject, [news.part], news.files, news.images)
        for reader in self.week.roster.readers():
            envelope = Envelope(mail_path(week_name(played), "reader", reader.email), played, reader.email, "filed")
            self.address(envelope, reader.name, letter)

    def announce_to_readers(self, mark: str, text: str) -> None:
        week, notice = self.week, Notice(from_the_gm=[text])
        subject = week.wording.say("from_the_gm_subject", week.masthead, week.number, "", notice, template=SUBJECTS)
        part = self.printer.part("bulletin", notice=notice, week=week.number, masthead=week.masthead)
        for reader in week.roster.readers():
            path = mail_path(f"notices/{week_name(week.number)}", f"reader-{mark[:6]}", reader.email)
            self.address(
                Envelope(path, week.number, reader.email, "filed"), reader.name, self.letter(subject, [part], {}, {})
            )

    def to_gm(self, view: GMView, paper: Paper, news: News) -> None:
        """Their report, or its preview, and then the newsletter."""
        week, played, address = self.week, view.edition.week, self.week.settings.mail.gm_address
        if not address:
            return
        subject = week.wording.say("report_subject", view.edition, "GM", template=SUBJECTS)
        parts = [self.printer.part("gm", view=view, paper=paper, mailed=True), news.part]
        path = mail_path(week_name(played), "gm", address)
        if view.edition.preview:
            parts.insert(0, self.printer.part("approval", week=played, command=week.folder.command("run")))
            path = mail_path("gm", f"{week_name(played)}-preview-{week.deadline.moves}", address)
        self.address(Envelope(path, played, address, "filed"), "", self.letter(subject, parts, news.files, news.images))

    def letter(self, subject: str, parts: list[Part], files: dict[str, bytes], images: dict[str, bytes]) -> Letter:
        html, whole = fitted(self.printer, subject, parts)
        text = "\n".join(part.text for part in parts if part.text.strip())
        return Letter(subject, html, text, files | {"whole-mail.html": whole.encode()} if whole else files, images)

    def address(self, envelope: Envelope, name: str, letter: Letter) -> None:
        week, mail = self.week, self.week.settings.mail
        identity = f"{envelope.path} {week.run_name if envelope.week else ''}"
        message = letter.to(mail.sender, name, envelope.address, self.date, identity, week.secret)
        self.files[week.folder.root / envelope.path] = message
        self.envelopes.append(replace(envelope, status="waiting") if mail.smtp_host else envelope)

    def save(self) -> list[Envelope]:
        for path, content in self.files.items():
            save(path, content)
        return self.envelopes


class FactionMails(Mails):
    """Each delegate gets a mail of their own, with their code and their workbook."""

    def __init__(
        self,
        week: OpenWeek,
        date: str,
        id: str,
        workbooks: Mapping[str, bytes],
        agendas: Mapping[str, Agenda],
        link: str = "",
    ) -> None:
        """`workbooks` and `agendas` go by the delegates' ids."""
        super().__init__(week, date)
        self.id, self.workbooks, self.agendas, self.link = id, workbooks, agendas, link
        self.slug, self.delegates = week.roster.members[id].slug, with_addresses(week, id)

    def weekly(self, news: News, report: FactionReport) -> None:
        played = self.week.number - 1
        files = {f"{self.slug}-week-{played}.json": report.json} | news.files
        for delegate in self.delegates:
            path = delegates_path(self.week, delegate, week_name(played))
            told = done_in_their_name(self.week, delegate, played)
            parts = [*self._agenda(delegate), *self._in_your_name(told, played), report.part, news.part]
            self._write(delegate, path, played, report.title, parts, files, news.images)

    def welcome(self, welcomed: set[str]) -> None:
        """To each delegate who has not had one, and as a page for a GM who sends no mail."""
        week = self.week
        seals = [seal(dice_key(week.secret, week.number, owner)) for owner in (self.id, WORLD)]
        book = week.books[self.id].get(week.number)
        position, voters = week.outlook.position(self.id), book.voters if book else ()
        about = {"masthead": week.masthead, "week": week.number, "rules": week.rules}
        others = [name for name in week.directory.factions.names if name != position.faction]
        actions = [example(each.name, week.directory.orders[each.name]) for each in week.directory.catalogue.actions]
        part = self.printer.part(
            "welcome", **about, position=position, voters=voters, seals=seals, others=others, actions=actions
        )
        subject = week.wording.say("welcome_subject", week.masthead, position.faction, template=SUBJECTS)
        for delegate in self.delegates:
            if (path := delegates_path(week, delegate, "welcome")) not in welcomed:
                self._write(delegate, path, 0, subject, [part, *self._agenda(delegate)], {}, {})
        self.files[welcome_page(week, self.id)] = self.printer.page(subject, part.html).encode()

    def notice(self, notice: Notice) -> None:
        week, name = self.week, self.week.names[self.id]
        about = {"faction": name, "week": week.number, "masthead": week.masthead}
        # One that played last week has its seal already.
        sealed = "" if week.submitted(self.id) else seal(dice_key(week.secret, week.number, self.id))
        shared = [self.printer.part("notice", notice=notice, **about, seal=sealed)] if notice.for_everyone else []
        bulletin = [self.printer.part("bulletin", notice=notice, **about)] if notice.has_bulletin else []
        for delegate in (each for each in self.delegates if each.id in notice.readers):
            own = notice.readers[delegate.id]
            parts = [self.printer.part("receipt", own=own, **about)] if own.receipts else []
            parts += self._in_your_name(own.in_their_name, week.number)
            parts += self._agenda(delegate, always=bool(own.receipts or notice.received or own.reminder))
            faults = bool(notice.problems or any(receipt.not_understood for receipt in own.receipts))
            path = delegates_path(week, delegate, f"notices/{week_name(week.number)}", digest(notice.notes)[:6])
            self._write(
                delegate, path, week.number, self._subject(notice, own), bulletin + parts + shared, {}, {}, faults
            )

    def _subject(self, notice: Notice, own: Personal) -> str:
        week = self.week
        if notice.undone or notice.moved:
            macro = "undone_subject" if notice.undone else "moved_subject"
        elif own.receipts or own.votes_wanted:
            macro = "receipt_subject" if own.receipts else "vote_subject"
        elif notice.bids or notice.from_the_gm:
            macro = "from_the_gm_subject" if notice.from_the_gm else "bids_subject"
        else:
            macro = "notice_subject" if notice.for_everyone or own.reminder else "in_your_name_subject"
        return week.wording.say(macro, week.masthead, week.number, week.names[self.id], notice, template=SUBJECTS)

    def _agenda(self, delegate: Delegate, always: bool = False) -> list[Part]:
        agenda = self.agendas[delegate.id]
        has_something = agenda.lines or agenda.offers or agenda.scenes or agenda.held or agenda.bids
        return [self.printer.part("agenda", agenda=agenda, week=self.week.number)] if has_something or always else []

    def _in_your_name(self, told: list[str], number: int) -> list[Part]:
        return [self.printer.part("in_your_name", told=told, week=number)] if told else []

    def _write(
        self,
        delegate: Delegate,
        path: str,
        number: int,
        subject: str,
        parts: list[Part],
        files: dict[str, bytes],
        images: dict[str, bytes],
        faults: bool = False,
    ) -> None:
        """With `faults`, the mail tells of something that is to be put right."""
        week, agenda = self.week, self.agendas[delegate.id]
        workbook = {self._file_name(delegate): self.workbooks[delegate.id]} if delegate.id in self.workbooks else {}
        masthead, closed = week.masthead, False
        if week.is_due:
            grace_ends = last_moment(week, self.id)
            closed = week.now.timestamp() >= grace_ends
            masthead = replace(masthead, deadline=week.settings.schedule.shown(grace_ends))
        about = {"week": week.number, "masthead": masthead, "over": week.over, "closed": closed, "rules": week.rules}
        cover = self.printer.part(
            "cover", **about, agenda=agenda, faults=faults, link=self.link, attached="".join(workbook)
        )
        top, end = (
            Part(_EDGE.format(text), f"{text}\n") for text in (edge("top", agenda.code), edge("end", agenda.code))
        )
        letter = self.letter(f"{subject} [{agenda.code}]", [top, cover, *parts, end], workbook | files, images)
        self.address(Envelope(path, number, delegate.email, "filed", self.id), delegate.name, letter)

    def _file_name(self, delegate: Delegate) -> str:
        """Colleagues' files have different names, so that saving one in the inbox does not replace another."""
        suffix = "xlsm" if delegate.workbook and Package(self.workbooks[delegate.id]).has_macros else "xlsx"
        present = [each.id for each in self.week.present(self.id)]
        if len(present) == 1:
            return f"{self.slug}-week-{self.week.number}.{suffix}"
        names = [re.sub(r"[^a-z0-9]+", "-", each.name.lower()).strip("-")[:24] for each in self.week.present(self.id)]
        place = present.index(delegate.id)
        whose = names[place] if names[place] and names.count(names[place]) == 1 else f"{names[place]}-{place + 1}"
        return f"{self.slug}-week-{self.week.number}-{whose.lstrip('-')}.{suffix}"

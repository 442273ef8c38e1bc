"""The mails of a campaign, written to the outbox."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from processor.campaign.folder import week_name
from processor.campaign.records import Delegate, Envelope
from processor.deliver.history import done_in_their_name
from processor.deliver.notices import Notice
from processor.deliver.outbox import by_address, mail_path, welcome_page, welcome_path
from processor.files import save
from processor.mail.compose import Letter, head
from processor.open_week import OpenWeek
from processor.reports.documents import CHART, FactionReport, Newsletter, Part, Printer
from processor.rules.dice import dice_key, seal
from processor.rules.names import WORLD
from processor.workbooks.contents import digest
from processor.workbooks.xlsx.package import Package

SUBJECTS = "mail.txt.j2"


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
        body = self.letter(news.subject, [news.part], news.files, news.images).body()
        for reader in self.week.roster.readers():
            envelope = Envelope(mail_path(week_name(played), "reader", reader.email), played, reader.email, "filed")
            self.address(envelope, reader.name, news.subject, body)

    def letter(self, subject: str, parts: list[Part], files: dict[str, bytes], images: dict[str, bytes]) -> Letter:
        html = self.printer.page(subject, *(part.html for part in parts))
        return Letter(subject, html, "\n\n".join(part.text for part in parts), files, images)

    def address(self, envelope: Envelope, name: str, subject: str, body: bytes) -> None:
        week, mail = self.week, self.week.settings.mail
        identity = f"{envelope.path} {week.run_name if envelope.week else ''}"
        top = head(subject, mail.sender, name, envelope.address, self.date, identity, week.secret)
        self.files[week.folder.root / envelope.path] = top + body
        self.envelopes.append(replace(envelope, status="waiting") if mail.smtp_host else envelope)

    def save(self) -> list[Envelope]:
        for path, content in self.files.items():
            save(path, content)
        return self.envelopes


class FactionMails(Mails):
    """Each address gets one mail, with the workbook of each delegate who is at it."""

    def __init__(self, week: OpenWeek, date: str, id: str, workbooks: Mapping[str, bytes], link: str = "") -> None:
        """`workbooks` go by the delegates' ids."""
        super().__init__(week, date)
        self.id, self.workbooks, self.link = id, workbooks, link
        self.slug, self.addresses = week.roster.members[id].slug, by_address(week, id)

    def weekly(self, news: News, report: FactionReport) -> None:
        played = self.week.number - 1
        files = {f"{self.slug}-week-{played}.json": report.json} | news.files
        for delegates in self.addresses:
            path = mail_path(week_name(played), self.slug, delegates[0].email)
            told = [text for delegate in delegates for text in done_in_their_name(self.week, delegate, played)]
            parts = [*self._in_your_name(told, played), report.part, news.part]
            self._write(delegates, path, played, report.title, parts, files, news.images)

    def welcome(self, welcomed: set[str]) -> None:
        """To each delegate who has not had one, and as a page for a GM who sends no mail."""
        week = self.week
        seals = [seal(dice_key(week.secret, week.number, owner)) for owner in (self.id, WORLD)]
        book = week.books[self.id].get(week.number)
        position, voters = week.outlook.position(self.id), book.voters if book else ()
        about = {"masthead": week.masthead, "week": week.number, "rules": week.rules}
        part = self.printer.part("welcome", **about, position=position, voters=voters, seals=seals)
        subject = week.wording.say("welcome_subject", week.masthead, position.faction, template=SUBJECTS)
        for delegates in self.addresses:
            if (path := welcome_path(week, delegates[0])) not in welcomed:
                self._write(delegates, path, 0, subject, [part], {}, {})
        self.files[welcome_page(week, self.id)] = self.printer.page(subject, part.html).encode()

    def notice(self, notice: Notice) -> None:
        week, name = self.week, self.week.names[self.id]
        sealed = seal(dice_key(week.secret, week.number, self.id))
        part = self.printer.part(
            "notice", notice=notice, faction=name, week=week.number, masthead=week.masthead, seal=sealed
        )
        macro = "notice_subject" if notice.for_everyone else "in_your_name_subject"
        subject = week.wording.say(macro, week.masthead, week.number, name, notice, template=SUBJECTS)
        folder, stem = f"notices/{week_name(week.number)}", f"{self.slug}-{digest(notice.notes)[:6]}"
        for delegates in self.addresses:
            told = [text for delegate in delegates for text in notice.in_their_name.get(delegate.id, ())]
            if parts := self._in_your_name(told, week.number) + ([part] if notice.for_everyone else []):
                self._write(delegates, mail_path(folder, stem, delegates[0].email), week.number, subject, parts, {}, {})

    def _in_your_name(self, told: list[str], number: int) -> list[Part]:
        return [self.printer.part("in_your_name", told=told, week=number)] if told else []

    def _write(
        self,
        delegates: list[Delegate],
        path: str,
        number: int,
        subject: str,
        parts: list[Part],
        files: dict[str, bytes],
        images: dict[str, bytes],
    ) -> None:
        week = self.week
        workbooks = {self._file_name(each): self.workbooks[each.id] for each in delegates if each.id in self.workbooks}
        about = {"week": week.number, "masthead": week.masthead, "over": week.over}
        cover = self.printer.part("cover", **about, link=self.link, attached=" or ".join(workbooks))
        body = self.letter(subject, [cover, *parts], workbooks | files, images).body()
        self.address(Envelope(path, number, delegates[0].email, "filed", self.id), delegates[0].name, subject, body)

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

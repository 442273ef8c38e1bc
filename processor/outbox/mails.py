"""Writing mail to the outbox, and that of the newsletter's readers."""

from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import format_datetime
from functools import cached_property
from pathlib import Path

from processor.campaign.folder import week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind, Status
from processor.channels.mail.compose import Letter
from processor.channels.mail.quotes import edge
from processor.files import save_all
from processor.forms.grid.contents import digest
from processor.outbox.fitting import fitted
from processor.outbox.notices import Notice
from processor.outbox.paths import mail_path
from processor.reports.documents import CHART, Newsletter, Part, Printer
from processor.reports.newsletter import Paper
from processor.reports.rulebook import Rulebook
from processor.reports.wording import SUBJECTS

# No template can leave these out, since they are how a quoted mail is told from the reply to it.
_EDGE = '<div style="padding:2px;color:#6b6257;font:10px Arial,sans-serif;text-align:center">{}</div>'


@dataclass
class News:
    """The newsletter, ready to go in anyone's mail."""

    subject: str
    part: Part
    files: dict[str, bytes]
    images: dict[str, bytes]
    paper: Paper

    @classmethod
    def of(cls, newsletter: Newsletter) -> "News":
        part, whole = newsletter.for_mail()
        files, images = (
            {"newsletter.zip": whole} if whole else {},
            {CHART: newsletter.chart} if newsletter.chart else {},
        )
        return cls(newsletter.title, part, files, images, newsletter.paper)


def letter_of(
    printer: Printer, subject: str, parts: list[Part], files: Mapping[str, bytes] = {}, images: Mapping[str, bytes] = {}
) -> Letter:
    html, whole = fitted(printer, subject, parts)
    text = "\n".join(part.text for part in parts if part.text.strip())
    return Letter(subject, html, text, {**files, "whole-mail.html": whole.encode()} if whole else {**files}, {**images})


def coded_letter(
    printer: Printer, subject: str, code: str, parts: list[Part], files: Mapping[str, bytes] = {}
) -> Letter:
    """One that can be answered."""
    top, last = (Part(_EDGE.format(text), f"{text}\n") for text in (edge("top", code), edge("end", code)))
    return letter_of(printer, f"{subject} [{code}]", [top, *parts, last], files)


def rulebook_of(week: OpenWeek) -> Rulebook:
    return Rulebook.of(week.masthead, week.directory)


class Mails:
    """Mails that are written and addressed, and not yet saved."""

    def __init__(self, week: OpenWeek) -> None:
        self.week, self.printer = week, Printer(week.wording)
        self.files: dict[Path, bytes] = {}
        self.envelopes: list[Envelope] = []

    @cached_property
    def rules_file(self) -> dict[str, bytes]:
        """For readers, invitees and the GM, who get no faction's welcome."""
        book = rulebook_of(self.week)
        return {"rules.html": self.printer.unmailed_page(book.masthead.name, "rules.html.j2", book=book).encode()}

    def to_reader(self, key: Key, news: News) -> None:
        self._to_reader(
            key,
            week_name(key.week),
            "reader",
            letter_of(self.printer, news.subject, [news.part], news.files | self.rules_file, news.images),
        )

    def announce(self, key: Key, text: str) -> None:
        week, notice = self.week, Notice(from_the_gm=[text])
        subject = week.wording.say("from_the_gm_subject", week.masthead, week.number, "", notice, template=SUBJECTS)
        part = self.printer.part("bulletin", notice=notice, week=week.number, masthead=week.masthead)
        stem = f"reader-{digest([key.subject])[:6]}"
        self._to_reader(key, f"notices/{week_name(week.number)}", stem, letter_of(self.printer, subject, [part]))

    def _to_reader(self, key: Key, folder: str, stem: str, letter: Letter) -> None:
        reader = next(each for each in self.week.roster.readers() if each.email.casefold() == key.reader)
        self.address([key], mail_path(folder, stem, reader.email), reader.name, reader.email, letter)

    def address(self, keys: list[Key], path: str, name: str, address: str, letter: Letter) -> None:
        """`keys` has the items that are in it, its own first."""
        week, mail = self.week, self.week.settings.mail
        date = week.last.recorded if week.last and keys[0].week == week.last.week else format_datetime(week.now)
        identity = " ".join([address, *(str(part) for key in keys for part in key)])
        if keys[0].kind is Kind.WELCOME:  # a mailbox drops a second mail with the first one's Message-ID
            identity += f" {week.number}"
        self.files[week.folder.path(path)] = letter.to(mail.sender, name, address, date, identity, week.secret)
        status: Status = "waiting" if mail.smtp_host else "filed"
        self.envelopes += [Envelope(key, status, week.now.timestamp(), address, path) for key in keys]

    def save(self) -> list[Envelope]:
        save_all(self.files)
        return self.envelopes

"""Writing mail to the outbox, and that of the GM and the newsletter's readers."""

from dataclasses import dataclass
from email.utils import format_datetime
from pathlib import Path

from msgspec.structs import replace

from processor.campaign.folder import week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind, Status
from processor.channels.mail.compose import Letter
from processor.files import save_all
from processor.forms.grid.contents import digest
from processor.outbox.fitting import fitted
from processor.outbox.notices import Notice
from processor.outbox.paths import mail_path
from processor.reports.documents import CHART, Newsletter, Part, Printer
from processor.reports.newsletter import Paper
from processor.reports.shapes import GMView

SUBJECTS = "mail.txt.j2"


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


class Mails:
    """Mails that are written and addressed, and not yet saved."""

    def __init__(self, week: OpenWeek) -> None:
        self.week, self.printer = week, Printer(week.wording)
        self.files: dict[Path, bytes] = {}
        self.envelopes: list[Envelope] = []

    def to_reader(self, key: Key, news: News) -> None:
        self._to_reader(
            key, week_name(key.week), "reader", self.letter(news.subject, [news.part], news.files, news.images)
        )

    def announce(self, key: Key, text: str) -> None:
        week, notice = self.week, Notice(from_the_gm=[text])
        subject = week.wording.say("from_the_gm_subject", week.masthead, week.number, "", notice, template=SUBJECTS)
        part = self.printer.part("bulletin", notice=notice, week=week.number, masthead=week.masthead)
        stem = f"reader-{digest([key.subject])[:6]}"
        self._to_reader(key, f"notices/{week_name(week.number)}", stem, self.letter(subject, [part], {}, {}))

    def _to_reader(self, key: Key, folder: str, stem: str, letter: Letter) -> None:
        reader = next(each for each in self.week.roster.readers() if each.email.casefold() == key.reader)
        self.address([key], mail_path(folder, stem, reader.email), reader.name, reader.email, letter)

    def to_gm(self, key: Key, view: GMView, news: News, token: str) -> None:
        """Their report, or its preview, and then the newsletter."""
        week, address = self.week, self.week.settings.mail.gm_address
        if not address:
            self.envelopes.append(Envelope(key, "written", week.now.timestamp()))
            return
        subject = week.wording.say("report_subject", view.edition, "GM", template=SUBJECTS)
        parts = [self.printer.part("gm", view=view, paper=news.paper, mailed=True), news.part]
        path = mail_path(week_name(key.week), "gm", address)
        if key.kind is Kind.PREVIEW:
            parts.insert(0, self.printer.part("approval", week=key.week, command=week.folder.command("run")))
            path = mail_path("gm", f"{week_name(key.week)}-preview-{week.deadline.moves}", address)
        self.address(
            [key], path, "", address, replace(self.letter(subject, parts, news.files, news.images), token=token)
        )

    def letter(self, subject: str, parts: list[Part], files: dict[str, bytes], images: dict[str, bytes]) -> Letter:
        html, whole = fitted(self.printer, subject, parts)
        text = "\n".join(part.text for part in parts if part.text.strip())
        return Letter(subject, html, text, files | {"whole-mail.html": whole.encode()} if whole else files, images)

    def address(self, keys: list[Key], path: str, name: str, address: str, letter: Letter) -> None:
        """`keys` has the items that are in it, its own first."""
        week, mail = self.week, self.week.settings.mail
        date = week.last.recorded if week.last and keys[0].week == week.last.week else format_datetime(week.now)
        identity = " ".join([address, *(str(part) for key in keys for part in key)])
        self.files[week.folder.path(path)] = letter.to(mail.sender, name, address, date, identity, week.secret)
        status: Status = "waiting" if mail.smtp_host else "filed"
        self.envelopes += [Envelope(key, status, week.now.timestamp(), address, path) for key in keys]

    def save(self) -> list[Envelope]:
        save_all(self.files)
        return self.envelopes

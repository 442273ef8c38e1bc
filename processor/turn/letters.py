"""The mails of a campaign, written to the outbox."""

from dataclasses import dataclass
from pathlib import Path

from processor.campaign.folder import week_name
from processor.campaign.records import Envelope
from processor.files import save
from processor.mail.compose import Letter, head
from processor.reports.documents import CHART, FactionReport, Newsletter, Part, Printer
from processor.rules.dice import dice_key, seal
from processor.rules.names import WORLD
from processor.sheets.contents import digest
from processor.sheets.roster import Person
from processor.turn.notices import Notice
from processor.turn.outbox import mail_path, recipients, welcome_page, welcome_paths
from processor.turn.sitting import Sitting

SUBJECTS = "mail.txt.j2"


@dataclass
class News:
    """The newsletter, ready to go in anyone's mail."""

    subject: str
    part: Part
    whole: bytes | None
    chart: bytes | None

    @classmethod
    def of(cls, newsletter: Newsletter) -> "News":
        return cls(newsletter.title, *newsletter.for_mail(), newsletter.chart)


class Clerk:
    """Writes one faction's mail, or with a blank id the readers'."""

    def __init__(self, sitting: Sitting, id: str, date: str, workbook: bytes | None = None, link: str = "") -> None:
        self.sitting, self.id, self.date, self.link = sitting, id, date, link
        self.printer = Printer(sitting.wording)
        self.slug = sitting.roster.members[id].slug if id else "reader"
        self.workbook = {f"{self.slug}-week-{sitting.week}.xlsx": workbook} if workbook and not link else {}
        self.people = recipients(sitting, id)
        self.letters: list[tuple[Path, bytes]] = []
        self.envelopes: list[Envelope] = []

    def weekly(self, news: News, report: FactionReport | None) -> None:
        week = self.sitting.week - 1
        files = {"newsletter.zip": news.whole} if news.whole else {}
        parts, subject = [news.part], news.subject
        if report:
            parts, subject = [self._cover(), report.part, news.part], report.title
            files = self.workbook | {f"{self.slug}-week-{week}.json": report.json} | files
        letter = self._letter(subject, parts, files)
        letter.images = {CHART: news.chart} if news.chart else {}
        self._address(letter, week, {mail_path(week_name(week), self.slug, each): each for each in self.people})

    def welcome(self, welcomed: set[str]) -> None:
        """To each delegate who has not had one, and as a page for a GM who sends no mail."""
        sitting = self.sitting
        new = {path: person for path, person in welcome_paths(sitting, self.id).items() if path not in welcomed}
        seals = [seal(dice_key(sitting.secret, sitting.week, owner)) for owner in (self.id, WORLD)]
        position, voters = sitting.outlook.position(self.id), sitting.voters(sitting.week, self.id)
        about = {"masthead": sitting.masthead, "week": sitting.week, "rules": sitting.rules}
        part = self.printer.part("welcome", **about, position=position, voters=voters, seals=seals)
        subject = sitting.wording.say("welcome_subject", sitting.masthead, position.faction, template=SUBJECTS)
        self._address(self._letter(subject, [self._cover(), part], self.workbook), 0, new)
        self.letters.append((welcome_page(sitting, self.id), self.printer.page(subject, part.html).encode()))

    def notice(self, notice: Notice) -> None:
        sitting, name = self.sitting, self.sitting.names[self.id]
        part = self.printer.part(
            "notice",
            notice=notice,
            faction=name,
            week=sitting.week,
            masthead=sitting.masthead,
            seal=seal(dice_key(sitting.secret, sitting.week, self.id)),
        )
        subject = sitting.wording.say("notice_subject", sitting.masthead, sitting.week, name, notice, template=SUBJECTS)
        folder, stem = f"notices/{week_name(sitting.week)}", f"{self.slug}-{digest(notice.notes)[:6]}"
        letter = self._letter(subject, [self._cover(), part], self.workbook)
        self._address(letter, sitting.week, {mail_path(folder, stem, person): person for person in self.people})

    def file(self) -> list[Envelope]:
        for path, content in self.letters:
            save(path, content)
        return self.envelopes

    def _cover(self) -> Part:
        sitting = self.sitting
        about = {"week": sitting.week, "masthead": sitting.masthead, "over": sitting.over}
        return self.printer.part("cover", **about, link=self.link, attached=next(iter(self.workbook), ""))

    def _letter(self, subject: str, parts: list[Part], files: dict[str, bytes]) -> Letter:
        html = self.printer.page(subject, *(part.html for part in parts))
        return Letter(subject, html, "\n\n".join(part.text for part in parts), files)

    def _address(self, letter: Letter, week: int, people: dict[str, Person]) -> None:
        sitting, mail = self.sitting, self.sitting.settings.mail
        body = letter.body() if people else b""
        for path, person in people.items():
            identity = f"{path} {sitting.run_name if week else ''}"
            top = head(letter.subject, mail.sender, person.name, person.email, self.date, identity, sitting.secret)
            self.letters.append((sitting.folder.root / path, top + body))
            self.envelopes.append(Envelope(path, week, person.email, "waiting" if mail.smtp_host else "filed"))

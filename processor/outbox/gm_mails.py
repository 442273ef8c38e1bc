"""The GM's mail: their welcome, receipts, players' questions, and reports."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from processor.campaign.folder import week_name
from processor.campaign.gm_log import GmUpdate, covered_by_a_confirm, gm_readers
from processor.campaign.needs import things_wanted
from processor.campaign.records import Envelope, Key, Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.channels.mail.compose import Letter
from processor.forms.grid.contents import digest
from processor.outbox.agenda import Buttons, GmAgenda, gms_agenda
from processor.outbox.mails import Mails, News, coded_letter, rulebook_of
from processor.outbox.paths import mail_path
from processor.outbox.receipts import gms_help
from processor.outbox.wanted import Wanted
from processor.reports.documents import Part, Printer
from processor.reports.rulings import Ruling, Waiting
from processor.reports.shapes import GMView
from processor.reports.wording import GM_WORDS, NO_TEMPLATES, SUBJECTS, Wording


class GmMails(Mails):
    def report(self, key: Key, view: GMView, news: News, agenda: GmAgenda) -> None:
        """Or its preview. A GM who plays is sent nothing of a preview, and of a report only the rulings."""
        week, blind = self.week, self.week.settings.mail.blind
        is_a_preview = key.kind is Kind.PREVIEW
        if key.reader not in gm_readers(week.settings.mail):
            self.envelopes.append(Envelope(key, "written", week.now.timestamp()))
            return
        about = {"week": key.week, "command": week.folder.command("run"), "blind": blind, "agenda": agenda}
        parts = [self.printer.part("approval", **about)] if is_a_preview else []
        has_the_week = not (is_a_preview and blind)
        if has_the_week:
            buttons = Buttons() if is_a_preview else agenda  # what a preview asks has not happened yet
            printer = Printer(Wording(NO_TEMPLATES)) if blind else self.printer  # their own may show everything
            report = printer.part("gm", view=view, paper=news.paper, mailed=True, blind=blind, agenda=buttons)
            parts += [report, news.part]
        subject = week.wording.say("report_subject", view.edition, "GM", template=SUBJECTS)
        letter = self._letter(subject, agenda, parts, news.files if has_the_week else {})
        letter.images = news.images if has_the_week else {}
        place = (
            ("gm", f"{week_name(key.week)}-preview-{digest([key.subject])[:6]}")
            if is_a_preview
            else (week_name(key.week), "gm")
        )
        self._post([key], *place, letter, agenda)

    def _letter(self, subject: str, agenda: GmAgenda, parts: list[Part], files: Mapping[str, bytes]) -> Letter:
        return coded_letter(self.printer, subject, agenda.code, [*parts, self.printer.part("gm/foot")], files)

    def _post(self, keys: list[Key], folder: str, stem: str, letter: Letter, agenda: GmAgenda) -> None:
        address = gm_readers(self.week.settings.mail)[keys[0].reader]
        self.address(keys, mail_path(folder, stem, address), "", address, replace(letter, token=agenda.token))

    def notices(self, store: Store, teams: Teams, due: Wanted, waiting: Waiting) -> "GmMails":
        """Inside a transaction, since each has a code. Each writer's questions get a mail of their own."""
        rulings = defaultdict[tuple[str, tuple[str, str] | None], dict[Key, Ruling]](dict)
        for key, content in due.items():
            if key.kind is Kind.WELCOME:
                self._notice(store, [key], "welcome", {})
            elif key.kind is Kind.RECEIPT:
                self._receipt(store, teams, key, content, waiting)
            else:
                writer = (content.faction, content.delegate) if content.wants_an_answer else None
                rulings[key.reader, writer][key] = content
        for (_, writer), theirs in rulings.items():
            listed = list(theirs.values())
            ids = tuple(each.id for each in listed)
            self._notice(store, list(theirs), "question" if writer else "rulings", {"rulings": listed}, ids, writer)
        return self

    def _receipt(self, store: Store, teams: Teams, key: Key, update: GmUpdate, waiting: Waiting) -> None:
        week = self.week
        asked = [each for each in week.gm_log.to_confirm(week.since_name) if each in update.changes]
        about = {
            "update": update,
            "asked": asked,
            "rulings": [each for each in waiting.rulings if each.id not in (it.id for it in asked)],
            "entries": waiting.entries,
            "wanted": self._still_wanted(teams) if "status" in update.wants else None,
            "sentences": gms_help(week) if "help" in update.wants else [],
            "book": rulebook_of(week) if "rules" in update.wants else None,
        }
        self._notice(store, [key], "receipt", about, covered_by_a_confirm([update], waiting), answers=[update.mail])

    def _still_wanted(self, teams: Teams) -> list[tuple[str, list[str]]]:
        """A GM who plays is told only who has sent no orders."""
        week = self.week
        wanted = [(week.names[id], things_wanted(week, team)) for id, team in teams.items() if week.is_playing(team)]
        if week.settings.mail.blind:
            wanted = [(name, ["orders"]) for name, things in wanted if "orders" in things]
        wanted += [(each.name, ["an answer to the invitation"]) for each in week.yet_to_join if not each.asks_for]
        return [(name, things) for name, things in wanted if things]

    def _notice(
        self,
        store: Store,
        keys: list[Key],
        name: str,
        about: Mapping[str, object],
        to_confirm: tuple[str, ...] = (),
        writer: tuple[str, str] | None = None,
        answers: list[str] | None = None,
    ) -> None:
        week, agenda = self.week, gms_agenda(store, self.week.settings, self.week.number, to_confirm, writer)
        state = {"week": week.number, "masthead": week.masthead, "deadline": week.deadline, "over": week.over}
        state |= {
            "standing": week.wording.say("how_it_stands", week, template=GM_WORDS),
            "signing_up": week.is_signing_up,
        }
        part = self.printer.part(f"gm/{name}", **about, **state, agenda=agenda, settings=week.settings)
        subject = week.wording.say(f"gms_{name}_subject", week.masthead, week.number, about, template=SUBJECTS)
        letter = self._letter(subject, agenda, [part], self.rules_file if name == "welcome" else {})
        folder = name if name == "welcome" else f"gm/{week_name(week.number)}"
        stem = "gm" if name == "welcome" else f"{name}-{digest(map(str, keys[0]))[:8]}"
        self._post(keys, folder, stem, replace(letter, answers=answers and list(filter(None, answers))), agenda)

"""Delivery makes the world match the database. It can stop anywhere, and run again."""

import shutil
from dataclasses import dataclass, field
from email.utils import formatdate

from msgspec.structs import replace

from processor import console
from processor.campaign.folder import Folder, week_name
from processor.campaign.records import Envelope
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.files import save
from processor.problems import Problem, counted
from processor.reports.views import Press
from processor.sheets.homes import GOOGLE
from processor.turn.collect import posting
from processor.turn.outbox import unwelcomed
from processor.turn.publish import THE_GM, Errand, Publisher, Served
from processor.turn.sitting import Sitting, gm_home
from processor.workers import in_threads, on_cores


@dataclass
class Delivery:
    problems: list[Problem] = field(default_factory=list)  # why something is still not delivered
    warnings: list[Problem] = field(default_factory=list)
    workbooks: int = 0
    sent: int = 0
    filed: list[Envelope] = field(default_factory=list)
    headline: str = ""

    def report(self, folder: Folder) -> int:
        """Tell the GM, and give the exit code."""
        if self.sent:
            console.say(f"Sent {counted(self.sent, 'mail')}.")
        for place in dict.fromkeys(envelope.path.rpartition("/")[0] for envelope in self.filed):
            count = sum(envelope.path.startswith(f"{place}/") for envelope in self.filed)
            console.say(f"{counted(count, 'mail is', 'mails are')} ready to send by hand in {folder.root / place}.")
        console.warnings(self.warnings)
        console.bullets(
            "Not yet delivered. Mend this, and repeat the command", dict.fromkeys(map(str, self.problems)), "red"
        )
        return console.UNDELIVERED if self.problems else console.DONE


def serve(
    store: Store, sitting: Sitting, press: Press | None, errands: list[Errand], delivery: Delivery, run: bool = False
) -> None:
    """Do the errands, and then note in one transaction what was done."""
    welcomed = {envelope.path for envelope in store.mail(week=0)}
    date = sitting.last.recorded if run and sitting.last else formatdate(localtime=True)
    publisher = Publisher(sitting, press, date, unwelcomed(sitting, welcomed), welcomed)
    if run and press:
        from processor.reports.documents import Newsletter, Printer
        from processor.turn.letters import News

        publisher.newsletter = Newsletter(press.public(), Printer(sitting.wording))
        publisher.news, delivery.headline = News.of(publisher.newsletter), publisher.newsletter.paper.headline
    homes = sitting.roster.homes | {THE_GM: gm_home(sitting.settings)}
    online = [errand for errand in errands if homes[errand.id].startswith(GOOGLE)]
    local = [errand for errand in errands if not homes[errand.id].startswith(GOOGLE)]
    results = [
        *on_cores("Writing workbooks", publisher, local),
        *in_threads("Writing Google Sheets", publisher, online),
    ]
    with store.transaction():
        for errand, served in zip(local + online, results, strict=True):
            _note(store, sitting, errand, served, run)
            delivery.problems += served.problems
            delivery.warnings += served.warnings
            delivery.workbooks += served.issued and served.written
            delivery.filed += [envelope for envelope in served.envelopes if envelope.status == "filed"]
        store.did(served.id for served in results if not served.problems)


def _note(store: Store, sitting: Sitting, errand: Errand, served: Served, run: bool) -> None:
    id = errand.id
    store.post(served.envelopes)
    if served.issued:
        store.issue(id, sitting.roster.homes[id], only=run)
        scenes = [posting(brief) for brief in sitting.outlook.briefs.get(id, ())]
        mailed = any(envelope.week < sitting.week for envelope in served.envelopes) and (run or not sitting.last)
        store.unpost(sitting.week, id, scenes)
        store.note(sitting.week, id, scenes + [f"told {scene}" for scene in scenes if mailed])
    if errand.notice and not served.problems:
        store.note(sitting.week, id, errand.notice.notes)


def finish(folder: Folder, store: Store, settings: Settings) -> Delivery:
    """Do what a run or an undo has left to do, and send any mail that is waiting."""
    delivery, chores = Delivery(), store.chores()
    last = store.record(store.last_week()) if chores else None
    if store.unfinished() == "undo" and (undone := store.undone(store.last_week() + 1)):
        set_aside(folder, store)
        moved = {id: homes[-1] for id, homes in store.homes().items()}
        roster = replace(undone.roster, homes=undone.roster.homes | moved)
        sitting = Sitting.open(folder, store, settings, last, undone, roster, undone.inputs.scenes)
        serve(store, sitting, sitting.press(store), [Errand(id) for id in sorted(chores)], delivery)
    elif last:
        sitting = Sitting.open(folder, store, settings, last, last, last.roster, last.next_scenes)
        if press := sitting.press(store):
            sitting.outlook = press.outlook  # the same state, so its quotes need not be worked out twice
        serve(store, sitting, press, [Errand(id) for id in sorted(chores)], delivery, run=True)
    send_waiting(folder, store, settings, delivery)
    return delivery


def set_aside(folder: Folder, store: Store) -> None:
    """Move an undone week's files into the archive, so that the re-run starts from none."""
    if store.unfinished() != "undo" or not (undone := store.undone(store.last_week() + 1)):
        return
    week, aside = undone.week, folder.undone(undone.week, undone.run)
    for id, sent in undone.submissions.items():  # replies that came too late for an earlier week go back to the inbox
        for place, fingerprint in sent.returned.items():
            archived = folder.archived(week, undone.roster.members[id].slug, fingerprint)
            if fingerprint not in sent.copies and archived.exists() and not (folder.root / place).exists():
                save(folder.root / place, archived.read_bytes(), durable=True)
    for name, path in {
        "workbooks": folder.archive(week),
        "reports": folder.reports(week),
        "outbox": folder.outbox / week_name(week),
        "notices": folder.outbox / "notices" / week_name(week + 1),
    }.items():
        if path.exists() and not (aside / name).exists():
            aside.mkdir(parents=True, exist_ok=True)
            shutil.move(path, aside / name)


def send_waiting(folder: Folder, store: Store, settings: Settings, delivery: Delivery) -> None:
    waiting = store.mail(status="waiting")
    if waiting and not settings.mail.smtp_host:
        for envelope in waiting:
            store.mark(envelope, "filed")
        delivery.filed += waiting
    elif waiting:
        from processor.turn.post_office import send

        sent, problems, warnings = send(folder, store, settings.mail, waiting)
        delivery.sent += sent
        delivery.problems += problems
        delivery.warnings += warnings

"""The outbox's Discord channel: each newsletter waits there as a row of posts."""

import hashlib
from pathlib import PurePosixPath

from processor import clock
from processor.campaign.folder import Folder, week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import DISCORD, Envelope
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.channels.discord.pieces import pieces
from processor.channels.discord.webhook import DiscordError, Gone, Rejected, Webhook, is_wanted, kept_address
from processor.files import save
from processor.outbox.outbox import Sent
from processor.problems import Problem
from processor.reports.documents import CHART, Newsletter

_GONE, _PAUSED, _THREAD = "discord webhook that is gone", "discord paused until", "discord thread"


def file_posts(week: OpenWeek, newsletter: Newsletter) -> list[Envelope]:
    if not is_wanted(week.settings.discord):
        return []
    played = week.number - 1
    posts = [("md", piece.encode()) for piece in pieces(newsletter.markdown)]
    posts += [("png", newsletter.chart)] if newsletter.chart else []
    envelopes = []
    for number, (suffix, content) in enumerate(posts, 1):
        path = f"outbox/discord/{week_name(played)}/{number:04}.{suffix}"
        save(week.folder.root / path, content)
        envelopes.append(Envelope(path, played, DISCORD, "waiting"))
    return envelopes


def post(folder: Folder, store: Store, settings: Settings, waiting: list[Envelope]) -> Sent:
    """In order, so a post that has to wait holds up those after it."""
    sent, address = Sent(), kept_address(settings.discord)
    fingerprint = hashlib.sha256(store.secret + address.encode()).hexdigest()[:16]
    try:
        if not is_wanted(settings.discord) or store.recall(_GONE) == fingerprint:
            _give_up(store, waiting)
        elif clock.now().timestamp() < float(store.recall(_PAUSED) or 0):
            raise DiscordError("it has asked Bourse to wait.")
        else:
            _post_each(folder, store, settings, Webhook(address), waiting, sent)
    except Gone as error:
        with store.transaction():
            store.remember(_GONE, fingerprint)
            _give_up(store, [each for each in store.mail(status="waiting") if each.is_post])
        sent.warnings.append(Problem(str(error), DISCORD))
    except DiscordError as error:
        if error.pause:
            store.remember(_PAUSED, str(clock.now().timestamp() + error.pause))
        sent.problems.append(Problem(str(error), DISCORD))
    return sent


def _post_each(
    folder: Folder, store: Store, settings: Settings, webhook: Webhook, waiting: list[Envelope], sent: Sent
) -> None:
    for envelope in waiting:
        title, thread = f"Week {envelope.week}: {settings.masthead.name}", f"{_THREAD} {envelope.week}"
        try:
            content = (folder.root / envelope.path).read_bytes()
            is_chart = PurePosixPath(envelope.path).suffix == ".png"
            text, picture = ("", (CHART, content)) if is_chart else (content.decode(errors="replace"), None)
            posted_in = webhook.post(text, picture, title, store.recall(thread))
        except FileNotFoundError:
            store.mark(envelope, "withdrawn")
        except Rejected as error:
            store.mark(envelope, "refused")
            sent.warnings.append(Problem(f"{error} It is kept as {envelope.path}", DISCORD))
        else:
            with store.transaction():
                store.mark(envelope, "sent")
                store.remember(thread, posted_in)
            sent.count += 1


def _give_up(store: Store, envelopes: list[Envelope]) -> None:
    for envelope in envelopes:
        store.mark(envelope, "withdrawn")

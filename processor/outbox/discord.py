"""The outbox's Discord channel: each newsletter waits there as a row of posts."""

from pathlib import PurePosixPath

from processor import clock
from processor.campaign.folder import Folder, week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.channels.discord.pieces import pieces
from processor.channels.discord.webhook import DiscordError, Gone, Rejected, Webhook, is_wanted, kept_address
from processor.files import save
from processor.forms.grid.contents import fingerprint
from processor.outbox.delivery import Delivery
from processor.problems import OUTAGE, Problem
from processor.reports.documents import CHART, Newsletter

DISCORD = "Discord"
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
        key = Key(Kind.POST, played, "", DISCORD, str(number))
        envelopes.append(Envelope(key, "waiting", week.now.timestamp(), DISCORD, path))
    return envelopes


def post(folder: Folder, store: Store, settings: Settings, waiting: list[Envelope], delivery: Delivery) -> None:
    """In order, so a post that has to wait holds up those after it."""
    address = kept_address(settings.discord)
    mark = fingerprint(store.secret + address.encode())
    try:
        if not is_wanted(settings.discord) or store.recall(_GONE) == mark:
            _give_up(store)
        elif clock.now().timestamp() < float(store.recall(_PAUSED) or 0):
            raise DiscordError("it has asked Bourse to wait.")
        else:
            webhook = Webhook(address)
            for envelope in waiting:
                _post_one(folder, store, settings, webhook, envelope, delivery)
    except Gone as error:
        with store.transaction():
            store.remember(_GONE, mark)
            _give_up(store)
        delivery.warnings.append(Problem(str(error), DISCORD))
    except DiscordError as error:
        if error.pause:
            store.remember(_PAUSED, str(clock.now().timestamp() + error.pause))
        delivery.problems.append(Problem(str(error), DISCORD, kind=OUTAGE))


def _post_one(
    folder: Folder, store: Store, settings: Settings, webhook: Webhook, envelope: Envelope, delivery: Delivery
) -> None:
    title, thread = f"Week {envelope.key.week}: {settings.masthead.name}", f"{_THREAD} {envelope.key.week}"
    try:
        content = folder.path(envelope.path).read_bytes()
        is_chart = PurePosixPath(envelope.path).suffix == ".png"
        text, picture = ("", (CHART, content)) if is_chart else (content.decode(errors="replace"), None)
        posted_in = webhook.post(text, picture, title, store.recall(thread))
    except FileNotFoundError:
        store.mark(envelope.path, "refused")
    except Rejected as error:
        store.mark(envelope.path, "refused")
        delivery.warnings.append(Problem(f"{error} It is kept as {envelope.path}", DISCORD))
    else:
        with store.transaction():
            store.mark(envelope.path, "sent")
            store.remember(thread, posted_in)
        delivery.posted += 1


def _give_up(store: Store) -> None:
    for envelope in (each for each in store.unsent() if each.key.kind is Kind.POST):
        store.mark(envelope.path, "refused")

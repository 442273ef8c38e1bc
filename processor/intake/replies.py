"""Taking what delegates wrote in plain words into their order books."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from msgspec.structs import replace

from processor import files
from processor.campaign.open_week import OpenWeek, vote_column
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.channels.mail.quotes import split
from processor.channels.mail.unpack import sent_text
from processor.forms.sentences import read_sentences, starts_like_an_order
from processor.forms.statements import Asked, Misread, Statement, Words
from processor.intake.arrivals import fingerprint
from processor.intake.senders import Reply
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Change, Confirmed, Held, Remark, Said, Update
from processor.orderbook.copies import has_source
from processor.orderbook.offers import open_offers
from processor.orderbook.replies import InView, kept_whole, reply_changes
from processor.orderbook.speaker import Sender
from processor.problems import shorten
from processor.rules.names import prose, tidy

_MAILS_COMPARED = 60
_LONGEST_HELD = 20_000
_DOUBTFUL = "It seems to be part of a quote or a signature, so it was not taken. If it is yours, send it by itself."


def take_replies(store: Store, week: OpenWeek, replies: list[Reply]) -> None:
    """One faction's, the oldest first."""
    now, sent_since = week.now.timestamp(), cache(partial(_sent, store, week, replies[0].delegate.faction))
    for reply in sorted(replies, key=lambda each: (each.arrival.written_by(now) or now, each.arrival.place)):
        arrival, delegate = reply.arrival, reply.delegate
        source = week.folder.relative(week.folder.returned(week.number, f"{arrival.fingerprint}.eml"))
        update = Update("reply", now, [], delegate.id, arrival.written_by(now), file=arrival.label, source=source)
        books = week.books[delegate.faction]
        if any(
            has_source([each for each in book.log if each.delegate == delegate.id], update) for book in books.values()
        ):
            continue
        changes = _changes(week, delegate, update, *_own_words(store, week, reply, sent_since), reply.shown)
        if reply.unread:
            changes.append(Said(f"(attached {shorten(tidy(', '.join(reply.unread)), 200)}, which is in the archive)"))
        if changes or not reply.has_workbook:
            store.add_update(week.number, delegate.faction, books[week.number], replace(update, changes=changes))


def enter(store: Store, week: OpenWeek, delegate: Delegate, text: str) -> None:
    """Take in words that the GM typed for a delegate, as a reply to a mail that showed every line and offer."""
    book, now = week.books[delegate.faction][week.number], week.now.timestamp()
    lines, held = OrderBook(book.log).lines, week.held(delegate)
    numbers, ids = tuple(line.number for line in lines), tuple(each.id for each in held)
    shown = Shown(delegate.faction, delegate.id, week.number, numbers, tuple(open_offers(book.log)), ids)
    source = week.folder.returned(week.number, f"entered-{fingerprint(prose(text).encode())}.txt")
    update = Update("entered", now, [], delegate.id, now, source=week.folder.relative(source))
    changes = _changes(week, delegate, update, text, [], shown)
    store.add_update(week.number, delegate.faction, book, replace(update, changes=changes))
    files.save(source, prose(text))


def _own_words(store: Store, week: OpenWeek, reply: Reply, sent_since: Callable[[int], str]) -> tuple[str, list[str]]:
    """A colleague's mail may have been passed on to them, so all that their faction was sent counts as quoted."""
    faction = reply.delegate.faction

    def is_code(code: str) -> bool:
        shown = store.shown(code)
        return bool(shown and (shown.faction == faction or not reply.shown))

    first = min(reply.shown.week if reply.shown else week.number, week.number) - 1
    sent = partial(sent_since, first)
    is_an_order = partial(starts_like_an_order, phrasebook=week.directory.phrasebook)
    return split(reply.arrival.mail.text if reply.arrival.mail else "", is_code, sent, is_an_order)


def _sent(store: Store, week: OpenWeek, faction: str, first: int) -> str:
    texts = []
    for path in store.mailed_to(faction, first)[:_MAILS_COMPARED]:
        with suppress(OSError, ValueError):  # the GM may have emptied the outbox, or edited a mail
            texts.append(sent_text((week.folder.root / path).read_bytes()))
    return "\n".join(texts)


def _changes(
    week: OpenWeek, delegate: Delegate, update: Update, text: str, doubtful: list[str], shown: Shown | None
) -> list[Change]:
    book, reader = week.books[delegate.faction][week.number], week.reader(delegate.faction)
    column, changes = vote_column(delegate, book.voters), list[Change]()

    def read(text: str) -> list[Statement]:
        return read_sentences(text, reader, week.briefs(delegate.faction))

    def take(said: list[Statement], view: InView, written: float | None) -> None:
        so_far = replace(update, changes=list(changes), written=None)
        sender = Sender(replace(update, written=written), 0, book.voters, column, delegate.name)
        changes.extend(reply_changes([*book.log, so_far], sender, said, view, reader))

    said = read(text)
    view = InView(shown.lines, shown.offers) if shown and shown.week == week.number else InView(None)
    if view.lines is None and not all(isinstance(each, Asked | Words) for each in said):
        name = update.source.rpartition("/")[2]
        return [Held(name, kept_whole(prose(text), _LONGEST_HELD), "closed week" if shown else "no code")]
    if Asked("confirm") in said:
        confirmed = [held for held in week.held(delegate) if shown and held.id in shown.held]
        for held in confirmed:
            changes.append(Confirmed(held.id))
            this_week = next((each for each in book.log if held in each.changes), None)
            its_view = InView((), view.offers) if this_week and held.why == "no code" else InView(None)
            take(read(held.text), its_view, this_week.written if this_week else None)
        if not confirmed:
            changes.append(Remark(f"{delegate.name} wrote “confirm”, but the mail that they answered held nothing."))
    else:  # a held mail that they have sent again is not to count a second time
        for held in week.held(delegate):
            if all(each in said for each in read(held.text) if not isinstance(each, Words)):
                changes.append(Confirmed(held.id))
    take([*said, *(Misread(line.strip(), _DOUBTFUL) for line in doubtful[:10])], view, update.written)
    return changes

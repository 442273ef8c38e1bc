"""Orders that are only words: articles, rumours, messages, notes, proposals and Pass."""

from decimal import Decimal

from processor.rules.context import Week
from processor.rules.events import Event


class Article(Event, frozen=True):
    faction: str
    text: str


class Rumour(Event, frozen=True):
    text: str


class Message(Event, frozen=True):
    faction: str
    text: str


class NoteToGM(Event, frozen=True):
    faction: str
    text: str


class Venture(Event, frozen=True):
    faction: str
    merchant: str
    opponent: str
    stake: Decimal
    text: str


class NewMerchant(Event, frozen=True):
    faction: str
    merchant: str
    text: str


class Noted(Event, frozen=True):
    order: str


def deliver_letters(week: Week) -> None:
    for faction, order in week.orders("Article"):
        week.announce(Article(faction.id, order.note))
    for text in sorted(order.note for _, order in week.orders("Rumour")):  # any other order would hint at authors
        week.announce(Rumour(text))
    for faction, order in week.orders("Message"):
        week.tell(Message(faction.id, order.note), order.other)
    for faction, order in week.orders("Note to GM"):
        week.tell_gm(NoteToGM(faction.id, order.note))
    for faction, order in week.orders("Venture"):
        week.tell_gm(Venture(faction.id, order.item, order.other, order.amount, order.note))
    for faction, order in week.orders("New merchant"):
        week.tell_gm(NewMerchant(faction.id, order.item, order.note))
        week.answer(order, NewMerchant(faction.id, order.item, ""))
    for kind in ("Article", "Rumour", "Message", "Note to GM", "Venture", "Pass"):
        for _, order in week.orders(kind):
            week.answer(order, Noted(kind))

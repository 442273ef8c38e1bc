"""Finding the replies of the GM, of invitees and of onlookers in the inbox, and reading them."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.channels.mail.quotes import codes_at_edges, split, text_of
from processor.forms.english.gm_reading import GmReply, read_gms_reply
from processor.forms.english.joining import InviteesReply, has_a_join, read_invitees_reply
from processor.forms.english.reading import has_an_order, read_reply
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Situation
from processor.forms.english.vocabulary import vocabulary_of
from processor.forms.schema import LONGEST_NOTE
from processor.forms.statements import Misread, Ordered, Requested
from processor.intake.identify import HEARD_EARLY, Role, Source, identify
from processor.intake.mailbox import has_orders
from processor.intake.mails import IncomingMail, read_mail
from processor.intake.reading import CannotRead, Reading
from processor.intake.taken import Intake
from processor.rules.names import tidy

_FORWARDED = re.compile(r"(?i)\s*(fwd?|wg|tr|rv) ?:")
_DOUBTFUL = "It seems to be part of a quote or a signature. If it is yours, send it by itself."


class OnlookersWords(NamedTuple):
    words: str
    asks_to_leave: bool
    has_orders: bool  # which would count if the game went on


class EarlyMail(NamedTuple):
    mail: IncomingMail
    source: Source
    role: Role
    remark: OnlookersWords | None = None  # if it is from an onlooker


def early_mails(reading: Reading, places: list[str]) -> list[EarlyMail]:
    """In the order that they arrived."""
    found, now = [], reading.week.now.timestamp()
    for mail in filter(None, (read_mail(reading, Intake({}), place) for place in places)):
        source = reading.by_headers(mail.headers)
        who = identify(source)
        if who.role in HEARD_EARLY:
            found.append(EarlyMail(mail, source, who.role))
        elif remark := onlookers_words(reading, mail):
            is_retired = who.rule == "inactive"  # so their orders will never count
            if remark.words and (is_retired or not remark.has_orders):
                found.append(EarlyMail(mail, source, who.role, remark))
    return sorted(found, key=lambda each: (each.mail.file.written_by(now) or now, each.mail.file.place))


def _text_of(reading: Reading, mail: IncomingMail) -> tuple[str, set[str], list[str]]:
    """A mail's text, the codes in it that mark a quote, and the names of any workbooks that it has."""
    parcel, attached = mail.opened()
    text = reading.run(text_of, parcel, sender=mail.sender)
    codes = {code for code in codes_at_edges(text) if (sign := reading.store.shown(code)) and not sign.faction}
    return text, codes, [each.name for each in attached if each.looks_like_a_workbook]


def read_gms_mail(reading: Reading, early: EarlyMail, shown: Shown, names: list[str]) -> GmReply:
    """`names` are those in what waits for the GM."""
    mail = early.mail
    try:
        text, codes, files = _text_of(reading, mail)
        sent, is_an_answer = reading.sent.to("", shown), bool(shown.writer)
        reply = reading.run_in_week(understand_the_gm, text, names, codes, sent, is_an_answer, sender=mail.sender)
        for player in early.source.players if reply.answer else ():  # they may have answered the wrong mail
            reply.is_answer_sure &= not reading.run_in_week(
                has_orders, reply.answer, player.faction, sender=mail.sender
            )
    except CannotRead as error:
        return GmReply(misread=[Misread(mail.headers.subject, f"It was not read: {error.problem.text}")])
    reply.is_answer_sure &= not _FORWARDED.match(mail.headers.subject)
    reply.misread += [Misread(name, "Bourse takes no workbook from a reply of yours.") for name in files]
    return reply


def onlookers_words(reading: Reading, mail: IncomingMail) -> OnlookersWords | None:
    """None unless an onlooker wrote something, and it can be read."""
    with suppress(CannotRead):
        if mail.sender in reading.week.onlookers and not mail.headers.machine:
            text, _, workbooks = _text_of(reading, mail)
            return reading.run_in_week(_understand_an_onlooker, text, bool(workbooks), sender=mail.sender)
    return None


def _understand_an_onlooker(week: OpenWeek, text: str, has_a_workbook: bool) -> OnlookersWords | None:
    own = split(text, bool, "", lambda line: False).own
    as_a_player = week.reader(next(iter(week.names), ""))  # the words are the same in any faction
    statements = read_reply(own, Scanner(as_a_player, Situation()))
    has_orders = has_a_workbook or any(isinstance(each, Ordered) for each in statements)
    words = tidy(own[:LONGEST_NOTE])
    return OnlookersWords(words, Requested("leave") in statements, has_orders) if words or has_orders else None


def read_invitees_mail(reading: Reading, mail: IncomingMail) -> InviteesReply:
    with suppress(CannotRead):
        text, codes, _ = _text_of(reading, mail)
        return reading.run_in_week(_understand_an_invitee, text, codes, reading.sent.to("", None), sender=mail.sender)
    return InviteesReply()


def _understand_an_invitee(week: OpenWeek, text: str, codes: Collection[str], sent: str) -> InviteesReply:
    own = split(text, codes.__contains__, sent, has_a_join).own
    return read_invitees_reply(own, vocabulary_of(week.directory, True).stats)


def understand_the_gm(
    week: OpenWeek, text: str, names: list[str], codes: Collection[str] = (), sent: str = "", is_an_answer: bool = False
) -> GmReply:
    scanner = Scanner(week.reader(""), Situation(week.number, rulings=names))
    own, doubtful = split(text, codes.__contains__, sent, partial(has_an_order, scanner=scanner))
    reply = read_gms_reply(own, scanner, is_an_answer)
    reply.misread += [Misread(line.strip(), _DOUBTFUL) for line in doubtful[:10]]
    return reply

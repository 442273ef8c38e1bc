"""Finding the GM's own replies in the inbox, and reading them."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.channels.mail.quotes import codes_at_edges, split, text_of
from processor.forms.english.gm_reading import GmReply, read_gms_reply
from processor.forms.english.reading import has_an_order
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Situation
from processor.forms.statements import Misread
from processor.intake.identify import identify
from processor.intake.mails import Mail, read_mail
from processor.intake.reading import CannotRead, Reading
from processor.intake.taken import Intake

_DOUBTFUL = "It seems to be part of a quote or a signature. If it is yours, send it by itself."


class GmsMail(NamedTuple):
    mail: Mail
    shown: Shown  # the mail that it answers
    other_address: str  # where it came from, if that is none of the GM's


def gms_mails(reading: Reading, places: list[str]) -> list[GmsMail]:
    """In the order that they arrived."""
    found, now = [], reading.week.now.timestamp()
    for mail in filter(None, (read_mail(reading, Intake({}), place) for place in places)):
        source = reading.by_headers(mail.headers)
        if source.gms_sign and (role := identify(source).role) != "nobody":
            found.append(GmsMail(mail, source.gms_sign, "" if role == "gm" else mail.sender or "no address"))
    return sorted(found, key=lambda each: (each.mail.file.written_by(now) or now, each.mail.file.place))


def read_gms_mail(reading: Reading, gms: GmsMail, names: list[str]) -> GmReply:
    """`names` are those in what waits for the GM."""
    try:
        parcel, attached = gms.mail.opened()
        text = reading.run(text_of, parcel, sender=gms.mail.sender)
        codes = {code for code in codes_at_edges(text) if (sign := reading.store.shown(code)) and not sign.faction}
        sent, is_an_answer = reading.sent.to("", gms.shown), bool(gms.shown.writer)
        reply = reading.run_in_week(understand_the_gm, text, names, codes, sent, is_an_answer, sender=gms.mail.sender)
    except CannotRead as error:
        return GmReply(misread=[Misread(gms.mail.headers.subject, f"It was not read: {error.problem.text}")])
    files = [each.name for each in attached if each.looks_like_a_workbook]
    reply.misread += [Misread(name, "Bourse takes no workbook from a reply of yours.") for name in files]
    return reply


def understand_the_gm(
    week: OpenWeek, text: str, names: list[str], codes: Collection[str] = (), sent: str = "", is_an_answer: bool = False
) -> GmReply:
    scanner = Scanner(week.reader(""), Situation(week.number, rulings=names))
    own, doubtful = split(text, codes.__contains__, sent, partial(has_an_order, scanner=scanner))
    reply = read_gms_reply(own, scanner, is_an_answer)
    reply.misread += [Misread(line.strip(), _DOUBTFUL) for line in doubtful[:10]]
    return reply

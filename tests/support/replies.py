"""Answering Bourse's mail as people and their mail programs do."""

import email
import email.policy
import html
import re
import sqlite3
import textwrap
from contextlib import closing
from datetime import timedelta
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from itertools import count
from urllib.parse import parse_qs, urlsplit

from processor import clock

_sent = count(1)


class _RememberedHeaders(HeaderRegistry):
    """The email package parses a header each time that it is looked at, and makes a new class to hold it."""

    __getitem__ = cache(HeaderRegistry.__getitem__)
    __call__ = cache(HeaderRegistry.__call__)


_POLICY = email.policy.default.clone(header_factory=_RememberedHeaders())


def parsed(raw):
    return email.message_from_bytes(raw, policy=_POLICY)


def _files_to(game, who):
    """In the order that they were written."""
    with closing(sqlite3.connect(game.root / "campaign.db")) as database:
        query = "SELECT path FROM outbox WHERE address = ? AND path != '' GROUP BY path ORDER BY min(rowid)"
        paths = database.execute(query, [address(who)]).fetchall()
    return [game.root / path for (path,) in paths if (game.root / path).exists()]


def mails_to(game, who):
    return [parsed(path.read_bytes()) for path in _files_to(game, who)]


def last_mail(game, who):
    return parsed(_files_to(game, who)[-1].read_bytes())


def address(who):
    return f"{who.lower()}@example.org"


def without_code(mail):
    return re.sub(r" \[[A-Z0-9]{8}\]$", "", mail["Subject"])


def text_of(mail, kind="plain"):
    return mail.get_body([kind]).get_content()


def written(sender, subject, text=None, markup=None, files=None, **headers):
    """Each is a second later than the last."""
    mail = EmailMessage(_POLICY)
    mail["From"], mail["To"], mail["Subject"] = address(sender), "gm@example.org", subject
    mail["Date"] = format_datetime(clock.now() + timedelta(seconds=next(_sent)))
    for name, value in headers.items():
        mail[name.replace("_", "-")] = value
    mail.set_content(markup or text or "", subtype="html" if markup else "plain")
    for name, content in (files or {}).items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail


def post(game, mail):
    path = game.root / "inbox" / f"reply-{next(_sent)}.eml"
    path.write_bytes(mail if isinstance(mail, bytes) else mail.as_bytes())
    return path


def answer(game, who, text=None, to=None, sender=None, **more):
    """To their last mail, unless another is given."""
    return post(game, written(sender or who, f"Re: {(to or last_mail(game, who))['Subject']}", text, **more))


def notify(game):
    return game.do("check", "--notify")


def writes(game, who, text, **more):
    """Returns their receipt."""
    answer(game, who, text, **more)
    notify(game)
    return text_of(last_mail(game, who))


def filled_in(game, who, *rows, content=None):
    """The bytes of their own workbook, or of `content`, with these orders typed in it."""
    path = game.sends(who, *rows, content=content)
    content = path.read_bytes()
    path.unlink()
    return content


def links(mail):
    """The subject and the words of each ready-written reply, in order, under its label."""
    found = {}
    for link, label in re.findall(r'<a [^>]*href="(mailto:[^"]*)"[^>]*>([^<]*)', text_of(mail, "html")):
        query = parse_qs(urlsplit(html.unescape(link)).query)
        found.setdefault(label, []).append((query["subject"][0], query["body"][0]))
    return found


def tapped(who, mail, label, which=0):
    return written(who, *links(mail)[label][which])


def _marked(mail, mark="> "):
    return textwrap.indent(text_of(mail), mark, lambda line: True)


def _wrapped(text, width):
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in text.splitlines())


def _body(mail):
    return re.search(r"(?s)<body[^>]*>(.*)</body>", text_of(mail, "html"))[1]


def _divs(own):
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in own.splitlines())


_ON = "On Sat, 2 Jan 2027 at 09:14, The GM <gm@example.org> wrote:"
_VON = "Von: GM <gm@example.org>\nGesendet: Samstag, 2. Januar 2027 09:14\nAn: Ann\nBetreff: Woche 1"

# Each gives what `written` takes, from someone's own words and the mail that they answer.
SHAPES = {
    "top-posted": lambda own, mail: {"text": f"{own}\n\n{_ON}\n{_marked(mail)}"},
    "bottom-posted": lambda own, mail: {"text": f"{_ON}\n{_marked(mail)}\n{own}\n\n-- \nAnn\nBuyer of things"},
    "French, wrapped": lambda own, mail: {
        "text": f"{own}\n\nLe sam. 2 janv. 2027 à 09:14, The GM <gm@example.org> a\nécrit :\n\n{_marked(mail)}"
    },
    "Japanese": lambda own, mail: {"text": f"{own}\n\n2027年1月2日(土) 9:14 GM <gm@example.org>:\n{_marked(mail)}"},
    "German, unmarked": lambda own, mail: {"text": f"{own}\n\n{_VON}\n\n{text_of(mail)}"},
    "unmarked, with no introduction": lambda own, mail: {"text": f"{own}\n{text_of(mail)}"},
    "unmarked, rewrapped": lambda own, mail: {"text": f"{own}\n\n________\n{_VON}\n\n{_wrapped(text_of(mail), 30)}"},
    "unmarked, bottom-posted": lambda own, mail: {"text": f"{_VON}\n\n{text_of(mail)}\n{own}"},
    "marks lost in wrapping": lambda own, mail: {"text": f"{own}\n\n{_ON}\n{_wrapped(_marked(mail), 40)}"},
    "HTML, in a blockquote": lambda own, mail: {
        "markup": f"{_divs(own)}<br><div>{html.escape(_ON)}</div><blockquote type=cite>{_body(mail)}</blockquote>"
    },
    "HTML, unmarked": lambda own, mail: {"markup": f"{_divs(own)}<hr>{_divs(_VON)}{_body(mail)}"},
}

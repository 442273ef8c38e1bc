"""A season under `auto` alone, with seeded mischief. It notes what was sent, for a test to hold against what went."""

import re
from contextlib import nullcontext
from datetime import timedelta
from email.utils import format_datetime
from itertools import count
from random import Random
from unittest.mock import patch

from tests.support.faults import interrupt
from tests.support.game import editing, give, put
from tests.support.mail_servers import HANG_UP
from tests.support.replies import SHAPES, post, text_of, written

FACTIONS = {"Ann": "Ash", "Bo": "Birch", "Cy": "Cedar", "Di": "Cedar"}
SLOW_HTML = '<div style="margin-top:88888em">hm</div>' * 60
# Hours after Monday's midnight. The reminder is due at 90, the deadline is at 114, and the grace ends at 117.
IN_TIME, LATE, CALM = (34, 91, 112), (115.5, 118), (129, 154)

# However the GM words them, these keep a «mark» that says which thing is being told.
_ASKS = "{% for line in notice.votes_wanted %} «vote {{ week }}.{{ line }}»{% endfor %}"
_ASKS += "{{ ' «reminder ' ~ week ~ '»' if notice.reminded }}"
MACROS = {
    "mail.txt.j2": {
        f"{name}_subject(masthead, week, faction, notice)": "WORDS" + _ASKS
        for name in ("notice", "receipt", "vote", "in_your_name", "moved")
    },
    "notices.txt.j2": {
        f"{name}(item, week, more)": f"{{{{ item('WORDS', '«{name} ' ~ week ~ '»') }}}}"
        for name in ("grace", "waiting")
    },
    "problems.txt.j2": {
        "short_of_cash(line, other, it)": "WORDS «short {{ line.amount }}»",
        "too_late(name, when, week)": "WORDS «late {{ name }} {{ when }}»",
        "outsider(about)": "WORDS «refused {{ about.label }}»",
        "cannot_read(name, file, why)": "WORDS: unreadable {{ file }}, {{ why }}",
    },
    "results.txt.j2": {"Message(e, you)": "WORDS «letter {{ e.text }}»"},
}


class Season:
    def __init__(self, table, seed):
        self.table, self.game, self.servers, self.random = table, table.game, table.servers, Random(seed)
        self.monday, self.serial = table.now.replace(hour=0), count(1)
        self.story = []  # what happened, to print when a seed fails
        self.sent = []  # the bytes of every mail
        self.replies = {}  # who is owed an answer, by Message-ID
        self.gifts = {}  # those that were in time, by Message-ID: the week, the faction and the line
        self.forged = []  # amounts that must never be
        self.letters = []  # each one's reader and words
        self.reword()

    def play_week(self, is_the_finale):
        """The last passes are left in peace. They are a day apart, since a week that has waited gives voters a day."""
        week = self.game.week
        for hours in IN_TIME + LATE:
            self.table.now = self.monday + timedelta(hours=hours)
            self.in_time = hours in IN_TIME
            if self.in_time or not is_the_finale:  # after the finale nobody is answered
                self._arrivals(self.random.choice((1, 2, 3, 4) if self.in_time else (0, 1, 2)))
            if self.random.random() < 0.5:
                self.reword()
            self._troubled_pass()
        for hours in CALM:
            self.table.now = self.monday + timedelta(hours=hours)
            self._pass("calm")
            if self.game.week > week:
                break
        self.monday += timedelta(days=7)

    def reword(self):
        words, folder = f"Wording {next(self.serial)}", self.game.root / "templates"
        folder.mkdir(exist_ok=True)
        for name, macros in MACROS.items():
            text = "".join(f"{{% macro {head} %}}{body}{{% endmacro %}}\n" for head, body in macros.items())
            (folder / name).write_text(text.replace("WORDS", words), "utf-8")
        self._note(f"the templates say {words}")

    def _note(self, text):
        self.story.append(f"{self.table.now:%a %m-%d %H:%M} {text}")

    def _pass(self, weather):
        mailed = self.table.passes(code=None)
        self._note(f"pass ({weather}) mails {mailed}: {self.table.said.strip()}")

    def _troubled_pass(self):
        weather, smtp = self.random.choice(("fine", "outage", "hang-up", "killed", "killed")), self.servers.smtp
        if weather == "killed":
            for _ in range(self.random.choice((1, 2))):
                nth = self.random.randint(1, self.random.choice((10, 40, 120)))
                self._note(f"killed at write {nth}: {interrupt(self.game, ('auto', '--once'), 'killed', nth)}")
            return
        trouble = nullcontext()
        if weather == "outage":
            trouble = self.servers.outage()
        elif weather == "hang-up":
            room = len(smtp.taken) + self.random.randrange(3)
            trouble = patch.multiple(smtp, room=room, refusals={("DATA", "*"): HANG_UP})
        with trouble:
            self._pass(weather)

    def _arrivals(self, how_many):
        kinds = {self._gift: 5, self._letter: 4, self._workbook: 3, self._too_dear: 2, self._talk: 2, self._doubled: 5}
        kinds |= {self._broken: 2, self._junk: 2, self._slow: 0.5, self._stranger: 3, self._rival: 2}
        for arrive in self.random.choices(list(kinds), list(kinds.values()), k=how_many):
            self.table.now += timedelta(minutes=1)
            self.number, who = next(self.serial), self.random.choice(list(FACTIONS))
            self.id, self.amount = f"<{self.number}@example.org>", self.number + 0.5
            self._note(f"{self.id} {who}{arrive.__name__.replace('_', ' ')}")
            arrive(who, self.random.choice([name for name in FACTIONS if FACTIONS[name] != FACTIONS[who]]))

    def _mail(self, sender, to=None, subject=None, **parts):
        """It answers the last mail that `to` was sent, who is its sender unless given."""
        subject = subject or f"Re: {self.table.mails(to or sender)[-1]['Subject']}"
        mail = written(sender, subject, Message_ID=self.id, **parts)
        mail.replace_header("Date", format_datetime(self.table.now))
        if sender in FACTIONS:
            self.replies[self.id] = sender
        return mail.as_bytes().replace(b"\n", b"\r\n")

    def _deliver(self, raw):
        self.sent.append(raw)
        self.table.receives(raw)

    def _gift(self, who, rival):
        line = f"Give {self.amount} to {FACTIONS[rival]}"
        shape = SHAPES[self.random.choice(list(SHAPES))]
        self._deliver(self._mail(who, **shape(line, self.table.mails(who)[-1])))
        if self.in_time and FACTIONS[who] != "Cedar":  # which has to vote
            self.gifts[self.id] = self.game.week, FACTIONS[who], line

    def _letter(self, who, rival):
        self._deliver(self._mail(who, text=f"message {FACTIONS[rival]}: Parley {self.number}."))
        if self.in_time and FACTIONS[who] != "Cedar":
            self.letters.append((self.id, rival, f"«letter Parley {self.number}.»"))

    def _too_dear(self, who, rival):
        self._deliver(self._mail(who, text=f"give {9000 + self.number} to {FACTIONS[rival]}"))

    def _talk(self, who, rival):
        self._deliver(self._mail(who, text=self.random.choice(("pass", "yes 1", "status", "Lovely weather", ""))))

    def _filled_in(self, whose, rival):
        files = (part for mail in reversed(self.table.mails(whose)) for part in mail.iter_attachments())
        path = self.game.root.parent / "filled-in.xlsx"
        path.write_bytes(next(part for part in files if part.get_filename("").endswith(".xlsx")).get_content())
        with editing(path) as workbook:
            tab = max(name for name in workbook.sheetnames if name.startswith("Orders week"))
            put(workbook[tab], give(self.amount, FACTIONS[rival]))
        return {f"orders-{self.number}.xlsx": path.read_bytes()}

    def _workbook(self, who, rival):
        self._deliver(self._mail(who, files=self._filled_in(who, rival)))

    def _doubled(self, who, rival):
        if self.sent:
            raw = self.random.choice(self.sent[-8:])
            self._note(f"  of {re.search(rb'Message-ID: (.*>)', raw)[1].decode()}")
            if self.random.random() < 0.5:
                post(self.game, raw)
            else:
                self._deliver(f"Received: by relay.example.org; {format_datetime(self.table.now)}\r\n".encode() + raw)

    def _spoilt(self, raw):
        return self.random.choice(
            (
                raw[: -self.random.randint(30, 300)],
                raw.replace(b"boundary=", b"boundry="),
                raw.replace(b'charset="utf-8"', b'charset="no-such"').replace(b"Regards", b"\xff\xfe"),
                raw.replace(b"7bit", b"base64"),
            )
        )

    def _broken(self, who, rival):
        self._deliver(self._spoilt(self._mail(who, text="Regards", files={"a.bin": self.random.randbytes(400)})))

    def _junk_file(self):
        name = f"junk-{self.number}.{self.random.choice(('xlsx', 'xlsx', 'xls', 'ods', 'png', 'eml'))}"
        return {name: self.random.choice((b"", b"PK\x03\x04")) + self.random.randbytes(200)}

    def _junk(self, who, rival):
        self._deliver(self._mail(who, files=self._junk_file()))

    def _slow(self, who, rival):
        self._deliver(self._mail(who, markup=SLOW_HTML))

    def _stranger(self, who, rival):
        self.forged.append(self.amount)
        order = f"give {self.amount} to {FACTIONS[rival]}"
        match self.random.choice(("invoice", "junk", "code", "workbook")):
            case "invoice":
                raw = self._mail("Zed", subject="Your invoice", markup=SLOW_HTML)
            case "junk":
                raw = self._spoilt(self._mail("Zed", subject="The Bourse", text=order * 9, files=self._junk_file()))
            case "code":
                raw = self._mail("Zed", to=who, text=order)
            case "workbook":
                raw = self._mail("Zed", to=who, files=self._filled_in(who, rival))
        self._deliver(raw)

    def _rival(self, who, rival):
        self.forged.append(self.amount)
        if self.random.random() < 0.5:
            self._deliver(self._mail(who, to=rival, text=f"give {self.amount} to {FACTIONS[who]}"))
        else:
            self._deliver(self._mail(who, files=self._filled_in(rival, who)))

    def received(self, who):
        """A mail that the server took just as a pass was killed may go again, but only under the same id."""
        return list({mail["Message-ID"]: mail for mail in self.table.mails(who)}.values())

    def answers(self, id):
        return [mail for mail in self.received(self.replies[id]) if id in mail.get("In-Reply-To", "")]


def marks_in(mail):
    """What a notice tells. The order book, which every mail repeats with its remarks, is not news."""
    text = text_of(mail)
    to_check = "".join(re.findall(r"PLEASE CHECK\n\n(?:- .*\n)+", text.replace("\r\n", "\n")))
    news = re.findall("«(?:letter|grace|waiting|late|refused) .*?»", text) + re.findall("«short .*?»", to_check)
    return set(news + re.findall("«.*?»", mail["Subject"]))


def is_a_report(mail):
    names = [part.get_filename("") for part in mail.iter_attachments()]
    return "GM’s report" in mail["Subject"] or any(name.endswith(".json") for name in names)

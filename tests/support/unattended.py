"""A campaign with a schedule, on a clock that the test sets, played through the loopback servers."""

from datetime import datetime
from unittest.mock import patch
from zoneinfo import ZoneInfo

from processor import clock
from tests.support.game import Game, cli, faction, person
from tests.support.replies import address, tapped, text_of, written

LONDON = ZoneInfo("Europe/London")
SCHEDULE = {"deadline": "Friday 18:00", "timezone": "Europe/London"}

_opened = {}  # by how it was made: a campaign's files as it opened, and the mail that it had sent


class Unattended:
    """Week 1 opens on Monday 1 March 2027, and is due that Friday at 18:00.

    Tests that make it in the same way get copies of the first, with its mail already in their own server.
    """

    def __init__(self, root, servers, monkeypatch, *args, **settings):
        self.servers, self.game = servers, Game(root)
        self.at("03-01 09:00")
        monkeypatch.setattr(clock, "now", lambda: self.now)
        recipe = repr((type(self), args, settings))
        if recipe in _opened:
            self._copy(*_opened[recipe])
        else:
            self._make(*args, **settings)
            _opened[recipe] = self.game.files(), list(servers.smtp.taken)
        # Bourse falls back on the last settings that it read, and in a copy those have another test's ports.
        self.game.do("check", "--no-fetch")

    def _make(self, schedule=None, **settings):
        Game.new(
            self.game.root,
            [faction(name, 100, Commerce=20 - place) for place, name in enumerate(("Ash", "Birch", "Cedar"))],
            people=[
                person("Ann", "Ash"),
                person("Bo", "Birch"),
                person("Cy", "Cedar"),
                person("Di", "Cedar"),
                person("Rex"),
            ],
            champions=[{"Champion": "Brass Ida"}],
            merchants=[{"Merchant": "Mara", "Faction": "Ash"}],
            mail=self.servers.settings,
            schedule=SCHEDULE | (schedule or {}),
            **settings,
        )

    def _copy(self, files, mails):
        (self.game.root / "inbox").mkdir(parents=True)
        for name, content in files.items():
            (self.game.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.game.root / name).write_bytes(content)
        self.game.settings(mail=self.servers.settings)
        self.servers.smtp.taken += mails

    def at(self, when):
        self.now = datetime.fromisoformat(f"2027-{when}").replace(tzinfo=LONDON)
        return self

    def passes(self, code=0):
        """Returns who was mailed."""
        before = len(self.servers.smtp.taken)
        self.said = self.game.do("auto", "--once", code=code)
        return sorted(each.partition("@")[0] for to, _ in self.servers.smtp.taken[before:] for each in to)

    def receives(self, mail, folder="INBOX"):
        self.servers.imap.receive(mail, self.now, folder)
        return self

    def says(self, who, text=None, to=-1, sender=None, **more):
        """In answer to their last mail, or to the one at that place."""
        return self.receives(written(sender or who, f"Re: {self.mails(who)[to]['Subject']}", text, **more))

    def taps(self, who, label, which=0):
        return self.receives(tapped(who, self.mails(who)[-1], label, which))

    def mails(self, who):
        return self.servers.smtp.to(who)

    def last(self, who):
        mail = self.mails(who)[-1]
        return f"{mail['Subject']}\n{text_of(mail)}"

    def told(self, who):
        """The text of all their mail."""
        return "".join(map(text_of, self.mails(who)))

    def entries(self):
        return self.game.rows("GM", "Entries")

    def nobody_got_a_mail_twice(self):
        mails = [mail for who in ("Ann", "Bo", "Cy", "Di", "Rex", "gm") for mail in self.mails(who)]
        return len({mail["Message-ID"] for mail in mails}) == len({(m["To"], text_of(m)) for m in mails}) == len(mails)


class Inviting(Unattended):
    """The full game, with nobody in it yet. These friends are invited."""

    def _make(self, *friends):
        cli("new", self.game.root, "--full-game")
        self.game.settings(mail=self.servers.settings, schedule=SCHEDULE)
        with patch("secrets.token_bytes", return_value=bytes(32)):
            self.game.do("invite", *(f"{name} <{address(name)}>" for name in friends))

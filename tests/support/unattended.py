"""A campaign with a schedule, on a clock that the test sets, played through the loopback servers."""

from datetime import datetime
from unittest.mock import patch
from zoneinfo import ZoneInfo

from processor import clock
from tests.support.game import Game, cli, faction, person
from tests.support.replies import tapped, text_of, written

LONDON = ZoneInfo("Europe/London")


class Unattended:
    """Week 1 opens on Monday 1 March 2027, and is due that Friday at 18:00."""

    def __init__(self, root, servers, monkeypatch, schedule=None, **settings):
        self.servers = servers
        self.at("03-01 09:00")
        monkeypatch.setattr(clock, "now", lambda: self.now)
        self.game = Game.new(
            root,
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
            mail=servers.settings,
            schedule={"deadline": "Friday 18:00", "timezone": "Europe/London"} | (schedule or {}),
            **settings,
        )

    def at(self, when):
        self.now = datetime.fromisoformat(f"2027-{when}").replace(tzinfo=LONDON)
        return self

    def passes(self, code=0):
        """Returns who was mailed."""
        before = len(self.servers.smtp.taken)
        self.said = self.game.do("auto", "--once", code=code)
        return sorted(address.partition("@")[0] for to, _ in self.servers.smtp.taken[before:] for address in to)

    def says(self, who, text, to=-1, **more):
        """In answer to their last mail, or to the one at that place."""
        self.servers.imap.receive(written(who, f"Re: {self.mails(who)[to]['Subject']}", text, **more), at=self.now)
        return self

    def taps(self, who, label, which=0):
        self.servers.imap.receive(tapped(who, self.mails(who)[-1], label, which), at=self.now)
        return self

    def mails(self, who):
        return self.servers.smtp.to(who)

    def last(self, who):
        mail = self.mails(who)[-1]
        return f"{mail['Subject']}\n{text_of(mail)}"

    def nobody_got_a_mail_twice(self):
        mails = [mail for who in ("Ann", "Bo", "Cy", "Di", "Rex", "gm") for mail in self.mails(who)]
        return len({mail["Message-ID"] for mail in mails}) == len({(m["To"], text_of(m)) for m in mails}) == len(mails)


class Inviting(Unattended):
    """The full game, with nobody in it yet. These friends are invited."""

    def __init__(self, root, servers, monkeypatch, *friends):
        self.servers, self.game = servers, Game(root)
        self.at("03-01 09:00")
        monkeypatch.setattr(clock, "now", lambda: self.now)
        cli("new", root, "--full-game")
        self.game.settings(mail=servers.settings, schedule={"deadline": "Friday 18:00", "timezone": "Europe/London"})
        with patch("secrets.token_bytes", return_value=bytes(32)):
            self.game.do("invite", *(f"{name} <{name.lower()}@example.org>" for name in friends))

"""Orders, late edits, checks, runs, undos and kills, in random order."""

import re
from collections import Counter
from random import Random

import pytest

from processor.campaign.folder import Folder
from tests.support.faults import interrupt
from tests.support.game import Game, faction, give, person


class Table:
    """The players' own record of what they typed. Each line gives an amount that no other does."""

    def __init__(self, game, luck):
        self.game, self.luck = game, luck
        self.typed = {}  # by amount: the week of its tab, and whether it repeats

    def week(self):
        with Folder(self.game.root).reading() as store:
            return store.last_week() + 1

    def write(self, week=None, returned=False):
        amount = f"0.{len(self.typed) + 10}"
        repeats = self.luck.random() < 0.3 and not week
        week = week or self.week()
        book = self.game.book("Ash")
        if returned or any((self.game.root / "inbox").iterdir()):  # they go on from the copy that they last sent
            book = self.game.root / "inbox" / "reply.xlsx"
            book = book if book.exists() else self.game.returned("Ash", book.name)
        self.game.orders(book, give(amount, "Birch", Repeat="Yes" if repeats else None), week=week)
        self.typed[amount] = (week, repeats)

    def step(self):
        week = self.week()
        action = self.luck.choice(["write", "write", "return", "late", "check", "run", "run", "undo"])
        if action in ("write", "return"):
            self.write(returned=action == "return")
        elif action == "late" and week > 1:
            self.write(week - 1)
        elif action == "run":
            self.command("run", "--week", week, "--accept-changes")
            self.audit(week)
        elif action == "undo":
            self.command("undo", "--week", max(1, week - 1), code=None)
        else:
            self.command("check")

    def command(self, *command, code=0):
        """Half of them are killed, and then repeated."""
        if self.luck.random() < 0.5:
            interrupt(self.game, command, "killed", self.luck.randint(1, 70))
            self.game.do("verify")
        self.game.do(*command, code=code)
        self.game.do("verify")

    def audit(self, week):
        ran = Counter(re.search(r"0\.\d+", line["why"])[0] for line in self.game.report("Ash", week)["lines"])
        assert set(ran.values()) <= {1}
        assert {amount for amount, (typed, _) in self.typed.items() if typed == week} <= ran.keys()
        assert all(self.typed[amount][0] == week or self.typed[amount][1] for amount in ran)


@pytest.mark.parametrize("seed", range(4))
def test_no_line_is_lost_or_run_twice_and_the_campaign_always_verifies(tmp_path, seed):
    game = Game.new(tmp_path / "game", [faction("Ash", 40), faction("Birch")], people=[person("Ann", "Ash")])
    table = Table(game, Random(seed))
    for _ in range(35):
        table.step()
    everything = "\n".join(game.cells(path) for path in game.root.rglob("*.xlsx") if re.match("ash|reply", path.name))
    assert table.typed.keys() <= set(everything.splitlines())

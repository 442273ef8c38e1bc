"""Thousands of weeks in which several delegates edit, send, resend and cross each other's workbooks. No files."""

from random import Random

import pytest
from msgspec import json
from msgspec.structs import replace

from processor.forms.typed import Typed, plain_vote
from processor.forms.weekly_tabs import Written
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Update
from processor.orderbook.copies import take_in
from processor.orderbook.standing import to_carry
from processor.orderbook.verdicts import Voters
from processor.rules.house_rules import HouseRules
from tests.support.faction import HOME, READER, Faction

TERMS = {"Amount": (1.0, "1", 2.0, "lots"), "With": ("Birch", "Cedar", "Brich"), "Repeat": ("No", "No", "Yes")}


class Week:
    """The machine. Each step is something that a person does, and every intake is checked against the promises."""

    def __init__(self, luck):
        self.luck, delegates = luck, ["Ann", "Bo", "Cy"][: luck.randint(2, 3)]
        self.faction = Faction(delegates, delegates if luck.random() < 0.75 else delegates[:1])
        self.voting = len(self.faction.voters) > 1
        votes = dict.fromkeys(self.faction.voters, "Yes") if self.voting else {}
        self.faction.carry([Written(self.any_line(), votes) for _ in range(luck.randint(0, 2))])
        self.held = [self.faction.issue(holder) for holder in (*delegates, HOME)]
        self.taken_in, self.in_the_post = [], []
        # For each voter, the terms beside which a Yes stood in their column: in their own workbook, or at home.
        self.backed = {name: {READER.meaning(line.typed) for line in self.faction.book.lines} for name in delegates}

    def any_line(self):
        if self.luck.random() < 0.15:
            return Typed({"Order": "Rumour", "Note": self.luck.choice("ab")})
        return Typed({"Order": "Give", **{header: self.luck.choice(cells) for header, cells in TERMS.items()}})

    def step(self):
        workbook = self.luck.choice(self.held)
        (action,) = self.luck.choices([self.edit, self.send, self.reissue, self.deliver], weights=[8, 4, 3, 1])
        action(workbook)

    def edit(self, workbook):
        luck, rows = self.luck, workbook.rows
        action = luck.choice(["add", "add", "vote", "vote", "change", "delete", "move"])
        at = luck.randrange(len(rows) + 1)
        if action == "add" or at == len(rows):
            has_a_vote = self.voting and workbook.holder in self.faction.voters
            rows.insert(at, Written(self.any_line(), {workbook.holder: "Yes"} if has_a_vote else {}))
        elif action == "vote" and self.voting:
            votes = rows[at].votes | {luck.choice(self.faction.voters): luck.choice(["Yes", "Yes", "No", ""])}
            rows[at] = Written(rows[at].typed, {voter: vote for voter, vote in votes.items() if vote})
        elif action == "change" and rows[at].typed.kind == "Give":
            header = luck.choice(list(TERMS))
            rows[at] = Written(Typed(rows[at].typed.cells | {header: luck.choice(TERMS[header])}), rows[at].votes)
        elif action == "delete":
            del rows[at]
        else:
            rows.insert(luck.randrange(len(rows)), rows.pop(at))

    def reissue(self, workbook):
        """A delegate may go on using an old workbook. The home one is only written once it has been taken in."""
        if workbook.holder == HOME:
            self.send(workbook)
            self.held.remove(workbook)
        self.held.append(self.faction.issue(workbook.holder))

    def send(self, workbook):
        copy = self.faction.save(workbook)
        if workbook.holder != HOME and self.luck.random() < 0.2:
            self.in_the_post.append(copy)
        else:
            self.take_in(copy)

    def deliver(self, _):
        if self.in_the_post:
            self.take_in(self.in_the_post.pop(self.luck.randrange(len(self.in_the_post))))

    def take_in(self, copy):
        faction, sender = self.faction, copy.update.delegate
        for row in copy.tabs.lines:
            for voter, vote in row.votes.items():
                if vote == "Yes" and sender in (voter, None):
                    self.backed[voter].add(READER.meaning(row.typed))
        before = faction.book
        update = faction.take_in(copy)
        after = faction.book
        if sender:
            self.taken_in.append(copy)
            self.others_work_stands(before, after, sender)
        self.votes_are_for_terms_seen(before, after)
        self.twice_is_once(copy, update)

    def others_work_stands(self, before, after, sender):
        for line in before.lines:
            now = after.numbered[line.number]
            assert {**now.votes, sender: ""} == {**line.votes, sender: ""}
            assert now.authors - {sender} == line.authors - {sender}
            assert (
                now.typed == line.typed or READER.mends(line.typed, now.typed) or not line.typed.differs_in(now.typed)
            )
            if now.withdrawn and self.voting:
                assert (line.authors, line.shared) == ({sender}, False)
        assert all(after.numbered[number].withdrawn for number, line in before.numbered.items() if line.withdrawn)
        for number in after.numbered.keys() - before.numbered.keys():
            assert after.numbered[number].votes.keys() <= {sender}

    def votes_are_for_terms_seen(self, before, after):
        for line in after.lines:
            old = before.numbered.get(line.number)
            for voter in (voter for voter, vote in line.votes.items() if plain_vote(vote) == "yes"):
                if old and self.was_mended(line) and self.backs_a_version_of(voter, line):
                    continue
                assert READER.meaning(line.typed) in self.backed[voter]

    def versions(self, line):
        changes = (change for update in self.faction.log for change in update.changes)
        return [each.typed for each in changes if getattr(each, "number", 0) == line.number and hasattr(each, "typed")]

    def was_mended(self, line):
        return bool(READER.read(self.versions(line)[0]).mistakes)

    def backs_a_version_of(self, voter, line):
        return any(READER.meaning(typed) in self.backed[voter] for typed in self.versions(line))

    def twice_is_once(self, copy, update):
        log = self.faction.log
        recent = [each for each in self.taken_in[-3:] if each is not copy]
        for earlier in [copy, *recent]:
            assert take_in(log, earlier, READER) is None
        if update and update.series and copy.update.delegate:  # and so is the same thing, saved again
            copy.update = replace(copy.update, source="again", written=copy.update.written + 0.5)
            assert take_in(log, copy, READER).changes == []
            copy.update = replace(update, changes=[])

    def undo_and_rerun(self):
        """A week is played at a cutoff. Late edits do not alter what was played, and a re-run carries the same."""
        faction, cutoff = self.faction, len(self.faction.log)
        played = faction.judged(cutoff)
        columns = {voter: voter for voter in faction.voters} if self.voting else None
        following = Faction(faction.delegates, faction.voters)
        for _ in range(2):
            stored = json.decode(json.encode(faction.log[:cutoff]), type=list[Update])
            carried = to_carry(OrderBook(stored), Voters(faction.voters), columns, HouseRules())
            following.carry([Written(line.typed, line.votes) for line in carried])
            assert len(following.log) <= 1
            assert [line.typed.cells for line in following.book.lines] == [line.typed.cells for line in carried]
            for _ in range(4):
                self.step()
            assert faction.judged(cutoff) == played
        return played


@pytest.mark.parametrize("first_seed", range(0, 2000, 500))
def test_no_history_breaks_a_promise(first_seed):
    passed = 0
    for seed in range(first_seed, first_seed + 500):
        week = Week(Random(seed))
        for _ in range(24):
            week.step()
        passed += any(line.verdict == "ready" and line.votes for line in week.undo_and_rerun().lines)
    assert passed > 50  # or the histories are too thin to show anything

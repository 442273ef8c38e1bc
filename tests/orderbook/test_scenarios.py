"""The little histories in scenarios/. Their README says how they are written."""

import re
from pathlib import Path

import pytest

from processor.forms.typed import Typed
from processor.forms.weekly_tabs import Written
from processor.orderbook.copies import Unsure
from processor.orderbook.history import remarks
from tests.support.faction import COPY, HOME, Faction

FILES = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))
SCENARIOS = [block.strip().splitlines() for path in FILES for block in path.read_text("utf-8").split("\n\n")]
CELLS = {"Give": ("Amount", "With"), "Buy": ("Amount", "Item", "Price"), "Rumour": ("Note",)}
SCENE = ("ford", "mara")


def row(text):
    words, _, votes = text.removesuffix(")").partition(" (")
    kind, *cells = words.removesuffix(" weekly").split()
    typed = {"Order": kind, **dict(zip(CELLS.get(kind, CELLS["Give"]), cells, strict=False))}
    typed |= {"Repeat": "Yes"} if words.endswith(" weekly") else {}
    return Written(Typed(typed), dict(vote.split() for vote in votes.split(", ") if vote))


def rows(text):
    return [row(each) for each in text.split("; ") if each != "nothing" and not each.startswith("coin")]


def described(line):
    words = " ".join("weekly" if header == "Repeat" else text for header, text in line.cells.items())
    votes = ", ".join(f"{voter} {vote}" for voter, vote in line.votes.items())
    return f"{line.number} {words}{f' ({votes})' if votes else ''}{' runs' * (line.verdict == 'ready')}"


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario[0])
def test_scenario(scenario):
    steps = [line.strip().partition(": ")[::2] for line in scenario[1:]]
    people = steps[0][1].split(", ")
    faction = Faction([each.split()[0] for each in people], [each for each in people if "no vote" not in each])
    if steps[1][0] == "standing":
        faction.carry(rows(steps[1][1]))
    held = {holder: faction.issue(holder) for holder in (*faction.delegates, COPY)}
    delayed = {}
    assert steps[-1][0] in ("book", "told", "question")
    for at, (action, text) in enumerate(steps[1:], 1):
        if action == "standing":
            faction.carry(rows(text))
        elif action == "check":
            held = {holder: faction.issue(holder) for holder in held}
        elif action == "book":
            coins = [f"coin {coin.cells['Coin']}" for coin in faction.book.coins.values()]
            assert ("; ".join([*map(described, faction.judged().lines), *coins]) or "nothing") == text
        elif action == "told":
            told = remarks(faction.log)
            assert not told if text == "nothing" else any(text in each for each in told), told
        elif late := re.fullmatch(r"(\w+)'s delayed workbook arrives", action):
            faction.take_in(delayed.pop(late[1]))
        elif action != "question":
            holder, verb, answer = re.fullmatch(r"(.+) (sends|delays|holds)(?: \((.+)\))?", action).groups()
            workbook = faction.issue(HOME) if holder == HOME else held[holder]
            workbook.rows = rows(text)
            coin = re.search(r"coin (\d+)", text)
            workbook.coins = {SCENE: Typed({"Coin": coin[1]})} if coin else {}
            copy = faction.save(workbook)
            if verb == "delays":
                delayed[holder] = copy
            elif steps[at + 1][0] == "question":
                with pytest.raises(Unsure, match=steps[at + 1][1]):
                    faction.take_in(copy)
            else:
                faction.take_in(copy, answer)

"""What a faction is warned of, against what the rules then do."""

import inspect
import re

import pytest
from msgspec.structs import replace

from processor.reports.wording import Wording
from processor.rules.inputs import Inputs, Order
from processor.rules.obstacles import Obstacle, obstacles
from processor.rules.roster import admit
from processor.rules.week import resolve
from tests.support.random_campaign import corpus, events

KINDS = set(re.findall(r'Obstacle\("(\w+)"', inspect.getsource(inspect.getmodule(obstacles))))


def acting_alone(week):
    """Each line that has an obstacle, and what answers it, in a week with no windfalls and no effects of actions."""
    rules, cast = replace(week.rules, profit_and_loss=False), week.inputs.cast
    catalogue = replace(cast.catalogue, actions=tuple(replace(each, effects=()) for each in cast.catalogue.actions))
    cast = replace(cast, catalogue=catalogue)
    for id in sorted({order.faction for order in week.inputs.orders}):
        # A loan is taken to be made, which needs another faction.
        orders = [each for each in week.inputs.orders if each.faction == id and each.kind not in ("Lend", "Borrow")]
        _, facts = resolve(rules, week.before, Inputs(cast, orders), week.secret)
        # Hires who walk out change both the wage bill and the pool, and that is not foreseen.
        if not events(facts, "Unpaid", "Mutiny", "MutineersFought"):
            for order, obstacle in obstacles(rules, catalogue, admit(rules, week.before, cast), None, orders):
                yield order, obstacle, [fact.event for fact in facts if fact.line == order.line]


def test_a_line_with_an_obstacle_is_not_carried_out():
    met = set()
    for order, obstacle, answers in (each for week in corpus() for each in acting_alone(week)):
        assert any(event.outcome == "nothing" for event in answers), (order, obstacle, answers)
        met.add(obstacle.kind)
    assert met >= KINDS - {"after_the_finale", "for_next_week", "second_fight"}


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_every_obstacle_has_words(kind, tmp_path):
    text = Wording(tmp_path).problem(kind, Order("Buy", "Ash", 0, "Insight"), "Birch", Obstacle(kind, 3)).text
    assert text.endswith(".") and "None" not in text

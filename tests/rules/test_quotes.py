"""A quote is what the week itself gives, over the twenty faces of the die."""

from decimal import Decimal

from msgspec.structs import replace

from processor.rules.dice import SetRoll
from processor.rules.inputs import Cast, Inputs, Order
from processor.rules.quotes import forecast
from processor.rules.week import resolve
from tests.support.random_campaign import corpus, events


def alone(week, id):
    """The state with no luck to come and nothing that a quote leaves out: rivals' payrolls, and loans owed to it."""
    state = week.after.copy()
    state.loans = tuple(loan for loan in state.loans if loan.borrower == id)
    for other in (each for each in state.factions.values() if each.id != id):
        other.mercenaries = tuple(replace(hire, covered=state.week + 1) for hire in other.mercenaries)
    return state


def bought(rules, state, cast, id, item, face):
    rolls = [SetRoll(id, f"buy {item}", face), SetRoll(id, "loyalty", 1000)]
    inputs = Inputs(cast, [Order("Buy", id, 0, item, Decimal(5))], rolls=rolls)
    _, facts = resolve(rules, state, inputs, b"any")
    prices = [price for each in events(facts, "Bought") for count, price in each.prices for _ in range(count)]
    return prices, any(each.discount for each in events(facts, "Negotiated"))


def test_quotes_match_the_week():
    chances = set()
    for number, week in enumerate(each for each in corpus()[::9] if each.rules.commerce):
        rules, cast = replace(week.rules, profit_and_loss=False), Cast(week.inputs.cast.factions)
        active = [each.id for each in cast.factions if each.active]
        id = active[number % len(active)]
        state = alone(week, id)
        quote = forecast(rules, state, id, state.pool(rules)).quotes[number % 5]
        faces = [bought(rules, state, cast, id, quote.item, face) for face in range(1, 21)]
        assert quote.chances == {n: 5 * sum(len(prices) >= n for prices, _ in faces) for n in (1, 3, 5)}
        for prices, discounted in faces:
            assert discounted or prices == quote.prices[: len(prices)]
        chances.update(quote.chances.values())
    assert len(chances) > 15

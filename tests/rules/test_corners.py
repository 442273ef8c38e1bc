"""Corners of the Commerce rules, each worked out by hand."""

from decimal import Decimal as D

from processor.reports.wording import Wording
from processor.rules.catalogue import BASE_STATS
from processor.rules.dice import SetRoll
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Champion, Charter, Entry, Inputs, Order
from processor.rules.state import State
from processor.rules.week import resolve
from tests.support.random_campaign import events


def charter(id, commerce, wealth=0, name="", **stats):
    return Charter(id, name or id, dict.fromkeys(BASE_STATS, 5) | {"Commerce": commerce} | stats, D(wealth))


def line(faction, kind, item="", amount=0, other="", price=None):
    return faction, kind, item, D(amount), other, None if price is None else D(price)


def trade(seller, buyer, item, amount, price):
    return line(seller, "Sell to", item, amount, buyer, price), line(buyer, "Buy from", item, amount, seller, price)


class Table:
    """Factions with no windfalls. Rolls are given as {"<owner> <label>": result}."""

    def __init__(self, *factions, **rules):
        self.cast = Cast(list(factions), [Champion("Ida"), Champion("Tam")])
        self.rules, self.state = HouseRules(profit_and_loss=False, **rules), State()

    def week(self, *lines, rolls=None, entries=()):
        orders = [Order(kind, faction, place, *cells) for place, (faction, kind, *cells) in enumerate(lines)]
        set_rolls = [SetRoll(*key.split(" ", 1), result) for key, result in (rolls or {}).items()]
        inputs = Inputs(self.cast, orders, list(entries), rolls=set_rolls)
        self.state, self.facts = resolve(self.rules, self.state, inputs, b"secret")
        return self

    def __getitem__(self, id):
        return self.state.factions[id]

    def wealth(self):
        return " ".join(f"{self[each.id].balance:.2f}" for each in self.cast.factions)

    def next_week(self, id, stat):
        return self[id].in_force(stat, self.state.week + 1)

    def answer(self, place):
        return [fact.event for fact in self.facts if fact.line == place][-1]


def test_what_passes_the_treasury_cap_is_lost():
    table = Table(charter("Ash", 10, "999999999995.01"), charter("Birch", 8))
    table.week(line("Birch", "Give", amount=3, other="Ash"), rolls={"Ash invest": 20})
    assert table.wealth() == "1000000000000.00 5.00"
    lost = [each.amount for each in events(table.facts, "Ledger")[0].postings if each.what == "overflow"]
    assert (lost, table["Ash"].investment_return) == ([D("-5.01"), -3], 600_000_000_000)
    assert table.week().wealth() == "1000000000000.00 14.00"


def test_the_investment_cap_can_leave_too_little_to_roll_for():
    table = Table(charter("Ash", 10, 100), investment_cap=D("4.99")).week(rolls={"Ash invest": 20})
    assert (table["Ash"].investment_return, len(events(table.facts, "UnusedRoll"))) == (0, 1)


def test_with_no_commerce_an_empty_treasury_is_frozen():
    table = Table(charter("Ash", 0), charter("Birch", 5))
    assert table.week()["Ash"].frozen
    assert not table.week(line("Birch", "Give", amount="0.01", other="Ash"))["Ash"].frozen


def test_a_commerce_boost_moves_income_but_not_the_debt_limit():
    entries = [Entry("Boost", "Ash", "Commerce", D(-7)), Entry("Wealth", "Ash", amount=D(-50))]
    table = Table(charter("Ash", 10)).week(entries=entries)
    assert (table.wealth(), table["Ash"].frozen) == ("-7.00", True)


def test_equal_rolls_go_by_the_current_name_whatever_its_case():
    table = Table(charter("Ash", 9, name="Zed"), charter("Birch", 9), charter("Cedar", 9, name="aspen"))
    table.week(rolls={f"{id} order": 50 for id in ("Ash", "Birch", "Cedar")})
    assert events(table.facts, "CommerceOrder")[0].order == ["Cedar", "Birch", "Ash"]


def test_points_bought_first_fill_a_stat_that_is_below_zero():
    table = Table(charter("Ash", 10, 20))
    boost = Entry("Boost", "Ash", "Insight", D(-8), weeks=2)
    table.week(line("Ash", "Buy", "Insight", 4), entries=[boost], rolls={"Ash buy Insight": 9})
    assert (table.wealth(), table.next_week("Ash", "Insight")) == ("18.00", 1)


def test_a_price_is_rounded_once_however_long_its_chain():
    table = Table(charter("Ash", 10))
    factors = ["1.000001", "0.999999"] * 5 + ["1.005"]  # 3 x these is a hair under 3.015
    table.week(entries=[Entry("Price", item="Insight", amount=D(each)) for each in factors])
    table.week(line("Ash", "Buy", "Insight", 1), rolls={"Ash buy Insight": 9})
    assert table.answer(0).prices == [(1, D("3.01"))]


def test_a_critical_failure_costs_even_when_the_price_is_too_low():
    table = Table(charter("Ash", 10)).week(line("Ash", "Buy", "Espionage", 3, price=0), rolls={"Ash buy Espionage": 1})
    assert table.wealth() == "2.50"


def test_each_outbid_line_fails_critically_on_a_mercenary_of_its_own():
    table = Table(charter("Ash", 15), charter("Birch", 10, 30))
    outbids = [line("Birch", "Outbid", amount=amount, price=9) for amount in (1, 2, 4)]
    table.week(line("Ash", "Buy", "Military", 2), *outbids, rolls={"Ash buy Military": 4, "Birch buy Military": 1})
    assert table.wealth() == "3.00 31.00"  # 3 and 6 are lost, and the third line never challenges
    assert table.answer(3).reason == "no hirer"


def test_a_first_outbid_line_that_cannot_bid_holds_back_the_second():
    table = Table(charter("Ash", 15), charter("Birch", 14, 30))
    outbids = [line("Birch", "Outbid", amount=1, price=price) for price in (5, 20)]
    table.week(line("Ash", "Buy", "Military", 2), *outbids, rolls={"Ash buy Military": 4, "Birch buy Military": 5})
    assert table.wealth() == "3.00 44.00"


def test_an_auction_is_won_at_no_less_than_the_winners_list_price():
    table = Table(charter("Ash", 15), charter("Birch", 14, 30, Military=20))
    orders = line("Ash", "Buy", "Military", 1), line("Birch", "Outbid", amount=1, price=15)
    table.week(*orders, rolls={"Ash buy Military": 4, "Birch buy Military": 5})
    assert (table.wealth(), table["Birch"].mercenaries[0].wage) == ("15.00 32.00", 4)


def test_an_outbid_line_that_stops_for_debt_is_not_told_that_nobody_hired():
    table = Table(charter("Ash", 15), charter("Birch", 3, "0.25"))
    orders = line("Ash", "Buy", "Military", 3), line("Birch", "Outbid", amount=2, price=9)
    table.week(*orders, rolls={"Ash buy Military": 4, "Birch buy Military": 16})
    assert (table["Birch"].frozen, len(table["Ash"].mercenaries)) == (True, 2)
    assert table.answer(1).stop != "no hirer"


def test_a_rival_takes_a_champion_although_the_first_roll_fails():
    table = Table(charter("Ash", 15), charter("Birch", 14))
    orders = [line("Ash", "Hire for matches", "Ida"), line("Birch", "Buy", "Insight", 9)]
    orders += [line("Birch", "Hire for matches", name) for name in ("Ida", "Tam")]
    table.week(*orders, rolls={"Ash hire champion": 2, "Birch hire champion": 11, "Birch buy Insight": 19})
    # Ida comes before Birch's Insight, which gets what credit is left: 18 buys 5 x 2.10 + 2 x 2.63.
    assert (table["Birch"].champion(2), table.wealth()) == ("Ida", "15.00 -11.76")
    assert table.answer(3).reason == "has champion"


def test_a_critical_success_covers_one_more_week_of_wages():
    table = Table(charter("Ash", 1, 8, Military=20), investment_cap=D(0))
    orders = line("Ash", "Buy", "Production", 1), line("Ash", "Buy", "Military", 1)
    table.week(line("Ash", "Pass"), entries=[Entry("Wealth", "Ash", amount=D(20))])
    table.week(*orders, rolls={"Ash buy Production": 20, "Ash buy Military": 20})
    assert table.wealth() == "17.60"  # 30 - 1.60 - 10.80, for wages of 1.60 and 3.60
    assert [table.week(rolls={"Ash labour": 20}).wealth() for _ in range(3)] == ["18.60", "16.00", "11.80"]


def test_a_free_trade_needs_no_credit_and_can_be_sold_on():
    table = Table(charter("Ash", 12, Insight=9), charter("Birch", 10, Insight=0), charter("Cedar", 8))
    table.week(*trade("Ash", "Birch", "Insight", 9, 0), *trade("Birch", "Cedar", "Insight", 2, 0))
    assert [table.next_week(id, "Insight") for id in ("Ash", "Birch", "Cedar")] == [6, 1, 7]
    assert table.wealth() == "12.00 10.00 8.00"


def test_a_frozen_buyer_gets_nothing_even_for_free_and_the_seller_is_not_told_why():
    table = Table(charter("Ash", 12), charter("Birch", 0))
    table.week(*trade("Ash", "Birch", "Insight", 1, 0), line("Ash", "Swindle", other="Birch"))
    assert [table.answer(place).reason for place in range(3)] == ["other side", "frozen", "no trade"]


def test_a_loan_to_be_repaid_with_nothing_is_not_kept():
    orders = line("Ash", "Lend", "", 5, "Birch", 0), line("Birch", "Borrow", "", 5, "Ash", 0)
    table = Table(charter("Ash", 12), charter("Birch", 10)).week(*orders)
    assert (table.wealth(), table.state.loans) == ("7.00 15.00", ())


def test_a_new_riot_does_not_shrink_one_that_is_running():
    table = Table(charter("Ash", 2, 10, Production=9))
    table.week(line("Ash", "Buy", "Production", 1), rolls={"Ash buy Production": 10})
    rolls = {"Ash riot grows": 3, "Ash riot fades": 1, "Ash labour": 1}
    table.week(entries=[Entry("Riot", "Ash", amount=D(4))], rolls=rolls)
    assert table["Ash"].riot == 6
    assert (table["Ash"].in_force("Production", 2), table.next_week("Ash", "Production")) == (1, 4)


def test_a_battle_ends_when_the_committed_units_are_gone():
    rolls = {"Ash strike round 1 own": 2, "Ash strike round 1 enemy": 40}
    table = Table(charter("Ash", 10))
    table.week(line("Ash", "Break strike", amount=2), entries=[Entry("Riot", "Ash", amount=D(37))], rolls=rolls)
    battle = table.answer(0).battle
    assert (battle.enemies, len(battle.rounds), table["Ash"].casualties, table["Ash"].riot) == (10, 1, 2, 37)


def test_trade_wars_from_two_attackers_multiply():
    table = Table(charter("Ash", 30), charter("Birch", 31), charter("Cedar", 10), trade_wars=True)
    attacks = [line(id, "Trade war", other="Cedar") for id in ("Ash", "Birch")]
    table.week(*attacks).week(line("Cedar", "Buy", "Insight", 1), rolls={"Cedar buy Insight": 9})
    assert table.answer(0).prices == [(1, D("4.69"))]


def test_a_price_entry_is_told_exactly(tmp_path):
    table = Table(charter("Ash", 10)).week(entries=[Entry("Price", "Ash", "Insight", D("1.125"))])
    assert "1.125" in Wording(tmp_path).result(events(table.facts, "Decreed")[0], "Ash")


def test_a_deduction_that_finds_nothing_is_not_called_a_gift(tmp_path):
    table = Table(charter("Ash", 0)).week(entries=[Entry("Wealth", "Ash", amount=D(-5))])
    assert "gave" not in Wording(tmp_path).result(events(table.facts, "Decreed")[0], "Ash")

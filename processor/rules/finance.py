"""Income, loans, gifts and investment."""

from collections import defaultdict
from decimal import Decimal

from msgspec.structs import replace

from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event
from processor.rules.money import ZERO, money
from processor.rules.offers import agreed, asking
from processor.rules.state import Dispute, Loan


class Lent(Event, frozen=True):
    faction: str
    other: str
    amount: Decimal
    owed: Decimal
    due: int


class Repaid(Event, frozen=True):
    faction: str
    other: str
    paid: Decimal
    left: Decimal


class Gave(Event, frozen=True):
    faction: str
    other: str
    amount: Decimal
    note: str = ""


class Invested(Event, frozen=True):
    lot: Decimal
    rate: Decimal
    earns: Decimal
    check: Check | None
    cap: Decimal | None = None  # if its cash was above it


def earn(week: Week) -> None:
    """Last week's investment return, then income."""
    for faction in week.factions:
        week.gain(faction, faction.investment_return, "return")
        faction.investment_return = ZERO
        week.gain(faction, money(faction.in_force("Commerce", week.number), week.rules.income), "income")


def make_loans(week: Week) -> None:
    """A matched loan is made in full from cash, or not at all."""
    for lend, borrow in agreed(week, [order for _, order in week.orders("Lend")], "Borrow"):
        lender, borrower = week[lend.faction], week[borrow.faction]
        if lend.amount > lender.cash:
            week.refuse(lend, "cash", lend.amount, lender.cash)
            week.refuse(borrow, "other side")
            continue
        week.transfer(lender, borrower, lend.amount, "loan")
        terms = " / ".join(dict.fromkeys(note for note in (lend.note, borrow.note) if note))
        loan = Loan(lender.id, borrower.id, asking(lend), week.number + lend.weeks, terms)
        week.state.loans += (loan,)
        for order in (lend, borrow):
            week.answer(order, Lent(lender.id, borrower.id, lend.amount, loan.owed, loan.due))


def repay_loans(week: Week) -> None:
    """What is due is a forced loss. The rest stays due, and the first shortfall gives the lender a dispute."""
    loans = list(week.state.loans)
    due = defaultdict(list)
    for index, loan in enumerate(loans):
        if loan.due <= week.number and week[loan.lender].active:
            due[loan.borrower].append(index)
    for borrower in week.factions:
        for index in due.get(borrower.id, ()):
            loan = loans[index]
            paid = min(loan.owed, borrower.exposure)
            week.transfer(borrower, week[loan.lender], paid, "repayment")
            left = loan.owed - paid
            if left and not loan.disputed:
                week.state.disputes += (Dispute(loan.lender, borrower.id, "loan", week.number),)
            loans[index] = replace(loan, owed=left, disputed=True)
            week.tell(Repaid(borrower.id, loan.lender, paid, left), borrower.id, loan.lender)
    week.state.loans = tuple(loan for loan in loans if loan.owed)


def give(week: Week) -> None:
    """A gift is paid in full from cash or not at all, and never to an enemy."""
    for giver, order in week.orders("Give"):
        week.spenders.add(giver.id)
        if week.state.at_war(giver.id, order.other):
            week.refuse(order, "war")
        elif order.amount > giver.cash:
            week.refuse(order, "cash", order.amount, giver.cash)
        else:
            week.transfer(giver, week[order.other], order.amount, "gift")
            gift = Gave(giver.id, order.other, order.amount, order.note)
            week.answer(order, gift)
            week.tell(gift, order.other)


def invest(week: Week) -> None:
    """Closing cash earns next week's return. A faction that spent nothing rolls for a better rate."""
    terms, cap = week.rules.investment, week.rules.investment_cap
    for faction in week.factions:
        lots = int((faction.cash if cap is None else min(faction.cash, cap)) // terms.lot)
        if not lots:
            continue
        rate, check = terms.usual_return, None
        if faction.id not in week.spenders:
            check = week.check(faction, "invest", "Commerce", terms.difficulty)
            better = rate + max(0, check.margin) // terms.margin_step * terms.step_return
            rate = max(rate, min(better, terms.best_return))
        faction.investment_return = money(lots, rate)
        reached = cap if cap is not None and faction.cash > cap else None
        week.tell(Invested(terms.lot, rate, faction.investment_return, check, reached), faction.id)

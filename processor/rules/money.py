"""Money: exact decimals, rounded half up to 0.01."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from functools import reduce

PENNY = Decimal("0.01")
ZERO = Decimal("0.00")
ONE = Decimal(1)

# A long chain of modifiers outgrows the default 28 digits, which would round twice.
_EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)


def product(*factors: Decimal | int) -> Decimal:
    """The exact product, not yet rounded."""
    return reduce(_EXACT.multiply, factors, ONE)


def money(amount: Decimal | int, *modifiers: Decimal | int) -> Decimal:
    """The amount times its modifiers, rounded once."""
    for modifier in modifiers:
        amount = _EXACT.multiply(amount, modifier)
    return _EXACT.quantize(amount, PENNY)

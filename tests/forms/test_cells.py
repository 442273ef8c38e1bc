from datetime import datetime
from decimal import Decimal

import pytest

from processor.forms import cells
from processor.forms.grid.contents import ErrorValue, Formula
from processor.rules.names import fold


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        (3.3000000000000003, "3.3"),
        (100.1 - 100, "0.1"),
        (999999999999.99, "999999999999.99"),
        (1.234, "1.234"),
        (" 3 ", "3"),
        ("3,5", "3.5"),
        (",5", "0.5"),
        ("0,125", "0.125"),
        ("\ufeff１２\u200b", "12"),
        ("−4", "-4"),
        ("+ 4", "4"),
        ("'3.5", "3.5"),
        ("1,234.50", "1234.5"),
        ("1.234,50", "1234.5"),
        ("1\u00a0234,5", "1234.5"),
        ("1,234,567", "1234567"),
        (Formula("=1+2", 3.0), "3"),
    ],
)
def test_numbers_as_people_type_them(typed, value):
    assert cells.number(typed) == Decimal(value)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1,234", "could mean 1234 or 1.234"),
        ("1.000", "could mean 1000 or 1"),
        ("1/2", "not a number"),
        ("3 5", "not a number"),
        ("NaN", "not a number"),
        ("1e9", "not a number"),
        (float("inf"), "not a number"),
        (True, "not a number"),
        ("=1+2", "saved as text"),
        (datetime(2027, 5, 3), r"date or time \(2027-05-03\)"),
        (ErrorValue("#REF!"), "the error #REF!"),
        (Formula("=A1", None), "no saved value"),
    ],
)
def test_an_unclear_number_is_never_guessed_at(typed, cause):
    with pytest.raises(cells.Unclear, match=cause):
        cells.number(typed)


def test_yes_and_no():
    assert [cells.yes(each) for each in ("YES ", "y", "X", "True", True)] == [True] * 5
    assert [cells.yes(each) for each in ("no", "N", "false", False)] == [False] * 4


def test_names_match_whatever_their_case_spacing_or_form():
    assert fold("Cafe\u0301\u00a0 d’Or\u200b") == fold("CAFÉ D'OR") != fold("Cafe d'Or")
    assert fold("STRASSE") == fold("Straße")

"""Reading a reply with no campaign folder."""

from decimal import Decimal
from functools import cache

from processor.forms.english.reading import has_an_order, read_reply
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Listed, Situation
from processor.forms.lines import LineReader
from processor.forms.roster import Member
from processor.forms.terms import Directory
from processor.forms.typed import Typed
from processor.rules.catalogue import Action, Catalogue
from processor.rules.inputs import Cast, Champion, Charter, Merchant
from processor.rules.merchants.briefs import Brief, Terms
from tests.support.game import STATS
from tests.support.lines import RULES

FACTIONS = ("Ash", "Birch", "Cedar", "Red Heron House", "Red Kite Company", "Three Rivers Bank", "O’Neil & Co")
CAST = Cast(
    [Charter(name, name, STATS, Decimal(50)) for name in FACTIONS],
    [Champion("Brass Ida")],
    [Merchant("Mara Voss", "Ash")],
    Catalogue(
        actions=(
            Action("Raid", stat="Strength", resisted_by="Strength"),
            Action("Race", stat="Insight", resisted_by="Insight", limit=2),
            Action("Banquet"),
        )
    ),
)
READER = LineReader(Directory(RULES, CAST, [Member(name, name, (name,), 1, Decimal(0)) for name in FACTIONS]), "Ash")

_BUY = Typed({"Order": "Buy", "Amount": 3.0, "Item": "Insight"})
_LOAN = Typed({"Order": "Lend", "Amount": 10.0, "With": "Birch"})
_TERMS = Terms("The Ford", "Mara Voss", "", 2, True, False, False, False, False, False, 1, Decimal(0), False)
SITUATIONS = {
    "nothing": {},
    "a line": {"lines": [Listed(1, _BUY, True)], "shown": [1]},
    "two lines": {"lines": [Listed(1, _BUY, True), Listed(2, _LOAN, True)], "shown": [1, 2]},
    "a vote": {"lines": [Listed(1, _BUY, False, ["Bo"])], "shown": [1], "to_vote_on": [1]},
    "two votes": {"lines": [Listed(1, _BUY, False), Listed(2, _LOAN, False)], "shown": [1, 2], "to_vote_on": [1, 2]},
    "an offer": {"letters": ["A"], "offers": ["A"], "loans": ["A", "Birch"]},
    "a sale": {"letters": ["A"], "offers": ["A"]},
    "a question": {"asked": [_BUY]},
    "a standing order": {"lines": [Listed(1, Typed(_BUY.cells | {"Repeat": "Yes"}), True)], "shown": [1]},
    "last week": {"last_week": [_BUY, Typed({"Order": "Race", "With": "Birch"})]},
    "a scene": {"briefs": [Brief(_TERMS, "", "", (1, 2, 5, 10), {}, {}, ("Hardy",))]},
}


def read(text, reader=READER, given="nothing"):
    return read_reply(text, Scanner(reader, Situation(week=1, writer="Ann", **SITUATIONS[given])))


@cache  # the lines of one mail are asked about in every shape of quote
def is_an_order(line):
    return has_an_order(line, Scanner(READER, Situation()))

"""Sound lines of every kind, among factions whose names look like parts of a sentence."""

from decimal import Decimal

from hypothesis import strategies as st

from processor.forms.lines import LineReader
from processor.forms.roster import Member
from processor.forms.schema import ORDERS
from processor.forms.terms import Directory
from processor.forms.typed import Typed
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Champion, Charter, Merchant
from tests.support.game import STATS

NAMES = ("Ash", "Birch", "Birch for 12", "Smith & Sons, Ltd.", "Order: Chaos", "Every Week", "東の商会")
RULES = HouseRules(trade_wars=True)
CAST = Cast(
    [Charter(name, name, STATS, Decimal("50.00")) for name in NAMES],
    [Champion("Ida"), Champion("Pike", "Birch", "Tertiary"), Champion("Man at Arms")],
    [Merchant("Mara", "Ash")],
)
_NOTES = (
    "hi",
    "Done: at last.",
    "One\n\ngive 9 to Birch\nyes all",
    "“Quoted”",
    "See:\nnote to GM: this\n¶ and this",
    "every week",
)
_VALUES = {
    "Item": (*STATS, "Ida", "Pike", "Man at Arms", "Mara"),
    "Amount": (1.0, 2.0, 12.0, 7.5),
    "With": NAMES,
    "Price": (3.0, 7.5, 1200.25),
    "Weeks": (1.0, 3.0),
    "Note": _NOTES,
}


def reader_among():
    members = [Member(name, name, (name,), 1, Decimal(0)) for name in NAMES]
    return LineReader(Directory(RULES, CAST, members), "Ash")


_READER = reader_among()


@st.composite
def sound_lines(draw):
    kind = draw(st.sampled_from([kind for kind in ORDERS if kind != "Accept"]))
    cells = {"Order": kind} | ({"Repeat": "Yes"} if draw(st.booleans()) else {})
    for header, wanted in ORDERS[kind].cells.items():
        if not wanted.endswith("?") or draw(st.booleans()):
            fit = [
                each for each in _VALUES[header] if header not in _READER.read(Typed(cells | {header: each})).mistakes
            ]
            cells[header] = draw(st.sampled_from(fit))
    return cells

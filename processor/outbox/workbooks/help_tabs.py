"""The Help tabs, and the dropdowns' lists that never change."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from processor.forms.grid.pages import Given, Page
from processor.forms.grid.plan import TabPlan
from processor.forms.schema import EFFECTS, ENTRIES, GM_TABS, LISTS, ORDERS_TAB, SCENES_TAB, Column, Form
from processor.forms.typed import CHOICES
from processor.rules.house_rules import HouseRules


def fixed_lists(*names: str) -> dict[str, list[str]]:
    return {name: LISTS[name] for name in names or LISTS}


def shown_columns(columns: Iterable[Column], rules: HouseRules) -> list[Column]:
    return [column for column in columns if rules.commerce or not column.commerce]


def _forms(page: Page, first: str, forms: Mapping[str, Form], columns: Sequence[Column], rules: HouseRules) -> None:
    headers = [column.header for column in shown_columns(columns, rules)]
    headers = [header for header in headers if any(header in form.cells for form in forms.values())]

    def example(form: Form, header: str) -> Given:
        if header not in form.cells:
            return None
        optional = form.cells[header].endswith("?")
        return (form.example.get(header, "optional"), "given" if optional else "good")

    rows = [
        [(name, "label"), form.words(rules), *(example(form, header) for header in headers)]
        for name, form in forms.items()
        if form.is_on(rules)
    ]
    page.table([first, "What it does", *headers], rows)


def faction_help(rules: HouseRules, orders: Mapping[str, Form], has_merchants: bool) -> TabPlan:
    page = Page("Help", "How to write orders", 20, 64, *[14] * 5, 30)
    page.hint("Each row is an example. Green cells must be filled in; beige ones are optional.")
    _forms(page, "Order", orders, ORDERS_TAB.columns, rules)
    tips = [
        ("Repeat", "Yes copies the line, with its votes, to next week's tab. Delete it there to stop."),
        ("Votes", "If your tab has a column for each delegate, put Yes or No under your name on each line."),
        ("Taking a line back", "Delete it, or strike it through. Deleting a colleague's line is your No to it."),
        ("Mistakes", "A line that cannot be read is skipped, and its Result says why. Other lines still run."),
        ("By reply", "You can answer any mail in plain words instead. Reply “help” for every order's sentence."),
        ("Your own tabs", "Add any that you like. They come back to you, with all that they hold."),
    ]
    if has_merchants:
        tips += [(column.header, column.help) for column in SCENES_TAB.columns if column.header in CHOICES]
    page.table(["Also", "Good to know"], [[(label, "label"), tip] for label, tip in tips])
    return page.plan


def gm_help(rules: HouseRules) -> TabPlan:
    page = Page("Help", "How to fill in this workbook", 20, 76, *[14] * 5, 30)
    page.hint("Fill in Factions and People, and save. Then run bourse setup, and bourse auto.")
    for name, schema in GM_TABS.items():
        if rules.commerce or not schema.commerce:
            columns = shown_columns(schema.columns, rules)
            page.table(
                [f"{name} tab", "What goes in it"], ([(column.header, "label"), column.help] for column in columns)
            )
    _forms(page, "Entry", ENTRIES, GM_TABS["Entries"].columns, rules)
    _forms(
        page,
        "Effect",
        {name: replace(form, rule="") for name, form in EFFECTS.items()},
        GM_TABS["Effects"].columns,
        rules,
    )
    return page.plan

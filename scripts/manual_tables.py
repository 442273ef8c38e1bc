"""Write the manual's tables of tabs, orders, entries and settings, from the descriptions that Bourse itself uses."""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from processor.campaign.settings_file import all_settings
from processor.forms.schema import COMMANDS, EFFECTS, ENTRIES, GM_TABS, ORDERS, ORDERS_TAB, SCENES_TAB, Form, TabSchema
from processor.forms.sentences import example, gms_example
from processor.rules.house_rules import HouseRules

DOCS = Path(__file__).resolve().parent.parent / "docs"

# Columns that get no row, because the header says it all or rules.md explains them.
ONLY_NAMED = {
    "Merchants": ("Advantage", "Persona", "Quirk"),
    "Scenes": ("GM coin", "Risking", "Easy", "Ties", "Flips", "Stake"),
    "Entries": ("Entry", "Faction", "Item", "Amount", "With", "Weeks", "Note", "Reason"),
    "Stats": ("Difficulty", "Base cost"),
    "Effects": ("Action", "Effect", "Per margin", "Extra", "For each", "Note"),
}


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))


def _columns(tab: TabSchema) -> str:
    return ", ".join(each.header for each in tab.columns)


def _tab(name: str, tab: TabSchema) -> str:
    only_named = [each.header for each in tab.columns if each.header in ONLY_NAMED.get(name, ())]
    rows = [
        (", ".join(each.header for each in alike), holds)
        for holds, alike in groupby((each for each in tab.columns if each.header not in only_named), lambda c: c.help)
    ]
    others = f"\nIt also has: {', '.join(only_named)}.\n" if only_named else ""
    return f"### {name} tab\n\n{tab.help}\n\n{_table(('column', 'holds'), rows)}{others}"


def _cells(form: Form) -> str:
    return ", ".join(f"({header})" if kind.endswith("?") else header for header, kind in form.cells.items())


def _effects() -> str:
    def title(name: str, form: Form) -> str:
        cells = _cells(form).replace("(Amount), (Per margin)", "size")
        return f"{name}: {cells}" if cells else name

    rows = ((title(name, form), form.words(HouseRules())) for name, form in EFFECTS.items())
    return _table(("effect and cells", "what it does"), rows)


def _settings() -> str:
    def rows() -> Iterable[tuple[str, ...]]:
        for table, group in groupby(all_settings(), key=lambda setting: setting.table):
            if not table.startswith("rules."):
                yield f"**[{table}]**" if table else "**At the top**", ""
                for each in group:
                    yield f"`{each.key}`" + f" (`{each.default}`)" * bool(each.default), each.about

    return _table(("key (default)", "meaning"), rows())


def _numbers() -> str:
    rows = (
        (f"`[{table}]`", ", ".join(f"`{each.key}` {each.default}" for each in group))
        for table, group in groupby(all_settings(), key=lambda setting: setting.table)
        if table.startswith("rules.")
    )
    return _table(("heading", "keys and defaults"), rows)


def up_to_date(page: str) -> str:
    tables = {
        "faction tabs": _table(
            ("tab", "columns"), [("Orders week N", _columns(ORDERS_TAB)), ("Scenes week N", _columns(SCENES_TAB))]
        ),
        "gm tabs": "\n".join(_tab(name, tab) for name, tab in GM_TABS.items()),
        "orders": _table(
            ("order", "in a reply", "cells"),
            ((name, f"`{example(name, form)}`", _cells(form)) for name, form in ORDERS.items()),
        ),
        "entries": _table(
            ("entry", "in a reply", "cells", "effect"),
            (
                (name, f"`{gms_example(name)}`", _cells(form), form.words(HouseRules()))
                for name, form in ENTRIES.items()
            ),
        ),
        "commands": _table(("write", "to"), ((f"`{gms_example(name)}`", form.help) for name, form in COMMANDS.items())),
        "effects": _effects(),
        "settings": _settings(),
        "numbers": _numbers(),
    }
    return re.sub(
        r"(?s)<!-- ([a-z ]+) -->\n.*?<!-- end -->", lambda old: f"<!-- {old[1]} -->\n{tables[old[1]]}<!-- end -->", page
    )


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(up_to_date(path.read_text("utf-8")), "utf-8", newline="\n")

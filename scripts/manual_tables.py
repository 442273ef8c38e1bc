"""Write the manual's tables of tabs, orders, entries and settings, from the descriptions that Bourse itself uses."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from processor.campaign.settings_file import all_settings
from processor.forms.schema import COMMANDS, EFFECTS, ENTRIES, GM_TABS, ORDERS, ORDERS_TAB, SCENES_TAB, Form, TabSchema
from processor.forms.sentences import example, gms_example
from processor.rules.house_rules import HouseRules

DOCS = Path(__file__).resolve().parent.parent / "docs"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))


def _tabs(tabs: Mapping[str, TabSchema]) -> str:
    return "\n".join(
        f"### {name} tab\n\n{tab.help}\n\n"
        + _table(("column", "holds"), ((each.header, each.help) for each in tab.columns))
        for name, tab in tabs.items()
    )


def _forms(title: str, forms: Mapping[str, Form]) -> str:
    def row(name: str, form: Form) -> tuple[str, ...]:
        cells = ", ".join(f"({header})" if kind.endswith("?") else header for header, kind in form.cells.items())
        notes = " It needs no vote." * (not form.vote) + f" Only with `{form.rule}`." * (
            form.rule not in ("", "commerce")
        )
        return name, cells, form.words(HouseRules()) + notes

    return _table((title, "cells", "what it does"), (row(*item) for item in forms.items()))


def _settings() -> str:
    return "\n".join(
        f"## {f'[{table}]' if table else 'At the top'}\n\n"
        + _table(
            ("key", "default", "meaning"),
            ((f"`{each.key}`", f"`{each.default}`" if each.default else "none", each.about) for each in group),
        )
        for table, group in groupby(all_settings(), key=lambda setting: setting.table)
    )


def up_to_date(page: str) -> str:
    tables = {
        "faction tabs": _tabs({"Orders week N": ORDERS_TAB, "Scenes week N": SCENES_TAB}),
        "gm tabs": _tabs(GM_TABS),
        "orders": _forms("order", ORDERS),
        "sentences": _table(
            ("order", "for example"), ((name, f"`{example(name, form)}`") for name, form in ORDERS.items())
        ),
        "entries": _forms("entry", ENTRIES),
        "commands": _table(("write", "to"), ((f"`{gms_example(name)}`", form.help) for name, form in COMMANDS.items())),
        "entry sentences": _table(("entry", "for example"), ((name, f"`{gms_example(name)}`") for name in ENTRIES)),
        "effects": _forms("effect", EFFECTS),
        "settings": _settings(),
    }
    return re.sub(
        r"(?s)<!-- ([a-z ]+) -->\n.*?<!-- end -->", lambda old: f"<!-- {old[1]} -->\n{tables[old[1]]}<!-- end -->", page
    )


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(up_to_date(path.read_text("utf-8")), "utf-8", newline="\n")

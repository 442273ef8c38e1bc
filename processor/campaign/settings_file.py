"""Describing every setting: as a commented campaign.toml, and as rows for the manual."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from processor.campaign.settings import Settings, entries, is_table


class Setting(NamedTuple):
    table: str
    key: str
    default: str  # as TOML; blank if there is none
    example: str
    about: str


def _toml(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return f"{value.normalize():f}" if isinstance(value, Decimal) else msgspec.json.encode(value).decode()


def all_settings(defaults: Any = None, table: str = "") -> Iterator[Setting]:
    known = entries(defaults or Settings())
    for key, (value, annotation) in known.items():
        if not is_table(value):
            info: Any = inspect.type_info(annotation)
            notes = info.extra_json_schema
            default = "" if value in (None, "") else _toml(value)
            yield Setting(table, key, default, default or _toml(notes["examples"][0]), notes["description"])
    for key, (value, _) in sorted(known.items(), key=lambda item: item[0] == "rules"):  # the long table goes last
        if is_table(value):
            yield from all_settings(value, f"{table}.{key}".lstrip("."))


def commented_settings(chosen: dict[str, object]) -> str:
    """Every setting, switched off by a #, apart from those chosen. `chosen` is keyed as in "rules.commerce"."""
    lines = ["# Every setting is optional. To change one, remove the # at the start of its line."]
    table = ""
    for setting in all_settings():
        if setting.table != table:
            table = setting.table
            lines += ["", f"[{table}]"]
        path = f"{table}.{setting.key}".lstrip(".")
        line = f"{setting.key} = {_toml(chosen[path])}" if path in chosen else f"# {setting.key} = {setting.example}"
        lines.append(f"{line:<44} # {setting.about}")
    return "\n".join(lines) + "\n"

"""Describing every setting: as a commented campaign.toml, and as rows for the manual. Changing one in that file."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomlkit
from msgspec import inspect

from processor.campaign.settings import FILE, Settings, entries, is_table
from processor.files import save


class Setting(NamedTuple):
    table: str
    key: str
    default: str  # as TOML; blank if there is none
    example: str
    about: str


def _toml(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, date):
        return value.isoformat()
    return f"{value.normalize():f}" if isinstance(value, Decimal) else msgspec.json.encode(value).decode()


def all_settings(defaults: Any = None, table: str = "") -> Iterator[Setting]:
    known = entries(defaults or Settings())
    for key, (value, annotation) in known.items():
        if not is_table(value):
            info: Any = inspect.type_info(annotation)
            notes = info.extra_json_schema
            default = "" if value in (None, "", ()) else _toml(value)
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


def save_settings(folder: Path, table: str, values: dict[str, object]) -> None:
    """The GM's comments and layout are kept, and a setting that was switched off by a # is switched on in place.

    A blank `table` is the top of the file.
    """
    path = folder / FILE
    text = path.read_text("utf-8-sig") if path.exists() else ""
    for key in values:
        for off in re.finditer(rf"(?m)^# (?={key} = )", text):
            trial = text[: off.start()] + text[off.end() :]
            with suppress(tomllib.TOMLDecodeError):  # it is set further down already, or is not a setting at all
                if key in _keys(trial, table) - _keys(text, table):
                    text = trial
                    break
    document = tomlkit.parse(text)
    (document.setdefault(table, tomlkit.table()) if table else document).update(values)
    save(path, tomlkit.dumps(document))


def _keys(text: str, table: str) -> set[str]:
    document = tomllib.loads(text)
    return set(document.get(table, {}) if table else document)

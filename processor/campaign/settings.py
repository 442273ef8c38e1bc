"""campaign.toml: what it may hold, and reading it with every mistake listed."""

import ipaddress
import re
import tomllib
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Annotated as A
from typing import Any

import msgspec
from msgspec import Meta, Struct, field, inspect
from msgspec.structs import fields, replace

from processor.campaign.schedule import Schedule, mistake_in
from processor.channels.settings import Discord, Google, Mail, Text, like
from processor.forms.cells import Unclear
from processor.forms.gm_roster import email
from processor.forms.homes import folder_key, home_of
from processor.forms.signup import Signup
from processor.problems import Problem, Refusal, did_you_mean, shorten
from processor.reports.record import Masthead
from processor.rules.house_rules import HouseRules, about
from processor.rules.money import money
from processor.rules.names import tidy

FILE = "campaign.toml"
WeekNumber = A[int, Meta(ge=1)]


class Settings(Struct, frozen=True):
    name: A[Text, about("The title of the newsletter")] = "The Bourse"
    deadline: A[Text, about("Shown to players as written, if there is no [schedule]"), like("Friday at 18:00")] = ""
    first_week: A[A[int, Meta(ge=1, le=10_000)], about("To bring in a game that is under way. It is read once")] = 1
    last_week: A[WeekNumber | None, about("The reports count down to it, and it is the finale"), like(12)] = None
    site_address: A[
        Text, about("Where you have put site/ on the web, for mail to link to"), like("https://example.org/game")
    ] = ""
    rules: HouseRules = field(default_factory=HouseRules)
    schedule: Schedule = Schedule()
    signup: Signup = Signup()
    mail: Mail = Mail()
    discord: Discord = Discord()
    google: Google = Google()

    @property
    def masthead(self) -> Masthead:
        site = self.site_address.removesuffix("index.html").rstrip("/")
        return Masthead(self.name or Settings().name, self.deadline, self.last_week, self.first_week, site)


def load_settings(folder: Path, overrides: tuple[str, ...] = ()) -> tuple[Settings, list[Problem]]:
    """A key with a mistake keeps its default, so that the rest can still be checked.

    `overrides` are house rules written as key=value.
    """
    path = folder / FILE
    problems: list[Problem] = []
    try:
        if path.exists() and path.stat().st_size > 2**20:
            raise ValueError("it is over the limit of 1 MB")
        text = path.read_text("utf-8-sig") if path.exists() else ""
        table = tomllib.loads(text.replace("\xa0", " "), parse_float=Decimal)
    except UnicodeDecodeError:
        raise Refusal(f"{FILE} is not saved as UTF-8. Save it again, choosing UTF-8 as its encoding.") from None
    except (ValueError, ArithmeticError, RecursionError) as error:
        advice = "Text needs straight double quotes around it, and true and false are in small letters."
        raise Refusal(f"{FILE} cannot be read: {error}. {advice}") from None
    settings = _overlay(Settings(), table, "", problems)
    for override in overrides:
        settings = replace(settings, rules=_overlay(settings.rules, _as_table(override), "rules.", problems))
    return settings, problems + [_mistake(key, text) for key, text in _disagreements(settings)]


def _mistake(key: str, text: str) -> Problem:
    return Problem(text, FILE, about=key)


def _as_table(override: str) -> dict[str, Any]:
    key, _, value = override.removeprefix("rules.").partition("=")
    try:
        table = tomllib.loads(f"value = {value}", parse_float=Decimal)["value"]
    except (ValueError, ArithmeticError):
        table = value.strip()  # text whose quotes the shell took
    for part in reversed(key.split(".")):
        table = {part.strip(): table}
    return dict(table)


def entries(defaults: Any) -> dict[str, tuple[Any, Any]]:
    """Each key of a table, with its value and its type."""
    if isinstance(defaults, dict):
        return {key: (value, type(value)) for key, value in defaults.items()}
    return {each.name: (getattr(defaults, each.name), each.type) for each in fields(defaults)}


def is_table(value: object) -> bool:
    return isinstance(value, Struct | dict)


def _overlay(defaults: Any, table: dict[str, Any], prefix: str, problems: list[Problem]) -> Any:
    known, changed = entries(defaults) if table else {}, {}
    for key, typed in table.items():
        if key not in known:
            text = f"{prefix}{shorten(tidy(key))} is not a setting.{_suggest(key, known)}"
            problems.append(_mistake(prefix + key, text))
        elif not is_table(known[key][0]):
            try:
                changed[key] = _value(typed, known[key][1])
            except Unclear as mistake:
                problems.append(_mistake(prefix + key, f"{prefix}{key} {mistake}"))
        elif isinstance(typed, dict):
            changed[key] = _overlay(known[key][0], typed, f"{prefix}{key}.", problems)
        else:
            hint = did_you_mean(key, known.keys() - {key})
            text = f"{prefix}{key} is a heading: write [{prefix}{key}], and its settings under it.{hint}"
            problems.append(_mistake(prefix + key, text))
    return defaults | changed if isinstance(defaults, dict) else replace(defaults, **changed)


def _suggest(key: str, known: Any) -> str:
    if "password" in key.lower() or "webhook" in key.lower():
        return " Passwords are never kept in the campaign folder. Remove it, and run: bourse setup"
    if key not in known and not did_you_mean(key, known, 0.8):
        tables = {"under [rules]": HouseRules(), "under [mail]": Mail(), "under [schedule]": Schedule()}
        for heading, table in (tables | {"at the top": Settings()}).items():
            if key in entries(table) and not is_table(entries(table)[key][0]):
                return f" It belongs {heading}."
    return did_you_mean(key, known)


def _value(typed: Any, annotation: Any) -> Any:
    info = inspect.type_info(annotation)
    value = str(typed) if isinstance(typed, date | time) else typed
    if isinstance(value, str) and isinstance(getattr(info, "type", info), inspect.VarTupleType):
        value = [value] if value else []  # a list of one needs no brackets
    try:
        return _bounded(msgspec.convert(value, annotation, strict=False), info, {})
    except (msgspec.ValidationError, ArithmeticError):
        raise Unclear(f"must be {expected(info)}, not {shorten(tidy(_shown(typed)))}.") from None


def _shown(typed: object) -> str:
    return f'"{typed}"' if isinstance(typed, str) else str(typed).replace("Decimal", "").lower()


def _bounded(value: Any, info: Any, bounds: dict[str, Any]) -> Any:
    """Apply the bounds that decimals carry as metadata."""
    if isinstance(info, inspect.Metadata):
        return _bounded(value, info.type, info.extra or bounds)
    if isinstance(info, inspect.UnionType):
        return _bounded(value, info.types[0], bounds)
    if isinstance(value, tuple):
        types = getattr(info, "item_types", None) or [info.item_type] * len(value)
        return tuple(_bounded(each, kind, {}) for each, kind in zip(value, types, strict=True))
    if isinstance(value, Decimal):
        if not bounds["low"] <= value <= bounds["high"] or value != round(value, bounds["places"]):
            raise ArithmeticError
        return money(value) + 0 if bounds["places"] == 2 else value + 0
    return tidy(value) if isinstance(value, str) else value


def expected(info: Any, bounds: dict[str, Any] | None = None) -> str:
    """What a setting takes, in words."""
    match info:
        case inspect.Metadata():
            return expected(info.type, info.extra or bounds)
        case inspect.UnionType():
            return expected(info.types[0], bounds)
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return f"a whole number from {info.ge}" + (f" to {info.le}" if info.le else " up")
        case inspect.DecimalType() if bounds:
            return f"a number from {bounds['low']} to {bounds['high']:,} with at most {bounds['places']} decimals"
        case inspect.DateType():
            return "a date like 2027-04-02"
        case inspect.LiteralType():
            return " or ".join(_shown(value) for value in info.values)
        case inspect.VarTupleType():
            return f"a list in [brackets], each item {expected(info.item_type)}"
        case inspect.TupleType():
            return f"a pair [{'; '.join(map(expected, info.item_types))}]"
    return "text in double quotes" + (f", up to {info.max_length} characters" if info.max_length else "")


def mail_mistakes(mail: Mail) -> Iterator[str]:
    if mail.sender or mail.smtp_host or (mail.imap_host and not mail.username):
        try:
            email(mail.address)
        except Unclear:
            yield 'mail.sender must be an address, as in "GM <gm@example.org>".'
    for typed in mail.gms_as_typed:
        yield from mistake_in("mail.gm", typed, email)
    for key, host in (("security", mail.smtp_host), ("imap_security", mail.imap_host)):
        if host and getattr(mail, key) == "none" and not _is_loopback(host):
            yield f'mail.{key} = "none" would send your password unprotected. Use "starttls" or "tls".'


def _disagreements(settings: Settings) -> Iterator[tuple[str, str]]:
    yield from (("mail", text) for text in mail_mistakes(settings.mail))
    yield from (("schedule", text) for text in settings.schedule.mistakes())
    yield from (("signup", text) for text in settings.signup.mistakes())
    if settings.last_week and settings.first_week > settings.last_week:
        yield "first_week", f"first_week is after last_week, which is {settings.last_week}. Raise last_week."
    if settings.site_address and not re.fullmatch(r"https?://[^\s<>()]+", settings.site_address):
        yield "site_address", "site_address must be a web address that starts with https://, and has no spaces."
    if "/" in settings.discord.keyring_name:
        text = "discord.keyring_name is not for the webhook, which is a password. Remove it, and run: bourse setup"
        yield "discord.keyring_name", text
    if folder := settings.google.folder:
        yield from (("google.folder", text) for text in mistake_in("google.folder", folder, folder_key))
    if sheet := settings.google.gm_sheet:
        yield from (("google.gm_sheet", text) for text in mistake_in("google.gm_sheet", sheet, home_of))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"

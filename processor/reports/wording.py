"""The templates: finding them, the filters that they use, and reporting a broken one."""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from processor.problems import Problem, Refusal, counted, did_you_mean, shorten
from processor.rules.events import Event, Posting

if TYPE_CHECKING:
    from jinja2 import Environment

BUILT_IN = Path(str(files("processor.templates")))
RESULTS = "results.txt.j2"
_MACRO_FILES = (RESULTS, "stories.txt.j2", "mail.txt.j2", "primer.txt.j2", "parts.html.j2")
_BUILT_IN_PREFIX = "built-in/"
_MARKDOWN = re.compile(
    r"[\\`*_\[\]<>#|~@]|&(?=#?\w+;)|^[ ]*[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=\w):(?=//)", re.MULTILINE
)
_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def template_names() -> list[str]:
    return sorted(path.name for path in BUILT_IN.iterdir() if path.suffix in (".j2", ".css"))


def money(amount: Decimal) -> str:
    return f"{amount:,.2f}".replace("-", "−")


def _figure(number: Decimal | int) -> str:
    """A number with no needless zeros."""
    return f"{round(Decimal(number), 9).normalize() + 0:,f}".replace("-", "−")


def _spelled(number: int, one: str, many: str = "") -> str:
    text = counted(number, one, many)
    return text.replace(str(number), _SMALL_NUMBERS[number], 1) if 0 <= number <= 10 else text


def _listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def with_reason(event: Event, text: str) -> str:
    """The GM's own words come first, as a sentence."""
    reason = " ".join(getattr(event, "because", "").split())
    return f"{reason}{'.' if reason[-1].isalnum() else ''} {text}" if reason else text


def coins(values: Iterable[int]) -> str:
    held = list(values)
    return ", ".join(f"{held.count(coin)} × {coin}p" for coin in sorted(set(held))) or "empty"


_FILTERS: dict[str, Any] = {
    "money": money,
    "signed": lambda amount: ("+" if amount > 0 else "") + money(amount),
    "figure": _figure,
    "percent": lambda share: f"{_figure(share * 100)}%",
    "count_of": counted,
    "spelled": _spelled,
    "listed": _listed,
    "coins": coins,
    "sentence": lambda text: text[:1].upper() + text[1:],
    "possessive": lambda name: f"{name}’" + ("" if name.endswith("s") else "s"),
    "shorten": shorten,
    "lines": lambda text: Markup("<br>").join(escape(line) for line in text.splitlines()),
    "markdown": lambda text: _MARKDOWN.sub(lambda found: found[0][:-1] + "\\" + found[0][-1], text),
}


def _source(own: Path, name: str) -> tuple[str, str, None] | None:
    """A GM's own template starts out with every built-in macro, so it needs only those that it changes."""
    theirs, ours = own / name, BUILT_IN / name.removeprefix(_BUILT_IN_PREFIX)
    built_in = ours.read_text("utf-8") if ours.is_file() else None
    if name.startswith(_BUILT_IN_PREFIX) or not theirs.is_file():
        return None if built_in is None else (built_in, str(ours), None)
    start = ""
    if name in _MACRO_FILES:  # all on the first line, so that a fault is still reported with its own line
        macros = re.findall(r"{% macro (\w+)", built_in or "")
        start = f'{{% import "{_BUILT_IN_PREFIX}{name}" as built_in %}}'
        start += "".join(f"{{% set {macro} = built_in.{macro} %}}" for macro in macros)
    return start + theirs.read_text("utf-8-sig"), str(theirs), None


@cache
def _environment(own: Path) -> "Environment":
    from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined

    environment = Environment(
        loader=FunctionLoader(partial(_source, own)),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(pattern="bourse-%s.cache"),  # compiling costs more than a small week
    )
    environment.filters.update(_FILTERS)
    environment.globals["say"] = Wording(own).say
    environment.globals["labelled"] = Wording(own).labelled
    return environment


class Wording:
    """The built-in templates, under any of the GM's own that have the same name."""

    def __init__(self, own: Path) -> None:
        self.own = own

    def check(self) -> list[Problem]:
        """Compile the GM's templates afresh. Faults that need data show only when a week is rendered."""
        _environment.cache_clear()
        problems = []
        for path in sorted(self.own.glob("[!.~]*")):
            if path.name not in template_names():  # one of their own to include, or a backup, or a slip
                if path.suffix in (".j2", ".html", ".md", ".txt") and (
                    hint := did_you_mean(path.name, template_names(), 0.85)
                ):
                    problems.append(Problem(f"Bourse has no template of this name.{hint}", f"templates/{path.name}"))
                continue
            try:
                with self._reporting(path.name):
                    _environment(self.own).get_template(path.name)
            except Refusal as refusal:
                problems += refusal.problems
        return problems

    def render(self, template: str, **context: object) -> str:
        with self._reporting():
            return _environment(self.own).get_template(template).render(context)

    def say(self, macro: str, *args: object, template: str = RESULTS) -> str:
        """A macro's words, as plain text on one line."""
        try:
            return " ".join(str(getattr(_environment(self.own).get_template(template).module, macro)(*args)).split())
        except Exception:
            with self._reporting(template):
                _environment(self.own).handle_exception()  # raises it again, with the template's own line numbers

    def labelled(self, macro: str, *args: object, template: str = RESULTS) -> list[tuple[str, str]]:
        """The pairs that a macro passes to `item(label, text)`."""
        pairs: list[tuple[str, str]] = []

        def item(label: str, text: str) -> str:
            pairs.append((label, " ".join(str(text).split())))
            return ""

        self.say(macro, item, *args, template=template)
        return pairs

    def result(self, event: Event, you: str) -> str:
        return with_reason(event, self.say(event.kind, event, you))

    def posting(self, posting: Posting) -> str:
        return self.say("posting", posting)

    @contextmanager
    def _reporting(self, template: str = "") -> Iterator[None]:
        """A fault in one of the GM's templates is theirs to mend. A fault in ours is a bug, and is not hidden."""
        try:
            yield
        except Refusal:
            raise
        except Exception as error:
            from jinja2 import TemplateSyntaxError

            places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            if isinstance(error, TemplateSyntaxError):
                places.append((error.filename or "", error.lineno))
            own = [f"{Path(file).name}, line {line}" for file, line in places if Path(file).parent == self.own]
            own = own or [path.name for path in sorted(self.own.glob(template or "[!.~]*"))]
            if not own:
                raise
            problem = Problem(str(error) or type(error).__name__, f"templates/{own[-1]}")
            raise Refusal("A template is broken. Mend it, or delete it to get the built-in one.", [problem]) from error

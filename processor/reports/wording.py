"""The templates: finding them, and reporting a broken one."""

import os
import re
import tomllib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache, partial
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from processor.problems import BrokenTemplate, Problem, Refusal, did_you_mean
from processor.reports.filters import FILTERS
from processor.rules.events import Event, Posting

if TYPE_CHECKING:
    from jinja2 import Environment

BUILT_IN = Path(str(files("processor.templates")))
NO_TEMPLATES = Path(os.devnull)
# Each of these stands for all the macros in the folder of its name.
RESULTS, STORIES = "results.txt.j2", "stories.txt.j2"
PROBLEMS, NOTICES, GM_WORDS = "problems.txt.j2", "notices.txt.j2", "gm_words.txt.j2"
INVITATIONS, SUBJECTS = "invitations.txt.j2", "mail.txt.j2"
_MACRO_FILES = (
    INVITATIONS,
    PROBLEMS,
    NOTICES,
    GM_WORDS,
    SUBJECTS,
    "primer.txt.j2",
    "rulebook.txt.j2",
    "parts.html.j2",
    "scene.html.j2",
    "tables.html.j2",
)
# A GM may still have copies of these from 0.2.0. They are not used, and are no mistake.
_RETIRED = ("simulation.html.j2", *(f"site/{name}.html.j2" for name in ("faction", "history", "merchant", "news")))
_BUILT_IN_PREFIX = "built-in/"


def template_names(folder: Path = BUILT_IN) -> list[str]:
    """Without hidden files, editors' lock files, or folders such as _console."""
    paths = (path for pattern in ("[!.~]*", "[!.~_]*/[!.~]*") for path in folder.glob(pattern) if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.suffix != ".py")


def _macros_in(source: str) -> list[str]:
    return re.findall(r"{%[-+]? *macro (\w+)", source)


def _importing(name: str, source: str) -> str:
    """Jinja that takes in every macro of a template. It is one line, so that faults keep their line numbers."""
    macros = "".join(f"{{% set {macro} = built_in.{macro} %}}" for macro in _macros_in(source))
    return f'{{% import "{name}" as built_in %}}{macros}'


def _importing_folder(folder: str) -> str:
    paths = sorted((BUILT_IN / folder).glob("*.j2"))
    return "".join(_importing(f"{folder}/{path.name}", path.read_text("utf-8")) for path in paths)


def _is_a_file_of_macros(name: str) -> bool:
    return name in _MACRO_FILES or (name.startswith(("results/", "stories/")) and name.endswith(".txt.j2"))


def _source(own: Path, name: str) -> tuple[str, str, None] | None:
    """A GM's own file of macros starts out with every built-in one, so it needs only those that it changes."""
    theirs, ours = own / name, BUILT_IN / name.removeprefix(_BUILT_IN_PREFIX)
    if name in (RESULTS, STORIES):
        built_in = preamble = _importing_folder(name.removesuffix(".txt.j2"))
    else:
        built_in = ours.read_text("utf-8") if ours.is_file() else ""
        preamble = _importing(_BUILT_IN_PREFIX + name, built_in) if built_in and _is_a_file_of_macros(name) else ""
    if theirs.is_file() and not name.startswith(_BUILT_IN_PREFIX):
        return preamble + theirs.read_text("utf-8-sig"), str(theirs), None
    return (built_in, str(ours), None) if built_in else None


def placeholders_in(lines: Iterable[str]) -> set[str]:
    """The names that lines of colour have in {braces}."""
    return {name for line in lines for name in re.findall(r"\{(\w+)\}", line)}


@lru_cache(maxsize=32)
def _parsed_lists(text: str) -> dict[str, list[str]]:
    return msgspec.convert(tomllib.loads(text), dict[str, list[str]])


def _lists_in(path: Path) -> dict[str, list[str]]:
    return _parsed_lists(path.read_text("utf-8-sig"))


def _checked_lists_in(path: Path) -> dict[str, list[str]]:
    """A GM's own lists. The built-in file of the same name says which lists and placeholders there are."""
    lists, known = _lists_in(path), _lists_in(BUILT_IN / "stories" / path.name)
    for name in sorted(lists.keys() - known.keys()):
        if hint := did_you_mean(name, known, 0.9):
            raise ValueError(f'there is no list called "{name}".{hint}')
    allowed = placeholders_in(chain(*known.values()))
    if unknown := sorted(placeholders_in(chain(*lists.values())) - allowed):
        raise ValueError(f"{{{unknown[0]}}} names nothing. In this file, these do: {', '.join(sorted(allowed))}.")
    return lists


def with_reason(event: object, text: str) -> str:
    """The GM's own words come first, as a sentence."""
    reason = " ".join(getattr(event, "because", "").split())
    return f"{reason}{'.' if reason[-1].isalnum() else ''} {text}" if reason else text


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
    environment.filters.update(FILTERS)
    environment.globals["say"] = Wording(own).say
    environment.globals["labelled"] = Wording(own).labelled
    return environment


class Wording:
    """The built-in templates, under any of the GM's own that have the same name."""

    def __init__(self, own: Path) -> None:
        self.own = own if own.is_dir() else NO_TEMPLATES

    def check(self) -> list[Problem]:
        """Compile the GM's templates afresh. Faults that need data show only when a week is rendered."""
        if self.own == NO_TEMPLATES:
            return []
        _environment.cache_clear()
        problems, known = [], [*template_names(), RESULTS, STORIES]
        for name in (each for each in template_names(self.own) if each not in _RETIRED):
            if name not in known:  # one of their own to include, or a backup, or a slip
                hint = did_you_mean(name, known, 0.85)
                if hint and name.endswith((".j2", ".html", ".md", ".txt", ".toml")):
                    problems.append(Problem(f"Bourse has no template of this name.{hint}", f"templates/{name}"))
                continue
            try:
                with self._reporting(name):
                    if name.endswith(".toml"):
                        _checked_lists_in(self.own / name)
                    else:
                        _environment(self.own).get_template(name)
            except Refusal as refusal:
                problems += refusal.problems
        return problems

    def colour(self) -> dict[str, list[str]]:
        """The named lists of stories. Any that the GM has of their own take the place of the built-in ones."""
        paths = sorted(BUILT_IN.glob("stories/*.toml"))
        lists = {name: lines for path in paths for name, lines in _lists_in(path).items()}
        with self._reporting("stories/*.toml"):
            for path in paths:
                if (theirs := self.own / "stories" / path.name).is_file():
                    lists |= _checked_lists_in(theirs)
        return lists

    def has_own_story(self, macro: str) -> bool:
        return macro in self._own_stories

    @cached_property
    def _own_stories(self) -> list[str]:
        return _macros_in((self.own / STORIES).read_text("utf-8-sig")) if (self.own / STORIES).is_file() else []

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

    def problem(self, kind: str, *args: object, file: str = "", about: str = "") -> Problem:
        return Problem(self.say(kind, *args, template=PROBLEMS), file, kind=kind, about=about)

    def result(self, event: Event, you: str) -> str:
        return with_reason(event, self.say(event.kind, event, you))

    def posting(self, posting: Posting) -> str:
        return self.say("posting", posting)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.own).as_posix()

    @contextmanager
    def _reporting(self, template: str = "") -> Iterator[None]:
        """A fault in one of the GM's templates is theirs to mend. A fault in ours is a bug, and is not hidden."""
        try:
            yield
        except Refusal:
            raise
        except Exception as error:
            from jinja2 import TemplateSyntaxError

            places = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            if isinstance(error, TemplateSyntaxError):
                places.append((Path(error.filename or ""), error.lineno))
            suspects = [f"{self._name(file)}, line {line}" for file, line in places if self.own in file.parents]
            if not suspects:  # the fault is on no line of theirs, but one of their files may have led to it
                suspects = [self._name(path) for path in sorted(self.own.glob(template or "[!.~]*"))]
            if not suspects:
                raise
            problem = Problem(str(error) or type(error).__name__, f"templates/{suspects[-1]}")
            advice = "A template is broken. Mend it, or delete it to get the built-in one."
            raise BrokenTemplate(advice, [problem]) from error

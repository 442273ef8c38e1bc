"""Text as people type it, and when two names are the same name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

WORLD = "world"
GM = "GM"

# Controls, lone surrogates and non-characters break xlsx files; the others hide in pasted text or reverse it.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_UNSEEN = re.compile("[\\s\u200c-\u200f\ufe0f]")
# Phones curl quotes and lengthen hyphens as one types.
_PLAIN = str.maketrans("‘’ʼ“”‐‑–—−", "'''\"\"-----")


def prose(text: str) -> str:
    """Printable text that keeps its line breaks."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    lines = _UNPRINTABLE.sub("", text).splitlines()
    return unicodedata.normalize("NFC", "\n".join(" ".join(line.split()) for line in lines)).strip()


def tidy(text: str) -> str:
    """Printable text on one line."""
    return " ".join(prose(text).split())


@lru_cache(maxsize=20_000)
def fold(name: str) -> str:
    """What is left of a name without its case, spacing and Unicode form."""
    plain = unicodedata.normalize("NFKC", _UNPRINTABLE.sub("", name)).casefold()
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", plain)).translate(_PLAIN)


def numbered(name: str) -> Iterator[str]:
    """The name, and then the same with 2, 3 and so on, for finding one that is free."""
    return (f"{name} {number}" if number > 1 else name for number in count(1))

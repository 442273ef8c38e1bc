"""Cutting Markdown into messages that Discord will take."""

import re

LONGEST = 2000
# The best place to cut first: before a heading, between paragraphs, lines or words, and last anywhere but in an escape.
_JOINTS = (r"(?<=\n)(?=#)", r"(?<=\n\n)", r"(?<=\n)", r"(?<= )", r"(?<!\\)")


def length(text: str) -> int:
    """An emoji may count as two."""
    return len(text.encode("utf-16-le")) // 2


def pieces(text: str) -> list[str]:
    found = [""]
    for part in _parts(text, _JOINTS):
        if length(found[-1] + part) > LONGEST:
            found.append("")
        found[-1] += part
    return [piece.strip() for piece in found if piece.strip()]


def _parts(text: str, joints: tuple[str, ...]) -> list[str]:
    if length(text) <= LONGEST:
        return [text]
    if not joints:
        return list(text)
    return [part for each in re.split(joints[0], text) for part in _parts(each, joints[1:])]

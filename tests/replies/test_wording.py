"""The replies in scenarios/. Their README says how they are written."""

from pathlib import Path

import pytest

from processor.forms.sentences import choice_sentence, sentence
from processor.forms.statements import Asked, Chose, Corrected, Declining, Misread, Ordered, Requested, Voted, Words
from tests.support.english import read

FILES = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))


def replies():
    for block in (block for path in FILES for block in path.read_text("utf-8").split("\n\n")):
        title, *lines = block.strip().splitlines()
        steps = [line.strip().split(": ", 1) for line in lines]
        for text in (text for step, text in steps if step == "writes"):
            yield pytest.param(text, dict(steps), id=f"{title}: {text}")


def worded(statement):
    match statement:
        case Ordered(typed):
            return sentence(typed.cells).replace("\n", " // ")
        case Chose(typed):
            return choice_sentence(typed.cells, [])
        case Voted(word, numbers):
            return " ".join([word, *map(str, numbers or ["all"])])
        case Declining(offer):
            return f"decline {offer}"
        case Corrected(typed):
            return f"not {sentence(typed.cells)}"
        case Requested(word):
            return word


@pytest.mark.parametrize("text, expected", list(replies()))
def test_wording(text, expected):
    said = read(text.replace("//", "\n"), given=expected.get("given", "nothing"))
    assert "; ".join(filter(None, map(worded, said))) == expected.get("taken", "")
    assert "; ".join(worded(each.meant) for each in said if isinstance(each, Asked)) == expected.get("asked", "")
    told = " ".join(each.why for each in said if isinstance(each, Misread))
    assert expected["told"] in told if "told" in expected else not told
    assert expected.get("passed on", "") in " ".join(each.line for each in said if isinstance(each, Words))

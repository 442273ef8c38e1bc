"""Reading a reply with no campaign folder."""

from processor.forms.english.reading import has_an_order, read_reply
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Situation
from tests.support.lines import reader_among

READER = reader_among()


def read(text, reader=READER, **situation):
    return read_reply(text, Scanner(reader, Situation(week=1, writer="Ann", **situation)))


def is_an_order(line):
    return has_an_order(line, Scanner(READER, Situation()))

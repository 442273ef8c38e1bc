"""The bounds on reading one source are real."""

from contextlib import closing

import pytest

from processor import guard
from processor.guard import Guard, TooMuch


@pytest.mark.parametrize(
    ("program", "seconds"),
    [
        ("while True: pass", 0.2),
        ("import re; re.match('(a+)+$', 'a' * 99 + 'b')", 0.2),
        ("import os; os.abort()", 60),
        ("import time\nkept = []\nfor _ in range(60): kept.append(b'x' * 2**22); time.sleep(0.01)", 60),
    ],
    ids=["a loop", "stuck in a library", "a crash", "a flood of memory"],
)
def test_a_job_that_is_too_much_is_stopped_and_the_next_is_done(program, seconds, monkeypatch):
    monkeypatch.setattr(guard, "MOST_MEMORY", 2**26)
    monkeypatch.setattr(guard, "CAN_FORK", False)  # a fork of pytest would report the crash as its own
    with closing(Guard()) as guarded:
        with pytest.raises(TooMuch):
            guarded.run(exec, program, {}, seconds=seconds)
        assert guarded.run(abs, -1, seconds=60) == 1

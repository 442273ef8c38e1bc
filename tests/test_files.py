"""A file that Windows holds for a moment is tried again."""

import os
from itertools import count
from math import inf

import pytest

from processor import files


@pytest.fixture
def path(tmp_path):
    (tmp_path / "gm.xlsx").write_bytes(b"old")
    return tmp_path / "gm.xlsx"


def hold(monkeypatch, refusals):
    tries, replace = count(1), os.replace

    def held(*paths):
        if next(tries) <= refusals:
            raise PermissionError
        replace(*paths)

    monkeypatch.setattr(os, "replace", held)


def test_a_held_file_is_replaced_once_it_is_let_go(path, monkeypatch):
    monkeypatch.setattr(files, "PATIENCE", 60)
    hold(monkeypatch, refusals=3)
    files.save(path, b"new")
    assert path.read_bytes() == b"new"
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_is_never_let_go_is_left_whole(path, monkeypatch):
    hold(monkeypatch, refusals=inf)
    with pytest.raises(PermissionError):
        files.save(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]

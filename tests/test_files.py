"""A file that Windows holds for a moment is tried again."""

import os

import pytest

from processor import files


@pytest.mark.parametrize(("refusals", "kept"), [(3, b"new"), (10**6, b"old")])
def test_a_held_file_is_replaced_once_it_is_let_go_or_else_left_whole(tmp_path, monkeypatch, refusals, kept):
    tries, replace = [], os.replace

    def held(*paths):
        tries.append(paths)
        if len(tries) <= refusals:
            raise PermissionError
        replace(*paths)

    (path := tmp_path / "gm.xlsx").write_bytes(b"old")
    monkeypatch.setattr(files, "PATIENCE", 0.5 if kept == b"old" else 60)
    monkeypatch.setattr(os, "replace", held)
    if kept == b"old":
        with pytest.raises(PermissionError):
            files.save(path, b"new")
    else:
        files.save(path, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (kept, [path])

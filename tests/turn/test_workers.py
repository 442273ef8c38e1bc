"""Computers on which a process cannot be forked."""

from processor import guard
from tests.support.game import give
from tests.support.replies import answer


def test_mail_is_read_where_a_process_cannot_be_forked(game, monkeypatch):
    monkeypatch.setattr(guard, "CAN_FORK", False)
    path = game.sends("Ann", give(4, "Birch"))
    answer(game, "Ann", "give 5 to Cedar", files={"ash.xlsx": path.read_bytes()})
    path.unlink()
    game.run()
    assert game.played("Ash") == [("Give 4 to Birch", "done"), ("Give 5 to Cedar", "done")]

import pytest


@pytest.fixture
def game(game):
    """With a sender, so that its mails have buttons."""
    game.settings(mail={"sender": "gm@example.org"})
    return game

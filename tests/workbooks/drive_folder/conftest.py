import pytest

from tests.support.folder_game import FolderGame


@pytest.fixture
def game(built_once):
    """Week 1, open. Ash, Birch and Cedar each have a Sheet from the folder."""
    return built_once(FolderGame.made)

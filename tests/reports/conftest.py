import pytest

from tests.support.arc import whole_arc


@pytest.fixture(scope="session")
def arc(tmp_path_factory, _one_moment):
    """Twelve weeks of eight factions. It is shared, so a test that changes it takes a clone."""
    return whole_arc(tmp_path_factory.mktemp("arc") / "game")

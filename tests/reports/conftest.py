import pytest
from playwright.sync_api import sync_playwright

from tests.support.arc import whole_arc

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def arc(tmp_path_factory, _one_moment):
    """Twelve weeks of eight factions. It is shared, so a test that changes it takes a clone."""
    return whole_arc(tmp_path_factory.mktemp("arc") / "game")


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def page(browser):
    """In Chromium, as wide as a phone."""
    with browser.new_page(viewport={"width": 375, "height": 700}, offline=True) as page:
        yield page

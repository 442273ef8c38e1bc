"""Chromium, as wide as a phone."""

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def phone(playwright, chromium, **options):
    browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
    return browser.new_page(viewport={"width": 375, "height": 700}, **options)

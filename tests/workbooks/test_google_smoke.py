"""The smoke test that a GM runs against Google, run against the stand-in."""

import pytest
from click.testing import CliRunner

from scripts.google_smoke import main
from tests.support.sheets_model import Spreadsheet

pytest_plugins = ["tests.support.sheets_fixtures"]
pytestmark = pytest.mark.slow


def smoke(google, *args):
    return CliRunner().invoke(main, [str(google.key_file), *args], catch_exceptions=False)


def test_it_passes_within_the_quotas_and_leaves_the_sheet_blank(google):
    sheet = google.blank(locale="de_DE")
    result = smoke(google, sheet.url)
    assert (result.exit_code, result.output.count("ok  ")) == (0, 10), result.output
    assert [(tab.title, tab.values()) for tab in sheet.sheets] == [("Sheet1", {})]
    assert google.count("read") <= 60


def test_it_leaves_alone_a_sheet_that_is_in_use(google):
    sheet = google.blank()
    sheet["Sheet1"].type(0, 0, "precious")
    result = smoke(google, sheet.url)
    assert result.exit_code == 1 and "not blank" in result.output and google.count("write") == 0


@pytest.mark.parametrize(("address", "words"), [(None, "click Share"), ("a.xlsx", "not the address"), ("?", "neither")])
def test_it_says_why_a_sheet_cannot_be_opened(google, address, words):
    result = smoke(google, address or google.blank(role=None).url)
    assert result.exit_code == 1 and words in result.output


def test_it_fails_if_google_appends_elsewhere_than_bourse_expects(google, monkeypatch):
    monkeypatch.setattr(Spreadsheet, "_appendCells", lambda book, body: book._put_rows(book._sheet(body), 99, 0, body))
    result = smoke(google, google.blank().url)
    assert result.exit_code == 1 and "the rows in use" in result.output


@pytest.mark.usefixtures("short_tabs")
@pytest.mark.parametrize("shared_drive", [False, True])
def test_it_covers_a_folder_and_leaves_it_as_it_was(google, monkeypatch, shared_drive):
    monkeypatch.setattr("scripts.google_smoke.time", google.clock)
    google.drive.lag, folder = 180, google.drive.folder(shared_drive=shared_drive)
    if not shared_drive:
        google.drive.sheet(folder)
    result = smoke(google, folder.url, "--delegate", "ann@example.org")
    assert (result.exit_code, result.output.count("ok  ")) == (0, 13), result.output
    (file,) = (each for each in google.drive.files.values() if each.book)
    assert (file.name, file.who(), file.book.titles()) == ("Untitled spreadsheet", set(), ["Sheet1"])


@pytest.mark.usefixtures("short_tabs")
def test_it_fails_if_drive_does_not_unshare(google, monkeypatch):
    monkeypatch.setattr(google.drive, "permissions_delete", lambda *_: {})
    google.drive.sheet(folder := google.drive.folder())
    result = smoke(google, folder.url, "--delegate", "ann@example.org")
    assert result.exit_code == 1 and "how many others can open it" in result.output


def test_it_leaves_alone_a_folder_that_is_in_use(google):
    folder = google.drive.folder()
    for _ in range(2):
        google.drive.sheet(folder)
    assert "Use a spare folder" in smoke(google, folder.url).output and google.count("write") == 0

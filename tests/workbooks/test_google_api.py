"""Talking to Google: what each failure is called, retries, and the quotas."""

import json
from math import inf

import pytest

from processor.channels.google.book import GoogleBook
from processor.forms.grid.book import BookError, edit
from processor.forms.grid.plan import Plan, TabPlan
from processor.workers import in_threads
from tests.support.drive_model import ACCOUNT

pytest_plugins = ["tests.support.sheets_fixtures"]


def book_of(google, sheet):
    return GoogleBook(sheet.key, "the Sheet", str(google.key_file))


def failure(action, *args):
    with pytest.raises(BookError) as caught:
        action(*args)
    return caught.value.text


def add_a_line(book):
    edit(book, lambda _: Plan([TabPlan("Sheet1", append=[{0: ("line", "")}])]))


def test_only_the_sheets_scope_is_asked_for_and_only_once(google):
    books = [book_of(google, google.blank()) for _ in range(8)]
    list(in_threads("", add_a_line, books))
    assert google.scopes == ["https://www.googleapis.com/auth/spreadsheets"]


@pytest.mark.parametrize(
    ("sheet", "advice"),
    [
        ({"role": None}, f"not shared with Bourse. Open it, click Share, and add {ACCOUNT} as an Editor"),
        ({"role": "reader"}, f"but not edit it. Click Share, and make {ACCOUNT} an Editor"),
        ({"office_file": True}, "File > Save as Google Sheets"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_what_to_click_and_is_not_retried(google, sheet, advice):
    assert advice in failure(add_a_line, book_of(google, google.blank(**sheet)))
    assert google.count() - google.count(status=200) == 1


def test_an_api_that_is_off(google):
    google.enabled = False
    assert "sheets.googleapis.com?project=my-game-123 and click Enable" in failure(book_of(google, google.blank()).read)


def test_an_address_with_no_sheet(google):
    assert "no Sheet at this address" in failure(GoogleBook("x" * 44, "", str(google.key_file)).read)


def test_a_protected_tab(google):
    sheet = google.blank()
    sheet["Sheet1"].protection = "owner"
    assert "Data > Protect sheets and ranges" in failure(add_a_line, book_of(google, sheet))
    assert google.count("write") == 1


def test_a_key_that_was_revoked(google):
    google.write_key(google.key_file, revoked=True)
    assert "does not accept the key" in failure(book_of(google, google.blank()).read)
    assert (google.count("token"), google.count()) == (1, 0)


@pytest.mark.parametrize("text", [b"", b"[]", b"null", b"\xff\xfe", b'{"installed": {"client_id": "1"}}'])
def test_a_file_that_is_no_key(google, text):
    google.key_file.write_bytes(text)
    assert "is not a service account's key" in failure(book_of(google, google.blank()).read)


def test_a_damaged_key_is_not_quoted(google):
    key = json.loads(google.key_file.read_text())
    google.key_file.write_text(json.dumps(key | {"private_key": key["private_key"][:900]}))
    text = failure(book_of(google, google.blank()).read)
    assert "Add key > Create new key" in text and key["private_key"][40:60] not in text


@pytest.mark.parametrize(("path", "words"), [("", "no key"), ("gone.json", "be opened"), ("~no one/k", "be opened")])
def test_a_key_that_is_not_there(google, path, words):
    text = failure(GoogleBook(google.blank().key, "", path).read)
    assert words in text and text.endswith("bourse setup")


def test_the_environment_can_name_the_key(google, monkeypatch):
    monkeypatch.setenv("BOURSE_GOOGLE_KEY", str(google.key_file))
    assert GoogleBook(google.blank().key, "", "gone.json").read().tab("Sheet1")


def test_a_sign_in_outage_is_not_blamed_on_the_key(google, monkeypatch):
    monkeypatch.setattr("google.auth._exponential_backoff.time", google.clock)
    google.inject("token", 503, times=inf)
    assert "did not answer" in failure(book_of(google, google.blank()).read)


def test_a_token_that_lapses_is_renewed(google):
    book = book_of(google, google.blank())
    book.read()
    google.tokens.clear()
    assert book.read().tabs and google.count("token") == 2


@pytest.mark.parametrize("kind", ["read", "write"])
@pytest.mark.parametrize("fault", [200, 429, 500, 502, 503, "drop"])
def test_a_passing_fault_is_ridden_out(google, kind, fault):
    sheet = google.blank()
    google.inject(kind, fault, times=3)
    add_a_line(book_of(google, sheet))
    assert sheet["Sheet1"].values() == {(0, 0): "line"}


@pytest.mark.parametrize("kind", ["read", "write"])
@pytest.mark.parametrize(
    ("fault", "tries", "words"), [(429, 8, "quota"), (502, 4, "did not answer"), ("drop", 4, "did not answer")]
)
def test_a_lasting_fault_is_given_up_on(google, kind, fault, tries, words):
    google.inject(kind, fault, times=inf)
    assert words in failure(add_a_line, book_of(google, google.blank()))
    assert google.count(kind) == tries and google.clock.now < 120


def test_many_workbooks_are_paced_to_the_quotas(google):
    sheets = [google.blank() for _ in range(130)]
    list(in_threads("", add_a_line, [book_of(google, sheet) for sheet in sheets]))
    assert all(sheet["Sheet1"].values() == {(0, 0): "line"} for sheet in sheets)
    assert google.count(status=429) == 0 and google.clock.now >= 120


def test_a_quota_that_an_earlier_command_used_up_is_waited_out(google):
    google.used["read"] = [google.clock.now] * 60
    assert book_of(google, google.blank()).read().tabs
    assert google.count(status=429) > 0 and google.clock.now >= 60


def test_a_write_that_had_to_wait_is_planned_again_if_rows_have_moved(google):
    sheet = google.blank()
    sheet["Sheet1"].type(0, 0, "Buy")

    def insert_a_row():
        for row, column, typed in ((0, 0, "Give"), (0, 1, "mine"), (1, 0, "Buy")):
            sheet["Sheet1"].type(row, column, typed)

    def beside_the_buy(contents):
        (row,) = (row for row, cells in contents.tabs[0].rows.items() if cells[0] == "Buy")
        return Plan([TabPlan("Sheet1", {(row, 1): ("Ready", "")})])

    google.used["write"] = [google.clock.now] * 60
    google.inject("write", insert_a_row)
    edit(book_of(google, sheet), beside_the_buy)
    assert sheet["Sheet1"].values() == {(0, 0): "Give", (0, 1): "mine", (1, 0): "Buy", (1, 1): "Ready"}


def test_a_formula_that_recalculates_is_not_an_edit(google):
    sheet, fingerprints = google.blank(), set()
    for now in (47000.1, 47000.2):
        sheet["Sheet1"].type(0, 0, "=NOW()", now)
        fingerprints.add(book_of(google, sheet).read().fingerprint())
    assert len(fingerprints) == 1

"""The stand-in refuses what Google would. If it did not, the tests that use it would prove nothing."""

import pytest

from processor.channels.google import api as google_api
from processor.forms.grid.book import BookError
from tests.support.drive_model import ACCOUNT

pytest_plugins = ["tests.support.sheets_fixtures"]


def about(fields, **properties):
    return {"updateSheetProperties": {"properties": properties, "fields": fields}}


def cell(row, **value):
    rows = [{"values": [{"userEnteredValue": value}]}]
    return {"updateCells": {"start": {"rowIndex": row}, "rows": rows, "fields": "userEnteredValue"}}


def dropdown(source):
    rule = {"condition": {"type": "ONE_OF_RANGE", "values": [{"userEnteredValue": source}]}}
    return {"setDataValidation": {"range": {}, "rule": rule}}


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (about("hidden", hiden=True), "Unknown name"),
        (about("hidden", hidden="yes"), "is no boolean"),
        (about("hiden", hidden=False), "Invalid field"),
        (about("", hidden=False), "At least one field"),
        (about("hidden", hidden=True), "can't hide all"),
        (about("index", index=2), "too high"),
        (about("gridProperties.frozenRowCount", gridProperties={"frozenRowCount": 1000}), "can't freeze all"),
        ({"deleteSheet": {"sheetId": 0}}, "can't remove all"),
        ({"deleteSheet": {"sheetId": 7}}, "No grid"),
        ({"addSheet": {"properties": {"title": "SHEET1"}}}, "already exists"),
        ({"appendDimension": {"dimension": "DOWN", "length": 1}}, "Invalid value"),
        ({"appendDimension": {"dimension": "ROWS", "length": 400_000}}, "10000000 cells"),
        (cell(1000, stringValue="x"), "beyond the last row"),
        (cell(0, stringValue="x" * 50_001), "50000 characters"),
        (cell(0, stringValue="1", numberValue=1), "oneof"),
        ({"repeatCell": {"range": {}, "cell": {"userEnteredFormat": {"wrap": True}}, "fields": "*"}}, "Unknown name"),
        (dropdown("=Lists!$A$1:$A$2"), "Invalid ConditionValue"),
    ],
)
def test_one_bad_request_undoes_its_whole_batch(google, bad, why):
    sheet = google.blank()
    before = sheet.resource(mask={})
    with pytest.raises(BookError, match=why):
        google_api.connect(str(google.key_file)).update(
            sheet.key, [cell(0, stringValue="first"), bad], "spreadsheetId", dict
        )
    assert sheet.resource(mask={}) == before


def test_a_read_is_checked_and_cut_to_its_mask(google):
    api, sheet = google_api.connect(str(google.key_file)), google.blank()
    assert api.get(sheet.key, "sheets.properties(title,hidden)", dict) == {
        "sheets": [{"properties": {"title": "Sheet1"}}]
    }
    with pytest.raises(BookError, match="Invalid field: name"):
        api.get(sheet.key, "sheets(properties(name))", dict)


@pytest.mark.parametrize(("index", "place"), [(0, 0), (1, 0), (2, 1), (3, 2)])
def test_an_index_counts_places_before_the_move(google, index, place):
    sheet = google.blank()
    sheet.add("B")
    sheet.add("C")
    sheet.apply([about("index", index=index)])
    assert sheet.titles().index("Sheet1") == place


def test_pasting_over_a_filtered_row_is_refused(google):
    sheet = google.blank()
    sheet.add("Other").filtered_rows = frozenset({2})
    paste = {"copyPaste": {"source": {"sheetId": 0}, "destination": {"sheetId": 1}}}
    with pytest.raises(BookError, match="filtered out row"):
        google_api.connect(str(google.key_file)).update(sheet.key, [paste], "spreadsheetId", dict)


@pytest.mark.parametrize(
    ("verb", "path", "options", "body", "why"),
    [
        ("get", "", {"q": "trashed=false", "pagesize": 1}, None, "Cannot bind"),
        ("get", "", {"q": "trashed=false", "pageSize": 1001}, None, "Invalid 'pageSize'"),
        ("get", "", {"q": "trashed=false", "fields": "files(title)"}, None, "Invalid field"),
        ("get", "", {"q": "parents = 1"}, None, "Invalid Value"),
        ("patch", "/{sheet}", {}, {"title": "A"}, "Unknown name"),
        ("post", "", {}, {"name": "A", "mimeType": "x", "parents": []}, "storageQuotaExceeded"),
        ("delete", "/{sheet}/permissions/{bourse}", {}, None, "cannotDeletePermission"),
        ("delete", "/{sheet}/permissions/7", {}, None, "notFound"),
        ("get", "/{on_a_shared_drive}", {}, None, "notFound"),
    ],
)
def test_drive_refuses_what_google_would(google, verb, path, options, body, why):
    drive, folder = google.drive, google.drive.folder()
    ids = {"sheet": drive.sheet(folder).id, "bourse": drive.id_of(ACCOUNT)}
    ids["on_a_shared_drive"] = drive.folder(shared_drive=True).id
    url = "https://www.googleapis.com/drive/v3/files" + path.format(**ids)
    body = body | {"parents": [folder.id]} if body and "parents" in body else body
    api = google_api.connect(str(google.key_file), with_drive=True)
    with pytest.raises(BookError):
        api.ask_drive(lambda client: client.request(verb, url, options, json=body))
    assert why in google.calls[-1].message


def test_drive_needs_its_own_scope(google):
    with pytest.raises(BookError):
        google_api.connect(str(google.key_file)).ask_drive(lambda client: client.list_permissions("a"))
    assert "insufficientPermissions" in google.calls[-1].message

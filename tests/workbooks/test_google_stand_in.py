"""The stand-in refuses what Google would. If it did not, the tests that use it would prove nothing."""

import pytest

from processor.channels.google import api as google_api
from processor.forms.grid.book import BookError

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
        (dropdown("=Lists!$A$1:$A$2"), "Invalid ConditionValue"),
    ],
)
def test_one_bad_request_undoes_its_whole_batch(google, bad, why):
    sheet = google.blank()
    before = sheet.resource()
    with pytest.raises(BookError, match=why):
        google_api.connect(str(google.key_file)).update(
            sheet.key, [cell(0, stringValue="first"), bad], "spreadsheetId", dict
        )
    assert sheet.resource() == before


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
    sheet.add("B"), sheet.add("C")
    sheet.apply([about("index", index=index)])
    assert sheet.titles().index("Sheet1") == place

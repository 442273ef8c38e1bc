"""A workbook is found however it is wrapped."""

import struct
from io import BytesIO
from zipfile import ZipFile

import pytest
from asn1crypto import cms

from tests.support.game import editing, give
from tests.support.replies import answer, filled_in, notify, post, written


@pytest.fixture
def filled(game):
    return filled_in(game, "Ann", give(5, "Birch"))


@pytest.fixture(scope="module")
def converted(_started, convert, tmp_path_factory):
    """A folder of Ann's filled workbook as LibreOffice saves it. In sums.ods it also has a tab of her own."""
    folder = tmp_path_factory.mktemp("converted")
    filled = filled_in(_started.clone(folder / "game"), "Ann", give(5, "Birch"))
    for name in ("orders.xlsx", "sums.xlsx"):
        (folder / name).write_bytes(filled)
    with editing(folder / "sums.xlsx") as workbook:
        workbook.create_sheet("Sums")["A1"] = "=1+2"
    convert(folder / "orders.xlsx", folder / "sums.xlsx", kind="ods", folder=folder)
    convert(folder / "orders.xlsx", kind="xls", folder=folder)
    return folder


def zipped(content):
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("week 1/orders.xlsx", content)
        archive.writestr("__MACOSX/._orders.xlsx", b"")
    return file.getvalue()


def winmail(content):
    version, name = struct.pack("<I", 0x10000), b"orders.xlsx\0"
    attributes = ((1, 0x89006, version), (2, 0x69002, bytes(14)), (2, 0x18010, name), (2, 0x6800F, content))
    records = (struct.pack("<BII", level, kind, len(data)) + data + bytes(2) for level, kind, data in attributes)
    return struct.pack("<IH", 0x223E9F78, 1) + b"".join(records)


def attached(content):
    mail = written("Ann", "Fwd")
    mail.add_attachment(written("Ann", "Orders", "give 30 to Cedar", files={"orders.xlsx": content}))
    return mail


def signed(content):
    inner = {"content_type": "data", "content": written("Ann", "", files={"orders.xlsx": content}).as_bytes()}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    mail = written("Ann", "Signed")
    mail.set_content(
        cms.ContentInfo({"content_type": "signed_data", "content": data}).dump(), "application", "pkcs7-mime"
    )
    return mail


WRAPPINGS = {
    "zip": lambda content: written("Ann", "Orders", files={"orders.zip": zipped(content)}),
    "winmail.dat": lambda content: written("Ann", "Orders", files={"winmail.dat": winmail(content)}),
    "attached mail": attached,
    "signed": signed,
    "beside a csv": lambda content: written("Ann", "Orders", files={"a.xlsx": content, "sums.csv": b"a,b\n1,2\n"}),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_wrapped_workbook_counts(game, filled, wrapping):
    post(game, WRAPPINGS[wrapping](filled))
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")]


def test_a_zip_in_the_inbox_counts(game, filled):
    (game.root / "inbox" / "orders.zip").write_bytes(zipped(filled))
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")] and not list((game.root / "inbox").iterdir())


@pytest.mark.parametrize("name", ["orders.ods", "orders.xls"])
def test_another_format_counts_and_is_archived_as_it_came(game, converted, name):
    original = (converted / name).read_bytes()
    (game.root / "inbox" / name).write_bytes(original)
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")] and original in game.files().values()


@pytest.mark.parametrize(("name", "is_told"), [("sums.ods", True), ("orders.ods", False)])
def test_whoever_would_lose_formulas_by_another_format_is_told(game, converted, name, is_told):
    answer(game, "Ann", files={name: (converted / name).read_bytes()})
    notify(game)
    assert "5 to Birch" in game.told("Ann") and ("with their values alone" in game.told("Ann")) == is_told


def test_words_beside_a_workbook_need_no_code(game, filled):
    post(game, written("Ann", "Orders", "Also:\ngive 1 to Cedar", files={"orders.xlsx": filled}))
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Give 5 to Birch", "Give 1 to Cedar"]


def test_another_file_is_named_to_the_gm_and_its_sender(game):
    answer(game, "Ann", files={"orders.pdf": b"%PDF"})
    assert "orders.pdf" in notify(game) and "orders.pdf" in game.told("Ann")

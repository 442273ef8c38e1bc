"""A workbook is found however it is wrapped, and a mail past a limit is refused to its sender's face."""

import struct
import subprocess
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZipFile

import pytest
from asn1crypto import cms

from tests.support.game import editing, give
from tests.support.replies import answer, last_mail, post, written


@pytest.fixture
def filled(game):
    path = game.sends("Ann", give(5, "Birch"))
    content = path.read_bytes()
    path.unlink()
    return content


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


@pytest.mark.parametrize("kind", ["ods", "xls"])
def test_another_format_counts_and_is_archived_as_it_came(game, filled, soffice, tmp_path, kind):
    (tmp_path / "orders.xlsx").write_bytes(filled)
    command = [soffice, f"-env:UserInstallation={(tmp_path / 'office').as_uri()}", "--headless", "--convert-to", kind]
    subprocess.run(
        [*command, "--outdir", game.root / "inbox", tmp_path / "orders.xlsx"], check=True, capture_output=True
    )
    original = (game.root / "inbox" / f"orders.{kind}").read_bytes()
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")] and original in game.files().values()


@pytest.mark.parametrize("has_own_tab", [True, False])
def test_whoever_would_lose_formulas_by_another_format_is_told(game, filled, soffice, tmp_path, has_own_tab):
    (path := tmp_path / "orders.xlsx").write_bytes(filled)
    if has_own_tab:
        with editing(path) as workbook:
            workbook.create_sheet("Sums")["A1"] = "=1+2"
    command = [soffice, f"-env:UserInstallation={(tmp_path / 'office').as_uri()}", "--headless", "--convert-to", "ods"]
    subprocess.run([*command, "--outdir", tmp_path, path], check=True, capture_output=True)
    answer(game, "Ann", files={"orders.ods": (tmp_path / "orders.ods").read_bytes()})
    game.do("check", "--notify")
    assert "5 to Birch" in game.told("Ann") and ("with their values alone" in game.told("Ann")) == has_own_tab


def test_words_beside_a_workbook_need_no_code(game, filled):
    post(game, written("Ann", "Orders", "Also:\ngive 1 to Cedar", files={"orders.xlsx": filled}))
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Give 5 to Birch", "Give 1 to Cedar"]


def test_another_file_is_named_to_the_gm_and_its_sender(game):
    answer(game, "Ann", files={"orders.pdf": b"%PDF"})
    assert "orders.pdf" in game.do("check", "--notify") and "orders.pdf" in game.told("Ann")


def nested(depth):
    mail = EmailMessage()
    mail.add_attachment(nested(depth - 1)) if depth else mail.set_content("pass")
    return mail


@pytest.mark.parametrize(
    "limit, fill",
    [
        ("100 parts", lambda mail: [mail.add_attachment(b"x", "image", "png", filename="a.png") for _ in range(101)]),
        ("10 levels", lambda mail: mail.add_attachment(nested(12))),
        ("30 MB", lambda mail: mail.add_attachment(bytes(24 * 2**20), "video", "mp4", filename="a.mp4")),
        ("500,000 characters", lambda mail: mail.set_content("word\n" * 100_001)),
    ],
)
def test_a_mail_past_a_limit_stops_the_run_until_its_sender_is_told(game, limit, fill):
    fill(mail := written("Ann", last_mail(game, "Ann")["Subject"], "give 5 to Birch"))
    post(game, mail)
    assert limit in game.run(code=1)
    game.do("check", "--notify")
    assert f"over the limit of {limit}" in game.told("Ann")
    game.run()
    assert game.played("Ash") == []

"""Getting at what is inside a zip, a winmail.dat or a signed mail."""

import logging
from contextlib import suppress
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZipFile

NamedFile = tuple[str, bytes]

MOST_FILES = 20
LARGEST_FILE = 10 * 2**20
_TNEF = b"\x78\x9f\x3e\x22"
_IS_A_DOCUMENT = {"[Content_Types].xml", "content.xml", "Index/Document.iwa"}


def unwrapped(name: str, content: bytes, depth: int = 0) -> list[NamedFile]:
    """The files in a wrapping, or else the file itself. One that is broken or too full stays wrapped."""
    inside: list[NamedFile] = []
    with suppress(Exception):  # both libraries raise all kinds on a damaged file
        if content.startswith(_TNEF):
            inside = _in_winmail(content)
        elif depth < 2:
            inside = _in_zip(content)
    if not inside or depth >= 3:
        return [(name, content)]
    return [file for each in inside for file in unwrapped(*each, depth + 1)]


def _in_zip(content: bytes) -> list[NamedFile]:
    if not content.startswith(b"PK"):
        return []
    with ZipFile(BytesIO(content)) as archive:
        members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
        if not _IS_A_DOCUMENT.isdisjoint(archive.namelist()) or len(members) > MOST_FILES:
            return []
        if sum(each.file_size for each in members) > 2 * LARGEST_FILE:
            return []
        return [(PurePosixPath(each.filename).name, archive.open(each).read(each.file_size + 1)) for each in members]


def _in_winmail(content: bytes) -> list[NamedFile]:
    from tnefparse import TNEF

    logging.getLogger("tnefparse").disabled = True
    return [(each.long_filename(), each.data) for each in TNEF(content, do_checksum=False).attachments[:MOST_FILES]]


def signed_content(content: bytes) -> bytes | None:
    """The mail inside an S/MIME signature, which is not checked. None if it is encrypted or damaged."""
    from asn1crypto.cms import ContentInfo

    try:
        signed = ContentInfo.load(content)["content"]["encap_content_info"]["content"].native
    except (ValueError, KeyError, TypeError):
        return None
    return signed if isinstance(signed, bytes) else None

"""A workbook that is an xlsx file."""

from pathlib import Path

from processor import files
from processor.sheets.book import BookError, Unsettled
from processor.sheets.contents import Contents
from processor.sheets.plan import Plan
from processor.sheets.xlsx.read import LARGEST_FILE, read_file


class XlsxBook:
    link = ""

    def __init__(self, path: Path, label: str, originals: Path | None = None, keep_time: bool = False) -> None:
        """Charts and pictures do not survive a write, so a file that has any is first copied to `originals`.

        `keep_time` leaves the file's age alone, because its age says which of several copies is newest.
        """
        self.path, self.label, self.originals, self.keep_time = path, label, originals, keep_time

    def read(self) -> Contents | None:
        try:
            if (file := self._bytes()) is None:
                return None
            modified_ns = self.path.stat().st_mtime_ns
        except OSError as error:
            raise BookError(f"it cannot be opened: {files.why(error)}.") from error
        contents = read_file(file)
        contents.modified_ns = modified_ns
        return contents

    def write(self, contents: Contents, plan: Plan) -> bytes:
        from processor.sheets.xlsx.write import build

        file = build(contents, plan)
        try:
            if self._bytes() != contents.file:
                raise Unsettled("it keeps changing. Wait until it is saved and closed.")
            if self.originals and contents.file and b"xl/drawings/drawing" in contents.file:
                files.save(
                    self.originals / f"{self.path.stem[:60]}-{contents.fingerprint()}.xlsx", contents.file, durable=True
                )
            modified_ns = contents.modified_ns if self.keep_time and contents.file else None
            files.save(self.path.resolve(), file, durable=True, modified_ns=modified_ns)
        except OSError as error:
            raise BookError(f"it cannot be saved: {files.why(error)}.") from error
        return file

    def _bytes(self) -> bytes | None:
        try:
            with self.path.open("rb") as file:
                return file.read(min(self.path.stat().st_size, LARGEST_FILE) + 1)
        except FileNotFoundError:
            return None

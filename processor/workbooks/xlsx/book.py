"""A workbook that is an xlsx file."""

from pathlib import Path

from processor import files
from processor.workbooks.book import BookError, Unsettled
from processor.workbooks.contents import Contents
from processor.workbooks.plan import Plan
from processor.workbooks.xlsx.read import LARGEST_FILE, read_file


class XlsxBook:
    link = ""

    def __init__(self, path: Path, label: str, originals: Path | None = None) -> None:
        """Charts and pictures do not survive a write, so a file that has any is first copied to `originals`."""
        self.path, self.label, self.originals = path, label, originals

    def read(self) -> Contents | None:
        try:
            file = self._bytes()
        except OSError as error:
            raise BookError(f"it cannot be opened: {files.why(error)}.") from error
        return None if file is None else read_file(file)

    def write(self, contents: Contents, plan: Plan) -> bytes:
        from processor.workbooks.xlsx.write import build

        file = build(contents, plan)
        try:
            if self._bytes() != contents.file:
                raise Unsettled("it keeps changing. Wait until it is saved and closed.")
            if self.originals and contents.file and b"xl/drawings/drawing" in contents.file:
                files.save(self.originals / f"{self.path.stem[:60]}-{contents.fingerprint()}.xlsx", contents.file)
            files.save(self.path.resolve(), file)
        except OSError as error:
            raise BookError(f"it cannot be saved: {files.why(error)}.") from error
        return file

    def _bytes(self) -> bytes | None:
        try:
            with self.path.open("rb") as file:
                return file.read(min(self.path.stat().st_size, LARGEST_FILE) + 1)
        except FileNotFoundError:
            return None


def as_file(contents: Contents, plan: Plan | None = None) -> bytes:
    """Any workbook as an xlsx file, after the plan if there is one."""
    if contents.file is not None and not plan:
        return contents.file
    from processor.workbooks.xlsx.write import build

    return build(contents, plan or Plan([]))

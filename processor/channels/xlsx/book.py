"""A workbook that is an xlsx file."""

from pathlib import Path

from processor import files
from processor.channels.xlsx.package import DAMAGE, LARGEST_FILE
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import BookError, Unsettled
from processor.forms.grid.contents import Contents
from processor.forms.grid.plan import Plan


class XlsxBook:
    link = ""

    def __init__(self, path: Path, label: str, originals: Path) -> None:
        """A file that cannot be edited is made again from its cells, once it has been copied to `originals`."""
        self.path, self.label, self.originals = path, label, originals
        self.warnings: list[str] = []

    def read(self) -> Contents | None:
        try:
            return None if (file := self._bytes()) is None else read_file(file)
        except OSError as error:
            raise BookError(f"it cannot be opened: {files.why(error)}.") from error

    def write(self, contents: Contents, plan: Plan) -> bytes:
        if found := files.program_with_open(self.path):
            cure = f"If nobody has it open, the program left a lock behind: delete the hidden file {found[1]}"
            raise BookError(f"it is open in {found[0]}, so it was not written. Save it and close it. {cure}")
        try:
            file = self._edited_or_remade(plan.instead or contents, plan)
            if self._bytes() != contents.file:
                raise Unsettled("it keeps changing. Wait until it is saved and closed.")
            files.save(self.path.resolve(), file)
        except OSError as error:
            raise BookError(f"it cannot be saved: {files.why(error)}.") from error
        return file

    def _edited_or_remade(self, contents: Contents, plan: Plan) -> bytes:
        try:
            return as_file(contents, plan)
        except BookError as error:
            from processor.channels.xlsx.copying import with_details

            if not contents.file:
                raise
            original = self.originals / f"{self.path.stem[:60]}-{contents.fingerprint()}.xlsx"
            files.save(original, contents.file)
            self.warnings.append(f"{error.text} It was made again from its cells, and the original is {original}")
            remade = as_file(Contents(with_details(contents, contents.tabs)))
            return as_file(read_file(remade), plan)

    def _bytes(self) -> bytes | None:
        return files.read(self.path, LARGEST_FILE) if self.path.exists() else None


def as_file(contents: Contents, plan: Plan | None = None) -> bytes:
    """Any workbook as an xlsx file, after the plan if there is one."""
    if contents.file is not None and not plan:
        return contents.file
    from processor.channels.xlsx.edit import edited

    try:
        return edited(contents, plan or Plan([]))
    except DAMAGE as error:
        raise BookError("something in it cannot be edited.") from error

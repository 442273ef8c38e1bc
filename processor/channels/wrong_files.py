"""What to say of a file that was taken for a workbook, and is none that can be read."""

SAVE_AS_XLSX = "Open it, choose Save As, and pick Excel Workbook (.xlsx)."


def what_it_is(file: bytes) -> str:
    if not file:
        return "it is empty. Ask for it to be sent again."
    if file.startswith(b"PK"):
        return "it is damaged or truncated. Ask for it to be saved and sent again."
    if file.startswith(b"\xd0\xcf\x11\xe0"):
        return f"it is encrypted with a password, or is an old Excel (.xls) file. Remove any password. {SAVE_AS_XLSX}"
    return "it is not an xlsx workbook. A CSV or text file holds only one tab: send the whole workbook, as .xlsx."

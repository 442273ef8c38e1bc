"""Files that are small on disk and heavy to read. Run this module to time them."""

import resource
import subprocess
import sys
import time
from io import BytesIO

import xlsxwriter

from processor.channels.xlsx.package import packed
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import BookError
from tests.support.game import unpacked

SHEET = "xl/worksheets/sheet{}.xml"


def plain(tabs=1, corner="A1"):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        for _ in range(tabs):
            sheet = workbook.add_worksheet()
            sheet.write("A1", "word")
            sheet.write(corner, "word")
    return file.getvalue()


def reaching(corner, tabs):
    """One tab is copied to the rest, since xlsxwriter walks every empty row of each."""
    far = unpacked(plain(corner=corner))[SHEET.format(1)]
    return packed(unpacked(plain(tabs)) | {SHEET.format(number + 1): far for number in range(tabs)})


def with_rows(file, rows, word=b"word", tabs=1):
    parts = unpacked(file)
    for name in (SHEET.format(number + 1) for number in range(tabs)):
        parts[name] = parts[name].replace(b"</sheetData>", rows + b"</sheetData>")
    return packed({name: part.replace(b">word<", b">%s<" % word) for name, part in parts.items()})


def grid(rows, cell):
    line = b"".join(b'<c r="%c{0}"%s' % (column, cell) for column in b"ABCDEFGHIJ")
    return b"".join(b'<row r="%d">%s</row>' % (row, line.replace(b"{0}", b"%d" % row)) for row in range(2, rows))


# How to make each, and words of the limit that refuses it, if any.
HEAVY = {
    "one long text filled down": (
        lambda: with_rows(plain(), grid(9900, b' t="s"><v>0</v></c>'), b"word " * 6400),
        "characters",
    ),
    "200 tiny tabs that reach far": (lambda: reaching("AZ9999", 200), ""),
    "256 tabs that reach less far": (lambda: reaching("Z999", 256), ""),
    "300 tabs": (lambda: plain(300), "256 tabs"),
    "two million formatted blanks": (lambda: with_rows(plain(), grid(200_000, b' s="0"/>')), ""),
    "the same, above a filled cell": (
        lambda: with_rows(plain(), grid(200_000, b' s="0"/>') + b'<row r="200001"><c r="A200001"><v>1</v></c></row>'),
        "pieces",
    ),
    "nearly 300,000 numbers": (lambda: with_rows(plain(3), grid(9900, b"><v>1.5</v></c>"), tabs=3), ""),
    "nearly 300,000 formulas": (
        lambda: with_rows(plain(3), grid(9900, b"><f>1+1</f><v>2</v></c>"), tabs=3),
        "formulas",
    ),
    "nearly 100,000 formulas": (lambda: with_rows(plain(), grid(9900, b"><f>1+1</f><v>2</v></c>")), ""),
    "110,000 cells on a tab": (lambda: with_rows(plain(), grid(11_000, b"><v>1</v></c>")), "filled cells"),
}

if __name__ == "__main__" and sys.argv[1:]:
    file, began, outcome = sys.stdin.buffer.read(), time.perf_counter(), "read"
    try:
        read_file(file)
    except BookError:
        outcome = "refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"| {sys.argv[1]} | {outcome} | {time.perf_counter() - began:.2f} | {peak} |")
elif __name__ == "__main__":
    for name, (make, _) in HEAVY.items():  # through a shell, since Linux counts a parent's peak in its child's
        subprocess.run(
            ["sh", "-c", '"$0" -m tests.support.heavy "$1"; true', sys.executable, name], input=make(), check=True
        )

"""Keeping a mail's HTML short enough that no mail program cuts it off."""

from processor.reports.documents import Part, Printer

LONGEST_HTML = 88_000  # bytes; Gmail cuts off near 102,000, and a reply adds to it
_LONGEST_EXTRACT = 2500  # characters, of which each may take several bytes


def fitted(printer: Printer, title: str, parts: list[Part]) -> tuple[str, str]:
    """The HTML and, if it had to be cut, the whole of it. The longest parts are cut first, to how their text begins."""
    fragments = [part.html for part in parts]
    html = whole = printer.page(title, *fragments)
    for at in sorted(range(len(parts)), key=lambda at: -len(parts[at].html.encode())):
        if len(html.encode()) <= LONGEST_HTML:
            break
        extract = parts[at].text[:_LONGEST_EXTRACT].rpartition("\n")[0]
        fragments[at] = printer.fragment("extract.html.j2", text=extract)
        html = printer.page(title, *fragments)
    return html, "" if html == whole else whole

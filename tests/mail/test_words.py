"""The words that a mail's sender saw, whatever form they came in."""

from processor.channels.mail.quotes import html_as_text, text_of
from processor.channels.mail.unpack import unpack
from tests.support.replies import written


def seen(text, markup):
    mail = written("Ann", "Re", text)
    mail.add_alternative(markup, subtype="html")
    mail.add_attachment("Checked for viruses.", disposition="inline")
    return text_of(unpack(mail.as_bytes())).strip().split("\n")


def test_html_keeps_its_blank_lines_and_loses_what_is_struck_through():
    markup = (
        '<div>rumour: a</div><div>&nbsp;</div><div>pass</div><span style="text-decoration: line-through">wait</span>'
    )
    assert html_as_text(markup).split("\n") == ["rumour: a", "", "pass"]


def test_the_html_is_read_and_not_its_plain_twin_but_a_footer_is_kept():
    lines = seen("give 50 to Birch\npass", "<div><s>give 50 to Birch</s></div>pass")
    assert lines == ["pass", "", "Checked for viruses."]


def test_outlooks_paragraphs_are_single_lines():
    markup = "".join(f"<p class=MsoNormal>{line}<o:p></o:p></p>" for line in ("a", "b", "<o:p>&nbsp;</o:p>", "c"))
    assert seen("a\n\nb\n\n\n\nc", markup)[:4] == ["a", "b", "", "c"]


def test_a_charset_is_known_by_any_of_its_labels():
    raw = b"Content-Type: text/plain; charset=iso-8859-8-i\n\n" + "שלום".encode("iso-8859-8")
    assert text_of(unpack(raw)) == "שלום"

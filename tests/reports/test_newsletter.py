import io
import re
import zipfile
from base64 import b64encode

from tests.support.busy import busy_game
from tests.support.replies import last_mail, text_of


def test_twelve_busy_factions_fit_in_a_mail_that_any_program_can_show(tmp_path):
    game = busy_game(tmp_path, factions=12, weeks=3)
    for mail in game.mails("week-003"):
        html = text_of(mail, "html")
        assert len(html.encode()) < 90_000
        assert not re.search(r"<svg|<script|<style|data:|class=|abridged", html)
        assert re.search(r'<img (?=[^>]*src="cid:prices.png")[^>]*alt="A chart', html)
        assert [part["Content-ID"] for part in mail.walk() if part.get_content_type() == "image/png"] == [
            "<prices.png>"
        ]
        assert "## The market" in text_of(mail)
    for path in game.root.glob("reports/**/*.html"):
        text = re.sub(r"(?s)<style.*?</style>|<img[^>]*>", "", path.read_text("utf-8"))
        assert not re.findall(
            r"(?i)(?<![\d.])\b(?:1|one) (?:points|weeks|workers|mercenaries|units)|</h2>\s*<h2|\bNone\b| [,.;] ", text
        ), path


def test_a_paper_too_long_for_a_mail_is_abridged_and_attached_whole(game):
    letters = [{"Order": "Article", "Note": f"{'word ' * 990}end{number}"} for number in range(30)]
    game.orders("Ash", *letters)
    game.do("run")
    (mail,) = (mail for mail in game.mails("week-001") if "rex@" in mail["To"])
    assert len(text_of(mail, "html").encode()) < 90_000
    whole = zipfile.ZipFile(io.BytesIO(next(mail.iter_attachments()).get_content())).read("newsletter.html").decode()
    assert all(f"end{number}" in whole for number in range(30))


def test_the_most_dramatic_event_leads(game):
    entries = [{"Entry": "Price", "Item": "Insight", "Amount": 2}, {"Entry": "War", "Faction": "Ash", "With": "Birch"}]
    game.gm(Entries=[{"Week": 1, **entry} for entry in entries])
    game.run()
    markdown = game.text("newsletter.md")
    assert markdown.split("\n\n")[3].startswith("Ash and Birch went to war.")
    assert "- Insight: 6.00 next week (up 3.00)" in markdown


def test_twelve_quiet_weeks_do_not_read_alike(game):
    fronts = []
    for _ in range(12):
        game.run()
        fronts.append(game.text("newsletter.md").split("## ")[1])
    assert len(set(fronts)) == 12


def test_a_page_draws_the_chart_and_a_mail_or_a_gms_own_page_gets_the_picture(game, tmp_path):
    restyled = game.clone(tmp_path / "restyled")
    game.run()
    page, mail = game.text("newsletter.html"), text_of(last_mail(game, "Rex"), "html")
    assert "<svg" in page and "<img" not in page
    assert 'src="cid:prices.png"' in mail and "<svg" not in mail

    (restyled.root / "templates").mkdir()
    (restyled.root / "templates" / "newsletter.html.j2").write_text('<img src="{{ chart }}">')
    restyled.run()
    picture = b64encode((restyled.reports() / "prices.png").read_bytes()).decode()
    assert f'src="data:image/png;base64,{picture}"' in restyled.text("newsletter.html")

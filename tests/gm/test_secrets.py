"""Change only a secret, and nothing that an outsider is mailed may change."""

from pathlib import Path

import pytest

from tests.support.replies import text_of


@pytest.fixture
def tables(unattended, tmp_path, monkeypatch):
    def table(name, **schedule):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)  # so that the commands in its mail are the same
        return unattended(schedule, root=Path("table"))

    return table


def mailed(table, *people):
    """With every attachment."""
    mails = [mail for who in people for mail in table.mails(who)]
    return [
        (mail["Subject"], [part.get_content() for part in mail.walk() if not part.is_multipart()]) for mail in mails
    ]


def test_an_answer_reaches_nobody_but_its_asker(tables):
    seen = []
    for answer in ("Birch is broke.", "Ash is rich."):
        table = tables(answer)
        table.says("Cy", "Who can pay?").passes()
        table.says("gm", answer).passes()
        table.at("03-05 18:01").passes()
        assert answer in table.told("Cy")
        seen.append((mailed(table, "Ann", "Bo", "Di", "Rex"), table.game.text("newsletter.html")))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("blind", [True, False])
def test_a_blind_gm_is_mailed_nothing_of_a_rivals_secrets(tables, blind):
    seen = []
    for name, words in (
        ("a", "give 5 to Cedar\n\nmessage Cedar: Ash is weak.\n\nI hate Ash."),
        ("b", "give 9 to Cedar\n\ngive 3 to Cedra?"),
    ):
        table = tables(name, approve=True)
        table.game.settings(mail={"blind": blind})
        table.says("Bo", words).says("Cy", "How do loans work?").passes()
        table.says("gm", "status", to=0).passes()
        table.at("03-05 18:01").passes()
        table.says("gm", "run").passes()
        assert table.game.week == 2 and "How do loans work?" in text_of(table.mails("gm")[-2])
        assert ("previewed this week" in table.last("Bo")) == blind
        seen.append(mailed(table, "gm"))
    assert (seen[0] == seen[1]) == blind


def test_players_are_told_of_a_blind_gms_dry_run(game):
    game.settings(mail={"blind": True})
    game.run("--dry-run")
    game.run()
    game.run()
    assert ["previewed" in game.text("newsletter.md", week) for week in (1, 2)] == [True, False]

"""The weekly mail, the welcome, help and the rules."""

import re

import openpyxl
import pytest

from processor.reports.filters import opening
from processor.rules.battles import Battle
from processor.rules.dice import Check, Roll
from processor.rules.luck import TradeWar
from processor.rules.mutinies import MutineersFought
from processor.rules.riots import RiotTalks, StrikeFought
from processor.rules.trades import Swindled
from tests.own_game.test_full_game import full_game
from tests.support.replies import answer, last_mail, links, mails_to, post, tapped, text_of, writes

SCREEN = 667


@pytest.fixture(scope="module")
def _played(tmp_path_factory, _one_moment):
    """Ash wins a Race by 6, and loses a Raid by 4. Birch starts well ahead."""
    game = full_game(tmp_path_factory.mktemp("played"), mail={"sender": "gm@example.org"}, deadline="Friday")
    dice = {"Race 1": 16, "Race 1 resist": 10, "Raid 1": 6, "Raid 1 resist": 10}
    game.gm(Rolls=[{"Week": 1, "Owner": "Ash", "Roll": label, "Result": each} for label, each in dice.items()])
    game.gm(Entries=[{"Week": 1, "Entry": "Track", "Faction": "Birch", "Item": "Renown", "Amount": 100}])
    game.gm(Entries=[{"Week": 1, "Entry": "Track", "Faction": "Ash", "Item": "Renown", "Amount": 50}])
    answer(game, "Ann", "race Cedar\nraid Damson\nbuy 2 Insight\nmessage Elm: Hello.")
    game.run()
    return game


@pytest.fixture
def played(_played, tmp_path):
    return _played.clone(tmp_path / "game")


def test_the_first_screen_has_what_matters_and_the_paper_starts_within_five(page, arc, played):
    weekly = [mail for week in (10, 11) for mail in arc.mails(f"week-{week:03}")]
    page.set_content(text_of(last_mail(played, "Ann"), "html"))
    for words in (
        "until Friday",
        "Wanted from you",
        "2nd of 5",
        "behind Birch",
        "to spend",
        "Went well",
        "Went badly",
    ):
        box = page.get_by_text(words).first.bounding_box()
        assert box["y"] + box["height"] < SCREEN, words
    assert min(each.bounding_box()["height"] for each in page.locator("a[href^=mailto]").all()) >= 44
    for mail in weekly:
        page.set_content(text_of(mail, "html"))
        assert page.get_by_text("The Saltmarsh Courier", exact=True).bounding_box()["y"] < 5 * SCREEN
    assert len(weekly) == 16


def test_the_plain_part_has_the_same(played):
    text = text_of(last_mail(played, "Ann"))
    assert "Went well: Race against Cedar (+13)" in text and "Went badly: Raid against Damson (−6)" in text
    assert (
        "Ash outraced Cedar, winning 13 Renown" in text and "raid on Damson, losing 6 and handing the rival 2." in text
    )
    assert re.search(r"- Denounce, costing 5: 52.5% against Birch, .*, worth \+[\d.]+ Renown", text)
    parts = [
        text.index(each) for each in ("YOUR BEST MOVES", "## Standings", "HOW THE DICE FELL", "LEDGER", "YOUR CHANCES")
    ]
    assert parts == sorted(parts) and "Rolled" not in text[: parts[2]]


def test_a_best_move_has_its_worth_and_its_button_gives_the_order(played):
    mail = last_mail(played, "Bo")
    # Bo leads, and all stats are even: 52.5% of 4, less what rounding takes, and the margins cancel out.
    assert "52.5% to succeed, and worth about +2.1 Renown for a cost of 5." in text_of(mail)
    label = next(each for each in links(mail) if each.startswith("Denounce"))
    post(played, tapped("Bo", mail, label))
    played.run()
    assert played.played("Birch")[0][0] == label.replace(" ", " against ")


def test_no_move_is_offered_that_cannot_be_paid_for_and_a_petition_counts(played):
    played.gm(Entries=[{"Week": 2, "Entry": "Loan", "Faction": "Elm", "With": "Ash", "Amount": 999, "Weeks": 2}])
    played.gm(Entries=[{"Week": 2, "Entry": "Dispute", "Faction": "Birch", "With": "Damson"}])
    answer(played, "Bo", "petition Damson")
    played.run()
    assert "YOUR BEST MOVES" not in text_of(last_mail(played, "Ed"))
    assert "Reply “Denounce Damson”: 52.5% to succeed, and worth about +4.7 Renown" in text_of(last_mail(played, "Bo"))
    assert "Nothing needs a ruling" in played.text("gm.html")


def _actions_on_quotes(game):
    """The cells of the table of actions, with its headers, by their first column."""
    rows = list(openpyxl.load_workbook(game.book("Ash"))["Quotes"].iter_rows(max_col=5))
    top = next(at for at, row in enumerate(rows) if row[0].value == "Action")
    return {row[0].value: row[1:] for row in rows[top:]}


def test_no_figure_on_quotes_runs_into_the_words_beside_it(played):
    actions = _actions_on_quotes(played)
    assert [cell.value for cell in actions["Action"]] == ["Cost", "Worth", "Chance", "Against"]
    assert "right" not in [cell.alignment.horizontal for cell in actions["Action"]]
    assert [cell.alignment.horizontal for cell in actions["Race"]] == ["left"] * 4


def test_an_even_bet_is_worth_0_and_an_action_that_wins_nothing_has_no_worth(played):
    """Between equals, a Heist loses as much Plunder as it wins."""
    worth = {action: cells[1].value for action, cells in _actions_on_quotes(played).items()}
    assert (worth["Heist"], worth["Banquet"], worth["Guard"], worth["Spy"]) == ("0 Renown", "+4 Renown", None, None)
    mail = last_mail(played, "Bo")
    assert re.search(r"- Heist, costing 5: 52.5% against .*, worth 0 Renown\n", text_of(mail))
    assert "- Guard, costing 1: 100%\n" in text_of(mail)
    for text in (played.cells("Ash", "Quotes"), text_of(mail), text_of(mail, "html")):
        assert "any share of a rival’s treasury" in text


def test_a_re_run_says_why(played):
    played.do("undo", "--week", 1, "--reason", "I forgot the storm.")
    played.run()
    assert "Why the GM undid it: I forgot the storm." in text_of(last_mail(played, "Ann"))


def test_the_welcome_has_prices_and_every_action_and_says_what_failing_costs(played):
    for text in (text_of(mails_to(played, "Ann")[0], kind) for kind in ("plain", "html")):
        assert all(f"“{row['Action']}" in text for row in played.rows("GM", "Actions"))
        assert "Fail, and you lose 1.5 Renown" in text and "3.75" in text and "A stand-in" in text


def test_help_is_short_and_the_rules_have_the_campaigns_own_numbers(played):
    answer(played, "Ann", "help")
    played.do("check", "--notify")
    assert (
        len(text_of(last_mail(played, "Ann")).partition("WHAT YOU CAN WRITE")[2].partition("YOUR ORDER")[0].split())
        < 700
    )
    played.settings(
        rules={"investment_cap": 35, "market": {"Insight": {"base_cost": 9}}}, site_address="https://example.org/a/"
    )
    answer(played, "Ann", "rules")
    played.do("check", "--notify")
    mailed = text_of(last_mail(played, "Ann"))
    played.run()
    for text in (mailed, (played.root / "site" / "rules.html").read_text("utf-8")):
        assert "only your first 35" in text and "Insight: Difficulty 15, base cost 9." in text
        assert "“Guard FACTION”" in text and "bribe" not in text
    assert 'href="https://example.org/a/rules.html"' in text_of(last_mail(played, "Ann"), "html")


def test_the_gm_can_ask_for_the_rules(game):
    game.settings(mail={"sender": "gm@example.org"}, rules={"investment_cap": 35})
    game.do("check", "--notify")
    assert "“rules” for the rules" in text_of(last_mail(game, "gm"))
    assert "35" in writes(game, "gm", "rules") and "35" in text_of(last_mail(game, "gm"), "html")
    assert "The rules of" in game.do("enter", "--as", "GM", "rules")


def test_a_reader_who_cannot_ask_for_the_rules_is_sent_them(game):
    game.run()
    assert "rules.html" in [part.get_filename() for part in last_mail(game, "Rex").iter_attachments()]


def test_a_site_address_must_be_one(game):
    game.settings(site_address="javascript:alert(1)")
    assert "site_address must be" in game.do("check", code=1)


def test_a_capped_return_adds_up(game):
    game.settings(rules={"investment_cap": 20})
    game.orders("Ash", {"Order": "Give", "Amount": 1, "With": "Birch"})
    game.run()
    assert "Only your first 20 counts. Of that, each whole 5 earns 1, so a return of 4.00" in game.text(
        "factions/ash.html"
    )


def test_a_failure_is_never_done():
    short, lost = Check(Roll("Ash", "", 1, 20, 5), 10, 15), Battle(1, 1, [], won=False, lost=1, killed=0)
    events = [Swindled("Ash", "Birch", short, 0, 0), TradeWar("Ash", "Birch", short, 1), RiotTalks("Ash", 0, 4)]
    assert {each.outcome for each in [*events, StrikeFought("Ash", lost), MutineersFought("Ash", lost)]} == {"failed"}


def test_only_an_article_gets_a_capital_at_the_start_of_a_sentence():
    assert [opening(each) for each in ("iTrade", "de Vries", "the Keeper", "a stranger")] == [
        "iTrade",
        "de Vries",
        "The Keeper",
        "A stranger",
    ]

"""Reading campaign.toml, and saying what is wrong with it."""

import re
from decimal import Decimal

import pytest

from processor.campaign.settings import Settings, load_settings
from processor.campaign.settings_file import commented_settings
from processor.forms.homes import folder_key
from processor.problems import Refusal


def load(folder, text):
    (folder / "campaign.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    settings, problems = load_settings(folder)
    return settings, [problem.text for problem in problems]


def test_the_new_file_holds_the_defaults_and_any_line_can_be_switched_on(tmp_path):
    assert load(tmp_path, commented_settings({})) == (Settings(), [])
    switched_on = re.sub(r"(?m)^# (?!gm_sheet|folder)(\w+ = )", r"\1", commented_settings({}))
    settings, problems = load(tmp_path, switched_on)
    assert (problems, settings.rules.investment_cap, settings.rules.market) == ([], 100, Settings().rules.market)


def test_one_number_of_an_item_can_change_and_money_is_exact(tmp_path):
    settings, _ = load(tmp_path, "\ufeffdeadline = 2027-03-05\r\n[rules.market.Insight]\r\nbase_cost = 4.35\r\n")
    insight = settings.rules.market["Insight"]
    assert (insight.base_cost, insight.difficulty, settings.deadline) == (Decimal("4.35"), 15, "2027-03-05")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules.market.Insihgt]", "Did you mean Insight?"),
        ("trade_wars = true", "It belongs under [rules]."),
        ("[rules]\nlast_week = 3", "It belongs at the top."),
        ('[rules]\ncommerce = "no"', 'must be true or false, not "no"'),
        ('[rules]\nmajority = "most"', 'must be "delegates" or "votes cast"'),
        ("[rules]\ninvestment_cap = -1", "must be a number from 0"),
        ("[rules]\ninvestment_cap = nan", "must be a number from 0"),
        ("[rules.investment]\nlot = 0", "must be a number from 0.01"),
        ("[rules.merchants]\npurse = [1, 3]", "each item 1 or 2 or 5 or 10"),
        ('[mail]\nsmtp_host = "mail.invalid"', "mail.sender must be an address"),
        ('[mail]\nsender = "a@b.org"\nsmtp_host = "mail.invalid"\nsecurity = "none"', "password unprotected"),
    ],
)
def test_a_mistake_says_what_would_do(tmp_path, text, message):
    (problem,) = load(tmp_path, text)[1]
    assert message in problem


def test_a_number_in_quotes_and_a_pasted_space_are_read(tmp_path):
    settings, problems = load(tmp_path, 'last_week\u00a0= "9"')
    assert (settings.last_week, problems) == (9, [])


def test_a_password_is_refused_without_being_repeated(tmp_path):
    (problem,) = load(tmp_path, '[mail]\npassword = "hunter2"')[1]
    assert "never kept" in problem
    assert "hunter2" not in problem


@pytest.mark.parametrize(("text", "message"), [("name = “Curly”", "line 1"), ('name = "é"'.encode("cp1252"), "UTF-8")])
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, message):
    with pytest.raises(Refusal, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "typed",
    [
        "https://drive.google.com/drive/folders/KEY",
        ' "https://drive.google.com/drive/u/1/folders/KEY?usp=drive_link" ',
        "drive.google.com/drive/mobile/folders/KEY/",
        "https://drive.google.com/drive/mobile/folders/1ParentParentParent/KEY?sort=13",
        "https://drive.google.com/open?id=KEY&usp=drive_fs",
        "KEY",
    ],
)
def test_a_folder_is_known_by_any_of_its_addresses(typed):
    key = "1aB-c_D2e3F4g5H6i7J8k9L0mNoPqRsTu"
    assert folder_key(typed.replace("KEY", key)) == key

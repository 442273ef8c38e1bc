import pytest
from hypothesis import given
from hypothesis import strategies as st

from processor.channels.discord.pieces import LONGEST, length, pieces
from tests.support.discord_server import TOKEN


@pytest.fixture
def game(game, discord):
    game.orders("Ash", {"Order": "Article", "Note": "@everyone <@1234> " + "🐟" * 2400 + " word" * 400})
    yield game
    assert not any(TOKEN.encode() in content for content in game.files().values())


def is_whole(game, discord):
    return "".join(discord.text.split()) == "".join(game.text("newsletter.md").split())


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "🐟", "\\*", "word ", "\n", "\n\n# Head\n"]), st.integers(1, 2500)), max_size=5
    )
)
def test_any_text_is_cut_into_pieces_that_fit_and_never_in_an_escape(runs):
    text = "".join(what * times for what, times in runs)
    cut = list(pieces(text))
    assert all(0 < length(piece) <= LONGEST and not piece.endswith("\\") for piece in cut)
    assert "".join("".join(cut).split()) == "".join(text.split())


def test_the_newsletter_and_its_chart_are_posted_once_and_ping_nobody(game, discord):
    game.run()
    game.do("run", "--week", 1)
    game.do("check", "--notify")
    assert is_whole(game, discord) and not any(post["may_ping"] for post in discord.posts)
    assert [file for post in discord.posts for file in post["files"]] == [(game.reports() / "prices.png").read_bytes()]


@pytest.mark.parametrize("refusal", [None, (502, None)])
def test_an_outage_keeps_the_rest_in_order_and_holds_nothing_else_up(game, discord, refusal):
    discord.refusals[2] = refusal
    said = game.run(code=3)
    assert "Discord: it " in said and TOKEN not in said and len(game.mails("week-001")) == 6
    game.do("auto", "--once")
    assert is_whole(game, discord)


def test_it_waits_as_long_as_it_is_asked_to(game, discord, wait):
    discord.refusals = {1: (429, {"retry_after": 0.01}), 3: (429, {"retry_after": 600})}
    game.run(code=3)
    game.do("auto", "--once", code=3)
    assert discord.requests == 3
    wait(seconds=601)
    game.do("auto", "--once")
    assert is_whole(game, discord)


def test_a_webhook_that_was_deleted_is_not_tried_again(game, discord):
    discord.is_deleted = True
    assert "no longer has this webhook" in game.run()
    game.run()
    assert discord.requests == 1


def test_in_a_forum_each_week_is_one_thread(game, discord):
    discord.is_forum = True
    game.run()
    assert is_whole(game, discord)
    game.run()
    assert len({post["thread"] for post in discord.posts}) == 2


def test_an_address_that_is_no_webhook_is_neither_tried_nor_shown(game, discord, monkeypatch):
    monkeypatch.setenv("BOURSE_DISCORD_WEBHOOK", f"{discord.address} and more")
    said = game.run(code=3)
    assert "not a webhook's address" in said and TOKEN not in said and not discord.requests

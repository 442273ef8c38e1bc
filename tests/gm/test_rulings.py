"""What waits for the GM's word: drafts, claims, disputes and actions with no effect."""

from tests.support.replies import links, text_of

FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}


def test_rulings_stay_until_they_have_one(unattended):
    table = unattended({"absent_weeks": 0})
    game = table.game
    game.gm(
        Actions=[{"Action": "Sabotage"}, {"Action": "Insult"}],
        Effects=[{"Action": "Insult", "Effect": "Dispute", "On": "Target"}],
    )
    table.says(
        "Ann", "sabotage\n\ninsult Birch\n\nventure Mara: She buys the ferry.\n\nnew merchant Ines Varga: Hardy"
    ).passes()
    table.at("03-05 18:01").passes()
    table.says("Bo", "petition Ash").passes()
    for week, day in ((2, "12"), (3, "19")):
        table.at(f"03-{day} 18:01").passes()
        pages = [
            game.text("gm.html", week),
            (game.root / "reports/index.html").read_text(),
            game.do("status"),
            table.last("gm"),
        ]
        assert all(
            word in page for page in pages for word in ("Sabotage", "Ines Varga", "the ferry", "brought one dispute")
        )
    assert "three rulings owed" in pages[1] and "Nothing needs" not in pages[0]
    assert [words for _, words in links(table.mails("gm")[-1])["Rule on it"]] == [
        "tell Ash: Your Sabotage: ",
        "settle dispute between Birch and Ash: ",
    ]
    rulings = "approve Ines Varga\napprove Mara with coin 5\n"
    rulings += "settle dispute between Ash and Birch: Shake hands.\ntell Ash: It works."
    assert table.says("gm", rulings).passes() == ["ann", "gm"]
    assert "The GM has approved Ines Varga." in table.last("Ann") and "She buys the ferry." in table.last("Ann")
    scene = game.rows("GM", "Scenes")[0]
    del scene["Story"]
    assert scene == {"Week": 4, "Scene": "Mara’s venture", "Merchant": "Mara", "GM coin": 5}
    assert "ruling" not in game.do("status") + (game.root / "reports/index.html").read_text()
    table.at("03-26 18:01").passes()
    assert "Nothing needs a ruling" in table.last("gm") and "Ines Varga" in game.result()["merchants"]


def test_a_refusal_removes_the_draft_and_says_why(table):
    table.says("Ann", "new merchant Ines Varga: Hardy").passes()
    table.at("03-05 18:01").passes()
    assert table.says("gm", "refuse Ines: One each.").passes() == ["ann", "gm"]
    assert "refused Ines Varga.\nOne each." in table.last("Ann") and len(table.game.rows("GM", "Merchants")) == 1


def test_a_claim_comes_with_the_button_that_grants_it(table):
    table.game.retype("GM", "Merchants", {"Merchant": "Mara"}, Traits="Hardy", Quirk="Never Sleeps")
    table.game.gm(Scenes=[FORD | {"Traits": "Athletic"}])
    table.passes()
    assert table.says("Ann", "lean on Hardy, Quirk").passes() == ["ann", "gm"]
    assert len(links(table.mails("gm")[-1])["Approve"]) == 2
    table.says("gm", "approve Mara").passes()
    assert table.game.rows("GM", "Scenes") == [FORD | {"Traits": "Athletic, Hardy", "Flair": "Merchant"}]


def test_with_no_sender_nothing_has_a_button(game):
    game.do("enter", "--as", "Cy", "buy 2 Insight")
    game.do("enter", "--as", "Ann", "new merchant Ines: Hardy")
    game.do("check", "--notify")
    game.run()
    pages = [text_of(mail, "html") for mail in game.mails("")] + [game.text("gm.html")]
    assert "approve 1" in pages[-1] and not any("mailto:" in page for page in pages)

"""Privacy as non-interference: change only a secret, and nothing that outsiders receive may change."""

import pytest

from tests.support.game import Game, buy, faction, give, person, saved

YES = {"Al": "Yes", "Amy": "Yes"}
BRIBE = {"Order": "Bribe", "Item": "Pike"}
RUMOUR = {"Order": "Rumour", "Note": "Cedar is broke."}
LEND = {"Order": "Lend", "Amount": 5, "With": "Birch", **YES}
BORROW = {"Order": "Borrow", "Amount": 5, "With": "Ash"}
TELL = {"Week": 1, "Entry": "Tell", "Faction": "Ash", "Note": "Cedar is broke."}
OWN_GAME = {
    "Stats": [{"Stat": "Heat", "Kind": "Track", "Secret": "Yes"}],
    "Actions": [
        {"Action": name, "Cost": 1, "Stat": "Espionage", "Against": "Politics"} for name in ("Rob", "Burn", "Spy")
    ],
    "Effects": [
        {"Action": "Rob", "When": "Success", "Effect": "Theft", "On": "Target", "Amount": 5},
        {"Action": "Rob", "When": "Success", "Effect": "Tell", "On": "Target", "Note": "The lock was picked."},
        {"Action": "Burn", "Effect": "Wealth", "On": "Target", "Amount": -900},
        {"Action": "Burn", "Effect": "Track", "On": "Target", "Item": "Heat", "Amount": -9},
        {"Action": "Spy", "Effect": "Reveal", "On": "Target"},
    ],
}


def acts(faction, action, target, result=20):
    line = {"Order": action, "With": target} | (YES if faction == "Ash" else {})
    return {faction: [line], "Rolls": [roll(faction, f"{action} 1", result), roll(faction, f"{action} 1 resist", 10)]}


def entry(kind, faction, **cells):
    return {"Entries": [{"Week": 1, "Entry": kind, "Faction": faction, **cells}]}


FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "Against": "Nico", "Risking": "Yes"}


def roll(owner, label, result):
    return {"Week": 1, "Owner": owner, "Roll": label, "Result": result}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return Game.new(
        tmp_path_factory.mktemp("privacy") / "game",
        [faction(name, 200, Commerce=40 - place) for place, name in enumerate(("Ash", "Birch", "Cedar"))],
        people=[
            *(person(name, "Ash") for name in ("Al", "Amy", "Ann")),
            person("Bo", "Birch"),
            person("Cy", "Cedar"),
            person("Rex"),
        ],
        champions=[{"Champion": "Pike", "Faction": "Cedar", "Tier": "Tertiary"}, {"Champion": "Ida"}],
        merchants=[{"Merchant": "Mara", "Faction": "Ash"}, {"Merchant": "Nico", "Faction": "Birch"}],
        tabs=OWN_GAME,
    )


def for_outsiders(files, insiders):
    """What reaches anyone but the insiders: reports, workbooks, mail and the whole site."""
    private = ("gm", "reports/index.html", "campaign", "backups", "archive", *(name.lower() for name in insiders))
    return {
        name: file
        for name, file in files.items()
        if name.startswith("site/") or not (name.startswith(private) or name.rpartition("/")[2].startswith(private))
    }


def play(table, root, world):
    """Returns the files after a check and after each of two weeks, and the GM's first report."""
    game = table.clone(root)
    game.settings(rules=world.get("rules", {}))
    game.orders("Cedar", buy("Military", 2, Price=9), buy("Insight", 1), {"Order": "Rumour", "Note": "Ash is not."})
    saved(game.book("Cedar"), 0)
    game.gm(**{tab: rows for tab, rows in world.items() if tab in ("Rolls", "Scenes", "Entries")})
    for name in world.keys() & {"Ash", "Birch"}:
        game.orders(name, *world[name])
        saved(game.book(name), 0)
    game.do("check", "--notify", code=None)
    seen = [game.files()]
    for _ in range(2):
        game.run()
        seen.append(game.files())
    return seen, game.text("gm.html", 1)


SECRETS = {
    "who bribed": (
        ["Ash", "Birch"],
        {"Ash": [BRIBE | YES], "Rolls": [roll("Ash", "bribe", 10)]},
        {"Birch": [BRIBE], "Rolls": [roll("Birch", "bribe", 12)]},
    ),
    "a second briber": (
        ["Ash"],
        {"Birch": [BRIBE], "Rolls": [roll("Birch", "bribe", 12)]},
        {"Birch": [BRIBE], "Ash": [BRIBE | YES], "Rolls": [roll("Birch", "bribe", 12), roll("Ash", "bribe", 10)]},
    ),
    "a failed bribe, which also moves a line to the second round": (
        ["Ash"],
        {"Ash": [buy("Insight", 2, **YES)]},
        {"Ash": [BRIBE | YES, buy("Insight", 2, **YES)], "Rolls": [roll("Ash", "bribe", 1)]},
    ),
    "a vote that alters nothing": (
        ["Ash"],
        {"Ash": [give(1, "Birch", **YES)]},
        {"Ash": [give(1, "Birch", **YES, Ann="No")]},
    ),
    "a line that was voted down": (
        ["Ash"],
        {},
        {"Ash": [{"Order": "Lend", "Amount": 5, "With": "Birch", "Al": "Yes"}]},
    ),
    "an unreached ceiling": (
        ["Birch"],
        {
            "Birch": [{"Order": "Outbid", "Amount": 1, "Price": 20}],
            "Rolls": [roll("Birch", "buy Military", 15), roll("Cedar", "buy Military", 15)],
        },
        {
            "Birch": [{"Order": "Outbid", "Amount": 1, "Price": 30}],
            "Rolls": [roll("Birch", "buy Military", 15), roll("Cedar", "buy Military", 15)],
        },
    ),
    "an Outbid line that never bids": (["Birch"], {}, {"Birch": [{"Order": "Outbid", "Amount": 1, "Price": 1}]}),
    "the Price of a hire under open bidding": (
        ["Birch"],
        {"rules": {"open_bidding": True}, "Birch": [buy("Military", 1, Price=50)]},
        {"rules": {"open_bidding": True}, "Birch": [buy("Military", 1, Price=60)]},
    ),
    "a rumour's author": (["Ash", "Birch"], {"Ash": [RUMOUR]}, {"Birch": [RUMOUR]}),
    "a loan's note": (
        ["Ash"],
        {"Ash": [LEND | {"Note": "or else", "Weeks": 3}], "Birch": [BORROW | {"Weeks": 3}]},
        {"Ash": [LEND | {"Weeks": 3}], "Birch": [BORROW | {"Weeks": 3}]},
    ),
    "a loan": (["Ash", "Birch"], {}, {"Ash": [LEND], "Birch": [BORROW]}),
    "a treasury": (["Ash"], {}, {"Entries": [{"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": 77}]}),
    "who sent orders": (["Ash"], {}, {"Ash": [{"Order": "Pass"}, buy("Gold", 1)]}),
    "who robbed Cedar": (["Ash", "Birch"], acts("Ash", "Rob", "Cedar"), acts("Birch", "Rob", "Cedar")),
    "an attempt that did nothing": (["Ash"], {}, acts("Ash", "Rob", "Cedar", 1)),
    "being spied on": (["Birch"], {}, acts("Birch", "Spy", "Cedar")),
    "how much the target had to lose": (
        ["Birch"],
        acts("Ash", "Burn", "Birch") | entry("Wealth", "Birch", Amount=50),
        acts("Ash", "Burn", "Birch") | entry("Track", "Birch", Item="Heat", Amount=4),
    ),
    "a secret track": (["Ash"], {}, entry("Track", "Ash", Item="Heat", Amount=3, Reason="You were seen")),
    "a Check against Cedar": (["Ash"], {}, entry("Check", "Ash", Item="Insight", With="Cedar")),
    "a Tell": (["Ash"], {}, {"Entries": [TELL, TELL | {"Week": "now"}]}),
    "a merchant who is only proposed": (["Ash"], {}, {"Ash": [{"Order": "New merchant", "Item": "Ines", **YES}]}),
    "a private scene": (["Ash", "Birch"], {}, {"Scenes": [FORD | {"Private": "Yes"}]}),
}


@pytest.fixture(scope="module")
def with_no_secret(table, tmp_path_factory):
    return play(table, tmp_path_factory.mktemp("plain") / "game", {})


@pytest.mark.parametrize("secret", SECRETS)
def test_outsiders_receive_the_same_whatever_the_secret(table, with_no_secret, tmp_path, secret):
    insiders, *worlds = SECRETS[secret]
    (one, gm_saw), (other, gm_also_saw) = (
        play(table, tmp_path / str(at), world) if world else with_no_secret for at, world in enumerate(worlds)
    )
    assert gm_saw != gm_also_saw
    assert {"site/week-002.html", "site/factions/cedar.html"} <= one[-1].keys()
    for files, other_files in zip(one, other, strict=True):
        before, after = for_outsiders(files, insiders), for_outsiders(other_files, insiders)
        assert any(name.startswith("outbox/welcome/cedar") for name in before)
        assert [name for name in before.keys() | after.keys() if before.get(name) != after.get(name)] == []


def test_under_open_bidding_rivals_learn_who_what_and_how_many_and_nothing_else(table, tmp_path):
    def rivals_get(name, *lines):
        game = table.clone(tmp_path / name)
        game.settings(rules={"open_bidding": True})
        game.orders("Birch", *lines)
        game.do("check", "--notify")
        return for_outsiders(game.files(), ["Birch"]), game.told("Cy")

    hire = {"Order": "Hire for matches", "Item": "Ida"}
    plain, told = rivals_get("plain", buy("Military", 3), hire)
    others = [BRIBE, {"Order": "Outbid", "Amount": 1, "Price": 9}, hire | {"Order": "Hire for tournament", "Price": 77}]
    assert rivals_get("dressed", *others, buy("Military", 1, Price=1), buy("Military", 2, Repeat="Yes"))[0] == plain
    assert rivals_get("more", buy("Military", 4), hire)[0] != plain
    assert "Birch moved to hire 3 mercenaries" in told and "Birch moved to hire Ida" in told


def test_nothing_sent_before_the_flip_depends_on_the_other_sides_closed_coin(table, tmp_path):
    seen = []
    for coin in (1, 10):
        game = table.clone(tmp_path / str(coin))
        ending = {"If won": f"She gets {coin} hats."}
        game.gm(Scenes=[FORD | ending, FORD | {"Scene": "Toll", "Against": "The Duke", "GM coin": coin}])
        game.do("check")
        game.coins("Birch", {"Scene": "Ford", "Merchant": "Nico", "Coin": coin, "I do": f"I bow {coin} times."})
        game.do("check", "--notify")
        seen.append(for_outsiders(game.files(), ["Birch"]))
    assert seen[0] == seen[1]


def test_a_faction_is_sent_no_key_or_address_but_its_own(game):
    game.run()
    keys = {name: each["dice_key"] for name, each in game.result()["factions"].items()}
    (mail,) = (mail for mail in game.mails("week-001") if "ann@" in mail["To"])
    text = (
        str(mail.items())
        + "".join(str(part.get_content()) for part in mail.walk() if not part.is_multipart())
        + game.cells("Ash")
    )
    assert [name for name, key in keys.items() if key in text] == ["Ash"]
    assert text.count("@example.org") == 1

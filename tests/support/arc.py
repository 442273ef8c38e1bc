"""A whole arc of the full game: eight factions play strategies, and their merchants meet in scenes."""

from random import Random
from unittest.mock import patch

from tests.support.game import Game, cli, faction, person

STRATEGIES = {
    "Tidewater Bank": "hoarder",
    "The Lamplighters": "Insight buyer",
    "Cinder Works": "industrialist",
    "Heron Company": "warlord",
    "Ropewalk Traders": "trader",
    "House Quill": "Politics buyer",
    "The Night Ferrymen": "Espionage buyer",
    "Salt & Daughters": "industrialist",
}
MERCHANTS = {
    "Aurelio Fenn": ("Bottomless Pockets", "Iron-Willed, Perceptive", "Undertaker's Calm", "Counts Everything"),
    "Wick Halloran": ("Dead Cat Bounce", "Dextrous, Quick-Witted", "Everyone's Cousin", "Sees in the Dark"),
    "Dagny Slake": ("High Stakes Gambler", "Athletic, Hardy", "Foreman's Bellow", "Never Feels the Cold"),
    "Perpetua Knott": ("Big Spender", "Manipulative, Well-Informed", "Disarming Candour", "Knows Every Tide"),
}


def whole_arc(root, weeks=12, seed=0):
    luck, game, even = Random(seed), Game(root), dict.fromkeys(("Insight", "Politics", "Espionage", "Production"), 10)
    cli("new", root, "--full-game")
    game.settings(name="The Saltmarsh Courier", last_week=weeks, rules={"market_shocks": True})
    homes = dict(zip(MERCHANTS, STRATEGIES, strict=False))
    scenes = [_scene(luck, week, place) for week in range(1, weeks + 1) for place in range(2)]
    game.gm(
        Factions=[faction(name, 20, Military=6, **even, **{"Played by": each}) for name, each in STRATEGIES.items()],
        People=[person(f"P{at}", name) for at, name in enumerate(STRATEGIES)],
        Merchants=[
            {
                "Merchant": name,
                "Faction": homes[name],
                **dict(zip(("Advantage", "Traits", "Persona", "Quirk"), rest, strict=True)),
            }
            for name, rest in MERCHANTS.items()
        ],
        Scenes=scenes,
    )
    with patch("secrets.token_bytes", return_value=luck.randbytes(32)):
        game.do("start")
    for week in range(1, weeks + 1):
        for scene in (each for each in scenes if each["Week"] == week):
            for name in sorted(MERCHANTS.keys() & {scene["Merchant"], scene["Against"]}):
                choice = {"Coin": luck.choice((1, 2, 5)), "Up to": 10, "I do": "I put my boots on the table."}
                game.coins(homes[name], {"Scene": scene["Scene"], "Merchant": name, **choice})
        game.run()
    return game


def _scene(luck, week, place):
    merchant, rival = luck.sample(list(MERCHANTS), 2)
    return {
        "Week": week,
        "Scene": f"The Affair of Pier {2 * week + place}",
        "Story": "A cargo with no papers, and one night to find it an owner.",
        "Merchant": merchant,
        "Against": luck.choice((rival, rival, "the Harbour Master", None)),
        "GM coin": luck.choice((2, 5)),
        "Kind": luck.choice(("Open", "Closed")),
        "Risking": luck.choice(("Yes", "No")),
        "Traits": luck.choice(("Hardy", "Perceptive", "Dextrous")),
        "Flair": luck.choice((None, "Merchant")),
        "Flips": luck.choice((1, 1, 1, 3)),
        "Stake": luck.choice((None, 5)),
    }

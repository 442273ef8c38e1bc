"""A campaign in which every faction does a lot, under long names."""

from random import Random

from tests.support.game import Game, buy, faction, give, person


def busy_game(root, factions, weeks, **settings):
    luck = Random(0)
    names = [f"Worshipful Company {number}" for number in range(factions)]
    game = Game.new(
        root,
        [
            faction(name, 1_000_080 if at == 0 else 80, Commerce=luck.randint(8, 20), Military=2)
            for at, name in enumerate(names)
        ],
        people=[person(f"P{at}", name) for at, name in enumerate(names)],
        champions=[{"Champion": f"Champion {name}", "Faction": name, "Tier": "Tertiary"} for name in names]
        + [{"Champion": "Ida"}],
        merchants=[{"Merchant": f"Agent {at} Longfellow", "Faction": name} for at, name in enumerate(names)],
        rules={"trade_wars": True, "market_shocks": True},
        **settings,
    )
    story = "A long afternoon of haggling in a cold warehouse, with everything to play for."
    scenes = [
        {"Scene": f"Affair {at}", "Merchant": f"Agent {at} Longfellow", "GM coin": 2, "Story": story, "Flips": 3}
        for at in range(factions)
    ]
    game.gm(Scenes=[{"Week": week + 1, **scene} for scene in scenes for week in range(weeks + 1)])
    game.do("check")
    for at, name in enumerate(names):
        left, right = names[at - 1], names[(at + 1) % factions]
        trade = {"Item": "Insight", "Amount": 1, "Price": 2}
        lines = [
            *(buy(item, 4) for item in ("Insight", "Politics", "Production", "Military")),
            {"Order": "Outbid", "Amount": 1, "Price": 12},
            {"Order": "Hire for matches", "Item": "Ida"},
            {"Order": "Bribe", "Item": f"Champion {left}"},
            {"Order": "Sell to", "With": right, **trade},
            {"Order": "Buy from", "With": left, **trade},
            {"Order": "Lend", "Amount": 3, "With": left},
            *({"Order": kind, "With": left} for kind in ("Swindle", "Petition", "Trade war")),
            *({"Order": kind} for kind in ("Break strike", "Fight mutineers")),
            give("lots", left),
            {"Order": "Article", "Note": f"{story} {story} https://example.org/{'long' * 20}"},
            {"Order": "Rumour", "Note": story},
            {"Order": "Message", "With": left, "Note": story},
        ]
        game.orders(name, *(line | {"Repeat": "Yes"} for line in lines))
    for _ in range(weeks):
        game.run()
    return game

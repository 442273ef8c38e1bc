"""Generated campaigns for the benchmark."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from random import Random
from typing import Any

from processor.campaign.folder import Folder
from processor.commands.demo.players import play_week
from processor.commands.demo.typist import type_into
from processor.commands.new import create
from processor.commands.run import Options, run
from processor.rules.catalogue import BASE_STATS, Catalogue
from processor.rules.house_rules import HouseRules
from processor.simulation.strategies import strategies_for


class Generated:
    """Each faction has two voters, a champion and a merchant. Half play by reply, and a third have a scene."""

    def __init__(
        self, root: Path, factions: int, seed: int, settings: dict[str, Any] | None = None, full_game: bool = False
    ) -> None:
        self.folder, self.luck = Folder(root), Random(seed)
        self.names = [f"{self.luck.choice(('Amber', 'Iron', 'Salt', 'Night'))} Company {at}" for at in range(factions)]
        strategies = list(strategies_for(HouseRules(), Catalogue()))
        self.players = {name: strategies[at % len(strategies)] for at, name in enumerate(self.names)}
        self.week = 1
        create(self.folder, settings or {}, full_game)
        tabs: dict[str, list[dict[str, Any]]] = {"Factions": [], "People": [], "Champions": [], "Merchants": []}
        for at, name in enumerate(self.names):
            tabs["Factions"].append(
                {"Faction": name, "Starting wealth": 30} | {stat: self.luck.randint(5, 16) for stat in BASE_STATS}
            )
            tabs["People"] += [
                {"Name": who, "Email": f"{who}{at}@example.org", "Faction": name} for who in ("Ann", "Bo")
            ]
            tabs["Champions"].append({"Champion": f"Champion {at}", "Faction": name, "Tier": "Tertiary"})
            tabs["Merchants"].append({"Merchant": f"Merchant {at}", "Faction": name, "Traits": "Hardy"})
        type_into(root / "gm.xlsx", tabs | {"Scenes": self._scenes(1)})

    def _scenes(self, week: int) -> list[dict[str, Any]]:
        story = "A long afternoon of haggling in a cold warehouse."
        terms = {"Week": week, "Story": story, "GM coin": 2, "Kind": "Open", "Risking": "Yes"}
        return [
            terms | {"Scene": f"Affair {at}", "Merchant": f"Merchant {at}"}
            for at in range(week % 3, len(self.names), 3)
        ]

    def write_orders(self) -> None:
        """Each faction's strategy, with a purchase, a gift and some words besides."""
        orders = {
            name: [
                {"Order": "Buy", "Item": self.luck.choice(BASE_STATS[1:4]), "Amount": 2},
                {"Order": "Give", "Amount": 1, "With": self.names[at - 1]},
                {
                    "Order": self.luck.choice(("Article", "Rumour", "Note to GM")),
                    "Note": f"Word from {name}, week {self.week}.",
                },
            ]
            for at, name in enumerate(self.names)
        }
        play_week(self.folder, self.players, {"orders": orders, "by_reply": self.names[::2]}, self.luck)
        type_into(self.folder.root / "gm.xlsx", {"Scenes": self._scenes(self.week + 1)})

    def advance_to(self, week: int) -> None:
        """From a week whose orders are written, to a later one whose orders are."""
        while self.week < week:
            with redirect_stdout(io.StringIO()):
                run(self.folder, Options(self.week))
            self.week += 1
            self.write_orders()

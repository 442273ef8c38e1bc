"""Scripted players, who write their orders in real workbooks."""

from random import Random
from typing import Any

from processor.campaign.folder import Folder
from processor.demo.typist import as_row, type_into
from processor.rules.roster import admit
from processor.rules.votes import balloted
from processor.sheets.lines import orders_tab, scenes_tab
from processor.simulation.strategies import write_orders
from processor.turn.collect import read_frame


def play_week(folder: Folder, players: dict[str, str], script: dict[str, Any], luck: Random) -> None:
    """Type each faction's orders into its workbook: its strategy's, and then those of the script."""
    with folder.store() as store:
        sitting = read_frame(folder, store).sitting
    rows: dict[str, list[dict[str, Any]]] = {id: [] for id in players}
    for order in write_orders(admit(sitting.rules, sitting.state, sitting.roster.cast), players, luck):
        rows[order.faction].append(as_row(order))
    for id in players:
        voters = sitting.voters(sitting.week, id)
        votes = dict.fromkeys(balloted(voters)[: len(voters) // 2 + 1], "Yes")
        scripted = script.get("orders", {}).get(id, [])
        lines = [row for row in rows[id] if not (scripted and row["Order"] == "Pass")] + scripted
        lines = lines or [{"Order": "Pass"}]
        tabs = {
            orders_tab(sitting.week): [row | votes for row in lines],
            scenes_tab(sitting.week): script.get("coins", {}).get(id, []),
        }
        type_into(folder.root / sitting.roster.homes[id], tabs)

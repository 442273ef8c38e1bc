"""Scripted players, who write their orders in real workbooks and mails."""

from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default
from random import Random
from typing import Any

from processor.campaign.folder import Folder
from processor.demo.typist import as_row, type_into
from processor.files import save
from processor.forms.weekly_tabs import orders_tab, scenes_tab
from processor.intake.gm import read_gm_side
from processor.rules.votes import balloted
from processor.simulation.strategies import Players


def play_week(folder: Folder, players: dict[str, str], script: dict[str, Any], luck: Random) -> None:
    """Type each faction's orders into its workbook: its strategy's, and then those of the script."""
    with folder.reading() as store:
        week = read_gm_side(folder, store, None).week
    rows: dict[str, list[dict[str, Any]]] = {id: [] for id in players}
    for order in Players(week.rules, week.directory.catalogue).write_orders(week.opening_state, players, luck):
        rows[order.faction].append(as_row(order, week.directory.orders[order.kind]))
    for id in players:
        voters = week.books[id][week.number].voters
        votes = dict.fromkeys(balloted(voters)[: len(voters) // 2 + 1], "Yes")
        scripted = script.get("orders", {}).get(id, [])
        lines = [row for row in rows[id] if not (scripted and row["Order"] == "Pass")] + scripted
        lines = lines or [{"Order": "Pass"}]
        tabs = {
            orders_tab(week.number): [row | votes for row in lines],
            scenes_tab(week.number): script.get("coins", {}).get(id, []),
        }
        type_into(folder.root / week.roster.homes[id], tabs)
    for name, text in script.get("replies", {}).items():
        reply(folder, name, text)


def reply(folder: Folder, name: str, text: str) -> None:
    """Answer a delegate's latest mail, as their mail program would."""
    latest = max(folder.outbox.rglob(f"*-{name.lower()}-*.eml"), key=lambda path: path.stat().st_mtime_ns)
    answered, mail = message_from_bytes(latest.read_bytes(), policy=default), EmailMessage()
    mail["From"], mail["Subject"] = answered["To"], f"Re: {answered['Subject']}"
    mail.set_content(text)
    save(folder.inbox / f"{name}.eml", mail.as_bytes())

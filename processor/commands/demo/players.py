"""Scripted players, who write their orders in real workbooks and mails."""

from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.policy import default
from pathlib import PurePath
from random import Random
from typing import Any

from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.team import Team
from processor.commands.demo.typist import type_into
from processor.files import save
from processor.forms.lines import as_row
from processor.forms.sentences import sentence
from processor.forms.weekly_tabs import orders_tab, scenes_tab
from processor.intake.gm import read_gm_side
from processor.rules.votes import balloted
from processor.simulation.players import Players, coin_for
from processor.simulation.sight import sights
from processor.simulation.strategies import strategy_named


def play_week(folder: Folder, players: dict[str, str], script: dict[str, Any], luck: Random) -> None:
    """Give each faction's orders: its strategy's, and then those of the script.

    They are typed into its workbook or, if the script lists it under `by_reply`, sent by each of its delegates.
    """
    with folder.reading() as store:
        week = read_gm_side(folder, store).week
        teams, facts = store.teams(players), store.facts(week.number - 1)
        latest = {each.address: each.path for each in store.envelopes(0, week.number)}
    rows: dict[str, list[dict[str, Any]]] = {id: [] for id in players}
    catalogue, playing = week.directory.catalogue, {id: strategy_named(name) for id, name in players.items()}
    seen = sights(week.rules, catalogue, week.opening_state, facts, players, week.masthead.last_week)
    for order in Players(week.rules, catalogue).write_orders(seen, playing, luck):
        rows[order.faction].append(as_row(order, week.directory.orders[order.kind]))
    for id in players:
        scripted = script.get("orders", {}).get(id, [])
        lines = [row for row in rows[id] if not (scripted and row["Order"] == "Pass")] + scripted
        lines = lines or [{"Order": "Pass"}]
        if id in script.get("by_reply", ()):
            _send(week, teams[id], lines, latest)
        else:
            _type(week, teams[id], lines, _coins(week, id) + script.get("coins", {}).get(id, []))
    for name, text in script.get("replies", {}).items():
        reply(folder, latest[f"{name.lower()}@example.org"], text)


def _coins(week: OpenWeek, id: str) -> list[dict[str, Any]]:
    """For the scenes that it was dealt."""
    dealt = {scene.title for scene in week.setup.scenes if scene.card}
    return [
        {
            "Scene": each.terms.title,
            "Merchant": each.terms.merchant,
            "Coin": coin_for(week.rules, each.terms, each.purse),
        }
        for each in week.briefs(id)
        if each.purse and each.terms.title in dealt
    ]


def _type(week: OpenWeek, team: Team, lines: list[dict[str, Any]], coins: list[dict[str, Any]]) -> None:
    voters = team.books[week.number].voters
    votes = dict.fromkeys(balloted(voters)[: len(voters) // 2 + 1], "Yes")
    tabs = {orders_tab(week.number): [row | votes for row in lines], scenes_tab(week.number): coins}
    type_into(week.folder.root / week.roster.homes[team.id], tabs)


def _send(week: OpenWeek, team: Team, lines: list[dict[str, Any]], latest: dict[str, str]) -> None:
    """To send the same line as a colleague is to vote for it."""
    text = "\n\n".join(sentence({header: cell for header, cell in row.items() if cell}) for row in lines)
    for delegate in team.present:
        reply(week.folder, latest[delegate.email], text)


def reply(folder: Folder, path: str, text: str) -> None:
    """Answer a mail in the outbox, as a mail program would."""
    answered, mail = BytesHeaderParser(policy=default).parsebytes(folder.path(path).read_bytes()), EmailMessage()
    mail["From"], mail["Subject"] = answered["To"], f"Re: {answered['Subject']}"
    mail.set_content(text)
    save(folder.inbox / PurePath(path).name, mail.as_bytes())

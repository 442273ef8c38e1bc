"""Which of a faction's lines count, and why the others do not."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from processor.forms.grid.contents import shown
from processor.forms.lines import LineReader, in_cell, read_pick
from processor.forms.typed import RowPlace, SceneKey, Typed, plain_vote
from processor.orderbook.book import Line, OrderBook
from processor.problems import shorten
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order, Pick
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold
from processor.rules.votes import balloted, passes

HIDDEN = "Its row is hidden, but it counts all the same."
_SCENE_GONE = "The GM has since changed this scene or its merchant, so that choice no longer counts."


class Voters(NamedTuple):
    names: tuple[str, ...]  # as the week opened
    left: frozenset[str] = frozenset()  # those who have left since, or are away
    newcomers: int = 0  # how many of the names, at the end, were added when none of the others remained


class Verdict(Struct, omit_defaults=True):
    """A line or a choice of coin as it was typed, and whether it counts. These are stored with each week."""

    row: int
    cells: dict[str, str]
    votes: dict[str, str]
    number: int = 0
    verdict: Literal["ready", "mistake", "outvoted", "put off", "withdrawn"] = "ready"
    remarks: list[str] = []  # why it does not count; or, if it does, what is worth a second look
    repeat: bool = False
    carried: bool = False
    is_played: bool = False  # by a strategy, so it needs no vote


class Judged(Struct):
    lines: list[Verdict] = []
    coins: list[Verdict] = []
    orders: list[Order] = []
    picks: list[Pick] = []


class Tally(NamedTuple):
    passed: bool
    unclear: list[str]  # voters whose vote is neither Yes nor No
    hangs: bool  # the outcome depends on those
    text: str


def tally(line: Line, voters: Voters, rules: HouseRules) -> Tally:
    """Someone who has left is not waited for, but a vote that they cast before leaving stands."""
    if not balloted(voters.names):
        return Tally(True, [], False, "")
    if voters.newcomers:  # a line that had passed stands until one of them says No
        earlier, newcomers = voters.names[: -voters.newcomers], voters.names[-voters.newcomers :]
        before = tally(line, Voters(earlier, voters.left), rules)
        if before.passed and all(plain_vote(line.votes.get(voter)) != "no" for voter in newcomers):
            return before
    names = voters.names[-voters.newcomers :] if voters.newcomers else voters.names
    counted = [voter for voter in names if voter in line.votes or voter not in voters.left]
    votes = [plain_vote(line.votes.get(voter)) for voter in counted]
    unclear = [voter for voter, vote in zip(counted, votes, strict=True) if vote not in ("yes", "no", "")]
    yes, no = votes.count("yes"), votes.count("no")
    passed = yes > 0 and passes(rules, len(counted), yes, no + len(unclear))
    might_pass = yes + len(unclear) > 0 and passes(rules, len(counted), yes + len(unclear), no)
    needs = "more Yes than No" if rules.majority == "votes cast" else f"{len(counted) // 2 + 1} Yes"
    return Tally(
        passed, unclear, passed != might_pass, f"{yes} Yes and {no} No from {len(counted)} voters; it needs {needs}."
    )


def judge(
    book: OrderBook, voters: Voters, reader: LineReader, briefs: list[Brief], places: Mapping[int | SceneKey, RowPlace]
) -> Judged:
    """`places` says where lines and coins stand in the workbook at hand. Others are named by where they were typed."""
    judged = Judged()
    for position, line in enumerate(book.lines):
        verdict = _judge_line(line, voters, reader, places.get(line.number))
        judged.lines.append(verdict)
        if verdict.verdict == "ready" and (order := reader.read(line.typed).order):
            judged.orders.append(replace(order, line=position))
    in_play = {(fold(brief.terms.title), fold(brief.terms.merchant)) for brief in briefs}
    for scene, typed in book.coins.items():
        if not typed.place and scene not in in_play:  # a reply can choose only for a scene that is in play
            judged.coins.append(replace(_verdict(typed, None, {}), verdict="withdrawn", remarks=[_SCENE_GONE]))
            continue
        pick, mistakes = read_pick(typed, briefs)
        judged.coins.append(_verdict(typed, typed.place and places.get(scene, typed.place), mistakes))
        if pick:
            judged.picks.append(pick)
    return judged


def _verdict(typed: Typed, place: RowPlace | None, mistakes: Mapping[str, str]) -> Verdict:
    verdict = Verdict(place.row + 1 if place else 0, {header: shown(cell) for header, cell in typed.cells.items()}, {})
    if mistakes:
        verdict.verdict = "mistake"
        verdict.remarks = [in_cell(place, header, mistake) for header, mistake in mistakes.items()]
    return verdict


def _judge_line(line: Line, voters: Voters, reader: LineReader, at_hand: RowPlace | None) -> Verdict:
    typed, place = line.typed, at_hand or line.typed.place
    verdict = _verdict(typed, typed.place and place, reader.read(typed).mistakes)  # a reply has no cells
    verdict.number, verdict.carried, verdict.repeat = line.number, line.standing, typed.repeats
    verdict.votes = {voter: line.votes[voter] for voter in voters.names if voter in line.votes}
    verdict.is_played = line.is_played
    if verdict.verdict == "ready" and typed.needs_vote and not line.is_played:
        votes = tally(line, voters, reader.directory.rules)
        if votes.hangs:
            verdict.verdict = "mistake"
        elif not votes.passed:
            verdict.verdict, verdict.remarks = "outvoted", [votes.text]
        for voter in votes.unclear:
            verdict.remarks.append(in_cell(place, voter, f'"{shorten(line.votes[voter])}" is neither Yes nor No.'))
    if verdict.repeat and typed.has_unreadable_cell:
        verdict.repeat = False
        verdict.remarks.append("It is not carried over as it is.")
    hidden_elsewhere = line.origin.channel != "home" and typed.place and typed.place.hidden
    if verdict.verdict == "ready" and (hidden_elsewhere or (place and place.hidden)):
        verdict.remarks.append(HIDDEN)
    return verdict

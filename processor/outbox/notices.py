"""A delegate's notice: which items make one, when it can wait, and what its templates are given."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from processor.campaign.gm_log import GmUpdate
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind
from processor.campaign.schedule import DAY, HOUR
from processor.campaign.team import Team
from processor.orderbook.changes import Discarded, Held, Log, Request, Said, Update
from processor.orderbook.history import steps
from processor.orderbook.verdicts import Judged
from processor.outbox.findings import as_written
from processor.outbox.receipts import Receipt, receipt
from processor.outbox.wanted import Wanted
from processor.reports.rulings import Ruling
from processor.reports.shapes import Account, Told
from processor.rules.merchants.briefs import Brief

# So many mails in so long, to one delegate. Two robots cannot then answer each other for ever, nor a rival flood them.
LIMITS = {Kind.RECEIPT: (20, DAY), Kind.LETTER: (5, HOUR)}


class Notice(Struct):
    receipts: list[Receipt] = []
    sentences: list[tuple[str, str]] = []  # if they asked for help
    past: list[tuple[int, Account]] | None = None  # if they asked for the history
    in_their_name: list[str] = []
    votes_wanted: list[int] = []
    received: list[str] = []  # the order book, if a workbook has arrived
    problems: list[str] = []
    remarks: list[str] = []
    post: list[Told] = []
    scenes: list[Brief] = []
    undone: bool = False
    undone_because: str = ""
    moved: bool = False  # the deadline
    bids: bool = False  # a rival has a new one
    from_the_gm: list[str] = []
    reminded: bool = False
    reminder: bool = False  # that the faction has sent nothing
    standing: list[str] = []
    others: list[tuple[Kind, Any]] = []  # each is worded by its own macro in notices.txt.j2
    answers: list[str] | None = None  # the Message-IDs of the mails that it answers


def notice_of(team: Team, judged: Judged, items: Wanted) -> Notice:
    notice = Notice(standing=[as_written(line) for line in judged.lines if line.carried])
    history = cache(lambda week: list(steps(team.books[week].log)))
    for key, content in items.items():
        match key.kind:
            case Kind.RECEIPT:
                notice.receipts.append(receipt(team.books[key.week].log, int(key.subject)))
            case Kind.RETURNED:
                notice.received = [as_written(line) for line in judged.lines + judged.coins] or ["No lines."]
            case Kind.VOTE:
                notice.votes_wanted.append(content.number)
            case Kind.IN_THEIR_NAME:
                notice.in_their_name.append(history(key.week)[content].text)
            case Kind.PROBLEM:
                notice.problems.append(str(content))
            case Kind.REMARK:
                notice.remarks.append(str(content))
            case Kind.LETTER:
                notice.post.append(content)
            case Kind.SCENE:
                notice.scenes.append(content)
            case Kind.BID:
                notice.bids = True
            case Kind.UNDONE:
                notice.undone, notice.undone_because = True, content
            case Kind.MOVED:
                notice.moved = True
            case Kind.FROM_THE_GM:
                notice.from_the_gm.append(content)
            case Kind.REMINDER:
                notice.reminded, notice.reminder = True, content.orders
            case _:
                notice.others.append((key.kind, content))
    for key, update in items.items():
        if key.kind in (Kind.RECEIPT, Kind.RETURNED) and update.delegate == key.reader and update.mail is not None:
            notice.answers = list(dict.fromkeys(filter(None, [*(notice.answers or ()), update.mail])))
    return notice


def can_wait(week: OpenWeek, team: Team, key: Key) -> bool:
    """Whether an item is past its limit. It still goes in any notice that is sent for another's sake."""
    if key.kind not in LIMITS or (key.kind is Kind.RECEIPT and _is_new(team.books[key.week].log, int(key.subject))):
        return False
    most, seconds = LIMITS[key.kind]
    alike = (each for each in team.told.values() if (each.key.kind, each.key.reader) == (key.kind, key.reader))
    return len({each.path for each in alike if each.at > week.now.timestamp() - seconds}) >= most


def can_wait_for_the_gm(key: Key, content: Any, all_wanted: Wanted, told: Mapping[Key, Envelope], now: float) -> bool:
    """Whether an item is past its limit. A receipt has one only if its reply did nothing."""
    if key.kind is Kind.RECEIPT and not _did_something(content):
        most, seconds = LIMITS[Kind.RECEIPT]
        alike = [each for each, it in all_wanted.items() if each.kind is Kind.RECEIPT and not _did_something(it)]
    elif key.kind is Kind.RULING:
        most, seconds = LIMITS[Kind.LETTER]
        alike = [
            each for each, it in all_wanted.items() if each.kind is Kind.RULING and _writer(it) == _writer(content)
        ]
    else:
        return False
    sent = (told[each] for each in alike if each in told and each.reader == key.reader)
    return len({each.path for each in sent if each.at > now - seconds}) >= most


def _writer(ruling: Ruling) -> str:
    return ruling.faction or ruling.delegate


def _did_something(update: GmUpdate) -> bool:
    return bool(update.changes or update.is_all_taken) and not any(each.sender for each in update.asks)


def brings_a_workbook(team: Team, key: Key, content: Any) -> bool:
    """Whether a notice that has this item comes with the reader's workbook."""
    is_asked_for = key.kind is Kind.RECEIPT and Request("workbook") in content.changes
    return is_asked_for or key.kind in (Kind.SCENE, Kind.SHEET) or team.delegates[key.reader].uses_workbooks


def _is_new(log: Log, at: int) -> bool:
    """Whether a reply is the delegate's own, is more than talk, and does not just repeat their last."""
    theirs = [_orders(update) for update in log[: at + 1] if update.delegate == log[at].delegate]
    return bool(theirs[-1]) and theirs[-2:-1] != theirs[-1:]


def _orders(update: Update) -> list[object]:
    held = [each.text for each in update.changes if isinstance(each, Held) and each.why != "other address"]
    return [*held, *(each for each in update.changes if not isinstance(each, Said | Request | Held | Discarded))]

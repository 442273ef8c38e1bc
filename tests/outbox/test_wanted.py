"""What should have gone out, what can wait and what the GM is alerted to, as tables."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from processor.campaign.deadlines import Deadline
from processor.campaign.gm_log import GmLog
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Envelope, FactionWeek, ForNow, Key, Kind, Outstanding, Setup
from processor.campaign.schedule import DAY, HOUR, Schedule
from processor.campaign.settings import Settings
from processor.campaign.team import Team
from processor.channels.settings import Mail
from processor.forms.roster import Member, Person, Roster
from processor.forms.typed import Typed
from processor.orderbook.changes import Add, Request, Said, Update, Vote
from processor.outbox.alerts import LASTING, wanted_alerts
from processor.outbox.findings import Advice, Findings, Occasion
from processor.outbox.notices import LIMITS, can_wait
from processor.outbox.wanted import wanted
from processor.problems import OUTAGE, Problem
from processor.reports.record import Record, Submission
from processor.rules.catalogue import BASE_STATS
from processor.rules.inputs import Cast, Charter, Entry, Inputs, Merchant, Scene
from processor.rules.names import GM
from processor.rules.state import State

DUE = datetime(2027, 3, 5, 18, tzinfo=UTC).timestamp()
OPENED = DUE - 5 * DAY
FACTIONS = {"Ash": ("Ann",), "Cedar": ("Cy", "Di")}
SETTINGS = Settings(schedule=Schedule(timezone="UTC", grace_hours=3), mail=Mail(sender="gm@example.org"))
ROSTER = Roster(
    Cast([Charter(id, id, dict.fromkeys(BASE_STATS, 5)) for id in FACTIONS], merchants=[Merchant("Mara", "Ash")]),
    {id: Member(id, id.lower(), (id,), 1, 0) for id in FACTIONS},
    [*(Person(name, f"{name}@", id) for id, names in FACTIONS.items() for name in names), Person("Rex", "Rex@")],
    {},
)
PLAYED = Record(
    week=1,
    run=1,
    recorded="",
    masthead=SETTINGS.masthead,
    rules=SETTINGS.rules,
    roster=ROSTER,
    inputs=Inputs(ROSTER.cast),
    next_scenes=[],
    submissions={id: Submission() for id in FACTIONS},
    warnings=[],
    state=State(week=1),
    had_deadline=True,
)


def world(at=DUE - 2 * DAY, last=None, undone=None, scenes=(), in_doubt=(), logs=None, delegates=None, **deadline):
    """`logs` has the updates by faction and week, and `delegates` what is unusual about anyone."""
    setup, now = Setup(SETTINGS, ROSTER, list(scenes)), datetime.fromtimestamp(at, UTC)
    deadline = Deadline(**{"opened": OPENED, "due": DUE, "shown": "Friday"} | deadline)
    deadline = replace(deadline, undone=OPENED) if undone else deadline
    week = OpenWeek(None, setup, b"", now, last, undone, deadline, None, GmLog(), in_doubt=frozenset(in_doubt))
    teams = {id: Team(id) for id in FACTIONS}
    for id, names in FACTIONS.items():
        for name in names:
            teams[id].delegates[name] = replace(
                Delegate(name, id, (name,), f"{name}@"), **(delegates or {}).get(name, {})
            )
        for number in range(1, week.number + 1):
            teams[id].books[number] = FactionWeek(week.voters_now(id), log=(logs or {}).get((id, number), []))
    return week, teams


def keys(ash=None, spoken=None, remind="never", is_held_up=False, **given):
    """`ash` is what was found for that faction."""
    week, teams = world(**given)
    findings = {id: Findings(week.judge(team, {}), Advice()) for id, team in teams.items()}
    findings["Ash"] = replace(findings["Ash"], **ash or {})
    return set(wanted(week, teams, findings, spoken or {}, Occasion(remind, is_held_up)))


def gift(amount=5):
    return Add(1, Typed({"Order": "Give", "Amount": amount, "With": "Cedar"}))


def update(who, *changes, channel="reply", **more):
    return Update(channel, OPENED, list(changes), who, **more)


def ann(*changes, week=1, **more):
    return {"logs": {("Ash", week): [update("Ann", *changes, **more)]}}


def cedar(*votes, channel="reply"):
    """Cy's line, with the Yes of each of these."""
    line = Add(1, Typed({"Order": "Give", "Amount": 5, "With": "Ash"}), ("Cy",))
    yes = [Vote(1, name, "Yes") for name in votes]
    return {"logs": {("Cedar", 1): [update("Cy", line, *yes, channel=channel)]}}


def says(kind, faction="", **mark):
    return {"spoken": {ForNow(**{"id": "a", "week": 1} | mark): Entry(kind, faction, note="Psst.")}}


def problem(text, about="a"):
    return {"ash": {"problems": [Problem(text, kind="too_late", about=about)]}}


def doubt(text, amount=5):
    return ann(gift(amount)) | {"ash": {"advice": Advice(doubts={1: [Problem(text, kind="at_war")]})}}


def letter(text, id="1"):
    return {"ash": {"advice": Advice(post={id: text})}}


EVE = {"remind": "before the deadline", "at": DUE - DAY}
GRACE = EVE | {"at": DUE}
DAILY = {"remind": "daily", "due": None}
AFTER = {"last": PLAYED}
ALL = "Ann Cy Di"
DI_LEFT = {"delegates": {"Di": {"left": True}}}
DI_HAS_NO_ADDRESS = {"delegates": {"Di": {"email": ""}}}
DI_IS_NEW = {"last": replace(PLAYED, roster=replace(ROSTER, people=ROSTER.people[:2]))}
SCENE = Scene("The toll", "Mara", gm_coin=2)

# What is so, a kind of item, and who is to have one. A dash is a file.
WANTED = {
    "a welcome each, and a page for each faction": ({}, Kind.WELCOME, f"{ALL} - -"),
    "nothing for a leaver": (DI_LEFT, Kind.WELCOME, "Ann Cy - -"),
    "nothing for one with no address": (DI_HAS_NO_ADDRESS, Kind.WELCOME, "Ann Cy - -"),
    "nothing for one who may be moving": ({"in_doubt": [("Cedar", "Di")]}, Kind.WELCOME, "Ann Cy - -"),
    "reports": (AFTER, Kind.REPORT, f"{ALL} {GM} - -"),
    "no report for a GM who ran it": ({"last": replace(PLAYED, had_deadline=False)}, Kind.REPORT, f"{ALL} - -"),
    "no report for a leaver": (AFTER | DI_LEFT, Kind.REPORT, f"Ann Cy {GM} - -"),
    "no report for a newcomer": (DI_IS_NEW, Kind.REPORT, f"Ann Cy {GM} - -"),
    "no report after an undo": (AFTER | {"undone": replace(PLAYED, week=2)}, Kind.REPORT, ""),
    "the newsletter": (AFTER, Kind.NEWSLETTER, "rex@ -"),
    "no newsletter for a new reader": (DI_IS_NEW, Kind.NEWSLETTER, "-"),
    "workbooks after a run": (AFTER, Kind.WORKBOOK, "- - -"),
    "workbooks after an undo": ({"undone": PLAYED}, Kind.WORKBOOK, "- - -"),
    "a receipt, for its writer alone": (cedar("Cy"), Kind.RECEIPT, "Cy"),
    "a receipt for what the GM entered": (ann(gift(), channel="entered"), Kind.RECEIPT, "Ann"),
    "a receipt for what a run took in": (AFTER | ann(gift()), Kind.RECEIPT, "Ann"),
    "no receipt two weeks on": ({"last": replace(PLAYED, week=2)} | ann(gift()), Kind.RECEIPT, ""),
    "no receipt for the home workbook": (ann(gift(), channel="home"), Kind.RECEIPT, ""),
    "a mailed workbook": (ann(gift(), channel="workbook", mail="<1>"), Kind.RETURNED, "Ann"),
    "a vote, of whoever has not cast it": (cedar("Cy"), Kind.VOTE, "Di"),
    "no vote once all have": (cedar("Cy", "Di"), Kind.VOTE, ""),
    "no vote of a leaver": (cedar("Cy") | DI_LEFT, Kind.VOTE, ""),
    "no vote on a standing order": (cedar("Cy", channel="standing"), Kind.VOTE, ""),
    "no vote for one alone": (ann(gift()), Kind.VOTE, ""),
    "a vote typed for them": (cedar("Di", channel="home"), Kind.IN_THEIR_NAME, "Di"),
    "a problem with what was sent": (problem("Late."), Kind.PROBLEM, "Ann"),
    "a mistake in a line": (ann(gift("lots")), Kind.PROBLEM, "Ann"),
    "a doubt about a line": (doubt("War."), Kind.PROBLEM, "Ann"),
    "a sound line": (ann(gift()), Kind.PROBLEM, ""),
    "a line that only waits for votes": (cedar("Cy"), Kind.PROBLEM, ""),
    "a letter": (letter("Hello"), Kind.LETTER, "Ann"),
    "a rival's bid": ({"ash": {"advice": Advice(bids={"1": "Hiring"})}}, Kind.BID, "Ann"),
    "a scene": ({"scenes": [SCENE]}, Kind.SCENE, "Ann -"),
    "an undo": ({"undone": PLAYED}, Kind.UNDONE, ALL),
    "a moved deadline": ({"moves": 1}, Kind.MOVED, ALL),
    "a week that waits": ({"is_held_up": True}, Kind.WAITING, ALL),
    "a Tell": (says("Tell", "Cedar"), Kind.FROM_THE_GM, "Cy Di"),
    "an Announce": (says("Announce"), Kind.FROM_THE_GM, f"{ALL} rex@"),
    "readers do not hear before a faction": (
        says("Announce") | {"delegates": {"Ann": {"email": ""}}},
        Kind.FROM_THE_GM,
        "Cy Di",
    ),
    "an Announce that the reports had": (says("Announce", ran=1), Kind.FROM_THE_GM, ""),
    "last week's Announce": (AFTER | says("Announce"), Kind.FROM_THE_GM, ""),
    "a reminder": (EVE, Kind.REMINDER, ALL),
    "too early to remind": (EVE | {"at": DUE - DAY - 1}, Kind.REMINDER, ""),
    "too late to remind": (GRACE, Kind.REMINDER, ""),
    "no reminder unless asked for": (EVE | {"remind": "never"}, Kind.REMINDER, ""),
    "no reminder after orders": (EVE | ann(gift()), Kind.REMINDER, "Cy Di"),
    "talk is not orders": (EVE | ann(Said("Hello")), Kind.REMINDER, ALL),
    "a reminder of a mistake": (EVE | ann(gift("lots")), Kind.REMINDER, ALL),
    "a reminder of a deciding vote": (EVE | cedar("Cy"), Kind.REMINDER, "Ann Di"),
    "no reminder if they may have written": (EVE | {"ash": {"has_unread": True}}, Kind.REMINDER, "Cy Di"),
    "no reminder in a week just opened": (EVE | {"opened": DUE - DAY}, Kind.REMINDER, ""),
    "no reminder of a deadline just moved": (EVE | {"moved": DUE - DAY}, Kind.REMINDER, ""),
    "daily, with no deadline": (DAILY | ann(gift()), Kind.REMINDER, "Cy Di"),
    "a pass, with no deadline": (EVE | {"due": None}, Kind.REMINDER, ""),
    "grace, for the silent": (GRACE | ann(gift()), Kind.GRACE, "Cy Di"),
    "no grace before the deadline": (EVE, Kind.GRACE, ""),
    "grace is over": (GRACE | {"at": DUE + 3 * HOUR}, Kind.GRACE, ""),
}


@pytest.mark.parametrize(("given", "kind", "readers"), WANTED.values(), ids=WANTED)
def test_who_is_to_be_told(given, kind, readers):
    told = [(key.reader or "-").split()[0] for key in keys(**given) if key.kind is kind]
    assert sorted(told) == sorted(readers.split())


def test_a_quiet_first_week_wants_only_welcomes():
    assert {key.kind for key in keys()} == {Kind.WELCOME}


# Before, after, and the kinds that are then wanted under a new key.
AGAIN = {
    "a problem reworded": (problem("Late."), problem("Tardy."), set()),
    "another problem in the same words": (problem("Late."), problem("Late.", "b"), {Kind.PROBLEM}),
    "a doubt reworded": (doubt("War."), doubt("Strife."), set()),
    "a doubt about a mended line": (doubt("War."), doubt("War.", 6), {Kind.PROBLEM}),
    "a letter reworded": (letter("Hello"), letter("Hail"), set()),
    "another letter in the same words": (letter("Hello"), letter("Hello", "2"), {Kind.LETTER}),
    "a scene retold": ({"scenes": [SCENE]}, {"scenes": [replace(SCENE, story="At dawn.")]}, set()),
    "a scene on other terms": ({"scenes": [SCENE]}, {"scenes": [replace(SCENE, flips=3)]}, {Kind.SCENE}),
    "a new name": ({}, {"delegates": {"Ann": {"names": ("Ann", "Anna")}}}, set()),
    "an address in capitals": ({}, {"delegates": {"Ann": {"email": "ANN@"}}}, set()),
    "a new address": ({}, {"delegates": {"Ann": {"email": "anna@"}}}, {Kind.WELCOME}),
    "the next pass": (EVE, EVE | {"at": DUE - 1}, set()),
    "a later deadline": (EVE, EVE | {"due": DUE + DAY, "at": DUE, "moves": 1}, {Kind.MOVED, Kind.REMINDER}),
    "a deadline moved back": ({"moves": 1}, {"moves": 3}, {Kind.MOVED}),
    "later that day": (DAILY | {"at": DUE}, DAILY | {"at": DUE + HOUR}, set()),
    "the next day": (DAILY | {"at": DUE}, DAILY | {"at": DUE + DAY}, {Kind.REMINDER}),
    "a re-run": (AFTER, {"last": replace(PLAYED, run=2)}, {Kind.REPORT, Kind.NEWSLETTER, Kind.WORKBOOK}),
}


@pytest.mark.parametrize(("before", "after", "kinds"), AGAIN.values(), ids=AGAIN)
def test_what_is_news(before, after, kinds):
    assert {key.kind for key in keys(**after) - keys(**before)} == kinds


TALK, ORDER = [update("Ann", Said("Hello"))], [update("Ann", gift())]
RECEIPTS, LETTERS = LIMITS[Kind.RECEIPT][0], LIMITS[Kind.LETTER][0]

# A kind, how many of it have gone, whatever is unusual, and whether one more to Ann can wait.
WAITS = {
    "letters under the limit": (Kind.LETTER, LETTERS - 1, {}, False),
    "letters at the limit": (Kind.LETTER, LETTERS, {}, True),
    "letters an hour ago": (Kind.LETTER, LETTERS, {"ago": HOUR}, False),
    "letters that went in one mail": (Kind.LETTER, LETTERS, {"path": "one"}, False),
    "letters to a colleague": (Kind.LETTER, LETTERS, {"reader": "Al"}, False),
    "a letter after many receipts": (Kind.LETTER, 99, {"gone": Kind.RECEIPT}, False),
    "a request for a vote": (Kind.VOTE, 99, {}, False),
    "talk under the limit": (Kind.RECEIPT, RECEIPTS - 1, {"log": TALK}, False),
    "talk at the limit": (Kind.RECEIPT, RECEIPTS, {"log": TALK, "ago": DAY - 1}, True),
    "talk a day later": (Kind.RECEIPT, RECEIPTS, {"log": TALK, "ago": DAY}, False),
    "asking for the status": (Kind.RECEIPT, RECEIPTS, {"log": [update("Ann", Request("status"))]}, True),
    "first orders": (Kind.RECEIPT, 99, {"log": ORDER}, False),
    "other orders": (Kind.RECEIPT, 99, {"log": [*ORDER, update("Ann", gift(6))]}, False),
    "the same orders again": (Kind.RECEIPT, RECEIPTS, {"log": ORDER * 2}, True),
    "the same as a colleague's": (Kind.RECEIPT, 99, {"log": [update("Al", gift()), *ORDER]}, False),
}


def waits(kind, count, log=(), ago=0, path="", reader="Ann", gone=None):
    week, teams = world(logs={("Ash", 1): list(log)})
    for at in range(count):
        key = Key(gone or kind, 1, "Ash", reader, f"earlier {at}")
        teams["Ash"].told[key] = Envelope(key, "sent", week.now.timestamp() - ago, path=path or str(at))
    return can_wait(week, teams["Ash"], Key(kind, 1, "Ash", "Ann", str(len(log) - 1)))


@pytest.mark.parametrize(("kind", "count", "unusual", "expected"), WAITS.values(), ids=WAITS)
def test_what_can_wait(kind, count, unusual, expected):
    assert waits(kind, count, **unusual) is expected


def alerts(kind, lasted=0, is_due=False, sent=None, text="Down."):
    problem = Problem(text, kind=kind, about="imap")
    (key,) = wanted_alerts([Outstanding(problem, True, DUE)], True, (), DUE)
    return list(wanted_alerts([Outstanding(problem, True, DUE - lasted)], is_due, [key._replace(kind=sent)], DUE))


ALERTS = {
    "a problem, at once": ("bounce", {}, [Kind.ALERT]),
    "a passing outage": (OUTAGE, {"lasted": LASTING - 1}, []),
    "a lasting outage": (OUTAGE, {"lasted": LASTING}, [Kind.OUTAGE]),
    "an outage at the deadline": (OUTAGE, {"is_due": True}, [Kind.ALERT]),
    "a lasting outage at the deadline": (OUTAGE, {"lasted": LASTING, "is_due": True}, [Kind.ALERT]),
    "told of, and then due": (OUTAGE, {"lasted": LASTING, "is_due": True, "sent": Kind.OUTAGE}, [Kind.OUTAGE]),
    "told of when due, and then lasting": (OUTAGE, {"lasted": LASTING, "sent": Kind.ALERT}, [Kind.ALERT]),
    "told of, and the clock went back": (OUTAGE, {"sent": Kind.OUTAGE}, [Kind.OUTAGE]),
}


@pytest.mark.parametrize(("kind", "given", "expected"), ALERTS.values(), ids=ALERTS)
def test_what_the_gm_is_alerted_to(kind, given, expected):
    assert [(key.kind, key.reader) for key in alerts(kind, **given)] == [(each, GM) for each in expected]


def test_an_alert_is_the_same_however_it_is_worded():
    assert alerts("bounce", text="It came back.") == alerts("bounce", text="Returned.") != alerts("damaged")

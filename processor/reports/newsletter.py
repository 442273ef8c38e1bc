"""Editing the paper: which story leads, and where the others go. The words are in templates/stories.txt.j2."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from processor.problems import shorten
from processor.reports.shapes import PublicView
from processor.reports.wording import Wording, with_reason
from processor.rules.entries import Decreed
from processor.rules.events import Event
from processor.rules.market import Shopped
from processor.rules.merchants.scenes import ScenePlayed

STORIES = "stories.txt.j2"

# For each kind of story: its section, and how dramatic it is. Kinds that are not here are laid out by the template.
_DESK: dict[str, tuple[str, Callable[[Any], float]]] = {
    "War": ("league", lambda _: 95),
    "Reveal_secret": ("league", lambda _: 90),
    "Mutiny": ("league", lambda event: 80 + min(event.size, 9)),
    "New_arc": ("league", lambda _: 78),
    "Peace": ("league", lambda _: 76),
    "RiotBrokeOut": ("league", lambda event: 65 + min(event.size, 20) / 2),
    "Riot": ("league", lambda event: 64 if event.amount else 30),
    "StrikeFought": ("league", lambda _: 63),
    "MutineersFought": ("league", lambda _: 62),
    "Petitioned": ("league", lambda _: 58),
    "Joined": ("league", lambda _: 57),
    "Retired": ("league", lambda _: 56),
    "Renamed": ("league", lambda _: 33),
    "TradeWar": ("league", lambda event: 55 if event.check.margin > 0 else 35),
    "Rout_mutineers": ("league", lambda _: 40),
    "RiotTalks": ("league", lambda event: 25 if event.size else 45),
    "RiotWaited": ("league", lambda event: 22 if event.size else 32),
    "Looted": ("league", lambda _: 28),
    "Settle_dispute": ("league", lambda _: 27),
    "Attempted": ("league", lambda event: 26 + 10 * bool(event.other)),
    "MarketShock": ("market", lambda _: 48),
    "Outbid": ("market", lambda event: 38 + min(event.count, 9)),
    "Price": ("market", lambda _: 36),
    "Traded": ("market", lambda event: 16 + min(event.points, 9)),
    "ChampionHired": ("champions", lambda _: 34),
    "Courted": ("champions", lambda _: 0),
    "Mishap": ("fortunes", lambda event: 18 + 2 * event.face),
    "Windfall": ("fortunes", lambda event: 6 + 2 * event.face),
    "ScenePlayed": ("scenes", lambda event: 30 + min(float(event.stake), 15) + (12 if event.other else 0)),
}
_WORTH_A_HEADLINE = 15


class Story(Struct):
    text: str
    event: Event
    drama: float = 0


class Paper(Struct):
    headline: str
    lead: str
    lead_scene: ScenePlayed | None
    sections: dict[str, list[Story]]  # league, market, champions, fortunes, scenes
    floor: list[str]  # who bought what, an item at a time
    notices: list[str]
    letters: list[Any]
    rumours: list[str]
    set_by_hand: list[str]
    view: PublicView
    abridged: bool = False


def edit_paper(view: PublicView, wording: Wording) -> Paper:
    by_kind: dict[str, list[Any]] = defaultdict(list)
    for event in view.events:
        by_kind[_kind(event)].append(event)
    stories = _stories(view, wording)
    lead = max(stories, key=lambda story: story.drama, default=None)
    week = view.edition.week
    missing = [champion for champion in view.champions if champion.missing]
    front: tuple[str, object]
    if view.edition.finale:
        lead, front = None, ("finale", view)
    elif missing and (not lead or lead.drama < 52):
        lead, front = None, ("missing", missing)
    elif lead and lead.drama >= _WORTH_A_HEADLINE:
        front = (_kind(lead.event), lead.event)
    else:
        lead, front = None, ("quiet", view)
    sections: dict[str, list[Story]] = {section: [] for section, _ in _DESK.values()}
    for story in stories:
        if story is not lead:
            sections[_DESK[_kind(story.event)][0]].append(story)
    return Paper(
        headline=wording.say(f"{front[0]}_headline", front[1], week, template=STORIES),
        lead=lead.text if lead else wording.say(*front, week, template=STORIES),
        lead_scene=lead.event if lead and isinstance(lead.event, ScenePlayed) else None,
        sections=sections,
        floor=_floor(view, by_kind["Shopped"], wording),
        notices=[with_reason(event, event.note) for event in by_kind["Announce"]],
        letters=by_kind["Article"],
        rumours=[event.text for event in by_kind["Rumour"]],
        set_by_hand=[wording.result(event, "") for event in by_kind["SetByHand"]],
        view=view,
    )


def _kind(event: Event) -> str:
    return event.entry.replace(" ", "_") if isinstance(event, Decreed) else event.kind


def _stories(view: PublicView, wording: Wording) -> list[Story]:
    """Each story takes the next of its kind's wordings, starting one further on each week."""
    told: Counter[str] = Counter()
    stories = []
    for event in view.events:
        if (kind := _kind(event)) in _DESK:
            alike = f"{kind} {getattr(event, 'face', '')}"  # each face of the fortune table has wordings of its own
            week = view.edition.week * (2 if kind == "Windfall" else 1)  # these come in crowds, so they step faster
            text = with_reason(event, wording.say(kind, event, week + told[alike], template=STORIES))
            stories.append(Story(text, event, _DESK[kind][1](event)))
            told[alike] += 1
    return stories


def _floor(view: PublicView, shoppers: list[Shopped], wording: Wording) -> list[str]:
    by_item = [[event for event in shoppers if event.item == item] for item in view.difficulties]
    numbered = enumerate(filter(None, by_item), start=view.edition.week)
    return [wording.say("floor", events, number, template=STORIES) for number, events in numbered]


def abridge(paper: Paper, most: int) -> Paper:
    """The paper cut down to fit in a mail, with at most so many of each thing. The whole one goes with it."""
    length = 60 * most
    sections = {
        name: sorted(stories, key=lambda story: -story.drama)[:most] for name, stories in paper.sections.items()
    }
    sections["scenes"] = [replace(story, event=_cut(story.event, length)) for story in sections["scenes"]]
    view = paper.view
    champions = sorted(view.champions, key=lambda each: (not each.missing, bool(each.faction)))[: 2 * most]
    return replace(
        paper,
        lead=shorten(paper.lead, 2 * length),
        lead_scene=paper.lead_scene and _cut(paper.lead_scene, length),
        sections=sections,
        floor=[shorten(text, 2 * length) for text in paper.floor],
        notices=[shorten(text, length) for text in paper.notices[:most]],
        letters=[replace(letter, text=shorten(letter.text, length)) for letter in paper.letters[:most]],
        rumours=[shorten(text, length) for text in paper.rumours[:most]],
        set_by_hand=paper.set_by_hand[:most],
        view=replace(
            view, standings=view.standings[:12], champions=champions, commerce_order=[], wars=view.wars[:most]
        ),
        abridged=True,
    )


def _cut(scene: Any, length: int) -> Any:
    return replace(scene, story=shorten(scene.story, length))

"""Editing the paper: which story leads, and where the others go. The words are in templates/stories/."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from processor.problems import shorten
from processor.reports import desks
from processor.reports.colour import Palette
from processor.reports.memory import Memory, Noticed, Observer
from processor.reports.shapes import PublicView, Standing
from processor.reports.wording import STORIES, Wording, with_reason
from processor.rules.actions import Attempted
from processor.rules.entries import Decreed
from processor.rules.events import Event
from processor.rules.merchants.scenes import ScenePlayed

_MOST_ABRIDGED_ROWS = 12


class Story(Struct):
    text: str
    event: Event | Noticed
    desk: desks.Desk
    drama: float


class Deeds(Struct):
    """All of one faction's public actions."""

    faction: str
    text: str


class Movement(Struct):
    """A row of the standings, and how it has changed on the week."""

    row: Standing
    places: int  # gained
    changes: dict[str, int]  # by stat or track


class Paper(Struct):
    headline: str
    lead: str
    lead_scene: ScenePlayed | None
    sections: dict[str, list[Story]]  # by the names in desks.SECTIONS
    stories: list[Story]  # all of them, with the one that leads
    deeds: list[Deeds]
    floor: list[str]  # who bought what, an item at a time
    notices: list[str]
    letters: list[Any]
    rumours: list[str]
    set_by_hand: list[str]
    table: list[Movement]
    view: PublicView
    abridged: bool = False

    @property
    def is_ranked(self) -> bool:
        """Whether anything is public that the factions can be ranked by."""
        return bool(self.table and (self.table[0].row.rank or self.table[0].row.tracks))


def edit_paper(view: PublicView, wording: Wording, before: Memory) -> tuple[Paper, Memory]:
    """Also returns what the next week's is to remember."""
    observer = Observer(view, before)
    editor = _Editor(view, wording, before, observer.notice())
    return editor.paper(), replace(observer.memory, lines=editor.palette.printed)


class _AtDesk(NamedTuple):
    event: Event | Noticed
    desk: desks.Desk


def _with_desks(events: Iterable[Event | Noticed]) -> list[_AtDesk]:
    return [_AtDesk(event, desk) for event in events if (desk := desks.desk_for(event))]


class _Editor:
    def __init__(self, view: PublicView, wording: Wording, before: Memory, noticed: list[Noticed]) -> None:
        self.view, self.wording, self.before, self.noticed = view, wording, before, noticed
        self.palette = Palette(wording.colour(), before.lines, view.edition.week, view.edition.masthead.name)
        self.by_kind: dict[str, list[Any]] = defaultdict(list)
        for event in view.events:
            self.by_kind[_macro_for(event)].append(event)
        self._times_used: Counter[str] = Counter()

    def paper(self) -> Paper:
        by_kind = self.by_kind
        stories = [self._story(event, desk) for event, desk in _with_desks(self.view.events) + self._best_noticed()]
        lead = max(stories, key=lambda story: story.drama, default=None)
        if front := self._front(lead.drama if lead else 0):
            headline, opening = front
            lead = None
        else:
            assert lead  # a week with no story is a quiet one
            headline, opening = self._headline(lead), lead.text
        sections: dict[str, list[Story]] = {section: [] for section in desks.SECTIONS}
        for story in stories:
            if story is not lead:
                sections[story.desk.section].append(story)
        sections["feuds"].sort(key=lambda story: -story.drama)
        return Paper(
            headline=headline,
            lead=opening,
            lead_scene=lead.event if lead and isinstance(lead.event, ScenePlayed) else None,
            sections=sections,
            stories=stories,
            deeds=self._deeds(),
            floor=self._floor(),
            notices=[with_reason(event, event.note) for event in by_kind["Announce"]],
            letters=by_kind["Article"],
            rumours=[event.text for event in by_kind["Rumour"]],
            set_by_hand=[self.wording.result(event, "") for event in by_kind["SetByHand"]],
            table=[self._movement(row) for row in self.view.standings],
            view=self.view,
        )

    def _best_noticed(self) -> list[_AtDesk]:
        """A feud needs more than a clash that is a story already."""
        told = {frozenset((each.faction, each.other)) for each in self.by_kind["Outbid"] + self.by_kind["TradeWar"]}
        fresh = [each for each in self.noticed if each.kind != "feud" or {each.faction, each.other} not in told]
        ranked = sorted(_with_desks(fresh), key=lambda each: -each.desk.drama)
        # The best of each kind, so that the column does not say the same thing three times.
        feuds = {each.event.kind: each for each in reversed(ranked) if each.desk.section == "feuds"}
        remarks = [each for each in ranked if each.desk.section != "feuds"]
        return [*feuds.values(), *remarks[: desks.MOST_REMARKS]]

    def _say(self, macro: str, subject: object, colour: str = "", about: dict[str, object] | None = None) -> str:
        """A story in the GM's own stories.txt.j2 brings its own colour, and is given a number to choose it by."""
        if self.wording.has_own_story(macro):
            self._times_used[macro] += 1
            return self.wording.say(
                macro, subject, self.view.edition.week + self._times_used[macro] - 1, template=STORIES
            )
        return self.wording.say(macro, subject, self.palette.draw(colour, about or {}), template=STORIES)

    def _story(self, event: Event | Noticed, desk: desks.Desk) -> Story:
        has_the_gms_words = getattr(event, "ending", "") or getattr(event, "because", "")
        text = self._say(_macro_for(event), event, "" if has_the_gms_words else desk.colour, _placeholders(event))
        if not isinstance(event, ScenePlayed):
            return Story(with_reason(event, text), event, desk, desk.drama)
        noticed = [each for each in self.noticed if each.scene == event.title]
        remarks = []
        for each in noticed:
            colour = each.kind if each is noticed[-1] else ""  # one line is enough for them all
            remarks.append(self._say(_macro_for(each), each, colour, _placeholders(each)))
        return Story(" ".join([text, *remarks]), event, desk, desk.drama + 5 * len(remarks))

    def _front(self, drama: float) -> tuple[str, str] | None:
        """The headline and the opening, where no one story leads. `drama` is that of the best story."""
        view = self.view
        missing = [champion for champion in view.champions if champion.missing]
        subject: object = view
        about: dict[str, object] = {}
        if view.edition.finale:
            kind = "finale"
        elif missing and drama < desks.DRAMA_OF_A_MISSING_CHAMPION:
            kind, subject, about = "missing", missing, {"champion": missing[0].name}
        elif drama < desks.WORTH_A_HEADLINE:
            kind = "quiet"
        else:
            return None
        return self._say(f"{kind}_headline", subject, f"{kind} headline", about), self._say(kind, subject, kind, about)

    def _headline(self, lead: Story) -> str:
        if self.wording.has_own_story(own := f"{_macro_for(lead.event)}_headline"):
            return self._say(own, lead.event)
        if headline := self.palette.draw(f"{lead.desk.colour} headline", _placeholders(lead.event)):
            return headline
        if isinstance(lead.event, ScenePlayed):
            return lead.event.title
        plain = self.wording.say(_macro_for(lead.event), lead.event, "", template=STORIES)
        return shorten(plain.removesuffix("."), 90)

    def _deeds(self) -> list[Deeds]:
        tries: dict[str, list[Attempted]] = defaultdict(list)
        for each in self.by_kind["Attempted"]:
            tries[each.faction].append(each)
        ranked = sorted(tries, key=lambda name: (-sum(each.change for each in tries[name]), name.casefold()))
        return [Deeds(name, self._say("contests", _summed_up(tries[name]))) for name in ranked]

    def _floor(self) -> list[str]:
        """One line of colour a week is enough, and it goes to the best haggler who bought anything."""
        shoppers = self.by_kind["Shopped"]
        best = max((each for each in shoppers if each.points), key=lambda each: each.check.margin, default=None)
        by_item = [[event for event in shoppers if event.item == item] for item in self.view.difficulties]
        return [
            self._say("floor", events, "haggler" if best in events else "", _placeholders(best) if best else {})
            for events in by_item
            if events
        ]

    def _movement(self, row: Standing) -> Movement:
        was = self.before.standings.get(row.id, row)
        earlier, now = was.stats | was.tracks, row.stats | row.tracks
        changes = {name: value - earlier.get(name, value) for name, value in now.items()}
        return Movement(row, was.rank - row.rank if was.rank and row.rank else 0, changes)


def _summed_up(tries: list[Attempted]) -> list[tuple[Attempted, int]]:
    """Tries that are alike are added up, and come with their number. The best are first."""
    alike = defaultdict[tuple[str, str, bool], list[Attempted]](list)
    for each in tries:
        alike[each.action, each.other, each.succeeded].append(each)
    sums = []
    for group in alike.values():
        change, their_change = sum(each.change for each in group), sum(each.their_change for each in group)
        sums.append((replace(group[0], change=change, their_change=their_change), len(group)))
    return sorted(sums, key=lambda each: (not each[0].succeeded, -each[0].change))


def _macro_for(event: Event | Noticed) -> str:
    return (event.entry if isinstance(event, Decreed) else event.kind).replace(" ", "_")


def _placeholders(event: Event | Noticed) -> dict[str, object]:
    """What a line of colour may name in {braces}."""
    names = asdict(event)
    if isinstance(event, ScenePlayed):
        sides = (event.merchant, event.opponent)
        names["winner"], names["loser"] = sides if event.verdict == "first" else sides[::-1]
    return names


def abridge(paper: Paper, most: int) -> Paper:
    """The paper cut down to fit in a mail, with at most so many of each thing. The whole one goes with it."""
    length = 60 * most  # in characters
    sections = {
        name: sorted(stories, key=lambda story: -story.drama)[:most] for name, stories in paper.sections.items()
    }
    sections["scenes"] = [replace(story, event=_shortened(story.event, length)) for story in sections["scenes"]]
    view = paper.view
    champions = sorted(view.champions, key=lambda each: (not each.missing, bool(each.faction)))[: 2 * most]
    return replace(
        paper,
        lead=shorten(paper.lead, 2 * length),
        lead_scene=paper.lead_scene and _shortened(paper.lead_scene, length),
        sections=sections,
        deeds=[Deeds(each.faction, shorten(each.text, 2 * length)) for each in paper.deeds[:most]],
        floor=[shorten(text, 2 * length) for text in paper.floor],
        notices=[shorten(text, length) for text in paper.notices[:most]],
        letters=[replace(letter, text=shorten(letter.text, length)) for letter in paper.letters[:most]],
        rumours=[shorten(text, length) for text in paper.rumours[:most]],
        set_by_hand=paper.set_by_hand[:most],
        table=paper.table[:_MOST_ABRIDGED_ROWS],
        view=replace(
            view,
            standings=view.standings[:_MOST_ABRIDGED_ROWS],
            champions=champions,
            commerce_order=[],
            wars=view.wars[:most],
        ),
        abridged=True,
    )


def _shortened(scene: Any, length: int) -> Any:
    parts = [replace(part, does=shorten(part.does, length)) for part in scene.parts]
    story, ending = shorten(scene.story, length), shorten(scene.ending, length)
    return replace(scene, story=story, ending=ending, parts=parts, flips=scene.flips[-5:])

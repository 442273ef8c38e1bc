"""What the order book is made of. Updates are only ever added, and a change to these is a change of storage format."""

from typing import Literal

from msgspec import Struct

from processor.forms.statements import Meant
from processor.forms.typed import SceneKey, Typed

# standing: carried from the week before. home: the home workbook. copy: a copy of it that no delegate mailed.
# workbook: a delegate's own, or a copy of the home workbook that they mailed. reply: their own words.
# played: by a strategy. entered: their words, typed by the GM. bourse: what Bourse itself has to note.
Channel = Literal["standing", "home", "copy", "workbook", "reply", "played", "entered", "bourse"]
IN_WORDS = ("reply", "entered")


class _Change(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Add(_Change, frozen=True):
    """A new line or, with a number that is in use, one more author of the same line."""

    number: int
    typed: Typed
    authors: tuple[str, ...] = ()  # with none, it is the whole faction's
    after: int | None = None  # the line that it follows; 0 is the top, and None the end


class Mend(_Change, frozen=True):
    number: int
    typed: Typed


class Withdraw(_Change, frozen=True):
    number: int
    author: str | None = None  # if given, it stays as long as it has another


class Move(_Change, frozen=True):
    number: int
    after: int


class Vote(_Change, frozen=True):
    number: int
    voter: str
    text: str  # as typed; blank takes a vote back
    sent: bool = False  # by the voter, and not typed for them in the home workbook
    counts: bool = True  # one that does not is kept only so that it is not taken for new next time


class Coin(_Change, frozen=True):
    scene: SceneKey
    typed: Typed | None  # None takes a choice back
    counts: bool = True
    part: str = "Coin"  # of the scene's row

    @property
    def key(self) -> tuple[SceneKey, str]:
        return self.scene, self.part


class Remark(_Change, frozen=True):
    """Why something that was sent had no effect."""

    text: str
    wants_correction: bool = False
    until_passed: int = 0  # a line, whose passing makes it needless


class Said(_Change, frozen=True):
    """A delegate's other words, which are for the GM alone."""

    text: str


class Request(_Change, frozen=True):
    word: Literal["status", "help", "rules", "history", "workbook", "ready", "not ready", "away", "back", "leave"]


class Question(Struct, frozen=True):
    """What a confirm would enter, for words that are in doubt. It lapses with its week."""

    week: int
    meant: Meant
    is_likely: bool


class Held(_Change, frozen=True):
    """What counts only once its delegate confirms it."""

    id: str
    text: str
    why: Literal["no code", "closed week", "later week", "other address", "asked"]
    sender: str = ""  # the other address
    shown: int | None = None  # how many of the week's updates were in the mail that it answered, if of this week
    workbooks: tuple[str, ...] = ()  # where those that came with it are archived
    lines: tuple[str, ...] = ()  # what those say, or what Bourse takes the text to mean
    asked: Question | None = None


class Confirmed(_Change, frozen=True):
    id: str


class Discarded(_Change, frozen=True):
    id: str


class Offered(_Change, frozen=True):
    """Another faction's offer, as this one is shown it."""

    letter: str
    answer: Typed  # the line that would accept it
    last_weeks: bool = False  # it found no match then, and may be made again
    lapsed: bool = False
    declined: bool = False


Edit = Add | Mend | Withdraw | Move | Vote | Coin
Change = Edit | Remark | Said | Request | Held | Confirmed | Discarded | Offered


class Update(Struct, frozen=True, omit_defaults=True):
    """The changes that one source made to one faction's week."""

    channel: Channel
    taken: float  # when Bourse took it in
    changes: list[Change] = []
    delegate: str | None = None
    written: float | None = None  # when it arrived or says it was saved, if that is known
    series: str | None = None  # shared by the versions of one workbook, each of which replaces the last
    file: str = ""  # what it was called or, if it was played, the strategy and the run that it went by
    source: str = ""  # where it is archived
    for_home: bool = False  # it is a copy of the home workbook, to which people's own work in it belongs
    saved: float | None = None  # when a mailed workbook says that it was saved
    mail: str | None = None  # the Message-ID of the mail that it came in; blank if that had none


Log = list[Update]

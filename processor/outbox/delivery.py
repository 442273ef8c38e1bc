"""What came of draining the outbox, for the GM."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Envelope
from processor.problems import Problem, counted


@dataclass
class Delivery:
    problems: list[Problem] = field(default_factory=list)  # why something is still not delivered
    warnings: list[Problem] = field(default_factory=list)
    workbooks: int = 0
    sent: int = 0
    posted: int = 0
    mail_is_down: bool = False  # and it is not only that some was turned away
    filed: set[str] = field(default_factory=set)  # the paths of mail that there is no server to send
    headline: str = ""

    def note_filed(self, envelopes: Iterable[Envelope]) -> None:
        self.filed |= {each.path for each in envelopes if each.status == "filed"}

    def say_what_went(self, folder: Folder) -> None:
        if self.sent:
            console.say(f"Sent {counted(self.sent, 'mail')}.")
        if self.posted:
            console.say(f"Made {counted(self.posted, 'post')} on Discord.")
        for place, count in Counter(folder.path(path).parent for path in sorted(self.filed)).items():
            console.say(f"{counted(count, 'mail is', 'mails are')} ready to send by hand in {place}.")

    def report(self, folder: Folder) -> int:
        """Tell the GM, and give the exit code."""
        self.say_what_went(folder)
        console.warnings(dict.fromkeys(self.warnings))
        console.bullets(
            "Not yet delivered. Mend this, and repeat the command", dict.fromkeys(map(str, self.problems)), "red"
        )
        return console.UNDELIVERED if self.problems else console.DONE

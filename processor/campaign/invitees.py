"""Those who are invited to play. A change to these is a change of storage format."""

from msgspec import Struct

from processor.forms.statements import Join


class InviteesReceipt(Struct, frozen=True):
    taken: float
    mail: str  # the Message-ID that it answers
    lines: list[tuple[str, str]]  # each with its label
    offer: Join | None = None  # what a confirm stands for


class Invitee(Struct, omit_defaults=True):
    name: str
    address: str
    invitations: int = 1
    has_declined: bool = False
    is_used: bool = False  # they have played, so the invitation lets them in no more
    asks_for: str = ""  # the name of a faction that exists
    requests: int = 0  # so that one that is made again is put to the GM again
    founded: str = ""
    questions: list[tuple[int, str]] = []  # each with its week
    receipts: list[InviteesReceipt] = []

    @property
    def id(self) -> str:
        return self.address.casefold()

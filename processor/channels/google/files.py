"""What Drive says of a file, and of who can open it."""

from msgspec import Struct


class _Part(Struct, rename="camel", frozen=True, omit_defaults=True):
    pass


class Grant(_Part, frozen=True):
    inherited: bool = False


class Permission(_Part, frozen=True):
    id: str  # the same for one account on every file, whichever of its addresses it was given to
    type: str = "user"  # or group, domain or anyone
    role: str = ""
    email_address: str = ""
    domain: str = ""
    deleted: bool = False  # the account that it was given to has been deleted
    view: str = ""  # "published" for a file that is published to the web
    permission_details: tuple[Grant, ...] = ()

    @property
    def is_direct(self) -> bool:
        """It was given on this file, and so can be taken away there."""
        return self.role != "owner" and not all(each.inherited for each in self.permission_details or [Grant()])

    @property
    def can_edit(self) -> bool:
        return self.role in ("writer", "fileOrganizer", "organizer", "owner")

    @property
    def is_inherited(self) -> bool:
        return any(each.inherited for each in self.permission_details)


class Capabilities(_Part, frozen=True):
    can_add_children: bool = False


class Owner(_Part, frozen=True):
    permission_id: str = ""


class File(_Part, frozen=True):
    id: str
    name: str = ""
    mime_type: str = ""
    version: str = ""
    modified_time: str = ""
    trashed: bool = False
    permission_ids: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    drive_id: str = ""  # of the shared drive that it is on, if any
    owners: tuple[Owner, ...] = ()
    capabilities: Capabilities = Capabilities()

    @property
    def mark(self) -> str:
        """Changes some minutes after its cells do."""
        return f"{self.version} {self.modified_time}"

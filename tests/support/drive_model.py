"""The stand-in's Drive: folders, who can open what, and a listing that lags.

The rules come from the discovery document and from public reports. Where those are silent, it takes the stricter view.
"""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.support.sheets_discovery import require

ACCOUNT = "bourse@stand-in.example"
OWNER = "owner@example.org"
FOLDER, SHEET = "application/vnd.google-apps.folder", "application/vnd.google-apps.spreadsheet"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_RANKS = ("publishedReader", "reader", "commenter", "writer", "fileOrganizer", "organizer", "owner")


class Refused(Exception):
    def __init__(self, status, reason, message, domain="global"):
        errors = [{"domain": domain, "reason": reason, "message": message}]
        self.status, self.body = status, {"error": {"code": status, "message": message, "errors": errors}}


@dataclass
class File:
    id: str
    name: str
    mime_type: str
    parent: "File | None" = None
    drive_id: str = ""
    trashed: bool = False
    writers_can_share: bool = True
    grants: dict = field(default_factory=dict)  # those given on the file itself, by permission id
    book: object = None  # its cells
    versions: list = field(default_factory=list)  # each with when it was made, the state, and the permission ids

    @property
    def url(self):
        return f"https://drive.google.com/drive/u/0/folders/{self.id}?usp=sharing"

    def permissions(self):
        found = {}
        for id, inherited in (self.parent.permissions() if self.parent else {}).items():
            role = "writer" if inherited["role"] == "owner" else inherited["role"]
            detail = {"inherited": True, "role": role, "permissionType": "member" if self.drive_id else "file"}
            found[id] = inherited | {"role": role, "permissionDetails": [detail]}
        for id, own in self.grants.items():
            details = [*found.get(id, {}).get("permissionDetails", ())]
            details.append({"inherited": False, "role": own["role"], "permissionType": "file"})
            role = max((each["role"] for each in details), key=_RANKS.index)
            found[id] = own | {"id": id, "role": role, "permissionDetails": details}
        return found

    def who(self):
        """The addresses that can open it, apart from the GM's and Bourse's."""
        return {each.get("emailAddress", each["type"]) for each in self.permissions().values()} - {OWNER, ACCOUNT}


class Drive:
    def __init__(self, server):
        self.server, self.files, self.enabled = server, {}, True
        self.lag, self.page = 0, 1000  # seconds, and the most that a page holds
        self.no_account, self.aliases = set(), {}  # addresses; and the one that Drive shows for each of these
        self.shares_left, self.mails = float("inf"), 0

    # What people do

    def folder(self, shared=True, shared_drive=False):
        folder = self._add(File(f"folder{len(self.files):027}", "Game", FOLDER, drive_id="0A" if shared_drive else ""))
        self.let_in(folder, OWNER, "organizer" if shared_drive else "owner")
        if shared:
            self.let_in(folder, ACCOUNT)
        return folder

    def sheet(self, folder, owner=OWNER, mime_type=SHEET, name="Untitled spreadsheet", **options):
        book = self.server.blank(**options)
        file = self._add(File(book.key, name, mime_type, folder, folder.drive_id, book=book))
        if not folder.drive_id:
            self.let_in(file, owner, "owner")
        return file

    def let_in(self, file, address, role="writer", type="user"):
        shown = self.aliases.get(address.lower(), address.lower())
        file.grants[self.id_of(address)] = {"type": type, "role": role, "emailAddress": shown}

    def open_link(self, file):
        file.grants["anyoneWithLink"] = {"type": "anyone", "role": "reader"}

    def publish(self, file):
        file.grants["anyone"] = {"type": "anyone", "role": "publishedReader", "view": "published"}

    def id_of(self, address):
        return str(
            int(hashlib.sha256(self.aliases.get(address.lower(), address.lower()).encode()).hexdigest()[:15], 16)
        )

    def bourses_role(self, file):
        return file.permissions().get(self.id_of(ACCOUNT), {}).get("role")

    def _add(self, file):
        self.files[file.id] = file
        return file

    # What Bourse can ask. Each takes the path's ids, the query and the body.

    def files_list(self, query, _):
        terms = query["q"].split(" and ")
        files = [each for each in self.files.values() if self.bourses_role(each)]
        if query.get("includeItemsFromAllDrives") != "true" or query.get("supportsAllDrives") != "true":
            files = [each for each in files if not each.drive_id]
        for term in terms:
            if parent := re.fullmatch(r"'([\w-]+)' in parents", term):
                folder = self._file(parent[1], query)
                files = [each for each in files if each.parent is folder]
            elif kind := re.fullmatch(r"mimeType ?= ?'([\w./-]+)'", term):
                files = [each for each in files if each.mime_type == kind[1]]
            else:
                require(re.fullmatch(r"trashed ?= ?false", term), f"Invalid Value: {term}")
                files = [each for each in files if not each.trashed]
        require(query.get("orderBy", "createdTime") == "createdTime", "the stand-in knows one order")
        return self._page("files", [self._resource(each) for each in files], query, 1000)

    def files_get(self, id, query, _):
        return self._resource(self._file(id, query))

    def files_update(self, id, query, body):
        require(body.keys() == {"name"}, "the stand-in only renames")
        file = self._editable(id, query)
        file.name = body["name"]
        return self._resource(file)

    def files_create(self, query, body):
        folder = self._editable(body["parents"][0], query)
        if not folder.drive_id:
            raise Refused(403, "storageQuotaExceeded", "The user's Drive storage quota has been exceeded.")
        return self._resource(self.sheet(folder, mime_type=body["mimeType"], name=body["name"]))

    def permissions_list(self, id, query, _):
        views = (None, query.get("includePermissionsForView"))
        found = [each for each in self._editable(id, query).permissions().values() if each.get("view") in views]
        return self._page("permissions", found, query, 100)

    def permissions_create(self, id, query, body):
        file, address = self._shareable(id, query), body.get("emailAddress")
        if body["type"] == "anyone":
            self.open_link(file)
            return file.permissions()["anyoneWithLink"]
        is_mailed = query.get("sendNotificationEmail") != "false"
        if self.shares_left < 1:
            raise Refused(403, "sharingRateLimitExceeded", "Rate limit exceeded for sharing.")
        if address.lower() in self.no_account:
            if is_mailed:
                raise Refused(403, "cannotInviteNonGoogleUser", "They have no Google account.")
            raise Refused(400, "invalidSharingRequest", "There is no Google account at this address, so notify them.")
        if file.grants.get(self.id_of(address), {}).get("role") == "owner":
            raise Refused(403, "cannotRemoveOwner", "The owner of a file cannot be removed.")
        self.shares_left, self.mails = self.shares_left - 1, self.mails + is_mailed
        self.let_in(file, address, body["role"], body["type"])
        return file.permissions()[self.id_of(address)]

    def permissions_delete(self, id, permission, query, _):
        file = self._shareable(id, query)
        if permission not in file.permissions():
            raise Refused(404, "notFound", f"Permission not found: {permission}.")
        if permission not in file.grants:
            raise Refused(403, "cannotDeletePermission", "An inherited permission cannot be deleted here.")
        if file.grants[permission]["role"] == "owner":
            raise Refused(403, "cannotRemoveOwner", "The owner of a file cannot be removed.")
        del file.grants[permission]
        return {}

    def _file(self, id, query):
        file = self.files.get(id)
        if not (file and self.bourses_role(file)) or (file.drive_id and query.get("supportsAllDrives") != "true"):
            raise Refused(404, "notFound", f"File not found: {id}.")
        return file

    def _editable(self, id, query):
        file = self._file(id, query)
        if self.bourses_role(file) in ("reader", "commenter"):
            raise Refused(403, "insufficientFilePermissions", "The user does not have sufficient permissions.")
        return file

    def _shareable(self, id, query):
        file = self._editable(id, query)
        if not (file.writers_can_share or file.drive_id):
            raise Refused(403, "insufficientFilePermissions", "The user does not have sufficient permissions.")
        return file

    def _page(self, name, items, query, most):
        start = int(query.get("pageToken", 0))
        end = start + min(int(query.get("pageSize", 100)), most, self.page)
        return {name: items[start:end]} | ({"nextPageToken": str(end)} if end < len(items) else {})

    def _resource(self, file):
        """A change is dated when Drive is next asked, and shows only `lag` seconds after that."""
        now, ids = self.server.clock.monotonic(), [id for id, each in file.permissions().items() if "view" not in each]
        state = [file.name, ids, [(tab.title, tab.values()) for tab in file.book.sheets] if file.book else None]
        if not file.versions or file.versions[-1][1] != state:
            file.versions.append((now, state, ids))
        shown = [each for each in file.versions if each[0] <= now - self.lag] or file.versions[:1]
        about = {"id": file.id, "name": file.name, "mimeType": file.mime_type, "trashed": file.trashed}
        about |= {"version": str(len(shown)), "permissionIds": shown[-1][2]}
        about["modifiedTime"] = f"{datetime.fromtimestamp(shown[-1][0], UTC):%Y-%m-%dT%H:%M:%S.000Z}"
        about["parents"] = [file.parent.id] if file.parent else []
        can_edit = self.bourses_role(file) not in ("reader", "commenter")
        about["capabilities"] = {"canAddChildren": can_edit and file.mime_type == FOLDER}
        owners = [{"permissionId": id} for id, each in file.grants.items() if each["role"] == "owner"]
        return about | ({"driveId": file.drive_id} if file.drive_id else {"owners": owners})

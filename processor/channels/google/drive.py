"""A Drive folder of Sheets: listing, making, naming and sharing them.

gspread's own calls are used for sharing and unsharing. Its listing includes the bin and has no versions, its list of
permissions leaves out publishing, and its `create` reads the new Sheet outside the quota.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gspread.exceptions import APIError
from gspread.http_client import HTTPClient
from gspread.urls import DRIVE_FILES_API_V3_URL as FILES
from gspread.utils import MimeType
from msgspec import Struct, json

from processor.channels.google.api import NotFound, connect, is_a_refusal, reasons_of, status_of
from processor.channels.google.files import File, Permission
from processor.forms.grid.book import BookError
from processor.problems import OUTAGE

T = TypeVar("T")

_NO_ACCOUNT = {"invalidSharingRequest", "cannotInviteNonGoogleUser"}
_A_FOLDER = "application/vnd.google-apps.folder"
_OF_THE_FOLDER = "id,mimeType,trashed,driveId,owners(permissionId),capabilities(canAddChildren)"
_OF_A_SHEET = "id,name,version,modifiedTime,trashed,parents,permissionIds"
_OF_A_PERMISSION = "id,type,role,emailAddress,domain,deleted,view,permissionDetails(inherited)"


class _Page(Struct, rename="camel"):
    next_page_token: str = ""
    files: list[File] = []
    permissions: list[Permission] = []


class Drive:
    def __init__(self, folder: str, key_file: str) -> None:
        self._key, self._api = folder, connect(key_file, with_drive=True)
        self._folder: File | None = None
        self.account = self._api.account

    def folder(self) -> File:
        """Drive is asked once."""
        found = self._folder = self._folder or self.file(self._key, _OF_THE_FOLDER)
        if found and (found.mime_type != _A_FOLDER or found.trashed):
            raise BookError("it is in the bin, or is not a folder. Open the folder, and copy its address again.")
        if not (found and found.capabilities.can_add_children):
            raise BookError(
                f"Bourse cannot edit that folder. Click its name, then Share, and add {self.account} as an Editor. "
                "If it is shared already, its address may be wrong."
            )
        return found

    def sheets(self) -> dict[str, File]:
        """By key, the oldest first."""
        query = f"'{self._key}' in parents and mimeType='{MimeType.google_sheets}' and trashed=false"
        options = {"q": query, "orderBy": "createdTime", "includeItemsFromAllDrives": "true", "pageSize": 1000}
        with suppress(NotFound):
            return {file.id: file for page in self._pages("", f"files({_OF_A_SHEET})", options) for file in page.files}
        return {}

    def file(self, key: str, fields: str = _OF_A_SHEET) -> File | None:
        """None if it is deleted, or not shared with Bourse."""
        with suppress(NotFound):
            return self._request("get", f"/{key}", File, {"fields": fields})
        return None

    def has(self, file: File) -> bool:
        return self._key in file.parents and not file.trashed

    def make(self, name: str) -> File:
        """Only on a shared drive. Elsewhere a service account has no room for files of its own."""
        sheet = {"name": name, "mimeType": MimeType.google_sheets, "parents": [self._key]}
        return self._request("post", "", File, {"fields": _OF_A_SHEET}, sheet)

    def rename(self, key: str, name: str) -> None:
        self._request("patch", f"/{key}", File, {"fields": "id"}, {"name": name})

    def permissions(self, key: str) -> list[Permission]:
        options = {"includePermissionsForView": "published", "pageSize": 100}
        pages = self._pages(f"/{key}/permissions", f"permissions({_OF_A_PERMISSION})", options)
        return [each for page in pages for each in page.permissions]

    def is_the_gms(self, permission: Permission) -> bool:
        """Whoever owns the folder or manages its shared drive is taken for the GM. Bourse's own counts too."""
        owns_the_folder = any(permission.id == owner.permission_id for owner in self.folder().owners)
        is_the_gm = permission.type == "user" and (owns_the_folder or permission.role == "organizer")
        return is_the_gm or permission.email_address == self.account

    def share(self, key: str, address: str) -> str:
        """Returns the permission's id, or a blank if the address has no Google account.

        Google sends no mail, since that is limited to a few dozen a day.
        """

        def request(client: HTTPClient) -> str:
            try:
                answer = client.insert_permission(key, address, "user", "writer", notify=False)
            except APIError as error:
                if reasons_of(error) & _NO_ACCOUNT:
                    return ""
                raise
            return json.decode(answer.content, type=Permission).id

        return self._ask(request)

    def unshare(self, key: str, permission: str) -> None:
        with suppress(NotFound):
            self._ask(lambda client: client.remove_permission(key, permission))

    def _pages(self, path: str, fields: str, options: dict[str, Any]) -> list[_Page]:
        """Even a short page may have another after it."""
        options = options | {"fields": f"nextPageToken,{fields}"}
        pages = [self._request("get", path, _Page, options)]
        while token := pages[-1].next_page_token:
            pages.append(self._request("get", path, _Page, options | {"pageToken": token}))
        return pages

    def _request(self, verb: str, path: str, shape: type[T], options: dict[str, Any], body: Any = None) -> T:
        def request(client: HTTPClient) -> T:
            answer = client.request(verb, FILES + path, options | {"supportsAllDrives": "true"}, json=body)
            return json.decode(answer.content, type=shape)

        return self._ask(request)

    def _ask(self, request: Callable[[HTTPClient], T]) -> T:
        def explained(client: HTTPClient) -> T:
            try:
                return request(client)
            except APIError as error:
                if is_a_refusal(error):
                    raise self._explain(error) from error
                raise

        return self._api.ask_drive(explained)

    def _explain(self, error: APIError) -> BookError:
        reasons = reasons_of(error)
        if "accessNotConfigured" in reasons:
            return BookError(self._api.not_enabled("Drive"))
        if "sharingRateLimitExceeded" in reasons:
            return BookError("Google allows no more sharing just now. Bourse will try again.", kind=OUTAGE)
        if "insufficientFilePermissions" in reasons:
            return BookError(
                "Bourse may not see or change who can open it. Click Share, then the cog, "
                f"and let Editors change permissions. Check too that {self.account} is an Editor."
            )
        if status_of(error) == 404:
            return NotFound("it is deleted, or no longer in the folder.")
        return BookError(f"Google refused the request: {error.error.get('message')}")

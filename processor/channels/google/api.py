"""Calling Google: signing in, the quotas, retries, and what each failure means."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from typing import Any, TypeVar

from google.auth.exceptions import RefreshError, TransportError
from google.auth.transport.requests import AuthorizedSession, Request
from google.oauth2.service_account import Credentials
from gspread.exceptions import APIError
from gspread.http_client import HTTPClient
from gspread.urls import SPREADSHEET_BATCH_UPDATE_URL, SPREADSHEET_URL
from msgspec import DecodeError, json
from requests import RequestException
from requests.adapters import HTTPAdapter
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from processor.forms.grid.book import BookError, Unsettled
from processor.problems import MISTAKE, OUTAGE
from processor.workers import THREADS

T = TypeVar("T")

SHEETS, DRIVE = "https://www.googleapis.com/auth/spreadsheets", "https://www.googleapis.com/auth/drive"
TIMEOUT = 60.0
QUOTA = 60  # reads a minute, and as many writes
MINUTE = 61.0
PATIENCE = 1.0  # the first wait before a retry; each is twice the last
_NO_KEY = "there is no key for Google yet. Run: bourse setup"
_NEW_KEY = (
    "In the Google Cloud console, open IAM & Admin > Service Accounts > your account > Keys, "
    "click Add key > Create new key > JSON, and then run: bourse setup"
)


class NotFound(BookError):
    pass


class _Quota:
    """QUOTA turns, each free again a minute after its answer: Google counts a request at some moment before that."""

    def __init__(self) -> None:
        self._free_at: SimpleQueue[float] = SimpleQueue()
        for _ in range(QUOTA):
            self._free_at.put(time.monotonic())

    @contextmanager
    def turn(self) -> Iterator[None]:
        free_at = self._free_at.get()
        try:
            time.sleep(max(0.0, free_at - time.monotonic()))
            yield
        finally:
            self._free_at.put(time.monotonic() + MINUTE)


def status_of(error: BaseException) -> int:
    return error.response.status_code if isinstance(error, APIError) else 0


def reasons_of(error: BaseException) -> set[str]:
    """Drive gives several kinds of refusal the same status."""
    return {each.get("reason") for each in error.error.get("errors", ())} if isinstance(error, APIError) else set()


def _is_over_quota(error: BaseException) -> bool:
    return status_of(error) == 429 or bool(reasons_of(error) & {"rateLimitExceeded", "userRateLimitExceeded"})


def is_a_refusal(error: APIError) -> bool:
    """Of this one request. Waiting or signing in again would not help."""
    return status_of(error) in (400, 403, 404) and not _is_over_quota(error)


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, RefreshError):
        return bool(error.retryable)  # the sign-in service is down, and the key may be good
    return isinstance(error, RequestException | TransportError | DecodeError) or status_of(error) >= 500


def _protected(error: BaseException) -> bool:
    return status_of(error) == 400 and "protected cell" in str(error)


def make_session(credentials: Credentials) -> AuthorizedSession:
    session = AuthorizedSession(credentials)
    session.mount("https://", HTTPAdapter(pool_maxsize=THREADS))
    session.headers["User-Agent"] = "bourse (gzip)"  # Google compresses only for agents that say this
    return session


class Api:
    def __init__(self, key_file: str, with_drive: bool = False) -> None:
        scopes = [SHEETS, DRIVE] if with_drive else [SHEETS]
        try:
            self._credentials = Credentials.from_service_account_file(str(Path(key_file).expanduser()), scopes=scopes)
        except (OSError, RuntimeError) as error:  # the second is for a ~name that is nobody's home
            raise BookError(f"Google's key file {key_file} cannot be opened. Run: bourse setup") from error
        except (ValueError, AttributeError, TypeError) as error:
            raise BookError(f"{key_file} is not a service account's key. {_NEW_KEY}") from error
        self.account: str = self._credentials.service_account_email
        self.project: str = self._credentials.project_id or ""
        self._client = HTTPClient(self._credentials, make_session(self._credentials))
        self._client.set_timeout(TIMEOUT)
        self._reads, self._writes, self._signing_in = _Quota(), _Quota(), Lock()

    def get(self, key: str, fields: str, shape: type[T]) -> T:
        params: dict[str, Any] = {"includeGridData": "true", "fields": fields, "prettyPrint": "false"}

        def fetch() -> T:
            return json.decode(self._client.request("get", SPREADSHEET_URL % key, params).content, type=shape)

        return self._call(fetch, self._reads.turn)

    def update(self, key: str, requests: list[dict[str, Any]], fields: str, shape: type[T]) -> T:
        """Returns `fields` of the answer, which has the whole Sheet as it then is."""
        body = {"requests": requests, "includeSpreadsheetInResponse": True, "responseIncludeGridData": True}
        params: dict[str, Any] = {"fields": fields, "prettyPrint": "false"}

        def send() -> T:
            answer = self._client.request("post", SPREADSHEET_BATCH_UPDATE_URL % key, params, json=body)
            return json.decode(answer.content, type=shape)

        return self._call(send, self._writes.turn, writing=True)

    def try_key(self) -> None:
        self._call(lambda: None, nullcontext)

    def try_sheets(self) -> None:
        """If the API is on, Google says that it has no such Sheet."""
        with suppress(NotFound):
            self.get("0" * 44, "spreadsheetId", dict)

    def ask_drive(self, request: Callable[[HTTPClient], T]) -> T:
        """Drive's quota is far beyond what Bourse needs, and a repeat does no worse than make a spare Sheet."""
        return self._call(lambda: request(self._client), nullcontext)

    def _call(
        self, request: Callable[[], T], turn: Callable[[], AbstractContextManager[None]], writing: bool = False
    ) -> T:
        """A failed write may still have been made, so it is sent again only after a 429, which refuses it whole."""
        worth_repeating = retry_if_exception(
            lambda error: _is_over_quota(error) or (not writing and _is_temporary(error))
        )
        pause = wait_exponential(PATIENCE, max=32 * PATIENCE)

        def attempt() -> T:
            with turn():
                self._sign_in()
                return request()

        try:
            return Retrying(sleep=time.sleep, retry=worth_repeating, wait=pause, stop=_give_up, reraise=True)(attempt)
        except (APIError, RequestException, RefreshError, TransportError, DecodeError) as error:
            kind = OUTAGE if _is_temporary(error) or _is_over_quota(error) else MISTAKE
            if status_of(error) == 404:
                raise NotFound(self._explain(error, writing)) from error
            # A 400 is what a write gets if a tab that it names has gone since the read.
            if writing and (_is_temporary(error) or status_of(error) == 400) and not _protected(error):
                time.sleep(PATIENCE)
                raise Unsettled(self._explain(error, writing), kind=kind) from error
            raise BookError(self._explain(error, writing), kind=kind) from error

    def _sign_in(self) -> None:
        with self._signing_in:  # once, not once for each thread
            if not self._credentials.valid:
                self._credentials.refresh(lambda *args, **options: Request()(*args, **options | {"timeout": TIMEOUT}))

    def not_enabled(self, api: str) -> str:
        page = f"https://console.cloud.google.com/apis/library/{api.lower()}.googleapis.com?project={self.project}"
        return f"the Google {api} API is not enabled. Open {page} and click Enable. It takes a minute."

    def _explain(self, error: Exception, writing: bool) -> str:
        status, said = status_of(error), str(error.error) if isinstance(error, APIError) else ""
        if (isinstance(error, RefreshError) and not _is_temporary(error)) or status == 401:
            return f"Google does not accept the key. Check this computer's clock, or make a new key. {_NEW_KEY}"
        if status == 403 and "SERVICE_DISABLED" in said:
            return self.not_enabled("Sheets")
        if _is_over_quota(error):
            return "Google's quota of requests is used up. Try again in a few minutes."
        if status == 403 and writing:
            return f"Bourse may read the Sheet, but not edit it. Click Share, and make {self.account} an Editor."
        if _protected(error):
            return (
                "part of the Sheet is protected against Bourse. Click Data > Protect sheets and ranges, "
                f"and remove the protection or let {self.account} edit."
            )
        if status == 403:
            return f"the Sheet is not shared with Bourse. Open it, click Share, and add {self.account} as an Editor."
        if status == 404:
            return "Google has no Sheet at this address. It was deleted, or else the address was copied wrongly."
        if "FAILED_PRECONDITION" in said:
            return (
                "this is an xlsx file in Drive, not a Google Sheet. Open it, click File > Save as Google Sheets, "
                "share the new Sheet, and use its address."
            )
        if isinstance(error, APIError) and not _is_temporary(error):
            return f"Google refused the request: {error.error.get('message')}"
        return "Google did not answer. Check the connection, and try again."


def _give_up(state: Any) -> bool:
    """A 429 is waited out for over a minute, by when the quota has refilled. Other faults get four tries."""
    return bool(stop_after_attempt(8 if _is_over_quota(state.outcome.exception()) else 4)(state))


_connecting = Lock()
_api = cache(Api)


def connect(key_file: str, with_drive: bool = False) -> Api:
    """One connection for all threads, since the quotas are the account's."""
    if not (key_file := os.environ.get("BOURSE_GOOGLE_KEY") or key_file):
        raise BookError(_NO_KEY)
    with _connecting:
        return _api(key_file, with_drive)

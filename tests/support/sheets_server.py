"""A stand-in for Google Sheets, Drive and signing in, on loopback, for the real gspread and google-auth to call."""

import json
import pickle
import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import msgspec
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from processor.channels.google import api as google_api
from tests.support.drive_model import ACCOUNT, Drive, Refused
from tests.support.sheets_discovery import DRIVE, METHODS, Invalid, check_parameters, check_value, parse_mask, select
from tests.support.sheets_model import Spreadsheet
from tests.support.sheets_redirect import redirected

QUOTA = 60
_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}
_STATUSES |= {429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE"}


class Clock:
    """Time that passes only while someone sleeps, and then at once. It takes the place of the time module."""

    def __init__(self):
        self.now, self._lock = 0.0, threading.Lock()

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        until = self.now + seconds
        with self._lock:
            self.now = max(self.now, until)


@dataclass
class Call:
    kind: str  # read, write, token, or a method of Drive's such as files.list
    key: str
    status: int
    message: str = ""


@dataclass
class Fault:
    kind: str
    effect: object
    key: str | None
    times: float
    then: object


@cache
def _key_pair(name):
    key, pem = rsa.generate_private_key(65537, 1024), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private.decode(), key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)


_load_private_key = cache(serialization.load_pem_private_key)  # which checks its primes, and so is slow


def _error(code, message, **more):
    return code, {"error": {"code": code, "message": message, "status": _STATUSES[code], **more}}


class SheetsServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, key_file):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.clock, self.latency, self.enabled = Clock(), 0.0, True
        self.books, self.calls, self.faults, self.scopes, self.tokens = {}, [], [], [], {}
        self.drive, self.key_file = Drive(self), self.write_key(key_file)
        self.refill_quotas()
        self.closing, self._lock, self._late = threading.Event(), threading.RLock(), []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def install(self, monkeypatch):
        monkeypatch.setattr(google_api, "make_session", redirected(self.url, self))
        monkeypatch.setattr(google_api, "time", self.clock)
        monkeypatch.setattr(google_api, "_api", cache(google_api.Api))
        monkeypatch.setattr(serialization, "load_pem_private_key", _load_private_key)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("BOURSE_GOOGLE_KEY", raising=False)  # a real key would sign in at Google

    def write_key(self, path, revoked=False):
        key = {"type": "service_account", "client_email": ACCOUNT, "token_uri": f"{self.url}/token"}
        key["project_id"] = "my-game-123"
        path.write_text(json.dumps(key | {"private_key": _key_pair(revoked)[0]}))
        return path

    def blank(self, **options):
        """A new Sheet, shared with the service account unless `role` says otherwise."""
        book = Spreadsheet(f"sheet{len(self.books):039}", **options)
        self.books[book.key] = book
        return book

    def save(self):
        """The Sheets, Drive and the calls so far, for this server or another to `restore`."""
        drive = {name: value for name, value in vars(self.drive).items() if name != "server"}
        return pickle.dumps((self.books, drive, self.calls))

    def restore(self, saved):
        """The quotas begin afresh, at both ends."""
        self.books, drive, self.calls = pickle.loads(saved)
        vars(self.drive).update(drive)
        self.refill_quotas()
        google_api._api.cache_clear()

    def refill_quotas(self):
        self.used = {"read": [], "write": []}

    def inject(self, kind, effect, book=None, times=1, then=None):
        """Upset the next requests of a kind. The effect is one of:

        a status  answered, and nothing is done; 200 and 502 come as HTML
        Refused   the same, with one of Drive's reasons
        "drop"    nothing is done, and the connection is closed
        "unsure"  it is done, and 503 is answered
        "hang"    it is done, and never answered
        "late"    503 is answered, and it is done just before the next write
        callable  called first, as if someone acted at that moment; another effect may `then` follow
        """
        self.faults.append(Fault(kind, effect, book and book.key, times, then))

    def count(self, kind=None, book=None, status=None):
        wanted = {"kind": kind, "key": book and book.key, "status": status}
        calls = [call for call in self.calls if call.kind != "token" or kind == "token"]
        return sum(all(value in (None, getattr(call, name)) for name, value in wanted.items()) for call in calls)

    def answer(self, verb, target, authorization, body):
        """A status and a body, or "drop" or "hang" and None."""
        url = urlsplit(target)
        route = re.fullmatch(r"/v4/spreadsheets/([\w-]+)(:batchUpdate)?", url.path)
        drive_method, ids = _drive_route(verb, url.path)
        if url.path == "/token":
            kind, key = "token", ""
        elif drive_method:
            kind, key = drive_method["id"].removeprefix("drive."), "".join(ids[:1])
        elif route and verb == METHODS["batchUpdate" if route[2] else "get"]["httpMethod"]:
            kind, key = "write" if route[2] else "read", route[1]
        else:
            return 404, "<html>Not found</html>"

        def work():
            if kind == "token":
                return self._sign_in(parse_qs(body.decode()))
            if drive_method:
                return self._serve_drive(drive_method, ids, authorization, parse_qs(url.query), body)
            return self._refusal(kind, key, authorization) or self._serve(kind, key, parse_qs(url.query), body)

        with self._lock:
            while kind == "write" and self._late:
                self._late.pop()()
            status, reply = self._upset(self._take_fault(kind, key), work)
            failure = str(reply) if status not in (200, 204) else ""
            self.calls.append(Call(kind, key, status, failure))
            return status, reply

    def _take_fault(self, kind, key):
        for fault in self.faults:
            if fault.kind == kind and fault.key in (None, key):
                fault.times -= 1
                self.faults = [each for each in self.faults if each.times > 0]
                if not callable(fault.effect):
                    return fault.effect
                fault.effect()
                return fault.then
        return None

    def _upset(self, effect, work):
        if isinstance(effect, Refused):
            return effect.status, effect.body
        if isinstance(effect, int):
            return (effect, "<html>Not JSON</html>") if effect in (200, 502) else _error(effect, "Injected.")
        if effect is None:
            return work()
        if effect == "late":
            self._late.append(work)
        elif effect != "drop":
            work()
        return (effect, None) if effect in ("drop", "hang") else _error(503, "The service is currently unavailable.")

    def _sign_in(self, form):
        try:
            claims = jwt.decode(form["assertion"][0], certs=_key_pair(False)[1], clock_skew_in_seconds=60)
        except ValueError:
            return 400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}
        self.scopes.append(claims["scope"])
        token = secrets.token_hex(8)
        self.tokens[f"Bearer {token}"] = set(claims["scope"].split())
        return 200, {"access_token": token, "expires_in": 3599, "token_type": "Bearer"}

    def _refusal(self, kind, key, authorization):
        if self.tokens.get(authorization, set()).isdisjoint(METHODS["batchUpdate"]["scopes"]):
            return _error(401, "Request had invalid authentication credentials.")
        if not self.enabled:
            return _error(403, "Google Sheets API is disabled.", details=[{"reason": "SERVICE_DISABLED"}])
        now = self.clock.monotonic()
        self.used[kind] = [then for then in self.used[kind] if then > now - 60]
        if len(self.used[kind]) >= QUOTA:
            return _error(429, f"Quota exceeded for {kind} requests per minute per user.")
        self.used[kind].append(now)
        if not (book := self.books.get(key)):
            return _error(404, "Requested entity was not found.")
        role = self.drive.bourses_role(self.drive.files[key]) if key in self.drive.files else book.role
        if role not in (("writer",) if kind == "write" else ("writer", "reader")):
            return _error(403, "The caller does not have permission")
        if book.office_file:
            return _error(400, "This operation is not supported for this document", status="FAILED_PRECONDITION")
        return None

    def _serve(self, kind, key, query, body):
        method = "get" if kind == "read" else "batchUpdate"
        try:
            check_parameters(METHODS[method], query)
            mask = parse_mask(query["fields"][0], METHODS[method]["response"]["$ref"]) if "fields" in query else {}
            if kind == "read":
                return 200, select(self.books[key].resource(mask), mask)
            check_value(batch := json.loads(body), METHODS[method]["request"])
            self.books[key].apply(batch.get("requests"))
            answer = {"spreadsheetId": key, "replies": [{} for _ in batch["requests"]]}
            if batch.get("includeSpreadsheetInResponse") and batch.get("responseIncludeGridData"):
                answer["updatedSpreadsheet"] = self.books[key].resource(mask.get("updatedSpreadsheet", {}))
            return 200, select(answer, mask)
        except Invalid as error:
            return _error(400, str(error))

    def _serve_drive(self, method, ids, authorization, query, body):
        if authorization not in self.tokens:
            return _error(401, "Request had invalid authentication credentials.")
        # gspread sends True for true, and the old field withLink. It is in wide use, so Google must allow both.
        query = {name: [each.lower() if each in ("True", "False") else each for each in query[name]] for name in query}
        sent = {name: value for name, value in json.loads(body or "{}").items() if name != "withLink"}
        try:
            if self.tokens[authorization].isdisjoint(method["scopes"]):
                raise Refused(403, "insufficientPermissions", "Request had insufficient authentication scopes.")
            if not self.drive.enabled:
                raise Refused(403, "accessNotConfigured", "Google Drive API is disabled.", "usageLimits")
            check_parameters(method, query)
            if "request" in method:
                check_value(sent, method["request"])
            serve = getattr(self.drive, method["id"].removeprefix("drive.").replace(".", "_"))
            answer = serve(*ids, {name: values[0] for name, values in query.items()}, sent)
        except Invalid as error:
            return 400, Refused(400, "invalid", str(error)).body
        except Refused as refusal:
            return refusal.status, refusal.body
        if "response" not in method:
            return 204, ""
        check_value(answer, method["response"], "the stand-in's answer")
        try:
            return 200, select(answer, parse_mask(query.get("fields", ["id"])[0], method["response"]["$ref"]))
        except Invalid as error:
            return 400, Refused(400, "invalidParameter", str(error)).body


def _drive_route(verb, path):
    """The method that the discovery document has there, and the ids in the path."""
    for resource in ("files", "permissions"):
        for method in DRIVE["resources"][resource]["methods"].values():
            pattern = f"/{DRIVE['servicePath']}" + re.sub(r"\{\w+\}", "([^/]+)", method["path"])
            if verb == method["httpMethod"] and (found := re.fullmatch(pattern, path)):
                return method, found.groups()
    return None, ()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(self.server.latency / 2)
        status, reply = self.server.answer(self.command, self.path, self.headers.get("Authorization"), body)
        time.sleep(self.server.latency / 2)
        if reply is None:
            self.close_connection = True
            self.server.closing.wait(60 if status == "hang" else 0)
            return
        html = isinstance(reply, str)
        data = reply.encode() if html else msgspec.json.encode(reply)
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", f"{'text/html' if html else 'application/json'}; charset=UTF-8")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass

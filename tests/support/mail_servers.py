"""Real SMTP (aiosmtpd) and IMAP (pymap) servers on loopback, with TLS and login, in a thread of this process."""

import asyncio
import email.policy
import ssl
import threading
from argparse import ArgumentParser
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import make_msgid
from functools import cache

import trustme
from aiosmtpd.smtp import SMTP, AuthResult
from imapclient import IMAPClient
from proxyprotocol.reader import ProxyProtocolReader
from pymap.backend.dict import DictBackend
from pymap.imap import IMAPServer, IMAPService
from pysasl import SASLAuth
from pysasl.hashing import BuiltinHash

from tests.support.replies import address, parsed

HOST, ACCOUNT, PASSWORD = "127.0.0.1", "gm@example.org", 'tulip "anvil" 4\\71'
HANG_UP = "hang up"


@cache
def authority():
    return trustme.CA()


@cache
def _certified(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer = trustme.CA() if certificate == "untrusted" else authority()
    issuer.issue_cert("elsewhere.invalid" if certificate == "wrong name" else HOST).configure_cert(context)
    context.num_tickets = 0  # no client here resumes a session
    return context


_mechanisms = cache(SASLAuth.defaults)


def hurry_pymap(monkeypatch):
    """It searches every installed package at each login, and checks a Protocol for each word that it writes."""
    monkeypatch.setattr(SASLAuth, "defaults", _mechanisms)
    monkeypatch.setattr("pymap.bytes.SupportsIndex", int)
    monkeypatch.setattr("pymap.bytes.has_bytes", lambda value: hasattr(value, "__bytes__"))


class Smtp:
    """Keeps what it is sent. Its attributes make it misbehave."""

    def __init__(self, password):
        self.password, self.port = password, 0
        self.taken = []  # each mail's recipients and bytes
        self.logins = []
        self.refusals = {}  # by (MAIL, RCPT or DATA, address): the reply, or HANG_UP. The address "*" is any
        self.room = None  # the refusals only start once it holds this many mails
        self.per_connection = None
        self.login_reply = None
        self._parsed = {}  # a long game asks for the same mails again and again

    @property
    def addresses(self):
        return sorted(each for recipients, _ in self.taken for each in recipients)

    def to(self, name):
        raws = [raw for recipients, raw in self.taken if address(name) in recipients]
        for raw in raws:
            if raw not in self._parsed:
                self._parsed[raw] = parsed(raw)
        return [self._parsed[raw] for raw in raws]

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given)
        right = (given.login, given.password) == (ACCOUNT.encode(), self.password.encode())
        return AuthResult(success=right and not self.login_reply, handled=False, message=self.login_reply)

    def _refusal(self, server, stage, address):
        reply = self.refusals.get((stage, address)) or self.refusals.get((stage, "*"))
        if len(self.taken) < (self.room or 0):
            return None
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 5.7.0 Log in first"
        session.mails = getattr(session, "mails", 0) + 1
        if self.per_connection and session.mails > self.per_connection:
            return "421 4.7.0 Enough for one connection"
        if reply := self._refusal(server, "MAIL", address):
            return reply
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if reply := self._refusal(server, "RCPT", address):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if reply := self._refusal(server, "DATA", envelope.rcpt_tos[0]):
            return reply
        self.taken.append((envelope.rcpt_tos, envelope.original_content))
        return "250 OK"


class Imap:
    """The GM's mailbox, as their own mail program sees it."""

    def __init__(self, password):
        self.password, self.port, self.own_port = password, 0, 0

    @contextmanager
    def client(self):
        with IMAPClient(HOST, self.own_port, ssl=False, timeout=30) as client:
            client.plain_login(ACCOUNT, self.password)
            yield client

    def receive(self, message, at=None, folder="INBOX"):
        with self.client() as client:
            raw = message if isinstance(message, bytes) else message.as_bytes(policy=email.policy.SMTP)
            client.append(folder, raw, msg_time=at)

    def everything(self):
        """Each mail's flags and bytes."""
        with self.client() as client:
            client.select_folder("INBOX", readonly=True)
            held = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"])
            return [(set(each[b"FLAGS"]), each[b"BODY[]"]) for each in held.values()]


class MailServers:
    """Both servers, for one account. `certificate` is "good", "untrusted" or "wrong name"."""

    def __init__(self, security="starttls", certificate="good", password=PASSWORD, largest=2**25):
        self.security, self._tls, self._largest = security, _certified(certificate), largest
        self.smtp, self.imap = Smtp(password), Imap(password)
        self._listeners, self._down = [], False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._call(self._start())
        return self

    def __exit__(self, *_):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def settings(self):
        """For [mail] in campaign.toml."""
        smtp = {"smtp_host": HOST, "smtp_port": self.smtp.port, "security": self.security}
        imap = {"imap_host": HOST, "imap_port": self.imap.port, "imap_security": self.security}
        return {"sender": f"The GM <{ACCOUNT}>", **smtp, **imap}

    @contextmanager
    def outage(self):
        """Connections are dropped at once. The ports stay ours, so that no other program can be reached on them."""
        self._down = True
        try:
            yield
        finally:
            self._down = False

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    async def _listen(self, protocol, tls=None):
        listener = await self._loop.create_server(lambda: _Dead() if self._down else protocol(), HOST, 0, ssl=tls)
        self._listeners.append(listener)
        return listener.sockets[0].getsockname()[1]

    async def _start(self):
        implicit, starttls = self._tls if self.security == "tls" else None, self.security == "starttls"
        options = {"hostname": "localhost", "authenticator": self.smtp.authenticate, "data_size_limit": self._largest}
        # aiosmtpd only knows of the TLS that it started itself.
        options |= {"tls_context": self._tls if starttls else None, "auth_require_tls": starttls}
        self.smtp.port = await self._listen(lambda: SMTP(self.smtp, require_starttls=starttls, **options), implicit)

        parser = ArgumentParser()
        parser.set_defaults(debug=False, passlib_cfg=None)
        IMAPService.add_arguments(parser)
        DictBackend.add_subparser("dict", parser.add_subparsers())
        arguments = ["--host", HOST, *([] if starttls else ["--no-tls"]), "dict", "--demo-user", ACCOUNT]
        given = parser.parse_args([*arguments, "--demo-password", self.imap.password])
        backend, config = await DictBackend.init(given, ssl_context=self._tls, hash_context=BuiltinHash(rounds=1))
        serve = ProxyProtocolReader(config.proxy_protocol).get_callback(IMAPServer(backend.login, config))

        def imap():
            return asyncio.StreamReaderProtocol(asyncio.StreamReader(), serve)

        self.imap.port, self.imap.own_port = await self._listen(imap, implicit), await self._listen(imap)

    async def _stop(self):
        for listener in self._listeners:
            listener.close()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=0.2)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class _Dead(asyncio.Protocol):
    def connection_made(self, transport):
        transport.abort()


def reply(sender, files, subject="My orders", kind="application/octet-stream"):
    """A player's mail. `files` maps names to contents."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, ACCOUNT, subject
    message["Message-ID"] = make_msgid(domain="example.org")
    message.set_content("Here you are.")
    for name, content in files.items():
        message.add_attachment(content, *kind.split("/"), filename=name)
    return message

"""A stand-in for one Discord webhook, on loopback. It enforces the limits that Discord documents."""

import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cr3t-T0ken_of-the-webhook"
PATH = f"/api/webhooks/90210/{TOKEN}"


class DiscordServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}{PATH}"
        self.posts, self.requests = [], 0
        self.is_forum = self.is_deleted = False
        self.refusals = {}  # by the number of the request: its status and its answer, or None to hang up

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def text(self):
        return "\n".join(post["content"] for post in self.posts)

    def take(self, message, files, query):
        content, thread = message.get("content", ""), query.get("thread_id", [""])[0]
        too_much = len(content.encode("utf-16-le")) > 4000 or len(message.get("thread_name", "")) > 100
        if too_much or len(message.get("embeds", ())) > 10 or not (content.strip() or files):
            return 400, {"code": 50035, "message": "Invalid Form Body"}
        if any(len(file) > 10 * 2**20 for file in files):
            return 413, {"code": 40005, "message": "Request entity too large"}
        if self.is_forum == (not thread and "thread_name" not in message):
            return 400, {"code": 220001 if self.is_forum else 220003, "message": "A matter of threads"}
        thread = str(700 + len(self.posts)) if "thread_name" in message else thread
        pings = message.get("allowed_mentions") != {"parse": []}
        self.posts.append({"content": content, "files": files, "thread": thread, "may_ping": pings})
        return (200, {"id": "1", "channel_id": thread or "5"}) if query.get("wait") == ["true"] else (204, None)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(lambda: (200, {"name": "Bourse"}))

    def do_POST(self):
        body, kind = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Content-Type"]
        files = []
        if kind.startswith("multipart/"):
            form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
            parts = {part.get_param("name", header="Content-Disposition"): part for part in form.iter_parts()}
            body = parts.pop("payload_json").get_payload(decode=True)
            files = [part.get_payload(decode=True) for part in parts.values()]
        self._answer(lambda: self.server.take(json.loads(body), files, parse_qs(urlsplit(self.path).query)))

    def _answer(self, act):
        self.server.requests += 1
        if self.server.is_deleted or urlsplit(self.path).path != PATH:
            answer = 404, {"code": 10015, "message": "Unknown Webhook"}
        elif self.server.requests in self.server.refusals:
            answer = self.server.refusals[self.server.requests]
        else:
            answer = act()
        if answer:
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode() if answer[1] else b"")

    def log_message(self, *_):
        pass

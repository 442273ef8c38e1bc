"""The webhook. Its address is a password, so no error or log is ever given it."""

import json
import re
from typing import Any

from processor import passwords
from processor.channels.settings import Discord

VARIABLE = "BOURSE_DISCORD_WEBHOOK"
_ADDRESS = re.compile(
    r"(https://(\w+\.)?discord(app)?\.com/api(/v\d+)?/webhooks/\d+/[\w-]+|http://(127\.0\.0\.1|localhost):\d+/[\w./-]+)"
    r"/?(\?thread_id=\d+)?",
    re.ASCII,
)
_TIMEOUT = 30
_LONGEST_PAUSE = 15  # seconds; if Discord asks for more, the rest waits for a later command
_TRIES = 5
_NO_PREVIEWS = 1 << 2
_NEEDS_A_THREAD = 220001


class DiscordError(Exception):
    """The post may be tried again, after `pause` seconds."""

    def __init__(self, text: str, pause: float = 0) -> None:
        super().__init__(text)
        self.pause = pause


class Gone(DiscordError):
    """The webhook was deleted, and must not be tried again."""


class Rejected(DiscordError):
    """Discord will never take this post."""


def is_wanted(discord: Discord) -> bool:
    return discord.post and bool(discord.keyring_name or passwords.find(VARIABLE, ""))


def kept_address(discord: Discord) -> str:
    return passwords.find(VARIABLE, discord.keyring_name).strip()


class Webhook:
    def __init__(self, address: str) -> None:
        if not address:
            raise DiscordError(f"this computer does not have the webhook. Run bourse setup, or set {VARIABLE}.")
        if not _ADDRESS.fullmatch(address):
            raise DiscordError("that is not a webhook's address, which starts with https://discord.com/api/webhooks/.")
        self._address = address

    def look_up(self) -> None:
        """Find out whether it works, without posting anything."""
        self._check(*self._request("GET"))

    def post(self, text: str, picture: tuple[str, bytes] | None, title: str, thread: str) -> str:
        """A forum takes posts only in a thread: the one given, or else a new one with this title. Returns that."""
        message = {"content": text, "allowed_mentions": {"parse": []}, "flags": _NO_PREVIEWS}
        status, answer = self._send(message, picture, thread)
        if answer.get("code") == _NEEDS_A_THREAD:
            status, answer = self._send(message | {"thread_name": title[:50]}, picture, "")
            thread = str(answer.get("channel_id", ""))
        self._check(status, answer)
        return thread

    def _send(self, message: Any, picture: tuple[str, bytes] | None, thread: str) -> tuple[int, dict[str, Any]]:
        body: dict[str, Any] = {"json": message}
        if picture:
            body = {"data": {"payload_json": json.dumps(message)}, "files": {"files[0]": (*picture, "image/png")}}
        from tenacity import Retrying, retry_if_result, stop_after_attempt

        retrying = Retrying(
            retry=retry_if_result(lambda got: got[0] == 429 and _pause_in(got[1]) <= _LONGEST_PAUSE),
            wait=lambda state: _pause_in(_last(state)[1]),
            stop=stop_after_attempt(_TRIES),
            retry_error_callback=_last,
        )
        # Without wait, Discord does not say when a message was lost.
        return retrying(self._request, "POST", params={"wait": "true", "thread_id": thread or None}, **body)

    def _request(self, method: str, **options: Any) -> tuple[int, dict[str, Any]]:
        import requests

        try:
            response = requests.request(method, self._address, timeout=_TIMEOUT, allow_redirects=False, **options)
        except OSError:
            raise DiscordError("it did not answer. Check that you are online.") from None
        try:
            return response.status_code, dict(response.json())
        except (ValueError, TypeError):
            return response.status_code, {}

    def _check(self, status: int, answer: dict[str, Any]) -> None:
        if status in (401, 404):
            raise Gone("it no longer has this webhook. Make a new one, and give it to bourse setup.")
        if status == 429:
            raise DiscordError("it has asked Bourse to wait.", _pause_in(answer))
        if status in (400, 413):
            raise Rejected(f"it turned a post away (HTTP {status}).")
        if not 200 <= status < 300:
            raise DiscordError(f"it is not taking posts just now (HTTP {status}).")


def _last(state: Any) -> Any:
    return state.outcome.result()


def _pause_in(answer: dict[str, Any]) -> float:
    seconds = answer.get("retry_after")
    return max(0.0, float(seconds)) if isinstance(seconds, int | float) else 60.0

"""The tokens in workbooks and the codes in mails, which only this campaign can make."""

import hmac
from base64 import b32encode
from dataclasses import dataclass


@dataclass(frozen=True)
class Signature:
    secret: bytes
    unsigned: frozenset[str]  # the tokens of an older release

    def token_for(self, text: str) -> str:
        return self.token(self._digest(f"workbook {text}"))

    def code_for(self, text: str) -> str:
        return self.code(self._letters(f"code {text}")[:5])

    def token(self, name: str) -> str:
        return name + self._digest(f"token {name}")

    def code(self, name: str) -> str:
        return name + self._letters(f"code {name}")[:3]

    def is_on(self, sign: str) -> bool:
        """Whether this campaign made a token or a code, even one that this copy of its database does not know."""
        return sign in (self.token(sign[:16]), self.code(sign[:5])) or sign in self.unsigned

    def _digest(self, text: str) -> str:
        return hmac.digest(self.secret, text.encode(), "sha256").hex()[:16]

    def _letters(self, text: str) -> str:
        return b32encode(bytes.fromhex(self._digest(text))).decode()

"""The tables of campaign.toml that say how each channel is reached."""

from email.utils import parseaddr
from typing import Annotated as A
from typing import Literal

from msgspec import Meta, Struct

from processor.rules.house_rules import about

Security = Literal["starttls", "tls", "none"]
Port = A[int, Meta(ge=1, le=65535)]
Text = A[str, Meta(max_length=200)]


def like(example: object) -> Meta:
    return Meta(examples=[example])


class Mail(Struct, frozen=True):
    sender: A[Text, about("Who the mail is from"), like("GM <gm@example.org>")] = ""
    smtp_host: A[Text, about("With none, mail stops in outbox/"), like("smtp.example.org")] = ""
    smtp_port: A[Port | None, about('Unless given: 587, or 465 with "tls"'), like(587)] = None
    security: A[Security, about('Or "tls". "none" is accepted for this computer only')] = "starttls"
    username: A[Text, about("Unless given: the sender's address"), like("gm@example.org")] = ""
    imap_host: A[Text, about("Set it to fetch replies"), like("imap.example.org")] = ""
    imap_port: A[Port | None, about('Unless given: 993, or 143 without "tls"'), like(993)] = None
    imap_security: A[Security, about("As for security")] = "tls"
    imap_username: A[Text, about("Unless given: the same as username"), like("gm")] = ""
    imap_folder: A[Text, about("Where to look for them")] = "INBOX"
    gm: A[
        tuple[Text, ...] | Text,
        about("Your address, or a list for several GMs. Unless given: the sender's"),
        like("me@example.org"),
    ] = ""
    blind: A[bool, about("true keeps rivals' secrets out of your mail, if you also play")] = False

    @property
    def address(self) -> str:
        return parseaddr(self.sender)[1]

    @property
    def account(self) -> str:
        return self.username or self.address

    @property
    def gms_as_typed(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.gm] if isinstance(self.gm, str) else self.gm))

    @property
    def gm_addresses(self) -> list[str]:
        """Where the GM's mail goes."""
        addresses = [parseaddr(each)[1] for each in self.gms_as_typed] or [self.address]
        return list(dict.fromkeys(filter(None, addresses)))


class Discord(Struct, frozen=True):
    post: A[bool, about("false keeps this campaign off Discord, even if there is a webhook")] = True
    keyring_name: A[Text, about("Where bourse setup kept the webhook"), like("discord-4f1c")] = ""


class Google(Struct, frozen=True):
    key_file: A[str, about("The service account's key, kept outside this folder"), like("~/bourse-key.json")] = ""
    folder: A[
        str, about("The Drive folder of the factions' Sheets"), like("https://drive.google.com/drive/folders/...")
    ] = ""
    gm_sheet: A[
        str, about("A Google Sheet to use in place of gm.xlsx"), like("https://docs.google.com/spreadsheets/d/...")
    ] = ""

"""The servers of the common mail providers. Each takes mail over TLS on port 465, and serves it on 993."""

from msgspec.structs import replace

from processor.channels.settings import Mail

_ICLOUD = ("icloud.com", "me.com", "mac.com")
_SERVERS = {
    ("gmail.com", "googlemail.com"): ("smtp.gmail.com", "imap.gmail.com"),
    ("yahoo.com", "yahoo.co.uk", "yahoo.de", "yahoo.fr", "ymail.com"): ("smtp.mail.yahoo.com", "imap.mail.yahoo.com"),
    ("aol.com",): ("smtp.aol.com", "imap.aol.com"),
    ("fastmail.com", "fastmail.fm"): ("smtp.fastmail.com", "imap.fastmail.com"),
    ("gmx.com",): ("mail.gmx.com", "imap.gmx.com"),
    ("gmx.net", "gmx.de"): ("mail.gmx.net", "imap.gmx.net"),
    ("zoho.com", "zohomail.com"): ("smtp.zoho.com", "imap.zoho.com"),
}


def domain_of(mail: Mail) -> str:
    return mail.address.rpartition("@")[2].lower()


def with_known_servers(mail: Mail) -> Mail | None:
    if domain_of(mail) in _ICLOUD:  # it has no port 465, and its mailbox wants the name without the domain
        login = mail.address.partition("@")[0]
        return replace(mail, smtp_host="smtp.mail.me.com", imap_host="imap.mail.me.com", imap_username=login)
    for domains, (smtp, imap) in _SERVERS.items():
        if domain_of(mail) in domains:
            return replace(mail, smtp_host=smtp, smtp_port=465, security="tls", imap_host=imap)
    return None

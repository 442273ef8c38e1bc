"""The words of the mail that a faction was sent, which a reply may quote with no marks."""

from contextlib import suppress

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.campaign.store import Store
from processor.channels.mail.quotes import as_one_run
from processor.channels.mail.unpack import sent_texts

_MAILS_COMPARED = 60


class SentMail:
    def __init__(self, store: Store, week: OpenWeek) -> None:
        self._store, self._week = store, week
        self._read: dict[tuple[str, int], str] = {}

    def to(self, faction: str, answered: Shown | None) -> str:
        """A colleague's mail may have been passed on, so it is all of theirs: the welcomes, and the recent weeks'."""
        number = self._week.number
        first = max(min(answered.week if answered else number, number) - 1, 1)
        if (faction, first) not in self._read:
            sent, texts = [*self._store.envelopes(0, 0, faction), *self._store.envelopes(first, number, faction)], []
            mails = [each for each in sent if each.path.endswith(".eml")]
            for path in list(dict.fromkeys(each.path for each in reversed(mails)))[:_MAILS_COMPARED]:
                with suppress(OSError, ValueError):  # the GM may have emptied the outbox, or edited a mail
                    texts += sent_texts(self._week.folder.path(path).read_bytes())
            self._read[faction, first] = as_one_run(texts)
        return self._read[faction, first]

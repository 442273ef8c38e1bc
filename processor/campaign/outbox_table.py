"""The part of the store that holds the outbox: one envelope for each item that has been written."""

from collections.abc import Collection, Iterable

from processor.campaign.database import as_json
from processor.campaign.records import (
    UNSENT,
    Envelope,
    Key,
    Kind,
    Status,
)
from processor.campaign.week_tables import WeekTables

_KINDS = {kind.value: kind for kind in Kind}


class OutboxTable(WeekTables):
    def _envelopes(self, where: str, *values: object) -> list[Envelope]:
        rows = self.rows(f"SELECT * FROM outbox WHERE {where} ORDER BY rowid", *values)
        return [Envelope(Key(_KINDS[row[0]], *row[1:5]), *row[5:]) for row in rows]

    def told(self) -> dict[Key, Envelope]:
        """The envelopes of items that may still be wanted: those of no week, and those from the last week on."""
        return {each.key: each for each in self._envelopes("week = 0 OR week >= ?", self.last_week())}

    def without_envelopes(self, keys: Collection[Key]) -> list[Key]:
        kinds, weeks = as_json(list({key.kind for key in keys})), as_json(list({key.week for key in keys}))
        among = "week IN (SELECT value FROM json_each(?)) AND kind IN (SELECT value FROM json_each(?))"
        told = set(self.rows(f"SELECT kind, week, faction, reader, subject FROM outbox WHERE {among}", weeks, kinds))
        return [key for key in keys if key not in told]

    def unsent(self) -> list[Envelope]:
        return self._envelopes("status IN (?, ?)", *UNSENT)

    def envelopes(self, first: int, last: int, faction: str | None = None) -> list[Envelope]:
        if faction is None:
            return self._envelopes("week BETWEEN ? AND ?", first, last)
        return self._envelopes("week BETWEEN ? AND ? AND faction = ?", first, last, faction)

    def add_envelopes(self, envelopes: Iterable[Envelope]) -> None:
        rows = [(*each.key, each.status, each.at, each.address, each.path) for each in envelopes]
        self.write_each("REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def mark(self, path: str, status: Status, at: float | None = None) -> None:
        self.write("UPDATE outbox SET status = ?, at = coalesce(?, at) WHERE path = ?", status, at, path)

    def forget(self, envelopes: Iterable[Envelope]) -> None:
        """Delete these envelopes. An item that is still wanted will then be made again."""
        where = "kind = ? AND week = ? AND faction = ? AND reader = ? AND subject = ?"
        self.write_each(f"DELETE FROM outbox WHERE {where}", [tuple(each.key) for each in envelopes])

"""Bringing a database up to date, one storage format at a time. Each step writes its own format, and no later one."""

from msgspec import Struct

# In the meta table, for the steps that need more than the database.
UNFINISHED = "format 1 workbooks"
OLD_NOTES = "format 2 notes"
OLD_ALERTS = "format 2 alerts"
ANYONE = "*"  # as the reader of an item


class OldNotes(Struct):
    week: int  # that was open
    notes: list[tuple[int, str, str]]  # each with its week and its faction

"""The one place that asks what time it is."""

from datetime import datetime


def now() -> datetime:
    return datetime.now().astimezone()

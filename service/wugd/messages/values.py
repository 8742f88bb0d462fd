"""Numbers, times and text in the form that a result or a file gives them."""

import json
from datetime import UTC, datetime
from math import isfinite

toml_value = json.JSONEncoder(ensure_ascii=False).encode
"""Text, a number or a list of them. TOML's strings take JSON's escapes."""


def finite(value: float) -> float | None:
    """JSON has no other numbers, so a result leaves those out."""
    return float(value) if isfinite(value) else None


def in_utc(time: datetime) -> datetime:
    """A time from the store, in UTC. SQLite forgets the zone, and PostgreSQL answers in its own."""
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


def iso_8601(time: datetime) -> str:
    return in_utc(time).isoformat(timespec="seconds")

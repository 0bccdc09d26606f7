"""The time of day during which evictions are allowed."""

import re
from datetime import datetime, time, timedelta, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator

from pytest_schedtest.files.scalars import Duration
from pytest_schedtest.files.validation import Model

_CLOCK = re.compile(r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))? ?([AP]M)?", re.IGNORECASE)


def parse_clock(value: object) -> time:
    """Parses a time of day such as `22:00`, `22:00:30` or `10:00PM`."""
    if found := _CLOCK.fullmatch(str(value)):
        hour, half = int(found[1]), (found[4] or "").upper()
        if 1 <= hour <= 12 if half else hour < 24:
            hour = {"AM": hour % 12, "PM": hour % 12 + 12}.get(half, hour)
            return time(hour, int(found[2]), int(found[3] or 0))
    raise ValueError(f"{value!r} is not a time of day; write it like 22:00 or 10:00PM")


def _parse_zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, TypeError, ValueError):
        raise ValueError(f"unknown time zone {name!r}; write it like UTC or Europe/Paris") from None


class DailyWindow(Model):
    """The daily period for evictions: `for` real seconds from `from`, in `timeZone` or else local time."""

    from_: Annotated[time, PlainValidator(parse_clock)]
    for_: Annotated[Duration, Field(gt=0)] = 3600.0
    time_zone: Annotated[Any, PlainValidator(_parse_zone)] = None

    def is_open(self, now: float) -> bool:
        return any(opening <= now < opening + self.for_ for opening in self._openings(now))

    def next_opening(self, now: float) -> float:
        return min(opening for opening in self._openings(now) if opening > now)

    def _openings(self, now: float) -> list[float]:
        """Returns the openings on the days around `now`, since a window may have opened before midnight."""
        today = datetime.fromtimestamp(now, self.time_zone).date()
        days = (today + timedelta(days=offset) for offset in range(-2, 2))
        return [datetime.combine(day, self.from_, self.time_zone).timestamp() for day in days]

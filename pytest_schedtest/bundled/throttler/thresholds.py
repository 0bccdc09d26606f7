"""Calculates a throttle's threshold at a given time."""

import re
from datetime import datetime
from typing import NamedTuple

from pytest_schedtest.bundled.throttler.amounts import read_amount
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import Amounts

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)


class Threshold(NamedTuple):
    """A calculated threshold. A resource that is not in `limit` is unlimited."""

    limit: Amounts
    messages: list[str]
    changes_in: float | None
    """The seconds until an override next begins or ends."""


def threshold_at(spec: Obj, now: datetime) -> Threshold:
    """Returns the threshold at `now`. Active overrides replace it; per resource, the first one wins."""
    live: list[Amounts] = []
    messages: list[str] = []
    bounds: list[datetime] = []
    for index, override in enumerate(spec.get("temporaryThresholdOverrides") or ()):
        try:
            begin, end = _parse_time(override, "begin"), _parse_time(override, "end")
            amount = _amount(override)
        except ValueError as error:
            messages.append(f"index {index}: {error}")
            continue
        bounds += [bound for bound in (begin, end) if bound and bound >= now]
        if (begin or now) <= now <= (end or now):
            live.append(amount)
    if not live:
        try:
            live.append(_amount(spec))
        except ValueError as error:
            messages.append(str(error))
    limit = {name: most for amount in reversed(live) for name, most in amount.items()}
    return Threshold(limit, messages, (min(bounds) - now).total_seconds() if bounds else None)


def _amount(holder: Obj) -> Amounts:
    try:
        return read_amount(holder.get("threshold") or {})
    except ValueError as error:
        raise ValueError(f"Failed to parse Threshold: {error}") from None


def _parse_time(override: Obj, key: str) -> datetime | None:
    if not (text := override.get(key)):
        return None
    try:
        if _RFC_3339.fullmatch(text):
            return datetime.fromisoformat(text)
    except ValueError:
        pass  # The format is right, but the date or the time does not exist.
    raise ValueError(f"Failed to parse {key.title()}: {text!r} is not a time like 2030-01-31T09:00:00Z")

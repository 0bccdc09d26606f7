"""Defects in reading a throttle's temporary overrides."""

from copy import deepcopy

from mutation import IGNORED_FIELD, OTHER, around, mutant

from pytest_schedtest.bundled.throttler import thresholds, usage


def misread_spec(edit):
    """Thresholds are worked out from the spec as `edit` leaves it."""

    @around(usage, "threshold_at")
    def _(original, spec, now):
        spec = deepcopy(spec)
        edit(spec, spec.setdefault("temporaryThresholdOverrides", []))
        return original(spec, now)


@mutant(OTHER, "throttling-override-replaces-base", "throttling-empty-override")
def override_laid_over_base():
    """What no override mentions keeps its usual limit."""
    misread_spec(lambda spec, overrides: overrides.append({"threshold": spec["threshold"]}))


@mutant(OTHER, "throttling-overrides-merge")
def last_override_wins():
    """Later overrides win over earlier ones."""
    misread_spec(lambda _, overrides: overrides.reverse())


@mutant(IGNORED_FIELD, "throttling-override-begins", "throttling-overrides-merge")
def override_begins_at_once():
    """An override's `begin` is not read."""
    misread_spec(lambda _, overrides: [override.pop("begin", None) for override in overrides])


@mutant(OTHER, "throttling-override-with-bad-time", "throttling-says-bad-time")
def bad_time_is_open():
    """An unreadable time is taken for none."""

    @around(thresholds, "_parse_time")
    def _(original, override, key):
        try:
            return original(override, key)
        except ValueError:
            return None

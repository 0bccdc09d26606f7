"""The types of single values in users' files."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from pytest_schedtest.files.variables import Unknown, as_text
from pytest_schedtest.kube.quantity import parse_quantity
from pytest_schedtest.kube.versions import Version, VersionRange, parse_version

MAX_DURATION = 24 * 3600

_UNITS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0}
_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?|\.[0-9]+)(ms|s|m|h)")
_OBJECT_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_IDENTIFIER = re.compile(r"[A-Za-z0-9_][-A-Za-z0-9_.]{0,199}")

T = TypeVar("T")


def parse_duration(value: object, *, limit: float = MAX_DURATION) -> float:
    """Returns the seconds in a text like `1m30s`."""
    if value in (0, "0") and value is not False:
        return 0.0
    if not isinstance(value, str) or not value or _PART.sub("", value):
        raise ValueError(f"{value!r} is not a duration; write it with a unit, like 500ms, 5s or 1m30s")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(value))
    if seconds > limit:
        raise ValueError(f"{value} is over the limit of {limit / 3600:g}h; use a shorter time")
    return seconds


def format_duration(seconds: float) -> str:
    return f"{round(seconds, 1 if seconds >= 1 else 3):g}s"


def check_quantity(value: Any) -> str:
    if not isinstance(value, Unknown) and parse_quantity(value) < 0:
        raise ValueError(f"{value!r} is negative; a quantity must be 0 or more")
    return as_text(value)


def _text(value: Any) -> str:
    if not isinstance(value, str | int):
        raise ValueError(f"expected text, not {as_text(value)[:60]}; put it in quotes")  # noqa: TRY004
    return as_text(value)


def _object_name(name: str) -> str:
    if not isinstance(name, Unknown) and not _OBJECT_NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a valid name; use lower-case letters, digits, '-' and '.'")
    return name


def _identifier(name: str) -> str:
    if not _IDENTIFIER.fullmatch(name):
        raise ValueError(
            f"{name[:60]!r} is not a valid name; use up to 200 letters, digits, '-', '_' and '.'"
        )
    return name


def _version_text(value: Any) -> str:
    # YAML reads a bare 1.30 as the number 1.3.
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def _patch_release(value: Any) -> Version:
    version = parse_version(text := _version_text(value))
    if len(version) < 3:
        raise ValueError(f"{text} has no patch number, and patch releases differ; write it like {text}.0")
    return version


def _version_range(value: Any) -> VersionRange:
    if isinstance(value, VersionRange):
        return value
    return VersionRange.parse(" || ".join(map(_version_text, listed(value))))


def listed(value: Any) -> list[Any]:
    """Returns a list as it is, and wraps any other value in a list."""
    return value if isinstance(value, list) else [value]


Duration = Annotated[float, PlainValidator(parse_duration, json_schema_input_type=str)]
Quantity = Annotated[str, PlainValidator(check_quantity, json_schema_input_type=str | float)]
Text = Annotated[str, PlainValidator(_text, json_schema_input_type=str | int | bool)]
ObjectName = Annotated[Text, AfterValidator(_object_name)]
Identifier = Annotated[Text, AfterValidator(_identifier)]
PatchRelease = Annotated[Version, PlainValidator(_patch_release, json_schema_input_type=str)]
Releases = Annotated[VersionRange, PlainValidator(_version_range, json_schema_input_type=str | list[str])]
OneOrMore = Annotated[list[T], BeforeValidator(listed)]

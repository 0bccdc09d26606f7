"""The field types that Descheduler and DeschedulerPolicy files share."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from pytest_schedtest.files.errors import suggest
from pytest_schedtest.files.validation import KeyProblemError

_RESOURCES = ("cpu", "memory", "pods", "ephemeral-storage")


def _resources(percentages: dict[str, float]) -> dict[str, float]:
    for name in percentages:
        if name not in _RESOURCES and "/" not in name and not name.startswith("hugepages-"):
            raise KeyProblemError(name, f"unknown resource {name!r}; {suggest(name, _RESOURCES)}")
    return percentages


def _refuse(value: Any) -> None:
    if value:
        raise ValueError("this descheduler does not support it; remove it")


def only(*supported: str) -> PlainValidator:
    def check(word: Any) -> Any:
        if word not in supported:
            raise ValueError(f"{word!r} is not supported; use only {', '.join(supported)}")
        return word

    return PlainValidator(check)


Unsupported = Annotated[None, BeforeValidator(_refuse)]
"""A field of kubernetes-sigs/descheduler that may be present only if it is empty or false."""

Count = Annotated[int, Field(ge=0)]
Percentages = Annotated[
    dict[str, Annotated[float, Field(ge=0, le=100)]], Field(min_length=1), AfterValidator(_resources)
]


def check_thresholds(low: Mapping[str, float], high: Mapping[str, float], keys: tuple[str, str]) -> None:
    """Raises KeyProblemError unless each `low` has a `high` at least as large. `keys` names the two."""
    if low.keys() != high.keys():
        raise KeyProblemError(keys[0], f"name the same resources in {keys[0]} and {keys[1]}")
    for name, value in low.items():
        if value > high[name]:
            raise KeyProblemError(keys[0], f"{name} is higher in {keys[0]} than in {keys[1]}; lower it")

"""The values that both kinds of configuration file have."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from pytest_schedtest.bundled.descheduler.settings import Shares
from pytest_schedtest.files.errors import suggest
from pytest_schedtest.files.scalars import ObjectName, Text
from pytest_schedtest.files.validation import KeyProblemError, Model
from pytest_schedtest.kube.objects import Obj

_RESOURCES = ("cpu", "memory", "pods", "ephemeral-storage")
_KEY = r"\w[-\w./]*"
_VALUE = r"[-\w.]*"
_TERM = (
    rf"\s*(?:!\s*{_KEY}|{_KEY}(?:\s*(?:==?|!=)\s*{_VALUE}|\s*[<>]\s*[0-9]+"
    rf"|\s+(?:in|notin)\s*\([-\w.,\s]*\))?)\s*"
)
_QUERY = re.compile(rf"{_TERM}(?:,{_TERM})*", re.ASCII)


def _query(text: str) -> str:
    if text and not _QUERY.fullmatch(text):
        raise ValueError(f"{text!r} is not a label selector; write it like 'pool=web,zone in (a, b)'")
    return text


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
"""A field of upstream's that may be present only if it is empty or false."""

Count = Annotated[int, Field(ge=0)]
Query = Annotated[str, AfterValidator(_query)]
Percentages = Annotated[
    dict[str, Annotated[float, Field(ge=0, le=100)]], Field(min_length=1), AfterValidator(_resources)
]


def shares_of(percentages: Mapping[str, float]) -> Shares:
    """Exactly, so that a node at 70% is not above 70%."""
    return {name: Fraction(str(value)) / 100 for name, value in percentages.items()}


def check_thresholds(low: Mapping[str, float], high: Mapping[str, float], keys: tuple[str, str]) -> None:
    """`keys` is what the file calls the two."""
    if low.keys() != high.keys():
        raise KeyProblemError(keys[0], f"name the same resources in {keys[0]} and {keys[1]}")
    for name, value in low.items():
        if value > high[name]:
            raise KeyProblemError(keys[0], f"{name} is higher in {keys[0]} than in {keys[1]}; lower it")


class Names(Model):
    """Names to include, or names to exclude."""

    include: list[str] = Field(default_factory=list)
    exclude: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.include and self.exclude:
            raise KeyProblemError("exclude", "give 'include' or 'exclude', not both")
        return self


class Namespaces(Names):
    """By name."""

    include: list[ObjectName] = Field(default_factory=list)
    exclude: list[ObjectName] = Field(default_factory=list)


class Requirement(Model):
    """An entry of `matchExpressions`."""

    key: Text
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[Text] = Field(default_factory=list)

    @model_validator(mode="after")
    def _values_fit(self) -> Self:
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            raise KeyProblemError("operator", "give 'values' with In and NotIn, and with no other operator")
        return self


class LabelSelector(Model):
    """As in the API."""

    match_labels: dict[str, Text] = Field(default_factory=dict)
    match_expressions: list[Requirement] = Field(default_factory=list)

    def plain(self) -> Obj:
        """Empty if it selects everything."""
        written = {
            "matchLabels": self.match_labels,
            "matchExpressions": [dict(requirement) for requirement in self.match_expressions],
        }
        return {key: value for key, value in written.items() if value}

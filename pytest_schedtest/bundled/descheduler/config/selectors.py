"""The node, namespace and pod selectors of Descheduler and DeschedulerPolicy files."""

import re
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pytest_schedtest.files.scalars import ObjectName, Text
from pytest_schedtest.files.validation import KeyProblemError, Model
from pytest_schedtest.kube.objects import Obj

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


Query = Annotated[str, AfterValidator(_query)]


class Names(Model):
    """Lists either the names to include or the names to exclude."""

    include: list[str] = Field(default_factory=list)
    exclude: list[str] = Field(default_factory=list)

    def selects(self, names: AbstractSet[str]) -> bool:
        """Returns whether any name is included and none is excluded. An empty `include` allows all."""
        return names.isdisjoint(self.exclude) and not (self.include and names.isdisjoint(self.include))

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.include and self.exclude:
            raise KeyProblemError("exclude", "give 'include' or 'exclude', not both")
        return self


class Namespaces(Names):
    """Selects namespaces by name. An empty `include` selects every namespace."""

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
    """A Kubernetes LabelSelector."""

    match_labels: dict[str, Text] = Field(default_factory=dict)
    match_expressions: list[Requirement] = Field(default_factory=list)

    @cached_property
    def as_object(self) -> Obj:
        """The selector as the API writes it. It is empty if it selects everything."""
        written = {
            "matchLabels": self.match_labels,
            "matchExpressions": [dict(requirement) for requirement in self.match_expressions],
        }
        return {key: value for key, value in written.items() if value}

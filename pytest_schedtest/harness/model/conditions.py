"""The conditions of `expect`, `stays` and `always`, as a scenario writes them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, WithJsonSchema, model_validator

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.scalars import Duration, Identifier, OneOrMore, Text, format_duration, listed
from pytest_schedtest.files.validation import KeyProblemError, Model, file_key, validate
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.harness.model.matching import check_pattern
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.requests import Requests

State = Literal[
    "bound",
    "running",
    "unbound",
    "unschedulable",
    "gated",
    "held",
    "evicted",
    "terminating",
    "gone",
    "removed",
]

NO_CHECK = "this scenario checks nothing, so it would always pass; add an 'expect' or a 'stays' step"

_OF_PLACEMENT = ("bound", "unbound", "unschedulable", "held")
_CHECKING_KEYS = ("is", "boundTo", "match", "count", "requests", "attempts")
_OF_PODS = (*_OF_PLACEMENT, "running", "gated", "evicted")


class Range(Model):
    """A range of numbers that includes both ends."""

    min: Annotated[int, Field(ge=0)] = 0
    max: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give a number, or {min: N}, {max: N} or both")
        if self.min == 0 and self.max is None:
            raise ValueError("{min: 0} is true of any number; raise 'min', or add 'max'")
        if isinstance(self.max, int) and isinstance(self.min, int) and self.min > self.max:
            raise ValueError(f"min {self.min} is above max {self.max}; swap them")
        return self

    def __contains__(self, number: int) -> bool:
        return number >= self.min and not self.exceeded_by(number)

    def exceeded_by(self, number: int) -> bool:
        return self.max is not None and number > self.max

    @property
    def is_plural(self) -> bool:
        """Whether a noun that follows the range is plural."""
        return (self.min if self.max is None else self.max) != 1

    def __str__(self) -> str:
        if self.max is None:
            return f"at least {self.min}"
        if self.min == self.max:
            return f"exactly {self.max}" if self.max else "no"
        return f"{self.min} to {self.max}" if self.min else f"at most {self.max}"


def _range(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | dict):
        raise ValueError(f"write a whole number or {{min, max}}, not {one_line(value)}")  # noqa: TRY004
    return {"min": value, "max": value} if isinstance(value, int) else value


Count = Annotated[Range, BeforeValidator(_range)]


class Condition(Reference):
    """A statement about objects, about requests, or about the scheduler's count of attempts."""

    is_: State | None = None
    """The state that the objects are in."""
    bound_to: Annotated[OneOrMore[Text], Field(min_length=1)] | None = None
    """The pod has this node, or one of these."""
    match: Annotated[Any, WithJsonSchema({"type": "object"})] = None
    """A part of the object. It may hold null for absent, {$regex: R}, {$not: P} and {$exact: V}."""
    count: Count | None = None
    """How many objects or requests satisfy the rest: a number, or {min, max}."""
    requests: Requests | None = None
    """The components' requests: bind, evict, or a mapping that picks them out."""
    per: Duration | None = None
    """With requests: count only the most that were made within any span of this length, like 2s."""
    attempts: Count | None = None
    """The scheduling attempts since the last change, from the scheduler's metrics."""
    as_: Identifier | None = None
    """Save the first object that satisfies the condition as a variable of this name."""
    within: Duration | None = None
    """For expect: the deadline, like 5s."""
    for_: Duration | None = None
    """For stays: the least time, like 2s. No time-out scale stretches it."""
    may_not_exist: bool = False
    """A name or label here need not exist at any time in the scenario."""
    _place: Place | None = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = set(map(file_key, self.model_fields_set)) - {"within", "for"}
        allowed = {
            "attempts": {"attempts"},
            "requests": {"requests", "pod", "pods", "namespace", "count", "per", "mayNotExist"},
        }
        for key, partners in allowed.items():
            if key in given and (extra := sorted(given - partners)):
                raise KeyProblemError(
                    extra[0], f"{extra[0]!r} can't go with {key!r}; make it a condition of its own"
                )
        if "per" in given and not {"requests", "count"} <= given:
            raise KeyProblemError(
                "per", "'per' gives a rate of requests; add 'requests' and 'count', or remove it"
            )
        if self.kind_name != "Pod" and (self.bound_to or self.is_ in _OF_PODS):
            raise ValueError(f"only a pod can be {self.is_ or 'bound'}; use 'match' for a {self.kind_name}")
        if self.bound_to and self.is_ in ("unbound", "unschedulable", "gated", "held"):
            raise KeyProblemError("boundTo", f"a pod that is {self.is_} has no node; remove 'boundTo'")
        if self.match is not None and not isinstance(self.match, dict | Unknown):
            raise KeyProblemError(
                "match", "match: write a part of the object, like {status: {phase: Running}}"
            )
        return self

    @model_validator(mode="after")
    def _can_be_false(self) -> Self:
        always_there = ("metadata", "spec", "status") if self.kind_name in ("Pod", "Node") else ("metadata",)
        if isinstance(self.match, dict) and all(
            key in always_there and part == {} for key, part in self.match.items()
        ):
            raise KeyProblemError("match", f"every object matches {one_line(self.match)}; add a field to it")
        count = self.count
        if isinstance(count, Range) and self.object_name is not None and not self.requests:
            if count.min == 0 and isinstance(count.max, int) and count.max > 0:
                problem = f"{self.subject()} is one object, so '{count}' is always true; write 0 or 1"
                raise KeyProblemError("count", problem)
            if isinstance(count.min, int) and count.min > 1:
                problem = f"{self.subject()} is one object, so '{count}' is never true; select by labels"
                raise KeyProblemError("count", problem)
        return self

    @property
    def place(self) -> Place | None:
        return self._place

    @property
    def has_predicate(self) -> bool:
        """Whether the condition has `is`, `boundTo` or `match`, and so checks more than existence."""
        return bool(self.is_ or self.bound_to) or self.match is not None

    @property
    def wants_node(self) -> bool:
        return bool(self.bound_to) or self.is_ in ("bound", "running")

    def needs_objects(self) -> bool:
        return self.requests is None and self.attempts is None

    @property
    def has_upper_bound(self) -> bool:
        """Whether more work by a component could make the condition false, as with a `max` count."""
        return (
            self.is_ == "unbound"
            or self.attempts is not None
            or bool(self.count and self.count.max is not None)
        )

    @property
    def is_about_placement(self) -> bool:
        """Whether a scheduler can satisfy the condition with no help from the node agent."""
        if self.requests or self.attempts:
            return self.requests is None or self.requests.is_bind
        return self.match is None and (
            self.is_ in _OF_PLACEMENT or (self.is_ is None and bool(self.bound_to))
        )

    def describe(self) -> str:
        """Returns the words that follow `expected`, as in `pod p to be bound to n1`."""
        if self.attempts:
            return f"{self.attempts} scheduling {'attempts' if self.attempts.is_plural else 'attempt'}"
        if self.requests:
            count = self.count or Range(min=1)
            span = f" in any {format_duration(self.per)}" if self.per else ""
            pods = f" for {self.subject()}" if self.pods is not None else ""
            return f"{count} {self.requests.describe(self.pod, plural=count.is_plural)}{pods}{span}"
        if self.count is None:
            return f"{self.subject()} {self._predicate()}"
        return f"{self.count} {self.subject(plural=self.count.is_plural)} {self._predicate()}"

    def _predicate(self) -> str:
        states: list[str] = [self.is_] if self.is_ and not (self.is_ == "bound" and self.bound_to) else []
        states += [f"bound to {' or '.join(self.bound_to)}"] if self.bound_to else []
        parts = [f"to be {' and '.join(states)}"] if states else []
        parts += [f"to match {one_line(self.match)}"] if self.match else []
        return " and ".join(parts) or "to exist"


def refuse_empty_keys(condition: dict[str, Any], keys: Iterable[str]) -> None:
    """Raises InputError if one of these keys is null in the condition, since it would check nothing."""
    for key in keys:
        if key in condition and condition[key] is None:
            problem = f"{key!r} has no value, so it checks nothing; give it one, or remove it"
            raise InputError(problem, place_of(condition, key))


def parse_conditions(body: Any, place: Place | None, *, verb: str) -> list[Condition]:
    """Parses the conditions of an `expect`, `stays` or `always`, after variables have been replaced."""
    refused = {
        "expect": ["for"],
        "stays": ["within", "attempts"],
        "always": ["for", "within", "as", "attempts"],
    }
    if body in (None, []):
        raise InputError(f"{verb!r} has no condition; add one, like {{pod: p, is: bound}}", place)
    conditions = []
    for index, item in enumerate(listed(body)):
        at = place_of(body, index) or place
        condition = validate(Condition, item, at)
        condition._place = at  # noqa: SLF001 - a private attribute is not a key that files can set
        conditions.append(condition)
        if not condition.has_predicate and not (condition.requests and condition.count):
            refuse_empty_keys(item, _CHECKING_KEYS)
        check_pattern(item.get("match"))
        if key := next((key for key in refused[verb] if key in item), None):
            home = "stays" if key == "for" else "expect"
            raise InputError(
                f"{key!r} can't go with {verb!r}; it belongs to {home!r}", place_of(item, key) or place
            )
    return conditions

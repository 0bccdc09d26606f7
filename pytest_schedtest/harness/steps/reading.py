"""Splits the `steps` list of a scenario file into verbs and their bodies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Seq, overlay, place_of, without
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import VERBS, Step

KEYS_BESIDE_VERB = ("within", "for", "as")
"""The keys that a step may have at the same level as its verb, as well as under the verb."""


class WrittenStep(NamedTuple):
    """A step that is not yet parsed: its verb, its body with variables unresolved, and its source line."""

    verb: str
    body: Any
    place: Place | None

    def parts(self, scope: VariableScope) -> Iterator["WrittenStep"]:
        """Yields one step for each item of a list, so that an item can use what an earlier one saved."""
        body, kind = self.body, VERBS[self.verb]
        if kind.takes_list:
            yield self
            return
        if isinstance(body, str) and not kind.text_key:
            body = scope.resolve(body, self.place)
        if body == []:
            raise InputError(f"{self.verb!r} has an empty list; add to it, or remove the step", self.place)
        for index, item in enumerate(listed(body)):
            place = place_of(body, index) if isinstance(body, list) else None
            yield WrittenStep(self.verb, item, place or self.place)

    def parse(self, scope: VariableScope) -> Step:
        return VERBS[self.verb].parse(self.body, scope, self.place)


def read_steps(steps: Any, place: Place | None) -> Iterator[WrittenStep]:
    """Yields the steps of a list. Nested lists are flattened, so a case can supply several, or none."""
    if not isinstance(steps, list):
        raise InputError("steps are a list, each like '- create: {node: n1}'", place)
    for index, step in enumerate(steps):
        at = place_of(steps, index) or place
        if isinstance(step, list):
            yield from read_steps(step, at)
        else:
            yield _read_step(step, place_of(step) or at)


def _read_step(step: Any, place: Place | None) -> WrittenStep:
    if not isinstance(step, dict) or not step:
        problem = f"a step is a verb and what it acts on, like 'create: {{node: n1}}', not {step!r}"
        raise InputError(problem, place)
    verbs = [key for key in step if key in VERBS]
    for key in step:
        if key not in VERBS and (key not in KEYS_BESIDE_VERB or not verbs):
            remedy = f"indent it under {verbs[0]!r}" if verbs else suggest(key, VERBS)
            problem = f"unknown {'key' if verbs else 'step'} {key!r}; {remedy}"
            raise InputError(problem, place_of(step, key) or place)
    if len(verbs) > 1:
        problem = f"a step has one verb; put '- ' before {verbs[1]!r}"
        raise InputError(problem, place_of(step, verbs[1]) or place)
    body, beside = step[verbs[0]], without(step, verbs)
    if beside:
        items = Seq(place_of(body))
        for index, item in enumerate(listed(body)):
            if not isinstance(item, dict):
                raise InputError(f"{next(iter(beside))!r} means nothing in this step; remove it", place)
            items.put(overlay(item, beside), place_of(body, index))
        body = items if isinstance(body, list) else items[0]
    return WrittenStep(verbs[0], body, place)

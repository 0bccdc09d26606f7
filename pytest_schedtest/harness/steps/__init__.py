"""The verbs. A new one needs a file here and a line in `VERBS`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Seq, overlay, place_of, without
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Step
from pytest_schedtest.harness.steps.create import Create
from pytest_schedtest.harness.steps.delete import Delete
from pytest_schedtest.harness.steps.do import Do
from pytest_schedtest.harness.steps.expect import Expect
from pytest_schedtest.harness.steps.fault import ArmFault
from pytest_schedtest.harness.steps.lifecycle import Restart, RunOnce, Start, Stop
from pytest_schedtest.harness.steps.patch import Patch
from pytest_schedtest.harness.steps.permit import Permit
from pytest_schedtest.harness.steps.release import Release
from pytest_schedtest.harness.steps.stays import Stays

VERBS: dict[str, type[Step]] = {
    "create": Create,
    "patch": Patch,
    "delete": Delete,
    "expect": Expect,
    "stays": Stays,
    "fault": ArmFault,
    "release": Release,
    "permit": Permit,
    "stop": Stop,
    "start": Start,
    "restart": Restart,
    "run": RunOnce,
    "do": Do,
}

WHOLE_LISTS = ("expect", "stays")
_MAY_STAND_BESIDE = ("within", "for", "as")


class Written(NamedTuple):
    """A step as it was written, its variables still in it."""

    verb: str
    body: Any
    place: Place | None

    def parts(self, scope: Scope) -> Iterator["Written"]:
        """One for each item of a list, so that an item can use what an earlier one saved."""
        body = self.body
        if self.verb in WHOLE_LISTS:
            yield self
            return
        if isinstance(body, str) and self.verb in ("create", "patch", "delete"):
            body = scope.resolve(body, self.place)
        if body == []:
            raise InputError(f"{self.verb!r} has an empty list; add to it, or remove the step", self.place)
        for index, item in enumerate(listed(body)):
            yield Written(
                self.verb, item, (place_of(body, index) if isinstance(body, list) else None) or self.place
            )

    def parse(self, scope: Scope) -> Step:
        return VERBS[self.verb](self.body, scope, self.place)


def read_steps(steps: Any, place: Place | None) -> Iterator[Written]:
    """A list among the steps is spliced in, so that a case can supply several steps, or none."""
    if not isinstance(steps, list):
        raise InputError("steps are a list, each like '- create: {node: n1}'", place)
    for index, step in enumerate(steps):
        at = place_of(steps, index) or place
        if isinstance(step, list):
            yield from read_steps(step, at)
        else:
            yield _read_step(step, place_of(step) or at)


def _read_step(step: Any, place: Place | None) -> Written:
    if not isinstance(step, dict) or not step:
        raise InputError(
            f"a step is a verb and what it acts on, like 'create: {{node: n1}}', not {step!r}", place
        )
    verbs = [key for key in step if key in VERBS]
    for key in step:
        if key not in VERBS and (key not in _MAY_STAND_BESIDE or not verbs):
            remedy = f"indent it under {verbs[0]!r}" if verbs else suggest(key, VERBS)
            raise InputError(
                f"unknown {'key' if verbs else 'step'} {key!r}; {remedy}", place_of(step, key) or place
            )
    if len(verbs) > 1:
        raise InputError(
            f"a step has one verb; put '- ' before {verbs[1]!r}", place_of(step, verbs[1]) or place
        )
    body, beside = step[verbs[0]], without(step, verbs)
    if beside:
        items = Seq(place_of(body))
        for index, item in enumerate(listed(body)):
            if not isinstance(item, dict):
                raise InputError(f"{next(iter(beside))!r} means nothing in this step; remove it", place)
            items.put(overlay(item, beside), place_of(body, index))
        body = items if isinstance(body, list) else items[0]
    return Written(verbs[0], body, place)

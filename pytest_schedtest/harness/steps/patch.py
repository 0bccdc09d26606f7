"""The step `patch`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ModelWrapValidatorHandler, model_validator

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.manifests import check_quantities
from pytest_schedtest.files.scalars import Identifier, OneOrMore, Text, listed
from pytest_schedtest.files.validation import Model
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.fields import pattern_at, require_known_fields
from pytest_schedtest.harness.model.mentions import Mention, removed_labels
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.sync.synchronizer import Write
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import Resource


class _Operation(Model):
    op: Literal["add", "remove", "replace", "move", "copy", "test"]
    path: Annotated[str, Field(pattern=r"^(/|$)")]
    value: Any = None
    from_: Text = ""


class Patch(Step, Reference):
    """Changes objects with a merge patch or a JSON patch. Changes to status go to that subresource."""

    verb = "patch"

    merge: dict[str, Any] | None = None
    """A merge patch, in which null removes a key."""
    json_: OneOrMore[_Operation] | None = None
    """A JSON patch."""
    subresource: Text = ""
    """Send the whole patch to this subresource."""
    may_not_exist: bool = False
    """A label or annotation that the patch removes need not have existed."""
    as_: Identifier | None = None
    """Save the patched object as a variable of this name."""

    _patch: Any
    """The patch as it was written. The validated copy has lost its line numbers."""

    @model_validator(mode="wrap")
    @classmethod
    def _one_patch(cls, body: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        step = handler(body)
        if (step.merge is None) == (step.json_ is None):
            raise ValueError("give either 'merge: {...}' or 'json: [...]'")
        step._patch = body["merge"] if step.merge is not None else listed(body["json"])
        return step

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        step = super().parse(body, scope, place)
        if step.kind_name in ("Pod", "Node") and step.merge is not None:
            check_quantities(step._patch)
        return step

    def facts(self) -> StepFacts:
        return StepFacts(
            references=[(self, self._place)],
            mentions=self._mentions(),
            merges=[(self, self._patch)] if self.merge is not None and self._is_whole_object() else [],
            saves=[self.as_] if self.as_ else [],
        )

    def planned_write(self, context: StepContext, /) -> Write | None:
        key = context.state.namespaces.real_name(self.namespace), self.object_name or ""
        return (
            Write.WAITING_POD if self.kind_name == "Pod" and not context.state.has_node(key) else Write.OTHER
        )

    async def perform(self, context: StepContext, /) -> Any:
        resource, objects = await context.resolver.find_existing(self)
        context.existence.mentions += self._mentions()
        # The API server refuses to set an unknown field, but it accepts a patch that removes one.
        if any(_removes_absent_field(self._patch, obj) for obj in objects):
            await self._check_fields(context, resource)
        context.sync.note_change()
        try:
            patched = [await self._apply(context.state.writer, resource, obj) for obj in objects]
        except ApiError as error:
            await self._check_fields(context, resource)
            raise _without_object(error) from None
        result = patched if self.object_name is None else patched[0]
        context.save(self.as_, result)
        return result

    def _mentions(self) -> list[Mention]:
        return (
            [] if self.merge is None or self.may_not_exist else removed_labels(self, self._patch, self._place)
        )

    def _is_whole_object(self) -> bool:
        """Whether the patch is applied to the object. A subresource such as `scale` has another kind."""
        return self.subresource in ("", "status", "resize", "ephemeralcontainers")

    async def _check_fields(self, context: StepContext, resource: Resource) -> None:
        if not self._is_whole_object():
            return
        schema, patch = await context.cluster.schemas.of(resource), self._patch
        step = f"step {context.state.log.steps[-1].number}, patch of {self.subject()}"
        is_merge = isinstance(patch, dict)
        for pattern in (
            [patch] if is_merge else (pattern_at(op["path"], op.get("value"), schema) for op in patch)
        ):
            require_known_fields(pattern, schema, resource, step)

    async def _apply(self, writer: Writer, resource: Resource, obj: Obj) -> Obj:
        if self.subresource or "status" not in resource.subresources:
            return await writer.patch(resource, obj, self._patch, subresource=self.subresource)
        for subresource in ("", "status"):
            if part := self._part(status=bool(subresource)):
                obj = await writer.patch(resource, obj, part, subresource=subresource)
        return obj

    def _part(self, *, status: bool) -> Any:
        """Returns the part of the patch that changes `status`, or with `status=False` the other part."""
        if isinstance(self._patch, dict):
            return {key: value for key, value in self._patch.items() if (key == "status") == status}
        return [op for op in self._patch if f"{op['path']}/".startswith("/status/") == status]


def _removes_absent_field(patch: Any, obj: Any) -> bool:
    if not isinstance(patch, dict):
        return False
    present = obj if isinstance(obj, dict) else {}
    return any(
        key not in present if value is None else _removes_absent_field(value, present.get(key))
        for key, value in patch.items()
    )


def _without_object(error: ApiError) -> ApiError:
    """Returns the error without the copy of the whole object that the API server quotes in it."""
    message = re.sub(r'Invalid value: "(?:\{|map\[).*[}\]]": ', "", str(error.body.get("message", "")))
    return ApiError(error.status, error.body | {"message": message})

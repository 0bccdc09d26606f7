"""`patch`: a merge patch or a JSON patch."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.manifests import check_quantities
from pytest_schedtest.files.scalars import Identifier, OneOrMore, Text, listed
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.harness.fields import pattern_at, require_known_fields
from pytest_schedtest.harness.mentions import Mention, removed_labels
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.references import Reference
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.harness.steps.existing import find_existing
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import Resource


class _Operation(Model):
    op: Literal["add", "remove", "replace", "move", "copy", "test"]
    path: Annotated[str, Field(pattern=r"^(/|$)")]
    value: Any = None
    from_: Text = ""


class _Form(Reference):
    merge: dict[str, Any] | None = None
    json_: OneOrMore[_Operation] | None = None
    subresource: Text = ""
    may_not_exist: bool = False
    as_: Identifier | None = None

    @model_validator(mode="after")
    def _one_patch(self) -> Self:
        if (self.merge is None) == (self.json_ is None):
            raise ValueError("give either 'merge: {...}' or 'json: [...]'")
        return self


class Patch:
    """What it says about `status` goes to that subresource, or the API server would ignore it."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        body = scope.resolve(body, place)
        self._form = validate(_Form, body, place)
        self._place = place
        self._patch = body["merge"] if self._form.merge is not None else listed(body["json"])
        if self._form.kind_name in ("Pod", "Node"):
            check_quantities(body.get("merge"))

    def facts(self) -> Facts:
        form = self._form
        return Facts(
            references=[(form, self._place)],
            mentions=self._mentions(),
            merges=[(form, self._patch)] if form.merge is not None and self._is_whole_object() else [],
            saves=[form.as_] if form.as_ else [],
        )

    def write(self, run: Run) -> Write | None:
        pod = run.pods.get((run.real_namespace(self._form.namespace), self._form.object_name or ""))
        is_waiting = self._form.kind_name == "Pod" and not (pod and pod["spec"].get("nodeName"))
        return Write.POD if is_waiting else Write.OTHER

    async def perform(self, run: Run, pacer: Pacer) -> Any:
        resource, objects = await find_existing(run, self._form)
        run.mentions += self._mentions()
        # The API server refuses to set an unknown field, but it accepts a patch that removes one.
        if any(_removes_absent_field(self._patch, obj) for obj in objects):
            await self._check_fields(run, resource)
        pacer.changed()
        try:
            patched = [await self._apply(run, resource, obj) for obj in objects]
        except ApiError as error:
            await self._check_fields(run, resource)
            raise _without_object(error) from None
        result = patched if self._form.object_name is None else patched[0]
        if self._form.as_:
            run.scope.values[self._form.as_] = result
        return result

    def _mentions(self) -> list[Mention]:
        if self._form.merge is None or self._form.may_not_exist:
            return []
        return removed_labels(self._form, self._patch, self._place)

    def _is_whole_object(self) -> bool:
        """Whether the patch is applied to the object. A subresource such as `scale` has another kind."""
        return self._form.subresource in ("", "status", "resize", "ephemeralcontainers")

    async def _check_fields(self, run: Run, resource: Resource) -> None:
        if not self._is_whole_object():
            return
        schema = await run.site.schemas.of(resource)
        step = f"step {run.record.steps[-1].number}, patch of {self._form.subject()}"
        if isinstance(self._patch, dict):
            require_known_fields(self._patch, schema, resource, step)
            return
        for operation in self._patch:
            pattern = pattern_at(operation["path"], operation.get("value"), schema)
            require_known_fields(pattern, schema, resource, step)

    async def _apply(self, run: Run, resource: Resource, obj: Obj) -> Obj:
        if self._form.subresource or "status" not in resource.subresources:
            return await run.writer.patch(resource, obj, self._patch, subresource=self._form.subresource)
        for subresource in ("", "status"):
            if part := self._part(status=bool(subresource)):
                obj = await run.writer.patch(resource, obj, part, subresource=subresource)
        return obj

    def _part(self, *, status: bool) -> Any:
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
    """When a patch does not decode, the API server's message quotes the whole patched object."""
    message = re.sub(r'Invalid value: "(?:\{|map\[).*[}\]]": ', "", str(error.body.get("message", "")))
    return ApiError(error.status, error.body | {"message": message})

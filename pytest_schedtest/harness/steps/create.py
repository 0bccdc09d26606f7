"""The step `create`."""

import time
from typing import Annotated, Any, Self

from pydantic import AfterValidator, WithJsonSchema

from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of, without
from pytest_schedtest.files.manifests import check_manifest, check_quantities, read_manifests
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.shipped import is_shipped
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.harness.model.device_shorthands import ClaimForm, DeviceClassForm, SliceForm
from pytest_schedtest.harness.model.errors import InapplicableError
from pytest_schedtest.harness.model.shorthands import FileForm, NamespaceForm, NodeForm, PodForm
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.devices import DeviceObject, uses_devices
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.steps.manifests import Manifest, NewObject, build_manifest, is_unbound_pod
from pytest_schedtest.harness.sync.synchronizer import Progress, Write
from pytest_schedtest.kube.objects import Obj, dig, key_of, name_of
from pytest_schedtest.kube.pods import requests_of
from pytest_schedtest.kube.process_state import working_folder
from pytest_schedtest.kube.resources import NAMESPACES, is_custom_group
from pytest_schedtest.target.profiles import Profiles

MAX_COUNT = 10_000

_SHORTHANDS: dict[str, type[Model]] = {
    "pod": PodForm,
    "node": NodeForm,
    "slice": SliceForm,
    "claim": ClaimForm,
    "deviceClass": DeviceClassForm,
    "file": FileForm,
    "namespace": NamespaceForm,
}
_MANIFEST_SCHEMA = {
    "type": "object",
    "required": ["apiVersion", "kind", "metadata"],
    "description": "An ordinary Kubernetes manifest. Its status is written too.",
}
_MOST_IN_ORDER = 100
"""Up to this many objects are created one after another, so that their order is known."""


def _count(count: int) -> int:
    if not 0 <= count <= MAX_COUNT:
        raise ValueError(f"{count:,} is outside the limit of 0 to {MAX_COUNT:,}; create fewer in one step")
    return count


class Create(Step):
    """Creates a manifest, a {file: PATH}, or a shorthand such as {pod: p}, {node: n} or {claim: c}."""

    verb = "create"
    forms = (*_SHORTHANDS.values(), _MANIFEST_SCHEMA)

    count: (
        Annotated[int, AfterValidator(_count), WithJsonSchema({"type": "integer", "minimum": 0})] | None
    ) = None
    """How many objects to create, with ${i} counting from 0."""
    as_: Identifier | None = None
    """Save the object as a variable of this name."""

    _body: Obj
    _scope: VariableScope
    _samples: list[NewObject]
    """The first and the last object. With `count`, the others differ from them only in `${i}`."""

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        if not isinstance(body, dict):
            raise InputError("'create' takes a manifest or a shorthand, like {pod: p} or {node: n1}", place)
        keys = ["as"] if body.get("kind") == "Event" else ["as", "count"]  # An Event has a field `count`.
        step = super().parse(without(body, set(body) - set(keys)), scope, place)
        step._body, step._scope = without(body, keys), scope
        step._samples = [item for i in {0, max(step._copies - 1, 0)} for item in step._items(i)]
        names = [item.name for item in step._samples]
        if step._copies > 1 and names[0] and names[0] == names[-1] and not isinstance(names[0], Unknown):
            problem = f"all {step.count} objects would be named {names[0]!r}; put ${{i}} in the name"
            raise InputError(problem, place_of(body, "count") or place)
        return step

    def facts(self) -> StepFacts:
        facts = StepFacts(saves=[self.as_] if self.as_ else [])
        facts.makes_anything = isinstance(self.count, Unknown) or not self._samples
        first = self._samples[0] if self._samples else None
        if isinstance(first, PodForm):
            for i in range(self._copies):
                name, namespace = self._resolve([self._body["pod"], self._body.get("namespace") or ""], i)
                facts.makes_anything |= isinstance(name, Unknown)
                facts.makes_pods.add((namespace, str(name)))
                facts.held_pods |= {str(name)} if first.hold else set()
            facts.needs = ["permit"] if first.hold is True else []
        elif not isinstance(first, NodeForm | DeviceObject):
            for item in self._all_items():
                _add_facts(item, facts)
        facts.needs += ["devices"] if any(map(uses_devices, self._samples)) else []
        return facts

    def planned_write(self, context: StepContext, /) -> Write | None:
        first = self._samples[0] if len(self._samples) == 1 or self.count else None
        if isinstance(first, NodeForm):
            return Write.OTHER if self.count or context.cluster.nodes else Write.FIRST_NODE
        if isinstance(first, PodForm):
            has_node = first.node_name or first.spec.get("nodeName") or dig(first.merge, "spec", "nodeName")
            return Write.OTHER if has_node else Write.NEW_POD
        return Write.NEW_POD if isinstance(first, Manifest) and is_unbound_pod(first.body) else Write.OTHER

    async def perform(self, context: StepContext, /) -> Any:
        state, items = context.state, list(self._all_items())
        manifests = [await build_manifest(item, context) for item in items]
        if self._place and is_shipped(self._place.path):
            for manifest in manifests:
                _require_suite_applies(manifest, state.profiles)
        made: list[Obj] = [{}] * len(manifests)

        async def create(index: int) -> None:
            began, item = time.monotonic(), items[index]
            replaces = (
                item.in_file if isinstance(item, Manifest) else isinstance(item, SliceForm | DeviceClassForm)
            )
            write = context.applier.apply if replaces else state.writer.create
            made[index] = await write(manifests[index], state.namespaces.default)
            if made[index]["kind"] == "Pod":
                state.log.pod_created[key_of(made[index])] = began

        if self._copies > _MOST_IN_ORDER:
            await run_concurrently(map(create, range(len(manifests))))
        else:
            for index, manifest in enumerate(manifests):
                if is_unbound_pod(manifest):
                    await context.sync.wait(Progress.SEEN)
                await create(index)
                context.sync.note_change(needs_canary=not is_unbound_pod(manifest) and len(manifests) > 1)
        for obj in made:
            if obj["kind"] == NAMESPACES.kind and not state.namespaces.is_entered:
                await context.set_up(name_of(obj))
        result = made[0] if len(made) == 1 and self.count is None else made
        context.save(self.as_, result)
        return result

    @property
    def _copies(self) -> int:
        return self.count if isinstance(self.count, int) else 1

    def _resolve(self, value: Any, i: int, *, in_file: bool = False) -> Any:
        index = {} if self.count is None else {"i": i}
        return self._scope.resolve_object(value, self._place, in_file=in_file, **index)

    def _all_items(self) -> list[NewObject]:
        if self.count is None:
            return self._samples
        return [item for i in range(self._copies) for item in self._items(i)]

    def _items(self, i: int) -> list[NewObject]:
        """Returns the objects to create for the index `i` of `count`. Only a file gives more than one."""
        body, place = self._resolve(self._body, i), self._place
        if "apiVersion" in body or "kind" in body:
            check_manifest(body, place)
            return [Manifest(without_server_fields(body))]
        key = "slice" if "slice" in body else next((key for key in _SHORTHANDS if key in body), None)
        if key is None:
            first = next(iter(body), "")
            problem = f"unknown kind of object {first!r}; {suggest(first, [*_SHORTHANDS, 'apiVersion'])}"
            raise InputError(problem, place_of(body, first) or place)
        if key in ("pod", "slice") and "node" in body:
            raise InputError("unknown key 'node'; did you mean 'nodeName'?", place_of(body, "node") or place)
        form: Any = validate(_SHORTHANDS[key], body, place, also=("count", "as"))
        check_quantities([body.get("spec"), body.get("merge")])
        if not isinstance(form, FileForm):
            return [form]
        if isinstance(form.file, Unknown):
            return []
        place = place_of(body, "file") or place
        path = (place.path.parent if place else working_folder()) / form.file
        return [
            Manifest(self._resolve(manifest, i, in_file=True), form.namespace, in_file=True)
            for manifest in read_manifests(path, place)
        ]


def _add_facts(item: NewObject, facts: StepFacts) -> None:
    name = item.name
    if not isinstance(item, Manifest) or item.body["kind"] == "Namespace":
        facts.aliases += [name] if name else []
    elif item.body["kind"] == "Pod" and name and not isinstance(name, Unknown):
        facts.makes_pods.add((item.body["metadata"].get("namespace") or item.namespace or "", name))
    else:
        group = item.body["apiVersion"].rpartition("/")[0]
        facts.makes_anything |= is_custom_group(group) or item.body["kind"] == "Pod"


def _require_suite_applies(manifest: Obj, profiles: Profiles) -> None:
    """Raises InapplicableError if a built-in scenario's pod uses a secondary profile or ignored resource."""
    # Built-in scenarios expect a target to count every resource, and to serve only one schedulerName.
    if not is_unbound_pod(manifest) or not profiles.serves(manifest):
        return
    if (name := manifest["spec"]["schedulerName"]) in profiles.names[1:]:
        raise InapplicableError(f"it needs a pod of another scheduler, and the target also serves {name}")
    for resource in requests_of(manifest):
        if profiles.ignores(manifest, resource):
            raise InapplicableError(f"its pods ask for {resource}, which the target ignores")

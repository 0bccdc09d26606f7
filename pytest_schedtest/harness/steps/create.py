"""`create`: a manifest, a file of them, or a shorthand."""

import time
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator

from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of, without
from pytest_schedtest.files.manifests import check_manifest, check_quantities, read_manifests
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.shipped import is_shipped
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.batch import gather
from pytest_schedtest.harness.errors import InapplicableError
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.harness.steps.shorthands import (
    SYSTEM_CLASSES,
    FileForm,
    NamespaceForm,
    NodeForm,
    PodForm,
)
from pytest_schedtest.kube.objects import Obj, dig, key_of, merge_patch, name_of
from pytest_schedtest.kube.pods import requests_of
from pytest_schedtest.kube.process_state import working_folder
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PRIORITY_CLASSES

MAX_COUNT = 10_000

_FORMS: dict[str, type[Model]] = {
    "pod": PodForm,
    "node": NodeForm,
    "file": FileForm,
    "namespace": NamespaceForm,
}
_IN_ORDER = 100
"""Up to this many objects are created one after another, so that their order is known."""


def _count(count: int) -> int:
    if not 0 <= count <= MAX_COUNT:
        raise ValueError(f"{count:,} is outside the limit of 0 to {MAX_COUNT:,}; create fewer in one step")
    return count


class _Extras(Model):
    count: Annotated[int, AfterValidator(_count)] | None = None
    as_: Identifier | None = None


class _Manifest(NamedTuple):
    body: Obj
    namespace: str | None
    in_file: bool = False


Item = PodForm | NodeForm | NamespaceForm | _Manifest


class Create:
    """With `count`, the objects differ only in `${i}`, so the first and last stand for all in a check."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        if not isinstance(body, dict):
            raise InputError("'create' takes a manifest or a shorthand, like {pod: p} or {node: n1}", place)
        keys = ["as"] if body.get("kind") == "Event" else ["as", "count"]
        self._extras = validate(_Extras, scope.resolve(without(body, set(body) - set(keys)), place), place)
        self._body, self._scope, self._place = without(body, keys), scope, place
        self._count = 1 if isinstance(self._extras.count, Unknown) else self._extras.count
        self._samples = [item for i in {0, max((self._count or 1) - 1, 0)} for item in self._items(i)]
        names = [_name(item) for item in self._samples]
        if (
            (self._count or 0) > 1
            and names[0]
            and names[0] == names[-1]
            and not isinstance(names[0], Unknown)
        ):
            problem = f"all {self._count} objects would be named {names[0]!r}; put ${{i}} in the name"
            raise InputError(problem, place_of(body, "count") or place)

    def facts(self) -> Facts:
        facts = Facts(saves=[self._extras.as_] if self._extras.as_ else [])
        facts.makes_anything = isinstance(self._extras.count, Unknown) or not self._samples
        first = self._samples[0] if self._samples else None
        if isinstance(first, PodForm):
            for i in range(1 if self._count is None else self._count):
                name, namespace = self._resolve([self._body["pod"], self._body.get("namespace") or ""], i)
                facts.makes_anything |= isinstance(name, Unknown)
                facts.makes_pods.add((namespace, str(name)))
                facts.held_pods |= {str(name)} if first.hold else set()
            facts.needs = ["permit"] if first.hold is True else []
        elif not isinstance(first, NodeForm):
            for item in self._all():
                _note(item, facts)
        return facts

    def write(self, run: Run) -> Write | None:
        first = self._samples[0] if len(self._samples) == 1 or self._count else None
        if isinstance(first, NodeForm):
            return Write.OTHER if self._count or run.site.mirror.objects(NODES) else Write.FIRST_NODE
        if isinstance(first, PodForm):
            placed = first.node_name or first.spec.get("nodeName") or dig(first.merge, "spec", "nodeName")
            return Write.OTHER if placed else Write.NEW_POD
        return Write.NEW_POD if isinstance(first, _Manifest) and _is_pending(first.body) else Write.OTHER

    async def perform(self, run: Run, pacer: Pacer) -> Any:
        items = list(self._all())
        manifests = [await _build(item, run, pacer) for item in items]
        if self._place and is_shipped(self._place.path):
            for manifest in manifests:
                _require_usual_treatment(manifest, run)
        made: list[Obj] = [{}] * len(manifests)

        async def create(index: int) -> None:
            began = time.monotonic()
            item = items[index]
            write = run.applier.apply if isinstance(item, _Manifest) and item.in_file else run.writer.create
            made[index] = await write(manifests[index], run.namespace)
            if made[index]["kind"] == "Pod":
                run.record.created[key_of(made[index])] = began

        if (self._count or 0) > _IN_ORDER:
            await gather(map(create, range(len(manifests))))
        else:
            for index, manifest in enumerate(manifests):
                if _is_pending(manifest):
                    await pacer.barrier()
                await create(index)
                pacer.changed(matters=not _is_pending(manifest) and len(manifests) > 1)
        result = made[0] if len(made) == 1 and self._count is None else made
        if self._extras.as_:
            run.scope.values[self._extras.as_] = result
        return result

    def _resolve(self, value: Any, i: int, *, in_file: bool = False) -> Any:
        index = {} if self._count is None else {"i": i}
        return self._scope.resolve_object(value, self._place, in_file=in_file, **index)

    def _all(self) -> Iterator[Item]:
        if self._count is None:
            yield from self._samples
        for i in range(self._count or 0):
            yield from self._items(i)

    def _items(self, i: int) -> list[Item]:
        body = self._resolve(self._body, i)
        if "apiVersion" in body or "kind" in body:
            check_manifest(body, self._place)
            return [_Manifest(without_server_fields(body), None)]
        key = next((key for key in _FORMS if key in body), None)
        if key is None:
            first = next(iter(body), "")
            problem = f"unknown kind of object {first!r}; {suggest(first, [*_FORMS, 'apiVersion'])}"
            raise InputError(problem, place_of(body, first) or self._place)
        if key == "pod" and "node" in body:
            raise InputError(
                "unknown key 'node'; did you mean 'nodeName'?", place_of(body, "node") or self._place
            )
        form: Any = validate(_FORMS[key], body, self._place, also=("count", "as"))
        check_quantities([body.get("spec"), body.get("merge")])
        if not isinstance(form, FileForm):
            return [form]
        if isinstance(form.file, Unknown):
            return []
        place = place_of(body, "file") or self._place
        path = (place.path.parent if place else working_folder()) / form.file
        return [
            _Manifest(self._resolve(manifest, i, in_file=True), form.namespace, in_file=True)
            for manifest in read_manifests(path, place)
        ]


def _name(item: Item) -> str | None:
    if isinstance(item, _Manifest):
        return dig(item.body, "metadata", "name")  # type: ignore[no-any-return]
    return (
        item.pod if isinstance(item, PodForm) else item.node if isinstance(item, NodeForm) else item.namespace
    )


def _is_pending(manifest: Obj) -> bool:
    return manifest["kind"] == "Pod" and not dig(manifest, "spec", "nodeName")


def _note(item: Item, facts: Facts) -> None:
    name = _name(item)
    if isinstance(item, NamespaceForm) or (isinstance(item, _Manifest) and item.body["kind"] == "Namespace"):
        facts.aliases += [name] if name else []
    elif (
        isinstance(item, _Manifest) and item.body["kind"] == "Pod" and name and not isinstance(name, Unknown)
    ):
        facts.makes_pods.add((item.body["metadata"].get("namespace") or item.namespace or "", name))
    elif isinstance(item, _Manifest):
        group = item.body["apiVersion"].rpartition("/")[0]
        is_custom = "." in group and not group.endswith(".k8s.io")
        facts.makes_anything |= is_custom or item.body["kind"] == "Pod"


def _require_usual_treatment(manifest: Obj, run: Run) -> None:
    """Built-in scenarios expect a target to count every resource, and to leave other names' pods alone."""
    if not _is_pending(manifest) or not run.profiles.serves(manifest):
        return
    if (name := manifest["spec"]["schedulerName"]) in run.profiles.names[1:]:
        raise InapplicableError(f"it needs a pod of another scheduler, and the target also serves {name}")
    for resource in requests_of(manifest):
        if run.profiles.ignores(manifest, resource):
            raise InapplicableError(f"its pods ask for {resource}, which the target ignores")


async def _build(item: Item, run: Run, pacer: Pacer) -> Obj:
    if isinstance(item, NodeForm):
        return merge_patch(item.manifest(run.templates.node), item.merge)  # type: ignore[no-any-return]
    if isinstance(item, NamespaceForm):
        run.aliases[item.namespace] = f"{run.namespace}-{item.namespace}"
        return item.manifest(run.aliases[item.namespace])
    if isinstance(item, PodForm):
        return await _build_pod(item, run, pacer)
    if item.body["kind"] == NAMESPACES.kind and (name := dig(item.body, "metadata", "name")):
        run.aliases[name] = name
        run.writer.ledger.thorough = True  # The name may be used again, so nothing may be left under it.
    namespace = run.real_namespace(item.body["metadata"].get("namespace") or item.namespace)
    return merge_patch(run.templates.apply(item.body), {"metadata": {"namespace": namespace}})  # type: ignore[no-any-return]


async def _build_pod(form: PodForm, run: Run, pacer: Pacer) -> Obj:
    pod = merge_patch(form.with_containers(run.templates.apply(form.manifest())), form.merge)
    if not isinstance(pod.get("metadata"), dict) or not isinstance(pod.get("spec"), dict):
        raise InputError("merge: a pod's 'metadata' and 'spec' must stay mappings")
    namespace = pod["metadata"]["namespace"] = run.real_namespace(
        pod["metadata"].get("namespace", form.namespace)
    )
    if form.priority is not None:
        pod["spec"]["priorityClassName"] = await _priority_class(form.priority, run)
    if form.owner:
        resource = await run.site.discovery.by_kind(form.owner.kind, form.owner.api_version)
        owner = None
        if resource:
            await run.site.mirror.follow(resource)
            owner = run.site.mirror.objects(resource).get((namespace * resource.namespaced, form.owner.name))
        reference = form.owner.reference(namespace, dig(owner, "metadata", "uid"))
        pod["metadata"]["ownerReferences"] = [
            reference | ({"apiVersion": resource.api_version} if resource else {})
        ]
    if form.hold:
        pod = await run.driver.prepare(pod)
        pacer.changed()
    return pod  # type: ignore[no-any-return]


async def _priority_class(value: int, run: Run) -> str:
    name = SYSTEM_CLASSES.get(value) or f"{run.namespace}-priority-{'minus-' * (value < 0)}{abs(value)}"
    if value not in SYSTEM_CLASSES and not run.writer.ledger.owns(PRIORITY_CLASSES, ("", name)):
        manifest = {"apiVersion": PRIORITY_CLASSES.api_version, "kind": PRIORITY_CLASSES.kind, "value": value}
        name = name_of(await run.writer.create({**manifest, "metadata": {"name": name}}, ""))
        await run.writer.wait_seen()
    return name

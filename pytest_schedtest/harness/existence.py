"""Refuses a check about something that never existed, because such a check tests nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.matching import mismatch
from pytest_schedtest.harness.mentions import FieldValue, Mention, NodeName, Objects, RequestSubject, Subject
from pytest_schedtest.harness.references import Reference, Selection
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.wording import flow
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj, key_of, labels_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource

_OPT_OUT = "If that is intended, add 'mayNotExist: true'"


async def require_existence(run: Run, mentions: Iterable[Mention]) -> None:
    """Raises InputError for the first mention of something that has not existed so far."""
    for mention in mentions:
        if problem := await _absence(run, mention.subject):
            raise InputError(f"{problem} {_OPT_OUT}.", mention.place)


async def require_reachable(run: Run, conditions: Iterable[Condition]) -> None:
    """Raises InputError if conditions were not met because they name a node or a pod that nobody makes."""
    for condition in conditions:
        if condition.may_not_exist or condition.attempts or (condition.count and not condition.count.min):
            continue
        nodes = [_absent_node(run, name) for name in condition.bound_to or ()]
        problem = nodes[0] if nodes and all(nodes) else ""
        if not problem and condition.kind_name in ("Pod", "Node") and not _others_may_create_pods(run):
            problem = await _absence(run, Objects(condition))
        if problem:
            raise InputError(problem, condition.place)


def _others_may_create_pods(run: Run) -> bool:
    """Whether the scenario has a controller, a workload, or a custom resource that an operator may act on."""
    groups = {change.resource_id[0] for change in run.record.changes}
    if groups & {"apps", "batch"}:
        return True
    has_custom = any("." in group and not group.endswith(".k8s.io") for group in groups)
    return bool(run.spec.controllers) or (has_custom and run.target.has_role("operator"))


async def _absence(run: Run, subject: Subject) -> str:
    """Says what never existed, and what may have been meant. Empty if it has existed."""
    match subject:
        case Objects(reference):
            return _absent_objects(run, Selection(reference, _resource(run, reference), run.real_namespace))
        case NodeName(name):
            return _absent_node(run, name)
        case FieldValue(reference):
            return _absent_value(run, subject, _resource(run, reference))
        case RequestSubject(requests):
            if requests.path:
                return await _absent_path(run, requests.path)
            return await _absent_request_subject(run, subject)


def _resource(run: Run, reference: Reference) -> Resource:
    return run.resources[reference.kind_name, reference.api_version]


def _versions(run: Run, resource: Resource) -> Iterator[Obj]:
    """Every state of the resource's objects that the scenario has seen."""
    for obj in run.site.mirror.objects(resource).values():
        if not run.is_foreign(key_of(obj)[0]):
            yield obj
    for change in run.record.changes:
        if change.resource_id == resource.id:
            yield from (obj for obj in (change.old, change.new) if obj and not run.is_foreign(key_of(obj)[0]))


def _metadata_versions(run: Run, resource: Resource) -> Iterator[Obj]:
    """Like `_versions`, but it includes objects that a component made and removed before any watch began."""
    yield from _versions(run, resource)
    for call in run.history.calls:
        if call.resource_id == resource.id and call.took_effect and call.name:
            yield {"metadata": {"namespace": call.namespace, "name": call.name, "labels": call.labels}}


def _absent_objects(run: Run, selection: Selection) -> str:
    if any(map(selection.selects, _metadata_versions(run, selection.resource))):
        return ""
    reference, others = selection.reference, list(_metadata_versions(run, selection.resource))
    problem = f"{reference.subject()} never existed in this scenario"
    here = [obj for obj in others if key_of(obj)[0] == selection.namespace]
    if reference.object_name is None:
        labels = {flow({key: value}) for obj in here for key, value in labels_of(obj).items()}
        wanted = [flow({key: value}) for key, value in reference.selector.items()]
        missing = [label for label in wanted if label not in labels]
        return _with_suggestion(problem, missing[0], labels) if missing else f"{problem}."
    if reference.object_name in map(name_of, others):
        return f"{problem}; there was one in another namespace, so check 'namespace'."
    names = run.aliases if selection.resource == NAMESPACES else map(name_of, here)
    return _with_suggestion(problem, reference.object_name, names)


def _absent_node(run: Run, name: str) -> str:
    nodes = set(map(name_of, _versions(run, NODES)))
    if name in nodes or name in map(node_of, _versions(run, PODS)):
        return ""
    return _with_suggestion(f"node {name} never existed in this scenario", name, nodes)


def _absent_value(run: Run, wanted: FieldValue, resource: Resource) -> str:
    values = {as_text(v) for obj in _versions(run, resource) for v in _values_at(obj, wanted.path)}
    field = ".".join(wanted.path)
    if wanted.is_label and not values:
        maps = (found for obj in _versions(run, resource) for found in _values_at(obj, wanted.path[:-1]))
        keys = {key for found in maps if isinstance(found, dict) for key in found}
        return _with_suggestion(
            f"no {resource.kind} in this scenario ever had {field}", wanted.path[-1], keys
        )
    if wanted.value is None or any(not mismatch(wanted.value, value, wanted.path) for value in values):
        return ""
    if not wanted.is_label:  # A field that holds a name may be said not to hold another object's name.
        names = {name_of(obj) for other in run.site.mirror.resources() for obj in _versions(run, other)}
        if wanted.value in (*names, run.target.scheduler_name, "default-scheduler"):
            return ""
    problem = f"no {resource.kind} in this scenario ever had {field} set to {wanted.value!r}"
    return _with_suggestion(problem, as_text(wanted.value), values)


def _values_at(value: Any, path: tuple[str, ...]) -> Iterator[Any]:
    """The values at a path, looking into every item of the lists on the way."""
    if isinstance(value, list):
        for item in value:
            yield from _values_at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict) and path[0] in value:
        yield from _values_at(value[path[0]], path[1:])


async def _absent_request_subject(run: Run, subject: RequestSubject) -> str:
    pattern = run.pattern(subject.requests, pod=subject.pod, namespace=subject.namespace)
    plural, dot, group = pattern.resource.partition(".")
    if plural:
        found = await run.site.discovery.by_plural(plural, group if dot else None)
        resources = [found] if found else []
    else:
        resources = run.site.mirror.resources()
    keys = {key_of(obj) for resource in resources for obj in _versions(run, resource)}
    keys |= {call.key for call in run.history.calls if call.name and plural in ("", call.resource)}
    names = {name for namespace, name in keys if pattern.namespace in ("", namespace)}
    if pattern.name in names or (
        plural and await _is_stored(run, resources, pattern.namespace, pattern.name)
    ):
        return ""
    noun = resources[0].kind if plural and resources else "object"
    problem = f"the requests name the {noun} {pattern.name!r}, which never existed in this scenario"
    if pattern.name in (name for _, name in keys):
        return f"{problem}; check 'namespace', since there was one outside that namespace."
    return _with_suggestion(problem, pattern.name, names)


async def _is_stored(run: Run, resources: list[Resource], namespace: str, name: str) -> bool:
    """Finds an object that was there before the scenario, of a resource that is not being watched."""
    for resource in resources:
        if resource != PODS and "list" in resource.verbs and (resource.namespaced or not namespace):
            try:
                found, _ = await run.site.client.read_all(
                    resource, namespace, params={"fieldSelector": f"metadata.name={name}"}
                )
            except ApiError:
                return False
            return bool(found)
    return False


async def _absent_path(run: Run, path: str) -> str:
    served = {*(await run.site.client.call("GET", "/"))["paths"], *(call.path for call in run.history.calls)}
    path = path.rstrip("/")
    # The server lists its API groups and versions, but not the resources below them.
    parents = (known for known in served if known.count("/") > 1)
    if path in (known.rstrip("/") for known in served) or any(path.startswith(f"{p}/") for p in parents):
        return ""
    return _with_suggestion(f"the API server does not serve the path {path}", path, served)


def _with_suggestion(problem: str, word: str, choices: Iterable[str]) -> str:
    known = set(choices)
    if not known:
        return f"{problem}."
    remedy = suggest(word, known)
    return f"{problem}; {remedy}" if remedy.endswith("?") else f"{problem}; {remedy}."

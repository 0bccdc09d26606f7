"""Refuses a check about something that never existed, because such a check tests nothing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.harness.model.matching import mismatch
from pytest_schedtest.harness.model.mentions import (
    FieldValue,
    Mention,
    NodeName,
    Objects,
    RequestSubject,
    Subject,
    mentions_of,
)
from pytest_schedtest.harness.model.references import Selection
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj, key_of, labels_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS, Resource, is_custom_group


@dataclass(eq=False)
class ExistenceChecker:
    """Checks that the names and labels in a scenario's conditions existed at some time, to find typos."""

    cluster: ClusterContext
    state: ScenarioState
    resolver: Resolver
    mentions: list[Mention] = field(default_factory=list)
    has_checked: bool = False
    """Whether any step has checked what a component did."""
    _namespaces: set[str] = field(default_factory=set)

    def note_conditions(self, conditions: list[Condition]) -> None:
        self.has_checked = True
        for condition in conditions:
            self.mentions += mentions_of(condition)
            if namespace := (condition.requests and condition.requests.namespace) or condition.namespace:
                self._namespaces.add(namespace)

    async def require_all_existed(self) -> None:
        """Raises InputError for the first namespace, name or label in use that has never existed."""
        namespaces = self.state.namespaces
        known = {*self.cluster.cache.objects(NAMESPACES), *self.state.log.deleted[NAMESPACES.id]}
        for name in sorted(self._namespaces):
            if ("", namespaces.real_name(name)) not in known:
                remedy = suggest(name, namespaces.aliases) if namespaces.aliases else "create it first"
                raise InputError(f"a condition names the namespace {name!r}, which never existed; {remedy}")
        for mention in self.mentions:
            if problem := await self._explain_absence(mention.subject):
                raise InputError(f"{problem} If that is intended, add 'mayNotExist: true'.", mention.place)

    def require_reachable(self, conditions: Iterable[Condition]) -> None:
        """Raises InputError if failed conditions name a node or a pod that was never created."""
        for condition in conditions:
            if condition.may_not_exist or condition.attempts or (condition.count and not condition.count.min):
                continue
            nodes = [self._absent_node(name) for name in condition.bound_to or ()]
            problem = nodes[0] if nodes and all(nodes) else ""
            resource = {"Pod": PODS, "Node": NODES}.get(condition.kind_name)
            if not problem and resource and not self._others_may_create_pods():
                problem = self._absent_objects(
                    Selection(condition, resource, self.state.namespaces.real_name)
                )
            if problem:
                raise InputError(problem, condition.place)

    def _others_may_create_pods(self) -> bool:
        """Whether there is a controller, a workload, or a custom resource that an operator may act on."""
        groups = self.state.log.changed_groups()
        has_operand = any(map(is_custom_group, groups)) and self.state.target.has_role(
            "operator", "controller"
        )
        return bool(self.state.controllers or groups & {"apps", "batch"} or has_operand)

    async def _explain_absence(self, subject: Subject) -> str:
        """Returns a message with a suggestion if the subject never existed, or "" if it has existed."""
        match subject:
            case Objects(reference):
                return self._absent_objects(self.resolver.select_again(reference))
            case NodeName(name):
                return self._absent_node(name)
            case FieldValue(reference):
                return self._absent_value(subject, self.resolver.select_again(reference).resource)
            case RequestSubject(requests):
                if requests.path:
                    return await self._absent_path(requests.path)
                return await self._absent_request_subject(subject)

    def _versions(self, resource: Resource) -> Iterator[Obj]:
        """Yields every version of the resource's objects that the scenario has seen."""
        changes = (change for change in self.state.log.changes if change.resource_id == resource.id)
        past = (obj for change in changes for obj in (change.old, change.new) if obj)
        for obj in chain(self.cluster.cache.objects(resource).values(), past):
            if not self.state.namespaces.is_foreign(key_of(obj)[0]):
                yield obj

    def _metadata_versions(self, resource: Resource) -> Iterator[Obj]:
        """Yields `_versions`, and the metadata of objects that components wrote, even if unwatched."""
        yield from self._versions(resource)
        for call in self.state.history.calls:
            if call.resource_id == resource.id and call.took_effect and call.name:
                yield {"metadata": {"namespace": call.namespace, "name": call.name, "labels": call.labels}}

    def _absent_objects(self, selection: Selection) -> str:
        if any(map(selection.selects, self._metadata_versions(selection.resource))):
            return ""
        reference, others = selection.reference, list(self._metadata_versions(selection.resource))
        problem = f"{reference.subject()} never existed in this scenario"
        here = [obj for obj in others if key_of(obj)[0] == selection.namespace]
        if reference.object_name is None:
            labels = {one_line({key: value}) for obj in here for key, value in labels_of(obj).items()}
            wanted = [one_line({key: value}) for key, value in reference.selector.items()]
            missing = [label for label in wanted if label not in labels]
            return _with_suggestion(problem, missing[0], labels) if missing else f"{problem}."
        if reference.object_name in map(name_of, others):
            return f"{problem}; there was one in another namespace, so check 'namespace'."
        names = self.state.namespaces.aliases if selection.resource == NAMESPACES else map(name_of, here)
        return _with_suggestion(problem, reference.object_name, names)

    def _absent_node(self, name: str) -> str:
        nodes = set(map(name_of, self._versions(NODES)))
        if name in nodes or name in map(node_of, self._versions(PODS)):
            return ""
        return _with_suggestion(f"node {name} never existed in this scenario", name, nodes)

    def _absent_value(self, wanted: FieldValue, resource: Resource) -> str:
        objects, path = list(self._versions(resource)), wanted.path
        values = set(map(as_text, _values_at(objects, path)))
        problem = f"no {resource.kind} in this scenario ever had {'.'.join(path)}"
        if wanted.is_label and not values:
            keys = {
                key for found in _values_at(objects, path[:-1]) if isinstance(found, dict) for key in found
            }
            return _with_suggestion(problem, path[-1], keys)
        if wanted.value is None or any(not mismatch(wanted.value, value, path) for value in values):
            return ""
        if not wanted.is_label:  # A field that holds a name may be said not to hold another object's name.
            names = {
                name_of(obj) for other in self.cluster.cache.resources() for obj in self._versions(other)
            }
            if wanted.value in (*names, self.state.target.scheduler_name, "default-scheduler"):
                return ""
        return _with_suggestion(f"{problem} set to {wanted.value!r}", as_text(wanted.value), values)

    async def _absent_request_subject(self, subject: RequestSubject) -> str:
        pattern = self.resolver.pattern(subject.requests, pod=subject.pod, namespace=subject.namespace)
        plural, dot, group = pattern.resource.partition(".")
        named = await self.cluster.discovery.by_plural(plural, group if dot else None) if plural else None
        resources = [named] if named else [] if plural else self.cluster.cache.resources()
        keys = {key_of(obj) for resource in resources for obj in self._versions(resource)}
        keys |= {call.key for call in self.state.history.calls if call.name and plural in ("", call.resource)}
        names = {name for namespace, name in keys if pattern.namespace in ("", namespace)}
        if pattern.name in names or (named and await self._is_stored(named, pattern.namespace, pattern.name)):
            return ""
        noun = named.kind if named else "object"
        problem = f"the requests name the {noun} {pattern.name!r}, which never existed in this scenario"
        if pattern.name in (name for _, name in keys):
            return f"{problem}; check 'namespace', since there was one outside that namespace."
        return _with_suggestion(problem, pattern.name, names)

    async def _is_stored(self, resource: Resource, namespace: str, name: str) -> bool:
        """Whether the API server has the object. This finds older objects of unwatched resources."""
        if resource != PODS and "list" in resource.verbs and (resource.namespaced or not namespace):
            with suppress(ApiError):
                params = {"fieldSelector": f"metadata.name={name}"}
                return bool((await self.cluster.client.read_all(resource, namespace, params=params))[0])
        return False

    async def _absent_path(self, path: str) -> str:
        listed_paths = (await self.cluster.client.call("GET", "/"))["paths"]
        served = {*listed_paths, *(call.path for call in self.state.history.calls)}
        path = path.rstrip("/")
        # The server lists its API groups and versions, but not the resources below them.
        parents = (known for known in served if known.count("/") > 1)
        if path in (known.rstrip("/") for known in served) or any(path.startswith(f"{p}/") for p in parents):
            return ""
        return _with_suggestion(f"the API server does not serve the path {path}", path, served)


def _values_at(value: Any, path: tuple[str, ...]) -> Iterator[Any]:
    """Yields the values at a path, looking into every item of the lists on the way."""
    if isinstance(value, list):
        for item in value:
            yield from _values_at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict) and path[0] in value:
        yield from _values_at(value[path[0]], path[1:])


def _with_suggestion(problem: str, word: str, choices: Iterable[str]) -> str:
    known = set(choices)
    if not known:
        return f"{problem}."
    remedy = suggest(word, known)
    return f"{problem}; {remedy}" if remedy.endswith("?") else f"{problem}; {remedy}."

"""A generated test case: a pod that can't be scheduled, and a change after which it can."""

from dataclasses import dataclass
from functools import cached_property

from pytest_schedtest.explore.cluster_model import (
    ALIASES,
    THROTTLES,
    ClusterModel,
    PlannedChange,
    namespace_variable,
    stays_terminating,
    strings_in,
)
from pytest_schedtest.explore.fit import blocking_rules, blocking_rules_now
from pytest_schedtest.explore.fit_storage import claims_of, unbound_claims
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.pods import node_of

NO_NODES = "no-nodes"

_COUNTING_RULES = {"resources", "gates", "port", "throttle", NO_NODES}
_INTRICATE_FIELDS = {
    "podAffinity",
    "podAntiAffinity",
    "topologySpreadConstraints",
    "priority",
    "volumes",
    "claims",
}


@dataclass(frozen=True, eq=False)
class GeneratedCase:
    """A cluster (`objects`) whose pod stays pending through `earlier_changes`, and fits after `change`."""

    objects: list[Obj]
    earlier_changes: list[PlannedChange]
    change: PlannedChange
    fault: str = ""
    variants: tuple[str, ...] = ()
    alone: bool = False
    """Whether the case runs by itself, because the change of another case might wake its pod too."""

    @cached_property
    def start(self) -> ClusterModel:
        return ClusterModel().after({"create": body} for body in self.objects)

    @cached_property
    def before(self) -> ClusterModel:
        return self.start.after(step for change in self.earlier_changes for step in change.steps)

    @cached_property
    def end(self) -> ClusterModel:
        return self.before.after(self.change.steps)

    @cached_property
    def rules(self) -> tuple[str, ...]:
        """Returns the scheduling rules that stop blocking the pod, or () if the outcome is ambiguous."""
        try:
            return lifted_rules(self.before, self.end) if self._is_valid() else ()
        except KeyError:
            return ()

    @cached_property
    def other_rules(self) -> tuple[str, ...]:
        """Returns the rules that block the pod on some node at first, and that the change does not lift."""
        start = self.start
        found = (blocking_rules_now(start, start.pending_pod, node, lenient=True) for node in start.nodes)
        return tuple(sorted(set().union(*found) - set(self.rules)))

    @property
    def fits_by_counting(self) -> bool:
        """Whether only simple rules block the pod (resources, ports, gates), so its fit is beyond doubt."""
        return set(self.rules) <= _COUNTING_RULES and not _INTRICATE_FIELDS & strings_in(self.objects)

    @property
    def must_run_alone(self) -> bool:
        """Whether the case can't share a cluster with other cases: it is `alone`, or it adds a node."""
        # When a node joins, the node selector that keeps cases apart would itself wake the pod.
        return self.alone or self.change.kind in ("node-joins", "node-replaced")

    def _is_valid(self) -> bool:
        clusters = [self.start]
        for step in (step for change in self.earlier_changes for step in change.steps):
            clusters.append(clusters[-1].after([step]))
        used = strings_in([self.objects, self.earlier_changes, self.change])
        namespaces = [alias for alias in ALIASES if {alias, namespace_variable(alias)} & used]
        nodes = {node_of(pod) for pod in (*self.start.bound_pods, *self.end.bound_pods)}
        return (
            all(self.start.get("Namespace", alias) for alias in namespaces)
            and all(map(is_blocked, clusters))
            and all(map(_is_documented, (*clusters, self.end)))
            and all(self.start.get("Node", node) or self.end.get("Node", node) for node in nodes)
            and (not self.start.nominee or (not self.earlier_changes and _must_preempt(self.start)))
        )


def is_blocked(cluster: ClusterModel) -> bool:
    """Returns whether the pending pods fit on no node, even if unclear rules are read in their favour."""
    pods = cluster.pending_pods
    return bool(cluster.pending_pod) and not any(_feasible_nodes(cluster, pod, lenient=True) for pod in pods)


def lifted_rules(before: ClusterModel, after: ClusterModel) -> tuple[str, ...]:
    """Returns the rules that kept the pod off the node that now fits, or off any node if that is new."""
    pods = after.pending_pods
    opened = _feasible_nodes(after, pods[0], lenient=False)
    if not opened or (len(pods) > 1 and not _has_room_for_both(after, pods)):
        return ()
    if before.nominee:
        return ("nomination",)
    old = before.get("Node", opened[0])
    nodes, pod = [old] if old else before.nodes, before.pending_pod
    found = {rule for node in nodes for rule in blocking_rules(before, pod, node, lenient=True)}
    return tuple(sorted(found)) or (NO_NODES,)


def _feasible_nodes(cluster: ClusterModel, pod: Obj, *, lenient: bool) -> list[str]:
    return [
        name_of(node) for node in cluster.nodes if not blocking_rules(cluster, pod, node, lenient=lenient)
    ]


def _has_room_for_both(cluster: ClusterModel, pods: list[Obj]) -> bool:
    """Returns whether both pods fit, whichever is scheduled first and on whichever node."""
    return all(
        _feasible_nodes(cluster, first, lenient=False)
        and all(
            _feasible_nodes(cluster.with_pod_on(first, node), second, lenient=False)
            for node in _feasible_nodes(cluster, first, lenient=True)
        )
        for first, second in (pods, pods[::-1])
    )


def _is_documented(cluster: ClusterModel) -> bool:
    """Returns whether Kubernetes' docs define the outcome for this cluster's combination of features."""
    pods = cluster.pending_pods
    kinds = ("PersistentVolume", "PersistentVolumeClaim")
    claims = [name for pod in cluster.bound_pods for name in claims_of(pod)]
    if not all(cluster.get(kind, name) for name in claims for kind in kinds):
        return False
    if len(pods) > 1 and (unbound_claims(cluster, pods[0]) or "resourceClaims" in pods[0]["spec"]):
        return False
    if not pods[0]["spec"].get("priority"):
        return True
    is_complicated = {"volumes", "topologySpreadConstraints"} & set(pods[0]["spec"]) or cluster.all(
        *THROTTLES
    )
    return not (
        is_complicated or len(pods) > 1 or any(map(stays_terminating, cluster.bound_pods)) or cluster.nominee
    )


def _must_preempt(cluster: ClusterModel) -> bool:
    """Returns whether the nominated pod must preempt the only bound pod, which then stays terminating."""
    nominee = cluster.nominee
    if len(cluster.bound_pods) != 1 or len(cluster.nodes) != 1 or not nominee["spec"].get("priority"):
        return False
    (victim,), (node,) = cluster.bound_pods, cluster.nodes
    return (
        stays_terminating(victim)
        and name_of(node) == node_of(victim)
        and blocking_rules_now(cluster, nominee, node, lenient=True) == {"resources"}
        and not blocking_rules_now(cluster.with_pod_on(victim, None), nominee, node, lenient=False)
    )

"""Moving pods off nodes that they would not be placed on now."""

from collections.abc import Iterator

from pytest_schedtest.bundled.descheduler.node_sets import union
from pytest_schedtest.bundled.descheduler.plan import Move, Plan
from pytest_schedtest.bundled.descheduler.ranking import ranked
from pytest_schedtest.bundled.descheduler.settings import NodeAffinity, NodeTaints, PodAntiAffinity
from pytest_schedtest.bundled.descheduler.snapshot import Node, Resident
from pytest_schedtest.kube.taints import untolerated


def enforce_node_affinity(plan: Plan, strategy: NodeAffinity) -> Iterator[Move]:
    for node in plan.sources:
        misfits = [
            pod
            for pod in node.pods
            if (strategy.bare_selectors or pod.required("nodeAffinity"))
            and not node.bit & plan.index.wanted_by(pod)
            and plan.may_evict(pod, strategy)
        ]
        for pod in ranked(misfits, ["low-priority"], plan):
            yield from plan.propose(pod, plan.destinations, "the node no longer has the labels that it needs")


def enforce_node_taints(plan: Plan, strategy: NodeTaints) -> Iterator[Move]:
    tainted = [node for node in plan.sources if node.obj["spec"].get("taints")]
    # A PreferNoSchedule taint bars no pod, but one that landed there would be evicted again.
    discouraging = union(node.bit for node in tainted if _is_discouraging(node, strategy))
    for node in tainted:
        found = {pod: offending_taint(pod, node, strategy) for pod in node.pods}
        misfits = [pod for pod, taint in found.items() if taint and plan.may_evict(pod, strategy)]
        for pod in ranked(misfits, ["low-priority"], plan):
            reason = f"it does not tolerate the taint {found[pod]}"
            yield from plan.propose_removal(pod, ~discouraging, reason, strategy)


def enforce_pod_anti_affinity(plan: Plan, strategy: PodAntiAffinity) -> Iterator[Move]:
    """Each pod is checked after the evictions before it, so of two that repel each other only one goes."""
    pods = [pod for node in plan.sources for pod in node.pods if pod.required("podAntiAffinity")]
    for pod in ranked(pods, ["low-priority"], plan):
        home = plan.snapshot.by_name[pod.node]
        if plan.may_evict(pod, strategy) and home.bit & plan.fit.neighbours.avoided_by(pod):
            yield from plan.propose_removal(pod, ~0, "it breaks its required pod anti-affinity", strategy)


def offending_taint(pod: Resident, node: Node, strategy: NodeTaints) -> str:
    """The first that the strategy minds and the pod does not tolerate, or an empty text."""
    return next(_minded(untolerated(node.obj, pod.tolerations, strategy.effects), strategy), "")


def _is_discouraging(node: Node, strategy: NodeTaints) -> bool:
    return any(_minded(untolerated(node.obj, (), {"PreferNoSchedule"} & {*strategy.effects}), strategy))


def _minded(taints: list[dict[str, str]], strategy: NodeTaints) -> Iterator[str]:
    for taint in taints:
        name = f"{taint['key']}={taint['value']}" if taint.get("value") else taint["key"]
        names = {name, taint["key"]}
        if not names & strategy.excluded and (strategy.included is None or names & strategy.included):
            yield f"{name}:{taint['effect']}"

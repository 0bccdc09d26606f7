"""The moves of a round, from each of its strategies in turn."""

from collections.abc import Callable, Iterator
from typing import Any

from pytest_schedtest.bundled.descheduler import misfits, pod_states, settings
from pytest_schedtest.bundled.descheduler.busy_nodes import relieve_busy_nodes
from pytest_schedtest.bundled.descheduler.duplicates import remove_duplicates
from pytest_schedtest.bundled.descheduler.plan import Move, Plan
from pytest_schedtest.bundled.descheduler.spare_nodes import empty_spare_nodes
from pytest_schedtest.bundled.descheduler.topology_spread import enforce_topology_spread

_PROPOSERS: dict[type[settings.Strategy], Callable[[Plan, Any], Iterator[Move]]] = {
    settings.BusyNodes: relieve_busy_nodes,
    settings.SpareNodes: empty_spare_nodes,
    settings.Duplicates: remove_duplicates,
    settings.TopologySpread: enforce_topology_spread,
    settings.NodeAffinity: misfits.enforce_node_affinity,
    settings.NodeTaints: misfits.enforce_node_taints,
    settings.PodAntiAffinity: misfits.enforce_pod_anti_affinity,
    settings.Restarts: pod_states.remove_restarting_pods,
    settings.Lifetime: pod_states.remove_old_pods,
    settings.FailedPods: pod_states.remove_failed_pods,
}


def proposals(plan: Plan) -> Iterator[Move]:
    """Tell the plan of each move that is carried out before asking for the next."""
    for strategy in plan.settings.strategies:
        moves = _PROPOSERS[type(strategy)](plan, strategy)
        while not plan.is_spent and (move := next(moves, None)):
            yield move

"""The eviction strategies. A new one needs its args in `config/args.py`, and a function listed here."""

from collections.abc import Callable, Iterator
from typing import Any

from pytest_schedtest.bundled.descheduler.config import args
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.strategies import pod_states, violations
from pytest_schedtest.bundled.descheduler.strategies.busy_nodes import relieve_busy_nodes
from pytest_schedtest.bundled.descheduler.strategies.duplicates import remove_duplicates
from pytest_schedtest.bundled.descheduler.strategies.spare_nodes import empty_spare_nodes
from pytest_schedtest.bundled.descheduler.strategies.topology_spread import enforce_topology_spread

_PROPOSERS: dict[type[args.StrategyArgs], Callable[[EvictionPlan, Any], Iterator[Move]]] = {
    args.LowUtilizationArgs: relieve_busy_nodes,
    args.HighUtilizationArgs: empty_spare_nodes,
    args.DuplicatesArgs: remove_duplicates,
    args.SpreadArgs: enforce_topology_spread,
    args.NodeAffinityArgs: violations.enforce_node_affinity,
    args.NodeTaintsArgs: violations.enforce_node_taints,
    args.AntiAffinityArgs: violations.enforce_pod_anti_affinity,
    args.RestartsArgs: pod_states.remove_restarting_pods,
    args.LifetimeArgs: pod_states.remove_old_pods,
    args.FailedArgs: pod_states.remove_failed_pods,
}


def proposals(plan: EvictionPlan) -> Iterator[Move]:
    """Yields each strategy's moves. Pass a successful move to `plan.carry_out` before taking the next."""
    for strategy in plan.settings.strategies:
        moves = _PROPOSERS[type(strategy.args)](plan, strategy)
        while not plan.is_at_limit and (move := next(moves, None)):
            yield move

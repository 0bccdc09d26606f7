"""What the descheduler is to do, whichever kind of file said it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pytest_schedtest.bundled.descheduler.window import Window
from pytest_schedtest.kube.objects import Key, Obj

CRITICAL_PRIORITY = 2_000_000_000

Shares = Mapping[str, Fraction]
"""A share of a node's allocatable, from 0 to 1, for each resource."""


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The pods that a strategy may touch. An empty `include` stands for every namespace."""

    include: frozenset[str] = frozenset()
    exclude: frozenset[str] = frozenset()
    pod_labels: Obj = field(default_factory=dict)
    namespace_labels: Obj = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Protections:
    """The pods in scope that stay all the same. Mirror, static and terminating ones always do."""

    daemons: bool = True
    local_storage: bool = True
    failed_ownerless: bool = True
    claims: bool = False
    reluctant: bool = False
    from_priority: int | None = CRITICAL_PRIORITY
    min_replicas: int = 0
    min_age: float = 0
    outside: Obj = field(default_factory=dict)
    """Pods that this selector leaves out."""


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """One reason to evict."""

    scope: Scope = field(default_factory=Scope)
    protections: Protections = field(default_factory=Protections)

    @property
    def evicts_finished_pods(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Removal(Strategy):
    """A reason that holds even if the pod has nowhere to go. With `needs_fit`, such a pod stays."""

    needs_fit: bool = True


@dataclass(frozen=True, kw_only=True)
class BusyNodes(Strategy):
    """A node is busy above any share of `busy`, and spare at or below every share of `spare`."""

    busy: Shares
    spare: Shares
    ranking: Sequence[str]
    min_spare_nodes: int = 1
    per_node: int | None = None


@dataclass(frozen=True, kw_only=True)
class SpareNodes(Strategy):
    """A node at or below every share of `spare` is emptied."""

    spare: Shares
    min_spare_nodes: int = 1
    only_requesting: bool = False
    """Whether only pods that request one of those resources go."""


@dataclass(frozen=True, kw_only=True)
class TopologySpread(Strategy):
    """A topology domain is beyond maxSkew. `constraints` has the values of whenUnsatisfiable that count."""

    constraints: frozenset[str] = frozenset({"DoNotSchedule"})


@dataclass(frozen=True, kw_only=True)
class Duplicates(Strategy):
    """A node has more than its share of one workload's pods."""

    spared_kinds: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class NodeAffinity(Strategy):
    """A pod's node no longer meets its required affinity or, with `bare_selectors`, its selector alone."""

    bare_selectors: bool = True


@dataclass(frozen=True, kw_only=True)
class NodeTaints(Removal):
    """A pod does not tolerate its node. Taints are named as `key` or `key=value`."""

    effects: tuple[str, ...] = ("NoSchedule",)
    included: frozenset[str] | None = None
    excluded: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class PodAntiAffinity(Removal):
    """A pod shares a topology domain with a pod that its required anti-affinity selects."""


@dataclass(frozen=True, kw_only=True)
class PodState(Removal):
    """A reason in the pod's own status. A filter that is empty allows every pod."""

    status_lists: frozenset[str]
    """The lists of container statuses that are read, such as `initContainerStatuses`."""

    @property
    def evicts_finished_pods(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Restarts(PodState):
    """A pod's containers have restarted at least `threshold` times in all."""

    threshold: int
    states: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A pod condition that has these fields, and that last changed at least `min_age` seconds ago."""

    fields: Mapping[str, str]
    min_age: int | None


@dataclass(frozen=True, kw_only=True)
class Lifetime(PodState):
    """A pod is older than `max_age` seconds, and passes every other filter."""

    max_age: int | None
    states: frozenset[str]
    conditions: Sequence[Condition]
    exit_codes: frozenset[int]
    kinds: frozenset[str]
    spared_kinds: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class FailedPods(PodState):
    """A pod has failed, and was created at least `min_age` seconds ago."""

    min_age: int
    reasons: frozenset[str]
    exit_codes: frozenset[int]
    spared_kinds: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The most evictions in one round. None is no limit."""

    total: int | None = None
    per_node: int | None = None
    per_namespace: int | None = None
    per_workload: int | None = None


@dataclass(frozen=True, kw_only=True)
class Triggers:
    """What starts a round after the first. An interval of 0 is none."""

    node_events: bool = False
    after_recovery: bool = False
    interval: float = 0

    def __bool__(self) -> bool:
        return self.node_events or self.after_recovery or self.interval > 0


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The Lease that elects a leader. Times are in seconds."""

    key: Key
    duration: float
    renew_deadline: float
    retry_period: float


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Strategies run in order, and share the limits."""

    strategies: Sequence[Strategy]
    limits: Limits = field(default_factory=Limits)
    node_labels: Sequence[Obj] = ()
    triggers: Triggers = field(default_factory=Triggers)
    window: Window | None = None
    recovery_timeout: float | None = None
    """With None, the next round does not wait for replacements."""
    pause: float = 0
    """The least time from an eviction to the next round."""
    grace: int | None = None
    dry_run: bool = False
    once: bool = False
    lease: Lease | None = None
    health_port: int = 0

"""The data of one scenario while it runs."""

from collections.abc import Callable

from pytest_schedtest.cluster.controllers import GARBAGE_COLLECTOR, loop_name
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.errors import InapplicableError
from pytest_schedtest.harness.model.header import ScenarioHeader, lack_of_features
from pytest_schedtest.harness.model.templates import Templates
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.state.armed_faults import ArmedFaults
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.harness.state.namespaces import Namespaces
from pytest_schedtest.kube.objects import Key, Obj, key_of, merge_patch
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.target.component import Component
from pytest_schedtest.target.features import INCLUDES
from pytest_schedtest.target.profiles import profiles_of


class ScenarioState:
    """Holds the scenario's namespaces, variables, faults and events. A new one is made for each scenario."""

    def __init__(self, cluster: ClusterContext, installed: InstalledTarget, header: ScenarioHeader) -> None:
        self.header = header
        self.target = target = installed.target
        self.namespaces = Namespaces(cluster.prefix, cluster.new_name())
        self.variables = VariableScope(
            {
                "namespace": self.namespaces.own,
                "namespaces": self.namespaces.aliases,
                "schedulerName": target.scheduler_name,
                "param": installed.params,
            }
        )
        self.profiles = profiles_of(target, installed.params)
        parts = [target.pod_template, target.node_template, target.claim_template]
        self.templates = Templates(self.profiles.names, *self.variables.resolve(parts))
        canary_parts = [*parts, target.canary_template]
        self.canary_templates = Templates(
            self.profiles.names, *self.variables.resolve(canary_parts, namespace=installed.canary.namespace)
        )
        """The templates for the pods in the canary's namespace."""
        self.all_controllers = [*header.controllers, *target.controllers]
        """The controllers of kube-controller-manager that run during the scenario."""
        self.has_garbage_collector = GARBAGE_COLLECTOR in map(loop_name, self.all_controllers)
        of_target = (name for name in target.controllers if loop_name(name) != GARBAGE_COLLECTOR)
        self.controllers = [*header.controllers, *of_target]
        """Those of them that may act at any time. A target's garbage collector only follows deletions."""
        self.writer = Writer(cluster, controllers=self.controllers)
        self.log = EventLog(self.namespaces.is_foreign)
        self.history = self.log.history
        self.pods = cluster.pods
        self.faults = ArmedFaults()
        self.request_patterns: list[Pattern] = []
        """The request patterns that conditions have used. A failure message lists the matching requests."""
        self.is_held: Callable[[Obj], bool] = lambda _: False
        """Whether the target's permit driver holds a pod."""
        self.hold_location = ""
        self.rejected_at = 0.0
        """When a held pod was last rejected."""
        self.log_offsets = {name: component.log.size() for name, component in installed.components.items()}
        """The size of each component's log when the scenario began."""

    def templates_in(self, namespace: str) -> Templates:
        """Returns the templates for an object in this namespace. They put a pod in that namespace's queue."""
        if not any(INCLUDES.get(feature, feature) == "quota" for feature in self.header.requires):
            return self.templates
        parts = self.variables.resolve(
            [self.target.pod_template, self.target.queue_template], queue=namespace
        )
        return Templates(self.profiles.names, merge_patch(*parts), self.templates.node, self.templates.claim)

    def require_feature(self, feature: str) -> None:
        if feature not in self.target.offers():
            raise lack_of_features(self.target, [feature], InapplicableError)

    def is_ours(self, pod: Obj) -> bool:
        """Whether the pod belongs to this scenario, and names one of the target's schedulers."""
        return self.profiles.serves(pod) and not self.namespaces.is_foreign(key_of(pod)[0])

    def is_waiting(self, pod: Obj) -> bool:
        """Whether the target should be trying to place the pod."""
        return not (node_of(pod) or gates_of(pod)) and self.is_ours(pod)

    def has_node(self, key: Key) -> bool:
        return key in self.pods and bool(node_of(self.pods[key]))

    def log_tail(self, component: Component, lines: int) -> list[str]:
        """Returns the last lines that a component has logged during this scenario."""
        return component.tail(lines, since=self.log_offsets.get(component.name, 0))

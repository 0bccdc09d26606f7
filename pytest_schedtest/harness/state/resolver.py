"""Turns the names that a scenario writes into the objects and requests that they stand for."""

from dataclasses import dataclass, field

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Failure
from pytest_schedtest.harness.model.references import Reference, Selection
from pytest_schedtest.harness.model.requests import RequestFilter
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.target.model import DEPLOYED


@dataclass(eq=False)
class Resolver:
    """Resolves references to objects, and request filters, for one scenario."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    _resources: dict[tuple[str, str], Resource] = field(default_factory=dict)

    async def select(self, reference: Reference) -> Selection:
        """Resolves a reference to a Selection, and starts an informer for the reference's kind."""
        resource = await self.cluster.resource(reference.kind_name, reference.api_version)
        self._resources[reference.kind_name, reference.api_version] = resource
        return self.select_again(reference)

    def select_again(self, reference: Reference) -> Selection:
        """Resolves a reference whose kind `select` has looked up before, even if its CRD is now gone."""
        resource = self._resources[reference.kind_name, reference.api_version]
        return Selection(reference, resource, self.state.namespaces.real_name)

    def pattern(self, requests: RequestFilter, *, pod: str | None, namespace: str | None) -> Pattern:
        """Converts a request filter, and the `pod` and `namespace` beside it, to the proxy's Pattern."""
        self.state.require_feature("proxy")
        if requests.by == DEPLOYED and DEPLOYED not in self.installed.components:
            self.state.require_feature("images")
            by = [DEPLOYED]
        else:
            by = [component.name for component in self.installed.named(requests.by)] if requests.by else []
        return requests.pattern(
            pod=pod, namespace=namespace, real_name=self.state.namespaces.real_name, by=by
        )

    async def find_existing(self, reference: Reference) -> tuple[Resource, list[Obj]]:
        """Returns the objects that a step is to change. Raises InputError if there are none."""
        selection = await self.select(reference)
        if found := selection.among(self.cluster.cache.objects(selection.resource)):
            return selection.resource, found
        subject = reference.subject()
        # If a component removed the object, that is its failure, and not the scenario's mistake.
        for call in self.state.history.calls:
            is_removal = call.took_effect and (call.verb == "delete" or call.is_eviction)
            if is_removal and call.resource_id == selection.resource.id and call.key == selection.key:
                text = f"{call.by} had removed {subject}"
                raise Failure(text, expected=f"{subject} still there", happened=text, about=[call.key])
        raise InputError(f"found no {subject}; create it first, or `expect` it if a component creates it")

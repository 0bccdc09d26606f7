"""The step `resize`."""

from collections.abc import Iterator

from pytest_schedtest.cluster.agent import SWITCH, is_off
from pytest_schedtest.cluster.resizing import Stage, is_resizing
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.scalars import ObjectName, Quantity, Text
from pytest_schedtest.harness.model.errors import InapplicableError
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.sync.synchronizer import Write
from pytest_schedtest.kube.objects import Obj, dig, key_of
from pytest_schedtest.kube.pods import amounts, node_of
from pytest_schedtest.kube.versions import format_version

_FIRST_RELEASE = (1, 33)


class Resize(Step):
    """Changes a pod's requests in place, and waits until the node agent has gone as far as it can."""

    verb = "resize"

    pod: ObjectName
    namespace: Text | None = None
    container: Text = ""
    """A container or a sidecar. The default is the pod if it has requests of its own, or else its first."""
    cpu: Quantity | None = None
    """The new request. Without cpu and memory, the step lets an earlier resize continue."""
    memory: Quantity | None = None
    until: Stage = "done"
    """Where the node agent stops: with only the spec changed, with the new size allocated, or at the end."""

    def facts(self) -> StepFacts:
        return StepFacts(references=[(self._reference(), self._place)])

    def planned_write(self, context: StepContext, /) -> Write | None:
        key = context.state.namespaces.real_name(self.namespace), self.pod
        return Write.OTHER if context.state.has_node(key) else Write.WAITING_POD

    async def perform(self, context: StepContext, /) -> Obj:
        cluster, writer = context.cluster, context.state.writer
        resource, (pod,) = await context.resolver.find_existing(self._reference())
        if cluster.backend.version < _FIRST_RELEASE:
            raise InapplicableError(
                f"it resizes a pod, which takes Kubernetes {format_version(_FIRST_RELEASE)}"
            )
        node = cluster.nodes.get(("", node_of(pod)))
        if node and self.until != "requested" and (is_off(pod) or is_off(node)):
            raise InputError(f"the annotation {SWITCH} keeps the node agent from this resize; remove it")
        if self.cpu is None and self.memory is None and not is_resizing(pod):
            raise InputError(f"pod {self.pod} has no resize under way; give 'cpu' or 'memory'")
        context.sync.note_change()
        if operations := list(self._operations(pod)):
            cluster.agent.resize(key_of(pod), "requested")
            await writer.patch(resource, pod, operations, subresource="resize")
            await writer.wait_until_cached()
        cluster.agent.resize(key_of(pod), self.until)
        await cluster.wait(lambda: cluster.agent.idle, "the node agent")
        return cluster.pods.get(key_of(pod), pod)

    def _reference(self) -> Reference:
        return Reference.model_construct(pod=self.pod, namespace=self.namespace)

    def _operations(self, pod: Obj) -> Iterator[Obj]:
        """Yields a JSON patch. A limit that equals its request follows it, so that the QoS class is kept."""
        path, owner = self._owner(pod["spec"])
        requests, limits = (dig(owner, "resources", part) or {} for part in ("requests", "limits"))
        new = {name: amount for name in ("cpu", "memory") if (amount := getattr(self, name)) is not None}
        if new:
            following = {
                name: new[name]
                for name in new
                if amounts(limits).get(name, -1) == amounts(requests).get(name)
            }
            sizes = {"requests": requests | new, "limits": limits | following}
            yield {"op": "add", "path": f"{path}/resources", "value": owner.get("resources", {}) | sizes}

    def _owner(self, spec: Obj) -> tuple[str, Obj]:
        """Returns the JSON pointer and the spec of the container, or of the pod, that is resized."""
        if not self.container:
            return ("/spec", spec) if spec.get("resources") else ("/spec/containers/0", spec["containers"][0])
        named = {
            container["name"]: (f"/spec/{field}/{index}", container)
            for field in ("containers", "initContainers")
            for index, container in enumerate(spec.get(field) or ())
        }
        if self.container not in named:
            raise InputError(
                f"pod {self.pod} has no container {self.container!r}; {suggest(self.container, named)}"
            )
        return named[self.container]

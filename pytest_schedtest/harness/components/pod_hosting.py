"""Prepares a cluster with a real node, such as kind, to run a target's components as pods."""

from pytest_schedtest.cluster.rewriter import pod_spec_of
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import NAMESPACES
from pytest_schedtest.target.component import Component
from pytest_schedtest.target.pod_process import PodEnvironment


class PodHosting:
    """Prepares the namespace and images for components that run as pods, if the cluster has a real node."""

    def __init__(self, cluster: ClusterContext, writer: Writer) -> None:
        self._cluster = cluster
        self._host = cluster.backend.pod_host
        self._writer = writer
        self._environment: PodEnvironment | None = None
        self._provided: set[str] = set()

    async def environment(self) -> PodEnvironment | None:
        """Returns the namespace, node and proxy URL for component pods. The first call sets them up."""
        cluster, host = self._cluster, self._host
        if host and self._environment is None:
            namespace = cluster.new_name()
            await self._writer.create(new_manifest(NAMESPACES, namespace))
            url = await cluster.proxy.listen(await host.route())
            self._environment = PodEnvironment(
                cluster.client, namespace, host.node, url, cluster.proxy.authority.pem, cluster.scale
            )
        return self._environment

    async def load_images_of(self, manifest: Obj) -> None:
        """Loads a workload's container images onto the real node, if there is one. Raises ClusterError."""
        if self._host:
            spec = pod_spec_of(manifest, manifest["kind"]) or {}
            for container in [*(spec.get("initContainers") or ()), *(spec.get("containers") or ())]:
                await self._host.load(str(dig(container, "image")))

    async def provide_image(self, component: Component) -> None:
        """Builds a component's image if needed, and loads it onto the node, once. Raises ClusterError."""
        host, render = self._host, component.render
        if not (host and component.pod_environment) or component.name in self._provided:
            return
        image = render(component.spec.image)
        if build := component.spec.build:
            args = {name: render(value) for name, value in build.args.items()}
            await host.build(
                image, context=render(build.context), dockerfile=render(build.dockerfile), args=args
            )
        await host.load(image)
        self._provided.add(component.name)

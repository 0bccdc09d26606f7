"""Getting a cluster ready to run a target's components as pods."""

from pytest_schedtest.cluster.shared.rewriter import pod_spec_of
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.target.component import Component
from pytest_schedtest.target.pod_process import PodEnvironment


class Harbour:
    """Each thing is done once for a target. Raises ClusterError."""

    def __init__(self, site: Site, writer: Writer) -> None:
        self._site = site
        self._writer = writer
        self._pod_environment: PodEnvironment | None = None
        self._supplied: set[str] = set()

    async def pod_environment(self) -> PodEnvironment | None:
        """None if the cluster has no node for them."""
        site, host = self._site, self._site.cluster.pod_host
        if host and self._pod_environment is None:
            namespace = site.new_name()
            await self._writer.create(
                {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}, ""
            )
            url = await site.proxy.listen(await host.route())
            self._pod_environment = PodEnvironment(
                site.client, namespace, host.node, url, site.proxy.authority.pem, site.scale
            )
        return self._pod_environment

    async def supply_for(self, manifest: Obj) -> None:
        """Load the images of a workload that the target installs."""
        if host := self._site.cluster.pod_host:
            spec = pod_spec_of(manifest, manifest["kind"]) or {}
            for container in [*(spec.get("initContainers") or ()), *(spec.get("containers") or ())]:
                await host.load(str(dig(container, "image")))

    async def supply(self, component: Component) -> None:
        """Build its image, if the target says how, and load it."""
        host, render = self._site.cluster.pod_host, component.render
        if not (host and component.pod_environment) or component.name in self._supplied:
            return
        image = render(component.spec.image)
        if build := component.spec.build:
            args = {name: render(value) for name, value in build.args.items()}
            await host.build(
                image, context=render(build.context), dockerfile=render(build.dockerfile), args=args
            )
        await host.load(image)
        self._supplied.add(component.name)

"""A target that is installed on a cluster, with the processes of its components."""

from collections.abc import Awaitable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_schedtest.cluster.api_settings import format_switches
from pytest_schedtest.cluster.binaries import require_programs
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.variables import variables_in
from pytest_schedtest.harness.components.canary import Canary
from pytest_schedtest.harness.components.pod_hosting import PodHosting
from pytest_schedtest.harness.components.pod_path import PodPath
from pytest_schedtest.harness.components.webhooks import Webhooks, wait_until_listening
from pytest_schedtest.harness.environment.anti_affinity_pod import create_anti_affinity_pod
from pytest_schedtest.harness.environment.applier import Applier
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.controllers import require_controllers_still_work
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.errors import (
    ComponentStartError,
    HarnessError,
    MissingNameError,
    NameKind,
    UnsupportedError,
)
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import ACCOUNTS, LEASES
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.process.child import SpawnError
from pytest_schedtest.target.component import Component, Variables
from pytest_schedtest.target.install import read_target_manifests
from pytest_schedtest.target.model import ComponentSpec, Target
from pytest_schedtest.target.profiles import profiles_of

STARTUP_SECONDS = 30.0
"""How long a new process may take to read the cluster and win its election."""

_TOKEN_SECONDS = 24 * 3600


class InstalledTarget:
    """Starts and stops the target's processes. `ProcessSupervisor` decides when they are restarted."""

    def __init__(self, cluster: ClusterContext, target: Target, gates: Mapping[str, bool]) -> None:
        self.target = target
        self.writer = Writer(cluster, is_installing=True)
        """Writes the objects that last as long as the target is installed."""
        self.canary = Canary(cluster)
        self.components: dict[str, Component] = {}
        self.pod_processes: dict[str, Component] = {}
        """The local processes that run in place of the current scenario's pods, by pod name."""
        self.params: Mapping[str, Any] = {}
        self.passed_readiness = False
        self.answers_canaries = False
        self.passed_trial_bind = False
        """Whether the scheduler bound the trial pod in its readiness check. False if none was tried."""
        self.last_scenario = ""
        """The id of the last scenario that the current processes have served."""
        self.silent: set[str] = set()
        """The names of the components that never list or watch, so the proxy can't see when they are up."""
        self.pod_path = PodPath()
        self.webhooks = Webhooks(cluster, target)
        self._cluster = cluster
        self._gates = format_switches(gates)
        self._variables: list[Variables] = []
        """The variables that the components share, followed by those of replicas and pods."""
        self._hosting = PodHosting(cluster, self.writer)
        self._webhook_server_names = {name for name, one in target.components.items() if one.serves_webhooks}

    @property
    def needs_trial_bind(self) -> bool:
        """Whether only a bind can prove that the target works, because a canary misses some process."""
        ignores_canaries = self.target.has_scheduler and not self.answers_canaries
        return bool(self.silent or ignores_canaries or self.pod_path.controllers - self.canary.helpers)

    @property
    def do_controllers_run(self) -> bool:
        """Whether no process that a new pod may need, other than a scheduler, is stopped."""
        helpers = (one for one in self.components.values() if one.spec.role == "controller")
        return all(one.running for one in (*helpers, *self.webhook_servers()))

    @property
    def plain_webhook_servers(self) -> set[str]:
        """The names of the webhook servers that have not read the cluster, and so act only when called."""
        return {
            one.name
            for one in self.webhook_servers()
            if one.spec.role == "controller" and not one.caller.has_begun
        }

    def webhook_servers(self) -> list[Component]:
        return [one for name, one in self.components.items() if name in self._webhook_server_names]

    def awaited(self, components: Iterable[Component]) -> list[Component]:
        """Returns the running components that show with a list or a watch that they are up."""
        others = self.silent | self.plain_webhook_servers
        return [one for one in components if one.running and one.name not in others]

    def schedulers(self) -> list[Component]:
        return [component for component in self.components.values() if component.spec.role == "scheduler"]

    def long_running(self) -> list[Component]:
        return [component for component in self.components.values() if not component.spec.one_shot]

    def all_processes(self) -> list[Component]:
        return [*self.components.values(), *self.pod_processes.values()]

    def responders(self) -> list[Component]:
        """Returns the running schedulers that answer canaries or trial binds, with their replicas."""
        specs = [one.spec for name, one in self.components.items() if name in self.canary.responders]
        return [one for one in self.schedulers() if one.running and any(one.spec is spec for spec in specs)]

    def named(self, name: str) -> list[Component]:
        """Returns the component with this name, or else the components with this role."""
        if name in self.components:
            return [self.components[name]]
        if found := [component for component in self.components.values() if component.spec.role == name]:
            return found
        problem = f"the target has no component with the name or role {name!r}"
        raise MissingNameError(f"{problem}; it has {', '.join(self.components)}", NameKind.COMPONENT, name)

    async def install(self) -> None:
        """Creates the canary's namespace, applies the target's manifests, and starts its `controllers`."""
        self.writer.cleanup.searches_namespaces = True
        await self.canary.install(self.writer)
        if ownership := self._cluster.ownership:
            names = () if self.target.components else profiles_of(self.target, {}).names
            ownership.rewriter = replace(ownership.rewriter, installed=frozenset(names))
            if names:
                await create_anti_affinity_pod(
                    self._cluster, ownership, self.writer.cleanup, self.canary.namespace
                )
        applier, variables = Applier(self._cluster, self.writer), self.new_variables()

        def shared(name: str) -> Any:
            return self.canary.namespace if name == "canaryNamespace" else variables.look_up(name)

        for written in read_target_manifests(self.target, shared):
            await self._hosting.load_images_of(written)
            if manifest := self.webhooks.route(written, variables):
                await self._install_one(manifest, applier.apply(manifest, "default"))
        variables.pin_ports()
        if self.target.controllers:  # The garbage collector looks for new CRDs only every 30 s.
            await self._cluster.backend.run_controllers(self.target.controllers)
            await require_controllers_still_work(self._cluster, self.target.controllers)

    async def launch(self) -> None:
        """Creates every component, and starts those that are not one-shot."""
        for spec in self.target.components.values():
            await self.provide_binaries(spec)
        variables = self._variables[0]
        for name, spec in self.target.components.items():
            environment = await self._hosting.environment() if spec.image else None
            if not spec.command and not environment:
                raise UnsupportedError(
                    f"the component {name} has only an image, which takes --schedtest-cluster=kind"
                )
            self.components[name] = Component(name, spec, variables, self._cluster.proxy, environment)
        # Images are built first, because one component may use the image that another builds.
        for component in sorted(self.components.values(), key=lambda one: one.spec.build is None):
            component.params = self.params
            await self._hosting.provide_image(component)
        for manifest in self.webhooks.configurations:
            await self._install_one(manifest, self.webhooks.register(manifest))
        # Another component may write at its start, and exit if a webhook does not answer.
        for component in sorted(self.long_running(), key=lambda one: one not in self.webhook_servers()):
            await self.start(component)

    async def provide_binaries(self, spec: ComponentSpec) -> None:
        """Downloads the Kubernetes binaries if the component uses them and the cluster has none."""
        if "bin" in variables_in([spec.model_dump(), self.params]):
            await self._cluster.backend.provide_binaries()
            require_programs(spec.command, self._cluster.backend.bin_dir)

    def new_variables(self) -> Variables:
        backend, name = self._cluster.backend, self.target.scheduler_name
        release = format_version(backend.version)
        self._variables.append(
            Variables(
                bin_dir=lambda: backend.bin_dir, scheduler_name=name, release=release, gates=self._gates
            )
        )
        return self._variables[-1]

    def add_replica(self, original: Component, name: str) -> Component:
        """Adds a replica of a component, with its own ports, for one scenario. It is not yet started."""
        if name in self.components:
            raise InputError(f"there is a component {name!r} already; choose another name")
        self.components[name] = Component(
            name, original.spec, self.new_variables(), self._cluster.proxy, original.pod_environment
        )
        return self.components[name]

    async def start(self, component: Component, overrides: Mapping[str, Any] | None = None) -> None:
        if component.spec.service_account and not component.identity:
            component.identity = await self._request_token(component.spec.service_account)
        try:
            await component.start({**self.params, **(overrides or {})})
        except (SpawnError, InputError) as error:
            raise ComponentStartError(f"the component {component.name} can't be started: {error}") from None
        seconds = STARTUP_SECONDS * self._cluster.scale
        is_server = component in self.webhook_servers()
        if is_server and not await wait_until_listening(self._cluster, component, seconds):
            raise HarnessError(
                f"the component {component.name} did not serve TLS on ${{webhook.port}} within {seconds:g}s; "
                "have it listen on 127.0.0.1, with the certificate in ${webhook.certDir}"
            )

    async def start_again(self, components: list[Component]) -> bool:
        """Starts components that were stopped. Returns whether they came up, or exited, in time."""
        for component in components:
            await self._delete_leases(component.leases)
            await self.start(component)
        awaited = self.awaited(components)
        return await self._cluster.notifier.until(
            lambda: all(one.caller.up_since or not one.running for one in awaited),
            STARTUP_SECONDS * self._cluster.scale,
        )

    async def stop_all(self, *, is_cluster_kept: bool = True) -> None:
        """Kills every component, and discards its files and its log."""
        self.last_scenario = ""
        leases = {key for component in self.components.values() for key in component.leases}
        while self.components:
            await self.components.popitem()[1].discard()
        for variables in self._variables:
            variables.release()
        del self._variables[1:]
        if is_cluster_kept and not self._cluster.backend.fault():
            await self.webhooks.unregister()
            await self._delete_leases(leases)

    async def uninstall(self, *, is_cluster_kept: bool) -> None:
        """Stops the target for good. If the cluster will be used again, also removes its objects."""
        try:
            await self.stop_all(is_cluster_kept=is_cluster_kept)
        finally:
            while self._variables:
                self._variables.pop().release(with_pinned=True)
        if is_cluster_kept:
            await self._cluster.backend.run_controllers([])
            await self.writer.cleanup.undo()

    async def _install_one(self, manifest: Obj, write: Awaitable[object]) -> None:
        try:
            await write
        except (ApiError, InputError) as error:
            if not isinstance(error, ApiError) or error.body.get("reason") != "AlreadyExists":
                raise HarnessError(f"{place_of(manifest)}: can't install this: {error}") from None

    async def _delete_leases(self, leases: Iterable[Key]) -> None:
        """Deletes a dead leader's Leases, so that the next process need not wait for them to expire."""
        for key in leases:
            with suppress(NotFoundError):
                await self._cluster.client.delete(LEASES, key)

    async def _request_token(self, account: str) -> str:
        namespace, _, name = account.partition("/")
        request = {"spec": {"expirationSeconds": _TOKEN_SECONDS}}
        try:
            reply = await self._cluster.client.call("POST", ACCOUNTS.path(namespace, name, "token"), request)
        except NotFoundError:
            raise HarnessError(
                f"there is no ServiceAccount {account}; add it to the target's 'install', "
                "or give the component 'serviceAccount: null' to run it as an administrator"
            ) from None
        return str(reply["status"]["token"])

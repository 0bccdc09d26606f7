"""A target, installed on a site, with its components."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_schedtest.cluster.binaries import require_programs
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.applying import Applier
from pytest_schedtest.harness.canary import Canary
from pytest_schedtest.harness.errors import HarnessError, MissingNameError, NameKind, UnsupportedError
from pytest_schedtest.harness.harbour import Harbour
from pytest_schedtest.harness.sentry import post_sentry
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.objects import Key
from pytest_schedtest.kube.resources import ACCOUNTS, LEASES
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.process.child import SpawnError
from pytest_schedtest.target.component import Component, Variables
from pytest_schedtest.target.model import ComponentSpec, Target
from pytest_schedtest.target.profiles import profiles_of

STARTUP = 30.0
"""Seconds for a new process to read the cluster and win its election."""

_TOKEN_SECONDS = 24 * 3600


class Stage:
    """Its processes serve one scenario after another, until they are stale."""

    def __init__(self, site: Site, target: Target) -> None:
        self.site = site
        self.target = target
        self.writer = Writer(site, for_real=True)
        """Its ledger holds what lasts as long as the target does."""
        self.canary = Canary(site)
        self.components: dict[str, Component] = {}
        self.params: Mapping[str, Any] = {}
        self.stale = True
        """The next scenario needs new processes."""
        self.proven = False
        """It has passed its readiness check."""
        self.answers = False
        """Its scheduler reports a pod that it can't place, so a canary can tell when it has caught up."""
        self.binds = False
        """Its scheduler passed a trial bind, which is tried only where a canary is not proof enough."""
        self.last_served = ""
        """The last scenario that these processes have been through."""
        self.silent: set[str] = set()
        """The components that list and watch nothing, so that it can't be seen when they are up."""
        self._variables: list[Variables] = []
        self._harbour = Harbour(site, self.writer)

    @property
    def needs_trial_bind(self) -> bool:
        """Whether the scheduler answers no canaries, or a helper such as an extender makes no requests."""
        return bool(self.silent) or (self.target.has_scheduler and not self.answers)

    async def install(self) -> None:
        self.writer.ledger.thorough = True
        await self.canary.install(self.writer)
        if ownership := self.site.ownership:
            names = () if self.target.components else profiles_of(self.target, {}).names
            ownership.rewriter = replace(ownership.rewriter, installed=frozenset(names))
            if ownership.rewriter.installed:
                await post_sentry(self.site, ownership, self.writer.ledger, self.canary.namespace)
        applier = Applier(self.site, self.writer)
        for path in self.target.install:
            for manifest in read_manifests(Path(path), None):
                await self._harbour.supply_for(manifest)
                try:
                    await applier.apply(manifest, "default")
                except (ApiError, InputError) as error:
                    if not isinstance(error, ApiError) or error.body.get("reason") != "AlreadyExists":
                        raise HarnessError(f"{place_of(manifest)}: can't install this: {error}") from None

    async def launch(self) -> None:
        for spec in self.target.components.values():
            await self.provide_for(spec)
        variables = self.new_variables()
        for name, spec in self.target.components.items():
            pod_environment = await self._harbour.pod_environment() if spec.image else None
            if not spec.command and not pod_environment:
                raise UnsupportedError(
                    f"the component {name} has only an image, which takes --schedtest-cluster=kind"
                )
            self.components[name] = Component(name, spec, variables, self.site.proxy, pod_environment)
        # One may use the image that another builds.
        for component in sorted(self.components.values(), key=lambda one: one.spec.build is None):
            component.params = self.params
            await self._harbour.supply(component)
        for component in self.components.values():
            if not component.spec.one_shot:
                await self.start(component)

    async def provide_for(self, spec: ComponentSpec) -> None:
        """Only the local cluster comes with Kubernetes' programs, and most targets need none."""
        if "${bin}" in spec.model_dump_json() + as_text(self.params):
            await self.site.cluster.provide_binaries()
            require_programs(spec.command, self.site.cluster.bin_dir)

    def add_replica(self, original: Component, name: str) -> Component:
        """A second process like the first, with ports of its own. It lasts for one scenario."""
        if name in self.components:
            raise InputError(f"there is a component {name!r} already; choose another name")
        self.stale = True
        self.components[name] = Component(
            name, original.spec, self.new_variables(), self.site.proxy, original.pod_environment
        )
        return self.components[name]

    async def start(self, component: Component, overrides: Mapping[str, Any] | None = None) -> None:
        if component.spec.service_account and not component.identity:
            component.identity = await self._token(component.spec.service_account)
        try:
            await component.start({**self.params, **(overrides or {})})
        except (SpawnError, InputError) as error:
            raise HarnessError(f"the component {component.name} can't be started: {error}") from None

    async def bring_back(self, components: list[Component]) -> None:
        """Start components that were stopped, and wait until they are up."""
        for component in components:
            await self.free_leases(component.leases)
            await self.start(component)
        awaited = [component for component in components if component.name not in self.silent]
        are_up = await self.site.notifier.until(
            lambda: all(c.caller.up_since or not c.running for c in awaited), STARTUP * self.site.scale
        )
        self.stale |= not are_up

    async def halt(self, *, for_good: bool = False) -> None:
        self.stale, self.last_served = True, ""
        leases = {key for component in self.components.values() for key in component.leases}
        while self.components:
            await self.components.popitem()[1].discard()
        while self._variables:
            self._variables.pop().release()
        if not for_good and not self.site.cluster.fault():
            await self.free_leases(leases)

    async def free_leases(self, leases: Iterable[Key]) -> None:
        """So that the next process need not wait for a dead leader's term to end."""
        for key in leases:
            with suppress(NotFoundError):
                await self.site.client.delete(LEASES, key)

    def schedulers(self) -> list[Component]:
        return [component for component in self.components.values() if component.spec.role == "scheduler"]

    def named(self, name: str) -> list[Component]:
        """By name or by role."""
        if name in self.components:
            return [self.components[name]]
        if found := [component for component in self.components.values() if component.spec.role == name]:
            return found
        problem = f"the target has no component with the name or role {name!r}"
        raise MissingNameError(f"{problem}; it has {', '.join(self.components)}", NameKind.COMPONENT, name)

    def new_variables(self) -> Variables:
        cluster, name = self.site.cluster, self.target.scheduler_name
        release = format_version(cluster.version)
        self._variables.append(Variables(bin_dir=cluster.bin_dir, scheduler_name=name, release=release))
        return self._variables[-1]

    async def _token(self, account: str) -> str:
        namespace, _, name = account.partition("/")
        path = ACCOUNTS.path(namespace, name, "token")
        try:
            reply = await self.site.client.call("POST", path, {"spec": {"expirationSeconds": _TOKEN_SECONDS}})
        except NotFoundError:
            raise HarnessError(
                f"there is no ServiceAccount {account}; add it to the target's 'install'"
            ) from None
        return str(reply["status"]["token"])

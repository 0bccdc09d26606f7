"""Runs a pod as a local process, if the target maps the pod's image to a program."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp

from pytest_schedtest.cluster.agent import is_off, running_status
from pytest_schedtest.cluster.base import ClusterError, MissingProgramError
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.kube.client import STRATEGIC
from pytest_schedtest.kube.errors import ApiError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import pauses
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import gates_of, is_finished, node_of
from pytest_schedtest.kube.resources import ACCOUNTS, CONFIG_MAPS, PODS
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.component import Component
from pytest_schedtest.target.model import DEPLOYED, ComponentSpec, ImageSpec
from pytest_schedtest.target.pods import NotYetError, account_of, as_component
from pytest_schedtest.target.profiles import Profiles

_PROBE_PERIOD = 0.2
_PROBE_SECONDS = 5.0
_LONGEST_GRACE = 5.0


@dataclass(eq=False)
class LocalPodRunner:
    """Acts as the kubelet for pods whose image the target maps to a local program, for one scenario."""

    cluster: ClusterContext
    installed: InstalledTarget
    profiles: Profiles
    notes: dict[str, str] = field(default_factory=dict)
    """Why a pod does not run, by the name of the pod."""
    error: HarnessError | UnsupportedError | None = None
    _tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _is_open: bool = False

    def open(self) -> None:
        self._is_open = bool(self.installed.target.images)
        self.cluster.agent.is_run_elsewhere = lambda pod: bool(self._find_image(pod))

    async def close(self) -> None:
        """Kills the pods' processes and discards their logs."""
        self._is_open = False
        await cancel_and_wait(self._tasks.values())
        while self.installed.pod_processes:
            await self.installed.pod_processes.popitem()[1].discard()

    def check(self) -> None:
        if self.error:
            raise self.error

    def on_event(self, event: Call | Change) -> None:
        pod = event.new if isinstance(event, Change) and event.resource_id == PODS.id else None
        if pod and uid_of(pod) not in self._tasks and (found := self._find_image(pod)):
            worker = _PodWorker(self, pod, *found)
            self._tasks[uid_of(pod)] = asyncio.create_task(worker.run(), name=f"pod {name_of(pod)}")

    def _find_image(self, pod: Obj) -> tuple[ImageSpec, Obj] | None:
        """Returns the first container whose image is mapped to a program. Only that container is run."""
        for container in pod["spec"]["containers"] if self._is_open and not is_off(pod) else ():
            if image := self.installed.target.image_for(container["image"], self.cluster.backend.version):
                return image, container
        return None


class _PodWorker:
    """Runs one pod as a local process: starts, probes and restarts it, and completes the pod's deletion."""

    def __init__(self, runner: LocalPodRunner, pod: Obj, image: ImageSpec, container: Obj) -> None:
        self._runner, self._cluster, self._installed = runner, runner.cluster, runner.installed
        self._pod, self._image, self._container = pod, image, container
        self._key, self._name = key_of(pod), name_of(pod)
        self._restarts = 0

    async def run(self) -> None:
        try:
            with suppress(NotFoundError):
                await self._wait_for_node()
                if spec := await self._prepare():
                    await self._keep_running(spec)
                await self._cluster.notifier.until(
                    lambda: not (pod := self._current()) or is_terminating(pod)
                )
                if self._current():
                    await self._cluster.client.delete(PODS, self._key, grace=0, uid=uid_of(self._pod))
        except MissingProgramError as error:
            self._runner.error = UnsupportedError(str(error))
        except Exception as error:  # noqa: BLE001 - or the component would be blamed for a pod that never ran
            if self._current():
                reason = error if isinstance(error, HarnessError | KubeError | ClusterError) else repr(error)
                self._runner.error = HarnessError(f"pod {self._name} can't be run: {reason}")
        self._cluster.notifier.notify()

    def _current(self) -> Obj:
        """Returns the pod as it is now, or an empty object if it is gone."""
        pod = self._cluster.pods.get(self._key)
        return pod if pod and uid_of(pod) == uid_of(self._pod) else {}

    def _should_run(self) -> bool:
        return bool(pod := self._current()) and not is_terminating(pod) and not is_finished(pod)

    async def _wait(self, reached: Callable[[], object], seconds: float | None = None) -> bool:
        """Waits until `reached` is true or the pod ends. Returns whether the pod should still run."""
        await self._cluster.notifier.until(lambda: not self._should_run() or reached(), seconds)
        return self._should_run()

    async def _wait_for_node(self) -> None:
        """Waits until the pod is bound. Binds it here if it names a default scheduler that is absent."""
        nodes, name = self._cluster.nodes, self._pod["spec"]["schedulerName"]
        self._runner.notes[self._name] = "it has no node"
        if (
            name == "default-scheduler"
            and not (self._installed.schedulers() and name in self._runner.profiles.names)
            and await self._wait(lambda: nodes and not gates_of(self._current()))
            and not node_of(self._current())
        ):
            binding = {"metadata": {"name": self._name}, "target": {"name": min(nodes)[1]}}
            await self._cluster.client.call("POST", PODS.path(*self._key, "binding"), binding)
        await self._wait(lambda: node_of(self._current()))

    async def _prepare(self) -> ComponentSpec | None:
        """Returns the pod's process spec once its ServiceAccount and ConfigMaps exist; None if it ends."""
        cache = self._cluster.cache
        for resource in (ACCOUNTS, CONFIG_MAPS):
            await cache.follow(resource)
        specs: list[ComponentSpec] = []

        def is_complete() -> bool:
            try:
                self._check_account()
                specs.append(
                    as_component(self._image, self._current(), self._container, cache.objects(CONFIG_MAPS))
                )
            except NotYetError as error:
                self._runner.notes[self._name] = str(error)
            return bool(specs)

        should_run = await self._wait(is_complete)
        del self._runner.notes[self._name]
        return specs[0] if should_run else None

    def _check_account(self) -> None:
        spec, name = self._pod["spec"], account_of(self._pod)
        account = self._cluster.cache.objects(ACCOUNTS).get((self._key[0], name))
        if account is None:
            raise NotYetError(f"the ServiceAccount {name} does not exist")
        sources = [
            s for volume in spec.get("volumes") or () for s in dig(volume, "projected", "sources") or ()
        ]
        is_mounted = (account | spec).get("automountServiceAccountToken", True)
        if not is_mounted and not any("serviceAccountToken" in source for source in sources):
            raise NotYetError("it would have no token: automountServiceAccountToken is false")

    async def _keep_running(self, spec: ComponentSpec) -> None:
        """Runs the pod's process until the pod ends, and restarts it with back-off whenever it exits."""
        await self._installed.provide_binaries(spec)
        variables = self._installed.new_variables()
        component = Component(DEPLOYED, spec, variables, self._cluster.proxy)
        self._installed.pod_processes[self._name] = component
        try:
            for pause in pauses(first=1, longest=60):
                await self._installed.start(component)
                await self._probe_until_exit(component)
                if self._should_run():
                    self._runner.notes[self._name] = f"its process {describe_exit(component.status or 0)}"
                    await self._write_status(ready=False)
                if not await self._wait(lambda: False, pause):
                    break
                self._restarts += 1
            grace = self._pod["spec"].get("terminationGracePeriodSeconds", 30)
            await component.terminate(min(grace, _LONGEST_GRACE))
        finally:
            await component.stop()
            variables.release()

    async def _probe_until_exit(self, component: Component) -> None:
        was_ready: bool | None = None
        began, timeout = time.monotonic(), aiohttp.ClientTimeout(_PROBE_SECONDS * self._cluster.scale)
        async with aiohttp.ClientSession(timeout=timeout) as session:
            while component.running:
                ready = await self._is_ready(session, component, began) and component.running
                if ready != was_ready:
                    was_ready = ready
                    await self._write_status(ready=ready)
                if not await self._wait(lambda: not component.running, _PROBE_PERIOD):
                    return

    async def _is_ready(self, session: aiohttp.ClientSession, component: Component, began: float) -> bool:
        probes = (dig(self._container, kind, "httpGet") for kind in ("readinessProbe", "livenessProbe"))
        probe = next(filter(None, probes), None)
        if probe is None or not self._image.is_probed:
            # A process that is about to exit on a bad argument must not look ready.
            is_settled = time.monotonic() - began > self._installed.target.settle * self._cluster.scale
            return is_settled or component.caller.last_call is not None
        port = component.render("${port.probe}")
        url = f"{probe['scheme'].lower()}://{LOOPBACK}:{port}/{probe['path'].lstrip('/')}"
        try:
            async with session.get(url, ssl=False, allow_redirects=False) as reply:
                return reply.status < 400
        except (aiohttp.ClientError, OSError):
            return False

    async def _write_status(self, *, ready: bool) -> None:
        status = running_status(self._current() or self._pod, ready=ready, restarts=self._restarts)
        patch = {"metadata": {"uid": uid_of(self._pod)}, "status": status}
        try:
            await self._cluster.client.patch(PODS, self._key, patch, subresource="status", kind=STRATEGIC)
        except ApiError as error:
            if error.status not in (404, 409, 422):  # These mean that the pod is gone or has finished.
                raise

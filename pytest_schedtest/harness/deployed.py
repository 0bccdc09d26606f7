"""Really running the pods whose image the target maps to a program."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import aiohttp

from pytest_schedtest.cluster.agent import is_off, running_status
from pytest_schedtest.cluster.base import ClusterError, MissingProgramError
from pytest_schedtest.harness.errors import HarnessError, UnsupportedError
from pytest_schedtest.kube.client import STRATEGIC
from pytest_schedtest.kube.errors import ApiError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import pauses
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of, uid_of
from pytest_schedtest.kube.pods import gates_of, is_finished, node_of
from pytest_schedtest.kube.resources import ACCOUNTS, CONFIG_MAPS, NODES, PODS
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.target.component import Component
from pytest_schedtest.target.model import DEPLOYED, ComponentSpec, ImageSpec
from pytest_schedtest.target.pods import NotYetError, account_of, as_component

if TYPE_CHECKING:
    from pytest_schedtest.harness.record import Event
    from pytest_schedtest.harness.run import Run

_PROBE_PERIOD = 0.2
_PROBE_SECONDS = 5.0
_LONGEST_GRACE = 5.0


class Deployed:
    """The node agent leaves these pods to it, for one scenario."""

    def __init__(self, run: "Run") -> None:
        self.components: dict[str, Component] = {}
        """By the pod's name."""
        self.notes: dict[str, str] = {}
        """Why a pod does not run."""
        self.trouble: HarnessError | UnsupportedError | None = None
        self._run = run
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def open(self) -> None:
        if self._run.target.images:
            self._run.site.agent.is_run_elsewhere = lambda pod: bool(self._find(pod))
            self._run.record.listeners.append(self._on_event)

    async def close(self) -> None:
        """Their logs go with them."""
        if self._on_event in self._run.record.listeners:
            self._run.record.listeners.remove(self._on_event)
        self._run.site.agent.is_run_elsewhere = lambda _: False
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        while self.components:
            await self.components.popitem()[1].discard()

    def _find(self, pod: Obj) -> tuple[ImageSpec, Obj] | None:
        """One container of a pod is run: the first whose image is mapped."""
        target, release = self._run.target, self._run.site.cluster.version
        images = (
            (target.image_for(container["image"], release), container)
            for container in pod["spec"]["containers"]
        )
        return (
            None if is_off(pod) else next(((image, container) for image, container in images if image), None)
        )

    def _on_event(self, event: "Event") -> None:
        pod = event.new if isinstance(event, Change) and event.resource_id == PODS.id else None
        if pod and uid_of(pod) not in self._tasks and (found := self._find(pod)):
            attendant = _Attendant(self._run, self, pod, *found)
            self._tasks[uid_of(pod)] = asyncio.create_task(attendant.attend(), name=f"pod {key_of(pod)[1]}")


class _Attendant:
    """One pod, from its creation to its removal."""

    def __init__(self, run: "Run", owner: Deployed, pod: Obj, image: ImageSpec, container: Obj) -> None:
        self._run, self._site, self._owner = run, run.site, owner
        self._pod, self._image, self._container = pod, image, container
        self._key = key_of(pod)
        self._restarts = 0

    async def attend(self) -> None:
        try:
            with suppress(NotFoundError):
                await self._place()
                if spec := await self._prepare():
                    await self._keep_running(spec)
                await self._site.notifier.until(lambda: not self._now() or is_terminating(self._now()))
                if self._now():
                    await self._site.client.delete(PODS, self._key, grace=0, uid=uid_of(self._pod))
        except MissingProgramError as error:
            self._owner.trouble = UnsupportedError(str(error))
            self._site.notifier.notify()
        except Exception as error:  # noqa: BLE001 - or the component would be blamed for a pod that never ran
            if self._now():
                reason = error if isinstance(error, HarnessError | KubeError | ClusterError) else repr(error)
                self._owner.trouble = HarnessError(f"pod {self._key[1]} can't be run: {reason}")
                self._site.notifier.notify()

    def _now(self) -> Obj:
        pod = self._run.pods.get(self._key)
        return pod if pod and uid_of(pod) == uid_of(self._pod) else {}

    def _is_over(self) -> bool:
        return not (pod := self._now()) or is_terminating(pod) or is_finished(pod)

    async def _wait(self, reached: Callable[[], object], seconds: float | None = None) -> bool:
        """Whether the pod is still wanted afterwards."""
        await self._site.notifier.until(lambda: self._is_over() or reached(), seconds)
        return not self._is_over()

    async def _place(self) -> None:
        """No default scheduler sees a scenario's pods, and a scheduler's own pod needs one."""
        nodes, name = self._site.mirror.objects(NODES), self._pod["spec"]["schedulerName"]
        self._owner.notes[self._key[1]] = "it has no node"
        if (
            name == "default-scheduler"
            and not (self._run.stage.schedulers() and name in self._run.profiles.names)
            and await self._wait(lambda: nodes and not gates_of(self._now()))
            and not node_of(self._now())
        ):
            binding = {"metadata": {"name": self._key[1]}, "target": {"name": min(nodes)[1]}}
            await self._site.client.call("POST", PODS.path(*self._key, "binding"), binding)
        await self._wait(lambda: node_of(self._now()))

    async def _prepare(self) -> ComponentSpec | None:
        for resource in (ACCOUNTS, CONFIG_MAPS):
            await self._site.mirror.follow(resource)
        specs: list[ComponentSpec] = []

        def is_complete() -> bool:
            try:
                self._check_account()
                specs.append(
                    as_component(
                        self._image, self._now(), self._container, self._site.mirror.objects(CONFIG_MAPS)
                    )
                )
            except NotYetError as error:
                self._owner.notes[self._key[1]] = str(error)
            return bool(specs)

        is_wanted = await self._wait(is_complete)
        del self._owner.notes[self._key[1]]
        return specs[0] if is_wanted else None

    def _check_account(self) -> None:
        spec, name = self._pod["spec"], account_of(self._pod)
        account = self._site.mirror.objects(ACCOUNTS).get((self._key[0], name))
        if account is None:
            raise NotYetError(f"the ServiceAccount {name} does not exist")
        sources = [
            s for volume in spec.get("volumes") or () for s in dig(volume, "projected", "sources") or ()
        ]
        is_mounted = spec.get(
            "automountServiceAccountToken", account.get("automountServiceAccountToken", True)
        )
        if not is_mounted and not any("serviceAccountToken" in source for source in sources):
            raise NotYetError("it would have no token: automountServiceAccountToken is false")

    async def _keep_running(self, spec: ComponentSpec) -> None:
        stage = self._run.stage
        await stage.provide_for(spec)
        variables = stage.new_variables()
        component = self._owner.components[self._key[1]] = Component(
            DEPLOYED, spec, variables, self._site.proxy
        )
        try:
            for pause in pauses(first=1, longest=60):
                await stage.start(component)
                await self._follow(component)
                if not self._is_over():
                    self._owner.notes[self._key[1]] = f"its process {describe_exit(component.status or 0)}"
                    await self._report(ready=False)
                if not await self._wait(lambda: False, pause):
                    break
                self._restarts += 1
            await component.terminate(
                min(self._pod["spec"].get("terminationGracePeriodSeconds", 30), _LONGEST_GRACE)
            )
        finally:
            await component.stop()
            variables.release()

    async def _follow(self, component: Component) -> None:
        """Until its process ends, or the pod does."""
        was_ready: bool | None = None
        began = time.monotonic()
        async with aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(_PROBE_SECONDS * self._site.scale)
        ) as session:
            while component.running:
                ready = await self._probe(session, component, began) and component.running
                if ready != was_ready:
                    was_ready = ready
                    await self._report(ready=ready)
                if not await self._wait(lambda: not component.running, _PROBE_PERIOD):
                    return

    async def _probe(self, session: aiohttp.ClientSession, component: Component, began: float) -> bool:
        """With no probe to ask, a process that is about to exit on a bad argument must not look ready."""
        probes = (dig(self._container, kind, "httpGet") for kind in ("readinessProbe", "livenessProbe"))
        probe = next(filter(None, probes), None)
        if probe is None or not self._image.is_probed:
            is_settled = time.monotonic() - began > self._run.target.settle * self._site.scale
            return is_settled or component.caller.last_call is not None
        address = f"{probe['scheme'].lower()}://{LOOPBACK}:{component.render('${port.probe}')}"
        try:
            async with session.get(
                f"{address}/{probe['path'].lstrip('/')}", ssl=False, allow_redirects=False
            ) as reply:
                return reply.status < 400
        except (aiohttp.ClientError, OSError):
            return False

    async def _report(self, *, ready: bool) -> None:
        status = running_status(self._now() or self._pod, ready=ready, restarts=self._restarts)
        patch = {"metadata": {"uid": uid_of(self._pod)}, "status": status}
        try:
            await self._site.client.patch(PODS, self._key, patch, subresource="status", kind=STRATEGIC)
        except ApiError as error:
            if error.status not in (404, 409, 422):  # Those mean that it has been removed, or has finished.
                raise

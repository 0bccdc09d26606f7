"""Detects a hung process, and tells it from a process that is only idle."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from pytest_schedtest.harness.components.canary import Wait
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Hang
from pytest_schedtest.harness.model.shorthands import NodeForm
from pytest_schedtest.harness.state.deadlines import Deadlines
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import key_of, version_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.transport.calls import refusal_of
from pytest_schedtest.target.component import Component

_POLL_SECONDS = 0.05  # Nothing tells us when a process that is not our own child continues.
_TAINT = "sched.test/trial-bind"


@dataclass(eq=False)
class LivenessChecker:
    """Checks that a scheduler has not hung, with a canary pod or a trial bind of a pod that fits."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    deadlines: Deadlines

    def frozen_processes(self) -> list[Component]:
        """Returns the processes that a signal such as SIGSTOP has stopped."""
        return [component for component in self.installed.all_processes() if component.is_stopped()]

    async def require_unfrozen(self) -> None:
        """Raises Hang unless every process that a signal has stopped continues in time."""
        seconds = self.deadlines.answer_seconds()
        end = time.monotonic() + seconds
        while frozen := self.frozen_processes():
            if time.monotonic() > end:
                happened = f"a signal stopped its process, which did not continue within {seconds:g}s"
                raise self._hang([frozen[0].name], frozen, "a process that keeps running", happened)
            await self.cluster.notifier.until(lambda: False, _POLL_SECONDS)

    def no_answer(self, *, to_canary: bool) -> Hang:
        """Returns the Hang to raise when a scheduler has ignored a canary or a trial bind."""
        responders, frozen = self.installed.responders(), self.frozen_processes()
        expected = "PodScheduled=False on a canary pod, which fits nowhere"
        happened = f"a new pod got no answer within {self.deadlines.answer_seconds():g}s"
        on_path = self.installed.pod_path.controllers
        helpers = on_path & self.installed.canary.helpers if to_canary else on_path
        suspects = frozen or [*responders, *(self.installed.components[name] for name in sorted(helpers))]
        return self._hang(
            [component.name for component in suspects] or ["the scheduler"],
            responders,
            expected if to_canary else "a bind of a new pod, for which there is an empty node",
            f"a signal stopped its process, and {happened}" if frozen else happened,
        )

    async def wait_for_answer(self, answered: Callable[[], object], seconds: float | None = None) -> bool:
        """Waits until `answered` is true, a scheduler exits or time runs out. Returns `answered()`.

        Unlike `Waiter`, this does not raise the failures that the scenario has met already.
        """
        began, installed, responders = time.monotonic(), self.installed, self.installed.responders()

        def is_over() -> bool:
            self.cluster.check()
            return bool(answered()) or not (
                installed.do_controllers_run and all(c.running for c in responders)
            )

        def time_left() -> float:
            return (self.deadlines.due(began) if seconds is None else began + seconds) - time.monotonic()

        while not is_over() and time_left() > 0:
            await self.cluster.notifier.until(is_over, time_left())
        return bool(answered())

    async def try_bind(self, wait: Wait, *, remove: bool = False, refusal_counts: bool = False) -> bool:
        """Creates a node and a pod that fits on it. Returns whether the pod was bound before `wait` gave up.

        A taint keeps other pods off the node. A new node wakes waiting pods, so don't call this before the
        scenario's last check has ended. With `remove`, the node and the pod don't stay until the clean-up.
        """
        state, canary, name = self.state, self.installed.canary, f"{self.state.namespaces.own}-trial-bind"
        form = NodeForm.model_validate({"node": name, "taints": [{"key": _TAINT}]})
        node = await state.writer.create(form.manifest(state.canary_templates.node))
        change = Change(NODES.id, None, node, version_of(node))
        await self.cluster.wait_until_delivered([change], state.target.retry_period)
        manifest = canary.pod(name, {"tolerations": [{"key": _TAINT, "operator": "Exists"}]})
        pod = await state.writer.create(state.canary_templates.apply(manifest), canary.namespace)
        await state.writer.wait_until_cached()

        def is_answered() -> bool:
            current = state.pods.get(key_of(pod), pod)
            return bool(node_of(current) or (refusal_counts and refusal_of(current)))

        if answered := await wait(is_answered):
            await canary.note_answer()
        if remove:
            await state.writer.delete(PODS, pod, grace=0)
            await state.writer.delete(NODES, node, grace=0)
        return answered

    def _hang(self, suspects: list[str], components: list[Component], expected: str, happened: str) -> Hang:
        """Returns a Hang that names the scenario in which the components last wrote or answered a canary."""
        names, canary = {component.name for component in components}, self.installed.canary
        has_written = any(call.by in names and call.is_real_write for call in self.state.history.calls)
        has_answered = canary.last_answer > self.state.log.began and (not names or names & canary.responders)
        earlier = "" if has_written or has_answered else self.installed.last_scenario
        headline = f"{' or '.join(suspects)} hung; it last answered in {earlier or self.state.header.id}"
        return Hang(headline, expected=expected, happened=happened, suspects=suspects)

"""One scenario on one target, from its first step to its verdict and clean-up."""

import time
from contextlib import ExitStack, suppress
from typing import Any

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.harness.conditions import NO_CHECK, parse_conditions
from pytest_schedtest.harness.deadlines import deadline
from pytest_schedtest.harness.existence import require_existence
from pytest_schedtest.harness.ledger import Ledger
from pytest_schedtest.harness.monitor import Monitor, failure_of
from pytest_schedtest.harness.pacing import Pacer
from pytest_schedtest.harness.permit import DRIVERS
from pytest_schedtest.harness.probes import make_probes
from pytest_schedtest.harness.record import StepMark
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.harness.steps import WHOLE_LISTS, Written, read_steps
from pytest_schedtest.harness.steps.do import Do
from pytest_schedtest.harness.wording import flow
from pytest_schedtest.kube.errors import ApiError, KubeError
from pytest_schedtest.proxy.delivery import BY_WATCH, wait_delivered
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.transport.calls import Call

_DEEPEST_DO = 20
_MOST_SWEEPS = 3


class Trial:
    """Call `begin`, `perform` for each step and `finish`, and `clean_up` whatever happens."""

    def __init__(self, stage: Stage, spec: Spec) -> None:
        self.run = Run(stage, spec)
        self.pacer = Pacer(self.run)
        if permit := stage.target.permit:
            self.run.holder = DRIVERS[permit.driver](self.run, self.pacer)
        self.guest = Caller("test", judged=False)
        """The test's own client."""
        self.paced = True
        """If not, the caller sees to it that the component keeps up with the steps."""
        self._exits = ExitStack()

    async def begin(self) -> None:
        run, site = self.run, self.run.site
        site.mirror.listeners.append(run.record.on_change)
        self._exits.callback(site.mirror.listeners.remove, run.record.on_change)
        site.proxy.record(run.history)
        run.deployed.open()
        await run.writer.create(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": run.namespace}}, ""
        )
        if run.spec.controllers:
            run.writer.ledger.thorough = True
            await site.cluster.run_controllers(run.spec.controllers)
        if run.spec.always is not None:
            await self._watch_always()

    async def perform(self, written: Written, depth: int = 0) -> Any:
        """What the step made or found; a list of that for a list."""
        run = self.run
        text = f"{written.verb}: {flow(run.site.proxy.redactor.without_data(written.body))}"
        run.record.steps.append(StepMark(len(run.record.steps) + 1, text, written.place, time.monotonic()))
        place = written.place
        try:
            run.check()
            results = []
            for part in written.parts(run.scope):
                place = part.place
                results.append(await self._perform(part, depth))
        except InputError as error:
            raise InputError(error.problem, error.place or place) from None
        except ApiError as error:
            await run.site.examine()
            raise InputError(
                f"the API server refused this {written.verb}: {error}; correct it", place
            ) from None
        finally:
            run.interruption = None
        return results if isinstance(written.body, list) and written.verb not in WHOLE_LISTS else results[0]

    async def admit_guest(self) -> None:
        """The test's own client changes the cluster between steps, so the node agent can't wait for one."""
        self.run.site.proxy.admit(self.guest)
        self.run.history.before_own_write = self._keep_original
        self.pacer.hands_off = True
        self.run.site.agent.resume()

    async def finish(self) -> None:
        """Give late faults and `always` conditions their chance. Raises as a step does."""
        run, began = self.run, time.monotonic()
        await self.pacer.rest(start_pods=False)
        if run.spec.always is not None or not all(fault.fired for fault in run.owed_faults):
            await self.pacer.catch_up()
        if any(
            component.running and not component.caller.up_since for component in run.stage.components.values()
        ):
            await run.wait(lambda: all(f.fired for f in run.owed_faults), lambda: deadline(run, began))
        run.check()
        run.require_fired(list(run.owed_faults))
        run.require_namespaces()
        await require_existence(run, run.mentions)
        if run.needs_check_at and not run.has_checked:
            raise InputError(NO_CHECK, run.needs_check_at)

    async def clean_up(self, keeper: Ledger | None = None) -> None:
        """Remove all that was made. `keeper` takes over what the components made outside its namespaces."""
        run, site, stage = self.run, self.run.site, self.run.stage
        lasting = [component for component in stage.components.values() if not component.spec.one_shot]
        # An operator would put back what is removed, at a moment that nothing shows.
        writers = {call.by for call in run.history.calls if call.is_write and not call.is_event_or_lease}
        resting = [c for c in lasting if c.spec.role == "operator" and c.name in writers and not keeper]
        hindered = {call.by for call in run.history.held()} | _readers_disturbed(run)
        try:
            await run.deployed.close()
            if stage.stale or any(
                c not in resting and (c.name in hindered or not c.running) for c in lasting
            ):
                await stage.halt()
                resting = []
            for component in resting:
                await component.stop()
            site.proxy.dismiss(self.guest)
            for fault in run.history.faults:
                fault.release(503)
            with suppress(ClusterError):
                await site.cluster.run_controllers([])
            site.agent.put_off_starts()
            site.check()
            await self._adopt(keeper)
            for _ in range(_MOST_SWEEPS):
                seen = len(run.record.changes)
                await run.writer.ledger.undo()
                by_list = (run.target.retry_period + 1) * site.scale
                changes = run.record.changes[seen:]
                await wait_delivered(site.proxy, changes, by_watch=BY_WATCH * site.scale, by_list=by_list)
                if not await self._adopt(keeper):  # What a component made in answer to the clean-up.
                    await stage.bring_back(resting)
                    return
            await stage.halt()  # It puts back whatever is removed.
            await self._adopt(keeper)
            await run.writer.ledger.undo()
        finally:
            site.proxy.record(None)
            self._exits.close()

    async def _perform(self, part: Written, depth: int) -> Any:
        run = self.run
        run.scope.read_clock = False
        step = part.parse(run.scope)
        if self.paced and (write := step.write(run)):
            await self.pacer.before(write)
            if run.scope.read_clock:
                step = part.parse(run.scope)  # `${now}` is when the change is made.
        result = await step.perform(run, self.pacer)
        if isinstance(step, Do):
            return await self._perform_defined(step, result, depth)
        await run.writer.wait_seen()
        return result

    async def _perform_defined(self, step: Do, steps: list[Any], depth: int) -> None:
        if depth > _DEEPEST_DO:
            raise InputError(f"the target's {step.name!r} calls itself without end; remove the circle")
        values = self.run.scope.values
        shadowed = {name: values[name] for name in step.arguments if name in values}
        values.update(step.arguments)
        try:
            for written in read_steps(steps, None):
                await self.perform(written, depth + 1)
        finally:
            for name in step.arguments:
                del values[name]
            values.update(shadowed)

    async def _watch_always(self) -> None:
        run = self.run
        place: Place | None = place_of(run.spec.always)
        conditions = parse_conditions(run.scope.resolve(run.spec.always), place, verb="always")
        probes = await make_probes(run, conditions, since=run.record.began, vacuous=True)

        def judge() -> None:
            if not run.failures and (broken := [probe for probe in probes if not probe.holds()]):
                failure = failure_of(broken, "at every moment")
                failure.expected += f" (always, at {place})" if place else ""
                run.fail(failure)

        self._exits.enter_context(Monitor(run, probes, judge))

    async def _keep_original(self, call: Call) -> None:
        """So that what the test's own client changes or deletes can be put back."""
        run = self.run
        if call.name and (call.verb != "create" or call.is_bind or call.is_eviction):
            with suppress(KubeError):
                resource = await run.site.discovery.by_plural(call.resource, call.group)
                if resource and not run.writer.ledger.owns(resource, call.key):
                    original = run.site.shown(resource, await run.site.client.get(resource, call.key))
                    run.writer.ledger.about_to_change(resource, original)

    async def _adopt(self, keeper: Ledger | None) -> bool:
        """Enter in a ledger what was created through the proxy. Whether that leaves more to remove."""
        run, ledger, more = self.run, self.run.writer.ledger, False
        await run.site.notifier.until(
            lambda: not any(call.is_write for call in run.history.open), BY_WATCH * run.site.scale
        )
        writes, run.history.writes = run.history.writes, []
        for call in writes:
            if call.outcome != 201 or call.subresource or not call.version:
                continue
            resource = await run.site.discovery.by_plural(call.resource, call.group)
            if resource is None:
                continue  # It went with its definition.
            inside = ledger.owns(resource, call.key)
            if call.resource == "leases" and call.by != self.guest.name and not inside:
                continue  # A running process holds it.
            (keeper if keeper and not inside else ledger).made(resource, call.key, call.uid)
            ledger.thorough |= call.resource == "namespaces"
            more |= inside or not keeper
        return more


def _readers_disturbed(run: Run) -> set[str]:
    faults = [fault for fault in run.history.faults if fault.fired and fault.disturbs_reads]
    return {name for fault in faults for name in fault.pattern.by or run.stage.components}

"""`stays`: conditions that are true at every moment until the component has caught up."""

import time
from typing import Any

from pytest_schedtest.files.scalars import format_duration
from pytest_schedtest.harness.monitor import Monitor, failure_of
from pytest_schedtest.harness.pacing import Pacer
from pytest_schedtest.harness.probes import make_probes
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.steps.expect import Observation, keep_found, prove_holds


class Stays(Observation):
    """`for` adds a minimum, which no time-out scale stretches."""

    verb = "stays"

    async def _observe(self, run: Run, pacer: Pacer) -> Any:
        least = max(condition.for_ or 0 for condition in self._conditions)
        how = f"for {format_duration(least)}" if least else "until the component had caught up"
        await pacer.rest()
        await prove_holds(run, pacer, self._conditions)
        began = time.monotonic()
        probes = await make_probes(run, self._conditions, since=pacer.window)

        def judge() -> None:
            if not run.interruption and (broken := [probe for probe in probes if not probe.holds()]):
                run.interruption = failure_of(broken, how)

        with Monitor(run, probes, judge):
            run.check()
            await pacer.catch_up()
            await run.pass_time(began + least - time.monotonic())
            await pacer.confirm_alive()
            await pacer.rest()
            run.check()
        pacer.observed()
        return keep_found(run, probes, [probe.found() for probe in probes])

"""Reads the number of scheduling attempts from metrics, since a repeated refusal shows nowhere else."""

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.target.component import Component

_METRIC = "scheduler_schedule_attempts_total"


async def count_attempts(installed: InstalledTarget, scale: float) -> int:
    """Returns the scheduling attempts in all schedulers' metrics, minus one for each canary pod."""
    total = 0.0
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10 * scale)) as session:
        for component in installed.schedulers():
            if component.spec.metrics and component.running:
                total += await _read_attempts(session, component)
    return round(total) - installed.canary.sent


async def _read_attempts(session: aiohttp.ClientSession, component: Component) -> float:
    if component.pod_environment:
        raise UnsupportedError(f"{component.name} runs as a pod, whose metrics can't be read")
    url = component.render(component.spec.metrics)
    try:
        # A component makes up its own certificate, and nothing secret is sent.
        async with session.get(url, ssl=False, raise_for_status=True) as response:
            lines = [line for line in (await response.text()).splitlines() if line.startswith(_METRIC)]
        families = text_string_to_metric_families("\n".join(lines))
        return sum(sample.value for family in families for sample in family.samples)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise HarnessError(f"can't read metrics at {url} ({error}); check the target's 'metrics'") from None

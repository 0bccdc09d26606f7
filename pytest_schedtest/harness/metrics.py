"""Reading a scheduler's count of attempts. A repeated refusal shows nowhere else."""

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from pytest_schedtest.harness.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.stage import Stage

_METRIC = "scheduler_schedule_attempts_total"


async def count_attempts(stage: Stage) -> int:
    """Over all components that serve metrics, leaving out one for each canary."""
    total = 0.0
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10 * stage.site.scale)) as session:
        for component in stage.schedulers():
            if component.spec.metrics and component.running:
                if component.pod_environment:
                    raise UnsupportedError(f"{component.name} runs as a pod, whose metrics can't be read")
                url = component.render(component.spec.metrics)
                try:
                    # A component makes up its own certificate, and nothing secret is sent.
                    async with session.get(url, ssl=False, raise_for_status=True) as response:
                        lines = [
                            line for line in (await response.text()).splitlines() if line.startswith(_METRIC)
                        ]
                    families = text_string_to_metric_families("\n".join(lines))
                    total += sum(sample.value for family in families for sample in family.samples)
                except (aiohttp.ClientError, OSError, ValueError) as error:
                    raise HarnessError(
                        f"can't read metrics at {url} ({error}); check the target's 'metrics'"
                    ) from None
    return round(total) - stage.canary.sent

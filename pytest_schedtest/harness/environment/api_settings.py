"""Checks that a cluster which schedtest did not start has the feature gates and APIs that are needed."""

import re

from pytest_schedtest.cluster.api_settings import ApiSettings, format_switches
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import UnsupportedError
from pytest_schedtest.kube.errors import ApiError

_GATE_METRIC = re.compile(rb'^kubernetes_feature_enabled\{name="(\w+)"[^}]*\} ([01])', re.MULTILINE)


async def require_api_settings(cluster: ClusterContext, wanted: ApiSettings) -> None:
    """Raises UnsupportedError unless the API server is seen to have these settings."""
    if cluster.backend.takes_api_settings:
        return
    actual = await _read_gates(cluster) if wanted.feature_gates else {}
    if wanted.runtime_config:
        await cluster.discovery.refresh()
        resources = cluster.discovery.resources
        served = {name for one in resources for name in (one.api_version, f"{one.api_version}/{one.plural}")}
        # Discovery does not show whether api/all, api/beta or the like is set.
        actual |= {name: name in served for name in wanted.runtime_config if not name.startswith("api/")}
    switches = {**wanted.feature_gates, **wanted.runtime_config}
    if unmet := {name: is_on for name, is_on in switches.items() if actual.get(name) != is_on}:
        raise UnsupportedError(
            f"it needs an API server with {format_switches(unmet)}, and this cluster's does not show that"
        )


async def _read_gates(cluster: ClusterContext) -> dict[str, bool]:
    try:
        text = b"".join([lines async for lines in cluster.client.stream("/metrics", None)])
    except ApiError:
        return {}
    return {name.decode(): value == b"1" for name, value in _GATE_METRIC.findall(text)}

"""Writes the status of throttles."""

from collections.abc import Mapping
from contextlib import suppress

from pytest_schedtest.bundled.throttler.amounts import write_amount, write_flags
from pytest_schedtest.bundled.throttler.state import ThrottleState
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ConflictError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, dig, timestamp, uid_of, version_of
from pytest_schedtest.kube.resources import Resource

_API = ("schedule.k8s.everpeace.github.com", "v1alpha1")
THROTTLES = Resource(*_API, "throttles", "Throttle", namespaced=True)
CLUSTER_THROTTLES = Resource(*_API, "clusterthrottles", "ClusterThrottle", namespaced=False)


def status_of(throttle: ThrottleState) -> Obj:
    """Returns the throttle's status. `calculatedAt` changes only when the calculated threshold does."""
    limit, messages, _ = throttle.threshold
    messages = [*messages, *throttle.problems]
    calculated: Obj = {"threshold": write_amount(limit), **({"messages": messages} if messages else {})}
    stored = dict(dig(throttle.obj, "status", "calculatedThreshold") or {})
    since = stored.pop("calculatedAt", None)
    calculated["calculatedAt"] = since if since and stored == calculated else timestamp()
    return {
        "calculatedThreshold": calculated,
        "throttled": write_flags(limit, throttle.used),
        "used": write_amount(throttle.used),
    }


async def write_status(client: Client, throttles: Mapping[Key, ThrottleState], key: Key) -> None:
    """Writes a throttle's status if it differs from the server's. Raises KubeError."""
    throttle = throttles.get(key)
    if throttle is None or (status := status_of(throttle)) == throttle.obj.get("status"):
        return
    resource, body = THROTTLES if key[0] else CLUSTER_THROTTLES, {**throttle.obj, "status": status}
    with suppress(NotFoundError):
        try:
            latest = await client.call("PUT", resource.path(*key, "status"), body)
        except ConflictError:
            _keep_reply(throttle, await client.get(resource, key))
            raise
        _keep_reply(throttle, latest)


def _keep_reply(throttle: ThrottleState, latest: Obj) -> None:
    """Caches the server's newer copy of a throttle for the next write, unless its spec has changed."""
    known = throttle.obj
    is_newer = uid_of(latest) == uid_of(known) and version_of(latest) > version_of(known)
    if is_newer and latest["spec"] == known["spec"]:
        throttle.obj = latest

"""Calls the Eviction API. The descheduler never deletes a pod directly."""

from enum import Enum
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError, KubeError
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, uid_of
from pytest_schedtest.kube.resources import PODS


class NoEvictionError(KubeError):
    """Raised when the API server has no Eviction API."""


class EvictionResult(Enum):
    """The result of an eviction request. Each value is the text that the output uses."""

    EVICTED = "evicted"
    GONE = "had no need to evict"
    UNKNOWN = "may have evicted"
    REFUSED = "was refused leave to evict"
    FAILED = "failed to evict"

    @property
    def counts(self) -> bool:
        """Whether the pod is assumed to have left. UNKNOWN counts, so that no limit can be exceeded."""
        return self not in (EvictionResult.REFUSED, EvictionResult.FAILED)


class EvictionReply(NamedTuple):
    """The result of an eviction request, with the server's message if it was an error."""

    result: EvictionResult
    detail: str = ""


def eviction_version(core: Obj) -> str:
    """Returns the apiVersion of Eviction, from the core group's discovery document."""
    for entry in core.get("resources") or ():
        if entry["name"] == "pods/eviction" and entry["kind"] == "Eviction":
            return f"{entry.get('group', 'policy')}/{entry.get('version', 'v1')}"
    raise NoEvictionError(
        "the API server does not offer pods/eviction, and pods are never deleted in its place; "
        "use a cluster that has the Eviction API"
    )


def result_of(error: KubeError) -> EvictionResult:
    if not isinstance(error, ApiError) or error.status in (502, 504):
        return EvictionResult.UNKNOWN
    return {404: EvictionResult.GONE, 429: EvictionResult.REFUSED}.get(error.status, EvictionResult.FAILED)


class Evictor:
    """Requests each eviction once. A failed one may be tried again in the next round."""

    def __init__(self, client: Client, version: str, grace: int | None) -> None:
        self._client = client
        self._version = version
        self._options = {} if grace is None else {"gracePeriodSeconds": grace}

    async def evict(self, pod: Pod) -> EvictionReply:
        """Evicts a pod by UID, which protects a new pod of the same name. Raises KubeError in an outage."""
        body = {
            "apiVersion": self._version,
            "kind": "Eviction",
            "metadata": {"namespace": pod.namespace, "name": pod.name},
            "deleteOptions": {"preconditions": {"uid": pod.uid}, **self._options},
        }
        try:
            await self._client.call("POST", PODS.path(*pod.key, "eviction"), body)
        except KubeError as error:
            result = result_of(error)
            # The eviction may have taken effect despite the error.
            if result in (EvictionResult.FAILED, EvictionResult.UNKNOWN) and not await self._remains(pod):
                result = EvictionResult.GONE if getattr(error, "status", 0) == 409 else EvictionResult.UNKNOWN
            causes = dig(getattr(error, "body", None), "details", "causes") or ()
            return EvictionReply(
                result, " ".join([str(error), *(cause.get("message", "") for cause in causes)])
            )
        return EvictionReply(EvictionResult.EVICTED)

    async def _remains(self, pod: Pod) -> bool:
        """Returns whether the pod exists and is not terminating. It lists, so RBAC need not allow `get`."""
        query = {"fieldSelector": f"metadata.name={pod.name}"}
        found, _ = await self._client.read_all(PODS, pod.namespace, params=query)
        return any(uid_of(obj) == pod.uid and not is_terminating(obj) for obj in found)

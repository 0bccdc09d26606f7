"""The arithmetic of ElasticQuotas: what a pod would exceed, and which quotas borrow."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_schedtest.bundled.scheduler.sdk import Amounts, Pod, add_to


@dataclass(frozen=True)
class Quota:
    """One namespace's ElasticQuota. A resource that `limit` does not name has no limit."""

    name: str
    guarantee: Amounts
    limit: Amounts


@dataclass(frozen=True)
class Usage:
    """What the namespaces with a quota would use, if one more pod were placed."""

    pod: Pod
    quotas: dict[str, Quota]
    used: dict[str, Amounts]
    """By namespace. It includes `pod`."""

    def without(self, pods: Iterable[Pod], sign: int = 1) -> "Usage":
        """Returns the usage after these pods have gone, or with `sign=-1` after they have come back."""
        used = dict(self.used)
        for pod in (pod for pod in pods if pod.namespace in used):
            used[pod.namespace] = dict(used[pod.namespace])
            add_to(used[pod.namespace], pod.requests, -sign)
        return Usage(self.pod, self.quotas, used)

    def excess(self) -> str:
        """Returns which bound the pod would pass, or "". Only the resources that it requests count."""
        own = self.quotas[self.pod.namespace]
        if name := self._above(self.used[self.pod.namespace], own.limit):
            return f"the ElasticQuota {own.name} would exceed its max for {name}"
        total: Amounts = {}
        guaranteed: Amounts = {}
        for namespace, quota in self.quotas.items():
            add_to(total, self.used[namespace])
            add_to(guaranteed, quota.guarantee)
        if name := self._above(total, guaranteed):
            return f"the ElasticQuotas together would exceed the sum of their min for {name}"
        return ""

    def borrowed(self, namespace: str) -> set[str]:
        """Returns which of the pod's resources a namespace uses beyond its guarantee."""
        guarantee, used = self.quotas[namespace].guarantee, self.used[namespace]
        shared = {
            name for quota in self.quotas.values() for name in quota.guarantee
        } & self.pod.requests.keys()
        return {name for name in shared if used.get(name, 0) > guarantee.get(name, 0)}

    def is_guaranteed(self) -> bool:
        """Returns whether the pod fits in its own quota's guarantee."""
        return not self.borrowed(self.pod.namespace)

    def _above(self, used: Amounts, bounds: Amounts) -> str:
        return next((name for name in self.pod.requests if name in bounds and used[name] > bounds[name]), "")

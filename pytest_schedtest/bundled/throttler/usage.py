"""Counts every pod against the throttles that select it."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from pytest_schedtest.bundled.scheduler.sdk import Pod
from pytest_schedtest.bundled.throttler.amounts import amount_of
from pytest_schedtest.bundled.throttler.selection import Index, IndexKey, Labels, keys_of, read_terms, within
from pytest_schedtest.bundled.throttler.state import PodProgress, ThrottleState, TrackedPod
from pytest_schedtest.bundled.throttler.thresholds import threshold_at
from pytest_schedtest.kube.objects import Key, Obj, version_of


class UsageTracker:
    """Tracks every throttle's usage in memory. Pods are admitted by this, never by a throttle's status."""

    def __init__(self, *, wake: Callable[[str], None], report: Callable[[Key], None]) -> None:
        self.throttles: dict[Key, ThrottleState] = {}
        self.pods: dict[str, TrackedPod] = {}
        self.namespaces: dict[str, Labels] = {}
        self._wake = wake
        self._report = report
        self._throttle_index: Index[ThrottleState] = Index()
        self._pod_index: Index[str] = Index()

    def selecting(self, pod: Pod) -> list[ThrottleState]:
        candidates = self._throttle_index.find(self._keys(pod))
        return [throttle for throttle in candidates if self._selects(throttle, pod)]

    def set_pod(self, pod: Pod, progress: PodProgress) -> None:
        old, tracked = self.pods.get(pod.uid), TrackedPod(pod, amount_of(pod.obj), progress)
        if old and (old.progress, old.amount, old.pod.labels) == (progress, tracked.amount, pod.labels):
            return
        self._wake_outdated(self._replace(pod.uid, tracked))

    def drop_pod(self, uid: str) -> None:
        self._wake_outdated(self._replace(uid, None))

    def set_namespace(self, name: str, labels: Labels | None) -> None:
        """Applies a namespace event. The pods of a deleted namespace still count until they are gone."""
        if labels is None:
            self.namespaces.pop(name, None)
            return
        is_known, changed = name in self.namespaces, self.namespaces.get(name) != labels
        self.namespaces[name] = labels
        touched: set[ThrottleState] = set()
        for uid in self._pod_index.find([within(name)]) if changed else ():
            old = self.pods[uid]
            if old.progress is not PodProgress.REFUSED:
                touched |= self._replace(uid, TrackedPod(old.pod, old.amount, old.progress))
            elif is_known and set(self.selecting(old.pod)) == old.throttles:
                self._pod_index.put(uid, self._keys(old.pod))
            else:
                self._wake_refused(old)
        self._wake_outdated(touched)

    def set_throttle(self, key: Key, obj: Obj | None) -> None:
        """Applies a throttle event. It recalculates the threshold, so it also starts and ends overrides."""
        throttle = self.throttles.pop(key, None) or ThrottleState(key)
        if obj and version_of(obj) < version_of(throttle.obj):
            obj = throttle.obj  # The reply to a status write was newer than the watch.
        terms, throttle.problems = read_terms(obj) if obj else ([], [])
        if obj:
            self.throttles[key], throttle.obj = throttle, obj
            throttle.threshold = threshold_at(obj["spec"], datetime.now(UTC))
            self._report(key)
        if terms != throttle.terms:
            throttle.terms = terms
            self._reselect(throttle)
        self._wake_outdated([throttle])

    def _reselect(self, throttle: ThrottleState) -> None:
        self._throttle_index.put(throttle, self._throttle_index.rarest(throttle.terms))
        uids = self._pod_index.find(self._pod_index.rarest(throttle.terms))
        selected = {self.pods[uid] for uid in uids if self._selects(throttle, self.pods[uid].pod)}
        for tracked in selected ^ throttle.pods:
            if tracked.progress is PodProgress.REFUSED:
                self._wake_refused(tracked)
            elif tracked in selected:
                throttle.add(tracked)
            else:
                throttle.remove(tracked)

    def _replace(self, uid: str, new: TrackedPod | None) -> set[ThrottleState]:
        """Replaces or removes a pod, and returns the throttles whose sums have changed."""
        old = self.pods.pop(uid, None)
        left = list(old.throttles) if old else []
        joined = self.selecting(new.pod) if new else []
        touched: set[ThrottleState] = set()
        for tracked, throttles, act in ((old, left, ThrottleState.remove), (new, joined, ThrottleState.add)):
            if tracked is None:
                continue
            touched.update(throttles if tracked.progress is not PodProgress.REFUSED else ())
            for throttle in throttles:
                act(throttle, tracked)
                if tracked.progress is PodProgress.BOUND:
                    self._report(throttle.key)
        if new:
            self.pods[uid] = new
        self._pod_index.put(uid, self._keys(new.pod) if new else ())
        return touched

    def _wake_outdated(self, throttles: Iterable[ThrottleState]) -> None:
        for throttle in throttles:
            for tracked in throttle.outdated():
                self._wake_refused(tracked)

    def _wake_refused(self, refused: TrackedPod) -> None:
        self._replace(refused.pod.uid, None)
        self._wake(refused.pod.uid)

    def _keys(self, pod: Pod) -> list[IndexKey]:
        return keys_of(pod.namespace, pod.labels, self.namespaces.get(pod.namespace, {}))

    def _selects(self, throttle: ThrottleState, pod: Pod) -> bool:
        labels = self.namespaces.get(pod.namespace, {})
        return any(term.selects(pod.namespace, pod.labels, labels) for term in throttle.terms)

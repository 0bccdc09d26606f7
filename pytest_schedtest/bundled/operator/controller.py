"""Reconciles SecondaryScheduler resources."""

import asyncio
from contextlib import suppress

from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.operator.manifests import KINDS, is_available, make_operands
from pytest_schedtest.bundled.operator.operands import ReconcileResult
from pytest_schedtest.bundled.operator.resource import MANAGER, SCHEDULERS, DesiredScheduler, official_image
from pytest_schedtest.bundled.operator.status import status_of
from pytest_schedtest.bundled.operator.store import ObjectStore
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, condition_of, is_terminating
from pytest_schedtest.kube.workqueue import WorkQueue

FINALIZER = "sched.test/scheduler"

_WORKERS = 4
_LONGEST_PAUSE = 30.0
_REQUEUE_UNREADY = 5.0
_REQUEUE_READY = 300.0
"""Seconds between reconciles of a ready resource, since no watch reports an API server upgrade."""


class Controller:
    """Reconciles SecondarySchedulers. Its only state is its informers, so it may be killed at any time."""

    def __init__(self, client: Client, related_image: str) -> None:
        self._client = client
        self._related_image = related_image
        self._queue: WorkQueue[Key] = WorkQueue("the scheduler", longest_pause=_LONGEST_PAUSE)
        self._store = ObjectStore(client, KINDS, self._queue.add)
        self._operands = make_operands(self._store)
        self._events = EventRecorder(client)

    @property
    def is_synced(self) -> bool:
        return all(informer.synced.is_set() for informer in self._store.informers.values())

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for resource, informer in self._store.informers.items():
                group.create_task(informer.run(), name=f"watch {resource.plural}")
            group.create_task(self._events.run(), name="events")
            await self._store.wait_synced()
            await self._queue.run(self._reconcile, workers=_WORKERS)

    async def _reconcile(self, key: Key) -> float | None:
        obj = self._store.get(SCHEDULERS, key)
        if obj is None or is_terminating(obj):
            await self._finalize(key)
            return None
        if FINALIZER not in _finalizers(obj):  # Without the finalizer, a missed deletion would leave objects.
            obj = await self._set_finalizers(key, obj, [*_finalizers(obj), FINALIZER])
        desired = DesiredScheduler(key, obj["spec"])
        is_disabled = desired.spec.get("disabled")
        result = await (self._operands.clean_up(desired) if is_disabled else self._ensure(desired))
        if result.errors or not result.requeue:
            await self._report(obj, desired, result)
        _raise_first(result)
        if result.requeue:
            return 0
        return _REQUEUE_UNREADY if result.unready else _REQUEUE_READY

    async def _ensure(self, desired: DesiredScheduler) -> ReconcileResult:
        try:
            default_image = "" if desired.image else await self._default_image()
        except KubeError as error:
            return ReconcileResult({"image": error})
        return await self._operands.ensure(DesiredScheduler(desired.key, desired.spec, default_image))

    async def _finalize(self, key: Key) -> None:
        """Deletes a deleted SecondaryScheduler's objects, and removes its finalizer if it still exists."""
        obj = None
        with suppress(NotFoundError):  # The informer may be stale, so ask the API server.
            obj = await self._client.get(SCHEDULERS, key)
        if obj and not is_terminating(obj):
            return
        _raise_first(await self._operands.clean_up(DesiredScheduler(key, {})))
        if obj and FINALIZER in _finalizers(obj):
            with suppress(NotFoundError):
                await self._set_finalizers(key, obj, [name for name in _finalizers(obj) if name != FINALIZER])

    async def _default_image(self) -> str:
        if self._related_image:
            return self._related_image
        try:
            return official_image((await self._client.call("GET", "/version")).get("gitVersion", ""))
        except ValueError as error:
            raise KubeError(f"the server's version names no image, so set spec.image: {error}") from None

    async def _set_finalizers(self, key: Key, obj: Obj, names: list[str]) -> Obj:
        patch = {"metadata": {"resourceVersion": obj["metadata"]["resourceVersion"], "finalizers": names}}
        reply = await self._client.patch(SCHEDULERS, key, patch)
        return reply if is_terminating(reply) else self._store.keep(SCHEDULERS, reply)

    async def _report(self, obj: Obj, desired: DesiredScheduler, result: ReconcileResult) -> None:
        status = status_of(obj, desired, result, available=is_available(self._store, desired))
        if status != obj.get("status"):
            patch = {"metadata": {"uid": obj["metadata"]["uid"]}, "status": status}
            reply = await self._client.patch(SCHEDULERS, desired.key, patch, subresource="status")
            self._store.keep(SCHEDULERS, reply)
            self._record_change(obj, reply, has_failed=bool(result.errors))

    def _record_change(self, old: Obj, new: Obj, *, has_failed: bool) -> None:
        """Records an Event if the Ready condition says something new."""
        before, ready = condition_of(old, "Ready"), condition_of(new, "Ready")
        if any(before.get(part) != ready[part] for part in ("reason", "message")):
            is_warning = has_failed or (before.get("status"), ready["status"]) == ("True", "False")
            self._events.record(new, ready["reason"], ready["message"], source=MANAGER, warning=is_warning)


def _finalizers(obj: Obj) -> list[str]:
    return obj["metadata"].get("finalizers") or []


def _raise_first(result: ReconcileResult) -> None:
    for error in result.errors.values():
        raise error

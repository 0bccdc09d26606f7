"""Checks that the kube-controller-manager controllers which a scenario names are working."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from pytest_schedtest.cluster.binaries import lack_of
from pytest_schedtest.cluster.controller_checks import CHECKS, ControllerCheck
from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.cluster.ownership import COMPONENT
from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import Obj, key_of, merge_patch, uid_of
from pytest_schedtest.kube.resources import NAMESPACES, Resource
from pytest_schedtest.kube.tasks import cancel_and_wait


async def require_controllers(cluster: ClusterContext, names: Sequence[str]) -> None:
    """Raises UnsupportedError unless schedtest can start the controllers, or the cluster runs them."""
    if not cluster.ownership:
        if names and (lack := lack_of("kube-controller-manager", cluster.backend.bin_dir)):
            raise UnsupportedError(lack)
        return
    unknown = [name for name in names if loop_name(name) not in CHECKS]
    if unknown and cluster.ownership.strict:
        raise UnsupportedError(
            f"it needs the controller {', '.join(unknown)}, and schedtest can't tell whether this cluster "
            "runs that; use --schedtest-cluster=local"
        )
    unseen = [name for name in names if loop_name(name) not in cluster.working_controllers]
    idle = await _find_idle(cluster, unseen)
    cluster.working_controllers |= {loop_name(name): name not in idle for name in unseen}
    if absent := [name for name in names if not cluster.working_controllers[loop_name(name)]]:
        raise UnsupportedError(
            f"it needs the controller {', '.join(absent)}, which this cluster does not run"
        )


async def require_controllers_still_work(cluster: ClusterContext, names: Sequence[str]) -> None:
    """Raises HarnessError if one of these controllers has stopped working during the scenario."""
    if idle := await _find_idle(cluster, names):
        for name in idle:
            cluster.working_controllers.pop(loop_name(name), None)
        raise HarnessError(f"the cluster broke: its controller {', '.join(idle)} has stopped working")


async def _find_idle(cluster: ClusterContext, names: Sequence[str]) -> list[str]:
    """Gives each controller a test object, if one is defined. Returns the controllers that ignore it."""
    checks = {name: CHECKS[loop_name(name)] for name in names if loop_name(name) in CHECKS}
    if not checks:
        return []
    cleanup, namespace = CleanupTracker(cluster), cluster.new_name()
    cleanup.searches_namespaces = not cluster.ownership
    try:
        await _create(cluster, cleanup, NAMESPACES, {"metadata": {"name": namespace}})
        works = await asyncio.gather(
            *(_does_work(cluster, cleanup, namespace, check) for check in checks.values())
        )
    except ApiError as error:
        raise HarnessError(f"can't find out whether the cluster runs {', '.join(checks)}: {error}") from None
    finally:
        await cleanup.undo()
    return [name for name, is_working in zip(checks, works, strict=True) if not is_working]


async def _does_work(
    cluster: ClusterContext, cleanup: CleanupTracker, namespace: str, check: ControllerCheck
) -> bool:
    resource, name = check.resource, cluster.new_name()
    metadata = {"name": name, **({"namespace": namespace} if resource.namespaced else {})}
    made = await _create(cluster, cleanup, resource, merge_patch(check.body, {"metadata": metadata}))
    if "status" in check.body:
        await cluster.client.patch(
            resource, key_of(made), {"status": check.body["status"]}, subresource="status"
        )
    if check.is_deleted:
        with suppress(NotFoundError):
            await cluster.client.delete(resource, key_of(made))
    selector = f"metadata.namespace={namespace}" if check.makes else f"metadata.name={name}"
    informer = Informer(
        cluster.client,
        check.makes or resource,
        lambda *_: cluster.notifier.notify(),
        params={"fieldSelector": selector},
    )

    def has_acted() -> bool:
        found = informer.objects.values()
        return any(map(check.shows, found)) if check.shows else not found

    await informer.load()
    watch = asyncio.create_task(informer.run(), name="controller check")
    try:
        return await cluster.notifier.until(has_acted, check.seconds * cluster.scale)
    finally:
        await cancel_and_wait([watch])


async def _create(cluster: ClusterContext, cleanup: CleanupTracker, resource: Resource, body: Obj) -> Obj:
    """Creates an object without the usual rewrites, so that the cluster's controllers act on it."""
    body = merge_patch(body, {"metadata": {"labels": {COMPONENT: "true"}}})
    made = await cluster.client.create(
        resource, cluster.ownership.rewriter.label(body) if cluster.ownership else body
    )
    cleanup.note_created(resource, key_of(made), uid_of(made))
    return made

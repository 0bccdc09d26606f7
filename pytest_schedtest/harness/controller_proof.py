"""Making sure that the controllers which a scenario names are really at work."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from pytest_schedtest.cluster.binaries import lack_of
from pytest_schedtest.cluster.controller_checks import CHECKS, ControllerCheck
from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.cluster.shared.ownership import COMPONENT
from pytest_schedtest.harness.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.ledger import Ledger
from pytest_schedtest.harness.site import Site
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import Obj, key_of, merge_patch, uid_of
from pytest_schedtest.kube.resources import NAMESPACES, Resource

_SECONDS = 10.0
"""The slowest is the namespace controller, which lets five seconds pass before it begins."""


async def require_controllers(site: Site, names: Sequence[str]) -> None:
    """Raises UnsupportedError unless schedtest can start the controllers, or the cluster runs them."""
    if not site.ownership:
        if names and (lack := lack_of("kube-controller-manager", site.cluster.bin_dir)):
            raise UnsupportedError(lack)
        return
    unknown = [name for name in names if loop_name(name) not in CHECKS]
    if unknown and site.ownership.strict:
        raise UnsupportedError(
            f"it needs the controller {', '.join(unknown)}, and schedtest can't tell whether this cluster "
            "runs that; use --schedtest-cluster=local"
        )
    unseen = [name for name in names if loop_name(name) not in site.controllers_seen]
    idle = await _find_idle(site, unseen)
    site.controllers_seen |= {loop_name(name): name not in idle for name in unseen}
    if absent := [name for name in names if not site.controllers_seen[loop_name(name)]]:
        raise UnsupportedError(
            f"it needs the controller {', '.join(absent)}, which this cluster does not run"
        )


async def require_still_working(site: Site, names: Sequence[str]) -> None:
    """After a scenario's steps. If a controller has stopped, neither a pass nor a failure means anything."""
    if idle := await _find_idle(site, names):
        for name in idle:
            site.controllers_seen.pop(loop_name(name), None)
        raise HarnessError(f"the cluster broke: its controller {', '.join(idle)} has stopped working")


async def _find_idle(site: Site, names: Sequence[str]) -> list[str]:
    """The controllers that ignore the work of their check. Those that have no check are left out."""
    checks = {name: CHECKS[loop_name(name)] for name in names if loop_name(name) in CHECKS}
    if not checks:
        return []
    ledger, namespace = Ledger(site), site.new_name()
    ledger.thorough = not site.ownership
    try:
        await _create(site, ledger, NAMESPACES, {"metadata": {"name": namespace}})
        works = await asyncio.gather(*(_works(site, ledger, namespace, check) for check in checks.values()))
    except ApiError as error:
        raise HarnessError(f"can't find out whether the cluster runs {', '.join(checks)}: {error}") from None
    finally:
        await ledger.undo()
    return [name for name, is_working in zip(checks, works, strict=True) if not is_working]


async def _works(site: Site, ledger: Ledger, namespace: str, check: ControllerCheck) -> bool:
    resource, name = check.resource, site.new_name()
    metadata = {"name": name, **({"namespace": namespace} if resource.namespaced else {})}
    made = await _create(site, ledger, resource, merge_patch(check.body, {"metadata": metadata}))
    if "status" in check.body:
        await site.client.patch(
            resource, key_of(made), {"status": check.body["status"]}, subresource="status"
        )
    if check.is_deleted:
        with suppress(NotFoundError):
            await site.client.delete(resource, key_of(made))
    selector = f"metadata.namespace={namespace}" if check.makes else f"metadata.name={name}"
    informer = Informer(
        site.client,
        check.makes or resource,
        lambda *_: site.notifier.notify(),
        params={"fieldSelector": selector},
    )

    def has_acted() -> bool:
        found = informer.objects.values()
        return any(map(check.shows, found)) if check.shows else not found

    await informer.load()
    watch = asyncio.create_task(informer.run(), name="controller check")
    try:
        return await site.notifier.until(has_acted, _SECONDS * site.scale)
    finally:
        watch.cancel()
        await asyncio.gather(watch, return_exceptions=True)


async def _create(site: Site, ledger: Ledger, resource: Resource, body: Obj) -> Obj:
    """The object is stored as it is written, so that the cluster's controllers act on it."""
    body = merge_patch(body, {"metadata": {"labels": {COMPONENT: "true"}}})
    made = await site.client.create(resource, site.ownership.rewriter.label(body) if site.ownership else body)
    ledger.made(resource, key_of(made), uid_of(made))
    return made

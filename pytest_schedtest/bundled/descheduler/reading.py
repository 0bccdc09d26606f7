"""Lists the objects that one round needs."""

import logging
import time
from dataclasses import replace

from pytest_schedtest.bundled.attach_limits import limits_of
from pytest_schedtest.bundled.descheduler.config.args import PodStateArgs
from pytest_schedtest.bundled.descheduler.config.settings import DeschedulerSettings
from pytest_schedtest.bundled.descheduler.snapshot import ClusterObjects, nominated_node_of
from pytest_schedtest.kube.client import Client, Params
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import (
    ATTACHMENTS,
    CLAIMS,
    CSI_NODES,
    NAMESPACES,
    NODES,
    PODS,
    STORAGE_CLASSES,
    VOLUMES,
    Resource,
)

UNFINISHED = {"fieldSelector": "status.phase!=Succeeded,status.phase!=Failed"}
PLACED = {"fieldSelector": "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"}

_log = logging.getLogger(__name__)


async def read_cluster(client: Client, settings: DeschedulerSettings) -> ClusterObjects:
    """Lists nodes and pods, and storage and namespaces if anything refers to them. Raises KubeError."""
    nodes = await _read(client, NODES)
    with_finished = any(isinstance(strategy.args, PodStateArgs) for strategy in settings.strategies)
    # One list has both bound and nominated pods, so a pod that is bound meanwhile is not missed.
    listed = await _read(client, PODS, None if with_finished else UNFINISHED)
    pods = [pod for pod in listed if node_of(pod) or nominated_node_of(pod)]
    by_scope = any(strategy.evictor.namespace_label_selector.as_object for strategy in settings.strategies)
    namespaces = await _read(client, NAMESPACES) if by_scope or any(map(_selects_namespaces, pods)) else ()
    listing = ClusterObjects(nodes=nodes, pods=pods, namespaces=namespaces, now=time.time())
    if any(map(_has_claim, pods)):
        try:
            return await _with_storage(client, listing)
        except ApiError as error:
            if error.status != 403:
                raise
            _log.warning("pods with claims are taken to fit on no other node: %s", error)
    return listing


async def _with_storage(client: Client, listing: ClusterObjects) -> ClusterObjects:
    claims, volumes = await _read(client, CLAIMS), await _read(client, VOLUMES)
    listing = replace(listing, claims=claims, volumes=volumes, csi_nodes=await _read(client, CSI_NODES))
    if not any(map(limits_of, listing.csi_nodes)):
        return listing
    attachments, classes = await _read(client, ATTACHMENTS), await _read(client, STORAGE_CLASSES)
    return replace(listing, attachments=attachments, storage_classes=classes)


async def _read(client: Client, resource: Resource, params: Params = None) -> list[Obj]:
    items, _ = await client.read_all(resource, params=params)
    for item in items:
        item["metadata"].pop("managedFields", None)
    return items


def _has_claim(pod: Obj) -> bool:
    volumes = pod["spec"].get("volumes") or ()
    return any("persistentVolumeClaim" in volume or "ephemeral" in volume for volume in volumes)


def _selects_namespaces(pod: Obj) -> bool:
    return any(
        term.get("namespaceSelector")
        for kind in ("podAffinity", "podAntiAffinity")
        for term in dig(pod, "spec", "affinity", kind, "requiredDuringSchedulingIgnoredDuringExecution") or ()
    )

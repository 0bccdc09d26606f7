"""Keeps cases that share a cluster apart, by giving each its own names, labels, namespaces and nodes."""

import json
import re
from typing import Any

from pytest_schedtest.explore.cluster_model import OWN_NAMESPACE, Step, namespace_variable
from pytest_schedtest.kube.objects import Obj, merge_patch

_NAMES_TO_NUMBER = re.compile(
    r'(?<=")(n\d|vol\d|pool\d|late|quota|slow|app|tier|team|zone|red|blue|(disk|card)\.sched\.test)(?=")'
    r"|(?<=namespaces\.)\w+"
)
_NAMESPACED = ("PersistentVolumeClaim", "CSIStorageCapacity", "ResourceClaim", "Throttle")


def isolate(steps: list[Step], number: int) -> list[Step]:
    """Returns a case's steps with their own namespace, names and nodes, all marked with `number`."""
    home = f"homex{number}"
    text = _NAMES_TO_NUMBER.sub(rf"\g<0>x{number}", json.dumps(steps)).replace(
        OWN_NAMESPACE, namespace_variable(home)
    )
    label = {"sched.test/case": str(number)}
    renamed = (item for step in json.loads(text) for item in step.items())
    moved = [{verb: _moved(verb, body, home, label)} for verb, body in renamed]
    return [{"create": {"namespace": home}}, *moved]


def _moved(verb: str, body: Any, home: str, label: Obj) -> Any:
    if isinstance(body, list):
        return [_moved(verb, item, home, label) for item in body]
    if not isinstance(body, dict):
        return body
    if "apiVersion" in body:
        return merge_patch(body, {"metadata": {"namespace": home}}) if body["kind"] in _NAMESPACED else body
    if "pod" in body or "claim" in body or body.get("kind") in _NAMESPACED:
        body = {"namespace": home, **body}
    if verb == "create" and "node" in body:
        return merge_patch(body, {"labels": label})
    if verb == "create" and "pod" in body and "nodeName" not in body:
        return merge_patch(body, {"spec": {"nodeSelector": label}})
    return body

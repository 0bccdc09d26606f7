"""Keeping the cases of one round from meeting: each has its own names, labels, namespaces and nodes."""

import json
import re
from typing import Any

from pytest_schedtest.explore.world import HOME, Step, real_name
from pytest_schedtest.kube.objects import Obj, merge_patch

_SHARED_WORDS = re.compile(
    r'(?<=")(n\d|vol\d|late|quota|slow|app|tier|team|zone|red|blue|disk\.sched\.test)(?=")|(?<=namespaces\.)\w+'
)
_NAMESPACED = ("PersistentVolumeClaim", "CSIStorageCapacity", "Throttle")


def isolate(steps: list[Step], number: int) -> list[Step]:
    """The steps, after one that makes their namespace."""
    home = f"homex{number}"
    text = _SHARED_WORDS.sub(rf"\g<0>x{number}", json.dumps(steps)).replace(HOME, real_name(home))
    fence = {"sched.test/case": str(number)}
    moved = [
        {verb: _moved(verb, body, home, fence) for verb, body in step.items()} for step in json.loads(text)
    ]
    return [{"create": {"namespace": home}}, *moved]


def _moved(verb: str, body: Any, home: str, fence: Obj) -> Any:
    if isinstance(body, list):
        return [_moved(verb, item, home, fence) for item in body]
    if not isinstance(body, dict):
        return body
    if "apiVersion" in body:
        return merge_patch(body, {"metadata": {"namespace": home}}) if body["kind"] in _NAMESPACED else body
    if "pod" in body or body.get("kind") in _NAMESPACED:
        body = {"namespace": home, **body}
    if verb == "create" and "node" in body:
        return merge_patch(body, {"labels": fence})
    if verb == "create" and "pod" in body and "nodeName" not in body:
        return merge_patch(body, {"spec": {"nodeSelector": fence}})
    return body

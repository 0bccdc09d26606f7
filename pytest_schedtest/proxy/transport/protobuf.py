"""Reads and changes the few fields of a protobuf request body that the proxy needs.

The field numbers are those of Kubernetes' `generated.proto` files. Fields that are not listed here are kept
as unknown fields. Every function raises ValueError for a body that is not valid.
"""

from typing import Any

from google.protobuf import descriptor_pb2, json_format, message_factory
from google.protobuf.message import DecodeError

from pytest_schedtest.kube.objects import Obj

MAGIC = b"k8s\x00"

_MESSAGES = {
    "Envelope": {"raw": (2, "bytes")},
    "Object": {"metadata": (1, "ObjectMeta")},
    "ObjectMeta": {"name": (1, "string"), "uid": (5, "string"), "resourceVersion": (6, "string")},
    "Binding": {"metadata": (1, "ObjectMeta"), "target": (2, "ObjectReference")},
    "ObjectReference": {"name": (3, "string")},
    "Eviction": {"metadata": (1, "ObjectMeta"), "deleteOptions": (2, "DeleteOptions")},
    "DeleteOptions": {"dryRun": (5, "repeated string")},
    "Pod": {"metadata": (1, "ObjectMeta"), "spec": (2, "PodSpec")},
    "PodSpec": {
        "nodeSelector": (7, "repeated MapEntry"),
        "schedulerName": (19, "string"),
        "priorityClassName": (24, "string"),
    },
    "MapEntry": {"key": (1, "string"), "value": (2, "string")},
}


def _build_classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="schedtest.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, declaration) in fields.items():
            label, _, kind = declaration.rpartition(" ")
            typed = {"type_name": kind} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=name, number=number, label=f"LABEL_{label.upper() or 'OPTIONAL'}", **typed)
    return dict(message_factory.GetMessages([file]))


_CLASSES = _build_classes()


def decode(body: bytes, kind: str = "Object") -> Obj:
    """Returns the fields that `_MESSAGES` lists for `kind`, in the same form as in JSON."""
    return dict(json_format.MessageToDict(_parse(body, kind)[1]))


def amend(body: bytes, version: str, pod_spec: Obj) -> bytes:
    """Returns a protobuf body with `version` and `pod_spec`'s scheduler, priority class and node selector."""
    envelope, message = _parse(body, "Pod" if pod_spec else "Object")
    message.metadata.resourceVersion = version
    for key, value in pod_spec.get("nodeSelector", {}).items():
        message.spec.nodeSelector.add(key=key, value=value)  # The last entry for a key wins.
    for name in pod_spec.keys() & {"schedulerName", "priorityClassName"}:
        setattr(message.spec, name, pod_spec[name])
    envelope.raw = message.SerializeToString()
    return MAGIC + bytes(envelope.SerializeToString())


def _parse(body: bytes, kind: str) -> tuple[Any, Any]:
    try:
        envelope = _CLASSES["Envelope"].FromString(body.removeprefix(MAGIC))
        return envelope, _CLASSES[kind].FromString(envelope.raw)
    except DecodeError as error:
        raise ValueError(str(error)) from None

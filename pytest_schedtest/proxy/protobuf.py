"""Just enough protobuf to read names out of a request body."""

from pytest_schedtest.kube.objects import Obj

MAGIC = b"k8s\x00"

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def outline(body: bytes, *, binding: bool) -> Obj:
    """The object's name and UID, and a Binding's target, shaped as in JSON. Raises ValueError."""
    message = _fields(_fields(body.removeprefix(MAGIC)).get(2, b""))
    metadata = _fields(message.get(1, b""))
    found = {"metadata": {"name": metadata.get(1, b"").decode(), "uid": metadata.get(5, b"").decode()}}
    if binding:
        found["target"] = {"name": _fields(message.get(2, b"")).get(3, b"").decode()}
    return found


def is_dry_run(body: bytes, *, eviction: bool) -> bool:
    """Whether DeleteOptions, alone or in an Eviction, ask for a dry run. Raises ValueError."""
    message = _fields(_fields(body.removeprefix(MAGIC)).get(2, b""))
    return 5 in (_fields(message.get(2, b"")) if eviction else message)


def _fields(data: bytes) -> dict[int, bytes]:
    """The length-delimited fields of a message, by number."""
    fields = {}
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        number, wire = divmod(tag, 8)
        if wire == _BYTES:
            length, at = _varint(data, at)
            fields[number] = data[at : at + length]
            at += length
        elif wire == _VARINT:
            _, at = _varint(data, at)
        elif wire in (_FIXED64, _FIXED32):
            at += 8 if wire == _FIXED64 else 4
        else:
            raise ValueError(f"unknown wire type {wire}")
    return fields


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, at + index + 1
    raise ValueError("a number is cut short")

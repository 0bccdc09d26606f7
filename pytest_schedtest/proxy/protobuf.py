"""Just enough protobuf to read names out of a request body, and to amend one."""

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


def version_in(body: bytes) -> str:
    """The object's resource version. Raises ValueError."""
    return _fields(_fields(_fields(body.removeprefix(MAGIC)).get(2, b"")).get(1, b"")).get(6, b"").decode()


def amend(body: bytes, version: str, pod_spec: Obj) -> bytes:
    """With that version, and a pod's scheduler, class and selector. A later field wins, or merges."""
    entries = (_field(1, key) + _field(2, value) for key, value in pod_spec.get("nodeSelector", {}).items())
    spec = [_field(7, entry) for entry in entries]
    spec += [
        _field(n, pod_spec[key])
        for n, key in ((19, "schedulerName"), (24, "priorityClassName"))
        if key in pod_spec
    ]
    message = _fields(body.removeprefix(MAGIC)).get(2, b"") + _field(1, _field(6, version))
    return body + _field(2, message + (_field(2, b"".join(spec)) if spec else b""))


def _field(number: int, value: bytes | str) -> bytes:
    raw = value.encode() if isinstance(value, str) else value
    return _encoded(number * 8 + _BYTES) + _encoded(len(raw)) + raw


def _encoded(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _encoded(number >> 7)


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
    if at < len(data) and data[at] < 0x80:
        return data[at], at + 1
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, at + index + 1
    raise ValueError("a number is cut short")

"""The proxy changes a few fields of a protobuf body, and keeps the fields that it does not know."""

import pytest

from pytest_schedtest.proxy.transport import protobuf


def field(number, value):
    """Encodes a field whose value is shorter than 128 bytes."""
    tag = number * 8 + 2
    return bytes([tag] if tag < 128 else [tag % 128 + 128, tag // 128]) + bytes([len(value)]) + value


TYPE = field(1, field(1, b"v1") + field(2, b"Pod"))
LABEL = field(11, field(1, b"a") + field(2, b"b"))
CONTAINER = field(2, field(1, b"main"))
STATUS = field(3, field(1, b"Running"))


def body_with(spec):
    metadata = field(1, b"p") + field(6, b"1") + LABEL
    return protobuf.MAGIC + TYPE + field(2, field(1, metadata) + field(2, spec) + STATUS)


def test_amend_a_pod():
    stored = {"schedulerName": "new", "nodeSelector": {"k": "v"}, "containers": []}
    amended = protobuf.amend(body_with(CONTAINER + field(19, b"old")), "22", stored)
    assert protobuf.decode(amended, "Pod") == {
        "metadata": {"name": "p", "resourceVersion": "22"},
        "spec": {"schedulerName": "new", "nodeSelector": [{"key": "k", "value": "v"}]},
    }
    assert all(unknown in amended for unknown in (TYPE, LABEL, CONTAINER, STATUS))


def test_amend_leaves_the_spec_of_another_kind_unread():
    spec = b"\xff is not a PodSpec"
    assert field(2, spec) in protobuf.amend(body_with(spec), "22", {})


def test_truncated_body():
    with pytest.raises(ValueError, match="parsing"):
        protobuf.decode(body_with(CONTAINER)[:-3])

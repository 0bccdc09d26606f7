"""The bundled scheduler's CEL functions, and the bound on its search for devices."""

import pytest

from pytest_schedtest.bundled.scheduler.devices.expressions import is_selected
from pytest_schedtest.bundled.scheduler.devices.inventory import Device
from pytest_schedtest.bundled.scheduler.devices.requests import AllocationError, read_requests
from pytest_schedtest.bundled.scheduler.devices.search import DeviceSearch

CARD = {
    "attributes": {
        "model": {"string": "a100"},
        "firmware": {"version": "1.10.0+x"},
        "net.test/rack": {"int": 3},
    },
    "capacity": {"memory": {"value": "2Gi"}},
}
CLASSES = {("", "any"): {"metadata": {"name": "any"}, "spec": {}}}
SLICE = {"driver": "gpu.test", "pool": {"name": "p"}}


def evaluate(expression):
    text = expression.replace("MEMORY", 'device.capacity["gpu.test"].memory')
    return is_selected(text.replace("GPU", 'device.attributes["gpu.test"]'), "gpu.test", CARD)


@pytest.mark.parametrize(
    "expression",
    [
        'MEMORY == quantity("2048Mi") && MEMORY != quantity("2G")',
        'MEMORY.isGreaterThan(quantity("2G")) && MEMORY.isLessThan(quantity("3e9"))',
        'MEMORY.add(quantity("1Gi")).sub(1).asInteger() == 3221225471 && MEMORY.sign() == 1',
        '!quantity("500m").isInteger() && quantity("500m").asApproximateFloat() == 0.5',
        'isQuantity("1Ki") && !isQuantity("1K")',
        'GPU.firmware == semver("1.10.0") && GPU.firmware.compareTo(semver("1.9.0")) == 1',
        'semver("1.0.0-rc.2").isLessThan(semver("1.0.0-rc.10"))',
        "[GPU.firmware.major(), GPU.firmware.minor(), GPU.firmware.patch()] == [1, 10, 0]",
        'semver("v01.2", true) == semver("1.2.0") && !isSemver("v1.2") && isSemver("v1.2", true)',
        'device.attributes["net.test"].rack > 2.5 && !has(GPU.rack)',
        '!has(device.attributes["other.test"].rack) && size(device.capacity.other) == 0',
        '!("other.test" in device.attributes)',
        'GPU.?absent.orValue("x") == "x" && GPU.model.upperAscii().matches("^A[0-9]+$")',
    ],
)
def test_true_expression(expression):
    assert evaluate(expression)
    assert not evaluate(f"!({expression})")


@pytest.mark.parametrize(
    "expression", ["GPU.absent == 1", "GPU.model", 'quantity("x").sign() == 0', "MEMORY.major() == 1", "1 +"]
)
def test_expression_that_fails(expression):
    with pytest.raises(ValueError, match=r"\w"):
        evaluate(expression)


def search(*requests, constraints=(), groups):
    """Returns the names of the devices that a claim gets. `groups` has each device's attribute."""
    plain = {"deviceClassName": "any", "allocationMode": "ExactCount"}
    listed = [{"name": f"r{n}", "exactly": plain | request} for n, request in enumerate(requests)]
    claim = {"metadata": {"name": "c"}, "spec": {"devices": {"requests": listed, "constraints": constraints}}}
    devices = [
        Device({"name": str(n), "attributes": {"group": {"int": group}}}, SLICE)
        for n, group in enumerate(groups)
    ]
    picks = DeviceSearch(read_requests(claim, CLASSES), lambda _: False).run(devices, is_whole=True)
    return picks and [pick.device.id[2] for pick in picks]


def test_large_claims_are_decided_within_the_bound():
    same = [{"matchAttribute": "gpu.test/group"}]
    assert search({"count": 16}, {"count": 16}, groups=[0] * 31) is None
    assert search({"count": 17}, constraints=same, groups=[n % 8 for n in range(128)]) is None
    assert search({"count": 16}, constraints=same, groups=[*range(1, 100), *[0] * 16])[0] == "99"


def test_a_pathological_claim_is_refused():
    """Each way to meet the first request is tried before the second is found to have no answer."""
    with pytest.raises(AllocationError, match="gave up after 10,000 dead ends"):
        search(
            {"count": 15},
            {"count": 2},
            constraints=[{"requests": ["r1"], "matchAttribute": "gpu.test/group"}],
            groups=range(32),
        )


def test_unknown_fields_are_refused():
    with pytest.raises(AllocationError, match="does not support capacity in the claim c"):
        search({"count": 1, "capacity": {"requests": {"memory": "1"}}}, groups=[0])

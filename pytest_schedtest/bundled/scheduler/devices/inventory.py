"""The devices that drivers have published, by the nodes that can reach them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.kube.devices import RESOURCE_SLICES, DeviceId, reaches
from pytest_schedtest.kube.objects import Obj, name_of

_UNDERSTOOD = {"name", "attributes", "capacity"}
_RESULTS_KEPT = 64

PoolId = tuple[str, str]


@dataclass(eq=False)
class Device:
    """One device, and the spec of the slice that lists it."""

    obj: Obj
    slice: Obj
    _results: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def id(self) -> DeviceId:
        return self.slice["driver"], self.slice["pool"]["name"], self.obj["name"]

    @cached_property
    def is_understood(self) -> bool:
        """False for a device with taints, shared counters or the like, which is never allocated."""
        return all(name in _UNDERSTOOD or not value for name, value in self.obj.items())

    def attribute(self, qualified: str) -> Obj | None:
        """Returns an attribute with its type. The driver's own domain may be left out in the slice."""
        attributes = self.obj.get("attributes") or {}
        return attributes.get(qualified) or attributes.get(qualified.removeprefix(f"{self.id[0]}/"))

    def matches(self, expression: str) -> bool:
        """Returns whether a CEL expression selects the device. Raises ValueError."""
        if expression not in self._results:
            # The library takes a tenth of a second to load, and most clusters never need it.
            from pytest_schedtest.bundled.scheduler.devices.expressions import is_selected  # noqa: PLC0415

            if len(self._results) >= _RESULTS_KEPT:
                self._results.clear()
            self._results[expression] = is_selected(expression, self.id[0], self.obj)
        return self._results[expression]


class Pool:
    """The newest generation of one pool's slices."""

    def __init__(self, slices: dict[str, Obj]) -> None:
        self.all_slices = slices
        """The specs of the slices of every generation, by name."""
        newest = max(spec["pool"]["generation"] for spec in slices.values())
        current = [spec for _, spec in sorted(slices.items()) if spec["pool"]["generation"] == newest]
        self.slices = [(spec, [Device(one, spec) for one in spec.get("devices") or ()]) for spec in current]
        names = Counter(device.id for _, devices in self.slices for device in devices)
        is_complete = all(spec["pool"]["resourceSliceCount"] == len(current) for spec in current)
        self.is_usable = is_complete and names.total() == len(names)
        """False while a slice is missing, or if two devices have the same name."""
        self.nodes = {spec.get("nodeName") or "" for spec in current}
        """The nodes that the slices name. An empty name stands for a slice that is not local to a node."""


class Inventory:
    """Indexes the ResourceSlices by pool and by node."""

    def __init__(self, handle: Handle) -> None:
        self._pools: dict[PoolId, Pool] = {}
        self._by_node: dict[str, dict[PoolId, Pool]] = {}
        handle.watch(RESOURCE_SLICES, self._on_slice)

    def devices_for(self, node: Obj) -> tuple[list[Device], bool]:
        """Returns the devices that a node can reach in usable pools, and whether all its pools are usable."""
        found: list[Device] = []
        is_whole = True
        pools = self._by_node.get(name_of(node), {}) | self._by_node.get("", {})
        for _, pool in sorted(pools.items()):
            for spec, devices in pool.slices:
                if reaches(node, spec):
                    found += devices if pool.is_usable else ()
                    is_whole &= pool.is_usable
        return found, is_whole

    def _on_slice(self, old: Obj | None, new: Obj | None) -> None:
        obj = new or old or {}
        pool_id = obj["spec"]["driver"], obj["spec"]["pool"]["name"]
        slices = {}
        if before := self._pools.pop(pool_id, None):
            slices = {name: spec for name, spec in before.all_slices.items() if name != name_of(obj)}
            for node in before.nodes:
                del self._by_node[node][pool_id]
                if not self._by_node[node]:
                    del self._by_node[node]
        if new:
            slices[name_of(new)] = new["spec"]
        if slices:
            pool = self._pools[pool_id] = Pool(slices)
            for node in pool.nodes:
                self._by_node.setdefault(node, {})[pool_id] = pool

"""Searches a node's devices for a set that satisfies all of a pod's requests."""

from collections.abc import Callable, Iterator

from pytest_schedtest.bundled.scheduler.devices.inventory import Device
from pytest_schedtest.bundled.scheduler.devices.requests import AllocationError, Pick, Request
from pytest_schedtest.kube.devices import DeviceId

MOST_DEVICES = 32
"""The API's limit for one claim."""
MOST_DEAD_ENDS = 10_000
"""How many choices one attempt may take back, over all nodes."""
LEAST_DEAD_ENDS = 20
"""How many each node gets once those are used up, so that a node with an easy answer is still found."""

_Values = dict[object, object]
"""The value that each `matchAttribute` constraint has taken."""


class DeviceSearch:
    """Allocates one pod's requests on one node after another, by backtracking within a bound."""

    def __init__(self, requests: list[list[Request]], is_taken: Callable[[DeviceId], bool]) -> None:
        self._requests = requests
        self._is_taken = is_taken
        self._dead_ends_left = MOST_DEAD_ENDS
        self._candidates: dict[Request, list[Device]] = {}

    def run(self, devices: list[Device], *, is_whole: bool) -> list[Pick] | None:
        """Returns the first solution, or None. Without `is_whole`, some of the node's devices are unknown.

        Raises AllocationError if a selector fails or the bound is reached.
        """
        self._dead_ends_left = max(self._dead_ends_left, LEAST_DEAD_ENDS)
        self._candidates = {
            request: self.candidates(request, devices) if request.count or is_whole else []
            for options in self._requests
            for request in options
        }
        return self._solve() if self._has_enough() else None

    def candidates(self, request: Request, devices: list[Device]) -> list[Device]:
        """Returns the devices that a request may get. A request for all gets none unless it can have each."""

        def is_available(device: Device) -> bool:
            return device.is_understood and (request.is_admin or not self._is_taken(device.id))

        if request.count:
            return [device for device in devices if is_available(device) and request.selects(device)]
        matching = list(filter(request.selects, devices))
        return matching if all(map(is_available, matching)) else []

    def _count(self, request: Request) -> int:
        return request.count or max(len(self._candidates[request]), 1)

    def _has_enough(self) -> bool:
        """Returns False if counting alone shows that there is no solution."""
        needed = 0
        usable: set[Device] = set()
        for options in self._requests:
            possible = [one for one in options if self._count(one) <= len(self._candidates[one])]
            if not possible:
                return False
            if not options[0].is_admin:
                needed += min(map(self._count, possible))
                usable.update(device for one in possible for device in self._candidates[one])
        return needed <= len(usable)

    def _solve(self) -> list[Pick] | None:
        """Keeps a stack with the remaining choices for each request, since a pod may have hundreds."""
        stack: list[Iterator[tuple[list[Pick], _Values]]] = [iter([([], {})])]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) > len(self._requests):
                return step[0]
            else:
                stack.append(self._choices(self._requests[len(stack) - 1], *step))
        return None

    def _choices(
        self, options: list[Request], picks: list[Pick], values: _Values
    ) -> Iterator[tuple[list[Pick], _Values]]:
        """Yields each way to add one of a request's alternatives to the earlier picks."""
        for request in options:
            count = self._count(request)
            if count + sum(pick.request.claim is request.claim for pick in picks) > MOST_DEVICES:
                continue
            taken = {pick.device for pick in picks if _excludes(pick.request, request)}
            free = [device for device in self._candidates[request] if device not in taken]
            for devices, narrowed in self._subsets(request, free, count, values):
                yield [*picks, *(Pick(request, device) for device in devices)], narrowed

    def _subsets(
        self, request: Request, free: list[Device], count: int, values: _Values
    ) -> Iterator[tuple[list[Device], _Values]]:
        """Yields each set of `count` devices that meets the constraints, in one order only."""
        if not count:
            yield [], values
            return
        suitable = [device for device in free if _agrees(request, device, values)]
        for index, device in enumerate(suitable[: max(len(suitable) - count + 1, 0)]):
            narrowed = values | {key: device.attribute(name) for key, name in request.same_attributes}
            for rest, final in self._subsets(request, suitable[index + 1 :], count - 1, narrowed):
                yield [device, *rest], final
            self._dead_ends_left -= 1
            if self._dead_ends_left < 0:
                raise AllocationError(
                    f"the search for devices gave up after {MOST_DEAD_ENDS:,} dead ends; simplify the claims"
                )


def _excludes(earlier: Request, later: Request) -> bool:
    """Returns whether two requests need different devices. Admin access shares them with other claims."""
    return earlier.claim is later.claim or not (earlier.is_admin or later.is_admin)


def _agrees(request: Request, device: Device, values: _Values) -> bool:
    found = ((key, device.attribute(name)) for key, name in request.same_attributes)
    return all(value is not None and values.get(key, value) == value for key, value in found)

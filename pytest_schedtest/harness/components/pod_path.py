"""What a target's controllers do to a pod before and after its scheduler decides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_schedtest.kube.objects import Obj, key_of, owner_uids, uid_of
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.component import Component


class WriteKind(NamedTuple):
    """Says which component writes to which resource."""

    by: str
    resource_id: tuple[str, str]

    @classmethod
    def of(cls, call: Call) -> "WriteKind":
        return cls(call.by, call.resource_id)


@dataclass(frozen=True)
class PodPath:
    """The writes that lead from a new pod to its bind, as seen for one plain pod at the target's start."""

    preparations: frozenset[WriteKind] = frozenset()
    """What controllers write before the scheduler decides, such as a pod group and an annotation."""
    binder: str = ""
    """The name of the controller that binds pods, or "" if the scheduler does."""
    bind_orders: frozenset[WriteKind] = frozenset()
    """What the scheduler writes to have the binder bind a pod."""

    @property
    def controllers(self) -> set[str]:
        return {name for name in (self.binder, *(kind.by for kind in self.preparations)) if name}

    @property
    def resource_ids(self) -> set[tuple[str, str]]:
        return {kind.resource_id for kind in self.preparations | self.bind_orders}


def is_about(call: Call, pod: Obj) -> bool:
    """Whether a write is to the pod, or to an object that belongs to the pod or to the pod's owner."""
    if call.on_pod:
        return call.key == key_of(pod) and call.uid in ("", uid_of(pod))
    return not call.owners.isdisjoint({uid_of(pod), *owner_uids(pod)})


def learn_path(pod: Obj, calls: Sequence[Call], components: Collection[Component]) -> PodPath:
    """Works out the path from the requests that led to one pod's bind."""
    writes = [call for call in calls if call.is_real_write and call.took_effect and is_about(call, pod)]
    bind = next((call for call in writes if call.is_bind), None)
    if bind is None:
        return PodPath()
    controllers = {one.name: one for one in components if one.spec.role == "controller"}
    earlier = [call for call in writes if call.began < bind.began]
    orders = []
    if binder := controllers.get(bind.by):
        watched = {watch.call.resource_id for watch in binder.caller.watches}
        orders = [
            call
            for call in earlier
            if call.by not in controllers and call.resource_id in watched and not call.subresource
        ]
    decided = max((call.began for call in orders), default=bind.began)
    preparations = (call for call in earlier if call.by in controllers and call.began < decided)
    return PodPath(
        frozenset(map(WriteKind.of, preparations)),
        binder.name if binder and orders else "",
        frozenset(map(WriteKind.of, orders)),
    )

"""One experiment: a pod that can't be placed, and a change after which it can."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from pytest_schedtest.explore.changes import Change
from pytest_schedtest.explore.draft import WAITING
from pytest_schedtest.explore.fit import NOMINEE, THROTTLES, obstacles, present_obstacles
from pytest_schedtest.explore.fit_storage import claims_of, unbound_claims
from pytest_schedtest.explore.world import World, identity, lingers
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.pods import node_of

NO_NODES = "no-nodes"

_COUNTED = {"resources", "gates", "port", "throttle", NO_NODES}
_INTRICATE = re.compile(r'"(podAffinity|podAntiAffinity|topologySpreadConstraints|priority|volumes)"')
_ALIAS = re.compile(r'"namespace": "(\w+)"|\$\{namespaces\.(\w+)\}')


@dataclass(frozen=True, eq=False)
class Case:
    """`things` are the bodies of `create` steps. The changes of the `prelude` leave the pod waiting."""

    things: list[Obj]
    prelude: list[Change]
    change: Change
    twist: str = ""
    flavour: tuple[str, ...] = ()
    alone: bool = False
    """It is run with no other, whose change might wake its pod too."""

    @cached_property
    def start(self) -> World:
        return World().after({"create": thing} for thing in self.things)

    @cached_property
    def before(self) -> World:
        return self.start.after(step for change in self.prelude for step in change.steps)

    @cached_property
    def end(self) -> World:
        return self.before.after(self.change.steps)

    @cached_property
    def rules(self) -> tuple[str, ...]:
        """Those that the change lifts: none, unless every legal reading agrees that it frees the pod."""
        try:
            return lifted(self.before, self.end) if self._is_sound() else ()
        except KeyError:
            return ()

    @cached_property
    def other_rules(self) -> tuple[str, ...]:
        """Those that are in the way at first, on some node, and that the change does not lift."""
        start, pod = self.start, waiting_pods(self.start)[0]
        found = {rule for node in start.nodes for rule in present_obstacles(start, pod, node, lenient=True)}
        return tuple(sorted(found - set(self.rules)))

    @property
    def is_arithmetic(self) -> bool:
        """Whether counting alone shows that the pod fits, so that no reading of a rule is needed."""
        return set(self.rules) <= _COUNTED and not _INTRICATE.search(json.dumps(self.things))

    @property
    def is_solitary(self) -> bool:
        """Where a node joins, what keeps cases apart would itself wake the pod."""
        return self.alone or self.change.kind in ("node-joins", "node-replaced")

    def _is_sound(self) -> bool:
        worlds = [self.start]
        for step in (step for change in self.prelude for step in change.steps):
            worlds.append(worlds[-1].after([step]))
        text = json.dumps([self.things, self.prelude, self.change])
        return (
            all(self.start.get("Namespace", "".join(names)) for names in _ALIAS.findall(text))
            and all(map(is_blocked, worlds))
            and all(map(_is_plausible, (*worlds, self.end)))
            and all(
                self.start.get("Node", node_of(pod)) or self.end.get("Node", node_of(pod))
                for pod in (*self.start.placed, *self.end.placed)
            )
            and (not self.start.get("Pod", NOMINEE) or (not self.prelude and _is_nominated(self.start)))
        )


def waiting_pods(world: World) -> list[Obj]:
    return [pod for name in WAITING if (pod := world.get("Pod", name))]


def is_blocked(world: World) -> bool:
    pods = waiting_pods(world)
    return bool(world.get("Pod", WAITING[0])) and all(
        obstacles(world, pod, node, lenient=True) for pod in pods for node in world.nodes
    )


def lifted(before: World, after: World) -> tuple[str, ...]:
    """The rules that were in the way on the node that is now open, or on any node if that one is new."""
    pods = waiting_pods(after)
    opened = _open_nodes(after, pods[0], lenient=False)
    if not opened or (len(pods) > 1 and not _has_room_for_both(after, pods)):
        return ()
    pod, old = before.get("Pod", WAITING[0]), before.get("Node", opened[0])
    found = {
        rule
        for node in ([old] if old else before.nodes)
        for rule in obstacles(before, pod, node, lenient=True)
    }
    if before.get("Pod", NOMINEE):
        return ("nomination",)
    return tuple(sorted(found)) or (NO_NODES,)


def _open_nodes(world: World, pod: Obj, *, lenient: bool) -> list[str]:
    return [name_of(node) for node in world.nodes if not obstacles(world, pod, node, lenient=lenient)]


def _has_room_for_both(world: World, pods: list[Obj]) -> bool:
    """Whichever goes first, and wherever."""
    return all(
        _open_nodes(world, first, lenient=False)
        and all(
            _open_nodes(world.with_pod_on(first, node), second, lenient=False)
            for node in _open_nodes(world, first, lenient=True)
        )
        for first, second in (pods, pods[::-1])
    )


def _is_plausible(world: World) -> bool:
    """It has none of the mixtures about which the documentation says too little."""
    pods = waiting_pods(world)
    if any(
        not world.get("PersistentVolume", name) or not world.get("PersistentVolumeClaim", name)
        for pod in world.placed
        for name in claims_of(pod)
    ):
        return False
    if len(pods) > 1 and unbound_claims(world, pods[0]):
        return False
    if not pods[0]["spec"].get("priority"):
        return True
    is_entangled = {"volumes", "topologySpreadConstraints"} & set(pods[0]["spec"]) or world.all(*THROTTLES)
    return not (is_entangled or len(pods) > 1 or any(map(lingers, world.placed)) or world.get("Pod", NOMINEE))


def _is_nominated(world: World) -> bool:
    """Whether the nominee must preempt the one pod, which then lingers."""
    nominee = world.get("Pod", NOMINEE)
    if len(world.placed) != 1 or len(world.nodes) != 1 or not nominee["spec"].get("priority"):
        return False
    (victim,), (node,) = world.placed, world.nodes
    return (
        lingers(victim)
        and identity(node)[1] == node_of(victim)
        and present_obstacles(world, nominee, node, lenient=True) == {"resources"}
        and not present_obstacles(world.with_pod_on(victim, None), nominee, node, lenient=False)
    )

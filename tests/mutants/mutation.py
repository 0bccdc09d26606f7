"""Declaring a mutant, and the ways in which one changes a bundled component.

Every patch raises AttributeError if what it replaces is gone. `unittest.mock.patch.stopall` undoes them.
"""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from unittest import mock

from pytest_schedtest.bundled.scheduler.plugin import Diagnosis, Refusal, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.selection import Selector
from pytest_schedtest.bundled.scheduler.waking import Waker


class Kind(StrEnum):
    MISSED_WAKE_UP = "missed-wake-up"
    LEAK = "leak"
    IGNORED_FIELD = "ignored-field"
    OTHER = "other"


MISSED_WAKE_UP, LEAK, IGNORED_FIELD, OTHER = Kind


@dataclass(frozen=True)
class Mutant:
    """`fails` has the scenarios that must fail on it, each as `id` or `id[case]`."""

    name: str
    defect: str
    kind: Kind
    fails: tuple[str, ...]
    apply: Callable[[], None]

    @property
    def suite(self):
        return self.fails[0].partition("-")[0]

    @property
    def target(self):
        """The correct one that it is a variation of."""
        is_about_gangs = self.fails[0].startswith("permit-gang-")
        return str(Path(__file__).with_name("gang.yaml")) if is_about_gangs else "bundled"

    @property
    def component(self):
        return {"eviction": "descheduler", "operator": "operator"}.get(self.suite, "scheduler")


_MUTANTS = {}


def mutant(kind, *fails):
    """Declares the function that makes a defect. `id[a, b]` is short for `id[a]` and `id[b]`."""

    def declare(apply):
        name = apply.__name__.replace("_", "-")
        assert name not in _MUTANTS, f"two mutants are named {name}"
        names = []
        for written in fails:
            scenario, _, cases = written.removesuffix("]").partition("[")
            names += [f"{scenario}[{case}]" for case in cases.split(", ")] if cases else [scenario]
        _MUTANTS[name] = Mutant(name, apply.__doc__, kind, tuple(names), apply)
        return apply

    return declare


def load_mutants(modules="defects_*"):
    """By name."""
    for path in Path(__file__).parent.glob(f"{modules}.py"):
        import_module(path.stem)
    return dict(sorted(_MUTANTS.items()))


def replace(owner, name, value):
    mock.patch.object(owner, name, value).start()


def around(owner, name):
    """Puts the decorated function in place of another, which it is given as its first argument."""

    def install(wrapper):
        original = getattr(owner, name)
        replace(owner, name, lambda *args, **keywords: wrapper(original, *args, **keywords))

    return install


def nothing(*_, **__):
    """Stands in for a step that the mutant leaves out."""


def added(_pod, old, _new):
    return old is None


def updated(_pod, old, new):
    return old is not None and new is not None


def deleted(_pod, _old, new):
    return new is None


def deafen(plugin, resource, when=lambda *_: True):
    """The plugin wakes no pod for the changes to a resource of which `when(pod, old, new)` is true."""

    def dull(hint):
        return lambda *change: not when(*change) and hint(*change)

    @around(plugin, "wakes_on")
    def _(original, self):
        wakes = list(original(self))
        assert resource in [wake.resource for wake in wakes], f"{plugin.name} ignores {resource.plural}"
        return [Wake(resource, dull(wake.hint)) if wake.resource == resource else wake for wake in wakes]


def unannounced():
    """A context in which changes to the cache wake nobody. Nothing in it may await."""
    return mock.patch.object(Waker, "changed", nothing)


def misread(edit):
    """The scheduler sees each pod's spec as `edit` leaves it."""

    @around(Pod, "__init__")
    def _(original, self, obj):
        obj = deepcopy(obj)
        edit(obj["spec"])
        original(self, obj)


def bar(is_barred):
    """A pod is refused for good if `is_barred(pod, node)` is true of the node that was chosen for it."""

    @around(Selector, "select")
    def _(original, self, profile, pod, state):
        choice = original(self, profile, pod, state)
        if isinstance(choice, str) and is_barred(pod, choice):
            return Diagnosis(outright=Refusal("the node is locked"), plugins={"Lock"})
        return choice


def leak(cache, pod, node):
    """Charge a node with what a pod asks for, for ever."""
    ghost = copy(pod)
    ghost.uid += "-leaked"
    cache.place(ghost.on(node))

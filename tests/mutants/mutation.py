"""Declares mutants, and provides the patches that they are made from.

A mutant is a bundled component with one defect, which a function adds by patching the component's code.
A patch raises AttributeError if the attribute no longer exists. `unittest.mock.patch.stopall` undoes them.
"""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from unittest import mock

from pytest_schedtest.bundled.scheduler.interface import Diagnosis, Refusal, Wake
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.waking import Waker


class Kind(StrEnum):
    MISSED_WAKE_UP = "missed-wake-up"
    LEAK = "leak"
    IGNORED_FIELD = "ignored-field"
    OTHER = "other"


MISSED_WAKE_UP, LEAK, IGNORED_FIELD, OTHER = Kind


@dataclass(frozen=True)
class Mutant:
    """Describes one mutant. `fails` lists the scenarios that must fail on it, as `id` or `id[case]`."""

    name: str
    defect: str
    kind: Kind
    fails: tuple[str, ...]
    apply: Callable[[], None]

    @property
    def suite(self):
        return self.fails[0].partition("-")[0]

    @property
    def component(self):
        return {"eviction": "descheduler", "operator": "operator"}.get(self.suite, "scheduler")


_MUTANTS = {}


def mutant(kind, *fails):
    """Registers the decorated function as a mutant. `id[a, b]` is short for `id[a]` and `id[b]`."""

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
    """Imports the modules that match the pattern, and returns all registered mutants by name."""
    for path in Path(__file__).parent.glob(f"{modules}.py"):
        import_module(path.stem)
    return dict(sorted(_MUTANTS.items()))


def replace(owner, name, value):
    mock.patch.object(owner, name, value).start()


def around(owner, name):
    """Replaces `owner.name` with the decorated function, whose first argument is the original."""

    def install(wrapper):
        original = getattr(owner, name)
        replace(owner, name, lambda *args, **keywords: wrapper(original, *args, **keywords))

    return install


def nothing(*_, **__):
    """Replaces a function that the mutant skips."""


def added(_pod, old, _new):
    return old is None


def updated(_pod, old, new):
    return old is not None and new is not None


def deleted(_pod, _old, new):
    return new is None


def deafen(plugin, resource, when=lambda *_: True):
    """Makes the plugin's hints ignore a change to the resource if `when(pod, old, new)` is true."""

    def filtered(hint):
        return lambda *change: not when(*change) and hint(*change)

    @around(plugin, "wakes_on")
    def _(original, self):
        wakes = list(original(self))
        assert resource in [wake.resource for wake in wakes], f"{plugin.name} ignores {resource.plural}"
        return [Wake(resource, filtered(wake.hint)) if wake.resource == resource else wake for wake in wakes]


def unannounced():
    """Returns a context manager in which cache changes wake no pod. The code inside it must not await."""
    return mock.patch.object(Waker, "changed", nothing)


def misread(edit):
    """Makes the scheduler see each pod's spec after `edit` has changed it in place."""

    @around(Pod, "__init__")
    def _(original, self, obj):
        obj = deepcopy(obj)
        edit(obj["spec"])
        original(self, obj)


def bar(is_barred):
    """Refuses a pod, with no wake-up, if `is_barred(pod, node)` is true for its chosen node."""

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        choice = original(self, profile, pod, state)
        if isinstance(choice, str) and is_barred(pod, choice):
            return Diagnosis(outright=Refusal("the node is locked"), plugins={"Lock"})
        return choice


def leak(cache, pod, node):
    """Adds a copy of the pod to the node in the cache. Nothing removes it, so its room is never freed."""
    leaked = copy(pod)
    leaked.uid += "-leaked"
    cache.place(leaked.on(node))

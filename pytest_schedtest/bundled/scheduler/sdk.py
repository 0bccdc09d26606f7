"""The public API for scheduler plugins."""

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.informers import UNFINISHED
from pytest_schedtest.bundled.scheduler.interface import (
    OWN_POD,
    SKIP,
    Diagnosis,
    Refusal,
    Skip,
    State,
    Wait,
    Wake,
    node_changed,
    spec_changed,
)
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.pods import Pod, frees_resources
from pytest_schedtest.bundled.scheduler.preemptor import Preemptor
from pytest_schedtest.bundled.scheduler.trial import Trial
from pytest_schedtest.files.validation import Model as Arguments
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.pods import Amounts, add_to, amounts
from pytest_schedtest.kube.resources import NODES, PODS, Resource

__all__ = [
    "NODES",
    "OWN_POD",
    "PODS",
    "SKIP",
    "UNFINISHED",
    "Amounts",
    "Arguments",
    "Diagnosis",
    "Handle",
    "Key",
    "Node",
    "Obj",
    "Plugin",
    "Pod",
    "Preemptor",
    "Refusal",
    "Resource",
    "Skip",
    "State",
    "Trial",
    "Wait",
    "Wake",
    "add_to",
    "amounts",
    "frees_resources",
    "node_changed",
    "spec_changed",
]

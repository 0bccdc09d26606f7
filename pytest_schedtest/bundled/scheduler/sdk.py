"""The public API for scheduler plugins."""

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.interface import OWN_POD, SKIP, Diagnosis, Refusal, State, Wait, Wake
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model as Arguments
from pytest_schedtest.kube.resources import NODES, PODS, Resource

__all__ = [
    "NODES",
    "OWN_POD",
    "PODS",
    "SKIP",
    "Arguments",
    "Diagnosis",
    "Handle",
    "Node",
    "Plugin",
    "Pod",
    "Refusal",
    "Resource",
    "State",
    "Wait",
    "Wake",
]

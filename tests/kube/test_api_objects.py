"""Reading and merging objects, and their paths."""

import copy

import pytest

from pytest_schedtest.kube.objects import condition_of, dig, merge_patch, version_of
from pytest_schedtest.kube.resources import NODES, PODS, PRIORITY_CLASSES


@pytest.mark.parametrize(
    ("base", "patch", "merged"),
    [
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": None, "d": 3}}, {"a": {"c": 2, "d": 3}}),
        ({"a": [1, 2]}, {"a": [3]}, {"a": [3]}),
        ({"a": 1}, {"a": {"b": None}}, {"a": {}}),
    ],
)
def test_merge_patch(base, patch, merged):
    """Maps merge, null removes and lists replace, in a copy."""
    before = copy.deepcopy(base)
    assert merge_patch(base, patch) == merged
    assert base == before


def test_absent_fields():
    """They read as empty."""
    assert (dig({"a": 1}, "a", "b"), condition_of({}, "Ready"), version_of({})) == (None, {}, 0)


def test_paths():
    """A cluster-scoped resource ignores the namespace, and names are escaped."""
    assert PODS.path("ns", "p", "binding") == "/api/v1/namespaces/ns/pods/p/binding"
    assert NODES.path("ns", "a/b") == "/api/v1/nodes/a%2Fb"
    assert PRIORITY_CLASSES.path() == "/apis/scheduling.k8s.io/v1/priorityclasses"

"""What a pod takes from a node."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.kube.pods import (
    allocatable_of,
    gates_of,
    is_finished,
    least_requests_of,
    node_of,
    requests_of,
)


def container(*, sidecar=False, **requests):
    return {"resources": {"requests": requests}, **({"restartPolicy": "Always"} if sidecar else {})}


def test_bare_pod():
    """It takes only its slot, and absent fields read as empty."""
    pod = {"spec": {"containers": [{}, container(cpu="0")]}}
    assert requests_of(pod) == {"pods": 1000}
    assert (node_of(pod), gates_of(pod), is_finished(pod), allocatable_of({})) == ("", [], False, {})


def test_each_resource_peaks_by_itself():
    """An init container can set the peak of one resource and not of another."""
    spec = {
        "initContainers": [container(cpu="3", memory="1")],
        "containers": [container(cpu="1", memory="2")] * 2,
    }
    assert requests_of({"spec": spec}) == {"cpu": 3000, "memory": 4000, "pods": 1000}


def test_pod_level_requests_and_overhead():
    """A pod-level request replaces the containers' sum, and overhead comes on top."""
    spec = {"containers": [container(cpu="1", memory="1")], **container(cpu="2"), "overhead": {"cpu": "250m"}}
    assert requests_of({"spec": spec}) == {"cpu": 2250, "memory": 1000, "pods": 1000}


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.booleans())), st.lists(st.integers(0, 9), min_size=1))
def test_request_is_the_busiest_moment(inits, mains):
    """It equals the most in use at once, when the pod's start is played step by step."""
    moments = [cpu + sum(c for c, stays in inits[:index] if stays) for index, (cpu, _) in enumerate(inits)]
    moments.append(sum(mains) + sum(cpu for cpu, stays in inits if stays))
    spec = {
        "initContainers": [container(cpu=str(cpu), sidecar=stays) for cpu, stays in inits],
        "containers": [container(cpu=str(cpu)) for cpu in mains],
    }
    assert requests_of({"spec": spec}).get("cpu", 0) == 1000 * max(moments)


def sizes(allocated, actual):
    """The CPUs in the status of a container or a pod. None leaves the field out."""
    return {
        **({} if allocated is None else {"allocatedResources": {"cpu": allocated}}),
        **({} if actual is None else container(cpu=actual)),
    }


def resizing(where, wanted, status):
    """A pod whose only request is in a container, in a sidecar, or at pod level."""
    asking = {"name": "a", **container(cpu=wanted, sidecar=where == "sidecar")}
    if where == "container":
        return {"spec": {"containers": [asking]}, "status": {"containerStatuses": [{"name": "a", **status}]}}
    if where == "sidecar":
        spec = {"containers": [{"name": "b"}], "initContainers": [asking]}
        return {"spec": spec, "status": {"initContainerStatuses": [{"name": "a", **status}]}}
    return {"spec": {"containers": [{"name": "b"}], **container(cpu=wanted)}, "status": status}


INFEASIBLE = {"conditions": [{"type": "PodResizePending", "status": "True", "reason": "Infeasible"}]}
DEFERRED = {"conditions": [{"type": "PodResizePending", "status": "True", "reason": "Deferred"}]}


@pytest.mark.parametrize("where", ["container", "sidecar", "pod"])
@pytest.mark.parametrize(
    ("wanted", "status", "verdict", "held", "least"),
    [
        (3, sizes(1, 1), {}, 3, 3),
        (1, sizes(3, 3), {}, 3, 3),
        (1, sizes(3, 1), {}, 3, 1),
        (1, sizes(1, 3), {}, 3, 1),
        (1, sizes(3, None), {}, 3, 1),
        (9, sizes(1, 1), DEFERRED, 9, 9),
        (9, sizes(1, 1), {"resize": "Deferred"}, 9, 9),
        (9, sizes(2, 1), INFEASIBLE, 2, 1),
        (9, sizes(1, 2), {"resize": "Infeasible"}, 2, 1),
        (9, sizes(None, 2), INFEASIBLE, 2, 2),
        (9, sizes(None, None), INFEASIBLE, 9, 9),
    ],
)
def test_resize(where, wanted, status, verdict, held, least):
    """A pod holds the largest of its sizes, but not an infeasible one. Some releases count less."""
    pod = resizing(where, wanted, dict(status))
    pod["status"] |= verdict
    assert (requests_of(pod)["cpu"], least_requests_of(pod)["cpu"]) == (held * 1000, least * 1000)


def test_containers_that_trade_cpus():
    """Each holds its own largest size. Releases after 1.36 compare the sums, and count less."""
    spec = {"containers": [{"name": "a", **container(cpu=1)}, {"name": "b", **container(cpu=3)}]}
    statuses = [{"name": "b", **sizes(1, 1)}, {"name": "a", **sizes(3, 3)}]
    pod = {"spec": spec, "status": {"containerStatuses": statuses}}
    assert (requests_of(pod)["cpu"], least_requests_of(pod)["cpu"]) == (6000, 4000)


def test_an_init_containers_status_does_not_count():
    """Only a sidecar's does."""
    spec = {"containers": [{}], "initContainers": [{"name": "a", **container(cpu=1)}]}
    pod = {"spec": spec, "status": {"initContainerStatuses": [{"name": "a", **sizes(3, 3)}]}}
    assert requests_of(pod)["cpu"] == 1000


def test_pod_level_requests_cover_cpu_memory_and_huge_pages():
    """Any other resource is counted from the containers."""
    spec = {
        "containers": [container(**{"hugepages-2Mi": 1, "acme.test/gpu": 1})],
        **container(**{"hugepages-2Mi": 2, "acme.test/gpu": 2}),
    }
    assert requests_of({"spec": spec}) == {"hugepages-2Mi": 2000, "acme.test/gpu": 1000, "pods": 1000}

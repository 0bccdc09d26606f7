"""What a pod takes from a node."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.kube.pods import allocatable_of, gates_of, is_finished, node_of, requests_of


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

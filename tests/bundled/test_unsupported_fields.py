"""The fields that the bundled components don't understand."""

import pytest

from pytest_schedtest.bundled.unsupported import unsupported_fields

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def spec_with(path, value):
    """Builds a pod from a path such as `spec.volumes[].rbd`."""
    for name in reversed(path.split(".")):
        value = {name.removesuffix("[]"): [value] if name.endswith("[]") else value}
    return value


@pytest.mark.parametrize(
    "path",
    [
        "spec.resourceClaims",
        "spec.schedulingGroup",
        "spec.containers[].resources.claims",
        "spec.initContainers[].resources.claims",
        "spec.containers[].ports[].hostPortRange",
        "spec.containers[].devices",
        "spec.resources.claims",
        "spec.resources.requests.ephemeral-storage",
        "spec.volumes[].rbd",
        "spec.volumes[].newDisk",
        "spec.tolerations[].expression",
        "spec.affinity.rackAffinity",
        "spec.affinity.nodeAffinity.requiredDuringSchedulingRequiredDuringExecution",
        f"spec.affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[].matchCELExpressions",
        f"spec.affinity.podAffinity.{REQUIRED}[].maxPods",
        f"spec.affinity.podAntiAffinity.{PREFERRED}[].podAffinityTerm.labelSelector.matchNames",
        "spec.topologySpreadConstraints[].fallbackCriteria",
    ],
)
def test_unknown_field(path):
    """It is reported by its path, unless it is empty."""
    assert unsupported_fields(spec_with(path, "x")) == [path]
    if not path.startswith("spec.resources.requests"):
        assert unsupported_fields(spec_with(path, [])) == []


@pytest.mark.parametrize(
    ("path", "known", "unknown"),
    [
        ("spec.tolerations[].operator", "Gt", "SemverGt"),
        ("spec.tolerations[].effect", "NoExecute", "NoAdmit"),
        ("spec.preemptionPolicy", "Never", "PreemptEqual"),
        ("spec.initContainers[].restartPolicy", "Always", "UntilReady"),
        ("spec.topologySpreadConstraints[].whenUnsatisfiable", "DoNotSchedule", "Wait"),
        ("spec.topologySpreadConstraints[].nodeTaintsPolicy", "Honor", "Prefer"),
        ("spec.topologySpreadConstraints[].labelSelector.matchExpressions[].operator", "In", "Gt"),
        (f"spec.affinity.nodeAffinity.{PREFERRED}[].preference.matchExpressions[].operator", "Lt", "Near"),
        (
            f"spec.affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[].matchFields[].key",
            "metadata.name",
            "x",
        ),
        (f"spec.affinity.podAffinity.{REQUIRED}[].namespaceSelector.matchExpressions[].operator", "In", "Lt"),
    ],
)
def test_unknown_value(path, known, unknown):
    """It is reported after its field's path."""
    assert unsupported_fields(spec_with(path, known)) == []
    assert unsupported_fields(spec_with(path, unknown)) == [f"{path}={unknown}"]


def test_names_that_users_choose_are_not_fields():
    """Labels, resource names and the contents of fields that only a kubelet reads are not checked."""
    container = {
        "name": "a",
        "resources": {"requests": {"acme.test/gpu": "1"}},
        "securityContext": {"new": 1},
    }
    spec = {
        "containers": [container],
        "nodeSelector": {"disk": "ssd"},
        "resources": {"requests": {"cpu": "1", "hugepages-2Mi": "2Mi"}},
        "topologySpreadConstraints": [{"labelSelector": {"matchLabels": {"operator": "x"}}}],
        "volumes": [{"name": "token", "projected": {"sources": [{"new": {}}]}}],
    }
    assert unsupported_fields({"spec": spec}) == []

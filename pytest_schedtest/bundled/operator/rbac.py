"""The ServiceAccount of a scheduler, and roles with the least privileges that it needs."""

from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.kube.objects import Obj

_RBAC = "rbac.authorization.k8s.io"
_READ = ["list", "watch"]
# These cover Kubernetes 1.29 to 1.34. A rule for a resource that a release lacks has no effect.
_RULES = [
    ("", ["pods"], ["get", "delete", *_READ]),
    ("", ["pods/binding"], ["create"]),
    ("", ["pods/status"], ["patch"]),
    ("", ["namespaces", "nodes", "replicationcontrollers", "services"], _READ),
    ("", ["persistentvolumeclaims", "persistentvolumes"], ["get", "patch", "update", *_READ]),
    ("", ["events"], ["create", "patch"]),
    ("events.k8s.io", ["events"], ["create", "patch"]),
    ("apps", ["replicasets", "statefulsets"], _READ),
    ("policy", ["poddisruptionbudgets"], _READ),
    ("storage.k8s.io", ["csidrivers", "csinodes", "csistoragecapacities"], _READ),
    ("storage.k8s.io", ["storageclasses", "volumeattachments"], _READ),
    ("resource.k8s.io", ["deviceclasses", "resourceslices"], _READ),
    ("resource.k8s.io", ["resourceclaims"], ["get", "patch", "update", *_READ]),
    ("resource.k8s.io", ["resourceclaims/status"], ["patch", "update"]),
]


def account(_: DesiredScheduler) -> Obj:
    return {}


def cluster_role(_: DesiredScheduler) -> Obj:
    return {"rules": [_rule(*rule) for rule in _RULES]}


def lease_role(desired: DesiredScheduler) -> Obj:
    """Returns a Role's rules for the scheduler's Lease. RBAC can't limit `create` to one name."""
    leases = ("coordination.k8s.io", ["leases"])
    own = {**_rule(*leases, ["get", "patch", "update"]), "resourceNames": [desired.name]}
    return {"rules": [_rule(*leases, ["create"]), own]}


def cluster_binding(desired: DesiredScheduler) -> Obj:
    return _binding(desired, "ClusterRole", desired.cluster_name)


def lease_binding(desired: DesiredScheduler) -> Obj:
    return _binding(desired, "Role", desired.name)


def _rule(group: str, resources: list[str], verbs: list[str]) -> Obj:
    return {"apiGroups": [group], "resources": resources, "verbs": verbs}


def _binding(desired: DesiredScheduler, kind: str, role: str) -> Obj:
    return {
        "roleRef": {"apiGroup": _RBAC, "kind": kind, "name": role},
        "subjects": [{"kind": "ServiceAccount", "namespace": desired.namespace, "name": desired.name}],
    }

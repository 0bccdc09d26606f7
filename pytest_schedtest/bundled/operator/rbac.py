"""The ServiceAccount of a scheduler, and the roles that it is given."""

from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.kube.objects import Obj

SYSTEM_ROLES = ("system:kube-scheduler", "system:volume-scheduler")
"""The default scheduler's ClusterRoles. The API server keeps them right for its release and feature gates."""

_RBAC = "rbac.authorization.k8s.io"


def account(_: DesiredScheduler) -> Obj:
    return {}


def cluster_bindings(desired: DesiredScheduler) -> dict[str, Obj]:
    """Returns the bodies of the ClusterRoleBindings by name. A name includes the role, which can't change."""
    return {f"{desired.cluster_name}:{role}": _binding(desired, "ClusterRole", role) for role in SYSTEM_ROLES}


def lease_role(desired: DesiredScheduler) -> Obj:
    """Returns a Role's rules for the scheduler's Lease. RBAC can't limit `create` to one name."""
    leases = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"]}
    own = {**leases, "verbs": ["get", "update"], "resourceNames": [desired.name]}
    return {"rules": [{**leases, "verbs": ["create"]}, own]}


def lease_binding(desired: DesiredScheduler) -> Obj:
    return _binding(desired, "Role", desired.name)


def _binding(desired: DesiredScheduler, kind: str, role: str) -> Obj:
    return {
        "roleRef": {"apiGroup": _RBAC, "kind": kind, "name": role},
        "subjects": [{"kind": "ServiceAccount", "namespace": desired.namespace, "name": desired.name}],
    }

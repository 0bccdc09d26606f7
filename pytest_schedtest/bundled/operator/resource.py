"""The SecondaryScheduler resource, and the names and labels that are derived from it."""

from dataclasses import dataclass

from pytest_schedtest.kube.objects import Key, Obj, labels_of
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.kube.versions import format_version, parse_version

SCHEDULERS = Resource("sched.test", "v1", "secondaryschedulers", "SecondaryScheduler", namespaced=True)
MANAGER = "schedtest-operator"
MANAGED = {"app.kubernetes.io/managed-by": MANAGER}

_OWNER = ("sched.test/owner-namespace", "sched.test/owner-name")
_OFFICIAL_IMAGE = "registry.k8s.io/kube-scheduler"


@dataclass(frozen=True)
class DesiredScheduler:
    """The scheduler that a resource asks for. Object names need only the key, so orphans can be deleted."""

    key: Key
    spec: Obj
    default_image: str = ""

    @property
    def namespace(self) -> str:
        return self.key[0]

    @property
    def name(self) -> str:
        """The name of the namespaced objects and the Lease. Its prefix avoids the default scheduler's."""
        return f"schedtest-{self.key[1]}"

    @property
    def cluster_name(self) -> str:
        """The start of the names of the cluster-scoped objects."""
        return f"sched.test:scheduler:{self.namespace}:{self.key[1]}"

    @property
    def scheduler_name(self) -> str:
        return self.spec.get("schedulerName") or f"{self.key[1]}.{self.namespace}"

    @property
    def image(self) -> str:
        return self.spec.get("image") or self.default_image

    @property
    def labels(self) -> dict[str, str]:
        return {
            **MANAGED,
            "app.kubernetes.io/component": "scheduler",
            **dict(zip(_OWNER, self.key, strict=True)),
        }


def owner_of(obj: Obj) -> Key | None:
    namespace, name = map(labels_of(obj).get, _OWNER)
    return (namespace, name) if namespace and name else None


def official_image(git_version: str) -> str:
    """Returns the kube-scheduler image for a server version, without a vendor suffix such as `+k3s1`."""
    return f"{_OFFICIAL_IMAGE}:v{format_version(parse_version(git_version))}"

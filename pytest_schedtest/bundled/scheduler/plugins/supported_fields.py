"""Refusing a pod that asks for what this scheduler can't honour. No profile can switch it off."""

from collections.abc import Iterable, Iterator

from pytest_schedtest.bundled.scheduler.plugin import Plugin, Refusal, State, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod

# Those of a PodSpec that we honour, or that are no business of a scheduler's. A newer one might be.
_KNOWN = frozenset(
    """
    activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy
    enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname
    hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy
    priority priorityClassName readinessGates resources restartPolicy runtimeClassName schedulerName
    schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN
    shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints
    volumes
    """.split()  # noqa: SIM905
)
# Disks that a pod names directly have conflict and attachment rules of their own.
_INLINE_DISKS = frozenset(
    {
        "awsElasticBlockStore",
        "azureDisk",
        "cinder",
        "gcePersistentDisk",
        "iscsi",
        "portworxVolume",
        "rbd",
        "vsphereVolume",
    }
)


class SupportedFields(Plugin):
    """Such a pod is reported as unschedulable, where ignoring the field would misplace it."""

    name = "SupportedFields"

    def wakes_on(self) -> Iterable[Wake]:
        return []

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        fields = sorted(set(_unsupported(pod)))
        return Refusal(f"this scheduler does not support {', '.join(fields)}") if fields else None


def _unsupported(pod: Pod) -> Iterator[str]:
    yield from (f"spec.{field}" for field in pod.spec.keys() - _KNOWN if pod.spec[field])
    for volume in pod.spec.get("volumes") or ():
        yield from (f"spec.volumes[].{source}" for source in _INLINE_DISKS & volume.keys())
    for toleration in pod.tolerations:
        if toleration.get("operator", "Equal") not in ("Equal", "Exists"):
            yield f"the toleration operator {toleration['operator']}"

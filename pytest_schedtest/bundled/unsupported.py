"""Finds the fields of a pod that may affect its placement and that the bundled components don't understand.

A component neither places nor evicts such a pod, because ignoring the field could give a wrong result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.pods import is_pod_level_resource


class _Object(NamedTuple):
    """The understood fields of an object, or of each object in a list. None accepts any value."""

    fields: dict[str, "_Object | frozenset[str] | None"]


def _object(any_value: str = "", /, **checked: _Object | frozenset[str]) -> _Object:
    """Returns an _Object. `any_value` names the fields that accept any value, separated by spaces."""
    return _Object({**dict.fromkeys(any_value.split()), **checked})


def _one_of(*values: str) -> frozenset[str]:
    return frozenset(values)


_SET_OPERATORS = _one_of("In", "NotIn", "Exists", "DoesNotExist")
_LABEL_SELECTOR = _object("matchLabels", matchExpressions=_object("key values", operator=_SET_OPERATORS))
_NODE_TERM = _object(
    matchExpressions=_object("key values", operator=_SET_OPERATORS | {"Gt", "Lt"}),
    matchFields=_object("values", key=_one_of("metadata.name"), operator=_one_of("In", "NotIn")),
)
_NODE_AFFINITY = _object(
    requiredDuringSchedulingIgnoredDuringExecution=_object(nodeSelectorTerms=_NODE_TERM),
    preferredDuringSchedulingIgnoredDuringExecution=_object("weight", preference=_NODE_TERM),
)
_POD_TERM = _object(
    "matchLabelKeys mismatchLabelKeys namespaces topologyKey",
    labelSelector=_LABEL_SELECTOR,
    namespaceSelector=_LABEL_SELECTOR,
)
_POD_AFFINITY = _object(
    requiredDuringSchedulingIgnoredDuringExecution=_POD_TERM,
    preferredDuringSchedulingIgnoredDuringExecution=_object("weight", podAffinityTerm=_POD_TERM),
)
_SPREAD_CONSTRAINT = _object(
    "matchLabelKeys maxSkew minDomains topologyKey",
    labelSelector=_LABEL_SELECTOR,
    nodeAffinityPolicy=_one_of("Honor", "Ignore"),
    nodeTaintsPolicy=_one_of("Honor", "Ignore"),
    whenUnsatisfiable=_one_of("DoNotSchedule", "ScheduleAnyway"),
)
_TOLERATION = _object(
    "key tolerationSeconds value",
    effect=_one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
    operator=_one_of("Equal", "Exists", "Gt", "Lt"),
)
# `claims` is left out, like `resourceClaims` below, because only the scheduler understands devices.
_RESOURCES = _object("limits requests")
_CONTAINER = _object(
    """
    args command env envFrom image imagePullPolicy lifecycle livenessProbe name readinessProbe resizePolicy
    restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath
    terminationMessagePolicy tty volumeDevices volumeMounts workingDir
    """,
    ports=_object("containerPort hostIP hostPort name protocol"),
    resources=_RESOURCES,
    restartPolicy=_one_of("Always", "Never", "OnFailure"),
)
# These disks are left out, because they have conflict and attachment rules of their own: azureDisk,
# awsElasticBlockStore, cinder, gcePersistentDisk, iscsi, portworxVolume, rbd and vsphereVolume.
_VOLUME = _object(
    """
    azureFile cephfs configMap csi downwardAPI emptyDir fc flexVolume flocker gitRepo glusterfs hostPath image
    name nfs photonPersistentDisk projected quobyte scaleIO secret storageos
    """,
    ephemeral=_object("volumeClaimTemplate"),
    persistentVolumeClaim=_object("claimName readOnly"),
)
_POD_SPEC = _object(
    """
    activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks
    ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname hostnameOverride
    imagePullSecrets nodeName nodeSelector os overhead priority priorityClassName readinessGates restartPolicy
    runtimeClassName schedulerName schedulingGates securityContext serviceAccount serviceAccountName
    setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds
    """,
    affinity=_object(nodeAffinity=_NODE_AFFINITY, podAffinity=_POD_AFFINITY, podAntiAffinity=_POD_AFFINITY),
    containers=_CONTAINER,
    initContainers=_CONTAINER,
    preemptionPolicy=_one_of("Never", "PreemptLowerPriority"),
    resources=_RESOURCES,
    tolerations=_TOLERATION,
    topologySpreadConstraints=_SPREAD_CONSTRAINT,
    volumes=_VOLUME,
)


def unsupported_fields(pod: Obj) -> list[str]:
    """Returns the sorted paths of the unsupported fields, such as `spec.resourceClaims`.

    If a field is known but its value is not, the value is added: `spec.tolerations[].operator=Near`. A field
    with an empty value has no effect, and is not reported.
    """
    found = set(_unknown_fields(pod["spec"], _POD_SPEC, "spec"))
    for name in dig(pod, "spec", "resources", "requests") or ():
        if not is_pod_level_resource(name):
            found.add(f"spec.resources.requests.{name}")
    return sorted(found)


def _unknown_fields(value: Any, known: _Object | frozenset[str], path: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _unknown_fields(item, known, f"{path}[]")
    elif isinstance(known, _Object):
        for name, inner in value.items():
            if not inner:
                continue
            if name not in known.fields:
                yield f"{path}.{name}"
            elif expected := known.fields[name]:
                yield from _unknown_fields(inner, expected, f"{path}.{name}")
    elif value not in known:
        yield f"{path}={value}"

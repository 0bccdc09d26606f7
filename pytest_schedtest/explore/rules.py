"""For each scheduling rule, a function that generates objects so that the rule blocks the pending pod."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_schedtest.cluster.agent import SWITCH
from pytest_schedtest.explore import rules_devices, rules_storage
from pytest_schedtest.explore.builder import LABEL_VALUES, ClusterBuilder, merge_into
from pytest_schedtest.explore.cluster_model import HOSTNAME, NOMINEE, namespace_variable
from pytest_schedtest.explore.fit_relations import REQUIRED
from pytest_schedtest.kube.objects import Obj

_PORT = {"containers": [{"ports": [{"containerPort": 80, "hostPort": 8080}]}]}
_THROTTLE_API = "schedule.k8s.everpeace.github.com/v1alpha1"


def _resources(builder: ClusterBuilder) -> None:
    name = builder.variant("cpu", "cpu", "memory", "ephemeral-storage", "sched.test/widget", "pods")
    wanted = 1 if name == "pods" else builder.pick(1, 2)
    shape = builder.variant("plain", "plain", "init", "sidecar", "foreign", "elsewhere", "uncounted")

    def requesting(amount: int) -> Obj:
        return {} if name == "pods" else {"resources": {name: amount}}

    merge_into(builder.pod, **requesting(wanted))
    for node in builder.some_nodes():
        sizes = builder.pick([], [2], [2], [1, 1])
        if sizes or "/" not in name or builder.chance(0.5):
            merge_into(node, resources={name: (len(sizes) if name == "pods" else sum(sizes)) or wanted - 1})
        for size in sizes:
            pod = builder.add_bound_pod(node, **requesting(size))
            if shape in ("init", "sidecar") and name in ("cpu", "memory"):
                always = {"restartPolicy": "Always"} if shape == "sidecar" else {}
                container = {**always, "resources": {"requests": pod.pop("resources")}}
                merge_into(pod, spec={"initContainers": [container]})
            elif shape == "foreign":
                merge_into(pod, spec={"schedulerName": "another"})
            elif shape == "elsewhere":
                merge_into(pod, namespace=builder.namespace())
    if shape == "uncounted":  # A gated pod and a finished pod take no room.
        builder.add_gated(**requesting(wanted))
        merge_into(
            builder.add_bound_pod(builder.nodes[0], **requesting(wanted)),
            merge={"status": {"phase": "Succeeded"}},
        )


def _resizable(builder: ClusterBuilder) -> None:
    name = builder.variant("cpu", "memory")
    merge_into(builder.pod, resources={name: 2})
    for node in builder.nodes:
        merge_into(node, resources={name: 4})
        for size in builder.pick([3], [4], [3, 1]):
            builder.add_bound_pod(node, resources={name: size})
    builder.may_resize = True


def _selector(builder: ClusterBuilder) -> None:
    operator = builder.variant("nodeSelector", "In", "NotIn", "Exists", "DoesNotExist")
    wanted = {"key": "disk", "operator": operator} | ({"values": ["a"]} if operator.endswith("In") else {})
    if operator == "nodeSelector":
        merge_into(builder.pod, spec={"nodeSelector": {"disk": "a"}})
    else:
        required = {"nodeSelectorTerms": [{"matchExpressions": [wanted]}]}
        merge_into(builder.pod, spec={"affinity": {"nodeAffinity": {REQUIRED: required}}})
    _label_nodes(builder, "disk", share=0.7)


def _taints(builder: ClusterBuilder) -> None:
    effect = builder.variant("NoSchedule", "NoExecute")
    if builder.variant("intolerant", "tolerant") == "tolerant":
        merge_into(builder.pod, spec={"tolerations": [{"key": "spot", "value": "a"}]})
    for node in builder.some_nodes():
        taints = builder.pick(["busy=a"], ["spot=b"], ["busy=a", "spot=a"])
        merge_into(node, taints=[f"{taint}:{effect}" for taint in taints])


def _cordons(builder: ClusterBuilder) -> None:
    for node in builder.some_nodes():
        merge_into(node, unschedulable=True)


def _ports(builder: ClusterBuilder) -> None:
    merge_into(builder.pod, spec=_PORT)
    for node in builder.some_nodes():
        builder.add_bound_pod(node, spec=_PORT)


def _gates(builder: ClusterBuilder) -> None:
    merge_into(builder.pod, gates=["sched.test/a", "sched.test/b"][: builder.pick(1, 1, 2)])


def _no_nodes(builder: ClusterBuilder) -> None:
    if not builder.pods and not builder.manifests:
        builder.nodes.clear()


def _label_nodes(builder: ClusterBuilder, key: str, *, share: float = 0.85) -> None:
    for node in builder.nodes:
        if builder.chance(share):
            merge_into(node, labels={key: builder.pick(*LABEL_VALUES)})


def _term(builder: ClusterBuilder, scope: str, key: str = "app") -> Obj:
    topology = builder.pick("zone", "zone", HOSTNAME)
    exists = {"matchExpressions": [{"key": key, "operator": "Exists"}]}
    term = {"topologyKey": topology, "labelSelector": builder.pick({"matchLabels": {key: "a"}}, exists)}
    if scope == "named":
        return term | {"namespaces": [namespace_variable(builder.namespace())]}
    return term | ({"namespaceSelector": {"matchLabels": {"team": "a"}}} if scope == "selected" else {})


def _terms(builder: ClusterBuilder, kind: str) -> tuple[Obj, str]:
    """Returns a pod spec with this kind of affinity, and how its terms choose namespaces."""
    scope = builder.variant("own", "own", "named", "selected")
    terms = [_term(builder, scope)]
    if builder.variant("one term", "one term", "two terms") == "two terms":
        terms.append(_term(builder, scope, builder.pick("app", "tier")))
    _label_nodes(builder, "zone")
    return {"affinity": {kind: {REQUIRED: terms}}}, scope


def _pod_labels(builder: ClusterBuilder) -> Obj:
    return {"app": builder.pick("a", "a", "a", "b")} | ({"tier": "a"} if builder.chance(0.3) else {})


def _add_peers(builder: ClusterBuilder, count: int, *, elsewhere: bool = False) -> None:
    for _ in range(count):
        namespace = {"namespace": builder.namespace()} if elsewhere and builder.chance(0.85) else {}
        builder.add_bound_pod(builder.pick(*builder.nodes), labels=_pod_labels(builder), **namespace)


def _taint_or_cordon_a_node(builder: ClusterBuilder) -> None:
    """Sometimes taints or cordons one node. It is still a topology domain, and its pods still count."""
    if len(builder.nodes) > 1 and builder.chance(0.7):
        ways: list[Obj] = [{"taints": ["busy=a:NoSchedule"]}, {"unschedulable": True}]
        merge_into(builder.pick(*builder.nodes), **builder.pick(*ways))


def _affinity(builder: ClusterBuilder, kind: str = "podAffinity") -> None:
    spec, scope = _terms(builder, kind)
    merge_into(builder.pod, spec=spec)
    if builder.variant("like its peers", "unlike its peers") == "like its peers":
        merge_into(builder.pod, labels=_pod_labels(builder))
    peers = builder.pick(0, 1, 1, 2) if kind == "podAffinity" else builder.pick(1, 2, 2, 3)
    _add_peers(builder, peers, elsewhere=scope != "own")
    _taint_or_cordon_a_node(builder)
    if kind == "podAffinity" and builder.chance(0.15):  # This peer's node does not exist yet.
        builder.add_bound_pod({"node": f"n{len(builder.nodes) + 1}"}, labels=_pod_labels(builder))


def _anti_affinity_of_others(builder: ClusterBuilder) -> None:
    spec, scope = _terms(builder, "podAntiAffinity")
    merge_into(
        builder.pod,
        labels=_pod_labels(builder),
        **({"namespace": builder.namespace()} if scope != "own" else {}),
    )
    for node in builder.some_nodes()[:2]:
        builder.add_bound_pod(node, spec=spec)


def _spread(builder: ClusterBuilder) -> None:
    options: dict[str, Obj] = {
        "default": {},
        "taints honoured": {"nodeTaintsPolicy": "Honor"},
        "selector ignored": {"nodeAffinityPolicy": "Ignore"},
        "few domains": {"minDomains": 2},
    }
    basics = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    option = options[builder.variant("default", *options)]
    constraint = {**basics, "labelSelector": {"matchLabels": {"app": "a"}}, **option}
    merge_into(builder.pod, labels={"app": "a"}, spec={"topologySpreadConstraints": [constraint]})
    if builder.variant("anywhere", "anywhere", "selective") == "selective":
        merge_into(builder.pod, spec={"nodeSelector": {"disk": "a"}})
        for node in builder.some_nodes():
            merge_into(node, labels={"disk": "a"})
    _label_nodes(builder, "zone", share=0.95)
    _add_peers(builder, builder.pick(1, 1, 2))
    _taint_or_cordon_a_node(builder)


def _priorities(builder: ClusterBuilder) -> None:
    """Gives the pending pod a high priority, and puts a pod that it can preempt on each node."""
    merge_into(builder.pod, priority=100, cpu=2)
    for node in builder.nodes:
        size = builder.variant("big enough", "big enough", "too small")
        merge_into(node, cpu=2 if size == "big enough" else 1)
        builder.pods.append({"pod": f"victim-{len(builder.pods) + 1}", "nodeName": node["node"], "cpu": 1})


def _nomination(builder: ClusterBuilder) -> None:
    del builder.nodes[1:]
    merge_into(builder.nodes[0], cpu=4)
    merge_into(builder.pod, cpu=2)
    builder.pods.append({"pod": "victim", "nodeName": "n1", "cpu": 2, "annotations": {SWITCH: "off"}})
    builder.pods.append(
        {"pod": NOMINEE, "cpu": 4, "priority": 100, "spec": {"nodeSelector": {HOSTNAME: "n1"}}}
    )


def _throttle(builder: ClusterBuilder) -> None:
    scope = builder.variant("Throttle", "ClusterThrottle", "by namespace")
    term: Obj = {"podSelector": {"matchLabels": {"app": "a"}}}
    namespace = {"namespace": builder.namespace()} if scope == "by namespace" else {}
    term |= {"namespaceSelector": {"matchLabels": {"team": "a"}}} if namespace else {}
    spec = {
        "throttlerName": "${param.throttlerName}",
        "threshold": {"resourceCounts": {"pod": 1}},
        "selector": {"selectorTerms": [term]},
    }
    kind = "Throttle" if scope == "Throttle" else "ClusterThrottle"
    builder.add_manifest(rules_storage.manifest(_THROTTLE_API, kind, "quota", spec=spec))
    merge_into(builder.pod, labels={"app": "a"}, **namespace)
    builder.add_bound_pod(builder.pick(*builder.nodes), labels={"app": "a"}, **namespace)
    if builder.variant("alone", "uncounted") == "uncounted":  # Pending pods use none of the limit.
        builder.add_gated(labels={"app": "a"}, **namespace)
        nowhere = {"nodeSelector": {"sched.test/never": "a"}}
        builder.pods.append({"pod": "astray", "spec": nowhere, "labels": {"app": "a"}, **namespace})


class Rule(NamedTuple):
    """A generator of clusters that block the pod, picked by `weight`. A second rule must be `combinable`."""

    generate: Callable[[ClusterBuilder], None]
    features: tuple[str, ...] = ()
    weight: int = 1
    combinable: bool = False


RULES = [
    Rule(_resources, weight=4, combinable=True),
    Rule(_selector, weight=2, combinable=True),
    Rule(_taints, weight=2, combinable=True),
    Rule(_cordons, combinable=True),
    Rule(_ports, combinable=True),
    Rule(_gates, combinable=True),
    Rule(_no_nodes),
    Rule(_affinity, ("pod-affinity",), 6),
    Rule(lambda builder: _affinity(builder, "podAntiAffinity"), ("pod-affinity",), 4),
    Rule(_anti_affinity_of_others, ("pod-affinity",), 3),
    Rule(_spread, ("topology-spread",), 7),
    Rule(_priorities, ("preemption",), 2, combinable=True),
    Rule(_nomination, ("preemption",)),
    Rule(_throttle, ("throttling",), 2),
    Rule(rules_storage.unready_claim, ("volumes",), 2),
    Rule(rules_storage.volume_in_other_zone, ("volumes",), 2),
    Rule(rules_storage.exclusive_claim, ("volumes",)),
    Rule(rules_storage.storage_class, ("volumes",)),
    Rule(rules_storage.storage_capacity, ("volumes", "volume-capacity")),
    Rule(rules_storage.volume_limit, ("volumes", "volume-limits"), 2),
    Rule(_resizable, ("resize",), 3),
    Rule(rules_devices.devices, ("devices",), 8),
    Rule(rules_devices.prioritized_list, ("devices", "device-prioritized-lists"), 2),
]

"""For each rule that a target may declare, a way to put it in a pod's way."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_schedtest.cluster.agent import SWITCH
from pytest_schedtest.explore import rules_storage
from pytest_schedtest.explore.draft import VALUES, Draft, add
from pytest_schedtest.explore.fit import NOMINEE
from pytest_schedtest.explore.fit_relations import REQUIRED
from pytest_schedtest.explore.world import HOSTNAME, real_name
from pytest_schedtest.kube.objects import Obj

_PORT = {"containers": [{"ports": [{"containerPort": 80, "hostPort": 8080}]}]}


def _resources(draft: Draft) -> None:
    name = draft.variant("cpu", "cpu", "memory", "ephemeral-storage", "sched.test/widget", "pods")
    wanted = 1 if name == "pods" else draft.pick(1, 2)
    shape = draft.variant("plain", "plain", "init", "sidecar", "foreign", "elsewhere", "idlers")

    def asking(amount: int) -> Obj:
        return {} if name == "pods" else {"resources": {name: amount}}

    add(draft.pod, **asking(wanted))
    for node in draft.most_nodes():
        sizes = draft.pick([], [2], [2], [1, 1])
        if sizes or "/" not in name or draft.chance(0.5):
            add(node, resources={name: (len(sizes) if name == "pods" else sum(sizes)) or wanted - 1})
        for size in sizes:
            pod = draft.place(node, **asking(size))
            if shape in ("init", "sidecar") and name in ("cpu", "memory"):
                always = {"restartPolicy": "Always"} if shape == "sidecar" else {}
                add(
                    pod,
                    spec={"initContainers": [{**always, "resources": {"requests": pod.pop("resources")}}]},
                )
            elif shape == "foreign":
                add(pod, spec={"schedulerName": "another"})
            elif shape == "elsewhere":
                add(pod, namespace=draft.namespace())
    if shape == "idlers":  # Neither takes any room.
        draft.add_gated(**asking(wanted))
        add(draft.place(draft.nodes[0], **asking(wanted)), merge={"status": {"phase": "Succeeded"}})


def _selector(draft: Draft) -> None:
    operator = draft.variant("nodeSelector", "In", "NotIn", "Exists", "DoesNotExist")
    wanted = {"key": "disk", "operator": operator} | ({"values": ["a"]} if operator.endswith("In") else {})
    if operator == "nodeSelector":
        add(draft.pod, spec={"nodeSelector": {"disk": "a"}})
    else:
        add(
            draft.pod,
            spec={
                "affinity": {
                    "nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [wanted]}]}}
                }
            },
        )
    _label(draft, "disk", share=0.7)


def _taints(draft: Draft) -> None:
    effect, tolerant = (
        draft.variant("NoSchedule", "NoExecute"),
        draft.variant("intolerant", "tolerant") == "tolerant",
    )
    if tolerant:
        add(draft.pod, spec={"tolerations": [{"key": "spot", "value": "a"}]})
    for node in draft.most_nodes():
        taints = draft.pick(["busy=a"], ["spot=b"], ["busy=a", "spot=a"])
        add(node, taints=[f"{taint}:{effect}" for taint in taints])


def _cordons(draft: Draft) -> None:
    for node in draft.most_nodes():
        add(node, unschedulable=True)


def _ports(draft: Draft) -> None:
    add(draft.pod, spec=_PORT)
    for node in draft.most_nodes():
        draft.place(node, spec=_PORT)


def _gates(draft: Draft) -> None:
    add(draft.pod, gates=["sched.test/a", "sched.test/b"][: draft.pick(1, 1, 2)])


def _no_nodes(draft: Draft) -> None:
    if not draft.pods and not draft.manifests:
        draft.nodes.clear()


def _label(draft: Draft, key: str, *, share: float = 0.85) -> None:
    for node in draft.nodes:
        if draft.chance(share):
            add(node, labels={key: draft.pick(*VALUES)})


def _term(draft: Draft, reach: str, key: str = "app") -> Obj:
    topology = draft.pick("zone", "zone", HOSTNAME)
    selector = draft.pick(
        {"matchLabels": {key: "a"}}, {"matchExpressions": [{"key": key, "operator": "Exists"}]}
    )
    term = {"topologyKey": topology, "labelSelector": selector}
    if reach == "named":
        return term | {"namespaces": [real_name(draft.namespace())]}
    return term | ({"namespaceSelector": {"matchLabels": {"team": "a"}}} if reach == "selected" else {})


def _terms(draft: Draft, kind: str) -> tuple[Obj, str]:
    """An affinity, and which namespaces it reaches."""
    reach = draft.variant("own", "own", "named", "selected")
    terms = [_term(draft, reach)]
    if draft.variant("one term", "one term", "two terms") == "two terms":
        terms.append(_term(draft, reach, draft.pick("app", "tier")))
    _label(draft, "zone")
    return {"affinity": {kind: {REQUIRED: terms}}}, reach


def _labels(draft: Draft) -> Obj:
    return {"app": draft.pick("a", "a", "a", "b")} | ({"tier": "a"} if draft.chance(0.3) else {})


def _populate(draft: Draft, count: int, *, elsewhere: bool = False) -> None:
    for _ in range(count):
        home = {"namespace": draft.namespace()} if elsewhere and draft.chance(0.85) else {}
        draft.place(draft.pick(*draft.nodes), labels=_labels(draft), **home)


def _close_a_node(draft: Draft) -> None:
    """It still counts as a domain, and its pods as peers."""
    if len(draft.nodes) > 1 and draft.chance(0.7):
        ways: list[Obj] = [{"taints": ["busy=a:NoSchedule"]}, {"unschedulable": True}]
        add(draft.pick(*draft.nodes), **draft.pick(*ways))


def _affinity(draft: Draft, kind: str = "podAffinity") -> None:
    spec, reach = _terms(draft, kind)
    add(draft.pod, spec=spec)
    if draft.variant("like its peers", "unlike its peers") == "like its peers":
        add(draft.pod, labels=_labels(draft))
    _populate(draft, draft.pick(0, 1, 1, 2) + (kind != "podAffinity"), elsewhere=reach != "own")
    _close_a_node(draft)
    if kind == "podAffinity" and draft.chance(0.15):  # Its node has yet to join.
        draft.place({"node": f"n{len(draft.nodes) + 1}"}, labels=_labels(draft))


def _repulsion(draft: Draft) -> None:
    spec, reach = _terms(draft, "podAntiAffinity")
    add(draft.pod, labels=_labels(draft), **({"namespace": draft.namespace()} if reach != "own" else {}))
    for node in draft.most_nodes()[:2]:
        draft.place(node, spec=spec)


def _spread(draft: Draft) -> None:
    options: dict[str, Obj] = {
        "default": {},
        "taints honoured": {"nodeTaintsPolicy": "Honor"},
        "selector ignored": {"nodeAffinityPolicy": "Ignore"},
        "few domains": {"minDomains": 2},
    }
    basics = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    constraint = {
        **basics,
        "labelSelector": {"matchLabels": {"app": "a"}},
        **options[draft.variant("default", *options)],
    }
    add(draft.pod, labels={"app": "a"}, spec={"topologySpreadConstraints": [constraint]})
    if draft.variant("anywhere", "anywhere", "selective") == "selective":
        add(draft.pod, spec={"nodeSelector": {"disk": "a"}})
        for node in draft.most_nodes():
            add(node, labels={"disk": "a"})
    _label(draft, "zone", share=0.95)
    _populate(draft, draft.pick(1, 1, 2))
    _close_a_node(draft)


def _priorities(draft: Draft) -> None:
    """Preempting is no use until some other obstacle goes."""
    add(draft.pod, priority=100, cpu=2)
    for node in draft.nodes:
        size = draft.variant("big enough", "big enough", "too small")
        add(node, cpu=2 if size == "big enough" else 1)
        draft.pods.append({"pod": f"victim-{len(draft.pods) + 1}", "nodeName": node["node"], "cpu": 1})


def _nomination(draft: Draft) -> None:
    del draft.nodes[1:]
    add(draft.nodes[0], cpu=4)
    add(draft.pod, cpu=2)
    draft.pods.append({"pod": "victim", "nodeName": "n1", "cpu": 2, "annotations": {SWITCH: "off"}})
    draft.pods.append({"pod": NOMINEE, "cpu": 4, "priority": 100, "spec": {"nodeSelector": {HOSTNAME: "n1"}}})


def _throttle(draft: Draft) -> None:
    scope = draft.variant("Throttle", "ClusterThrottle", "by namespace")
    term: Obj = {"podSelector": {"matchLabels": {"app": "a"}}}
    home = {"namespace": draft.namespace()} if scope == "by namespace" else {}
    term |= {"namespaceSelector": {"matchLabels": {"team": "a"}}} if home else {}
    spec = {
        "throttlerName": "${param.throttlerName}",
        "threshold": {"resourceCounts": {"pod": 1}},
        "selector": {"selectorTerms": [term]},
    }
    kind = "Throttle" if scope == "Throttle" else "ClusterThrottle"
    draft.offer(
        rules_storage.manifest("schedule.k8s.everpeace.github.com/v1alpha1", kind, "quota", spec=spec)
    )
    add(draft.pod, labels={"app": "a"}, **home)
    draft.place(draft.pick(*draft.nodes), labels={"app": "a"}, **home)
    if draft.variant("alone", "idlers") == "idlers":  # Neither has a share.
        draft.add_gated(labels={"app": "a"}, **home)
        astray = {"nodeSelector": {"sched.test/never": "a"}}
        draft.pods.append({"pod": "astray", "spec": astray, "labels": {"app": "a"}, **home})


class Rule(NamedTuple):
    """`weight` is how many shapes it has, roughly. Only a `plain` one is put in the way beside another."""

    put_in_the_way: Callable[[Draft], None]
    features: tuple[str, ...] = ()
    weight: int = 1
    plain: bool = False


RULES = [
    Rule(_resources, weight=4, plain=True),
    Rule(_selector, weight=2, plain=True),
    Rule(_taints, weight=2, plain=True),
    Rule(_cordons, plain=True),
    Rule(_ports, plain=True),
    Rule(_gates, plain=True),
    Rule(_no_nodes),
    Rule(_affinity, ("pod-affinity",), 6),
    Rule(lambda draft: _affinity(draft, "podAntiAffinity"), ("pod-affinity",), 4),
    Rule(_repulsion, ("pod-affinity",), 3),
    Rule(_spread, ("topology-spread",), 7),
    Rule(_priorities, ("preemption",), 2, plain=True),
    Rule(_nomination, ("preemption",)),
    Rule(_throttle, ("throttling",), 2),
    Rule(rules_storage.unready_claim, ("volumes",), 2),
    Rule(rules_storage.distant_volume, ("volumes",), 2),
    Rule(rules_storage.sole_claim, ("volumes",)),
    Rule(rules_storage.storage_class, ("volumes",)),
    Rule(rules_storage.storage_capacity, ("volumes", "volume-capacity")),
    Rule(rules_storage.volume_limit, ("volumes", "volume-limits"), 2),
]

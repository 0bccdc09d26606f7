"""Checks the scheduling rules that depend on other pods: affinity, anti-affinity and topology spread."""

from collections import Counter
from collections.abc import Iterator

from pytest_schedtest.explore.cluster_model import ClusterModel, namespace_variable
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.selectors import has_labels, selects, selects_node
from pytest_schedtest.kube.taints import untolerated

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def terms_of(pod: Obj, kind: str) -> list[Obj]:
    return dig(pod, "spec", "affinity", kind, REQUIRED) or []


def matches_node_affinity(pod: Obj, node: Obj) -> bool:
    return has_labels(pod["spec"].get("nodeSelector") or {}, labels_of(node)) and selects_node(
        dig(pod, "spec", "affinity", "nodeAffinity", REQUIRED), node
    )


def inter_pod_rules(cluster: ClusterModel, pod: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    """Yields the names of the affinity, anti-affinity and spread rules that keep the pod off the node."""
    for other in cluster.bound_pods:
        if lenient and is_terminating(other):  # The docs don't say whether a terminating pod counts.
            continue
        for rule, owner, subject in (("anti-affinity", pod, other), ("repulsion", other, pod)):
            for term in terms_of(owner, "podAntiAffinity"):
                if _matches(cluster, term, owner, subject) and _shares_domain(cluster, term, other, node):
                    yield rule
    meets_affinity = _meets_affinity_leniently if lenient else _meets_affinity_strictly
    if terms_of(pod, "podAffinity") and not meets_affinity(cluster, pod, node):
        yield "affinity"
    if any(_is_skewed(cluster, pod, node, one) for one in pod["spec"].get("topologySpreadConstraints", ())):
        yield "spread"


def _matches(cluster: ClusterModel, term: Obj, owner: Obj, subject: Obj) -> bool:
    own, other = (namespace_variable(pod["metadata"].get("namespace")) for pod in (owner, subject))
    named, selector = term.get("namespaces"), term.get("namespaceSelector")
    if named or selector is not None:
        is_reached = other in (named or ()) or selects(selector, cluster.namespace_labels(subject))
    else:
        is_reached = other == own
    return is_reached and selects(term["labelSelector"], labels_of(subject))


def _domain(term: Obj, node: Obj) -> str | None:
    return labels_of(node).get(term["topologyKey"]) if node else None


def _shares_domain(cluster: ClusterModel, term: Obj, other: Obj, node: Obj) -> bool:
    domain = _domain(term, node)
    return domain is not None and domain == _domain(term, cluster.get("Node", node_of(other)))


def _meets_affinity_strictly(cluster: ClusterModel, pod: Obj, node: Obj) -> bool:
    """Returns whether one pod matches all the affinity terms, or this is the first pod of its group."""
    terms = terms_of(pod, "podAffinity")

    def is_peer(other: Obj) -> bool:
        return all(_matches(cluster, term, pod, other) for term in terms)

    peers = [other for other in cluster.bound_pods if is_peer(other) and not is_terminating(other)]
    if all(any(_shares_domain(cluster, term, peer, node) for peer in peers) for term in terms):
        return True
    matches_any_pod = any(
        _matches(cluster, term, pod, other) for term in terms for other in cluster.bound_pods
    )
    return is_peer(pod) and not matches_any_pod and all(_domain(term, node) for term in terms)


def _meets_affinity_leniently(cluster: ClusterModel, pod: Obj, node: Obj) -> bool:
    """Returns whether each affinity term matches some pod, or this is the first pod of its group."""
    terms = terms_of(pod, "podAffinity")

    def is_peer_in_a_domain(other: Obj) -> bool:
        its_node = cluster.get("Node", node_of(other))
        return all(_matches(cluster, term, pod, other) and _domain(term, its_node) for term in terms)

    def is_met(term: Obj) -> bool:
        peers = (other for other in cluster.bound_pods if _matches(cluster, term, pod, other))
        return any(_shares_domain(cluster, term, peer, node) for peer in peers)

    has_peer = any(is_peer_in_a_domain(other) for other in cluster.bound_pods if not is_terminating(other))
    return all(is_met(term) or (not has_peer and _matches(cluster, term, pod, pod)) for term in terms)


def _is_skewed(cluster: ClusterModel, pod: Obj, node: Obj, constraint: Obj) -> bool:
    tolerations = pod["spec"].get("tolerations") or ()

    def is_eligible(one: Obj) -> bool:
        if constraint.get("nodeAffinityPolicy") != "Ignore" and not matches_node_affinity(pod, one):
            return False
        if constraint.get("nodeTaintsPolicy") == "Honor" and untolerated(one, tolerations):
            return False
        return all(_domain(each, one) for each in pod["spec"]["topologySpreadConstraints"])

    if _domain(constraint, node) is None:
        return True
    domains = {name_of(one): _domain(constraint, one) for one in cluster.nodes if is_eligible(one)}
    own = {"labelSelector": constraint["labelSelector"]}
    peers = (other for other in cluster.bound_pods if _matches(cluster, own, pod, other))
    counts = Counter(domains.get(node_of(peer)) for peer in peers if not is_terminating(peer))
    has_enough = len(set(domains.values())) >= constraint.get("minDomains", 1)
    least = min(counts[domain] for domain in domains.values()) if has_enough else 0
    itself = 1 if _matches(cluster, own, pod, pod) else 0
    return bool(counts[_domain(constraint, node)] + itself - least > constraint["maxSkew"])

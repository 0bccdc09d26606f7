"""The rules about other pods: affinity, anti-affinity and spread."""

from collections import Counter
from collections.abc import Iterator

from pytest_schedtest.explore.world import World, real_name
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.selectors import has_labels, selects, selects_node
from pytest_schedtest.kube.taints import untolerated

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def terms_of(pod: Obj, kind: str) -> list[Obj]:
    return dig(pod, "spec", "affinity", kind, REQUIRED) or []


def is_selected(pod: Obj, node: Obj) -> bool:
    return has_labels(pod["spec"].get("nodeSelector") or {}, labels_of(node)) and selects_node(
        dig(pod, "spec", "affinity", "nodeAffinity", REQUIRED), node
    )


def relation_obstacles(world: World, pod: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    """Whether a terminating pod still attracts or repels is left open."""
    for other in world.placed:
        if lenient and is_terminating(other):
            continue
        for rule, owner, subject in (("anti-affinity", pod, other), ("repulsion", other, pod)):
            for term in terms_of(owner, "podAntiAffinity"):
                if _matches(world, term, owner, subject) and _is_near(world, term, other, node):
                    yield rule
    if terms_of(pod, "podAffinity") and not (_is_drawn_leniently if lenient else _is_drawn)(world, pod, node):
        yield "affinity"
    if any(_is_skewed(world, pod, node, one) for one in pod["spec"].get("topologySpreadConstraints", ())):
        yield "spread"


def _matches(world: World, term: Obj, owner: Obj, subject: Obj) -> bool:
    home, there = (real_name(pod["metadata"].get("namespace")) for pod in (owner, subject))
    named, selector = term.get("namespaces"), term.get("namespaceSelector")
    if named or selector is not None:
        is_reached = there in (named or ()) or selects(selector, world.namespace_labels(subject))
    else:
        is_reached = there == home
    return is_reached and selects(term["labelSelector"], labels_of(subject))


def _domain(term: Obj, node: Obj) -> str | None:
    return labels_of(node).get(term["topologyKey"]) if node else None


def _is_near(world: World, term: Obj, other: Obj, node: Obj) -> bool:
    domain = _domain(term, node)
    return domain is not None and domain == _domain(term, world.get("Node", node_of(other)))


def _is_drawn(world: World, pod: Obj, node: Obj) -> bool:
    """One pod must meet every term, and the first of its kind must have no kin anywhere."""
    terms = terms_of(pod, "podAffinity")

    def is_peer(other: Obj) -> bool:
        return all(_matches(world, term, pod, other) for term in terms)

    peers = [other for other in world.placed if is_peer(other) and not is_terminating(other)]
    if all(any(_is_near(world, term, peer, node) for peer in peers) for term in terms):
        return True
    has_kin = any(_matches(world, term, pod, other) for term in terms for other in world.placed)
    return is_peer(pod) and not has_kin and all(_domain(term, node) for term in terms)


def _is_drawn_leniently(world: World, pod: Obj, node: Obj) -> bool:
    """Each term may be met by another pod, and only a full peer in a domain keeps it from being first."""
    terms = terms_of(pod, "podAffinity")
    has_peer = any(
        not is_terminating(other)
        and all(
            _matches(world, term, pod, other) and _domain(term, world.get("Node", node_of(other)))
            for term in terms
        )
        for other in world.placed
    )
    return all(
        (not has_peer and _matches(world, term, pod, pod))
        or any(
            _matches(world, term, pod, other) and _is_near(world, term, other, node) for other in world.placed
        )
        for term in terms
    )


def _is_skewed(world: World, pod: Obj, node: Obj, constraint: Obj) -> bool:
    def is_eligible(one: Obj) -> bool:
        return (
            all(_domain(each, one) for each in pod["spec"]["topologySpreadConstraints"])
            and (constraint.get("nodeAffinityPolicy") == "Ignore" or is_selected(pod, one))
            and not (
                constraint.get("nodeTaintsPolicy") == "Honor"
                and untolerated(one, pod["spec"].get("tolerations") or ())
            )
        )

    if _domain(constraint, node) is None:
        return True
    domains = {name_of(one): _domain(constraint, one) for one in world.nodes if is_eligible(one)}
    own = {"labelSelector": constraint["labelSelector"]}
    counted = [
        other for other in world.placed if not is_terminating(other) and _matches(world, own, pod, other)
    ]
    counts = Counter(domains.get(node_of(other)) for other in counted)
    has_enough = len(set(domains.values())) >= constraint.get("minDomains", 1)
    least = min(counts[domain] for domain in domains.values()) if has_enough else 0
    skew = counts[_domain(constraint, node)] + _matches(world, own, pod, pod) - least
    return bool(skew > constraint["maxSkew"])

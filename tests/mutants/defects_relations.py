"""Defects in pod affinity, anti-affinity and topology spread."""

from mutation import (
    IGNORED_FIELD,
    MISSED_WAKE_UP,
    OTHER,
    added,
    around,
    deafen,
    deleted,
    misread,
    mutant,
    nothing,
    replace,
    updated,
)

from pytest_schedtest.bundled.scheduler.interface import SKIP
from pytest_schedtest.bundled.scheduler.plugins import pod_terms, spread
from pytest_schedtest.bundled.scheduler.plugins.pod_affinity import AffinityRules, InterPodAffinity
from pytest_schedtest.bundled.scheduler.plugins.pod_terms import AffinityTerm
from pytest_schedtest.bundled.scheduler.plugins.spread import PodTopologySpread, SpreadConstraint
from pytest_schedtest.kube.objects import labels_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS
from pytest_schedtest.kube.selectors import selects


def misread_terms(**fields):
    @around(AffinityTerm, "matches")
    def _(original, self, pod, namespaces):
        return original(self._replace(written=self.written | fields), pod, namespaces)


def misread_constraints(**fields):
    def edit(spec):
        for constraint in spec.get("topologySpreadConstraints", ()):
            constraint.update(fields)

    misread(edit)


@mutant(MISSED_WAKE_UP, "requeue-affinity-met[peer-placed, peer-scheduled]")
def new_peer_unheard():
    """A pod's coming wakes no pod that is drawn to it."""
    deafen(InterPodAffinity, PODS, added)


@mutant(
    MISSED_WAKE_UP,
    "requeue-affinity-met[peer-relabelled]",
    "requeue-anti-affinity-lifted[enemy-relabelled]",
    "requeue-last-peer-gone[relabelled]",
)
def relabelled_pod_unheard_by_affinity():
    """A change to a placed pod's labels wakes no pod with terms about it."""
    deafen(InterPodAffinity, PODS, updated)


@mutant(
    MISSED_WAKE_UP,
    "requeue-anti-affinity-lifted[enemy-deleted, enemy-finished]",
    "requeue-anti-affinity-lifted-across-namespaces[enemy-deleted]",
)
def enemys_going_unheard():
    """A pod's going wakes no pod that shuns it."""
    deafen(InterPodAffinity, PODS, lambda pod, _, new: new is None and pod.required("podAntiAffinity"))


@mutant(MISSED_WAKE_UP, "requeue-one-term-lifted")
def enemy_must_match_every_term():
    """A change to a pod wakes one that shuns it only if it matched all of that one's terms."""

    def is_partial(pod, old, _new):
        terms = pod.required("podAntiAffinity")
        return old and not all(selects(term["labelSelector"], old.labels) for term in terms)

    deafen(InterPodAffinity, PODS, is_partial)


@mutant(MISSED_WAKE_UP, "requeue-last-peer-gone[deleted]")
def last_peers_going_unheard():
    """A pod's going is never taken to help a pod that is drawn to it."""
    deafen(InterPodAffinity, PODS, lambda pod, _, new: new is None and pod.required("podAffinity"))


@mutant(MISSED_WAKE_UP, "requeue-repelling-pod-gone[guard-deleted, node-loses-key, free-node-moves]")
def only_own_terms_heard():
    """Changes are weighed against a pod's own terms, and not those of the pods that shun it."""
    for resource in (PODS, NODES):
        deafen(InterPodAffinity, resource, lambda pod, old, _: old and not pod.spec.get("affinity"))


@mutant(
    MISSED_WAKE_UP,
    "requeue-affinity-met-across-namespaces[peer-added-in-named, peer-added-in-selected]",
    "requeue-affinity-met-across-namespaces[peer-relabelled-in-selected]",
    "requeue-anti-affinity-lifted-across-namespaces[enemy-deleted, enemy-relabelled]",
)
def other_namespace_unheard_by_affinity():
    """Only changes to pods of its own namespace wake a pod with terms."""
    deafen(InterPodAffinity, PODS, lambda pod, old, new: (old or new).namespace != pod.namespace)


@mutant(
    MISSED_WAKE_UP,
    "requeue-affinity-met-across-namespaces[namespace-labelled]",
    "requeue-anti-affinity-lifted-across-namespaces[namespace-unlabelled]",
    "requeue-repelling-pod-gone[own-namespace-unlabelled]",
)
def namespace_labels_unheard():
    """A change to a namespace's labels wakes nobody."""
    deafen(InterPodAffinity, NAMESPACES)


@mutant(
    MISSED_WAKE_UP,
    "requeue-affinity-met[free-node-moves, free-node-gains-key, peers-node-moves]",
    "requeue-anti-affinity-lifted[free-node-moves, free-node-loses-key, enemys-node-moves]",
)
def new_domain_unheard_by_affinity():
    """A change to a node's topology labels wakes no pod with terms."""
    deafen(InterPodAffinity, NODES, updated)


@mutant(
    MISSED_WAKE_UP,
    "requeue-anti-affinity-lifted[free-node-joins, free-node-joins-without-key]",
    "requeue-peers-node-joins",
    "requeue-repelling-pod-gone[free-node-joins]",
)
def new_node_unheard_by_affinity():
    """A node's joining wakes no pod that terms kept out."""
    deafen(InterPodAffinity, NODES, added)


@mutant(MISSED_WAKE_UP, "requeue-related-pods-node-deleted")
def deleted_node_unheard_by_affinity():
    """A node's going wakes no pod that the pods on it kept out."""
    deafen(InterPodAffinity, NODES, deleted)


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-pod[counted-pod-deleted, counted-pod-terminating]")
def fuller_domains_loss_unheard():
    """A counted pod's going wakes no pod that spreads."""
    deafen(PodTopologySpread, PODS, lambda _, __, new: new is None or new.terminating)


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-pod[pod-placed-in-emptiest]")
def emptiest_domains_gain_unheard():
    """A pod's coming is never taken to lower a skew."""
    deafen(PodTopologySpread, PODS, added)


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-pod[counted-pod-relabelled, pod-relabelled-in-emptiest]")
def relabelled_pod_unheard_by_spread():
    """A change to a placed pod's labels wakes no pod that spreads."""
    deafen(PodTopologySpread, PODS, lambda _, old, new: old and new and old.labels != new.labels)


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-node[emptiest-deleted]", "requeue-enough-domains")
def only_node_updates_heard_by_spread():
    """A node's coming or going wakes no pod that spreads."""
    deafen(PodTopologySpread, NODES, lambda *change: not updated(*change))


@mutant(
    MISSED_WAKE_UP,
    "requeue-skew-lowered-by-node[emptiest-loses-key, emptiest-joins-the-other]",
    "requeue-skew-lowered-by-node[emptiest-leaves-selector, free-node-gains-key]",
)
def relabelled_node_unheard_by_spread():
    """A change to a node's labels wakes no pod that spreads."""
    deafen(PodTopologySpread, NODES, lambda _, old, new: old and new and labels_of(old) != labels_of(new))


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-taint")
def taint_unheard_by_spread():
    """A change to a node's taints wakes no pod that spreads."""
    deafen(PodTopologySpread, NODES, lambda _, old, new: old and new and old["spec"] != new["spec"])


@mutant(IGNORED_FIELD, "placement-anti-affinity-of-others")
def others_anti_affinity_ignored():
    """The anti-affinity of placed pods keeps nobody out."""
    replace(AffinityRules, "their_conflicts", lambda *_: [])


@mutant(IGNORED_FIELD, "placement-anti-affinity[own-namespace]")
def later_anti_affinity_terms_ignored():
    """Only a pod's first anti-affinity term is read."""

    @around(pod_terms, "anti_affinity")
    def _(original, pod):
        return original(pod)[:1]


@mutant(IGNORED_FIELD, "placement-pod-affinity[named-namespace]", "placement-anti-affinity[named-namespace]")
def terms_namespaces_ignored():
    """A term's `namespaces` is not read."""
    misread_terms(namespaces=None)


@mutant(
    IGNORED_FIELD, "placement-pod-affinity[selected-namespace]", "placement-anti-affinity[selected-namespace]"
)
def namespace_selector_ignored():
    """A term's `namespaceSelector` is not read."""
    misread_terms(namespaceSelector=None)


@mutant(OTHER, "placement-pod-affinity[own-namespace]", "placement-anti-affinity[own-namespace]")
def terms_span_namespaces():
    """A term selects pods in every namespace."""
    misread_terms(namespaceSelector={})


@mutant(OTHER, "placement-self-affinity")
def first_of_its_kind_refused():
    """A pod that attracts its own kind needs one to be there already."""

    @around(AffinityRules, "is_affine_to")
    def _(original, self, other):
        return other.uid != self.pod.uid and original(self, other)


@mutant(IGNORED_FIELD, "placement-preferences[pod-affinity, anti-affinity]")
def preferred_terms_ignored():
    """Preferred pod affinity and anti-affinity are not read."""
    replace(pod_terms, "preferred", lambda _: [])


@mutant(IGNORED_FIELD, "placement-preferences[spread]")
def soft_spread_ignored():
    """ScheduleAnyway constraints are not read."""
    replace(PodTopologySpread, "pre_score", lambda *_: SKIP)


@mutant(IGNORED_FIELD, "placement-wishes-bar-nothing[schedule-anyway]")
def soft_spread_enforced():
    """Every constraint is taken for DoNotSchedule."""
    misread_constraints(whenUnsatisfiable="DoNotSchedule")


@mutant(OTHER, "placement-spread-counts[other-namespace]")
def spread_spans_namespaces():
    """A constraint counts pods in every namespace."""

    @around(SpreadConstraint, "selects")
    def _(original, self, other):
        neighbour = other.on(other.node)
        neighbour.namespace = self._pod.namespace
        return original(self, neighbour)


@mutant(IGNORED_FIELD, "placement-spread-counts[other-labels]")
def spread_selector_ignored():
    """A constraint's `labelSelector` is taken to select every pod."""
    misread_constraints(labelSelector={})


@mutant(
    IGNORED_FIELD,
    "placement-spread-counts[other-version]",
    "placement-spread-label-keys[one-key-differs, other-lacks-key]",
)
def match_label_keys_ignored():
    """A constraint's `matchLabelKeys` is not read, nor what newer API servers make of it."""

    def edit(spec):
        for constraint in spec.get("topologySpreadConstraints", ()):
            if constraint.pop("matchLabelKeys", None):
                constraint["labelSelector"].pop("matchExpressions", None)

    misread(edit)


@mutant(OTHER, "placement-spread-label-keys[own-label-absent]")
def absent_label_key_must_be_absent():
    """A key in `matchLabelKeys` that the pod lacks selects only the pods that lack it too."""

    @around(SpreadConstraint, "selects")
    def _(original, self, other):
        keys = self._written.get("matchLabelKeys", ())
        return original(self, other) and all(other.labels.get(k) == self._pod.labels.get(k) for k in keys)


@mutant(MISSED_WAKE_UP, "requeue-skew-lowered-by-label-key")
def label_key_change_unheard():
    """A change to a placed pod wakes nobody if it alters only labels that `matchLabelKeys` names."""

    def alters_only_keys(pod, old, new):
        constraints = pod.spec.get("topologySpreadConstraints", ())
        keys = {key for constraint in constraints for key in constraint.get("matchLabelKeys", ())}
        altered = {key for key, _ in old.labels.items() ^ new.labels.items()} if old and new else set()
        return bool(altered) and altered <= keys

    deafen(PodTopologySpread, PODS, alters_only_keys)


def unmerge(field):
    """Takes what the API server has made of the keys in `field` out of each term's selector."""

    @around(AffinityTerm, "matches")
    def _(original, self, pod, namespaces):
        selector, keys = self.written["labelSelector"], self.written.get(field, ())
        kept = [one for one in selector.get("matchExpressions", ()) if one["key"] not in keys]
        written = self.written | {"labelSelector": selector | {"matchExpressions": kept}}
        return original(self._replace(written=written), pod, namespaces)


@mutant(
    IGNORED_FIELD,
    "placement-affinity-label-keys[affinity-match, anti-affinity-match]",
    "placement-label-keys-of-others[match]",
)
def affinity_match_label_keys_ignored():
    """A term selects pods whatever their values for its `matchLabelKeys`."""
    unmerge("matchLabelKeys")


@mutant(
    IGNORED_FIELD,
    "placement-affinity-label-keys[affinity-mismatch, anti-affinity-mismatch]",
    "placement-label-keys-of-others[mismatch]",
)
def mismatch_label_keys_ignored():
    """A term selects pods whatever their values for its `mismatchLabelKeys`."""
    unmerge("mismatchLabelKeys")


@mutant(OTHER, "placement-affinity-label-keys[own-label-absent]")
def affinity_label_keys_applied_again():
    """A term's `matchLabelKeys` is compared again, and a key that its pod lacks must be absent."""

    @around(AffinityTerm, "matches")
    def _(original, self, pod, namespaces):
        keys = self.written.get("matchLabelKeys", ())
        return original(self, pod, namespaces) and all(
            pod.labels.get(key) == self.owner.labels.get(key) for key in keys
        )


@mutant(IGNORED_FIELD, "placement-spread-counts[terminating]")
def spread_counts_terminating_pods():
    """A terminating pod still adds to its domain's skew."""

    @around(SpreadConstraint, "count_pods")
    def _(original, self, cache):
        for pod in cache.pods.values():
            pod.terminating = False
        original(self, cache)


@mutant(IGNORED_FIELD, "placement-spread-domains[taints-honoured, selector-ignored]")
def spread_policies_ignored():
    """`nodeTaintsPolicy` and `nodeAffinityPolicy` are not read."""
    misread_constraints(nodeTaintsPolicy=None, nodeAffinityPolicy=None)


@mutant(OTHER, "placement-spread-domains[taints-ignored, selector-honoured]")
def spread_defaults_swapped():
    """By default a constraint honours taints, and ignores node affinity."""

    def edit(spec):
        for constraint in spec.get("topologySpreadConstraints", ()):
            constraint.setdefault("nodeTaintsPolicy", "Honor")
            constraint.setdefault("nodeAffinityPolicy", "Ignore")

    misread(edit)


@mutant(IGNORED_FIELD, "placement-spread-domains[too-few-domains]")
def min_domains_ignored():
    """`minDomains` is not read."""
    misread_constraints(minDomains=None)


@mutant(OTHER, "placement-spread-skew")
def skew_off_by_one():
    """The pod that is being placed is left out of its domain's count."""

    @around(SpreadConstraint, "skew_on")
    def _(original, self, node):
        return original(self, node) - 1


@mutant(IGNORED_FIELD, "placement-spread-two-constraints")
def later_constraints_ignored():
    """Only a pod's first constraint is read."""

    @around(spread, "constraints_of")
    def _(original, pod, when_unsatisfiable):
        return original(pod, when_unsatisfiable)[:1]


@mutant(IGNORED_FIELD, "placement-pod-affinity-basic")
def pod_affinity_ignored():
    """Required pod affinity keeps a pod off no node."""
    replace(InterPodAffinity, "filter", nothing)


@mutant(IGNORED_FIELD, "placement-spread-basic")
def spread_ignored():
    """A spread constraint keeps a pod off no node."""
    replace(PodTopologySpread, "filter", nothing)

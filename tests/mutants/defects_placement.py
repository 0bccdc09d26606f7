"""Defects in node selectors, node affinity, cordons, taints and host ports."""

from mutation import IGNORED_FIELD, OTHER, around, misread, mutant, replace

from pytest_schedtest.bundled.scheduler.interface import SKIP
from pytest_schedtest.bundled.scheduler.plugins import node_affinity, taints
from pytest_schedtest.bundled.scheduler.plugins.cordon import NodeUnschedulable
from pytest_schedtest.bundled.scheduler.plugins.node_affinity import NodeAffinity
from pytest_schedtest.bundled.scheduler.plugins.taints import TaintToleration
from pytest_schedtest.bundled.scheduler.pods import HostPort
from pytest_schedtest.kube import selectors
from pytest_schedtest.kube import taints as tolerating
from pytest_schedtest.kube.objects import dig


def misread_toleration(edit):
    """`edit(toleration, taint)` gives the fields that are misread."""

    @around(tolerating, "tolerates")
    def _(original, toleration, taint):
        return original(toleration | edit(toleration, taint), taint)


def misread_terms(edit):
    """`edit(terms)` gives the required node affinity terms as they are understood."""

    @around(node_affinity, "selects_node")
    def _(original, selector, node):
        return original(selector and {"nodeSelectorTerms": edit(selector["nodeSelectorTerms"])}, node)


@mutant(IGNORED_FIELD, "placement-node-selector[other-value]", "requeue-change-falls-short[wrong-label]")
def selector_values_ignored():
    """A node selector is met by any node that has its keys."""
    replace(node_affinity, "has_labels", lambda wanted, labels: wanted.keys() <= labels.keys())


@mutant(OTHER, "placement-node-selector[one-of-two]")
def one_selector_label_suffices():
    """A node selector is met by a node with any of its labels."""
    replace(node_affinity, "has_labels", lambda wanted, labels: not wanted or wanted.items() & labels.items())


@mutant(OTHER, "placement-node-selector[empty-value]", "placement-node-affinity[exists, does-not-exist]")
def empty_label_taken_for_absent():
    """A label with an empty value is not told from a missing one."""
    replace(
        node_affinity,
        "has_labels",
        lambda wanted, labels: all(labels.get(key, "") == value for key, value in wanted.items()),
    )

    @around(selectors, "_holds")
    def _(original, operator, value, values):
        return original(operator, value or None, values)


@mutant(IGNORED_FIELD, "placement-node-affinity[in, not-in]")
def later_values_ignored():
    """Only the first of an expression's values is read."""

    @around(selectors, "_holds")
    def _(original, operator, value, values):
        return original(operator, value, values[:1])


@mutant(OTHER, "placement-node-affinity[greater-than, less-than]")
def numbers_compared_as_text():
    """Gt and Lt compare strings."""

    @around(selectors, "_holds")
    def _(original, operator, value, values):
        if value is not None and operator in ("Gt", "Lt"):
            return value > values[0] if operator == "Gt" else value < values[0]
        return original(operator, value, values)


@mutant(IGNORED_FIELD, "placement-node-affinity[all-expressions]")
def later_expressions_ignored():
    """Only a term's first expression is read."""
    misread_terms(lambda terms: [t | {"matchExpressions": t.get("matchExpressions", [])[:1]} for t in terms])


@mutant(IGNORED_FIELD, "placement-node-affinity[any-term]")
def later_node_terms_ignored():
    """Only the first node affinity term is read."""
    misread_terms(lambda terms: terms[:1])


@mutant(IGNORED_FIELD, "placement-node-affinity[empty-term, field]")
def terms_are_label_selectors():
    """A term is read as a label selector, which has no fields and is met by any node if empty."""

    @around(selectors, "meets_term")
    def _(original, term, node):
        return not term.get("matchExpressions") or original(term, node)


@mutant(IGNORED_FIELD, "placement-selector-and-affinity")
def affinity_overrides_selector():
    """The node selector of a pod with node affinity is not read."""
    misread(lambda spec: dig(spec, "affinity", "nodeAffinity") and spec.pop("nodeSelector", None))


@mutant(IGNORED_FIELD, "placement-preferences[node-affinity]")
def preferred_node_affinity_ignored():
    """Preferred node affinity is not read."""
    replace(NodeAffinity, "pre_score", lambda *_: SKIP)


@mutant(OTHER, "placement-wishes-bar-nothing[node-affinity]")
def preferred_node_affinity_enforced():
    """Preferred node affinity is taken for required."""

    def edit(spec):
        affinity = dig(spec, "affinity", "nodeAffinity") or {}
        if wishes := affinity.get("preferredDuringSchedulingIgnoredDuringExecution"):
            terms = [wish["preference"] for wish in wishes]
            affinity["requiredDuringSchedulingIgnoredDuringExecution"] = {"nodeSelectorTerms": terms}

    misread(edit)


@mutant(IGNORED_FIELD, "placement-node-closes[cordoned]", "requeue-change-falls-short[cordoned-node-added]")
def cordon_ignored():
    """A node's `unschedulable` is not read."""
    replace(NodeUnschedulable, "refusal_reason", lambda *_: "")


@mutant(IGNORED_FIELD, "placement-taints[no-schedule]")
def no_schedule_ignored():
    """A NoSchedule taint keeps nobody out."""

    @around(taints, "untolerated")
    def _(original, node, tolerations, effects=("NoExecute",)):
        return original(node, tolerations, effects)


@mutant(IGNORED_FIELD, "placement-taints[no-execute]")
def no_execute_ignored():
    """A NoExecute taint keeps nobody out."""

    @around(taints, "untolerated")
    def _(original, node, tolerations, effects=("NoSchedule",)):
        return original(node, tolerations, effects)


@mutant(OTHER, "placement-wishes-bar-nothing[soft-taint]")
def soft_taint_enforced():
    """A PreferNoSchedule taint keeps pods out."""

    @around(taints, "untolerated")
    def _(original, node, tolerations, effects=("NoSchedule", "NoExecute", "PreferNoSchedule")):
        return original(node, tolerations, effects)


@mutant(IGNORED_FIELD, "placement-preferences[soft-taint]")
def soft_taint_ignored():
    """A PreferNoSchedule taint makes no difference."""
    replace(TaintToleration, "pre_score", lambda *_: SKIP)


@mutant(IGNORED_FIELD, "placement-taints[other-value]")
def toleration_value_ignored():
    """A toleration's `value` is not read."""
    misread_toleration(lambda *_: {"operator": "Exists"})


@mutant(IGNORED_FIELD, "placement-taints[other-key]", "requeue-change-falls-short[wrong-toleration]")
def toleration_key_ignored():
    """A toleration's `key` is not read."""
    misread_toleration(lambda *_: {"key": ""})


@mutant(IGNORED_FIELD, "placement-taints[other-effect]")
def toleration_effect_ignored():
    """A toleration's `effect` is not read."""
    misread_toleration(lambda *_: {"effect": ""})


@mutant(IGNORED_FIELD, "placement-taints[one-of-two]")
def later_taints_ignored():
    """Only a node's first taint is read."""

    @around(taints, "untolerated")
    def _(original, node, *rest):
        return original({"spec": {"taints": node["spec"].get("taints", [])[:1]}}, *rest)


@mutant(IGNORED_FIELD, "placement-host-ports[number]")
def container_port_taken_for_host_port():
    """A host port is known by its `containerPort`."""

    def edit(spec):
        for container in spec["containers"]:
            for port in container.get("ports", ()):
                port["hostPort"] = port.get("hostPort") and port["containerPort"]

    misread(edit)


@mutant(IGNORED_FIELD, "placement-host-ports[protocol]")
def port_protocol_ignored():
    """A host port's `protocol` is not read."""

    @around(HostPort, "clashes")
    def _(original, self, other):
        return original(self, other._replace(protocol=self.protocol))


@mutant(IGNORED_FIELD, "placement-host-ports[address]")
def port_address_ignored():
    """A host port's `hostIP` is not read."""
    replace(HostPort, "clashes", lambda self, other: self[:2] == other[:2])


@mutant(OTHER, "placement-host-ports[wildcard-comes-first, wildcard-comes-second]")
def wildcard_is_one_address():
    """The address 0.0.0.0 clashes only with itself."""
    replace(HostPort, "clashes", lambda self, other: self == other)


@mutant(IGNORED_FIELD, "placement-sidecar-host-port")
def sidecar_ports_ignored():
    """The host ports of sidecars are not read."""
    misread(lambda spec: [each.pop("ports", None) for each in spec.get("initContainers", ())])

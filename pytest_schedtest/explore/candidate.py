"""A suspected scheduler bug that a generated case showed, with its name, title and likely causes."""

from typing import NamedTuple

from pytest_schedtest.explore.case import NO_NODES, GeneratedCase
from pytest_schedtest.explore.changes import CHANGE_KINDS
from pytest_schedtest.explore.cluster_model import kind_and_name, strings_in
from pytest_schedtest.explore.faults import FAULTS
from pytest_schedtest.explore.fit_relations import terms_of

STUCK = "stuck"
"""The symptom of a pod that fits but stays pending. Any other symptom is the name of an invariant."""

_CRASH = "no-crash"
_RULE_WORDS = {
    NO_NODES: "the lack of any node",
    "gates": "its gates",
    "cordon": "a cordon",
    "taint": "a taint",
    "selector": "its choice of nodes",
    "resources": "a lack of room",
    "port": "a host port in use",
    "affinity": "its pod affinity",
    "anti-affinity": "its anti-affinity",
    "repulsion": "another pod's anti-affinity",
    "spread": "its spread constraint",
    "nomination": "a nominated pod",
    "throttle": "a throttle",
    "claim": "a claim that is not ready",
    "sole-claim": "a ReadWriteOncePod claim in use",
    "storage-class": "its storage class's topologies",
    "storage-capacity": "a lack of storage capacity",
    "volume-affinity": "its volume's node affinity",
    "volume-zone": "its volume's zone",
    "volume-limit": "a volume limit",
    "devices": "a lack of devices",
    "device-claim": "a missing ResourceClaim",
    "device-class": "a missing device class",
}
_SIMILAR_KINDS = {
    **dict.fromkeys(("pod-finishes", "pod-released", "pod-replaced"), "pod-deleted"),
    **dict.fromkeys(("node-replaced", "node-relabelled", "node-relabelled-and-untainted"), "node-joins"),
}
"""Maps a kind of change to another that a scheduler probably handles in the same code."""
_SPREAD_FIELDS = {
    "minDomains": "min-domains",
    "nodeTaintsPolicy": "taints-policy",
    "nodeAffinityPolicy": "affinity-policy",
}
"""Names for spread constraint fields. A case often needs one only to block the pod, so none is a cause."""
_QUALIFIERS = {"namespaceSelector": "selected-namespaces", "namespaces": "named-namespaces", **_SPREAD_FIELDS}


class CandidateBug(NamedTuple):
    """A suspected bug that is not confirmed yet: a generated case, and the symptom that it showed."""

    case: GeneratedCase
    symptom: str

    @property
    def name(self) -> str:
        case = self.case
        if self.symptom != STUCK:
            return "-".join([self.symptom, *case.rules])
        return "-".join(filter(None, [*case.rules, *self._qualifiers(), case.change.kind, case.fault]))

    def causes(self) -> set[object]:
        """Returns keys for this bug's possible causes. Two bugs that share a key count as the same bug."""
        case = self.case
        if self.symptom == _CRASH:
            return {(_CRASH, case.fault), (_CRASH, case.change.kind)}
        if self.symptom != STUCK:
            return {self.symptom}
        # If the scheduler missed an earlier change, it may still record an old reason for the refusal.
        earlier = (pair for change in case.earlier_changes for pair in _pairs(case.other_rules, change.kind))
        own = _pairs(case.rules, case.change.kind)
        return {*own, *earlier, *self._qualifier_causes(), *filter(None, [case.fault])}

    def shrunk_causes(self) -> set[object]:
        """Returns the cause keys after shrinking: the fault, else unusual fields, else rules and change."""
        if self.symptom != STUCK:
            return self.causes()
        case = self.case
        return (
            {case.fault} if case.fault else self._qualifier_causes() or _pairs(case.rules, case.change.kind)
        )

    def _qualifier_causes(self) -> set[object]:
        changed = kind_and_name(next(iter(self.case.change.steps[-1].values())))[0]
        return {(word, changed) for word in self._qualifiers() if word not in _SPREAD_FIELDS.values()}

    def _qualifiers(self) -> list[str]:
        """Returns the words for the unusual fields that the case uses."""
        used, pods = strings_in(self.case.objects), self.case.start.all("Pod")
        found = [name for field, name in _QUALIFIERS.items() if field in used]
        if any(len(terms_of(pod, kind)) > 1 for pod in pods for kind in ("podAffinity", "podAntiAffinity")):
            found.append("two-terms")
        return found

    @property
    def title(self) -> str:
        case = self.case
        rules = " and ".join(_RULE_WORDS[rule] for rule in case.rules)
        if qualifiers := self._qualifiers():
            rules += f" (with {' and '.join(qualifiers).replace('-', ' ')})"
        earlier = "".join(f"{CHANGE_KINDS[change.kind]} and then " for change in case.earlier_changes)
        title = f"A pod kept out by {rules} is placed when {earlier}{CHANGE_KINDS[case.change.kind]}"
        title += f", {FAULTS[case.fault].title_ending}" if case.fault else ""
        endings = {STUCK: "", _CRASH: ", and nothing crashes"}
        return title + endings.get(self.symptom, f", and {self.symptom} holds")


def _pairs(rules: tuple[str, ...], kind: str) -> set[object]:
    return {(rule, _SIMILAR_KINDS.get(kind, kind)) for rule in rules}

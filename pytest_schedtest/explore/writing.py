"""A case as a scenario file, and what tells one cause from another."""

import io
import json
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from pytest_schedtest.explore.case import NO_NODES, Case
from pytest_schedtest.explore.changes import KINDS
from pytest_schedtest.explore.fit_relations import terms_of
from pytest_schedtest.explore.twists import TWISTS, script_of
from pytest_schedtest.explore.world import identity

STUCK = "stuck"
"""The symptom of a pod that should be placed and is not. Any other is the name of an invariant."""

_CRASH = "no-crash"
_RULES = {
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
}
_FEATURES = {
    "pod-affinity": ("podAffinity", "podAntiAffinity"),
    "topology-spread": ("topologySpreadConstraints",),
    "preemption": ("priority",),
    "throttling": ("throttlerName",),
    "volumes": ("volumes",),
    "volume-capacity": ("CSIDriver",),
    "volume-limits": ("CSINode",),
}
"""Each with the words that show that a case needs it."""
_ALIKE = {
    **dict.fromkeys(("pod-finishes", "pod-released", "pod-replaced"), "pod-deleted"),
    **dict.fromkeys(("node-replaced", "node-relabelled", "node-relabelled-and-untainted"), "node-joins"),
}
"""Kinds of change that a scheduler is likely to weigh in one place."""
_SPREAD_OPTIONS = {
    "minDomains": "min-domains",
    "nodeTaintsPolicy": "taints-policy",
    "nodeAffinityPolicy": "affinity-policy",
}
"""A case often needs one only to keep the pod out, so they tell no causes apart."""
_QUALIFIERS = {
    "namespaceSelector": "selected-namespaces",
    "namespaces": "named-namespaces",
    **_SPREAD_OPTIONS,
}
_WIDTH = 110


class Suspect(NamedTuple):
    """A case, and what went wrong in it."""

    case: Case
    symptom: str

    @property
    def name(self) -> str:
        case = self.case
        words = (
            [*case.rules, *self._qualifiers(), case.change.kind, case.twist]
            if self.symptom == STUCK
            else [self.symptom, *case.rules]
        )
        return "-".join(filter(None, words))

    def causes(self) -> set[object]:
        """A suspect that shares one of these with a finding is taken for the same bug."""
        case = self.case
        if self.symptom == _CRASH:
            return {(_CRASH, case.twist), (_CRASH, case.change.kind)}
        if self.symptom != STUCK:
            return {self.symptom}
        # A pod that missed an earlier change may not know what is in its way now.
        earlier = (pair for change in case.prelude for pair in _pairs(case.other_rules, change.kind))
        own = _pairs(case.rules, case.change.kind)
        return {*own, *earlier, *self._oddities(), *filter(None, [case.twist])}

    def own_causes(self) -> set[object]:
        """Of a case that has been shrunk. If it still needs a fault or an oddity, the rest is a setting."""
        if self.symptom != STUCK:
            return self.causes()
        case = self.case
        return {case.twist} if case.twist else self._oddities() or _pairs(case.rules, case.change.kind)

    def _oddities(self) -> set[object]:
        changed = identity(next(iter(self.case.change.steps[-1].values())))[0]
        return {(word, changed) for word in self._qualifiers() if word not in _SPREAD_OPTIONS.values()}

    def _qualifiers(self) -> list[str]:
        case = self.case
        found = [name for word, name in _QUALIFIERS.items() if _mentions(case.things, word)]
        terms = (terms_of(pod, kind) for pod in case.start.all("Pod") for kind in _FEATURES["pod-affinity"])
        return found + ["two-terms"] * any(len(some) > 1 for some in terms)

    @property
    def title(self) -> str:
        case = self.case
        rules = " and ".join(_RULES[rule] for rule in case.rules)
        if qualifiers := self._qualifiers():
            rules += f" (with {' and '.join(qualifiers).replace('-', ' ')})"
        earlier = "".join(f"{KINDS[change.kind]} and then " for change in case.prelude)
        story = f"A pod kept out by {rules} is placed when {earlier}{KINDS[case.change.kind]}"
        story += f", {TWISTS[case.twist].words}" if case.twist else ""
        endings = {STUCK: "", _CRASH: ", and nothing crashes"}
        return story + endings.get(self.symptom, f", and {self.symptom} holds")


def features_of(case: Case) -> list[str]:
    found = {name for name, words in _FEATURES.items() if any(_mentions(case.things, word) for word in words)}
    return sorted({*found, *(TWISTS[case.twist].features if case.twist else ())})


def scenario_text(suspect: Suspect, name: str, remark: str = "") -> str:
    script = script_of(suspect.case)
    document = {
        "apiVersion": "sched.test/v1",
        "kind": "Scenario",
        "id": name,
        "title": suspect.title,
        "requires": [*features_of(suspect.case), "proxy"],
        **({"k8s": ">=1.33"} if _mentions(script, "resize") else {}),
        "steps": script.steps() if script else [],
    }
    yaml, text = YAML(pure=True), io.StringIO()
    yaml.width = 10 * _WIDTH
    yaml.indent(mapping=2, sequence=4, offset=2)
    text.write("".join(f"# {line}\n" for line in remark.splitlines()))
    yaml.dump(_laid_out(json.loads(json.dumps(document)), 0), text)
    return text.getvalue()


def _pairs(rules: tuple[str, ...], kind: str) -> set[object]:
    return {(rule, _ALIKE.get(kind, kind)) for rule in rules}


def _mentions(things: Any, word: str) -> bool:
    return f'"{word}"' in json.dumps(things)


def _laid_out(value: Any, depth: int) -> Any:
    """What fits on a line takes one."""
    if not isinstance(value, dict | list):
        return (
            DoubleQuotedScalarString(value) if value in ("yes", "off") else value
        )  # Or YAML 1.1 misreads it.
    if isinstance(value, dict):
        laid: Any = CommentedMap({key: _laid_out(member, depth + 1) for key, member in value.items()})
    else:
        laid = CommentedSeq(_laid_out(item, depth + 1) for item in value)
    is_step = depth == 2 and isinstance(value, dict)
    is_short = len(json.dumps(value).replace('"', "")) + 4 * depth + 20 < _WIDTH
    if is_short and not is_step and (depth > 1 or all(isinstance(item, str) for item in value)):
        laid.fa.set_flow_style()
    return laid

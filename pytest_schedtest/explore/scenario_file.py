"""Writes a candidate bug as a scenario file."""

import io
import json
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from pytest_schedtest.explore.candidate import CandidateBug
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.cluster_model import strings_in
from pytest_schedtest.explore.faults import FAULTS, script_of

_FEATURES = {
    "pod-affinity": ("podAffinity", "podAntiAffinity"),
    "topology-spread": ("topologySpreadConstraints",),
    "preemption": ("priority",),
    "devices": ("claims", "claim", "slice", "deviceClass"),
    "device-prioritized-lists": ("firstAvailable",),
    "throttling": ("throttlerName",),
    "volumes": ("volumes",),
    "volume-capacity": ("CSIDriver",),
    "volume-limits": ("CSINode",),
}
"""Maps each target feature to the fields and kinds whose presence means that a case requires it."""
_WIDTH = 110


def features_of(case: GeneratedCase) -> list[str]:
    used = strings_in(case.objects)
    found = {name for name, words in _FEATURES.items() if used.intersection(words)}
    if any("resize" in step for change in (*case.earlier_changes, case.change) for step in change.steps):
        found.add("resize")
    return sorted({*found, *(FAULTS[case.fault].features if case.fault else ())})


def scenario_text(candidate: CandidateBug, name: str, comment: str = "") -> str:
    script = script_of(candidate.case)
    document = {
        "apiVersion": "sched.test/v1",
        "kind": "Scenario",
        "id": name,
        "title": candidate.title,
        "requires": [*features_of(candidate.case), "proxy"],
        **({"k8s": ">=1.33"} if "resize" in strings_in(script) else {}),
        "steps": script.steps() if script else [],
    }
    yaml, text = YAML(pure=True), io.StringIO()
    yaml.width = 10 * _WIDTH
    yaml.indent(mapping=2, sequence=4, offset=2)
    text.write("".join(f"# {line}\n" for line in comment.splitlines()))
    yaml.dump(_laid_out(document, 0), text)
    return text.getvalue()


def _laid_out(value: Any, depth: int) -> Any:
    """Returns a copy in which each mapping or list that fits on one line has the flow style."""
    if isinstance(value, dict):
        laid: Any = CommentedMap({key: _laid_out(member, depth + 1) for key, member in value.items()})
    elif isinstance(value, list):
        laid = CommentedSeq(_laid_out(item, depth + 1) for item in value)
    else:  # YAML 1.1 reads these words as booleans.
        return DoubleQuotedScalarString(value) if value in ("yes", "off") else value
    is_step = depth == 2 and isinstance(value, dict)
    is_short = len(json.dumps(value).replace('"', "")) + 4 * depth + 20 < _WIDTH
    if is_short and not is_step and (depth > 1 or all(isinstance(item, str) for item in value)):
        laid.fa.set_flow_style()
    return laid

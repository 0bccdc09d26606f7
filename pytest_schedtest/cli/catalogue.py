"""Describes the built-in scenarios as plain data, and as the manual's catalogue page."""

from functools import cache
from typing import Any

from pytest_schedtest.files.scalars import listed
from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.kube.versions import Version
from pytest_schedtest.scenario.loading import Case, Scenario, load_scenarios
from pytest_schedtest.target.model import Target

REGENERATE = "schedtest list --format=markdown > docs/catalogue.md"
SUBJECTS = {
    "bind": "retries a failed bind, and leaks no capacity",
    "devices": "gives each device to one claim, on a node that can reach it",
    "eviction": "evicts only pods that may go, within its limits",
    "gang": "binds a group of pods together, or not at all",
    "gating": "leaves a gated pod alone until its last gate goes",
    "operator": "deploys a scheduler, keeps it as specified, and removes it",
    "permit": "keeps a held pod's room reserved, and frees it on rejection",
    "placement": "puts a pod only where every rule lets it go",
    "preemption": "removes the right pods for one of higher priority",
    "quota": "keeps a queue within its limit, lends idle quota and takes it back",
    "recovery": "comes back right from a restart or a lost watch",
    "requeue": "wakes a refused pod on each change that lets it fit",
    "resize": "counts what a pod holds while it grows or shrinks",
    "throttling": "binds no pod past a quota",
}


@cache
def scenarios_of(suite: str) -> list[Scenario]:
    return [one for path in sorted((SUITES / suite).glob("*.sched.yaml")) for one in load_scenarios(path)]


def entry_of(suite: str, scenario: Scenario, target: Target | None, release: Version) -> dict[str, Any]:
    """Returns a scenario's catalogue entry, with the strictest level and all the features of its cases."""
    specs = [case.full_header for case in scenario.cases]
    entry = {
        "id": scenario.id,
        "suite": suite,
        "title": scenario.title,
        "level": min(spec.level for spec in specs),
        "requires": sorted({feature for spec in specs for feature in spec.requires}),
        "cases": [case.name for case in scenario.cases if case.name],
        "tests": len(specs),
        "file": f"schedtest/suites/{suite}/{scenario.place.path.name}",
    }
    if target:
        reasons = {case.name: _skip_reason(case, target, release) for case in scenario.cases}
        entry["skipped"] = [{"case": name, "reason": reason} for name, reason in reasons.items() if reason]
    return entry


def markdown(suites: list[dict[str, Any]], entries: list[dict[str, Any]]) -> list[str]:
    lines = [
        "# Catalogue",
        "",
        "Every built-in scenario. Each case is a test of its own. A target that lacks a required",
        "[feature](targets.md#features) skips the test; a row has what any of its cases needs.",
        f"This page is generated: `{REGENERATE}`.",
        "",
        _row("suite", "shows that the component", "scenarios", "tests"),
        "|---|---|---|---|",
    ]
    lines += [_row(f"[{s['name']}](#{s['name']})", s["subject"], s["scenarios"], s["tests"]) for s in suites]
    for suite in suites:
        lines += ["", f"## {suite['name']}", "", _row("id", "title", "level", "requires", "cases")]
        lines.append("|---|---|---|---|---|")
        lines += [
            _row(f"`{e['id']}`", e["title"], e["level"], ", ".join(e["requires"]), ", ".join(e["cases"]))
            for e in entries
            if e["suite"] == suite["name"]
        ]
    return lines


def _row(*cells: object) -> str:
    texts = (" ".join(str(cell).split()).replace("|", r"\|").replace("<", r"\<") for cell in cells)
    return f"| {' | '.join(texts)} |"


def _skip_reason(case: Case, target: Target, release: Version) -> str:
    if lack := case.full_header.lack_in_target(target) or case.full_header.lack_in_cluster(release):
        return str(lack)
    for item in (item for step in case.steps if step.verb == "do" for item in listed(step.body)):
        name = str(next(iter(item)) if isinstance(item, dict) else item)
        if name not in target.named_steps and "${" not in name:
            return f"the target {target.name} does not define {name!r}"
    return ""

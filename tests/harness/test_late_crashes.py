"""A crash in a clean-up is reported, and fails no other test."""

import json
from pathlib import Path

TOY = Path(__file__).with_name("toy.yaml")


def run(judge, dear, *scenarios):
    """Each scenario makes the node that it is named after, and the toy crashes when `dear` has gone."""
    head = {"apiVersion": "sched.test/v1"}
    target = {**head, "kind": "Target", "name": "toy", "extends": str(TOY)}
    files = {"t.yaml": json.dumps({**target, "components": {"toy": {"env": {"TOY_DEAR": dear}}}})}
    for number, node in enumerate(scenarios):
        steps = [{"create": [{"node": node}, {"pod": "p"}]}, {"expect": {"pod": "p", "is": "bound"}}]
        scenario = {**head, "kind": "Scenario", "id": f"{node}-{number}", "steps": steps}
        files[f"{number}.sched.yaml"] = json.dumps(scenario)
    report = judge("--schedtest-target=t.yaml", "--schedtest-report=out", ".", files=files)
    return report, json.loads((report.folder / "out/report.json").read_text())


def test_readiness_check_shows_it(judge):
    report, saved = run(judge, "schedtest-ready", "other", "schedtest-ready", "other")
    assert report.status == 0, report.output
    firsts = [crash.partition("\n")[0] for crash in saved["lateCrashes"]]
    assert firsts == [
        "toy of toy exited with status 1 in the clean-up of schedtest-ready-1",
        "toy of toy exited with status 1 in the clean-up of the readiness check",
    ]
    for text in (report.output, (report.folder / "out/report.md").read_text()):
        assert "2 crashes after a verdict" in text
        assert "its credential was [hidden]" in text

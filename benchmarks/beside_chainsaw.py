"""Twenty scenarios in schedtest, beside the same twenty in Chainsaw (kyverno/chainsaw) from PATH.

Both get the same etcd, API server and kube-scheduler, and their start counts. In ten scenarios a pod must
pick the right node. In the others it must stay unbound for its back-off, and be bound after a change.
Run it on a quiet machine: `python benchmarks/beside_chainsaw.py`. The exit status is 1 if the goal is missed.
"""

import asyncio
import json
import shutil
import statistics
import sys
import time
from pathlib import Path

from bench import open_bench, print_result
from runs import seconds_of

from pytest_schedtest.harness.model.shorthands import NodeForm, PodForm
from pytest_schedtest.kube.objects import Obj, merge_patch
from pytest_schedtest.process.child import Child, clean_environment
from pytest_schedtest.process.scratch import make_scratch

ROUNDS = 3
BACK_OFF = "1100ms"
WORKERS = ("0", "2", "4")
"""The values of `-n` that are tried."""


def affinity(operator: str, *values: str) -> Obj:
    term = {"matchExpressions": [{"key": "disk", "operator": operator, "values": values}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    return {"affinity": {"nodeAffinity": required}}


def disk(value: str | None) -> Obj:
    return {"metadata": {"labels": {"disk": value}}}


def taints(*effects: str) -> Obj:
    return {"spec": {"taints": [{"key": "busy", "effect": effect} for effect in effects]}}


RULES: dict[str, tuple[Obj, Obj, Obj]] = {
    "selector": ({"nodeSelector": {"disk": "ssd"}}, disk("hdd"), disk("ssd")),
    "in": (affinity("In", "ssd"), disk("hdd"), disk("ssd")),
    "not-in": (affinity("NotIn", "hdd"), disk("hdd"), disk("ssd")),
    "exists": (affinity("Exists"), {}, disk("ssd")),
    "absent": (affinity("DoesNotExist"), disk("hdd"), disk(None)),
    "greater": (affinity("Gt", "5"), disk("1"), disk("9")),
    "less": (affinity("Lt", "5"), disk("9"), disk("1")),
    "no-schedule": ({}, taints("NoSchedule"), taints("PreferNoSchedule")),
    "no-execute": ({}, taints("NoExecute"), taints("PreferNoSchedule")),
    "cordon": ({}, {"spec": {"unschedulable": True}}, {"spec": {"unschedulable": False}}),
}
"""A pod's spec, a patch that makes a node refuse the pod, and a patch that undoes that."""


def write_both(folder: Path, name: str, rule: tuple[Obj, Obj, Obj], *, waits: bool) -> None:
    """Writes one scenario for each tool. A label keeps its pod off the nodes of Chainsaw's other tests."""
    spec, refusing, fitting = rule
    own = {"scenario": name}
    form = PodForm.model_validate({"pod": "p", "spec": merge_patch(spec, {"nodeSelector": own})})
    pod = form.with_containers(form.manifest())

    def node(suffix: str, patch: Obj) -> Obj:
        plain = NodeForm.model_validate({"node": f"{name}-{suffix}", "labels": own}).manifest({})
        return merge_patch(plain, patch)

    def on_pod(**parts: object) -> Obj:
        return {
            "assert": {"resource": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, **parts}}
        }

    objects = [node("a", refusing), *([] if waits else [node("b", fitting)]), pod]
    ours: list[Obj] = [{"create": obj} for obj in objects]
    theirs: list[Obj] = [{"create": {"resource": obj}} for obj in objects]
    if waits:
        ours += [{"stays": {"pod": "p", "is": "unbound"}}, {"patch": {"node": f"{name}-a", "merge": fitting}}]
        refused = on_pod(status={"(conditions[0].reason)": "Unschedulable"})
        patch = {"apiVersion": "v1", "kind": "Node", **fitting}
        patch["metadata"] = {**fitting.get("metadata", {}), "name": f"{name}-a"}
        theirs += [refused, {"sleep": {"duration": BACK_OFF}}, refused, {"patch": {"resource": patch}}]
    chosen = f"{name}-{'a' if waits else 'b'}"
    ours.append({"expect": {"pod": "p", "boundTo": chosen}})
    theirs.append(on_pod(spec={"nodeName": chosen}))
    (folder / name).mkdir()
    scenario = {"apiVersion": "sched.test/v1", "kind": "Scenario", "id": name, "steps": ours}
    (folder / name / "test.sched.yaml").write_text(json.dumps(scenario))
    test = {"apiVersion": "chainsaw.kyverno.io/v1alpha1", "kind": "Test", "metadata": {"name": name}}
    (folder / name / "chainsaw-test.yaml").write_text(
        json.dumps(test | {"spec": {"steps": [{"try": theirs}]}})
    )


async def chainsaw(folder: Path, parallel: int) -> float:
    """It leaves its objects behind, which spares it the wait for each namespace to go."""
    began = time.monotonic()
    async with open_bench() as bench, bench.scheduling("kube-scheduler"):
        command = ["chainsaw", "test", "--skip-delete", "--quiet", f"--parallel={parallel}", str(folder)]
        env = clean_environment() | {"KUBECONFIG": str(bench.kubeconfig)}
        child = await Child.spawn(command, env=env, log=folder / "chainsaw.log")
        if await child.wait():
            sys.exit("\n".join(child.log.tail()))
        return time.monotonic() - began


def main() -> bool:
    folder = make_scratch("benchmark")
    for name, rule in RULES.items():
        write_both(folder, f"{name}-placed", rule, waits=False)
        write_both(folder, f"{name}-woken", rule, waits=True)
    ratios = []
    for _ in range(ROUNDS):
        together, singly = (asyncio.run(chainsaw(folder, parallel)) for parallel in (20, 1))
        ours = {n: seconds_of(folder, "--schedtest-target=kube-scheduler", "-n", n, ".") for n in WORKERS}
        print(f"Chainsaw: {together:.1f}s all at once, {singly:.1f}s one at a time; schedtest:", end=" ")
        print(", ".join(f"{seconds:.1f}s with -n {n}" for n, seconds in ours.items()))
        ratios.append((together / min(ours.values()), singly / min(ours.values())))
    best, singly = map(statistics.median, zip(*ratios, strict=True))
    print(f"times as fast as Chainsaw with one test at a time: {singly:.2f}")
    return print_result("times as fast as Chainsaw at its best", best, "at least 10", met=best >= 10)


if __name__ == "__main__":
    sys.exit(not main() if shutil.which("chainsaw") else "chainsaw is not on PATH; install it")

"""Which of the missed-wake-up and leak mutants `schedtest explore` finds.

`python benchmarks/explore_mutants.py [MUTANT ...]`. A whole search for each would take hours. But a seed
fixes the rounds, so each mutant is shown only those of the first ROUNDS that are about its defect, and a
finding is shrunk and confirmed as usual. The exit status is 1 if under 80% are found.
"""

import asyncio
import json
import sys
from pathlib import Path

from bench import print_result

from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.case_runner import CaseRunner
from pytest_schedtest.explore.planner import RoundPlanner
from pytest_schedtest.explore.search import Search
from pytest_schedtest.harness.model.errors import RUN_ERRORS
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.process.scratch import make_scratch
from pytest_schedtest.target.loading import load_target

TESTS = Path(__file__).parents[1] / "tests" / "mutants"
SEED = 1
ROUNDS = 160
"""A search of the bundled scheduler gets at least this far in 10 minutes."""
RUNNERS = 3
# Maps a round's change or fault to the mutants that are tested with that round.
MUTANTS_BY_ROUND_KIND = {
    "attachment-deleted": "attachments-unheard",
    "bind-error": "server-error-is-final failed-bind-leaks share-never-unreserved node-lock-never-released",
    "bind-errors": "five-binds-at-most",
    "bind-refused": "client-error-is-final share-never-unreserved",
    "bind-unechoed": "retry-needs-echo",
    "blocker-bind-fails": "failed-bind-unheard",
    "blocker-held": "deleted-pod-stays-held",
    "blocker-killed": "noted-bind-counted-twice",
    "blocker-mid-bind": "deleted-pod-keeps-room-until-reply deletion-mid-bind-leaks",
    "blocker-rejected": "rejection-leaks rejection-unheard",
    "blocker-reply-lost": "unconfirmed-bind-leaks",
    "capacity-raised": "storage-capacity-unheard",
    "claim-created": "claims-unheard",
    "class-created": "storage-classes-unheard",
    "driver-changes": "drivers-unheard",
    "killed-mid-bind": "noted-bind-believed",
    "mid-refusal": "deaf-while-reporting",
    "namesake-mid-bind": "binds-tracked-by-name",
    "namespace-relabelled": "namespace-change-unheard namespace-labels-unheard",
    "node-deleted": "only-node-updates-heard-by-spread",
    "node-grows": "growth-unheard only-cpu-and-memory-growth-heard one-pod-woken woken-only-once "
    "once-gated-stays-deaf once-throttled-deaf-to-nodes one-obstacle-remembered",
    "node-joins": "first-node-unheard new-node-unheard new-node-unheard-by-affinity new-node-unheard-by-all "
    "new-node-unheard-by-cordon new-node-unheard-by-volume-limits only-csi-nodes-heard",
    "node-relabelled": "new-domain-unheard-by-affinity new-label-value-unheard nodes-unheard-by-volumes "
    "relabelled-node-unheard-by-spread relabelling-unheard",
    "node-relabelled-and-untainted": "labels-hide-taints taints-hide-labels",
    "node-replaced": "returning-node-unheard",
    "node-taints-change": "closed-node-forgotten only-last-taint-heard taint-unheard-by-spread "
    "untainting-unheard one-obstacle-remembered once-throttled-deaf-to-nodes",
    "node-uncordoned": "uncordoning-unheard one-obstacle-remembered once-throttled-deaf-to-nodes",
    "nominee-deleted": "ended-nomination-unheard",
    "outage": "failed-read-is-final",
    "own-gates-change": "gate-removal-unheard",
    "own-labels-change": "own-labels-unheard throttled-pods-labels-unheard",
    "own-name-reused": "gated-name-remembered",
    "own-request-lowered": "own-resize-unheard",
    "own-toleration-added": "own-toleration-unheard",
    "pod-deleted": "enemys-going-unheard foreign-pods-going-unheard freed-port-unheard freed-room-unheard "
    "freed-share-unheard fuller-domains-loss-unheard gated-pod-takes-room gated-pod-takes-share "
    "last-peers-going-unheard only-freed-containers-heard only-freed-cpu-heard only-own-terms-heard "
    "room-freed-in-other-namespace-unheard unplaceable-pod-takes-share volume-users-going-unheard",
    "pod-finishes": "enemy-must-match-every-term finished-pods-counted finishing-unheard",
    "pod-placed": "emptiest-domains-gain-unheard new-peer-unheard other-namespace-unheard-by-affinity "
    "hidden-obstacle-forgotten",
    "pod-relabelled": "relabelled-pod-unheard-by-affinity relabelled-pod-unheard-by-spread",
    "pod-released": "only-termination-heard",
    "rejected": "rejected-pod-never-woken share-never-unreserved",
    "rejected-late": "deaf-while-held",
    "removal-fails": "failed-preemption-unheard",
    "removal-slow": "deaf-while-preempting",
    "stopped": "listed-finished-pods-counted listed-refusals-believed stored-usage-trusted",
    "throttle-deleted": "throttle-deletion-unheard",
    "throttle-raised": "throttle-update-unheard",
    "volume-created": "volumes-unheard",
    "volume-limit-raised": "volume-limit-unheard",
    "volume-relabelled": "volume-zone-unheard",
    "watch-cut": "watch-resumed-from-now",
    "watch-expired": "namesake-taken-for-known relist-drops-deletions relist-unheard "
    "relisted-pod-keeps-share relisted-throttle-stays replaced-pod-never-removed replacement-wakes-nobody",
}


async def find(session: HarnessSession, name: str, module: str, rounds: list[list[GeneratedCase]]) -> str:
    """Returns the round and the file name of the first finding, or '' if there is none."""
    folder = make_scratch("benchmark")
    launch = [str(TESTS / "launch_mutant.py"), module, name, str(folder / "tracebacks")]
    command = ["${python}", *launch, "--config=${dir}/config.yaml", "--port=${port.metrics}"]
    scheduler = {"command": command, "serviceAccount": None}
    components = {"scheduler": scheduler, "operator": None, "descheduler": None}
    file = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": "bundled", "components": components}
    (folder / f"{name}.yaml").write_text(json.dumps(file))
    target = load_target(f"{name}.yaml", folder)
    search, runner = Search(target, SEED, folder), CaseRunner(session, target)
    for number, cases in enumerate(rounds, 1):
        if cases and name in MUTANTS_BY_ROUND_KIND.get(cases[0].fault or cases[0].change.kind, "").split():
            await search.run_round(runner, cases)
            while not search.progress.findings and await search.investigate_next(runner):
                pass
            if search.progress.findings:
                return f"round {number}: {search.progress.findings[0].path.name}"
    return ""


async def main(names: list[str]) -> bool:
    sys.path.insert(0, str(TESTS))
    from mutation import LEAK, MISSED_WAKE_UP, load_mutants  # noqa: PLC0415

    mutants = [one for one in load_mutants().values() if one.kind in (LEAK, MISSED_WAKE_UP)]
    mutants = [one for one in mutants if one.name in names or not names]
    planner = RoundPlanner(SEED, load_target("bundled", TESTS).offers())
    rounds = [planner.next_round() for _ in range(ROUNDS)]
    waiting, found = iter(mutants), []

    async def work() -> None:
        session = HarnessSession(prepare_cluster(Choice(), TESTS))
        try:
            for mutant in waiting:
                try:
                    found.append(await find(session, mutant.name, mutant.apply.__module__, rounds))
                except RUN_ERRORS as error:
                    print(error)
                    found.append("")
                print(f"{mutant.name}: {found[-1] or 'MISSED'}", flush=True)
        finally:
            await session.close()

    await asyncio.gather(*(work() for _ in range(RUNNERS)))
    share = sum(map(bool, found)) / len(found)
    return print_result(f"share of {len(found)} mutants found", share, "at least 0.8", met=share >= 0.8)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(sys.argv[1:])))

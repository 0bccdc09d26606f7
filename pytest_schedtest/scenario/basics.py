"""The basic scenario of each feature: the smallest one that shows whether the feature works at all."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.harness.model.errors import SCENARIO_EXCEPTIONS
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.examiner import Examiner
from pytest_schedtest.harness.results.verdict import ScenarioResult, VerdictRules, judge, judge_error
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.harness.steps.reading import WrittenStep
from pytest_schedtest.scenario.loading import Case, load_scenarios
from pytest_schedtest.target.model import Target


@dataclass(frozen=True)
class BasicTest:
    """Names one case of a built-in scenario."""

    suite: str
    file: str
    case_name: str = ""
    blocks: bool = True
    """Whether the feature's other tests are pointless if this one fails."""

    @property
    def id(self) -> str:
        return f"{self.suite}-{self.file}"

    @property
    def name(self) -> str:
        return f"{self.id}[{self.case_name}]" if self.case_name else self.id

    @cache  # noqa: B019 - the instances are constants
    def case(self) -> Case:
        (scenario,) = load_scenarios(SUITES / self.suite / f"{self.file}.sched.yaml")
        return next(case for case in scenario.cases if case.name == self.case_name)


BASIC_TESTS = {
    "priority": BasicTest("placement", "priority-order", blocks=False),
    "preemption": BasicTest("preemption", "basic", "high-priority"),
    "pod-affinity": BasicTest("placement", "pod-affinity-basic"),
    "topology-spread": BasicTest("placement", "spread-basic"),
    "preferences": BasicTest("placement", "preferences", "node-affinity", blocks=False),
    "volumes": BasicTest("placement", "volume-basic"),
    "volume-limits": BasicTest("placement", "volume-limit-basic"),
    "volume-capacity": BasicTest("requeue", "storage-capacity-appears", "capacity-raised", blocks=False),
    "devices": BasicTest("devices", "basic"),
    "device-prioritized-lists": BasicTest("devices", "first-available", "first-fits", blocks=False),
    "device-admin-access": BasicTest("devices", "admin-access", "after-a-user", blocks=False),
    "resize": BasicTest("resize", "shrinking-pod-keeps-its-room", "allocated", blocks=False),
    "permit": BasicTest("permit", "held-until-allowed"),
    "gang-fit": BasicTest("gang", "basic"),
    "gang": BasicTest("permit", "gang-all-or-nothing", "room-for-some"),
    "gang-minimum": BasicTest("gang", "extra-member", "room-comes-later", blocks=False),
    "quota": BasicTest("quota", "basic"),
    "quota-at-placement": BasicTest("quota", "unplaced-pod-uses-none", "gated", blocks=False),
    "borrowing": BasicTest("quota", "idle-quota-is-lent"),
    "custom-resources": BasicTest("requeue", "custom-resource-created", blocks=False),
    "leader-election": BasicTest("recovery", "leader-failover", blocks=False),
    "throttling": BasicTest("throttling", "basic"),
    "eviction": BasicTest("eviction", "busy-node-relieved", "cpu"),
    "operator": BasicTest("operator", "objects-belong-together", blocks=False),
}
"""By feature. A feature comes after those that its own basic test requires."""


async def run_alone(  # noqa: PLR0913
    session: HarnessSession,
    target: Target,
    header: ScenarioHeader,
    steps: Iterable[WrittenStep],
    *,
    case: str = "",
    diagnose: bool = False,
) -> ScenarioResult:
    """Runs and judges a scenario outside any pytest test. `diagnose` allows a restart after a failure."""
    try:
        runner = await session.begin(header, target)
    except SCENARIO_EXCEPTIONS as error:
        return judge_error(error)
    rules = VerdictRules.for_test(header, case, target, runner.cluster.backend.version, strict=True)
    raised = None
    try:
        for step in steps:
            await runner.perform(step)
    except SCENARIO_EXCEPTIONS as error:
        raised = error
    result = judge(await Examiner(runner, rules, diagnose).examine(raised), rules)
    await session.end(runner, reuse_processes=result.reuse_processes)
    return result

"""The state of one scenario while it runs."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.harness.applying import Applier
from pytest_schedtest.harness.deployed import Deployed
from pytest_schedtest.harness.errors import (
    Failure,
    HarnessError,
    InapplicableError,
    UnsupportedError,
    Violation,
)
from pytest_schedtest.harness.holding import Driver
from pytest_schedtest.harness.invariants import judge_bind
from pytest_schedtest.harness.mentions import Mention
from pytest_schedtest.harness.record import Record, StepMark
from pytest_schedtest.harness.references import Reference, Selection
from pytest_schedtest.harness.requests import RequestFilter
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.spec import Spec, lacking
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.harness.templates import Templates
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Key, Obj, key_of, uid_of
from pytest_schedtest.kube.pods import gates_of
from pytest_schedtest.kube.resources import NAMESPACES, PODS, Resource
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.proxy.faults.fault import Fault
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.model import DEPLOYED
from pytest_schedtest.target.profiles import profiles_of


class Run:
    """Its namespaces, variables, faults and record, and what has gone wrong in the background."""

    def __init__(self, stage: Stage, spec: Spec) -> None:
        self.stage = stage
        self.spec = spec
        self.site = stage.site
        self.target = stage.target
        self.namespace = self.site.new_name()
        self.aliases: dict[str, str] = {}
        self.scope = Scope(
            {
                "namespace": self.namespace,
                "namespaces": self.aliases,
                "schedulerName": self.target.scheduler_name,
                "param": stage.params,
            }
        )
        self.profiles = profiles_of(self.target, stage.params)
        self.templates = Templates(
            self.profiles.names,
            *self.scope.resolve([self.target.pod_template, self.target.node_template]),
        )
        self.writer = Writer(self.site, controllers=spec.controllers)
        self.applier = Applier(self.site, self.writer)
        self.record = Record(self.is_foreign)
        self.history = self.record.history
        self.history.inspector = self._inspect
        self.pods = self.site.mirror.objects(PODS)
        self.faults: dict[str, Fault] = {}
        self.owed_faults: dict[Fault, StepMark] = {}
        """Those that must fire, and the steps that armed them."""
        self.patterns: list[Pattern] = []
        """The requests that conditions have asked about."""
        self.namespaces_asked: set[str] = set()
        """Those that conditions have named."""
        self.mentions: list[Mention] = []
        """The names and labels that must have existed by the end, or the scenario tested nothing."""
        self.resources: dict[tuple[str, str], Resource] = {}
        """The resource for each kind and API version that a step has named."""
        self.has_checked = False
        """Whether any step has checked what the component did."""
        self.needs_check_at: Place | None = None
        """Where a scenario file begins. Such a scenario has only its steps to check anything with."""
        self.failures: list[tuple[float, Failure]] = []
        """Broken invariants and `always` conditions, and when they broke."""
        self.interruption: Failure | None = None
        """Ends the current step at its next wait."""
        self.rejected_at = 0.0
        """When a held pod was last rejected."""
        self.deployed = Deployed(self)
        self.log_marks = {name: component.log.size() for name, component in stage.components.items()}
        self.holder: Driver | None = None
        """The target's permit driver."""

    @property
    def driver(self) -> Driver:
        self.need("permit")
        return cast("Driver", self.holder)

    def need(self, feature: str) -> None:
        if feature not in self.target.offers():
            kind = UnsupportedError if feature == "proxy" else InapplicableError
            raise kind(lacking(self.target, [feature]))

    def real_namespace(self, name: str | None) -> str:
        """The scenario's own for None, and a further one for its alias."""
        return self.aliases.get(name, name) if name else self.namespace

    async def select(self, reference: Reference) -> Selection:
        resource = await self.site.resource(reference.kind_name, reference.api_version)
        self.resources[reference.kind_name, reference.api_version] = resource
        return Selection(reference, resource, self.real_namespace)

    def pattern(
        self, requests: RequestFilter, *, pod: str | None = None, namespace: str | None = None
    ) -> Pattern:
        self.need("proxy")
        if requests.by == DEPLOYED and DEPLOYED not in self.stage.components:
            self.need("images")
            by = [DEPLOYED]
        else:
            by = [component.name for component in self.stage.named(requests.by)] if requests.by else []
        return requests.pattern(pod=pod, namespace=namespace, real=self.real_namespace, by=by)

    def is_ours(self, pod: Obj) -> bool:
        """Whether it is this scenario's, and the target's to schedule."""
        return self.profiles.serves(pod) and not self.is_foreign(key_of(pod)[0])

    def fail(self, failure: Failure, moment: float | None = None) -> None:
        """Note a failure that no step is waiting for. The next wait raises it."""
        self.failures.append((moment or time.monotonic(), failure))
        self.site.notifier.notify()

    def require_fired(self, faults: list[Fault]) -> None:
        """A scenario whose fault never fired has not tested what it is about."""
        for fault in (fault for fault in faults if not fault.fired):
            if fault.on_watch:
                raise InapplicableError(
                    f"the target does not watch {fault.pattern.resource}, so that fault never fired"
                )
            step = self.owed_faults[fault]
            raise HarnessError(
                f"{step.place}: this fault never fired, so the scenario proved nothing: {step.text}\n"
                "No request matched it. Arm it before the step that leads to the request, or narrow it less."
            )

    def require_namespaces(self) -> None:
        """Nothing happens in a misspelt namespace, which would pass for good behaviour."""
        known = {*self.site.mirror.objects(NAMESPACES), *self.record.departed[NAMESPACES.id]}
        for name in sorted(self.namespaces_asked):
            if ("", self.real_namespace(name)) not in known:
                remedy = suggest(name, self.aliases) if self.aliases else "create it first"
                raise InputError(f"a condition names the namespace {name!r}, which never existed; {remedy}")

    def crashes(self) -> list[Violation]:
        crashed = [c for c in self.stage.components.values() if c.crashed and not c.spec.one_shot]
        return [
            Violation(
                f"{component.name} crashed",
                expected="no crash (invariant no-crash)",
                happened=f"{component.name} {describe_exit(component.status or 0)}",
            )
            for component in crashed
            if "no-crash" not in self.spec.waive
        ]

    def check(self) -> None:
        self.site.check()
        if self.deployed.trouble:
            raise self.deployed.trouble
        if self.holder:
            self.holder.check()
        if self.interruption:
            raise self.interruption
        for failure in [failure for _, failure in self.failures] + self.crashes():
            raise failure

    async def wait(self, reached: Callable[[], object], deadline: Callable[[], float]) -> bool:
        """Whether a state is reached by a moment, which may move later meanwhile."""

        def checked() -> object:
            self.check()
            return reached()

        while not await self.site.notifier.until(checked, max(deadline() - time.monotonic(), 0)):
            if deadline() <= time.monotonic():
                return False
        return True

    async def wait_for(self, reached: Callable[[], object], seconds: float) -> bool:
        end = time.monotonic() + seconds
        return await self.wait(reached, lambda: end)

    async def pass_time(self, seconds: float) -> None:
        """For back-off, and behaviour that is itself about time."""
        await self.wait_for(lambda: False, seconds)

    def is_foreign(self, namespace: str) -> bool:
        """Whether a namespace is the canary's or an earlier scenario's."""
        return namespace.startswith(self.site.prefix) and not f"{namespace}-".startswith(f"{self.namespace}-")

    async def _inspect(self, call: Call) -> None:
        pod = self.pods.get(call.key)
        if pod is None or gates_of(pod) or call.uid not in ("", uid_of(pod)):
            pod = None
            with suppress(KubeError):  # The mirror may be behind the component.
                pod = self.site.shown(PODS, await self.site.client.get(PODS, call.key))
        if pod is not None and not call.dry_run:
            reused = not call.uid and self._is_reused(call.key, uid_of(pod))
            for name, violation in judge_bind(call, pod, self.profiles, name_reused=reused):
                is_its_own = name == "no-foreign-bind" and call.by not in self.stage.components
                if name not in self.spec.waive and not is_its_own:  # A deployed scheduler has its own name.
                    self.fail(violation, call.began)

    def _is_reused(self, key: Key, uid: str) -> bool:
        return self.record.uids.get(key, {uid}) != {uid}

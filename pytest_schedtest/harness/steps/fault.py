"""The steps `fault` and `release`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.scalars import Identifier, ObjectName, Text
from pytest_schedtest.files.validation import KeyProblemError, OneOf
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.checks.unfired_faults import require_fired
from pytest_schedtest.harness.model.mentions import Mention, RequestSubject
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.requests import RequestFilter, Requests, ResourceName
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.sync.synchronizer import Progress, Write
from pytest_schedtest.proxy.faults.fault import DEFAULT_STATUS, REQUEST_ACTIONS, WATCH_ACTIONS, Fault

ErrorStatus = Annotated[int, Field(ge=400, le=599)]


class ArmFault(Step):
    """Makes the proxy fail, hold or lose requests, or disturb a watch."""

    verb = "fault"

    request: Requests | None = None
    """The requests to act on: bind, evict, or a mapping that selects requests."""
    watch: ResourceName | None = None
    """The resource whose watches are disturbed, like pods."""
    pod: ObjectName | None = None
    """Act only on requests for this pod."""
    namespace: Text | None = None
    by: Text = ""
    """Act only on the component with this name or role."""
    do: Annotated[Text, OneOf(REQUEST_ACTIONS + WATCH_ACTIONS, "fault")]
    """The action: fail, hold, hold-reply, lose-reply or rewrite a request; pause, cut or expire a watch."""
    status: ErrorStatus | None = None
    """The HTTP status of the error."""
    times: Annotated[int, Field(ge=1)] | None = None
    """How often the fault fires. The default is once for cut and expire, and otherwise until released."""
    after: Annotated[int, Field(ge=0)] | None = None
    """How many matching requests pass unchanged before the fault fires."""
    merge: dict[str, Any] | None = None
    """For rewrite: a merge patch over the reply."""
    optional: bool = False
    """Whether the scenario may pass even if the fault never fires."""
    may_not_exist: bool = False
    """The pod or node that the fault names need not exist at any time in the scenario."""
    as_: Identifier | None = None
    """A name for the fault, which `release` takes."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.request is None) == (self.watch is None):
            raise ValueError("give either 'request: ...' or 'watch: RESOURCE'")
        what, actions = ("watch", WATCH_ACTIONS) if self.watch else ("request", REQUEST_ACTIONS)
        if self.do not in actions and not isinstance(self.do, Unknown):
            raise KeyProblemError("do", f"a {what} can't {self.do}; choose from {', '.join(actions)}")
        refused = {
            "status": self.do in ("hold", "hold-reply", "rewrite", *WATCH_ACTIONS),
            "times": self.do == "pause",
            **dict.fromkeys(["pod", "namespace", "after"], bool(self.watch)),
            "merge": self.do != "rewrite",
        }
        if key := next((key for key in refused if refused[key] and key in self.model_fields_set), None):
            raise KeyProblemError(key, f"{key!r} means nothing with 'do: {self.do}'; remove it")
        if self.do == "rewrite" and not self.merge:
            raise KeyProblemError("do", "a rewrite needs the change to make; add 'merge: {...}'")
        if isinstance(self.request, RequestFilter) and self.request.status:
            problem = "a request has no status when it arrives; put 'status' beside 'do'"
            raise KeyProblemError("request", problem)
        if self.as_ == "all":
            raise KeyProblemError("as", "'all' stands for every fault; choose another name")
        return self

    def facts(self) -> StepFacts:
        pod = Reference.model_construct(pod=self.pod, namespace=self.namespace)
        return StepFacts(
            references=[(pod, self._place)] if self.pod and not self.may_not_exist else [],
            components=[(self._sender(), self._place)],
            arms=[self.as_] if self.as_ else [],
            needs=["proxy"],
        )

    def planned_write(self, _: StepContext, /) -> Write | None:
        return Write.OTHER if self.watch else None

    async def perform(self, context: StepContext, /) -> str:
        state = context.state
        requests = self.request or RequestFilter.model_construct(resource=self.watch or "")
        requests = requests.model_copy(update={"by": self._sender()})
        pattern = context.resolver.pattern(requests, pod=self.pod, namespace=self.namespace)
        await context.cluster.require_resource(pattern.resource, pattern.subresource)
        times = self.times or (1 if self.do in ("cut", "expire") else None)
        fault = Fault(
            action=self.do,
            pattern=pattern,
            status=self.status,
            times=times,
            after=self.after,
            merge=self.merge or {},
        )
        name = self.as_ or f"fault-{len(state.history.faults) + 1}"
        state.faults.by_name[name] = fault
        if not self.optional:
            state.faults.required[fault] = state.log.steps[-1]
        elif pattern.name and pattern.resource in ("pods", "nodes") and not self.may_not_exist:
            subject = RequestSubject(requests, self.pod, self.namespace)
            context.existence.mentions.append(Mention(subject, self._place))
        context.cluster.proxy.arm(fault)
        return name

    def _sender(self) -> str:
        return self.by or (self.request.by if isinstance(self.request, RequestFilter) else "")


class Release(Step):
    """Ends a fault, so that held requests and paused watches go on. It first waits for the fault to fire."""

    verb = "release"
    text_key = "fault"

    fault: Identifier
    """The name of a fault, or all."""
    do: Literal["fail"] | None = None
    """With fail, the held requests get an error and are not forwarded."""
    status: ErrorStatus | None = None
    """The HTTP status that held requests get with `do: fail`."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.status and not self.do:
            raise ValueError("'status' goes with 'do: fail'; add that")
        return self

    def facts(self) -> StepFacts:
        return StepFacts(releases=[] if self.fault == "all" else [self.fault])

    async def perform(self, context: StepContext, /) -> None:
        armed, history, name = context.state.faults, context.state.history, self.fault
        if name != "all" and name not in armed.by_name:
            raise InputError(f"no fault is named {name!r}; {suggest(name, [*armed.by_name, 'all'])}")
        faults = list(history.faults) if name == "all" else [armed.by_name[name]]
        required = [fault for fault in faults if fault in armed.required]
        await context.waiter.until(lambda: all(fault.fired for fault in required))
        require_fired(context.state, required)
        await context.sync.wait(Progress.IDLE)  # A reply that is to be held has then arrived.
        held = [call for call in history.held() if call.held_by in faults]
        for fault in faults:
            fault.release((self.status or DEFAULT_STATUS) if self.do else None)
        context.cluster.notifier.notify()
        await context.cluster.wait(lambda: all(call.ended for call in held), "held requests")
        context.sync.note_faults_released()

"""`fault`: arms the proxy."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.scalars import Identifier, ObjectName, Text
from pytest_schedtest.files.validation import KeyProblemError, Model, one_of, validate
from pytest_schedtest.harness.mentions import Mention, RequestSubject
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.references import Reference
from pytest_schedtest.harness.requests import RequestFilter, Requests, ResourceName
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.proxy.faults.fault import REQUEST_ACTIONS, WATCH_ACTIONS, Fault

ErrorStatus = Annotated[int, Field(ge=400, le=599)]


class _Form(Model):
    request: Requests | None = None
    watch: ResourceName | None = None
    pod: ObjectName | None = None
    namespace: Text | None = None
    by: Text = ""
    do: Annotated[Text, AfterValidator(lambda word: one_of(word, REQUEST_ACTIONS + WATCH_ACTIONS, "fault"))]
    status: ErrorStatus | None = None
    times: Annotated[int, Field(ge=1)] | None = None
    after: Annotated[int, Field(ge=0)] | None = None
    merge: dict[str, Any] | None = None
    optional: bool = False
    may_not_exist: bool = False
    as_: Identifier | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.request is None) == (self.watch is None):
            raise ValueError("give either 'request: ...' or 'watch: RESOURCE'")
        fitting, unfitting = (WATCH_ACTIONS, REQUEST_ACTIONS)[:: 1 if self.watch else -1]
        if self.do in unfitting:
            what = "watch" if self.watch else "request"
            raise KeyProblemError("do", f"a {what} can't {self.do}; choose from {', '.join(fitting)}")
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
            raise KeyProblemError(
                "request", "a request has no status when it arrives; put 'status' beside 'do'"
            )
        if self.as_ == "all":
            raise KeyProblemError("as", "'all' stands for every fault; choose another name")
        return self


class ArmFault:
    """A request fault acts until it is released or has acted `times` times; a cut or an expiry, once."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        self._form = validate(_Form, scope.resolve(body, place), place)
        self._place = place
        request = self._form.request
        self._by = self._form.by or (request.by if isinstance(request, RequestFilter) else "")

    def facts(self) -> Facts:
        form = self._form
        pods = [Reference.model_construct(pod=form.pod, namespace=form.namespace)] if form.pod else []
        return Facts(
            references=[(pod, self._place) for pod in pods if not form.may_not_exist],
            components=[(self._by, self._place)],
            arms=[form.as_] if form.as_ else [],
            needs=["proxy"],
        )

    def write(self, _: Run, /) -> Write | None:
        return Write.OTHER if self._form.watch else None

    async def perform(self, run: Run, _: Pacer, /) -> str:
        form = self._form
        requests = form.request or RequestFilter.model_construct(resource=form.watch or "")
        requests = requests.model_copy(update={"by": self._by})
        pattern = run.pattern(requests, pod=form.pod, namespace=form.namespace)
        await run.site.require_resource(pattern.resource, pattern.subresource)
        times = form.times or (1 if form.do in ("cut", "expire") else None)
        fault = Fault(
            action=form.do,
            pattern=pattern,
            status=form.status,
            times=times,
            after=form.after,
            merge=form.merge or {},
        )
        name = form.as_ or f"fault-{len(run.history.faults) + 1}"
        run.faults[name] = fault
        if not form.optional:
            run.owed_faults[fault] = run.record.steps[-1]
        elif pattern.name and pattern.resource in ("pods", "nodes") and not form.may_not_exist:
            run.mentions.append(Mention(RequestSubject(requests, form.pod, form.namespace), self._place))
        run.site.proxy.arm(fault)
        return name

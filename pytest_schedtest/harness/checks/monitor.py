"""Checks conditions after every event, so that no short-lived state is missed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pytest_schedtest.harness.checks.evaluators import ConditionEvaluator, ObjectEvaluator, RequestEvaluator
from pytest_schedtest.harness.checks.existence import ExistenceChecker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.errors import Failure
from pytest_schedtest.harness.model.fields import require_known_fields
from pytest_schedtest.harness.model.references import Selection
from pytest_schedtest.harness.state.event_log import LogEvent
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.pods import gates_of

Evaluators = list[ConditionEvaluator]


class UnmetConditions(Failure):
    """The failure raised when conditions are false. `how` is a phrase for its message, like `within 5s`."""

    def __init__(self, evaluators: Evaluators, how: str = "", *, timed_out: bool = False) -> None:
        self.conditions = [evaluator.condition for evaluator in evaluators]
        self.timed_out = timed_out
        expected = f"{', and '.join(condition.describe() for condition in self.conditions)} {how}".strip()
        super().__init__(
            f"expected {expected}",
            expected=expected,
            happened="; ".join(evaluator.explain() for evaluator in evaluators),
            about=[key for evaluator in evaluators for key in evaluator.about()],
            awaited=sorted(key for one in evaluators for key in one.awaited()) if timed_out else [],
        )


@dataclass(eq=False)
class Monitor:
    """Creates the evaluators for a scenario's conditions, and passes each change and request to them."""

    cluster: ClusterContext
    state: ScenarioState
    resolver: Resolver
    existence: ExistenceChecker

    async def make_evaluators(
        self, conditions: list[Condition], *, since: float, allows_none: bool = False
    ) -> Evaluators:
        """Returns evaluators for the conditions. Pass them to `watch` with no `await` in between.

        Bind attempts before `since` don't count. With `allows_none`, an absent object breaks no condition.
        """
        self.existence.note_conditions(conditions)
        prepared = [(one, await self._prepare(one)) for one in conditions if one.attempts is None]
        evaluators: Evaluators = []
        for condition, selection in prepared:
            if requests := condition.requests:
                evaluators.append(RequestEvaluator(condition, requests, selection, self.state, self.resolver))
            elif selection:
                self._require_features(condition, selection)
                live = self.cluster.cache.objects(selection.resource)
                evaluators.append(ObjectEvaluator(condition, selection, live, self.state, since, allows_none))
        return evaluators

    @contextmanager
    def watch(self, evaluators: Evaluators, on_update: Callable[[], None]) -> Iterator[None]:
        """Updates the evaluators after each event. Calls `on_update` on entry, and after each update."""

        def on_event(event: LogEvent) -> None:
            for evaluator in evaluators:
                evaluator.update(event)
            on_update()

        self.state.log.listeners.append(on_event)
        try:
            on_update()
            yield
        finally:
            self.state.log.listeners.remove(on_event)

    async def _prepare(self, condition: Condition) -> Selection | None:
        """Returns the objects that a condition selects. Raises InputError for an unknown kind or field."""
        if condition.requests:
            await self.cluster.require_resource(condition.requests.resource, condition.requests.subresource)
            if condition.pods is None:
                return None
        selection = await self.resolver.select(condition)
        if condition.match is not None:
            schema = await self.cluster.schemas.of(selection.resource)
            require_known_fields(condition.match, schema, selection.resource, "match")
        return selection

    def _require_features(self, condition: Condition, selection: Selection) -> None:
        if condition.is_ == "held":
            self.state.require_feature("permit")
        # The API server refuses to bind a gated pod, so only the requests can show an attempt.
        is_gated = condition.is_ == "unbound" and any(map(gates_of, selection.among(self.state.pods)))
        if is_gated or condition.is_ == "evicted":
            self.state.require_feature("proxy")

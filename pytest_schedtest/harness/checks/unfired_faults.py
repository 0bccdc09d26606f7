"""Explains a fault that never fired, which leaves its scenario with nothing proved."""

from collections.abc import Iterable

from pytest_schedtest.files.shipped import is_shipped
from pytest_schedtest.harness.checks.pod_states import describe_pod
from pytest_schedtest.harness.model.errors import HarnessError, InapplicableError
from pytest_schedtest.harness.model.formatting import first_few
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.proxy.faults.fault import Fault


def require_fired(state: ScenarioState, faults: Iterable[Fault]) -> None:
    """Raises InapplicableError or HarnessError if one of these required faults never fired."""
    for fault in (fault for fault in faults if not fault.fired):
        if fault.on_watch:
            problem = f"the target does not watch {fault.pattern.resource}, so that fault never fired"
            raise InapplicableError(problem)
        step = state.faults.required[fault]
        matched = sum(map(fault.pattern.matches, state.history.calls))
        waiting = [pod for pod in state.pods.values() if state.is_waiting(pod)]
        named = [pod for pod in waiting if name_of(pod) == fault.pattern.name]
        is_built_in = bool(step.place and is_shipped(step.place.path))
        if not matched and (waiting or is_built_in):
            pods = (f"pod {name_of(pod)} {describe_pod(pod, state)}" for pod in named or waiting)
            raise HarnessError(
                "the target never got as far as the request that a fault is for, so it never fired\n\n"
                f"  fault:    {step.text}\n"
                f"  at:       {step.place}\n"
                f"  happened: {first_few(pods, separator='; ') or 'it sent no such request'}"
            )
        remedy = "Arm it before the step that leads to the request, or narrow it less."
        raise HarnessError(
            f"{step.place}: this fault never fired, so the scenario proved nothing: {step.text}\n"
            f"No request matched it{' while it was armed' if matched else ''}. {remedy}"
        )

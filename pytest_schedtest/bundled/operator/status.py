"""Calculates a SecondaryScheduler's status after a reconcile."""

from pytest_schedtest.bundled.operator.operands import ReconcileResult
from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.bundled.operator.store import NameTakenError
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj, condition_of, timestamp

_LONGEST_MESSAGE = 2000


def status_of(obj: Obj, desired: DesiredScheduler, result: ReconcileResult, *, available: bool) -> Obj:
    """Returns the status. `SchedulerReady` needs a replica, and `Ready` also that no operand failed."""
    if desired.spec.get("disabled"):
        scheduler = True, "Disabled", "The scheduler is disabled"
    elif available:
        scheduler = True, "Ready", "A replica is available"
    else:
        scheduler = False, "NotReady", "No replica is available"
    ready = scheduler
    if result.errors:
        message = "; ".join(f"{name}: {error}" for name, error in result.errors.items())
        ready = False, _reason(result), message[:_LONGEST_MESSAGE]
    conditions = {"Ready": ready, "SchedulerReady": scheduler}
    if not ready[0] and not result.errors:
        conditions["Progressing"] = True, "Initializing", "Waiting for a replica"
    return {
        "observedGeneration": obj["metadata"]["generation"],
        "schedulerName": desired.scheduler_name,
        "conditions": [_condition(obj, kind, *state) for kind, state in conditions.items()],
    }


def _reason(result: ReconcileResult) -> str:
    """Returns the Ready condition's reason for a failed reconcile, preferring errors a user must fix."""
    errors = result.errors.values()
    if any(isinstance(error, ApiError) and error.status == 422 for error in errors):
        return "InvalidSpec"
    return "NameTaken" if any(isinstance(error, NameTakenError) for error in errors) else "RequestFailed"


def _condition(obj: Obj, kind: str, is_true: bool, reason: str, message: str) -> Obj:  # noqa: FBT001
    before = condition_of(obj, kind)
    since = before.get("lastTransitionTime") if before.get("status") == str(is_true) else None
    return {
        "type": kind,
        "status": str(is_true),
        "reason": reason,
        "message": message,
        "observedGeneration": obj["metadata"]["generation"],
        "lastTransitionTime": since or timestamp(),
    }

"""Finding the objects that a step is to change."""

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.errors import Failure
from pytest_schedtest.harness.references import Reference
from pytest_schedtest.harness.run import Run
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import Resource


async def find_existing(run: Run, reference: Reference) -> tuple[Resource, list[Obj]]:
    """An object's absence is the scenario's mistake, unless a component removed it."""
    selection = await run.select(reference)
    if found := selection.among(run.site.mirror.objects(selection.resource)):
        return selection.resource, found
    subject = reference.subject()
    for call in run.history.calls:
        removal = call.took_effect and (call.verb == "delete" or call.is_eviction)
        if removal and call.resource_id == selection.resource.id and call.key == selection.key:
            happened = f"{call.by} had removed {subject}"
            raise Failure(happened, expected=f"{subject} still there", happened=happened, about=[call.key])
    raise InputError(f"found no {subject}; create it first, or `expect` it if a component creates it")

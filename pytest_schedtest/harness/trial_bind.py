"""A new node and a pod that fits on it. The bind proves that a scheduler works where a canary can't."""

from contextlib import suppress

from pytest_schedtest.harness.canary import Wait
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.steps.shorthands import NodeForm
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import key_of, version_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.delivery import BY_WATCH, Change, wait_delivered
from pytest_schedtest.proxy.transport.calls import refusal_of

_TAINT = "sched.test/trial-bind"


async def ask_for_bind(run: Run, wait: Wait, *, tidy: bool = False, refusal_counts: bool = False) -> bool:
    """Whether the scheduler bound the pod before `wait` gave up. A taint keeps other pods off the node.

    A new node wakes waiting pods, so this must not be used before the scenario's last check has ended.
    The run's clean-up removes the node and the pod. With `tidy`, they are removed at once.
    """
    site, canary, name = run.site, run.stage.canary, f"{run.namespace}-trial-bind"
    form = NodeForm.model_validate({"node": name, "taints": [{"key": _TAINT}]})
    node = await run.writer.create(form.manifest(run.templates.node), "")
    await wait_delivered(
        site.proxy,
        [Change(NODES.id, None, node, version_of(node))],
        by_watch=BY_WATCH * site.scale,
        by_list=(run.target.retry_period + 1) * site.scale,
    )
    manifest = canary.pod(name, {"tolerations": [{"key": _TAINT, "operator": "Exists"}]})
    pod = await run.writer.create(run.templates.apply(manifest), canary.namespace)
    await run.writer.wait_seen()

    def is_answered() -> bool:
        current = run.pods.get(key_of(pod), pod)
        return bool(node_of(current) or (refusal_counts and refusal_of(current)))

    if answered := await wait(is_answered):
        await canary.note_answer()
    if tidy:
        for resource, obj in ((PODS, pod), (NODES, node)):
            with suppress(NotFoundError):
                await run.writer.delete(resource, obj, grace=0)
    return answered

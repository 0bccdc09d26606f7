"""A scheduler of four processes, built as batch schedulers are. The first argument says which one to run.

The grouper gives each pod a group, and the scheduler sees only pods that have one. The scheduler writes an
order, and the binder carries it out. Groups, orders and queues are ConfigMaps. A pod's label `slow` names a
process that takes its time over the pod, `hang` one that stops working, and `refuse` makes the scheduler
refuse it. The webhook labels each pod, and denies one with the label `deny`.
"""

import asyncio
import base64
import json
import os
import ssl
import sys
from contextlib import suppress

from aiohttp import web

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.kubeconfig import load_endpoint
from pytest_schedtest.kube.objects import annotations_of, condition_of, key_of, labels_of, name_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CONFIG_MAPS, NODES, PODS

SLOW_SECONDS = 0.8
LONG_REASON = "the queue is over its quota, " + "and so on, " * 60 + "to the very end"


class Process:
    def __init__(self, role):
        self.role = role
        self.client = Client(load_endpoint())
        self.changed = asyncio.Event()
        self.informers = [Informer(self.client, one, self.notice) for one in (PODS, NODES, CONFIG_MAPS)]
        self.busy = {}
        self.is_hung = False

    def notice(self, *_):
        self.changed.set()

    async def run(self):
        for informer in self.informers:
            await informer.load()
        self.pods, self.nodes, self.maps = (informer.objects for informer in self.informers)
        self.busy["watches"] = asyncio.gather(*(informer.run() for informer in self.informers))
        while True:
            self.changed.clear()
            for pod in self.pods.values():
                is_waiting = pod["spec"]["schedulerName"] == "pipeline" and not node_of(pod)
                if is_waiting and uid_of(pod) not in self.busy and (work := getattr(self, self.role)(pod)):
                    self.busy[uid_of(pod)] = asyncio.create_task(self.perform(pod, work))
            await self.changed.wait()

    async def perform(self, pod, work):
        self.is_hung |= labels_of(pod).get("hang") == self.role
        if self.is_hung:
            await asyncio.Event().wait()
        if labels_of(pod).get("slow") == self.role:
            await asyncio.sleep(SLOW_SECONDS)
        with suppress(KubeError):
            await work()

    def owned(self, pod, prefix):
        return self.maps.get((key_of(pod)[0], f"{prefix}-{uid_of(pod)}"))

    async def make(self, pod, prefix, **data):
        owner = {"apiVersion": "v1", "kind": "Pod", "name": name_of(pod), "uid": uid_of(pod)}
        metadata = {
            "name": f"{prefix}-{uid_of(pod)}",
            "namespace": key_of(pod)[0],
            "labels": {"pipeline": prefix},
            "ownerReferences": [owner],
        }
        await self.client.create(CONFIG_MAPS, {"metadata": metadata, "data": data})

    def grouper(self, pod):
        async def group():
            await self.make(pod, "group")
            notes = {"grouper": str(os.getpid())}
            await self.client.patch(PODS, key_of(pod), {"metadata": {"annotations": notes}})

        return None if "grouper" in annotations_of(pod) else group

    def scheduler(self, pod):
        has_queue = (key_of(pod)[0], f"queue-{key_of(pod)[0]}") in self.maps
        if not (has_queue and "grouper" in annotations_of(pod) and self.owned(pod, "group")):
            return None
        wanted, tolerant = pod["spec"].get("nodeSelector", {}).items(), pod["spec"].get("tolerations", ())
        is_tolerant = any(one["key"].startswith("sched.test") for one in tolerant if "key" in one)
        is_canary = name_of(pod).startswith("canary-")
        nodes = [
            name_of(node)
            for node in self.nodes.values()
            if wanted <= labels_of(node).items() and (is_tolerant or not node["spec"].get("taints"))
        ]
        if is_canary and "canary" not in labels_of(pod):
            return None
        if nodes and "refuse" not in labels_of(pod):
            return lambda: self.make(pod, "order", node=nodes[0])
        if condition_of(pod, "PodScheduled"):
            return None

        async def refuse():
            message = f"pod {'/'.join(key_of(pod))}: {LONG_REASON}"
            condition = {"type": "PodScheduled", "status": "False", "reason": "Quota", "message": message}
            await self.client.patch(
                PODS, key_of(pod), {"status": {"conditions": [condition]}}, subresource="status"
            )
            del self.busy[uid_of(pod)]
            self.notice()

        return refuse

    def binder(self, pod):
        order = self.owned(pod, "order")
        if order is None:
            return None
        binding = {
            "metadata": {"name": name_of(pod), "uid": uid_of(pod)},
            "target": {"name": order["data"]["node"]},
        }
        return lambda: self.client.call("POST", PODS.path(*key_of(pod), "binding"), binding)


async def admit(request):
    review = await request.json()
    asked = review.pop("request")
    labels = labels_of(asked["object"])
    patch = [{"op": "add", "path": "/metadata/labels", "value": labels | {"admitted-at": request.path[1:]}}]
    response = {"uid": asked["uid"], "allowed": False, "status": {"message": "the webhook says no"}}
    if "deny" not in labels:
        encoded = base64.b64encode(json.dumps(patch).encode()).decode()
        response = {"uid": asked["uid"], "allowed": True, "patchType": "JSONPatch", "patch": encoded}
    return web.json_response(review | {"response": response})


def serve_webhook(port, folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{folder}/tls.crt", f"{folder}/tls.key")
    application = web.Application()
    application.router.add_post("/{path}", admit)
    web.run_app(application, host="127.0.0.1", port=int(port), ssl_context=context)


async def main(role):
    await Process(role).run()


if sys.argv[1] == "webhook":
    serve_webhook(*sys.argv[2:])
else:
    asyncio.run(main(sys.argv[1]))

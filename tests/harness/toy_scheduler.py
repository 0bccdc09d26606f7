"""A small scheduler that starts at once, and misbehaves for the pods that ask it to.

It knows gates, cpu, node selectors and cordons, and binds one pod at a time, waiting for each reply.
With `poll` it lists on a timer, and with `watch` it lists whenever a watch reports a change. A pod's
label `toy` names a fault to commit on that pod, or a deed from DEEDS to do before placing it.
Its label `canaries` puts the deed off until that many canaries have come and gone. With TOY_MUTE set,
the toy never writes PodScheduled=False. With `label` it is a helper, which changes the nodes' label
`seen` from no to yes.
"""

import base64
import contextlib
import http.client
import json
import os
import re
import signal
import ssl
import sys
import threading
import time
from pathlib import Path

PERIOD = 0.02
BACKOFF = 0.05
SLOW_EXIT = 0.7

KUBECONFIG = Path(os.environ["KUBECONFIG"]).read_text(encoding="utf-8")
SERVER, AUTHORITY, TOKEN = (
    re.search(rf'{key}"?:\s*"?([^\s",}}]+)', KUBECONFIG)[1]
    for key in ("server", "certificate-authority-data", "token")
)
TLS = ssl.create_default_context(cadata=base64.b64decode(AUTHORITY).decode())
TLS.set_ecdh_curve("prime256v1")  # The system's first choice may be far slower.


class FailedCallError(Exception):
    pass


def connect():
    return http.client.HTTPSConnection(SERVER.removeprefix("https://"), context=TLS)


CONNECTION = connect()
DONE = set()
CANARIES = {}
WILLS = {}
CHANGED = threading.Event()


def call(method, path, body=None):
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": kind}
    try:
        CONNECTION.request(method, path, body and json.dumps(body).encode(), headers)
        response = CONNECTION.getresponse()
        reply = json.load(response)
    except (OSError, http.client.HTTPException) as error:
        CONNECTION.close()
        raise FailedCallError(error) from None
    if response.status >= 300:
        raise FailedCallError(reply["message"])
    return reply


def path_of(pod):
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


def cpu_of(pod):
    return int(pod["spec"]["containers"][0]["resources"].get("requests", {}).get("cpu", 0))


def first_time(pod, what):
    fresh = (pod["metadata"]["uid"], what) not in DONE
    DONE.add((pod["metadata"]["uid"], what))
    return fresh


def fits(pod, node, pods):
    residents = [other for other in pods if other["spec"].get("nodeName") == node["metadata"]["name"]]
    used = sum(
        cpu_of(other) for other in residents if other["status"]["phase"] not in ("Succeeded", "Failed")
    )
    return (
        not node["spec"].get("unschedulable")
        and pod["spec"].get("nodeSelector", {}).items() <= node["metadata"].get("labels", {}).items()
        and used + cpu_of(pod) <= int(node["status"]["allocatable"]["cpu"])
    )


def bind(pod, node):
    metadata = {key: pod["metadata"][key] for key in ("name", "uid")}
    target = {"name": node["metadata"]["name"]}
    call("POST", f"{path_of(pod)}/binding", {"metadata": metadata, "target": target})
    pod["spec"]["nodeName"] = target["name"]


def refuse(pod):
    if "TOY_MUTE" in os.environ:
        return
    DONE.add((pod["metadata"]["uid"], "refused"))
    conditions = [{"type": "PodScheduled", "status": "False"}]
    if not any(
        conditions[0].items() <= c.items() and "reason" not in c for c in pod["status"].get("conditions", ())
    ):
        call("PATCH", f"{path_of(pod)}/status", {"status": {"conditions": conditions}})


def evict(pod, **options):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "deleteOptions": options}
    call("POST", f"{path_of(pod)}/eviction", {**eviction, "metadata": {"name": pod["metadata"]["name"]}})


def litter(pod):
    call("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"name": "litter"}})
    call("POST", "/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "litter"}, "handler": "x"})
    leases = f"/apis/coordination.k8s.io/v1/namespaces/{pod['metadata']['namespace']}/leases"
    call("POST", leases, {"metadata": {"name": "litter"}})


def crash(_):
    sys.exit(f"the toy gives up; its credential was {TOKEN}")


def crash_slowly(pod):
    time.sleep(SLOW_EXIT)
    crash(pod)


def flicker(pod):
    for value in ("yes", None):
        call("PATCH", path_of(pod), {"metadata": {"labels": {"flicker": value}}})


def sign(pod):
    call("PATCH", path_of(pod), {"metadata": {"annotations": {"pid": str(os.getpid())}}})


DEEDS = {
    "crash": crash,
    "crash-slowly": crash_slowly,
    "sign-and-crash-slowly": lambda pod: (sign(pod), crash_slowly(pod)),
    "deadlock": lambda _: threading.Event().wait(),
    "delete": lambda pod: call("DELETE", path_of(pod)),
    "evict": evict,
    "evict-dry": lambda pod: evict(pod, dryRun=["All"]),
    "litter": litter,
    "sign": sign,
    "stop": lambda _: os.kill(os.getpid(), signal.SIGSTOP),
}


def is_due(pod, pods):
    canaries = {other["metadata"]["name"] for other in pods if other["spec"]["priority"] == -(2**31)}
    seen = CANARIES.setdefault(pod["metadata"]["uid"], set())
    seen |= canaries
    return len(seen - canaries) >= int(pod["metadata"]["labels"].get("canaries", 0))


def serve(pod, nodes, pods):
    quirk, spec = pod["metadata"].get("labels", {}).get("toy"), pod["spec"]
    if quirk in DEEDS and is_due(pod, pods) and first_time(pod, quirk):
        DEEDS[quirk](pod)
    # A canary, which has the lowest priority, shows that a check is under way.
    if quirk == "flicker" and any(p["spec"]["priority"] == -(2**31) for p in pods) and first_time(pod, quirk):
        flicker(pod)
    if quirk == "bind-blindly" and first_time(pod, quirk):
        bind(pod, nodes[0])
    if spec.get("nodeName") or spec.get("schedulingGates") or spec["schedulerName"] != "toy":
        return
    if quirk == "ignore" or (quirk == "forget" and (pod["metadata"]["uid"], "refused") in DONE):
        return
    if node := next((node for node in nodes if fits(pod, node, pods) and quirk != "refuse"), None):
        bind(pod, node)
    else:
        refuse(pod)


def miss_nodes(nodes):
    """A node's annotation with the toy's TOY_NAME names a deed to do when that node has gone.

    The deed for the node that TOY_DEAR names is a crash.
    """
    wills = {
        node["metadata"]["name"]: node["metadata"]
        .get("annotations", {})
        .get(os.environ.get("TOY_NAME", "toy"))
        or ("crash" if node["metadata"]["name"] == os.environ.get("TOY_DEAR") else None)
        for node in nodes
    }
    for name in WILLS.keys() - wills.keys():
        if deed := WILLS.pop(name):
            DEEDS[deed](None)
    WILLS.update(wills)


def label_nodes(nodes):
    for node in nodes:
        if node["metadata"].get("labels", {}).get("seen") == "no":
            call(
                "PATCH",
                f"/api/v1/nodes/{node['metadata']['name']}",
                {"metadata": {"labels": {"seen": "yes"}}},
            )


def schedule(mode):
    """Whether every request succeeded."""
    pods = call("GET", "/api/v1/pods")["items"]
    nodes = call("GET", "/api/v1/nodes")["items"]
    miss_nodes(nodes)
    if mode == "label":
        label_nodes(nodes)
        return True
    errors = []
    is_asked = any(pod["spec"]["priority"] == -(2**31) for pod in pods)
    for pod in pods:
        quirk = pod["metadata"].get("labels", {}).get("toy")
        if quirk == "bind-when-asked" and is_asked and first_time(pod, quirk):
            with contextlib.suppress(FailedCallError):
                bind(pod, nodes[0])
    for pod in pods:
        try:
            serve(pod, nodes, pods)
        except FailedCallError as error:
            errors.append(error)
            sys.stderr.write(f"pod {pod['metadata']['name']}: {error}\n")
    return not errors


def watch(resource):
    while True:
        connection = connect()
        try:
            connection.request(
                "GET", f"/api/v1/{resource}?watch=1", None, {"Authorization": f"Bearer {TOKEN}"}
            )
            for _ in connection.getresponse():
                CHANGED.set()
        except (OSError, http.client.HTTPException):
            connection.close()
        time.sleep(BACKOFF)


def main(mode):
    sys.stderr.write("the toy has started\n")
    if mode == "once":
        schedule(mode)
        return
    for resource in ("pods", "nodes") if mode != "poll" else ():
        threading.Thread(target=watch, args=[resource], daemon=True).start()
    while True:
        CHANGED.clear()
        try:
            done = schedule(mode)
        except FailedCallError:
            done = False
        if not done:
            time.sleep(BACKOFF)
        else:
            CHANGED.wait(PERIOD if mode == "poll" else None)


main(sys.argv[1])

"""The default steps that create pod groups for gang scheduling, with the PodGroup of scheduler-plugins."""

from typing import Any

from pytest_schedtest.kube.objects import Obj

MEMBER_OF = "scheduling.x-k8s.io/pod-group"


def pod_group(name: str, size: int | str, seconds: int | str) -> Obj:
    return {
        "apiVersion": "scheduling.x-k8s.io/v1alpha1",
        "kind": "PodGroup",
        "metadata": {"name": name},
        "spec": {"minMember": size, "scheduleTimeoutSeconds": seconds},
    }


GANG_STEPS: dict[str, list[Any]] = {
    "create-gang": [{"create": pod_group("${gang}", "${size}", "${seconds}")}],
    "create-gang-member": [
        {"create": {"pod": "${pod}", "labels": {MEMBER_OF: "${gang}"}, "cpu": "${cpu}", "spec": "${spec}"}}
    ],
}

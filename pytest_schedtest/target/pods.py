"""Converts a pod's container into a component that runs as a process on this machine."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pytest_schedtest.kube.objects import Key, Obj, dig, key_of, merge_patch
from pytest_schedtest.target.configuration import KIND
from pytest_schedtest.target.model import ComponentSpec, ImageSpec

_REFERENCE = re.compile(r"\$\$|\$\(([^()]*)\)")
_KUBECONFIG = "schedtest-kubeconfig-goes-here"


class NotYetError(Exception):
    """A ConfigMap or a key that the pod needs does not exist yet. A kubelet would wait for it."""


def as_component(image: ImageSpec, pod: Obj, container: Obj, maps: Mapping[Key, Obj]) -> ComponentSpec:
    """Returns a component that runs a container as a local process. ConfigMap volumes become files."""
    files: dict[str, str] = {}
    mounts: dict[str, str] = {}
    for number, mount in enumerate(container.get("volumeMounts") or ()):
        volume = next(volume for volume in pod["spec"]["volumes"] if volume["name"] == mount["name"])
        sources = [volume, *(dig(volume, "projected", "sources") or ())]
        for source in (source["configMap"] for source in sources if "configMap" in source):
            files |= {f"{number}/{path}": text for path, text in _files(pod, source, maps)}
            mounts[mount["mountPath"].rstrip("/")] = str(PurePosixPath(str(number), mount.get("subPath", "")))
    env = _environment(pod, container, maps)

    def local(text: str) -> str:
        return _relocate(text.replace("${", "$${"), mounts)

    return ComponentSpec.model_construct(
        command=[*image.command, *(local(_expand(word, env)) for word in _arguments(container)), *image.args],
        env={name: local(value) for name, value in env.items()} | image.env,
        files={
            name: local(_add_kubeconfig(text)).replace(_KUBECONFIG, "${kubeconfig}")
            for name, text in files.items()
        },
        service_account=f"{key_of(pod)[0]}/{account_of(pod)}",
    )


def account_of(pod: Obj) -> str:
    return pod["spec"].get("serviceAccountName") or "default"


def _arguments(container: Obj) -> list[str]:
    """Returns the container's arguments without the program's name, which the target's command replaces."""
    command, args = container.get("command") or [], container.get("args") or []
    program = re.split(r"[:@]", container["image"].rpartition("/")[2])[0]
    is_named = command or (args and PurePosixPath(args[0]).name in (program, "kube-scheduler"))
    return [*command, *args][1:] if is_named else args


def _data(pod: Obj, source: Obj, maps: Mapping[Key, Obj], keys: list[str]) -> Obj:
    found = maps.get((key_of(pod)[0], source["name"]))
    data: Obj = dig(found, "data") or {}
    missing = [key for key in keys if key not in data]
    if (found is None or missing) and not source.get("optional"):
        lack = "does not exist" if found is None else f"has no key {missing[0]}"
        raise NotYetError(f"the ConfigMap {source['name']} {lack}")
    return data


def _files(pod: Obj, source: Obj, maps: Mapping[Key, Obj]) -> list[tuple[str, str]]:
    items = source.get("items") or []
    data = _data(pod, source, maps, [item["key"] for item in items])
    if not items:
        return list(data.items())
    return [(item["path"], data[item["key"]]) for item in items if item["key"] in data]


def _environment(pod: Obj, container: Obj, maps: Mapping[Key, Obj]) -> dict[str, str]:
    known: dict[str, str] = {}
    for entry in container.get("envFrom") or ():
        if source := entry.get("configMapRef"):
            prefix = entry.get("prefix", "")
            known |= {prefix + key: text for key, text in _data(pod, source, maps, []).items()}
    for entry in container.get("env") or ():
        value = _expand(entry.get("value", ""), known)
        if path := dig(entry, "valueFrom", "fieldRef", "fieldPath"):
            value = str(dig(pod, *path.split(".")) or "")
        elif source := dig(entry, "valueFrom", "configMapKeyRef"):
            value = _data(pod, source, maps, [source["key"]]).get(source["key"], "")
        known[entry["name"]] = value
    # With these variables, a client would bypass the proxy.
    return {name: value for name, value in known.items() if not name.startswith("KUBERNETES_SERVICE_")}


def _expand(text: str, env: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda found: "$" if found[1] is None else env.get(found[1], found[0]), text)


def _relocate(text: str, mounts: Mapping[str, str]) -> str:
    if not mounts:
        return text
    paths = "|".join(map(re.escape, sorted(mounts, key=len, reverse=True)))
    return re.sub(rf"(?<![-\w./])({paths})(?![-\w.])", lambda found: f"${{dir}}/{mounts[found[1]]}", text)


def _add_kubeconfig(text: str) -> str:
    """Adds the proxy's kubeconfig to a KubeSchedulerConfiguration: kube-scheduler ignores $KUBECONFIG."""
    if KIND not in text:
        return text
    reader = YAML(typ="safe", pure=True)
    reader.version = (1, 1)
    try:
        config: Any = reader.load(text)
        if dig(config, "kind") != KIND or dig(config, "clientConnection", "kubeconfig"):
            return text
        return orjson.dumps(merge_patch(config, {"clientConnection": {"kubeconfig": _KUBECONFIG}})).decode()
    except (YAMLError, TypeError):
        return text  # The program will say what is wrong with it.

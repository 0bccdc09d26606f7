"""Reads a target file, and the files that it extends."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Map, overlay, place_of
from pytest_schedtest.files.manifests import check_quantities
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.files.shipped import TARGETS, is_shipped, target_names
from pytest_schedtest.files.validation import validate
from pytest_schedtest.files.variables import KEEP, Unknown, look_up, substitute
from pytest_schedtest.kube.objects import dig
from pytest_schedtest.target.features import PARAMS
from pytest_schedtest.target.install import read_target_manifests
from pytest_schedtest.target.model import Target

_LAUNCH_VARIABLES = ("kubeconfig", "dir", "bin", "python", "schedulerName", "k8s", "featureGates", "package")
_IMPLIED_BY = {
    "permit": "a 'permit: {driver: ...}'",
    "metrics": "a component's 'metrics' URL",
    "images": "'images'",
    "proxy": "'components'",
}
_PORT = re.compile(r"port\.[-\w]+")


def load_target(name: str, folder: Path, *, bare: bool = True) -> Target:
    """Loads a built-in target by name, or a file relative to `folder`. With `bare`, requires components."""
    chain: dict[Path, Map] = {}
    data = _read(_locate(name, folder, None), chain)
    target = validate(Target, data)
    target._digest = "sha256:" + hashlib.sha256(ascii([*chain.values()]).encode()).hexdigest()  # noqa: SLF001
    for key, offered in _IMPLIED_BY.items():
        if key in target.features and key not in target.offers():
            raise InputError(f"the feature {key!r} needs {offered}; add it", place_of(data, "features"))
    for feature in target.features:
        if missing := [name for name in PARAMS.get(feature, ()) if name not in target.params]:
            problem = f"the feature {feature!r} needs {', '.join(missing)} under 'params'; add that"
            raise InputError(problem, place_of(data, "features"))
    if bare and not target.components:
        raise InputError(
            "the target has no 'components'; add one with a 'command', "
            "or judge an installed scheduler with --schedtest-cluster=existing",
            place_of(data),
        )
    own = {"param": target.params, "here": "", "env": {}}
    check_launch_variables(data.get("components"), {**own, "webhook": {"port": "", "certDir": ""}})
    check_launch_variables(data.get("images"), own)
    check_launch_variables(target.params, {"here": "", "env": {}})
    for key in ("podTemplate", "nodeTemplate", "claimTemplate", "canaryTemplate", "queueTemplate"):
        check_quantities(data.get(key))
    read_target_manifests(target, Unknown, data)
    return target


def check_launch_variables(value: Any, more: Mapping[str, Any]) -> None:
    """Raises InputError for a variable that is not in `more` and has no value when a component starts."""

    def lookup(variable: str) -> Any:
        if _PORT.fullmatch(variable):
            return Unknown()
        kind = variable.partition(".")[0]
        if variable == "env" or kind == "port":
            raise InputError(f"undefined variable ${{{variable}}}; write it like ${{{kind}.NAME}}")
        return look_up(variable, {**dict.fromkeys(_LAUNCH_VARIABLES, ""), "port": {}, **more})

    substitute(value, lookup)


def _environment(variable: str) -> Any:
    if not variable.startswith("env."):
        return KEEP
    if variable[4:] not in os.environ:
        raise InputError(f"the environment variable {variable[4:]} is not set; export it")
    return os.environ[variable[4:]].replace("${", "$${")


def _locate(name: str, folder: Path, place: Place | None) -> Path:
    if name in target_names():
        return TARGETS / f"{name}.yaml"
    path = folder / os.path.expanduser(name.replace("\0", "?"))  # noqa: PTH111 - spares an unknown ~user
    if name and os.path.exists(path):  # noqa: PTH110 - is False for a name that is too long
        return path.resolve()
    if "/" in name or name.endswith((".yaml", ".yml", ".json")):
        raise InputError(f"the target file {path} does not exist; check the path", place)
    remedy = suggest(name, target_names())
    raise InputError(f"there is no built-in target {name!r}; name a target file, or {remedy}", place)


def _read(path: Path, chain: dict[Path, Map]) -> Map:
    """Returns a target file merged over the file that it extends. Adds each file that is read to `chain`."""
    documents = read_documents(path)
    if len(documents) != 1:
        place = place_of(documents[1]) if documents else Place(path, 1)
        raise InputError("a target file holds one document, with 'kind: Target'", place)
    if documents[0].get("kind") == "Scenario":
        raise InputError("this is a scenario; give it to pytest as a path", place_of(documents[0], "kind"))
    chain[path] = documents[0]
    here = str(path.parent).replace("${", "$${")

    def lookup(name: str) -> Any:
        value = here if name == "here" else _environment(name)
        # A built-in target's variables name folders, which are not relative to the installed package.
        return str(Path(value).absolute()) if is_shipped(path) and value is not KEEP else value

    data: Map = substitute(documents[0], lookup, final=False)
    _resolve_paths(data, path.parent)
    parent = data.get("extends")
    if parent is None:
        return data
    place = place_of(data, "extends")
    if not isinstance(parent, str):
        raise InputError("extends: write the name of one built-in target, or the path of one file", place)
    base = _locate(parent, path.parent, place)
    if base in chain:
        raise InputError(f"{base.name} extends itself, in a circle; remove this 'extends'", place)
    data.setdefault("name", re.sub(r"[^-\w.]", "-", path.stem, flags=re.ASCII))
    merged: Map = overlay(_read(base, chain), data)
    return merged


def _resolve_paths(data: Map, folder: Path) -> None:
    """Makes the relative paths in a target file's data absolute, in place, against the file's `folder`."""

    def resolved(path: Any) -> Any:
        return str(folder / path) if isinstance(path, str) and not path.startswith("${") else path

    for key in (key for key in ("install", "patches") if data.get(key) is not None):
        data[key] = substitute(
            listed(data[key]), lambda name: look_up(name, {"here": "", "env": {}}), place=place_of(data, key)
        )
        data[key][:] = map(resolved, data[key])
    for group in (data.get("components"), data.get("images")):
        for component in group.values() if isinstance(group, dict) else ():
            command, build = dig(component, "command"), dig(component, "build")
            if isinstance(command, list) and command and "/" in str(command[0]):
                command[0] = resolved(command[0])
            for holder, key in ((component, "cwd"), (build, "context"), (build, "dockerfile")):
                if isinstance(holder, dict) and key in holder:
                    holder[key] = resolved(holder[key])

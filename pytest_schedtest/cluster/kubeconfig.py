"""Writes kubeconfig files."""

import base64
from pathlib import Path

import orjson

from pytest_schedtest.cluster.pki import write_private

_NAME = "schedtest"


def write_kubeconfig(path: Path, *, url: str, authority: bytes, token: str) -> None:
    write_private(path, kubeconfig_text(url=url, authority=authority, token=token).encode())


def kubeconfig_text(*, url: str, authority: bytes, token: str) -> str:
    """Returns a self-contained kubeconfig with one context. It is JSON, which YAML readers accept too."""
    cluster = {"server": url, "certificate-authority-data": base64.b64encode(authority).decode()}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": _NAME, "cluster": cluster}],
        "users": [{"name": _NAME, "user": {"token": token}}],
        "contexts": [{"name": _NAME, "context": {"cluster": _NAME, "user": _NAME}}],
        "current-context": _NAME,
    }
    return orjson.dumps(config, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()

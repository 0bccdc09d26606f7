"""Finding the API server as any Kubernetes client would, through the official client's loaders."""

import base64
import os
import ssl
import tempfile
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import KubeError

_RENEW_SECONDS = 10


class KubeconfigError(KubeError):
    """There is no usable kubeconfig. The message says what to do."""


def load_endpoint(path: str = "") -> Endpoint:
    """From that file, or else from $KUBECONFIG, or else the pod's own service account."""
    path = path or os.environ.get("KUBECONFIG", "")
    if not path and "KUBERNETES_SERVICE_HOST" not in os.environ:
        raise KubeconfigError("no cluster is named; give --kubeconfig, or set KUBECONFIG")
    return _load_plain(path) or _load_any(path)


def _load_plain(path: str) -> Endpoint | None:
    """A JSON file with one server, its authority and a token. The official loaders are slow to import."""
    try:
        match orjson.loads(Path(path).read_bytes()):
            case {
                "clusters": [
                    {
                        "name": place,
                        "cluster": {"server": str(url), "certificate-authority-data": pem, **more},
                    }
                ],
                "users": [{"name": person, "user": {"token": str(token), **others}}],
                "contexts": [{"name": name, "context": {"cluster": there, "user": who}}],
                "current-context": current,
            } if (place, person, name) == (there, who, current) and not more and not others:
                tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                tls.load_verify_locations(cadata=base64.b64decode(pem).decode())
                return Endpoint(url.rstrip("/"), tls, token)
    except (OSError, ValueError, TypeError):
        return None
    return None


def _load_any(path: str) -> Endpoint:
    from kubernetes import client, config  # noqa: PLC0415 - slow to import

    settings: Any = client.Configuration()
    settings.proxy = None
    try:
        # The loader writes embedded certificates to files, which a killed process would leave behind.
        with tempfile.TemporaryDirectory() as folder:
            if path:
                config.load_kube_config(path, None, settings, persist_config=False, temp_file_path=folder)  # type: ignore[no-untyped-call]
            else:
                config.load_incluster_config(settings)  # type: ignore[no-untyped-call]
            tls, bare_tls = _context(settings), _context(settings)
            if settings.cert_file:
                tls.load_cert_chain(settings.cert_file, settings.key_file)
    except Exception as error:  # noqa: BLE001 - the loaders raise whatever the file leads them to
        reason = " ".join(str(error).split())
        raise KubeconfigError(
            f"can't use {path or 'the service account'}: {reason}; check it with kubectl"
        ) from None

    @lru_cache(maxsize=1)
    def header_in(_period: float) -> str | None:
        """Near a token's end the loader runs its plugin on every call, and that blocks."""
        header: str | None = settings.get_api_key_with_prefix("BearerToken", alias="authorization")
        return header

    def credential() -> str | None:
        return header_in(time.monotonic() // _RENEW_SECONDS)

    return Endpoint(
        settings.host.rstrip("/"), tls, "", credential, settings.tls_server_name, settings.proxy, bare_tls
    )


def _context(settings: Any) -> ssl.SSLContext:
    tls = ssl.create_default_context(cafile=settings.ssl_ca_cert)
    tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # kubeadm's older authorities lack a key identifier.
    if not settings.verify_ssl:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    return tls

"""Finds the API server and our credential as client-go does."""

import base64
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from pytest_schedtest.kube.credentials import ServerTrust, bearer
from pytest_schedtest.kube.endpoint import LOOPBACK_CURVE, Endpoint
from pytest_schedtest.kube.errors import CredentialError, KubeError
from pytest_schedtest.kube.http_proxy import is_http_url, is_loopback, proxy_for
from pytest_schedtest.kube.process_state import environment, working_folder

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class KubeconfigError(KubeError):
    """There is no usable kubeconfig. The message says what to do."""


def load_endpoint(path: str = "") -> Endpoint:
    """Loads the API server's address and credential from `path`, $KUBECONFIG or the pod's service account."""
    # Loading runs the kubeconfig's credential plugin, if there is one.
    env = environment()
    source = path or env.get("KUBECONFIG", "")
    if not source and "KUBERNETES_SERVICE_HOST" not in env:
        raise KubeconfigError("no cluster is named; give --kubeconfig, or set KUBECONFIG")
    names = [path] if path else filter(None, source.split(os.pathsep))
    try:
        files = [working_folder() / os.path.expanduser(name) for name in names]  # noqa: PTH111 - never raises
        return _load_simple(files) or _load_any(files)
    except (CredentialError, OSError, ValueError) as error:
        raise KubeconfigError(
            f"can't use {source or 'the service account'}: {error}; check it with kubectl"
        ) from None


def _load_simple(files: list[Path]) -> Endpoint | None:
    """Loads a JSON kubeconfig with only a server, a CA and a token. Returns None for any other file."""
    # Importing the full reader would add over a third to the start-up time of a bundled controller.
    with suppress(OSError, ValueError):
        (file,) = files
        match orjson.loads(file.read_bytes()):
            case {
                "clusters": [{"name": cluster_name, "cluster": dict(cluster)}],
                "users": [{"name": user_name, "user": {"token": str(token), **other_credentials}}],
                "contexts": [{"name": name, "context": {"cluster": context_cluster, "user": context_user}}],
                "current-context": current,
            } if (cluster_name, user_name, name) == (context_cluster, context_user, current):
                url, pem = cluster.pop("server", None), cluster.pop("certificate-authority-data", None)
                if cluster or other_credentials or not (isinstance(url, str) and isinstance(pem, str)):
                    return None
                if url.startswith("https://") and is_http_url(url) and bearer(token):
                    tls = ServerTrust(base64.b64decode(pem, validate=True)).context()
                    if is_loopback(urlsplit(url).hostname or ""):
                        tls.set_ecdh_curve(LOOPBACK_CURVE)
                    return Endpoint(url.rstrip("/"), tls, token, proxy=proxy_for(url, "", environment()))
    return None


def _load_any(files: list[Path]) -> Endpoint:
    from pytest_schedtest.kube import kubeconfig_file, kubeconfig_user  # noqa: PLC0415 - slow to import

    if files:
        cluster, user = kubeconfig_file.read_current_context(files)
    else:
        cluster, user = kubeconfig_file.in_cluster_context(SERVICE_ACCOUNT, environment())
    proxy = proxy_for(cluster.server, cluster.proxy_url, environment())
    trust = ServerTrust(cluster.authority(), cluster.insecure_skip_tls_verify)
    try:
        tls = trust.context()
    except (OSError, ValueError) as error:
        raise ValueError(f"its certificate authority is not a certificate in PEM ({error})") from None
    return Endpoint(
        cluster.server.rstrip("/"),
        tls,
        user.token,
        kubeconfig_user.credentials_of(user, cluster, trust),
        kubeconfig_user.impersonation_of(user),
        cluster.tls_server_name or None,
        proxy,
    )

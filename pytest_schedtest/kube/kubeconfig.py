"""Finding the API server and our credential as client-go does."""

import base64
import os
from contextlib import suppress
from pathlib import Path

import orjson

from pytest_schedtest.kube.credentials import Trust, bearer
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import CredentialError, KubeError
from pytest_schedtest.kube.http_proxy import is_http_url, proxy_for
from pytest_schedtest.kube.process_state import environment, working_folder

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class KubeconfigError(KubeError):
    """There is no usable kubeconfig. The message says what to do."""


def load_endpoint(path: str = "") -> Endpoint:
    """From that file, or else from $KUBECONFIG, or else the pod's own service account.

    It runs the kubeconfig's credential plugin, if there is one.
    """
    env = environment()
    source = path or env.get("KUBECONFIG", "")
    if not source and "KUBERNETES_SERVICE_HOST" not in env:
        raise KubeconfigError("no cluster is named; give --kubeconfig, or set KUBECONFIG")
    names = [path] if path else filter(None, source.split(os.pathsep))
    try:
        files = [working_folder() / os.path.expanduser(name) for name in names]  # noqa: PTH111 - never raises
        return _load_plain(files) or _load_any(files)
    except (CredentialError, OSError, ValueError) as error:
        raise KubeconfigError(
            f"can't use {source or 'the service account'}: {error}; check it with kubectl"
        ) from None


def _load_plain(files: list[Path]) -> Endpoint | None:
    """A JSON file with one server, its authority and a token. The full reader is slow to import."""
    with suppress(OSError, ValueError):
        (file,) = files
        match orjson.loads(file.read_bytes()):
            case {
                "clusters": [
                    {
                        "name": place,
                        "cluster": {"server": str(url), "certificate-authority-data": str(pem), **more},
                    }
                ],
                "users": [{"name": person, "user": {"token": str(token), **others}}],
                "contexts": [{"name": name, "context": {"cluster": there, "user": who}}],
                "current-context": current,
            } if (place, person, name) == (there, who, current) and not more and not others:
                if url.startswith("https://") and is_http_url(url) and bearer(token):
                    tls = Trust(base64.b64decode(pem, validate=True)).context()
                    return Endpoint(url.rstrip("/"), tls, token, proxy=proxy_for(url, "", environment()))
    return None


def _load_any(files: list[Path]) -> Endpoint:
    from pytest_schedtest.kube import kubeconfig_file, kubeconfig_user  # noqa: PLC0415 - slow to import

    if files:
        cluster, user = kubeconfig_file.read_current_context(files)
    else:
        cluster, user = kubeconfig_file.in_cluster_context(SERVICE_ACCOUNT, environment())
    proxy = proxy_for(cluster.server, cluster.proxy_url, environment())
    trust = Trust(cluster.authority(), cluster.insecure_skip_tls_verify)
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

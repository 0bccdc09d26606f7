"""Gets a credential from a kubeconfig's `exec` plugin or OIDC provider.

The official Python client can run a plugin too. But it only logs a failure, has no time limit, and reads the
environment and the standard streams, which belong to pytest's thread.
"""

import base64
import math
import subprocess
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import orjson

from pytest_schedtest.kube.credentials import Credential, bearer
from pytest_schedtest.kube.errors import CredentialError
from pytest_schedtest.kube.kubeconfig_file import ClusterEntry, ExecConfig
from pytest_schedtest.kube.process_state import environment, find_program, working_folder

PLUGIN_SECONDS = 120

_CLUSTER_EXTENSION = "client.authentication.k8s.io/exec"
_LAST_CHARACTERS = 500


class ExecPlugin:
    """Runs the `exec` credential plugin of a kubeconfig. Its methods block, and raise CredentialError."""

    def __init__(self, config: ExecConfig, cluster: ClusterEntry) -> None:
        self._config = config
        self._name = f"the credential plugin {config.command}"
        self._spec = {"cluster": _cluster_info(cluster)} if config.provide_cluster_info else {}

    def run(self, *, may_use_terminal: bool = False) -> Credential:
        """Runs the plugin and returns its credential. Renewals, in the background, can't use a terminal."""
        config = self._config
        shows_prompts = may_use_terminal and sys.stderr.isatty()
        is_interactive = shows_prompts and sys.stdin.isatty() and config.interactive_mode != "Never"
        if config.interactive_mode == "Always" and not is_interactive:
            raise CredentialError(
                f"{self._name} has `interactiveMode: Always`, and there is no terminal for it; "
                "log in first, and set IfAvailable"
            )
        spec = {"interactive": is_interactive, **self._spec}
        info = {"apiVersion": config.api_version, "kind": "ExecCredential", "spec": spec}
        env = {
            **environment(),
            **{variable.name: variable.value for variable in config.env},
            "KUBERNETES_EXEC_INFO": orjson.dumps(info).decode(),
        }
        program = find_program(config.command, environment(), working_folder())
        if program is None:
            hint = " ".join(config.install_hint.split()).rstrip(".") or "install it"
            raise CredentialError(f"{self._name} is not on PATH; {hint}")
        stdin = None if is_interactive else b""
        return self._parse(_run(self._name, [program, *config.args], env, stdin, shows_prompts=shows_prompts))

    def _parse(self, output: bytes) -> Credential:
        try:
            answer = orjson.loads(output)
            version, status = answer["apiVersion"], answer["status"]
            authorization = bearer(status.get("token") or "")
            pair = [(status.get(key) or "").encode() for key in ("clientCertificateData", "clientKeyData")]
            ending = status.get("expirationTimestamp")
            expires = datetime.fromisoformat(ending).timestamp() if ending else math.inf
        except (AttributeError, KeyError, TypeError, ValueError):  # The output may hold a credential.
            raise CredentialError(f"{self._name} did not print an ExecCredential in JSON") from None
        if version != self._config.api_version:
            raise CredentialError(f"{self._name} answered in {version}, not in {self._config.api_version}")
        if any(pair) != all(pair):
            raise CredentialError(f"{self._name} gave only one of a certificate and its key")
        if not authorization and not any(pair):
            raise CredentialError(f"{self._name} gave neither a token nor a certificate")
        return Credential(authorization, b"\n".join(filter(None, pair)), expires)


class OidcProvider:
    """Implements `auth-provider: oidc`. Renewed tokens stay in memory, and the kubeconfig is not written."""

    def __init__(self, config: Mapping[str, str]) -> None:
        self._config = config

    def run(self) -> Credential:
        """Returns a valid token, renewed if necessary. It blocks, and raises CredentialError."""
        name, argv = "the oidc provider", [sys.executable, "-m", "pytest_schedtest.kube.oidc_main"]
        self._config = orjson.loads(_run(name, argv, environment(), orjson.dumps(self._config)))
        token = self._config["id-token"]
        try:
            claims = orjson.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
            return Credential(bearer(token), expires=float(claims["exp"]))
        except (LookupError, TypeError, ValueError):
            raise CredentialError(f"the id-token of {name} is not a JWT with an expiry") from None


def _run(
    name: str,
    argv: Sequence[str],
    env: Mapping[str, str],
    stdin: bytes | None,
    *,
    shows_prompts: bool = False,
) -> bytes:
    """Runs a program and returns its output. If `stdin` is None, the program reads our standard input."""
    try:
        done = subprocess.run(
            argv,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=None if shows_prompts else subprocess.PIPE,
            env=env,
            cwd=working_folder(),
            timeout=None if shows_prompts else PLUGIN_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CredentialError(f"{name} did not finish within {PLUGIN_SECONDS}s") from None
    except (OSError, ValueError) as error:
        raise CredentialError(f"{name} can't be run: {error}") from None
    if done.returncode:
        said = " ".join((done.stderr or b"").decode(errors="replace").split())[-_LAST_CHARACTERS:]
        raise CredentialError(f"{name} failed with status {done.returncode}: {said}".removesuffix(": "))
    return done.stdout


def _cluster_info(cluster: ClusterEntry) -> dict[str, Any]:
    extensions = {entry.name: entry.extension for entry in cluster.extensions}
    info = {
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": base64.b64encode(cluster.authority()).decode(),
        "proxy-url": cluster.proxy_url,
        "disable-compression": cluster.disable_compression,
        "config": extensions.get(_CLUSTER_EXTENSION),
    }
    return {key: value for key, value in info.items() if value}

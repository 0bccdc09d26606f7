"""Builds the credentials and the impersonation headers for a kubeconfig's user."""

import base64
import logging
import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from pytest_schedtest.kube.credential_plugins import ExecPlugin, OidcProvider
from pytest_schedtest.kube.credentials import Credential, CredentialCache, ServerTrust, bearer
from pytest_schedtest.kube.errors import CredentialError
from pytest_schedtest.kube.kubeconfig_file import ClusterEntry, UserEntry, file_or_data

REREAD_SECONDS = 60

_log = logging.getLogger(__name__)


def credentials_of(user: UserEntry, cluster: ClusterEntry, trust: ServerTrust) -> CredentialCache:
    """Returns a kubeconfig user's credentials. As in client-go, a static credential overrides a plugin."""
    if user.exec and not user.has_authorization and not user.has_certificate:
        plugin = ExecPlugin(user.exec, cluster)
        return CredentialCache(trust, plugin.run(may_use_terminal=True), plugin.run)
    files = _CredentialFiles(user)
    if user.auth_provider and not user.has_authorization:
        provider = OidcProvider(user.auth_provider.config)

        def fetch() -> Credential:
            return replace(provider.run(), certificate=files.read().certificate)

        return CredentialCache(trust, fetch(), fetch)
    return CredentialCache(trust, files.read(), files.read)


def impersonation_of(user: UserEntry) -> tuple[tuple[str, str], ...]:
    headers = [("Impersonate-User", user.as_user)] if user.as_user else []
    if user.as_uid:
        headers.append(("Impersonate-Uid", user.as_uid))
    headers += [("Impersonate-Group", group) for group in user.as_groups]
    for key, values in user.as_user_extra.items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    return tuple(headers)


class _CredentialFiles:
    """Reads the credential from a user entry and from its files, which another program may replace."""

    def __init__(self, user: UserEntry) -> None:
        self._user = user
        self._last: Credential | None = None

    def read(self) -> Credential:
        """Returns the user's credential, or the last one if a file is unreadable, as during a rotation."""
        try:
            self._last = Credential(self._authorization(), self._certificate())
        except (OSError, ValueError) as error:
            if self._last is None:
                raise CredentialError(str(error)) from None
            _log.warning("can't read the credential again, so the last one is kept: %s", error)
        return replace(self._last, expires=time.time() + REREAD_SECONDS)

    def _authorization(self) -> str:
        user = self._user
        if user.username:
            return "Basic " + base64.b64encode(f"{user.username}:{user.password}".encode()).decode()
        if user.token_file and (not user.token or Path(user.token_file).exists()):
            return bearer(file_or_data(user.token_file, b"").decode())
        return bearer(user.token)

    def _certificate(self) -> bytes:
        user = self._user
        if not user.has_certificate:
            return b""
        certificate = file_or_data(user.client_certificate, user.client_certificate_data)
        return certificate + b"\n" + file_or_data(user.client_key, user.client_key_data)

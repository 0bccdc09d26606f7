"""Client credentials, and their renewal."""

import asyncio
import math
import ssl
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_schedtest.kube.errors import CredentialError
from pytest_schedtest.kube.process_state import system_authorities, temporary_folder


@dataclass(frozen=True)
class Credential:
    """Holds an Authorization header, a client certificate, both or neither."""

    authorization: str = field(default="", repr=False)
    certificate: bytes = field(default=b"", repr=False)
    """The certificate and its key, as PEM."""
    expires: float = field(default=math.inf, compare=False)
    """The expiry time, in seconds since 1970."""


@dataclass(frozen=True)
class Login:
    """The Authorization header and the TLS context for a request. Connections are pooled by `tls`."""

    authorization: str = field(repr=False)
    tls: ssl.SSLContext


@dataclass(frozen=True)
class ServerTrust:
    """Says how to verify a server's certificate. Without `authority`, the machine's authorities are used."""

    authority: bytes = b""
    insecure: bool = False

    def context(self, certificate: bytes = b"") -> ssl.SSLContext:
        """Returns a TLS context with that client certificate. Raises OSError or ValueError for bad PEM."""
        # The default context reads the environment, and its strict checks refuse kubeadm's older authorities.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # Go trusts an intermediate authority too.
        if self.insecure:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        elif self.authority:
            tls.load_verify_locations(cadata=self.authority.decode("ascii", errors="ignore"))
        elif (system := system_authorities()).cafile or system.capath:
            tls.load_verify_locations(system.cafile, system.capath)
        if certificate:
            with tempfile.TemporaryDirectory(dir=temporary_folder()) as folder:  # ssl loads only files.
                path = Path(folder, "client.pem")
                path.write_bytes(certificate)
                tls.load_cert_chain(path, password="")  # Or OpenSSL would ask on the terminal.
        return tls


class CredentialCache:
    """Caches a credential until it expires or the API server refuses it. Any event loop may use the cache.

    `fetch` may block. `fetch` and every method of this class may raise CredentialError.
    """

    def __init__(self, trust: ServerTrust, first: Credential, fetch: Callable[[], Credential]) -> None:
        self._trust = trust
        self._fetch = fetch
        self._lock = threading.Lock()
        self._credential = first
        self._login = Login(first.authorization, self._context(first))
        self._attempts = 0
        self._failure = ""

    async def login(self) -> Login:
        if time.time() >= self._credential.expires:
            await asyncio.to_thread(self._renew, self._attempts)
        return self._login

    async def replace(self, refused: Login) -> Login:
        """Renews the credential after a 401, and returns the new login, or `refused` if nothing changed."""
        if refused is self._login:
            await asyncio.to_thread(self._renew, self._attempts)
        return self._login

    def _renew(self, attempts: int) -> None:
        """Fetches a new credential. Requests that wait at the same time share one attempt and its error."""
        with self._lock:
            if attempts == self._attempts:
                try:
                    self._adopt(self._fetch())
                    self._failure = ""
                except CredentialError as error:
                    self._failure = str(error)
                self._attempts += 1
            if self._failure:
                raise CredentialError(self._failure)

    def _adopt(self, credential: Credential) -> None:
        is_same = credential.certificate == self._credential.certificate
        tls = self._login.tls if is_same else self._context(credential)
        self._login, self._credential = Login(credential.authorization, tls), credential

    def _context(self, credential: Credential) -> ssl.SSLContext:
        try:
            return self._trust.context(credential.certificate)
        except (OSError, ValueError) as error:
            raise CredentialError(
                f"the client certificate and its key are not a matching pair in unencrypted PEM ({error})"
            ) from None


def bearer(token: str) -> str:
    """Returns the Authorization header for a token."""
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise CredentialError("the token has a line break or another character that a header can't hold")
    return f"Bearer {token}" if token else ""

"""The address and credential of an API server. This is separate from the client, which is slow to import."""

import ssl
from dataclasses import dataclass, field

from pytest_schedtest.kube.credentials import CredentialCache, Login, bearer

LOOPBACK_CURVE = "prime256v1"
"""The key exchange on loopback. Each watch costs a handshake, and a system may prefer a far slower curve."""


@dataclass(frozen=True)
class Endpoint:
    """Says where an API server is, and how to authenticate to it."""

    url: str
    tls: ssl.SSLContext
    """The TLS context. It has no client certificate, which would override the token of `with_token`."""
    token: str = field(default="", repr=False)
    credentials: CredentialCache | None = None
    """The source of a credential that can change. If set, `token` is not used."""
    impersonation: tuple[tuple[str, str], ...] = ()
    """The Impersonate headers that go with every use of the credential."""
    server_name: str | None = None
    proxy: str | None = field(default=None, repr=False)

    async def login(self) -> Login:
        """Returns the current credential. Raises CredentialError."""
        return await self.credentials.login() if self.credentials else Login(bearer(self.token), self.tls)

    def with_token(self, token: str) -> "Endpoint":
        """Returns an endpoint for the same server with only this token, and none of our own identity."""
        return Endpoint(self.url, self.tls, token, server_name=self.server_name, proxy=self.proxy)

"""The way to an API server. Apart from the client, which is slow to import."""

import ssl
from dataclasses import dataclass, field

from pytest_schedtest.kube.credentials import Credentials, Login, bearer


@dataclass(frozen=True)
class Endpoint:
    """Where an API server is, and how to get in."""

    url: str
    tls: ssl.SSLContext
    """It has no client certificate of `credentials`, which the server would prefer to another's token."""
    token: str = field(default="", repr=False)
    credentials: Credentials | None = None
    """Used in place of `token`, where the credential can change."""
    impersonation: tuple[tuple[str, str], ...] = ()
    """The Impersonate headers that go with every use of the credential."""
    server_name: str | None = None
    proxy: str | None = field(default=None, repr=False)

    async def login(self) -> Login:
        """Raises CredentialError."""
        return await self.credentials.login() if self.credentials else Login(bearer(self.token), self.tls)

    def with_token(self, token: str) -> "Endpoint":
        """The same server, for somebody else. Nothing of our own identity goes with the token."""
        return Endpoint(self.url, self.tls, token, server_name=self.server_name, proxy=self.proxy)

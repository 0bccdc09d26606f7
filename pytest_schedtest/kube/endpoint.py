"""The way to an API server. Apart from the client, which is slow to import."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Endpoint:
    """Where an API server is, and how to get in."""

    url: str
    tls: ssl.SSLContext
    token: str = field(default="", repr=False)
    credential: Callable[[], str | None] | None = None
    """Gives the Authorization header, where it is renewed from time to time."""
    server_name: str | None = None
    proxy: str | None = None
    bare_tls: ssl.SSLContext | None = None
    """Without the client certificate of `tls`, which the server would prefer to another's token."""

    def headers(self) -> dict[str, str]:
        if self.credential and (header := self.credential()):
            return {"Authorization": header}
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

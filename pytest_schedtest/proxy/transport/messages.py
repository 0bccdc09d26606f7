"""Requests and replies, in a form that does not depend on the version of HTTP."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any, NamedTuple, Protocol

import aiohttp
import orjson
from multidict import CIMultiDict
from yarl import URL

from pytest_schedtest.kube.client import APPLY, JSON, JSON_PATCH
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.transport.calls import Call

MAX_HEADER_BYTES = 1024 * 1024

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    409: "Conflict",
    410: "Expired",
    422: "Invalid",
    429: "TooManyRequests",
    500: "InternalError",
    503: "ServiceUnavailable",
    504: "Timeout",
}


@dataclass(frozen=True, slots=True)
class Request:
    """Holds a request that is to be forwarded. `url` has only a path and a query."""

    method: str
    url: URL
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip()

    def with_body(self, value: Any) -> "Request":
        """Returns a copy with `value` as its JSON body. A list is a JSON patch, and a dict a whole object."""
        headers = CIMultiDict(self.headers)
        object_type = APPLY if self.method == "PATCH" else JSON
        headers["Content-Type"] = JSON_PATCH if isinstance(value, list) else object_type
        return replace(self, headers=headers, body=orjson.dumps(value))


class Reply(NamedTuple):
    """Holds the answer to a request. The reply to a watch has a `stream` and no body."""

    status: int
    headers: Mapping[str, str]
    body: bytes = b""
    stream: aiohttp.ClientResponse | None = None

    @classmethod
    def error(cls, status: int, message: str = "") -> "Reply":
        return cls.from_exception(api_error(status, message))

    @classmethod
    def from_exception(cls, error: ApiError) -> "Reply":
        return cls(error.status, {"Content-Type": JSON}, orjson.dumps(error.body))

    def close(self) -> None:
        if self.stream:
            self.stream.close()


class Responder(Protocol):
    """Sends the reply to one request. Its methods raise OSError if the caller has disconnected."""

    async def respond(self, reply: Reply) -> None: ...

    async def open(self, headers: Mapping[str, str]) -> None:
        """Starts a streamed reply, which ends when the request's handler returns."""

    async def write(self, data: bytes) -> None: ...

    def abort(self) -> None:
        """Breaks off this reply, whether or not it has started. Other requests are not affected."""


Handler = Callable[[Request, Responder], Awaitable[None]]
"""Serves one request. It is cancelled if the caller disconnects."""
Authenticator = Callable[[Mapping[str, str]], object]
"""Returns a true value if a request's headers hold a valid credential."""


def api_error(code: int, message: str = "") -> ApiError:
    """Returns an ApiError with a Status body, and no Retry-After, which would make clients retry."""
    phrase = next((status.phrase for status in HTTPStatus if status == code), "Error")
    status: Obj = {
        "kind": "Status",
        "apiVersion": "v1",
        "metadata": {},
        "status": "Failure",
        "message": message or f"{phrase} (injected by schedtest)",
        "reason": _REASONS.get(code, ""),
        "code": code,
    }
    return ApiError(code, status)


def block(call: Call, reason: str) -> ApiError:
    """Records that the proxy itself refuses the request, and returns the error for the caller."""
    call.is_blocked, call.fault = True, "refused by schedtest"
    return api_error(403, f"schedtest refused this request: {reason}")

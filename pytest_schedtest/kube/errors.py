"""The errors that a call to the API server can raise."""

from pytest_schedtest.kube.objects import Obj


class KubeError(Exception):
    """The base class of the errors from a request to the API server."""


class UnreachableError(KubeError):
    """The server gave no answer, so the call may or may not have taken effect."""


class CredentialError(KubeError):
    """No credential could be obtained, so the call did not take effect."""


class ApiError(KubeError):
    """The server answered with an error. `body` is its Status object."""

    def __init__(self, status: int, body: Obj, retry_after: int | None = None) -> None:
        super().__init__(f"{status} {body.get('message', '')}".strip())
        self.status = status
        self.body = body
        self.retry_after = retry_after
        """The seconds that the server asked us to wait, if it did."""


class NotFoundError(ApiError):
    """The server answered 404."""


class ConflictError(ApiError):
    """The server answered 409: the name is taken, or a precondition did not hold."""


def error_for(status: int, body: Obj, retry_after: int | None = None) -> ApiError:
    return {404: NotFoundError, 409: ConflictError}.get(status, ApiError)(status, body, retry_after)

"""Reads the cluster and the user of a kubeconfig's current context.

The official Python client's loader drops the keys that it does not know, impersonation among them. Here each
key is either used or refused.
"""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic.alias_generators import to_camel
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pytest_schedtest.kube.http_proxy import is_http_url


def _resolve_path(path: str, info: ValidationInfo) -> str:
    return str(info.context / path) if info.context else path


def _command(name: str, info: ValidationInfo) -> str:
    return _resolve_path(name, info) if "/" in name else name


def _check_header(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it has a character that a header can't hold")
    return text


def _decode(text: object) -> bytes:
    try:
        return base64.b64decode("".join(str(text).split()), validate=True)
    except ValueError:
        raise ValueError("it is not base64") from None


Base64Bytes = Annotated[bytes, BeforeValidator(_decode)]
File = Annotated[str, AfterValidator(_resolve_path)]
Header = Annotated[str, AfterValidator(_check_header)]


class _Entry(BaseModel):
    """The base of all parts of a kubeconfig. As in Go, a key with no value counts as absent."""

    model_config = ConfigDict(
        extra="forbid", alias_generator=lambda name: name.replace("_", "-"), coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value not in (None, "")}
        return data


class ExecEnvVar(_Entry):
    """One of a credential plugin's environment variables."""

    name: str
    value: str = ""


class ExecConfig(_Entry):
    """The `exec` section of a kubeconfig's user, which describes a credential plugin."""

    model_config = ConfigDict(alias_generator=to_camel)

    api_version: Literal["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]
    command: Annotated[str, AfterValidator(_command)]
    args: list[str] = Field(default_factory=list)
    env: list[ExecEnvVar] = Field(default_factory=list)
    install_hint: str = ""
    provide_cluster_info: bool = False
    interactive_mode: Literal["Never", "IfAvailable", "Always"] = "IfAvailable"


class AuthProvider(_Entry):
    """Describes an `auth-provider`. client-go has removed every provider but `oidc`."""

    name: str
    config: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_supported(self) -> Self:
        if self.name != "oidc":
            raise ValueError(f"{self.name!r} is not supported; use its credential plugin, under `exec`")
        return self


class Extension(_Entry):
    """An entry of a kubeconfig's `extensions`, which holds data for other programs."""

    name: str
    extension: Any = None


class ClusterEntry(_Entry):
    """An entry of a kubeconfig's `clusters`: an API server's address and TLS settings."""

    server: str
    tls_server_name: str = ""
    insecure_skip_tls_verify: bool = False
    certificate_authority: File = ""
    certificate_authority_data: Base64Bytes = b""
    proxy_url: str = ""
    disable_compression: bool = False
    """Accepted but ignored, because schedtest never asks for compression."""
    extensions: list[Extension] = Field(default_factory=list)

    def authority(self) -> bytes:
        return file_or_data(self.certificate_authority, self.certificate_authority_data)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not is_http_url(self.server):
            raise ValueError("`server` must be a URL, like https://example.com:6443")
        _at_most_one(self, "certificate_authority", "certificate_authority_data", "insecure_skip_tls_verify")
        return self


class UserEntry(_Entry):
    """An entry of a kubeconfig's `users`: credentials and impersonation settings."""

    client_certificate: File = ""
    client_certificate_data: Base64Bytes = b""
    client_key: File = ""
    client_key_data: Base64Bytes = b""
    token: str = ""
    token_file: File = Field("", alias="tokenFile")
    username: str = ""
    password: str = ""
    auth_provider: AuthProvider | None = None
    exec: ExecConfig | None = None
    as_user: Header = Field("", alias="as")
    as_uid: Header = ""
    as_groups: list[Header] = Field(default_factory=list)
    as_user_extra: dict[str, list[Header]] = Field(default_factory=dict)
    extensions: list[Extension] = Field(default_factory=list)

    @property
    def has_certificate(self) -> bool:
        return bool(self.client_certificate or self.client_certificate_data)

    @property
    def has_authorization(self) -> bool:
        """True if the entry itself provides the Authorization header."""
        return bool(self.token or self.token_file or self.username)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _at_most_one(self, "client_certificate", "client_certificate_data")
        _at_most_one(self, "client_key", "client_key_data")
        _at_most_one(self, "token", "username")
        _at_most_one(self, "token_file", "username")
        _at_most_one(self, "exec", "auth_provider")
        if self.has_certificate != bool(self.client_key or self.client_key_data):
            raise ValueError("a client certificate and a client key go together; give both")
        if self.password and not self.username:
            raise ValueError("`password` needs `username`")
        if (self.as_uid or self.as_groups or self.as_user_extra) and not self.as_user:
            raise ValueError("`as-uid`, `as-groups` and `as-user-extra` need `as`, the user to act as")
        return self


class _Context(_Entry):
    cluster: str
    user: str = ""
    namespace: str = ""
    extensions: list[Extension] = Field(default_factory=list)


E = TypeVar("E", bound=_Entry)


def read_current_context(files: list[Path]) -> tuple[ClusterEntry, UserEntry]:
    """Returns the cluster and the user of the files' current context. Raises OSError or ValueError."""
    # The first file that sets a name or `current-context` wins.
    documents = {file: _read(file) for file in files if file.exists()}
    if not documents:
        raise ValueError("there is no such file")
    current = next(filter(None, (document.get("current-context") for document in documents.values())), None)
    if current is None:
        raise ValueError("it has no `current-context`")
    context = _find(documents, "context", str(current), _Context)
    cluster = _find(documents, "cluster", context.cluster, ClusterEntry)
    user = _find(documents, "user", context.user, UserEntry) if context.user else UserEntry.model_validate({})
    has_credential = user.has_certificate or user.has_authorization or user.exec or user.auth_provider
    if has_credential and not cluster.server.lower().startswith("https:"):
        raise ValueError(
            f"the user {context.user!r} has a credential, which is sent only over https; "
            "change `server`, or remove the credential"
        )
    return cluster, user


def in_cluster_context(account: Path, env: Mapping[str, str]) -> tuple[ClusterEntry, UserEntry]:
    """Returns a pod's in-cluster server and user. `account` is its token's folder. Raises ValueError."""
    host, port = env["KUBERNETES_SERVICE_HOST"], env.get("KUBERNETES_SERVICE_PORT")
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    if not is_http_url(server):
        raise ValueError("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT don't name a server")
    cluster = ClusterEntry.model_validate(
        {"server": server, "certificate-authority": str(account / "ca.crt")}
    )
    return cluster, UserEntry.model_validate({"tokenFile": str(account / "token")})


def file_or_data(file: str, data: bytes) -> bytes:
    if file and not (data := Path(file).read_bytes()).strip():
        raise ValueError(f"{file} is empty")
    return data


def _read(file: Path) -> dict[str, Any]:
    try:
        document = YAML(typ="safe").load(file) or {}
    except YAMLError as error:  # Its own message quotes the line, which may hold a credential.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"{file.name}:{mark.line + 1 if mark else 1} is not valid YAML") from None
    if not isinstance(document, dict):
        raise ValueError(f"{file.name} is not a kubeconfig")  # noqa: TRY004 - the file is wrong, not the call
    return document


def _find(documents: Mapping[Path, Mapping[str, Any]], kind: str, name: str, model: type[E]) -> E:
    for file, document in documents.items():
        entries = document.get(f"{kind}s") or []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise ValueError(f"`{kind}s` must be a list of entries with `name` and `{kind}`")
        found = [entry for entry in entries if str(entry.get("name")) == name]
        if len(found) > 1:
            raise ValueError(f"there are {len(found)} {kind}s named {name!r}; remove all but one")
        if found:
            if misplaced := sorted(map(str, set(found[0]) - {"name", kind})):
                raise ValueError(f"the {kind} {name!r} has `{misplaced[0]}` beside `{kind}`; indent it")
            try:
                return model.model_validate(found[0].get(kind) or {}, context=file.parent)
            except ValidationError as error:
                raise ValueError(f"the {kind} {name!r}: {_problem(error)}") from None
    raise ValueError(f"it has no {kind} named {name!r}")


def _problem(error: ValidationError) -> str:
    """Describes the first validation error without the faulty value, which may be a credential."""
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return f"the key `{key}` is unknown; correct or remove it"
    message = str(first["ctx"]["error"]) if first["type"] == "value_error" else first["msg"]
    return f"`{key}`: {message}" if key else message


def _at_most_one(entry: _Entry, *fields: str) -> None:
    given = [f"`{type(entry).model_fields[name].alias}`" for name in fields if getattr(entry, name)]
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} don't go together; keep one")

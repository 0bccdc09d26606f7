"""Chooses the HTTP proxy for a server, by the rules of Go's standard library."""

import ipaddress
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443}


def proxy_for(server: str, proxy_url: str, env: Mapping[str, str]) -> str | None:
    """Returns the URL of the HTTP proxy for `server`, or None. `proxy_url` overrides the environment."""
    if proxy_url:
        return _checked(proxy_url, "proxy-url")
    url = urlsplit(server)
    variable = f"{url.scheme.upper()}_PROXY"
    proxy = env.get(variable) or env.get(variable.lower())
    exceptions = (env.get("NO_PROXY") or env.get("no_proxy") or "").lower().split(",")
    host, port = url.hostname or "", url.port or _PORTS[url.scheme]
    if not proxy or is_loopback(host) or any(_covers(entry.strip(), host, port) for entry in exceptions):
        return None
    return _checked(proxy if "://" in proxy else f"http://{proxy}", variable)


def is_http_url(text: str) -> bool:
    with suppress(ValueError):
        url = urlsplit(text)
        return url.scheme in _PORTS and bool(url.hostname) and url.port != 0
    return False


def _checked(proxy: str, source: str) -> str:
    if not is_http_url(proxy):  # The message leaves it out, since it may hold a password.
        raise ValueError(f"{source} must be an http:// or https:// URL, and SOCKS is not supported")
    return proxy


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _covers(entry: str, host: str, port: int) -> bool:
    """Returns whether a NO_PROXY entry (`*`, a network, an address or a domain) matches the host and port."""
    if entry == "*":
        return True
    name = entry.removesuffix(f":{port}")
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        for network in (entry, name.strip("[]")):
            with suppress(ValueError):
                return address in ipaddress.ip_network(network, strict=False)
        return False
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return bool(name) and (host == name or host.endswith(f".{name}"))

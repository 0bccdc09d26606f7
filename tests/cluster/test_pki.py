"""Certificates and private files."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from pytest_schedtest.cluster.pki import Authority, write_private


def shake_hands(server, client, host):
    near, far = socket.socketpair()

    def serve():
        with suppress(OSError), server.wrap_socket(far, server_side=True) as link:
            link.sendall(b"!")

    with near, far, ThreadPoolExecutor() as pool:
        pool.submit(serve)
        with client.wrap_socket(near, server_hostname=host) as link:
            return link.recv(1)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_names_verify(host):
    """A server is trusted by its own authority's clients, and by no others."""
    authority = Authority()
    assert shake_hands(authority.server_context(), authority.client_context(), host) == b"!"
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(authority.server_context(), Authority().client_context(), host)


def test_existing_file_becomes_private(tmp_path):
    """Its old mode and content both go."""
    path = tmp_path / "secret"
    path.write_text("longer than the new content")
    path.chmod(0o644)
    write_private(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)

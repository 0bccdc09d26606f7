"""Creates temporary certificates for servers on loopback."""

import os
import ssl
from pathlib import Path

import trustme

from pytest_schedtest.kube.endpoint import LOOPBACK_CURVE
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.process.scratch import scratch_folder


class Authority:
    """A temporary certificate authority. Its key stays in memory. Keys are EC, which is fast to generate."""

    def __init__(self) -> None:
        self._ca = trustme.CA(organization_name="schedtest", key_type=trustme.KeyType.ECDSA)
        self.pem: bytes = self._ca.cert_pem.bytes()

    def issue(self, path: Path, *addresses: str) -> Path:
        """Writes a new key and its certificate to one file, for a loopback server or for a client."""
        leaf = self._ca.issue_cert(LOOPBACK, "localhost", *addresses, key_type=trustme.KeyType.ECDSA)
        return write_private(path, leaf.private_key_and_cert_chain_pem.bytes())

    def issue_into(self, folder: Path) -> None:
        """Writes tls.crt, tls.key and ca.crt for a loopback server, as a mounted Secret would have them."""
        leaf = self._ca.issue_cert(LOOPBACK, "localhost", key_type=trustme.KeyType.ECDSA)
        folder.mkdir(parents=True, exist_ok=True)
        write_private(folder / "tls.crt", leaf.cert_chain_pems[0].bytes())
        write_private(folder / "tls.key", leaf.private_key_pem.bytes())
        write_private(folder / "ca.crt", self.pem)

    def server_context(self, *addresses: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.num_tickets = 0  # Kubernetes clients resume no sessions.
        with scratch_folder("tls") as folder:  # The ssl module loads keys only from files.
            context.load_cert_chain(self.issue(folder / "server.pem", *addresses))
        return context

    def client_context(self) -> ssl.SSLContext:
        """Returns a context that trusts only this authority, as strictly as Python 3.13 does by default."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        context.set_ecdh_curve(LOOPBACK_CURVE)
        context.load_verify_locations(cadata=self.pem.decode())
        return context


def signing_key() -> bytes:
    """Returns a new private key in PEM."""
    return trustme.CA(key_type=trustme.KeyType.ECDSA).private_key_pem.bytes()


def write_private(path: Path, content: bytes) -> Path:
    """Writes a file that only its owner can read."""
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        os.fchmod(file.fileno(), 0o600)  # It may have existed with a wider mode.
        file.write(content)
    return path

"""The HTTPS health endpoint, which the manifests of kubernetes-sigs/descheduler probe."""

import os
import ssl
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager

import trustme
from prometheus_client import CollectorRegistry

from pytest_schedtest.bundled.serving import serve


def serve_health(address: str, port: int) -> AbstractAsyncContextManager[None]:
    """Serves /healthz with a self-signed certificate, since probes don't verify it. Raises OSError."""
    authority = trustme.CA(organization_name="schedtest", key_type=trustme.KeyType.ECDSA)
    issued = authority.issue_cert("localhost", key_type=trustme.KeyType.ECDSA)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with _readable(issued.cert_chain_pems[0]) as certificate, _readable(issued.private_key_pem) as key:
        context.load_cert_chain(certificate, key)
    return serve(address, port, CollectorRegistry(), lambda: True, tls=context)


@contextmanager
def _readable(blob: trustme.Blob) -> Iterator[str]:
    """Yields the path of a pipe with the PEM data, as `ssl` needs a path and the disk is read-only."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(blob.bytes())
    with os.fdopen(reading, "rb"):
        yield f"/dev/fd/{reading}"

"""A program that reads an OIDC provider's `config` as JSON, and prints it with renewed tokens.

It is a separate process because the official client reads the environment, which belongs to pytest's thread.
"""

import json
import ssl
import sys

from kubernetes import client
from kubernetes.config import kube_config


def main() -> None:
    config = {"client-secret": "", **json.load(sys.stdin)}
    if not config.get("idp-certificate-authority-data") and not config.get("idp-certificate-authority"):
        # Left without one, the official client would not check the provider's certificate at all.
        config.pop("idp-certificate-authority-data", None)
        system = ssl.get_default_verify_paths()
        config["idp-certificate-authority"] = system.cafile or system.openssl_cafile
    document = {
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "clusters": [{"name": "it", "cluster": {}}],
        "users": [{"name": "it", "user": {"auth-provider": {"name": "oidc", "config": config}}}],
    }
    try:
        kube_config.KubeConfigLoader(document).load_and_set(client.Configuration())  # type: ignore[no-untyped-call]
    except Exception as error:  # noqa: BLE001 - the loader raises whatever the provider leads it to
        sys.exit(str(error))
    json.dump(config, sys.stdout)


if __name__ == "__main__":
    main()

"""A declarative conformance suite and pytest plugin for Kubernetes schedulers."""

"""A cluster that can't be had is refused at once, with one message that says what to do."""

import os
import re
import subprocess
import sys

import pytest

from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE
from pytest_schedtest.cluster.kind.config import read_config
from pytest_schedtest.cluster.kind.host import renaming
from pytest_schedtest.cluster.kind.node_images import node_image
from pytest_schedtest.files.errors import InputError

EXISTING = ["--schedtest-cluster=existing", "--schedtest-kubeconfig=config"]
KIND = ["--schedtest-cluster=kind"]


@pytest.fixture
def refusal(tmp_path):
    """What a run says, where PATH has only its folder and KUBECONFIG is set."""
    (tmp_path / "config").write_text("clusters: 3")

    def run(*options):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "KIND_"))}
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options, "schedtest/suites/gating/one-gate.sched.yaml"],
            cwd=tmp_path,
            env=env | {"PATH": str(tmp_path), "KUBECONFIG": str(tmp_path / "config")},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        said = done.stdout + done.stderr
        assert (done.returncode, said.count("ERROR"), "Traceback" in said) == (4, 1, False), said
        return said

    return run


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (EXISTING[:1], "the ambient one is never used"),
        (EXISTING[1:], "add --schedtest-cluster=existing"),
        (EXISTING, "check it with kubectl"),
        ([*EXISTING, "-n2"], "one run at a time; drop -n"),
        ([EXISTING[0], "--schedtest-kubeconfig=absent"], "absent is not a file"),
        (["--schedtest-kind-image=a"], "add --schedtest-cluster=kind"),
        (KIND, "docker is not on PATH"),
        ([*KIND, "-n2"], "or use --schedtest-cluster=local"),
    ],
)
def test_refusals(refusal, options, said):
    """Under xdist too."""
    assert said in refusal(*options)


def test_engine_that_is_not_running(refusal, tmp_path):
    """Its own complaint is passed on."""
    (tmp_path / "docker").write_text("#!/bin/sh\necho no daemon answers >&2\nexit 1\n")
    (tmp_path / "docker").chmod(0o755)
    assert "docker: no daemon answers" in refusal(*KIND)


@pytest.mark.parametrize("minor", range(29, 38))
def test_known_node_images_are_pinned(minor):
    image = node_image(f"1.{minor}", pytest.fail)
    assert re.fullmatch(rf"kindest/node:v1\.{minor}\.\d+@sha256:[0-9a-f]{{64}}", image.name)


def test_the_default_release_is_that_of_the_local_cluster():
    assert node_image(None, pytest.fail).name.startswith(f"kindest/node:v{DEFAULT_RELEASE}@")


@pytest.mark.parametrize(("release", "tag"), [("1.99", "v1.99.0"), ("1.32.2", "v1.32.2")])
def test_an_unknown_release_is_tried(release, tag):
    said = []
    assert node_image(release, said.append).name == f"kindest/node:{tag}"
    assert said == [f"no node image is known for Kubernetes {release}, so kindest/node:{tag} is tried"]


def test_a_release_that_is_too_old():
    with pytest.raises(InputError, match="--schedtest-kind-image"):
        node_image("1.20", pytest.fail)


def test_a_kind_that_is_too_old_for_the_release(refusal, tmp_path):
    for name, output in (("docker", ""), ("kind", "kind version 0.31.0")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {output}\n")
        (tmp_path / name).chmod(0o755)
    assert "is kind 0.31.0, and this release's node image needs 0.32" in refusal(
        *KIND, "--schedtest-k8s=1.37"
    )


@pytest.mark.parametrize(
    ("image", "tag", "wanted"),
    [
        ("acme/scheduler:dev", "localhost/acme/scheduler:dev", "docker.io/acme/scheduler:dev"),
        ("scheduler", "localhost/scheduler:latest", "docker.io/library/scheduler:latest"),
        ("acme/scheduler:dev", "acme/scheduler:dev", None),
        ("localhost/scheduler:dev", "localhost/scheduler:dev", None),
    ],
)
def test_an_image_that_podman_built_gets_the_name_that_the_kubelet_looks_for(image, tag, wanted):
    assert renaming(image, [tag]) == (wanted and (tag, wanted))


def test_kind_configuration(tmp_path):
    """The user's is merged in, without its name."""
    (tmp_path / "kind.yaml").write_text("name: mine\nnetworking: {ipFamily: dual}\nnodes: [{role: worker}]")
    merged = read_config(tmp_path / "kind.yaml")
    assert "name" not in merged
    assert merged["networking"] == {"apiServerAddress": "127.0.0.1", "ipFamily": "dual"}
    assert (merged["kind"], merged["nodes"]) == ("Cluster", [{"role": "worker"}])

"""The shipped Deployments, and those that the operator creates, are fit to run as pods."""

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.bundled.descheduler.command import settings_from
from pytest_schedtest.bundled.descheduler.options import parse_options
from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.bundled.operator.workload import deployment
from pytest_schedtest.bundled.scheduler.config import read_config
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.shipped import FIXTURES
from pytest_schedtest.kube.objects import key_of, name_of

INSTALLED = {
    (obj["kind"], name_of(obj).removeprefix("schedtest-")): obj
    for folder in ("rbac", "deploy")
    for obj in read_manifests(FIXTURES / folder, None)
}
SHIPPED = {name: obj for (kind, name), obj in INSTALLED.items() if kind == "Deployment"}
DEPLOYED = {
    f"operator's {program}": deployment(DesiredScheduler(("a", "b"), {"program": program}))
    for program in ("kube-scheduler", "schedtest")
}
ALL = SHIPPED | DEPLOYED


def pod_of(name):
    return ALL[name]["spec"]["template"]["spec"]


def container_of(name):
    [container] = pod_of(name)["containers"]
    return container


def flags_of(name):
    return dict(word.partition("=")[::2] for word in container_of(name)["args"][1:])


@pytest.fixture
def config_file(tmp_path):
    def write(name):
        path = tmp_path / "config.yaml"
        path.write_text(INSTALLED["ConfigMap", name]["data"]["config.yaml"])
        return path

    return write


@pytest.mark.parametrize("name", ALL)
def test_it_is_confined(name):
    """It is not root, has no privileges, and can write to no folder."""
    confined = {
        "runAsNonRoot": True,
        "readOnlyRootFilesystem": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    context = container_of(name)["securityContext"]
    assert {key: context.get(key) for key in confined} == confined
    assert all("configMap" in volume for volume in pod_of(name).get("volumes", ()))


@pytest.mark.parametrize("name", ALL)
def test_probes_are_patient(name):
    """It has ten minutes to start, and a busy process has three to answer."""
    container = container_of(name)
    for kind, seconds in (("startupProbe", 600), ("livenessProbe", 180), ("readinessProbe", 15)):
        probe = container[kind]
        assert probe.get("periodSeconds", 10) * probe.get("failureThreshold", 3) >= seconds
        assert probe["timeoutSeconds"] >= 10


@pytest.mark.parametrize("name", SHIPPED)
def test_probes_reach_the_process(name):
    container, flags = container_of(name), flags_of(name)
    [port] = container["ports"]
    assert flags["--bind-address"] == "0.0.0.0"  # noqa: S104 - the kubelet probes the pod's address
    for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = container[kind]["httpGet"]
        flag = "--secure-port" if request.get("scheme") == "HTTPS" else "--port"
        assert (request["port"], int(flags[flag])) == (port["name"], port["containerPort"])
        assert request["path"] == ("/readyz" if kind == "readinessProbe" else "/livez")


@pytest.mark.parametrize("name", SHIPPED)
def test_it_has_its_own_account(name):
    assert (key_of(SHIPPED[name])[0], pod_of(name)["serviceAccountName"]) == key_of(
        INSTALLED["ServiceAccount", name]
    )


@pytest.mark.parametrize("name", ["scheduler", "throttler"])
def test_a_scheduler_elects_a_leader(name, config_file):
    election = read_config(config_file(name))[0].leader_election
    assert election.leader_elect
    assert (election.resource_namespace, election.resource_name) == key_of(SHIPPED[name])


def test_the_operator_elects_a_leader():
    assert flags_of("operator")["--lease"] == "/".join(key_of(SHIPPED["operator"]))


def test_the_descheduler_is_a_dry_run_and_otherwise_elects_a_leader(config_file):
    path = config_file("descheduler")
    options = parse_options([*container_of("descheduler")["args"][1:], f"--config={path}"])
    assert settings_from(options).dry_run
    path.write_text(path.read_text().replace("dryRun: true", "dryRun: false"))
    assert settings_from(options).lease.key == key_of(SHIPPED["descheduler"])


def test_the_kustomization_is_whole():
    """It lists every manifest, and its `images` entry covers every container."""
    kustomization = YAML(typ="safe").load(FIXTURES / "kustomization.yaml")
    files = [path for folder in ("crds", "rbac", "deploy") for path in sorted((FIXTURES / folder).iterdir())]
    # No Deployment uses these, and they would replace the fuller ones of scheduler-plugins.
    files = [path for path in files if path.stem not in ("elastic-quotas", "pod-groups")]
    assert [FIXTURES / name for name in kustomization["resources"]] == files
    [image] = kustomization["images"]
    assert {container_of(name)["image"].partition(":")[0] for name in SHIPPED} == {image["name"]}

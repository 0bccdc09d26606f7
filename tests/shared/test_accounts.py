"""Each bundled component's roles allow all that it does, and nothing else."""

import json
from itertools import product
from pathlib import Path

import pytest

from pytest_schedtest.bundled.operator.rbac import SYSTEM_ROLES
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.shipped import FIXTURES, TARGETS
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.target.loading import load_target

pytestmark = [pytest.mark.xdist_group("accounts"), pytest.mark.slow]

HERE = Path(__file__).parent
BUNDLED = load_target("bundled", TARGETS)
INSTALLED = [obj for path in BUNDLED.install for obj in read_manifests(Path(path), None)]
ROLES = {(obj["kind"], name_of(obj)): obj["rules"] for obj in INSTALLED if "rules" in obj}
BINDINGS = {name_of(obj): obj for obj in INSTALLED if "roleRef" in obj}
COMPONENT_OF_ACCOUNT = {
    "schedtest-scheduler": "plain",
    "schedtest-throttler": "scheduler",
    "schedtest-descheduler": "descheduler",
    "schedtest-operator": "operator",
}
PROGRAM = ["${python}", "-m", "pytest_schedtest.cli"]
PLAIN_CONFIG = {
    "apiVersion": "kubescheduler.config.k8s.io/v1",
    "kind": "KubeSchedulerConfiguration",
    "leaderElection": {"retryPeriod": "500ms"},
    "profiles": [{"schedulerName": "plain"}],
}
# As in their Deployments, all four keep running and elect a leader.
TARGET = {
    "apiVersion": "sched.test/v1",
    "kind": "Target",
    "extends": "bundled",
    "install": [*BUNDLED.install, str(FIXTURES / "deploy")],
    "params": {"leaderElect": True, "manifests": str(FIXTURES / "manifests")},
    "components": {
        "plain": {
            "role": "operator",
            "serviceAccount": "kube-system/schedtest-scheduler",
            "command": [*PROGRAM, "scheduler", "--config=${dir}/plain.json", "--port=0"],
            "files": {"plain.json": json.dumps(PLAIN_CONFIG)},
        },
        "descheduler": {
            "oneShot": False,
            "command": [
                *PROGRAM,
                "descheduler",
                "--leader-elect",
                "--leader-elect-resource-name=schedtest-descheduler",
                "--leader-elect-retry-period=500ms",
            ],
        },
        "operator": {"command": [*PROGRAM, "operator", "--lease=kube-system/schedtest-operator"]},
    },
}


@pytest.fixture(scope="module")
def report(judge):
    renewals = [
        {"requests": {"verb": "update", "resource": "leases", "by": name, "status": 200}}
        for name in COMPONENT_OF_ACCOUNT.values()
    ]
    files = {
        "all.yaml": json.dumps(TARGET),
        "conftest.py": (HERE / "request_spy.py").read_text(),
        "all.sched.yaml": f"{(HERE / 'every-request.yaml').read_text()}  - expect: {json.dumps(renewals)}\n",
    }
    return judge("--schedtest-target=all.yaml", "all.sched.yaml", files=files)


def test_roles_are_enough(report):
    """A refused request would break the invariant no-forbidden. The server also accepts the Deployments."""
    assert report["every-request"].outcome == "passed", report.output


@pytest.mark.parametrize("name", BINDINGS)
def test_every_permission_is_used(report, name):
    binding = BINDINGS[name]
    components = {COMPONENT_OF_ACCOUNT[subject["name"]] for subject in binding["subjects"]}
    requests = map(json.loads, (report.folder / "requests.jsonl").read_text().splitlines())
    used = {tuple(request) for by, *request in requests if by in components}
    used |= {(*request[:3], None) for request in used}
    if "operator" in components:  # `bind` is no request. The server checks it when a binding is written.
        used |= {("bind", "rbac.authorization.k8s.io", "clusterroles", role) for role in SYSTEM_ROLES}
    if ("patch", "resource.k8s.io", "resourceclaims/status", None) in used:  # 1.36 checks this with it.
        used.add(("patch", "resource.k8s.io", "resourceclaims/binding", None))
    granted = {
        permission
        for rule in ROLES[binding["roleRef"]["kind"], binding["roleRef"]["name"]]
        for permission in product(
            rule["verbs"], rule["apiGroups"], rule["resources"], rule.get("resourceNames", [None])
        )
    }
    assert granted - used == set()

"""The bundled components as processes on the host, with a user's kind configuration and a feature gate."""

import re
import subprocess

import pytest

SCENARIOS = [
    "bind/re*",
    "gating/one-gate",
    "gating/partial-removal",
    "eviction/end-to-end",
    "gang/basic",
    "operator/scheduler-schedules",
    "permit/held-until-allowed",
    "placement/other-schedulers-pod",
    "preemption/basic",
    "quota/basic",
    "recovery/node-gone-in-gap",
    "requeue/node-uncordoned",
    "throttling/pod-counted",
]
CONFIG = """
    kind: Cluster
    apiVersion: kind.x-k8s.io/v1alpha4
    name: not-used
    runtimeConfig: {resource.k8s.io/v1beta2: "true"}
"""
SETTINGS = """
    apiVersion: sched.test/v1
    kind: Scenario
    id: settings
    steps:
      - create: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: a}, spec: {}}
      - create: {apiVersion: resource.k8s.io/v1beta2, kind: DeviceClass, metadata: {name: b}, spec: {}}
      - create: {pod: p, spec: {hostnameOverride: other}}
      - expect: {pod: p, match: {spec: {hostnameOverride: other}}}
"""


@pytest.fixture(scope="module")
def report(judge, machine, ids_of):
    return judge(
        *machine.kind_options,
        "--schedtest-kind-config=kind.yaml",
        "--schedtest-feature-gates=HostnameOverride=true",
        "--schedtest-runtime-config=resource.k8s.io/v1beta1=true",
        *ids_of("bundled", *SCENARIOS),
        "own.sched.yaml",
        files={"kind.yaml": CONFIG, "own.sched.yaml": SETTINGS},
    )


def test_the_scenarios_pass(report, ids_of):
    assert report.not_passed(ids_of("bundled", *SCENARIOS)) == {}


def test_the_options_and_the_configuration_reach_the_api_server(report):
    assert report["settings"].outcome == "passed", report["settings"].text


def test_cluster_comes_and_goes(report, machine):
    assert "Starting control-plane" in report.output
    [name] = re.findall(r"deleting the kind cluster (\S+)", report.output)
    listed = subprocess.run([machine.engine, "ps", "--all"], capture_output=True, text=True, check=True)
    assert name not in listed.stdout

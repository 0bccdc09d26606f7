"""A cluster that is kept for a look, and options that are refused."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from kubernetes import client, config


@pytest.mark.slow
def test_keep(project):
    """The pause shows the state that failed, and the run goes on after a line of input."""
    steps = [*project.PASSES, {"create": {"pod": "p", "cpu": 9999}}]
    project.scenarios(
        "a.sched.yaml", fails=[*steps, {"expect": {"pod": "p", "is": "bound", "within": "10ms"}}]
    )
    command = [sys.executable, "-m", "pytest", ".", project.STOCK, "--schedtest-keep"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            shown = ""
            while "Press Enter" not in shown and (line := run.stdout.readline()):
                shown += line
            assert "expected pod p to be bound" in shown
            kubeconfig = Path(re.search(r"KUBECONFIG=(.*)", shown)[1])
            with config.new_client_from_config_dict(json.loads(kubeconfig.read_text())) as api:
                pods = client.CoreV1Api(api).list_namespaced_pod(re.search(r"--namespace=(\S+)", shown)[1])
                api.rest_client.pool_manager.clear()
            assert [pod.metadata.name for pod in pods.items] == ["p"]
            assert "1 failed" in run.communicate("\n", timeout=60)[0]
        finally:
            run.kill()
    assert not kubeconfig.exists()


def test_keep_needs_the_terminal(project):
    result = project.inline(project.STOCK, "--schedtest-keep", "-n", "2")
    assert result.ret == 4
    assert "drop -n" in result.stderr.str()


def test_a_report_needs_a_folder(project):
    project.write("taken", "")
    result = project.inline(project.STOCK, "--schedtest-report=taken/out")
    assert result.ret == 4
    assert "taken is not a folder that can be written to" in result.stderr.str()
